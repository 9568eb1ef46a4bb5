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
		return Count(items(p, i), "item")
	case schema.Presence:
		return []string{"absent", "present"}[e.Code]
	case schema.DeltaFlag:
		return []string{"whole", "difference"}[e.Code]
	case schema.Unresolved:
		d, _ := p.Delta(i)
		return fmt.Sprintf("%+d from missing packet %d", d.Difference, d.Baseline)
	case schema.Invalid:
		return fmt.Sprintf("invalid code %d", e.Code)
	case schema.Padding:
		if e.Code != 0 {
			return "not zero"
		}
	}
	return ""
}

func items(p *schema.Packet, list int) (n int) {
	for i := list + 1; i < p.Entries[list].End; i = p.Entries[i].End {
		n++
	}
	return n
}

func codedValue(p *schema.Packet, e *schema.Entry) string {
	f := e.Field
	_, integer := f.Coding.(schema.Integer)
	switch {
	case f.Type == "mask":
		return fmt.Sprintf("0b%0*b", f.Bits, e.Code)
	case f.Label(e.Code) != "":
		return fmt.Sprintf("%s (%s)", f.Label(e.Code), p.AppendValue(nil, e))
	case integer:
		return string(p.AppendValue(nil, e))
	case f.Shape == schema.Number || f.Shape == schema.Rotation:
		return Components(f, Decoded(e))
	}
	data, more := p.Bytes(e), ""
	if len(data) > shownBytes {
		data, more = data[:shownBytes], fmt.Sprintf("... (%d bytes)", len(data))
	}
	if f.Type == "string" {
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
	for i := 0; i < len(p.Entries) && len(parts) < 5; i++ {
		switch e := &p.Entries[i]; {
		case e.Kind == schema.List:
			parts = append(parts, e.Field.Name+" ×"+Thousands(items(p, i)))
			i = e.End - 1
		case e.Kind != schema.Value || e.Field.Counts != nil || e.Field.Const != nil:
		case e.Field.Label(e.Code) != "":
			parts = append(parts, e.Field.Label(e.Code))
		case e.Field.Type == "bool" && e.Code == 1:
			parts = append(parts, e.Field.Name)
		case e.Field.Type != "bool" && (e.Code != 0 || e.Field.Role != "" || e.Field.Shape == schema.Data):
			parts = append(parts, e.Field.Name+" "+Value(p, i))
		}
	}
	return strings.Join(parts, ", ")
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
