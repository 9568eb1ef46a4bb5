package workspace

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
func (w *Workspace) Lines(lines []Line) []Line {
	v := &w.View
	record, depths := v.RecordOf(w.Selection.Entity), map[int]int{-1: -1}
	for i := 0; i < len(v.Packet.Entries); i++ {
		e := &v.Packet.Entries[i]
		if w.Motion != nil && e.Kind == schema.List && e.Field.Shape == schema.Group {
			lines = append(lines, Line{0, e.Field.Name, describe.Value(&v.Packet, i), e.Field, i, e.Width})
			lines = w.appendRecord(lines, e.Field, record, 1)
			i = e.End - 1
			continue
		}
		if e.End > i+1 {
			depths[i] = depths[e.Parent] + 1
		}
		if e.Kind == schema.Presence && e.Code == 1 || e.Kind == schema.DeltaFlag || w.Motion != nil && (e.Kind == schema.Record || e.Field == nil) {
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
		if w.Capture != nil {
			line.Depth = depths[e.Parent] + 1
		}
		lines = append(lines, line) // Value is left to LineValue, since few of them are on screen
	}
	return lines
}

// LineValue returns the text of a line's value.
func (w *Workspace) LineValue(line Line) string {
	if line.Value == "" && line.Entry >= 0 {
		return describe.Value(&w.View.Packet, line.Entry)
	}
	return line.Value
}

func (w *Workspace) appendRecord(lines []Line, group *schema.Field, record, depth int) []Line {
	v := &w.View
	for _, f := range group.Fields {
		if f.Shape == schema.Group {
			lines = w.appendRecord(lines, f, record, depth)
			continue
		}
		line := Line{Depth: depth, Name: f.Name, Field: f, Entry: -1}
		for i := record; record >= 0 && i < v.Packet.Entries[record].End; i++ {
			if e := &v.Packet.Entries[i]; e.Field == f && e.Kind != schema.Presence && e.Kind != schema.DeltaFlag && line.Entry < 0 {
				line.Entry, line.Bits = i, e.Width
			}
		}
		if line.Entry < 0 && w.World != nil {
			if held, ok := w.held(w.World.Held, f, w.Selection.Entity); ok {
				line.Value = describe.Components(f, held)
			} else if f.Role == "id" && w.Selection.Entity >= 0 {
				line.Value = w.EntityName(w.Selection.Entity)
			}
		}
		lines = append(lines, line)
	}
	return lines
}
