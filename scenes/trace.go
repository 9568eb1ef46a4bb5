package scenes

import (
	"fmt"
	"io"

	"bitlens/scenes/internal/tracefile"
)

// TraceOptions says how to read a trace. The zero value suits most.
type TraceOptions struct {
	// Name becomes Info.Name, and opens every error.
	Name string
	// FPS is the rate of the trace's frame numbers.
	FPS float64
	// Columns maps a role (time, frame, id, a motion column, or position,
	// velocity, rotation or scale for a whole vector) to the file's column.
	Columns map[string]string
	// Ground is "xy", "xz" or "yz". Empty picks the axes that move most.
	Ground string
}

// ReadTrace reads motion that a game logged as CSV, TSV or JSON Lines, or that
// the decode command printed. docs/traces.md lists the forms.
func ReadTrace(r io.Reader, o TraceOptions) (Source, error) {
	source, err := readTrace(r, o)
	if err != nil && o.Name != "" {
		return nil, fmt.Errorf("%s: %w", o.Name, err)
	}
	return source, err
}

// IsTrace reports whether the start of a file, up to 64 KiB, is meant as a
// trace and not as packets. ReadTrace may still need its columns named.
func IsTrace(head []byte) bool { return tracefile.Sniff(head) }

func readTrace(r io.Reader, o TraceOptions) (Source, error) {
	file, err := tracefile.Read(r, tracefile.Options{Columns: o.Columns, PreferFrames: o.FPS != 0})
	if err != nil {
		return nil, err
	}
	rec := Recording{Name: o.Name, FPS: o.FPS, Ground: o.Ground, Numbered: file.Numbered, Changes: file.Changes, notes: file.Notes}
	if o.FPS != 0 && !file.Numbered {
		rec.notes = append(rec.notes, "--fps is not used, as the trace has its own times")
	}
	columns := make([]Column, len(file.Columns))
	for c, column := range file.Columns {
		columns[c] = rec.column(column.Name)
	}
	for i, row := range file.Rows {
		if row.ID == "" {
			rec.Tick(row.Time)
			continue
		}
		log := rec.begin(row.ID, logRow{time: row.Time, line: row.Line, removed: row.Removed})
		for c, column := range file.Columns {
			rec.set(log, columns[c], column.Values[i])
		}
	}
	return rec.Source()
}
