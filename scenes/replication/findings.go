package replication

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A Finding is a fault in a layout, with the evidence and the fix.
type Finding struct {
	// Kind is one of those that docs/replication.md lists, such as "clamped".
	Kind    string `json:"kind"`
	Field   string `json:"field"`
	Message string `json:"message"`
	// Set fixes the schema, with all its edits applied together. In JSON each is
	// a string, as --set takes it.
	Set []schema.Edit `json:"set"`
	// Settings fixes the run: values by the names of their flags.
	Settings map[string]string `json:"settings"`
}

type findingJSON struct {
	Kind     string            `json:"kind"`
	Field    string            `json:"field"`
	Message  string            `json:"message"`
	Set      []string          `json:"set"`
	Settings map[string]string `json:"settings"`
}

// MarshalJSON writes the edits as strings, and no part as null.
func (f Finding) MarshalJSON() ([]byte, error) {
	out := findingJSON{f.Kind, f.Field, f.Message, []string{}, f.Settings}
	for _, edit := range f.Set {
		out.Set = append(out.Set, edit.String())
	}
	if out.Settings == nil {
		out.Settings = map[string]string{}
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *Finding) UnmarshalJSON(data []byte) error {
	var in findingJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*f = Finding{Kind: in.Kind, Field: in.Field, Message: in.Message, Settings: in.Settings}
	for _, text := range in.Set {
		edit, err := schema.ParseEdit(text)
		if err != nil {
			return err
		}
		f.Set = append(f.Set, edit)
	}
	return nil
}

// findings lists wrong pictures first, and wasted bits last.
func (m *meter) findings() []Finding {
	found := []Finding{}
	each := func(check func(*channel) *Finding) {
		for _, c := range m.run.packer.channels {
			if finding := check(c); finding != nil {
				finding.Field = m.run.schema.ShortName(c.field)
				found = append(found, *finding)
			}
		}
	}
	each(m.clamped)
	found = append(found, m.axesNotSent()...)
	each(m.staleAfterLoss)
	found = append(found, m.staleRemoval()...)
	found = append(found, m.neverRemoved()...)
	each(m.zeroNotExact)
	found = append(found, m.packetTooLarge()...)
	found = append(found, m.noValues()...)
	found = append(found, m.costlyIDs()...)
	each(m.wastedRange)
	each(m.wastefulDialect)
	each(m.thresholdBelowStep)
	return found
}

func (m *meter) clamped(c *channel) *Finding {
	f, measured := c.field, &m.fields[c.index]
	if measured.clamped == 0 {
		return nil
	}
	edits := widen(m.run.schema, f, measured.values)
	return &Finding{Kind: "clamped", Set: edits, Message: fmt.Sprintf(
		"%s was out of range in %d of %d values: it runs from %.4g to %.4g and the field holds %.4g to %.4g; %s would fit",
		f.Name, measured.clamped, m.fieldError(c).count, measured.values.low, measured.values.high, f.Min, f.Max, spell(edits))}
}

func (m *meter) zeroNotExact(c *channel) *Finding {
	f := c.field
	if _, quantized := f.Coding.(*codec.Quantizer); !quantized || c.column < scenes.VX || c.column > scenes.Speed {
		return nil
	}
	code, clamped := f.Coding.Encode(0)
	zero := f.Coding.Decode(code)
	if clamped || math.Abs(zero) <= f.Step*1e-6 {
		return nil
	}
	return &Finding{Kind: "zero-not-exact", Set: exactZero(m.run.schema, f), Message: fmt.Sprintf(
		"%s cannot be 0: that decodes as %.4g, so an entity at rest drifts; exact_zero gives it a code", f.Name, zero)}
}

// minWaste is the fewest bits worth a finding. One spare bit is ordinary headroom.
const minWaste = 2

func (m *meter) wastedRange(c *channel) *Finding {
	f, measured := c.field, &m.fields[c.index]
	_, quantized := f.Coding.(*codec.Quantizer)
	// Headings and rotations have natural bounds, and a value that never moves gives none.
	// With classes, only the rare whole code pays for a wide range.
	if !quantized || f.Classes != nil || c.period != 0 || c.isComponent() || measured.clamped > 0 || measured.values.width() == 0 {
		return nil
	}
	edits, bits := narrow(m.run.schema, c, measured.values)
	if f.Bits-bits < minWaste {
		return nil
	}
	return &Finding{Kind: "wasted-range", Set: edits, Message: fmt.Sprintf(
		"%s runs from %.4g to %.4g in a field of %.4g to %.4g; a fitted range saves %d bits at the same step",
		f.Name, measured.values.low, measured.values.high, f.Min, f.Max, f.Bits-bits)}
}

func (m *meter) thresholdBelowStep(c *channel) *Finding {
	f := c.field
	step, unit := f.Step, ""
	if c.isComponent() {
		step, unit = 2*step*180/math.Pi, "°"
	}
	// A coding that truncates changes its code at any distance, so there a small threshold does work.
	if c.column < 0 || f.Shape != schema.Number || f.WorstError >= f.Step || f.Threshold == 0 || f.Threshold >= step/2 {
		return nil
	}
	return &Finding{Kind: "threshold-below-step", Set: []schema.Edit{m.run.schema.Set(f, "threshold", 0)}, Message: fmt.Sprintf(
		"%s has a threshold of %g%s, under half its step of %.3g%s, so it does nothing; set it to 0, or above %.3g to send less",
		f.Name, f.Threshold, unit, step, unit, step/2)}
}

// repairs tells whether anything resends what was lost.
func (s Settings) repairs() bool { return s.Baseline == Acked || s.Keyframe > 0 }

func staleFinding(field, evidence string) Finding {
	return Finding{
		Kind: "stale-after-loss", Field: field, Settings: map[string]string{"baseline": string(Acked)},
		Message: evidence + "; use --baseline acked, or --keyframe",
	}
}

func (m *meter) staleAfterLoss(c *channel) *Finding {
	if c.staleTicks == 0 || m.run.settings.repairs() {
		return nil
	}
	return new(staleFinding("", fmt.Sprintf(
		"a change of %s was lost and not sent again, which left the receiver without it for %d ticks over all entities", c.field.Name, c.staleTicks)))
}

func (m *meter) staleRemoval() []Finding {
	r := m.run
	if r.packer.staleRemovals == 0 || r.settings.repairs() {
		return nil
	}
	return []Finding{staleFinding(r.schema.ShortName(r.binding.removed), fmt.Sprintf(
		"a removal was lost and not sent again, which left the entity on show for %d ticks over all entities", r.packer.staleRemovals))}
}

func (m *meter) neverRemoved() []Finding {
	r := m.run
	if r.binding.removed != nil || m.allCauses().total.Relevance == 0 {
		return nil
	}
	return []Finding{{
		Kind: "never-removed", Field: "removed", Set: addField(r.schema, r.binding, "removed", "type: bool"),
		Message: "entities leave the radius and no field says so, which leaves each on show where it was last seen; add a field removed",
	}}
}

func (m *meter) axesNotSent() (found []Finding) {
	r := m.run
	b := r.binding
	widest := max(m.axes[0].width(), m.axes[1].width(), m.axes[2].width())
	for axis := range scenes.Column(3) {
		// Under a hundredth of the world's size is a wobble, not motion.
		if b.axes == nil || slices.Contains(b.axes, axis) || m.axes[axis].width() <= widest/100 {
			continue
		}
		column := axis
		if b.integrates {
			column += scenes.VX
		}
		advice, edits := m.sendAxis(axis, column)
		found = append(found, Finding{Kind: "axis-not-sent", Field: column.String(), Set: edits, Message: fmt.Sprintf(
			"%s runs from %.4g to %.4g and no field sends it, so the error leaves it out; %s", axis, m.axes[axis].low, m.axes[axis].high, advice)})
	}
	return found
}

// sendAxis gives an axis the fields of one that moves far less, or else a new field.
func (m *meter) sendAxis(axis, column scenes.Column) (advice string, edits []schema.Edit) {
	r := m.run
	for _, spare := range r.binding.axes {
		if r.binding.polar && r.binding.integrates || m.axes[spare].width() > m.axes[axis].width()/4 {
			continue
		}
		for _, c := range r.packer.channels {
			if c.column == spare || c.column == scenes.VX+spare && !r.binding.sends[scenes.VX+axis] {
				edits = append(edits, setText(r.schema, c.field, "role", (c.column-spare+axis).String()))
			}
		}
		return fmt.Sprintf("%s moves far less, so send %s in its place with %s", spare, axis, spell(edits)), edits
	}
	return fmt.Sprintf("add a field %s", column), addField(r.schema, r.binding, column.String(), "type: float, bits: 32")
}

func (m *meter) packetTooLarge() []Finding {
	r := m.run
	if m.largestPacket <= maxPayload {
		return nil
	}
	finding := Finding{Kind: "packet-too-large", Field: r.schema.ShortName(r.binding.anchor)}
	advice := "send less in each"
	if r.binding.id == nil && r.binding.records != nil && !r.packer.fixed {
		advice = "without an id it cannot be split, so add one"
		if !r.packer.relative { // an id must come before a relative field, and a new field goes last
			finding.Set = addField(r.schema, r.binding, "id", fmt.Sprintf("type: uint, bits: %d", bitsFor(float64(r.info.Entities-1))))
		}
	}
	finding.Message = fmt.Sprintf("a packet reached %d bytes, and networks may fragment or drop one over %d; %s", m.largestPacket, maxPayload, advice)
	return []Finding{finding}
}

func (m *meter) noValues() (found []Finding) {
	s := m.run.schema
	for _, n := range m.run.packer.unvalued {
		f := n.field
		if m.bits[f.Index] == 0 && f.Shape != schema.Data || f.Shape == schema.Data && !m.reached(f) {
			continue
		}
		advice := "give it a sample, or log a column of its name"
		if f.Role != "" {
			advice = fmt.Sprintf("another field is %s already, so give it a role or a sample", f.Role)
		} else if !n.inRecord || f.Shape == schema.Data {
			advice = "give it a sample"
		}
		found = append(found, Finding{Kind: "no-value", Field: s.ShortName(f), Set: giveSample(s, n), Message: fmt.Sprintf(
			"nothing gives %s a value, so it is sent blank; %s", f.Name, advice)})
	}
	return found
}

// reached tells whether bytes or a string were sent, which when empty take no bits but their size's.
func (m *meter) reached(f *schema.Field) bool {
	return m.bits[f.Index] > 0 || f.Size != nil && f.Size.Field != nil && m.bits[f.Size.Field.Index] > 0
}
