package inspector

import (
	"context"
	"errors"
	"fmt"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/report"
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
	decoder, err := flow.NewDecoder(f.Packets.options(s))
	if err != nil {
		return err
	}
	in, err := input.Open(f.Input, c.stdin, true)
	if err != nil {
		return err
	}
	defer in.Close()
	var exam doctor.Exam
	damage := c.readPackets(in, f.Capture, func(packets capture.Source) (int, error) {
		err := packets.Each(func(p *capture.Packet) error {
			for m := range decoder.Decode(p) {
				exam.Add(m)
			}
			return nil
		})
		return exam.Read, err
	})
	if damage != nil && !errors.As(damage, new(failure)) {
		return damage
	}
	if len(exam.Sample) == 0 {
		return fmt.Errorf("the filter matches none of the %s", describe.Count(exam.Read, "packet"))
	}
	diagnosis, err := doctor.Diagnose(context.Background(), s, f.Packets.Skip, exam.Sample)
	if err != nil {
		return err
	}
	if diagnosis = diagnosis.Over(&exam.Summary); f.JSON {
		err = c.printJSON(struct {
			doctor.Diagnosis
			Sequence doctor.Sequence `json:"sequence"`
		}{diagnosis, exam.Sequence.Total()})
	} else {
		report.Diagnosis(c, diagnosis, s.Seq != nil, exam.Sequence.Total())
	}
	if exam.Sequence.Ignored() > 0 {
		c.warn("loss is not counted in flows past the limit of %d", doctor.MaxSequenceFlows)
	}
	return errors.Join(err, damage, c.summarize(&exam.Summary))
}
