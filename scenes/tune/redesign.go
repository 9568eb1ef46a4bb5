package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes/replication"
)

// A Change is one rung of a redesign's ladder.
type Change struct {
	// Name is what a Goal's Keep calls it.
	Name     string `json:"name"`
	Sentence string `json:"sentence"`
	// Saved is bytes of payload, in a real run, on top of the changes before it.
	// It is below 0 for one that is needed and costs.
	Saved int64 `json:"saved"`
	// KeptOut is set if the Goal ruled it out.
	KeptOut bool `json:"kept_out"`
}

// A Part is some of a run's ticks, and their payload under the given layout and the new one.
type Part struct {
	Ticks  int   `json:"ticks"`
	Before int64 `json:"before"`
	After  int64 `json:"after"`
}

// A technique is a change that a redesign may make. Those of one name are
// alternatives. Its brief goes in the comments of the fields that it changes.
type technique struct {
	design                design
	name, sentence, brief string
}

var techniques = []technique{
	{steps, "steps", "Each value has the coarsest step that keeps all motion within the error.", "the coarsest step"},
	{differences, "differences", "Motion is a difference from an acknowledged packet, with short codes for common sizes.", "differences in size classes"},
	{prediction, "prediction", "Both ends carry on the last motion, and the wire holds the miss where that is shorter.", "prediction"},
	{neighbours, "neighbours", "A value counts from the record before where that is shorter, as when entities spawn.", "counting from the record before"},
	{gaps, "gaps", "An id is its gap from the id before.", "gaps from the id before"},
	{codedMask, "masks", "The mask has short codes for its common values.", "short codes for common masks"},
	{noMask, "masks", "Motion has no mask bits, since a value that rests has a short code of its own.", "leaving out the mask"},
	{header, "header", "The count and the baseline's age have short codes for their usual values.", "short codes for usual values"},
	{removal, "removal", "Records can remove entities, for one bit in each packet that removes none.", "removal"},
}

func techniqueNames() (names []string) {
	for _, t := range techniques {
		names = append(names, t.name)
	}
	return slices.Compact(names)
}

// A redesigner climbs from the given layout, one technique at a time, and keeps those that pay in a real run.
type redesigner struct {
	*tuner
	*parts
	stepped *schema.Schema
	allowed design
	// seen has what a draft with masks, and one without, were seen to send.
	seen map[design]*observer

	taken  design
	ladder []Change
	// reasons has, by a field's name, what each change did to its bytes.
	reasons map[string][]string
	refusal error // the first, of the schema or of a run
}

func (t *tuner) redesign() (*Result, error) {
	r := &redesigner{tuner: t, parts: findParts(t), seen: map[design]*observer{}, reasons: map[string][]string{}}
	if limit, limited := t.goal.MaxError[""]; limited {
		if !t.position.guaranteed {
			return nil, errors.New("--redesign cannot bound the drift of velocities that are added up; add position fields, limit vx and vy, or tune without it")
		}
		t.position.limit = limit
	}
	if err := r.begin(); err != nil {
		return nil, err
	}
	for _, name := range techniqueNames() {
		r.climb(slices.DeleteFunc(slices.Clone(techniques), func(t technique) bool { return t.name != name }))
	}
	if err := t.ctx.Err(); err != nil {
		return nil, err
	}
	return r.finish(), nil
}

// begin works out the steps, and which techniques the goal and the schema allow.
func (r *redesigner) begin() (err error) {
	for _, t := range techniques {
		if !slices.Contains(r.goal.Keep, t.name) {
			r.allowed |= t.design
		}
	}
	if !r.allowed.has(differences) {
		r.allowed &^= prediction
	}
	for _, q := range r.quantities() {
		if r.allowed.has(steps) {
			r.steps = append(r.steps, q.coarsestSteps()...)
		}
	}
	r.stepped, err = r.given.Apply(r.steps...)
	return err
}

// applies tells whether a technique has anything to work on, after those taken.
func (r *redesigner) applies(d design) bool {
	named := r.id != nil || r.taken.has(gaps)
	switch d {
	case noMask:
		return named && r.taken.has(relative|neighbours)
	case removal:
		return r.records != nil && named && (r.removed == nil || r.free(r.removed) && r.removed.If == nil && !r.removed.Gated())
	}
	return true
}

// leastSaving is the share of the payload that makes a technique worth having.
const leastSaving = 0.005

// climb takes the best of some alternatives, if it pays or is needed.
func (r *redesigner) climb(alternatives []technique) {
	if t := alternatives[0]; !r.allowed.has(t.design) {
		r.ladder = append(r.ladder, Change{Name: t.name, Sentence: t.sentence, KeptOut: true})
		return
	}
	best, chosen := r.current, technique{}
	for _, t := range alternatives {
		if !r.applies(t.design) {
			continue
		}
		tried := r.tryDesign(r.taken | t.design)
		if tried == nil {
			continue
		}
		pays := tried.bytes() < best.bytes() && float64(r.current.bytes()-tried.bytes()) >= leastSaving*float64(r.current.report.PayloadBytes)
		needed := t.design == steps && !r.withinError(r.start) || t.design == removal && r.removed == nil
		if needed || pays && (r.withinError(tried) || !r.withinError(best)) {
			best, chosen = tried, t
		}
	}
	if best == r.current {
		if alternatives[0].design == steps {
			r.stepped, r.allowed = r.given, r.allowed&^steps
		}
		return
	}
	r.ladder = append(r.ladder, Change{Name: chosen.name, Sentence: chosen.sentence, Saved: r.current.report.PayloadBytes - best.report.PayloadBytes})
	r.explain(chosen, best)
	r.current, r.taken = best, r.taken|chosen.design
}

// tryDesign returns nil if a design changes nothing more, or if the schema or the run refuses it.
func (r *redesigner) tryDesign(d design) *trial {
	gating := d & noMask
	if _, observed := r.seen[gating]; !observed && d != steps {
		drafted := r.allowed&(steps|relative|neighbours|gaps) | header | gating
		seen, err := r.observe(r.edits(drafted, r.stepped, nil))
		r.seen[gating], r.refusal = seen, cmp.Or(r.refusal, err)
	}
	if d != steps && r.seen[gating] == nil {
		return nil
	}
	edits := r.edits(d, r.stepped, r.seen[gating])
	if slices.Equal(edits, r.current.edits) {
		return nil
	}
	tried, err := r.try(edits)
	r.refusal = cmp.Or(r.refusal, err)
	return tried
}

// explain notes what a change did to the bytes of each field.
func (r *redesigner) explain(t technique, after *trial) {
	for _, is := range after.report.Fields {
		var was replication.FieldReport
		if i := slices.IndexFunc(r.current.report.Fields, func(f replication.FieldReport) bool { return f.Name == is.Name }); i >= 0 {
			was = r.current.report.Fields[i]
		}
		f, err := after.schema.Find(is.Name)
		old, _ := r.current.schema.Find(is.Name)
		switch saved := (was.Bits - is.Bits) / 8; {
		case err != nil || old != nil && sameCoding(f, old):
		case old == nil:
			r.reasons[is.Name] = append(r.reasons[is.Name], fmt.Sprintf("added for %s, at %d bytes", t.brief, -saved))
		case saved < -1:
			r.reasons[is.Name] = append(r.reasons[is.Name], fmt.Sprintf("%s cost it %d bytes", t.brief, -saved))
		case saved > 1:
			r.reasons[is.Name] = append(r.reasons[is.Name], fmt.Sprintf("%s saved %d bytes", t.brief, saved))
		}
	}
}

func sameCoding(f, g *schema.Field) bool {
	return f.Top == g.Top && f.Step == g.Step && f.Threshold == g.Threshold && f.MinBits() == g.MinBits() && slices.Equal(f.Classes, g.Classes)
}

// finish writes the comments, which change no byte of a packet.
func (r *redesigner) finish() *Result {
	var comments []schema.Edit
	for _, f := range r.current.schema.Fields {
		if reasons := r.reasons[r.current.schema.ShortName(f)]; reasons != nil {
			comments = append(comments, schema.Edit{Path: f.Path + ".comment", Value: "Redesigned: " + strings.Join(reasons, "; ") + "."})
		}
	}
	final := *r.current
	if commented, err := final.schema.Apply(comments...); err == nil { // or the text has no place for them
		final.schema, final.edits = commented, slices.Concat(final.edits, comments)
	}
	result := r.result(&final)
	result.Ladder = r.ladder
	for i, tick := range result.Before.Series {
		part := &result.Trained
		if heldOut(tick.Time, result.Before) {
			part = &result.HeldOut
		}
		part.Ticks, part.Before, part.After = part.Ticks+1, part.Before+payload(tick), part.After+payload(result.After.Series[i])
	}
	if r.refusal != nil {
		result.Notes = append(result.Notes, "some changes could not be made: "+r.refusal.Error())
	}
	return result
}

func payload(tick replication.Sample) int64 {
	const headers = 28 // bytes of IP and UDP
	return int64(tick.WireBytes - headers*tick.Packets)
}
