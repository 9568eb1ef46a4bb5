package report

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/listing"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// How much of a packet a preview shows.
const (
	previewValues = 8
	previewRows   = 2
)

// Preview prints the start of the first packet of a run's latest tick: true
// values beside decoded ones, and then the bits.
func Preview(w io.Writer, source scenes.Source, run *replication.Run, colour bool) {
	data := run.Tick().Packets[0].Data
	var p schema.Packet
	entities, _, _ := run.Inspect(0, data, &p) // the listing shows any error
	rows := [][]string{{"Entity", "field", "true", "code", "decoded", "off by"}}
	for i, entity := range entities {
		e := &p.Entries[i]
		if entity < 0 || e.Kind != schema.Value || e.Field.Shape != schema.Number || len(rows) > previewValues {
			continue
		}
		if column, ok := run.Column(e.Field); ok && (column <= scenes.Z || !run.Sends(scenes.X)) {
			rows = append(rows, append([]string{"  " + entityName(source, entity)}, comparison(e, run.Tick().Truth.Columns[column][entity])...))
		}
	}
	if len(rows) > 1 {
		table(w, rows...)
	}
	options := listing.Options{Format: "text", Colour: colour, Rows: previewRows}
	options.Schema = run.Schema()
	_ = listing.Print(w, options, capture.Packet{N: 1, Data: data}) // only a write can fail
}

func comparison(e *schema.Entry, truth float64) []string {
	off := e.Number - truth
	if e.Field.Period > 0 {
		off = math.Remainder(off, e.Field.Period)
	}
	return []string{
		e.Field.Name, fmt.Sprintf("%.3f", truth), strconv.FormatUint(e.Code, 10),
		fmt.Sprintf("%.3f", e.Number), describe.Number(math.Abs(off)),
	}
}
