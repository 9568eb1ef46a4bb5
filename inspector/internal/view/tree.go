package view

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
)

// A Line is one line of the field tree.
type Line struct {
	Depth       int
	Name, Value string
	Field       *schema.Field
	Entry       int // or -1 for a field that the packet leaves out
	Bits        int
}

// Lines appends the field tree. In a run it holds the header and every field
// of the selected entity, sent or not, so that it stays still while packets
// change. In a capture it holds the whole packet.
func (in *Inspector) Lines(lines []Line) []Line {
	v := &in.View
	record, depths := v.RecordOf(in.Selection.Entity), map[int]int{-1: -1}
	for i := 0; i < len(v.Values.Entries); i++ {
		e := &v.Values.Entries[i]
		if in.simulated() && e.Kind == schema.List && e.Field.Shape == schema.Group {
			lines = append(lines, Line{0, e.Field.Name, describe.Value(&v.Values, i), e.Field, i, e.Width})
			lines = in.appendRecord(lines, e.Field, record, 1)
			i = e.End - 1
			continue
		}
		if e.End > i+1 {
			depths[i] = depths[e.Parent] + 1
		}
		if e.Kind == schema.Presence && e.Code == 1 || e.Kind == schema.DeltaFlag || e.Kind == schema.Framing || in.simulated() && (e.Kind == schema.Record || e.Field == nil) {
			continue
		}
		line := Line{Name: "padding", Field: e.Field, Entry: i, Bits: e.Width}
		switch {
		case e.Index >= 0:
			line.Name = fmt.Sprintf("[%d]", e.Index)
		case e.Field != nil:
			line.Name = e.Field.Name
		case e.Kind == schema.Unread:
			line.Name = "unread"
		}
		if !in.simulated() {
			line.Depth = depths[e.Parent] + 1
		}
		lines = append(lines, line) // Value is left to LineValue, since few of them are on screen
	}
	return lines
}

// LineValue returns the text of a line's value.
func (in *Inspector) LineValue(line Line) string {
	if line.Value == "" && line.Entry >= 0 {
		return describe.Value(&in.View.Values, line.Entry)
	}
	return line.Value
}

func (in *Inspector) appendRecord(lines []Line, group *schema.Field, record, depth int) []Line {
	v := &in.View
	for _, f := range group.Fields {
		if f.Shape == schema.Group {
			lines = in.appendRecord(lines, f, record, depth)
			continue
		}
		line := Line{Depth: depth, Name: f.Name, Field: f, Entry: -1}
		for i := record; record >= 0 && i < v.Values.Entries[record].End; i++ {
			if e := &v.Values.Entries[i]; e.Field == f && e.Kind != schema.Presence && e.Kind != schema.DeltaFlag && line.Entry < 0 {
				line.Entry, line.Bits = i, e.Width
			}
		}
		if line.Entry < 0 && in.World != nil {
			if held, ok := in.World.values(in.World.Held, f, in.Selection.Entity); ok {
				line.Value = describe.Components(f, held)
			} else if f.Role == "id" && in.Selection.Entity >= 0 {
				line.Value = in.EntityName(in.Selection.Entity)
			}
		}
		lines = append(lines, line)
	}
	return lines
}
