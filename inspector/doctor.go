package inspector

import (
	"context"
	"errors"

	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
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
	if f.Layout.Schema == "" && f.Packets.Over == "" {
		return errors.New("doctor needs --schema, the layout that the packets should have")
	}
	reading, err := f.Packets.reading(f.Layout, nil)
	if err != nil {
		return err
	}
	var exam doctor.Exam
	damage := c.readMessages(f.Input, f.Capture, &reading, &exam.Summary, func(m *flow.Message) {
		if m.Schema == reading.Schema || m.Lower() {
			exam.Add(m)
		}
	})
	s := reading.Schema
	if isFatal(damage) {
		return damage
	}
	if s == nil {
		return errors.New("there is no layout to check; give the packets' own with --schema")
	}
	if exam.Matched == 0 {
		c.warnings(exam.Warnings())
		return errNoMessages(&exam.Summary)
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
