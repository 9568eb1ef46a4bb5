package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
)

// This file reads bits that no schema describes yet, and makes a schema of them.

// A BitRange is a run of bits of the stream. The zero value is none.
type BitRange struct {
	Start, Width int
}

// Read returns the range's code in a payload, if it is all there and fits a word.
func (r BitRange) Read(data []byte, order codec.Order) (uint64, bool) {
	if r.Width > 64 || r.Start+r.Width > len(data)*8 {
		return 0, false
	}
	reader := codec.NewReader(data, order)
	reader.Skip(r.Start)
	return reader.Uint(r.Width), true
}

// SelectRange picks the bits between two of the packet's, both included.
func (w *Workspace) SelectRange(a, b int) {
	if w.Capture != nil {
		w.Playing, w.Capture.Range = false, BitRange{min(a, b), max(a, b) - min(a, b) + 1}
	}
}

// A Reading is one way to take the chosen bits.
type Reading struct {
	Name, Value string
	keys        string
}

// Readings returns the chosen bits as each kind of number that their width allows.
func (w *Workspace) Readings(bound float64) []Reading {
	r := w.Capture.Range
	var readings []Reading
	add := func(name, keys string, format func(code uint64) string) {
		if code, ok := r.Read(w.View.Data, w.View.Order); ok {
			readings = append(readings, Reading{name, format(code), fmt.Sprintf("%s, bits: %d", keys, r.Width)})
		}
	}
	add("unsigned", "type: uint", func(code uint64) string { return fmt.Sprint(code) })
	add("signed", "type: int", func(code uint64) string { return fmt.Sprint(codec.Signed(code, r.Width)) })
	if r.Width == 16 || r.Width == 32 || r.Width == 64 {
		add("float", "type: float", func(code uint64) string { return fmt.Sprintf("%.5g", codec.Float{Bits: r.Width}.Decode(code)) })
	}
	if r.Width <= 32 {
		add("quantized", fmt.Sprintf("type: quantized, range: %g", bound), func(code uint64) string {
			return fmt.Sprintf("%.5g", codec.Quantize(-bound, bound, r.Width).Decode(code))
		})
	}
	return readings
}

// A draft is the fields that were added to an empty schema, in any order.
type draft struct {
	fields []draftField
	text   []byte // what they last came to
}

type draftField struct {
	BitRange
	yaml string
}

// AddField makes the chosen bits a field. Bits before it that no field has
// become fields named unknown, which a later one can split.
func (w *Workspace) AddField(name string, reading Reading) { w.Failed(w.addField(name, reading)) }

func (w *Workspace) addField(name string, reading Reading) error {
	b := w.Capture
	if name = strings.TrimSpace(name); name == "" {
		name = fmt.Sprint("field_", b.Range.Start)
	}
	field := draftField{b.Range, fmt.Sprintf("{name: %q, %s}", name, reading.keys)}
	var err error
	switch {
	case w.Doc.Schema == nil:
		err = w.redraft([]draftField{field})
	case bytes.Equal(w.Doc.Schema.Text(), b.draft.text):
		err = w.redraft(append(slices.Clone(b.draft.fields), field))
	default:
		err = w.appendField(field)
	}
	if err == nil {
		b.Range = BitRange{}
		w.schemaChanged()
		w.SelectBit(field.Start)
		w.Sayf("Added %s. Save keeps the schema.", name)
	}
	return err
}

func (w *Workspace) redraft(fields []draftField) error {
	slices.SortFunc(fields, func(a, b draftField) int { return a.Start - b.Start })
	text, at := fmt.Appendf(nil, "version: 1\nname: capture\nbit_order: %s\nfields:\n", w.View.Order), 0
	for _, f := range fields {
		if f.Start < at {
			return errors.New("those bits overlap a field; undo that one first")
		}
		for _, line := range append(unknowns(at, f.Start), f.yaml) {
			text = fmt.Appendf(text, "  - %s\n", line)
		}
		at = f.Start + f.Width
	}
	s, err := schema.Parse("capture.yaml", text)
	if err != nil {
		return err
	}
	from := w.Doc.origin
	if from == nil {
		from = &origin{name: "capture.yaml"}
	}
	w.Doc.push(revision{Schema: s, origin: from})
	w.Capture.draft = draft{fields, text}
	return nil
}

func (w *Workspace) appendField(field draftField) error {
	end := 0
	for _, e := range w.View.Packet.Entries {
		if e.Field != nil {
			end = max(end, e.Bit+e.Width)
		}
	}
	if field.Start < end || w.View.Err != nil {
		return errors.New("a field can be added only after the schema's last, in a packet that it reads; edit the file to put one elsewhere")
	}
	var edits []schema.Edit
	for _, line := range append(unknowns(end, field.Start), field.yaml) {
		edits = append(edits, schema.Edit{Path: "fields.add", Value: line})
	}
	s, err := w.Doc.Schema.Apply(edits...)
	if err == nil {
		w.Doc.replace(s, false)
	}
	return err
}

// unknowns returns the fields that fill a gap.
func unknowns(from, to int) (fields []string) {
	if size := (to - from) / 8; to-from > 64 {
		fields = append(fields, fmt.Sprintf("{name: unknown_%d, type: bytes, size: %d}", from, size))
		from += size * 8
	}
	if to > from {
		fields = append(fields, fmt.Sprintf("{name: unknown_%d, type: uint, bits: %d}", from, to-from))
	}
	return fields
}

// SetOrder changes which end of a byte is read first.
func (w *Workspace) SetOrder(order codec.Order) {
	if w.Doc.Schema != nil {
		w.Edit(schema.Edit{Path: "bit_order", Value: order.String()})
		return
	}
	w.View.Order = order
	w.Unflip()
}
