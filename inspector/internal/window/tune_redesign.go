package window

import (
	"fmt"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/scenes/tune"
)

// changes lists those of a redesign, each with a tick and a bar for the bytes that it saved.
func (p *tunePanel) changes(form *ui.Form, r *tune.Result) {
	form.Heading("Bytes saved by each change")
	most := int64(1)
	for _, c := range r.Ladder {
		most = max(most, c.Saved)
	}
	for _, c := range r.Ladder {
		form.Row(-1, -1)
		if form.Checkbox("change "+c.Name, c.Name, c.Sentence+" Untick it if your engine cannot take it.", !p.keptOut[c.Name]) {
			if p.keptOut[c.Name] = !p.keptOut[c.Name]; !p.keptOut[c.Name] {
				delete(p.keptOut, c.Name)
			}
			p.search()
		}
		cell := form.Cell()
		if c.KeptOut {
			p.TextRight(cell, ui.Small, ui.Faint, "kept out")
			continue
		}
		p.Tip(cell, c.Sentence)
		if c.Saved < 0 {
			p.TextRight(cell, ui.Small, ui.Muted, "costs "+describe.Thousands(int(-c.Saved)))
			continue
		}
		p.TextRight(cell.CutRight(52), ui.Small, ui.Ink, describe.Thousands(int(c.Saved)))
		bar := cell.Inset(0, cell.H/3)
		p.Fill(bar.CutLeft(bar.W*float64(c.Saved)/float64(most)), ui.Good)
	}
	share := func(part tune.Part) float64 { return 100 * float64(part.After) / float64(max(1, part.Before)) }
	form.Note(ui.Muted, fmt.Sprintf("The payload is %.0f%% of what it was on the ticks trained on, and %.0f%% on the others.", share(r.Trained), share(r.HeldOut)))
}
