package workspace

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/flow"
	"bitlens/scenes/replication"
)

// A figure is a number that a lesson can state or check.
type figure struct {
	label string
	value float64 // NaN while it is not known
}

// isSwitch tells the figures that are 1 for yes and 0 for no.
func isSwitch(name string) bool {
	return name == "acked" || name == "smoothed" || strings.HasPrefix(name, "findings.")
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// figure looks a name up. docs/lessons.md lists the names.
func (t *Tab) figure(name string) (figure, error) {
	report := &replication.Report{}
	unknown := math.NaN() // added to what the report gives, until there is one
	if t.Motion != nil && t.Motion.Report() != nil {
		report, unknown = t.Motion.Report(), 0
	}
	if f, ok := t.figures(report, unknown)[name]; ok {
		return f, nil
	}
	if kind, ok := strings.CutPrefix(name, "findings."); ok {
		found := slices.ContainsFunc(report.Findings, func(f replication.Finding) bool { return f.Kind == kind })
		return figure{"finding: " + strings.ReplaceAll(kind, "-", " "), oneIf(found) + unknown}, nil
	}
	dot := strings.LastIndex(name, ".")
	if dot < 0 || t.View.Schema == nil {
		return figure{}, fmt.Errorf("there is no figure %q; docs/lessons.md lists them", name)
	}
	f, err := t.View.Schema.Find(name[:dot])
	if err != nil {
		return figure{name, math.NaN()}, err
	}
	found, ok := t.fieldFigures(f, report, unknown)[name[dot+1:]]
	if !ok {
		return figure{}, fmt.Errorf("a field has no figure %q; docs/lessons.md lists them", name[dot+1:])
	}
	return figure{found.label + " of " + f.Name, found.value}, nil
}

func (t *Tab) figures(r *replication.Report, unknown float64) map[string]figure {
	ticks := float64(max(1, r.Ticks))
	link, _ := t.Settings.Replication() // checked when they were set
	var counts browse.Counts
	packets := float64(r.Packets) + unknown
	if t.Capture != nil {
		counts, packets = t.Capture.Counts(), float64(t.Capture.Len())
	}
	answer := math.NaN()
	if t.Lesson != nil {
		answer = t.Lesson.answer
	}
	return map[string]figure{
		"kbps":        {"kbit/s", r.Kbps + unknown},
		"server_kbps": {"the server's kbit/s", r.ServerKbps + unknown},
		"server_mbps": {"the server's Mbit/s", r.ServerKbps/1000 + unknown},
		"mbps":        {"Mbit/s", r.Kbps/1000 + unknown},
		"error":       {"worst error", r.Error.Max + unknown},
		"shown":       {"worst error on screen", r.Shown.Max + unknown},
		"shown_rms":   {"typical error on screen", r.Shown.RMS + unknown},
		"shown_p99":   {"error on screen, 99th percentile", r.Shown.P99 + unknown},
		"loss_error":  {"mean error from loss", r.Causes.Loss + unknown},
		"final":       {"error at the end", r.Shown.Final + unknown},
		"clamped":     {"clamped values", float64(r.Clamped) + unknown},
		"tick_bytes":  {"bytes a tick", float64(r.PayloadBytes)/ticks + unknown},
		"json_bytes":  {"bytes a tick as JSON", float64(r.JSONBytes)/ticks + unknown},
		"float_bytes": {"bytes a tick as floats", float64(r.FloatBytes)/ticks + unknown},
		"entity_bits": {"bits an entity", float64(r.PayloadBytes)*8/ticks/float64(max(1, r.Entities)) + unknown},
		"entities":    {"entities", float64(r.Entities) + unknown},
		"players":     {"players", float64(r.Players) + unknown},
		"rate":        {"packets a second", t.Rate()},
		"loss":        {"percent lost", link.Link.Loss},
		"latency":     {"latency in ms", link.Link.Latency.Seconds() * 1000},
		"acked":       {"acknowledgements", oneIf(link.Baseline == replication.Acked)},
		"smoothed":    {"smoothing", oneIf(link.Smoothing != "" && link.Smoothing != replication.None)},
		"bytes":       {"bytes in the packet", float64(len(t.View.Data))},
		"lost":        {"packets lost", float64(r.Lost) + unknown},
		"packets":     {"packets", packets},
		"failed":      {"packets that fail", float64(counts.With[flow.Failed])},
		"fitting":     {"packets that fit", float64(counts.With[flow.Fits])},

		"answer":        {"", answer},
		"guessed_bytes": {"", oneIf(t.Steps.BytesRight)},
		"guessed_codes": {"", float64(len(t.Steps.CodesRight))},
		"steps_taken":   {"steps taken", float64(t.Steps.At)},
	}
}

func (t *Tab) fieldFigures(f *schema.Field, r *replication.Report, unknown float64) map[string]figure {
	value, code := math.NaN(), math.NaN()
	for _, e := range slices.Backward(t.View.Values.Entries) {
		if e.Field == f && e.Kind == schema.Value {
			value, code = e.Number, float64(e.Code)
		}
	}
	var measured replication.FieldReport
	for _, each := range r.Fields {
		if each.Name == t.View.Schema.ShortName(f) {
			measured = each
		}
	}
	zero := math.NaN()
	if f.Shape == schema.Number {
		nearest, _ := f.Coding.Encode(0)
		zero = math.Abs(f.Coding.Decode(nearest))
	}
	return map[string]figure{
		"bits": {"bits", float64(f.Bits)}, "steps": {"steps", float64(f.Top)},
		"min": {"minimum", f.Min}, "max": {"maximum", f.Max},
		"step": {"step", f.Step}, "bound": {"worst rounding", f.WorstError}, "threshold": {"threshold", f.Threshold},
		"mask_bit": {"mask bit", float64(f.MaskBit)}, "zero": {"decoded zero", zero},
		"value": {"value", value}, "code": {"code", code}, "error": {"worst error", measured.Error.Max + unknown},
		"true_min": {"lowest value", measured.Min + unknown}, "true_max": {"highest value", measured.Max + unknown},
	}
}
