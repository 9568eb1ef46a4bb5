package listing

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/terminal"
)

const (
	rowBytes = 8 // keeps a row within 80 columns
	margin   = "      "
	letters  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// Colours that stay apart on light and dark themes, and for colour-blind eyes.
var palette = []string{"\x1b[38;5;32m", "\x1b[38;5;172m", "\x1b[38;5;36m", "\x1b[38;5;169m", "\x1b[38;5;100m", "\x1b[38;5;99m"}

const (
	plain = "\x1b[0m"
	bold  = "\x1b[1m"
	faint = "\x1b[2m"
	alarm = "\x1b[1;31m"
)

// A textFormat draws a packet in rows of bytes. Under each bit stands the
// letter of the field that owns it, and under each row the fields that begin in it.
type textFormat struct {
	decoded bool
	order   codec.Order
	colour  bool
	rows    int

	marks     []mark // of the current packet, in wire order
	pathWidth int
	owner     int // the mark that the last bit looked up belongs to
}

// A mark is an entry that has a line of its own.
type mark struct {
	entry    int
	bit, end int
	path     string
	letter   byte
	colour   string
}

func (f *textFormat) print(out *output, p *flow.Message) {
	if f.decoded, f.order = p.Schema != nil, codec.LSB; f.decoded {
		f.order = p.Schema.Order
	}
	f.markEntries(&p.Values)
	f.printHeading(out, p)
	marks := f.marks
	for at := 0; at < len(p.Data); at += rowBytes {
		if f.rows > 0 && at == f.rows*rowBytes {
			out.buf, marks = fmt.Appendf(out.buf, "%sand %s\n", margin, describe.Count(len(p.Data)-at, "more byte")), nil
			break
		}
		row := p.Data[at:min(at+rowBytes, len(p.Data))]
		f.printRow(out, at, row)
		for ; len(marks) > 0 && marks[0].bit < 8*(at+rowBytes); marks = marks[1:] {
			f.printField(out, &p.Values, marks[0])
		}
		out.spill()
	}
	for _, m := range marks {
		f.printField(out, &p.Values, m)
	}
	f.printTrouble(out, p)
	out.buf = append(out.buf, '\n')
}

func (f *textFormat) markEntries(p *schema.Packet) {
	f.marks, f.pathWidth, f.owner = f.marks[:0], 0, 0
	lettered := 0
	for i := range p.Entries {
		e := &p.Entries[i]
		if !e.IsSpan() && e.Kind != schema.Value {
			continue
		}
		m := mark{entry: i, bit: e.Bit, end: e.Bit + e.Width, path: p.Path(i), letter: ' ', colour: faint}
		switch {
		case e.Kind == schema.Padding || e.Kind == schema.Framing:
			m.letter = '.'
		case e.Kind == schema.Unread:
			m.letter = '?'
		case e.Kind == schema.Invalid:
			m.letter, m.colour = '!', alarm
		case e.Width > 0:
			m.letter, m.colour = letters[lettered%len(letters)], palette[paletteIndex(e, lettered)%len(palette)]
			lettered++
		}
		f.marks, f.pathWidth = append(f.marks, m), max(f.pathWidth, utf8.RuneCountInString(m.path))
	}
}

// paletteIndex gives a field one colour, and those that the data named each their own.
func paletteIndex(e *schema.Entry, place int) int {
	if e.Field.Node != nil {
		return place
	}
	return e.Field.Index
}

func (f *textFormat) printHeading(out *output, p *flow.Message) {
	b := f.paint(out.buf, bold, "packet "+strconv.Itoa(p.N))
	b = fmt.Appendf(b, "  %s", describe.Count(len(p.Data), "byte"))
	if p.Timed {
		b = fmt.Appendf(b, "  %.6f s", p.Time)
	}
	if p.Src.IsValid() {
		b = fmt.Appendf(b, "  %s → %s", p.Src, p.Dst)
	}
	if p.Transport != "" {
		b = append(append(b, "  "...), p.Transport...)
	}
	if p.Frame > 0 {
		b = appendInt(b, "  frame ", p.Frame)
	}
	if route := p.Route(); route != "" {
		b = append(append(b, "  "...), route...)
	}
	b = append(b, '\n')
	out.buf = b
}

func (f *textFormat) printRow(out *output, offset int, row []byte) {
	label := fmt.Sprintf("%04x ", offset)
	hexLine, bitLine, ownerLine := []byte(label), fmt.Appendf(nil, "%*s", len(label), ""), fmt.Appendf(nil, "%*s", len(label), "")
	for i, value := range row {
		if i > 0 {
			hexLine = append(hexLine, "      "...)
		}
		hexLine = fmt.Appendf(hexLine, " %02x", value)
		bitLine, ownerLine = append(bitLine, ' '), append(ownerLine, ' ')
		var digits, owners [8]byte
		var colours [8]string
		for bit := range 8 {
			place := bits.LeadingZeros8(f.order.Mask(bit))
			digits[place] = '0' + value>>(7-place)&1
			owners[place], colours[place] = f.ownerOf(8*(offset+i) + bit)
		}
		bitLine, ownerLine = f.paintByte(bitLine, digits, colours), f.paintByte(ownerLine, owners, colours)
	}
	out.buf = fmt.Appendf(out.buf, "%s\n%s\n", hexLine, bitLine)
	if f.decoded {
		out.buf = fmt.Appendf(out.buf, "%s\n", ownerLine)
	}
}

// ownerOf must be asked about bits in rising order.
func (f *textFormat) ownerOf(bit int) (letter byte, colour string) {
	for ; f.owner < len(f.marks); f.owner++ {
		if m := &f.marks[f.owner]; bit < m.end {
			return m.letter, m.colour
		}
	}
	return '?', ""
}

func (f *textFormat) paintByte(b []byte, text [8]byte, colours [8]string) []byte {
	start := 0
	for end := 1; end <= len(text); end++ {
		if end == len(text) || colours[end] != colours[start] {
			b, start = f.paint(b, colours[start], string(text[start:end])), end
		}
	}
	return b
}

func (f *textFormat) paint(b []byte, colour, text string) []byte {
	if !f.colour || colour == "" {
		return append(b, text...)
	}
	return append(append(append(b, colour...), text...), plain...)
}

func (f *textFormat) printField(out *output, p *schema.Packet, m mark) {
	e := &p.Entries[m.entry]
	if e.Kind == schema.Framing {
		return
	}
	where := "computed"
	switch {
	case e.Width > 1:
		where = fmt.Sprintf("bits %d-%d", m.bit, m.end-1)
	case e.Width == 1:
		where = fmt.Sprintf("bit %d", m.bit)
	case e.Field.Shape != schema.Computed:
		where = "no bits"
	}
	b := f.paint(append(out.buf, margin...), m.colour, fmt.Sprintf("%c  %-*s", m.letter, f.pathWidth, m.path))
	b = fmt.Appendf(b, "  %-14s  %s", where, describe.Value(p, m.entry))
	if c := p.Classed(m.entry); c != nil && c.Class.Base != schema.NoBase && e.Kind == schema.Value {
		b = f.paint(b, faint, fmt.Sprintf("  (code %d, %s %s)", e.Code, c.Class.Base, describe.Differences(e.Field, c)))
	} else if delta, ok := p.Delta(m.entry); ok && e.Kind == schema.Value {
		b = f.paint(b, faint, fmt.Sprintf("  (code %d, %+d from %s)", e.Code, delta.Difference, describe.Baseline(e, delta, "seq")))
	} else if showsCode(e) {
		b = f.paint(b, faint, fmt.Sprintf("  (code %d)", e.Code))
	}
	out.buf = append(bytes.TrimRight(b, " "), '\n')
	out.spill()
}

// showsCode tells whether an entry's code says anything that its value does not.
func showsCode(e *schema.Entry) bool {
	if e.Kind != schema.Value || e.Field.Shape == schema.Data || e.Width == 0 || e.Field.Holds == schema.Reals && e.Field.Step == 0 {
		return false
	}
	_, integer := e.Field.Coding.(schema.Integer)
	return !integer || float64(e.Code) != e.Number
}

func (f *textFormat) printTrouble(out *output, p *flow.Message) {
	for trouble := flow.Cut; trouble <= flow.Failed; trouble++ {
		colour, label := bold, "warning:"
		if trouble == flow.Failed {
			colour, label = alarm, "error:"
		}
		if p.Has(trouble) {
			out.buf = fmt.Appendf(f.paint(out.buf, colour, label), " %s\n", terminal.Escape(p.Explain(trouble)))
		}
	}
}
