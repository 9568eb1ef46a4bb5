package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

// This file changes which fields there are. It moves whole lines of the text,
// so comments and spacing stay.

const (
	draftName = "capture"
	gapPrefix = "unknown_"
)

// IsDraft tells whether a schema was started from the bits.
func IsDraft(s *schema.Schema) bool { return s.Name == draftName }

// NewDraft returns the text of a schema that has no fields yet.
func NewDraft(order codec.Order) []byte {
	return fmt.Appendf(nil, "version: 1\nname: %s\nbit_order: %s\nfields:\n", draftName, order)
}

// A NewField is some bits of a packet, and how to read them.
type NewField struct {
	Name, Keys   string
	Start, Width int
}

// AddField makes a field of bits that lie after the last field of a packet, or
// within one that only fills a gap. Bits left between become such fields.
func (d *Document) AddField(p *schema.Packet, order codec.Order, add NewField) error {
	field := fmt.Sprintf("{name: %q, %s}", add.Name, add.Keys)
	if d.origin == nil {
		return d.setLines(append([]string{string(NewDraft(order))}, items("  ", append(gap(0, add.Start), field))...))
	} else if err := d.editable(); err != nil {
		return err
	}
	end := 0
	for _, e := range p.Entries {
		if e.Field == nil || !e.IsSpan() {
			continue
		}
		if end = max(end, e.Bit+e.Width); strings.HasPrefix(e.Field.Name, gapPrefix) && e.Bit <= add.Start && add.Start+add.Width <= end {
			return d.replaceField(e.Field, slices.Concat(gap(e.Bit, add.Start), []string{field}, gap(add.Start+add.Width, end)))
		}
	}
	if add.Start < end {
		return errors.New("those bits overlap a field; delete or change that one first")
	}
	var edits []schema.Edit
	for _, line := range append(gap(end, add.Start), field) {
		edits = append(edits, schema.Edit{Path: "fields.add", Value: line})
	}
	return d.Apply(edits...)
}

// gap returns the fields that fill the bits between two others.
func gap(from, to int) (fields []string) {
	if size := (to - from) / 8; to-from > 64 {
		fields = append(fields, fmt.Sprintf("{name: %s%d, type: bytes, size: %d}", gapPrefix, from, size))
		from += size * 8
	}
	if to > from {
		fields = append(fields, fmt.Sprintf("{name: %s%d, type: uint, bits: %d}", gapPrefix, from, to-from))
	}
	return fields
}

func items(indent string, fields []string) (lines []string) {
	for _, field := range fields {
		lines = append(lines, indent+"- "+field+"\n")
	}
	return lines
}

func (d *Document) replaceField(f *schema.Field, fields []string) error {
	lines := d.lines()
	at, err := itemOf(lines, f)
	if err != nil {
		return err
	}
	return d.setLines(slices.Replace(lines, at.from, at.to, items(at.indent, fields)...))
}

// lines returns the text, with a line feed at the end of every line.
func (d *Document) lines() []string {
	text := d.Typed()
	return slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
}

// setLines replaces the text, if the result is valid.
func (d *Document) setLines(lines []string) error {
	next := *d
	if next.Type(strings.Join(lines, "")); next.Broken == nil {
		*d = next
	}
	return next.Broken
}

// Typed returns the text as an editor holds it: with line feeds, and no byte order mark.
func (d *Document) Typed() string {
	return strings.ReplaceAll(string(input.TextOf(d.text)), "\r\n", "\n")
}

// Type is SetText for a text in the form of [Document.Typed]. The file keeps its line ends.
func (d *Document) Type(text string) {
	if bytes.Contains(input.TextOf(d.text), []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	d.SetText([]byte(text))
}

// An item is the lines of one field in a list.
type item struct {
	from, to int
	indent   string
}

var itemStart = regexp.MustCompile(`^( *)- `)

func itemOf(lines []string, f *schema.Field) (item, error) {
	var start []string
	if f.Line >= 1 && f.Line <= len(lines) && f.Line != f.Parent.Line {
		start = itemStart.FindStringSubmatch(lines[f.Line-1])
	}
	if start == nil {
		return item{}, fmt.Errorf("%s does not start a line of this schema with a dash, so change it in the text (F2)", f.Name)
	}
	at := item{f.Line - 1, f.Line, start[1]}
	for i := at.to; i < len(lines) && (strings.HasPrefix(lines[i], at.indent+" ") || strings.TrimSpace(lines[i]) == ""); i++ {
		if strings.TrimSpace(lines[i]) != "" {
			at.to = i + 1
		}
	}
	return at, nil
}
