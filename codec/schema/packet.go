package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/codec"
)

// A Packet is the values of one packet, as a flat tree in wire order. Reuse
// one, and decoding and encoding stop allocating. The zero value is empty.
type Packet struct {
	Entries []Entry
	// Lenient lets Encode pass over values that an `if` or a `switch` leaves
	// out. Otherwise they are an error, since they would be lost.
	Lenient bool
	// Context and History are what Decode knows besides the bytes. Only a schema
	// that is [Schema.Connected] needs them.
	Context Context
	History *History

	blob     []byte    // the contents of Data fields
	deltas   []Delta   // in the order of their entries
	classed  []Classed // likewise
	previous []uint64  // the last code of each field that has classes
	values   []int64   // what expressions read, by Field.slot
	whole    bool      // Decode reached the end without an error
	open     int       // one more than the entry that Add puts values in
	schema   *Schema   // what decoded it
	writer   codec.Writer
	sizes    []int64 // worked out by Encode, for each sized group

	mentions   []Mention
	opened     []opened
	saved      []int64
	set        []*variable // that fields have set
	connection int64       // the value of a field with that role, or 0
	trees      treeCache
}

// Kind is what an Entry stands for.
type Kind uint8

// The kinds. All but List and Record claim their own bits, and together those
// cover every bit of a decoded packet once.
const (
	Value      Kind = iota
	List            // a repeated field; its children are the repeats
	Record          // a group; its children are its members
	Presence        // the bit before an optional field
	DeltaFlag       // the bit before a relative field that may be whole
	Unresolved      // a difference whose baseline is not known
	Invalid         // a code that its field does not allow
	Padding         // bits that only fill up a byte or a word
	Unread          // bits that no field claims
	Framing         // the brackets or the header of a List or Record that describes itself
)

// An Entry is one node of a packet. Only Decode sets Bit and Width.
type Entry struct {
	// Field is nil for Unread, and for Padding that no align field asked for.
	Field *Field
	// Code is the integer on the wire, its bytes in order. For a relative
	// field it is the whole code; see [Packet.Delta].
	Code   uint64
	Number float64
	Bit    int
	Width  int
	Parent int // index in Entries, or -1
	End    int // the index after its last descendant
	Index  int // its place in a List, or -1
	Kind   Kind
}

// A Delta is how a relative field was sent.
type Delta struct {
	Difference int64
	Baseline   uint64 // the sequence number of the earlier packet
	Base       uint64 // the code there, once resolved

	entry int
}

// IsSpan tells whether the entry claims bits of its own.
func (e *Entry) IsSpan() bool { return e.Width > 0 && e.Kind != List && e.Kind != Record }

// Delta returns how entry i was sent, if it was as a difference. Of a field
// with classes, [Packet.Classed] tells more.
func (p *Packet) Delta(i int) (Delta, bool) {
	at, ok := slices.BinarySearchFunc(p.deltas, i, func(d Delta, i int) int { return d.entry - i })
	if ok {
		return p.deltas[at], true
	}
	if c := p.Classed(i); c != nil && (c.Class.Base >= BaseBaseline || p.Entries[i].Kind == Unresolved) {
		d := Delta{Difference: c.Differences[0], Baseline: c.Baseline, entry: i}
		if base, known := c.Base(c.Class.Base); known {
			d.Base = base
		}
		return d, true
	}
	return Delta{}, false
}

// Bytes returns the contents of a Data entry, valid until the Packet is reused.
func (p *Packet) Bytes(e *Entry) []byte { return p.blob[e.Code : e.Code+uint64(e.Number)] }

// Items counts the repeats of a List, or the members of a Record.
func (p *Packet) Items(i int) (n int) {
	for at := i + 1; at < p.Entries[i].End; at = p.Entries[at].End {
		if kind := p.Entries[at].Kind; kind != Framing && kind != Unread {
			n++
		}
	}
	return n
}

// IsCollection tells whether entry i is a list of records or, in a format that
// describes itself, a map or an object that may be keyed by the ids of its records.
func (p *Packet) IsCollection(i int) bool {
	e := &p.Entries[i]
	if e.Field.Node != nil && e.Field.Node.Keyed {
		return p.Items(i) > 0
	}
	for at := i + 1; at < e.End; at = p.Entries[at].End {
		if kind := p.Entries[at].Kind; kind != Record && kind != Framing {
			return false
		}
	}
	if n := e.Field.Node; e.Kind == Record {
		return n != nil && !n.Typed && p.Items(i) > 1
	}
	return p.Items(i) > 0
}

// Whole tells whether Decode read the packet to its end without an error.
func (p *Packet) Whole() bool { return p.whole }

// Unread returns the number of bits that no field claimed, padding aside.
func (p *Packet) Unread() (bits int) {
	for i := range p.Entries {
		if p.Entries[i].Kind == Unread {
			bits += p.Entries[i].Width
		}
	}
	return bits
}

// Path names entry i, as in entities[3].x. A flag bit ends in "?".
func (p *Packet) Path(i int) string {
	e := &p.Entries[i]
	switch {
	case e.Kind == Presence:
		return p.pathIn(e.Parent, e.Field.Name+"?", -1)
	case e.Kind == DeltaFlag:
		return p.pathIn(e.Parent, e.Field.Name+".relative?", -1)
	case e.Kind == Framing:
		return p.Path(e.Parent)
	case e.Field != nil:
		return p.pathIn(e.Parent, e.Field.Name, e.Index)
	case e.Kind == Padding:
		return p.pathIn(e.Parent, "(padding)", -1)
	}
	return p.pathIn(e.Parent, "(unread)", -1)
}

// pathIn names a member or a repeat, which need not have an entry, under a parent.
func (p *Packet) pathIn(parent int, name string, index int) string {
	switch {
	case parent < 0:
		return name
	case index >= 0:
		return p.Path(parent) + "[" + strconv.Itoa(index) + "]"
	}
	return p.Path(parent) + "." + name
}

// Reset empties the packet, ready to be built. Add its fields in the order of
// the schema. Masks, plain counts, constants and computed fields may be left out.
func (p *Packet) Reset() {
	p.Entries, p.blob, p.deltas = p.Entries[:0], p.blob[:0], p.deltas[:0]
	p.mentions, p.opened, p.saved, p.set = p.mentions[:0], p.opened[:0], p.saved[:0], p.set[:0]
	p.classed = p.classed[:0]
	p.open, p.whole, p.connection = 0, false, 0
}

// BeginList opens a repeated field. Add its repeats, then call End.
func (p *Packet) BeginList(f *Field) { p.add(f, List); p.open = len(p.Entries) }

// Begin opens a group, or one record of a repeated group. Add its members, then call End.
func (p *Packet) Begin(f *Field) { p.add(f, Record); p.open = len(p.Entries) }

// End closes the last open group or list.
func (p *Packet) End() {
	e := &p.Entries[p.open-1]
	e.End, p.open = len(p.Entries), e.Parent+1
}

// Add gives a Number field the code nearest to v, and reports whether v was
// out of its range. The entry's Number is v as given.
func (p *Packet) Add(f *Field, v float64) (clamped bool) {
	e := p.push(f, Value, p.open-1, -1, 0, 0)
	e.Number = v
	if q := f.quantizer; q != nil {
		e.Code, clamped = q.Encode(v)
	} else {
		e.Code, clamped = f.Coding.Encode(v)
	}
	return clamped
}

// AddCode gives a Number or Rotation field an exact code.
func (p *Packet) AddCode(f *Field, code uint64) { p.add(f, Value).Code = code }

// AddBytes gives a Data field a copy of data.
func (p *Packet) AddBytes(f *Field, data []byte) {
	e := p.add(f, Value)
	e.Code, e.Number = uint64(len(p.blob)), float64(len(data))
	p.blob = append(p.blob, data...)
}

func (p *Packet) add(f *Field, kind Kind) *Entry { return p.push(f, kind, p.open-1, -1, 0, 0) }

// push appends an entry. Setting each member in place is faster than copying a literal.
func (p *Packet) push(f *Field, kind Kind, parent, index, bit, width int) *Entry {
	n := len(p.Entries)
	if n == cap(p.Entries) {
		p.Entries = append(p.Entries, Entry{})
	}
	p.Entries = p.Entries[:n+1]
	e := &p.Entries[n]
	e.Field, e.Kind, e.Parent, e.End, e.Index, e.Bit, e.Width = f, kind, parent, n+1, index, bit, width
	e.Code, e.Number = 0, 0
	return e
}

// forget makes the members of a list's records read as absent, whatever the last record left.
func (p *Packet) forget(list *Step) {
	for _, slot := range list.slots {
		p.values[slot] = 0
	}
}

// remember keeps a code for the expressions that read its field.
func (p *Packet) remember(f *Field, code uint64) {
	if f.slot != 0 {
		p.values[f.slot] = f.operand(code)
	}
}

// operand returns what an expression has for a code.
func (f *Field) operand(code uint64) int64 {
	if n, integer := f.Coding.(Integer); integer {
		return n.Int(code)
	}
	return int64(math.Float64bits(f.Coding.Decode(code)))
}

func (p *Packet) rememberText(f *Field, text []byte) {
	if f.slot != 0 {
		p.values[f.slot] = hashText(text)
	}
}

func (p *Packet) eval(key string, e *Expr) (int64, error) {
	v, err := e.eval(p.values)
	if err != nil {
		return 0, fmt.Errorf("%s: %s %w", key, e, err)
	}
	return v, nil
}

// members returns the steps of a group, or of the case that a switch takes.
func (p *Packet) members(group *Step) ([]*Step, error) {
	if group.Op != OpSwitch {
		return group.Body, nil
	}
	v, err := p.eval("switch", group.Expr)
	steps, ok := group.Members(v)
	if err == nil && !ok {
		err = fmt.Errorf("%s is %d, which has no case; add one, or a default", group.Expr, v)
	}
	return steps, err
}

// masksIn tells whether a field's mask bit is set. It is the condition of its gate, without the cost of an expression.
func masksIn(p *Packet, f *Field) bool { return p.values[f.Mask.slot]>>(f.MaskBit&63)&1 != 0 }
