package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/workspace"
)

// fieldControls are the sliders that the schema lists.
func (g *game) fieldControls() {
	for i, c := range g.Controls() {
		f := c.Fields[0]
		g.row(-1, 64)
		title := g.cell()
		if selected := g.SelectedField(); selected != nil && c.Has(selected) {
			g.fill(title.inset(-2, 0), accent.alpha(0.22))
		}
		if g.clicked(title) {
			g.SelectField(f)
		}
		for _, member := range c.Fields {
			g.fill(title.cutLeft(6).inset(0, 3), fieldColour(member))
		}
		title.cutLeft(5)
		g.write(&title, strong, ink, c.Title())
		g.text(title, control, muted, g.fitting(control, title.w, f.Type, ""))
		if c.Family == "" {
			g.cell()
		} else if g.checkbox(f.Path+" linked", "linked", "Move the sliders of these axes together.", c.Linked) {
			g.Link(c, !c.Linked)
		}
		g.paramSliders(c, i == 0)
		if c.CanGate() && g.Motion != nil {
			g.row(-1)
			if g.checkbox(c.Name+".optional", "send only on change", "Put a presence bit first, so that a threshold can leave it out.", f.Optional) {
				g.Switch(c, "optional", !f.Optional)
			}
		}
		g.note(muted, c.Outcome())
		if bits := g.Widened(c); bits > 0 {
			g.note(warning, fmt.Sprintf("too few, so this run uses %d bits", bits))
		}
		g.gap(2)
	}
}

var paramHints = map[string]string{
	"bits":          "Bits on the wire. Each one more halves the step.",
	"range":         "Values run from minus this to plus this; any beyond are clamped. A wider range has coarser steps.",
	"min":           "The lowest value that can be sent.",
	"max":           "The highest value that can be sent.",
	"step":          "The distance between the values that can be sent.",
	"resolution":    "The largest step allowed. The bits follow from it.",
	"threshold":     "The value is sent only once it is this far from what the receiver holds.",
	"relative.bits": "Bits of the difference from the baseline. A larger difference needs the whole code.",
	"mask_bit":      "The bit of the mask that says whether this field follows.",
}

func (g *game) paramSliders(c workspace.Control, first bool) {
	f, name := c.Fields[0], c.Name
	for _, p := range g.Params(c) {
		label := strings.NewReplacer("relative.bits", "diff bits", "range", "range ±", "_", " ").Replace(p.Key)
		v, ok := g.sliderRow(slider{
			id: name + "." + p.Key, label: label, hint: paramHints[p.Key], tint: fieldColour(f),
			value: p.Value, lo: p.Min, hi: p.Max, whole: p.Whole, log: !p.Whole, choices: p.Choices,
		})
		if first && g.teaching() && p.Key == "bits" {
			g.spots["first slider"] = g.spots[name+".bits"]
			g.glow(g.spots["first slider"].inset(-2, 0))
		}
		if ok {
			g.untaught = false
			g.Slide(c, p.Key, v)
		}
	}
	if on, can := c.ExactZero(); can {
		g.row(-1)
		if g.checkbox(name+".exact_zero", "exact zero", "Give up one code so that 0 decodes as exactly 0.", on) {
			g.Switch(c, "exact_zero", !on)
		}
	}
}

// teaching is true on a first run, until the user has moved a slider.
func (g *game) teaching() bool { return g.untaught && g.Lesson == nil && g.Motion != nil }

func (g *game) captureLayout() {
	order := g.View.Order.String()
	if name, ok := g.dropdown("bit order", "Which end of each byte the packet fills first.", order, []string{"lsb", "msb"}); ok && name != order {
		g.SetOrder(1 - g.View.Order)
	}
	skip := slider{id: "skip", label: "skip", hint: "Bytes of header to pass over in every packet.", value: float64(g.Capture.Skip), hi: 64, whole: true}
	if !g.Capture.Written() {
		if v, ok := g.sliderRow(skip); ok {
			g.SetSkip(int(clamp(v, 0, 1<<24)))
		}
	}
	g.gap(2)
	if g.Doc.Schema == nil {
		g.note(muted, "There is no schema. Pick one above, drop its file here, or drag over bits to start one.")
	}
	g.fieldControls()
}
