package describe

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/schema"
)

// shownBytes is how much of a long string or blob a description holds.
const shownBytes = 48

// Value returns the value of entry i as people read it. Text from the
// packet is quoted and escaped, so it is safe on a terminal.
func Value(p *schema.Packet, i int) string {
	e := &p.Entries[i]
	switch e.Kind {
	case schema.Value:
		return codedValue(p, e)
	case schema.List:
		return Count(p.Items(i), "item")
	case schema.Presence:
		return []string{"absent", "present"}[e.Code]
	case schema.DeltaFlag:
		return []string{"whole", "difference"}[e.Code]
	case schema.Unresolved:
		d, _ := p.Delta(i)
		return fmt.Sprintf("%+d from %s", d.Difference, Baseline(e, d, "missing packet"))
	case schema.Invalid:
		return fmt.Sprintf("invalid code %d", e.Code)
	case schema.Padding:
		if e.Code != 0 {
			return "not zero"
		}
	}
	return ""
}

// Baseline names what a difference is from. A packet's number comes after some words.
func Baseline(e *schema.Entry, d schema.Delta, words string) string {
	switch {
	case !e.Field.Relative.Last():
		return fmt.Sprintf("%s %d", words, d.Baseline)
	case e.Kind == schema.Unresolved:
		return "a last value that is missing"
	}
	return "its last value"
}

func codedValue(p *schema.Packet, e *schema.Entry) string {
	f := e.Field
	_, integer := f.Coding.(schema.Integer)
	switch {
	case f.Holds == schema.Flags:
		return fmt.Sprintf("0b%0*b", f.Bits, e.Code)
	case f.Label(e.Code) != "":
		return fmt.Sprintf("%s (%s)", f.Label(e.Code), p.AppendValue(nil, e))
	case integer || f.Holds == schema.Nothing:
		return string(p.AppendValue(nil, e))
	case f.Shape != schema.Data:
		return Components(f, Decoded(e))
	}
	data, more := p.Bytes(e), ""
	if len(data) > shownBytes {
		data, more = data[:shownBytes], fmt.Sprintf("... (%d bytes)", len(data))
	}
	if f.Holds == schema.Text {
		return strconv.Quote(string(data)) + more
	}
	return fmt.Sprintf("%x%s", data, more)
}

// Decoded returns the components of a value: one number, or four for a rotation.
func Decoded(e *schema.Entry) []float64 {
	if e.Field.Shape == schema.Rotation {
		q := e.Field.Quaternion.Decode(e.Code)
		return q[:]
	}
	return []float64{e.Number}
}

// Components writes a field's one number, or the four of a rotation.
func Components(f *schema.Field, values []float64) string {
	if len(values) == 4 {
		return fmt.Sprintf("%.3f", values)
	}
	return FieldNumber(f, values[0])
}

// Summary lists the few values that say most about a packet.
func Summary(p *schema.Packet) string {
	var parts []string
	if within := p.Context.Within(); within != nil {
		parts = append(parts, within.Name)
	}
	for i := 0; i < len(p.Entries) && len(parts) < 5; i++ {
		switch e := &p.Entries[i]; {
		case e.Kind == schema.List && e.Field.Node != nil && isEvent(p, i):
		case e.Kind == schema.List || e.Kind == schema.Record && e.Field.Node != nil && e.Field.Node.Keyed:
			parts = append(parts, e.Field.Name+" ×"+Thousands(p.Items(i))+kinds(p, i))
			i = e.End - 1
		case e.Kind == schema.Record && e.Field.Node != nil && e.Field.Node.Typed && e.Parent >= 0 && e.Field.Parent.Node != nil:
			parts = append(parts, e.Field.Name) // such as the member of a oneof
		case e.Kind != schema.Value || e.Field.Counts != nil || e.Field.Const != nil || e.Field.Opened():
		case e.Field.Label(e.Code) != "":
			parts = append(parts, e.Field.Label(e.Code))
		case e.Field.Holds == schema.Booleans && e.Code == 1:
			parts = append(parts, e.Field.Name)
		case e.Index == 0 && e.Field.Holds == schema.Text:
			parts = append(parts, Value(p, i))
		case e.Field.Holds != schema.Booleans && (e.Code != 0 || e.Field.Role != "" || e.Field.Shape == schema.Data):
			parts = append(parts, e.Field.Name+" "+Value(p, i))
		}
	}
	return strings.Join(parts, ", ")
}

// kinds names the first few cases that the records of a list take, after a colon.
func kinds(p *schema.Packet, list int) string {
	var labels []string
	for i := list + 1; i+1 < p.Entries[list].End && len(labels) < 3; i++ {
		// The label comes just before the switch that it decides.
		if e, next := &p.Entries[i], p.Entries[i+1].Field; e.Kind == schema.Value && next != nil && next.Switch != nil && next.Switch.Field == e.Field {
			if label := e.Field.Label(e.Code); label != "" && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	if labels == nil {
		return ""
	}
	return ": " + strings.Join(labels, ", ")
}

// isEvent tells whether an array is the name of an event and then its arguments.
func isEvent(p *schema.Packet, list int) bool {
	for i := list + 1; i < p.Entries[list].End; i++ {
		if e := &p.Entries[i]; e.Kind != schema.Framing {
			return e.Field.Holds == schema.Text && p.Entries[list].Field.Path == e.Field.Path && p.Items(list) <= 4
		}
	}
	return false
}

// Flags returns the words of a command line that make edits and change settings.
func Flags(edits []schema.Edit, settings map[string]string) (words []string) {
	for _, edit := range edits {
		words = append(words, "--set", edit.String())
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		words = append(words, "--"+name, settings[name])
	}
	return words
}

// Differences spells what a field with classes differs from its base by.
func Differences(f *schema.Field, c *schema.Classed) string {
	if d := c.Differences; f.Shape == schema.Rotation {
		return fmt.Sprintf("%+d %+d %+d", d[0], d[1], d[2])
	}
	return fmt.Sprintf("%+d", c.Differences[0])
}
