package document

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/input"
)

// This file changes which fields there are. It moves whole lines of the text,
// so comments and spacing stay.

const (
	draftName = "capture"
	gapPrefix = "unknown_"
)

// IsDraft tells whether a schema was started from the bits.
func IsDraft(s *schema.Schema) bool { return s.Name == draftName || IsBare(s) }

// IsBare tells whether a schema only shows its messages as bytes.
func IsBare(s *schema.Schema) bool {
	return len(s.Fields) == 1 && s.Fields[0].Holds == schema.Bytes && s.Fields[0].MinBits() == 0 && !s.Fields[0].SelfDescribing()
}

// A NewField is some bits of a packet, and how to read them.
type NewField struct {
	Name, Keys   string
	Start, Width int
}

// AddField makes a field of bits that lie after the last field of a packet, or
// within one that only fills a gap. Bits left between become such fields.
func (d *Document) AddField(p *schema.Packet, order codec.Order, add NewField) error {
	field := fmt.Sprintf("{name: %s, %s}", quoted(add.Name), add.Keys)
	if d.origin == nil {
		return d.setLines(append([]string{draftHead(order)}, items("  ", append(gap(0, add.Start), field))...))
	} else if err := d.editable(); err != nil {
		return err
	}
	end := 0
	for _, e := range p.Entries {
		if e.Field == nil || !e.IsSpan() {
			continue
		}
		if end = max(end, e.Bit+e.Width); (strings.HasPrefix(e.Field.Name, gapPrefix) || IsBare(d.Schema)) && e.Bit <= add.Start && add.Start+add.Width <= end {
			if e.Field.Shape == schema.Data && e.Field.MinBits() == 0 { // it runs to the end, however long the packet
				end = 0
			}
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

// expressionKeys matches a key whose value is an expression, and that value.
var expressionKeys = regexp.MustCompile(`\b(if|repeat|until|size|switch|value|baseline|bits): *("[^"]*"|[^,}#\n]*)`)

// Rename names a field anew, in the expressions that read it too.
func (d *Document) Rename(f *schema.Field, name string) error {
	if err := d.editable(); err != nil {
		return err
	}
	lines := d.lines()
	if d.Schema.ShortName(f) == f.Name { // so every mention is of this field
		old := regexp.MustCompile(`\b` + regexp.QuoteMeta(f.Name) + `\b`)
		for i, line := range lines {
			lines[i] = expressionKeys.ReplaceAllStringFunc(line, func(pair string) string {
				key, value, _ := strings.Cut(pair, ":")
				return key + ":" + old.ReplaceAllLiteralString(value, name)
			})
		}
	}
	at, err := itemOf(lines, f)
	if err != nil {
		return err
	}
	own := regexp.MustCompile(`\bname: *["']?` + regexp.QuoteMeta(f.Name) + `\b["']?`)
	if i := slices.IndexFunc(lines[at.from:at.to], own.MatchString); i >= 0 {
		lines[at.from+i] = own.ReplaceAllLiteralString(lines[at.from+i], "name: "+quoted(name))
	}
	return d.setLines(lines)
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func quoted(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// Retype gives a field another type, with whatever keys that needs to take the same bits.
func (d *Document) Retype(f *schema.Field, to string, bits int) error {
	if err := d.editable(); err != nil {
		return err
	}
	width, size := fmt.Sprint("bits=", bits), fmt.Sprint("size=", bits/8)
	for _, keys := range [][]string{{}, {width}, {width, "range=100"}, {width, "step=0.01"}, {size}, {fmt.Sprint("bits=", (bits-2)/3)}} {
		sets := []string{f.Path + ".type=" + to}
		for _, key := range keys {
			sets = append(sets, f.Path+"."+key)
		}
		next := *d
		if edits, err := input.Edits(sets); err == nil && next.Apply(edits...) == nil {
			if g, err := next.Schema.Find(f.Path); err == nil && (g.Bits == bits || g.Shape == schema.Data && bits%8 == 0) {
				*d = next
				return nil
			}
		}
	}
	return fmt.Errorf("%s has %s, which cannot be read as %s; change its width first, or edit the text (F2)", f.Name, describe.Count(bits, "bit"), to)
}

// Delete removes a field. The fields after it then start that much sooner.
func (d *Document) Delete(f *schema.Field) error {
	if err := d.editable(); err != nil {
		return err
	} else if len(d.Schema.Fields) == 1 {
		return errors.New("a schema needs a field; choose none as the schema to start again")
	}
	return d.replaceField(f, nil)
}

// Move swaps a field with the one after it, or with -1 the one before.
func (d *Document) Move(f *schema.Field, direction int) error {
	siblings := f.Parent.Fields
	i := slices.Index(siblings, f) + min(direction, 0)
	if i < 0 || i+1 >= len(siblings) || siblings[i].Case != siblings[i+1].Case {
		return fmt.Errorf("%s is already at that end of its group", f.Name)
	}
	lines, a, b, err := d.run(siblings[i], siblings[i+1])
	if err != nil {
		return err
	}
	return d.setLines(slices.Concat(lines[:a.from], lines[b.from:b.to], lines[a.to:b.from], lines[a.from:a.to], lines[b.to:]))
}

// Repeat makes a record of the fields from first to last, repeated as an expression says.
func (d *Document) Repeat(first, last *schema.Field, name, count string) error {
	lines, a, b, err := d.run(first, last)
	if err != nil {
		return err
	}
	record := []string{fmt.Sprintf("%s- name: %s\n%[1]s  repeat: %[3]s\n%[1]s  fields:\n", a.indent, quoted(name), count)}
	for _, line := range lines[a.from:b.to] {
		record = append(record, "    "+line)
	}
	return d.setLines(slices.Replace(lines, a.from, b.to, record...))
}

// AddHeader puts some bytes before the first field, which is what --skip does.
func (d *Document) AddHeader(size int) error {
	if err := d.editable(); err != nil {
		return err
	} else if d.Schema.Over() != nil || d.Schema.Connected() || d.Schema.PadTo > 8 || slices.ContainsFunc(d.Schema.Fields, func(f *schema.Field) bool { return f.Shape == schema.Align && f.Bits > 8 }) {
		return errors.New("this schema cannot hold a header as a field")
	}
	lines := d.lines()
	at, err := itemOf(lines, d.Schema.Root.Fields[0])
	if err != nil {
		return err
	}
	return d.setLines(slices.Insert(lines, at.from, items(at.indent, []string{fmt.Sprintf("{name: skipped, type: bytes, size: %d}", size)})...))
}

func draftHead(order codec.Order) string {
	return fmt.Sprintf("version: 1\nname: %s\nbit_order: %s\nfields:\n", draftName, order)
}

// Start begins a schema that reads the whole packet as bytes, to be typed over.
func (d *Document) Start(order codec.Order) {
	d.Type(draftHead(order) + "  - {name: " + gapPrefix + "0, type: bytes, size: end}\n")
	d.origin.saved = d.text
}
