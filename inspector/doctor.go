package inspector

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/listing"
	"bitlens/inspector/internal/report"
	"bitlens/inspector/internal/workspace"
)

var doctorCommand = command{
	name:    "doctor",
	summary: "Find out why a capture does not fit its schema.",
	examples: `
bitlens doctor game.pcapng --schema game.yaml --port 7777
bitlens doctor packets.hex --schema game.yaml --json`,
	flags: func() runner { return &doctorFlags{} },
}

type doctorFlags struct {
	Input   string       `arg:"" help:"A capture or a paste, as for decode."`
	Layout  schemaFlags  `embed:""`
	JSON    bool         `name:"json" help:"Print the result as JSON."`
	Packets packetFlags  `embed:""`
	Capture captureFlags `embed:""`
}

func (f *doctorFlags) run(c *console) error {
	if f.Layout.Schema == "" {
		return errors.New("doctor needs --schema, the layout that the packets should have")
	}
	s, err := f.Layout.load()
	if err != nil {
		return err
	}
	decoder, err := listing.NewDecoder(listing.Options{Schema: s, Skip: f.Packets.Skip, Filter: f.Packets.Filter})
	if err != nil {
		return err
	}
	in, err := workspace.OpenInput(f.Input, c.stdin, true)
	if err != nil {
		return err
	}
	defer in.Close()
	exam := examination{decoder: decoder, flows: map[capture.Flow]int{}}
	damage := c.readPackets(in, f.Capture, exam.read)
	if damage != nil && !errors.As(damage, new(failure)) {
		return damage
	}
	if len(exam.sample) == 0 {
		return fmt.Errorf("the filter matches none of the %s", workspace.Count(exam.summary.Read, "packet"))
	}
	diagnosis, err := doctor.Diagnose(context.Background(), s, f.Packets.Skip, exam.sample)
	if err != nil {
		return err
	}
	if f.JSON {
		err = c.printJSON(struct {
			doctor.Diagnosis
			Sequence doctor.Sequence `json:"sequence"`
		}{diagnosis, exam.sequence.Total()})
	} else {
		report.Diagnosis(c, diagnosis, s.Seq != nil, exam.sequence.Total())
	}
	if exam.sequence.Ignored() > 0 {
		c.warn("loss is not counted in flows past the limit of %d", doctor.MaxSequenceFlows)
	}
	return errors.Join(err, damage, c.summarize(&exam.summary))
}

// An examination counts loss over a whole input, and keeps its first packets for the diagnosis.
type examination struct {
	decoder  *listing.Decoder
	flows    map[capture.Flow]int
	sample   []doctor.Packet
	sequence doctor.SequenceCounter
	summary  listing.Summary
}

const sampleBytes = 64 << 20 // of huge messages, fewer are kept

func (e *examination) read(next func(*capture.Packet) error) (int, error) {
	var p capture.Packet
	for kept := 0; ; {
		if err := next(&p); errors.Is(err, io.EOF) {
			return e.summary.Read, nil
		} else if err != nil {
			return e.summary.Read, err
		}
		values, matches := e.decoder.Decode(&p, &e.summary)
		if !matches {
			continue
		}
		flow, known := e.flows[p.Flow()]
		if !known {
			if flow = len(e.flows); flow < doctor.MaxSequenceFlows {
				e.flows[p.Flow()] = flow
			}
		}
		e.sequence.Add(flow, values)
		if len(e.sample) < doctor.MaxPackets && kept < sampleBytes {
			e.sample, kept = append(e.sample, doctor.Packet{Flow: flow, Data: bytes.Clone(p.Data)}), kept+len(p.Data)
		}
	}
}
