// Package listing prints a stream of packets as text, JSON, CSV or hex, in
// constant memory and in the order in which they came.
package listing

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
)

// Options says which packets to print, and how.
type Options struct {
	Schema *schema.Schema // nil shows only the bytes
	Format string         // "text", "json", "csv" or "hex"
	Spans  bool           // in JSON, say where each field lies
	Filter string
	Skip   int  // bytes dropped from the start of each packet
	Colour bool // in text
	// Rows, unless 0, is how many rows of a packet text shows.
	Rows int
}

// A format appends one packet to the output.
type format interface {
	print(out *output, p *packet)
}

type printer struct {
	*Decoder
	format format
}

func newPrinter(o Options) (*printer, error) {
	decoder, err := NewDecoder(o)
	if err != nil {
		return nil, err
	}
	switch o.Format {
	case "text":
		return &printer{decoder, newTextFormat(o)}, nil
	case "json":
		return &printer{decoder, jsonFormat{decoded: o.Schema != nil, spans: o.Spans}}, nil
	case "csv":
		return &printer{decoder, newCSVFormat(o.Schema)}, nil
	case "hex":
		return &printer{decoder, hexFormat{}}, nil
	}
	return nil, fmt.Errorf("there is no format %q; use text, json, csv or hex", o.Format)
}

func (p *printer) print(out *output, captured *capture.Packet, summary *Summary) {
	if _, matches := p.Decode(captured, summary); matches {
		p.format.print(out, &p.current)
		out.spill()
	}
}
