package paste

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A dumpParser reads rows with offsets. The offsets are checked, so that a lost
// or mistyped row is noticed, and one back at 0 starts a packet.
type dumpParser struct {
	text     *text
	captions captionReader
	caption  caption // of the open packet

	data      []byte
	layout    layout
	first     row
	firstLine int
	radixes   []int // of the offsets; those that still fit, likeliest first
	lastRow   int   // bytes in the latest row
	starLine  int   // of a "*" that awaits the next offset, or 0
	open      bool
	broken    bool // rows are passed over until the next packet
	started   bool
}

func (d *dumpParser) next(p *Packet) bool {
	for {
		l, ok := d.text.next()
		r, isRow := splitRow(l.text)
		if d.captions.wireshark { // its details start with digits too, as in "0000 0101 = Length"
			_, group, _ := nextGroup(r.rest)
			isRow = isRow && len(group) == 2
		}
		if !isRow || r.rest != "" && !r.hasGroups() {
			d.captions.read(d.text, l.text)
		}
		startsPacket := isRow && r.hasGroups() && (r.atZero() || !d.started)
		var err error
		switch {
		case d.open && (!ok || startsPacket):
			if ok {
				d.text.putBack(l)
			}
			if d.finish(p) {
				return true
			}
		case !ok:
			if d.captions.wireshark && !d.started {
				d.text.fault(1, errors.New(`the export has no bytes; tick "Bytes" when exporting, or give tshark -x`))
			}
			return false
		case startsPacket:
			d.caption, d.firstLine = d.captions.take(), l.number
			err = d.begin(r)
		case !isRow && d.captions.wireshark:
		case !d.open && isRow && r.hasGroups() && !d.broken:
			err = fmt.Errorf("offset %s belongs to no packet; a packet starts at offset 0", r.offset)
		case !isRow && l.text != ruler && isHex(l.text):
			d.text.fault(l.number, errors.New("hex with no offset, among a dump's rows; give one form at a time"))
		case !d.open:
		case !isRow && d.resemblesRow(l.text):
			err = fmt.Errorf("%s has no valid offset, so this packet is left out", excerpt(l.text))
		case l.text == "*":
			d.starLine = l.number
		case isRow && r.rest == "":
			if err = d.seek(r, true); err == nil && d.finish(p) {
				return true
			}
		case isRow && (r.hasGroups() || d.isDue(r)):
			if err = d.seek(r, false); err == nil {
				err = d.addRow(r)
			}
		}
		if err != nil {
			d.text.fault(l.number, err)
			d.open, d.broken = false, true
		}
	}
}

func (d *dumpParser) begin(r row) (err error) {
	d.data, d.first, d.starLine = d.data[:0], r, 0
	d.open, d.broken, d.started = true, false, true
	if d.layout, err = layoutOf(r); err != nil {
		return err
	}
	d.radixes = []int{16, 8, 10}
	if len(r.offset) == 7 && d.layout.width == 2 { // od
		d.radixes = []int{8, 16, 10}
	}
	if d.layout.little {
		d.text.note("read the dump's groups as little-endian words, as hexdump, od -x and xxd -e print them; to take them as written, remove the offsets and use --input %s", HexWrapped)
	}
	if d.layout.width == 8 && !d.layout.little && !d.layout.bits {
		d.text.note("read the dump's groups as written; if this is xxd -e, print it again without -e")
	}
	if !r.atZero() {
		d.text.note("the dump starts at offset %s, and the bytes before that are not there", r.offset)
	}
	return d.addRow(r)
}

func (d *dumpParser) addRow(r row) (err error) {
	before := len(d.data)
	d.data, err = d.layout.appendRow(d.data, r)
	size := len(d.data) - before
	if before > 0 && d.lastRow > 0 && (size > d.lastRow || before%d.lastRow != 0) {
		d.text.note(`joined rows of uneven length into one packet; if this is Wireshark's Follow window, show the data as "Raw" or "C Arrays"`)
	}
	d.lastRow = size
	if len(d.data) > MaxPacket {
		return errPacketLimit
	}
	return err
}

// position returns where in the packet the row's offset points, or -1.
func (d *dumpParser) position(r row, radix int) int64 {
	base, baseErr := strconv.ParseInt(d.first.offset, radix, 64)
	offset, err := strconv.ParseInt(r.offset, radix, 64)
	if err != nil || baseErr != nil {
		return -1
	}
	return offset - base
}

func (d *dumpParser) isDue(r row) bool {
	return len(r.offset) == len(d.first.offset) && d.position(r, d.radixes[0]) == int64(len(d.data))
}

// resemblesRow tells a row with a mistyped offset from a caption.
func (d *dumpParser) resemblesRow(s string) bool {
	offset, rest, _ := strings.Cut(strings.TrimPrefix(s, "0x"), " ")
	_, group, _ := nextGroup(rest)
	return len(strings.TrimSuffix(offset, ":")) == len(d.first.offset) && strings.Contains(offset, "00") && len(group) >= 2
}

// seek brings the packet to the length that r's offset gives: longer after a
// "*", and at the closing offset, shorter by the padding of a last word.
func (d *dumpParser) seek(r row, closing bool) error {
	have := int64(len(d.data))
	d.radixes = slices.DeleteFunc(d.radixes, func(radix int) bool {
		at := d.position(r, radix)
		if d.starLine != 0 {
			return at <= have || d.lastRow == 0 || (at-have)%int64(d.lastRow) != 0
		}
		padded := closing && d.layout.little && at >= 0 && at < have && have-at < int64(d.layout.width/2)
		return at != have && !padded
	})
	if len(d.radixes) == 0 {
		return fmt.Errorf("offset %s does not follow the %d bytes before it; a row is missing or mistyped, so this packet is left out", r.offset, have)
	}
	at := d.position(r, d.radixes[0])
	if at > MaxPacket {
		return errPacketLimit
	}
	for int64(len(d.data)) < at {
		d.data = append(d.data, d.data[len(d.data)-d.lastRow:]...)
	}
	if d.starLine != 0 && d.layout.little && slices.Contains(d.radixes, 8) && d.radixes[0] == 16 {
		d.text.note("read the offset after \"*\" as hex, as hexdump prints it; if this is od, print it again with -v")
	}
	d.data, d.starLine = d.data[:at], 0
	return nil
}

func (d *dumpParser) finish(p *Packet) bool {
	d.open = false
	if d.starLine != 0 {
		d.text.fault(d.starLine, errors.New(`no offset follows "*", so the packet's length is unknown; paste the dump's last line too`))
		return false
	}
	c := &d.caption
	switch size := len(d.data); {
	case c.derived:
		return false
	case c.dataSize == size && c.size != size:
		c.Level = Payload
		if c.Transport == "" { // an IP fragment
			return false
		}
	case c.size != 0 && c.size != size:
		d.text.fault(d.firstLine, fmt.Errorf("the dump has %d bytes and its caption says %d, so this packet is left out", size, c.size))
		return false
	}
	*p = c.Packet
	p.Data = d.data
	return true
}
