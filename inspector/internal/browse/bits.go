package browse

import (
	"fmt"
	"slices"
	"strconv"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/view"
)

// A BitRange is a run of bits of the stream. The zero value is none.
type BitRange struct {
	Start, Width int
}

// Has tells whether a bit is in the range.
func (r BitRange) Has(bit int) bool { return bit >= r.Start && bit < r.Start+r.Width }

// Read returns the range's code in a payload, if it is all there and fits a word.
func (r BitRange) Read(data []byte, order codec.Order) (uint64, bool) {
	if r.Width > 64 || r.Start+r.Width > len(data)*8 {
		return 0, false
	}
	reader := codec.NewReader(data, order)
	reader.Skip(r.Start)
	return reader.Uint(r.Width), true
}

// A Reading is one way to take the chosen bits.
type Reading struct {
	Name, Value string
	Keys        string // of a field that reads them so
}

// Readings returns the chosen bits as each kind of number that their width allows.
func (r BitRange) Readings(v *view.Packet, bound float64) []Reading {
	var readings []Reading
	add := func(name, keys string, format func(code uint64) string) {
		if code, ok := r.Read(v.Data, v.Order); ok {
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
	if data := v.Data[min(len(v.Data), r.Start/8):min(len(v.Data), (r.Start+r.Width)/8)]; r.Start%8 == 0 && r.Width == 8*len(data) && r.Width > 32 {
		shown := data[:min(len(data), 24)]
		readings = append(readings,
			Reading{"text", strconv.Quote(string(shown)), fmt.Sprint("type: string, size: ", len(data))},
			Reading{"bytes", fmt.Sprintf("%x", shown), fmt.Sprint("type: bytes, size: ", len(data))})
	}
	return readings
}

// Fields returns the fields that have bits in the range, in the packet's order, each once.
func (r BitRange) Fields(v *view.Packet) (fields []*schema.Field) {
	for _, i := range v.Spans {
		if e := &v.Values.Entries[i]; e.Field != nil && e.Bit < r.Start+r.Width && e.Bit+e.Width > r.Start && !slices.Contains(fields, e.Field) {
			fields = append(fields, e.Field)
		}
	}
	return fields
}
