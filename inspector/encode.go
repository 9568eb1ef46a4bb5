package inspector

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/terminal"
	"bitlens/inspector/internal/valuefile"
)

var encodeCommand = command{
	name:    "encode",
	summary: "Turn JSON Lines of values into packets.",
	examples: `
echo '{"entities":[{"vx":1.5,"vy":-2}]}' | bitlens encode - --schema velocity-split
bitlens encode values.jsonl --schema game.yaml --format pcap -o game.pcap
bitlens decode old.pcap --schema old.yaml --format json | bitlens encode - --schema new.yaml`,
	flags: func() runner { return &encodeFlags{} },
}

type encodeFlags struct {
	Input  string      `arg:"" help:"One JSON object a line, of bare values or as decode prints them; - for standard input."`
	Layout schemaFlags `embed:""`
	Format *string     `enum:"hex,pcap" placeholder:"FORMAT" help:"hex, one packet a line, or pcap. By default hex, unless -o names a .pcap or .pcapng file."`
	Output string      `short:"o" placeholder:"FILE" help:"Write here, if every packet can be encoded."`
}

// maxRemarks is how many warnings, and how many failures, are spelled out.
const maxRemarks = 20

func (f *encodeFlags) run(c *console) error {
	s, err := f.Layout.load()
	if err != nil {
		return err
	}
	if err := checkOutput(f.Output, f.Input, f.Layout.Schema); err != nil {
		return err
	}
	if f.isCapture() && isStandard(f.Output) && terminal.Is(c.stdout) {
		return errors.New("a pcap file is not for a terminal; give -o FILE, or a pipe")
	}
	in, err := input.Open(f.Input, c.stdin, true)
	if err != nil {
		return err
	}
	defer in.Close()
	e := encoder{console: c, name: in.Name, schema: s, writer: flow.NewEncoder(s)}
	err = c.save(f.Output, func(w io.Writer) (err error) {
		if e.out, err = f.sink(w); err != nil {
			return err
		}
		return e.encodeAll(in)
	})
	if e.failed > 0 && !isStandard(f.Output) {
		return fmt.Errorf("%w, so %s was not saved", err, f.Output)
	}
	return err
}

func (f *encodeFlags) isCapture() bool {
	if f.Format != nil {
		return *f.Format == "pcap"
	}
	return strings.HasSuffix(f.Output, ".pcap") || strings.HasSuffix(f.Output, ".pcapng")
}

func (f *encodeFlags) sink(w io.Writer) (packetSink, error) {
	if f.isCapture() {
		return newCaptureSink(w, f.Output)
	}
	return hexSink{bufio.NewWriter(w)}, nil
}

type encoder struct {
	*console
	name   string
	schema *schema.Schema
	writer *flow.Encoder
	out    packetSink

	packets, failed, warned int
}

func (e *encoder) encodeAll(in io.Reader) error {
	lines := valuefile.NewReader(flushingReader{in, e.out}, e.schema)
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return cmp.Or(e.out.Flush(), e.finish())
		} else if err != nil {
			return cmp.Or(e.out.Flush(), fmt.Errorf("%s: line %d: %w", e.name, line.Number, err))
		}
		if p, err := e.encode(line); err != nil {
			e.remark(&e.failed, "", line, err.Error())
		} else if err := e.out.add(p); err != nil {
			return cmp.Or(e.out.Flush(), fmt.Errorf("%s: line %d: %w", e.name, line.Number, err))
		}
	}
}

func (e *encoder) encode(line valuefile.Line) (capture.Packet, error) {
	p := capture.Packet{Time: float64(e.packets) / flow.UntimedRate, Src: line.Src, Dst: line.Dst, Data: line.Data}
	if e.packets++; line.Time != nil {
		p.Time = *line.Time
	}
	if line.Partial != "" {
		return p, fmt.Errorf("decode marked this packet %q, so values are lacking; complete them and remove that key", line.Partial)
	}
	if line.Values == nil {
		return p, nil
	}
	warnings, err := e.writer.Encode(&p, line.Values)
	if err == nil && line.Unread > 0 {
		warnings = append(warnings, "this leaves out the "+describe.Count(line.Unread, "byte")+" that decode left unread")
	}
	for _, warning := range warnings {
		e.remark(&e.warned, "warning: ", line, warning)
	}
	return p, err
}

func (e *encoder) remark(count *int, kind string, line valuefile.Line, message string) {
	if *count++; *count <= maxRemarks {
		e.note("%s%s: line %d: %s", kind, e.name, line.Number, message)
	}
}

func (e *encoder) finish() error {
	if e.warned > maxRemarks {
		e.warn("and %d more", e.warned-maxRemarks)
	}
	switch {
	case e.packets == 0:
		return fmt.Errorf("%s holds no values; write each packet as one JSON object on a line of its own", e.name)
	case e.failed > 0:
		return failure{fmt.Errorf("%d of %s could not be encoded", e.failed, describe.Count(e.packets, "packet"))}
	}
	return nil
}

// A flushingReader sends on what is done before it waits for more, as a live pipe needs.
type flushingReader struct {
	in  io.Reader
	out packetSink
}

func (r flushingReader) Read(buf []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(buf)
}
