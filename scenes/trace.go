package scenes

import (
	"fmt"
	"io"
	"time"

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
	// docs/traces.md has the keys that settle units, Euler angles and receivers.
	Columns map[string]string
	// Ground is "xy", "xz" or "yz". Empty picks the axes that move most.
	Ground string
	// Duration keeps only the start of the trace. Zero keeps it all.
	Duration time.Duration
	// Rate is how many frames make a second of Duration if the trace is untimed (20).
	Rate float64
}

// ReadTrace reads motion that a game logged as a table, JSON Lines or key=value
// lines, or that the decode command printed. docs/traces.md lists the forms.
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
	if o.FPS != 0 && !file.Numbered {
		file.Notes = append(file.Notes, "--fps is not used, as the trace has its own times")
	}
	b := builder{file: file, options: o}
	return b.build()
}
