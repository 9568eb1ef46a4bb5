package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel { return &layoutPanel{frame: f} }, kind{
		name: "layout", label: "Layout", hint: "A slider for each key of the schema that can be adjusted.", slot: controlsSlot, order: 1,
		holds: func(name string) bool { return strings.Contains(name, ".") || name == "bit order" },
	})
}

type layoutPanel struct {
	*frame
	scroll ui.Scroll
}

func (p *layoutPanel) show(_, body ui.Box) { p.ScrollForm("layout", &p.scroll, body, p.fill) }

// fieldControls are the sliders that the schema lists.
func (p *layoutPanel) fieldControls(form *ui.Form) {
	for i, c := range p.Doc.Controls(p.Motion != nil) {
		f := c.Fields[0]
		form.Row(-1, 62)
		title := form.Cell()
		if selected := p.SelectedField(); selected != nil && c.Has(selected) {
			p.Round(title.Inset(-4, 0), ui.Accent.Alpha(0.14))
		}
		if p.Clicked(title) {
			p.do(workspace.SelectField{Field: f})
		}
		for _, member := range c.Fields {
			p.Fill(title.CutLeft(5).Inset(0, title.H/2-6), fieldColour(member))
		}
		title.CutLeft(5)
		p.Write(&title, ui.Strong, ui.Ink, c.Title())
		p.Text(title, ui.Small, ui.Faint, p.Fitting(ui.Small, title.W, f.Type, ""))
		if c.Family == "" {
			form.Cell()
		} else if form.Checkbox(f.Path+" linked", "linked", "Move the sliders of these axes together.", c.Linked) {
			p.do(workspace.LinkAxes{Control: c, Linked: !c.Linked})
		}
		p.paramSliders(form, c, i == 0)
		if c.CanGate() && p.Motion != nil {
			form.Row(-1)
			if form.Checkbox(c.Name+".optional", "send only on change", "Put a presence bit first, so that a threshold can leave it out.", f.Optional) {
				p.do(workspace.Edit(p.Doc.Switch(c, "optional", !f.Optional)))
			}
		}
		form.Note(ui.Muted, c.Outcome())
		if p.Motion != nil && p.Motion.Widened(f) > 0 {
			form.Note(ui.Warning, fmt.Sprintf("too few, so this run uses %d bits", p.Motion.Widened(f)))
		}
		form.Space(2)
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

func (p *layoutPanel) paramSliders(form *ui.Form, c document.Control, first bool) {
	f, name := c.Fields[0], c.Name
	for _, param := range c.Params(p.Capture != nil) {
		label := strings.NewReplacer("relative.bits", "diff bits", "range", "range ±", "_", " ").Replace(param.Key)
		v, ok := form.Slider(ui.Slider{
			ID: name + "." + param.Key, Label: label, Hint: paramHints[param.Key], Tint: fieldColour(f),
			Value: param.Value, Lo: param.Min, Hi: param.Max, Whole: param.Whole, Log: !param.Whole, Choices: param.Choices,
		})
		if first && p.guiding() && param.Key == "bits" {
			p.Places["first slider"] = p.Places[name+".bits"]
			p.Glow(p.Places["first slider"].Inset(-2, 0))
		}
		if ok {
			p.firstRun = false
			p.do(workspace.Edit(p.Doc.Slide(c, param.Key, v)))
		}
	}
	if on, can := c.ExactZero(); can {
		form.Row(-1)
		if form.Checkbox(name+".exact_zero", "exact zero", "Give up one code so that 0 decodes as exactly 0.", on) {
			p.do(workspace.Edit(p.Doc.Switch(c, "exact_zero", !on)))
		}
	}
}

func (p *layoutPanel) fill(form *ui.Form) {
	if p.Capture == nil {
		p.fieldControls(form)
		return
	}
	p.bitOrder(form, "bit order", "Which end of each byte the packet fills first.")
	if !p.Capture.Written() {
		p.setting(form, ui.Slider{ID: "skip", Label: "skip", Hint: "Bytes of header to pass over in every packet.", Value: float64(p.Options.Skip), Hi: 64, Whole: true}, "")
	}
	form.Space(2)
	if p.Doc.Schema == nil {
		form.Note(ui.Muted, "There is no schema. Pick one above, drop its file here, drag over bits to start one, or press F2 to type one.")
	}
	p.fieldControls(form)
}

// guiding is true on a first run, until the user has moved a slider.
func (f *frame) guiding() bool { return f.firstRun && f.Lesson == nil && f.Motion != nil }
