// Package listing prints a stream of packets as text, JSON, CSV, hex or entities, in
// constant memory and in the order in which they came.
package listing

import (
	"encoding/hex"
	"fmt"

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

func newFormat(o Options) (format, error) {
	switch o.Format {
	case "text":
		return &textFormat{colour: o.Colour, rows: o.Rows}, nil
	case "json":
		return jsonFormat{spans: o.Spans}, nil
	case "csv":
		if describesItself(o.Schema) {
			return &treeCSV{}, nil
		}
		return newCSVFormat(o.Schema), nil
	case "entities":
		return newEntitiesFormat(o.Schema), nil
	case "hex":
		return hexFormat{}, nil
	}
	return nil, fmt.Errorf("there is no format %q; use text, json, csv, hex or entities", o.Format)
}

// A table is a format whose output starts with a line of names.
type table interface{ heading() []byte }

type hexFormat struct{}

func (hexFormat) print(out *output, p *flow.Message) {
	if !p.Lower() {
		out.buf = append(hex.AppendEncode(out.buf, p.Data), '\n')
	}
}
