// Package listing prints a stream of packets as text, JSON, CSV, hex or entities, in
// constant memory and in the order in which they came.
package listing

import (
	"encoding/hex"
	"fmt"
	"iter"

	"bitlens/inspector/internal/flow"
)

// Options says which packets to print, and how.
type Options struct {
	flow.Options
	Format string // "text", "json", "csv", "hex" or "entities"
	Spans  bool   // in JSON, say where each field lies
	Colour bool   // in text
	// Rows, unless 0, is how many rows of a packet text shows.
	Rows int
}

// A format appends one packet to the output.
type format interface {
	print(out *output, p *flow.Message)
}

type printer struct {
	*flow.Decoder
	format format
}

func newPrinter(o Options) (*printer, error) {
	o.Replay = o.Format == "entities"
	decoder, err := flow.NewDecoder(o.Options)
	if err != nil {
		return nil, err
	}
	switch o.Format {
	case "text":
		return &printer{decoder, newTextFormat(o)}, nil
	case "json":
		return &printer{decoder, jsonFormat{spans: o.Spans}}, nil
	case "csv":
		if describesItself(o.Schema) {
			return &printer{decoder, &treeCSV{}}, nil
		}
		return &printer{decoder, newCSVFormat(o.Schema)}, nil
	case "entities":
		return &printer{decoder, newEntitiesFormat(o.Schema)}, nil
	case "hex":
		return &printer{decoder, hexFormat{}}, nil
	}
	return nil, fmt.Errorf("there is no format %q; use text, json, csv, hex or entities", o.Format)
}

// A table is a format whose output starts with a line of names.
type table interface{ heading() []byte }

func (p *printer) print(out *output, messages iter.Seq[*flow.Message], summary *flow.Summary) {
	for m := range messages {
		if summary.Add(m); m.Matches {
			p.format.print(out, m)
			out.spill()
		}
	}
}

type hexFormat struct{}

func (hexFormat) print(out *output, p *flow.Message) {
	if !p.Lower() {
		out.buf = append(hex.AppendEncode(out.buf, p.Data), '\n')
	}
}
