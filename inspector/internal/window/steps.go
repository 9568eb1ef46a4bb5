package window

import (
	"fmt"
	"math"
	"time"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/view"
	"bitlens/inspector/internal/workspace"
)

type stepsPanel struct {
	*frame
	scroll ui.Scroll
	bytes  string // the last guess at them, to be corrected
}

func init() {
	register(func(f *frame) panel { return &stepsPanel{frame: f} }, kind{
		name: "steps", label: "Steps", hint: "Watch the writer pack each field, and the reader undo it.",
		slot: stageSlot, buttons: true, order: 6, stage: workspace.StepByStep,
	})
}

// show draws one field on its way from a value to bits in the packet, or back.
func (p *stepsPanel) show(title, b ui.Box) {
	if p.ButtonRight(&title, ui.Button{Label: "Predict", Quiet: true, Hint: "Hide each result until you have typed it.", On: p.Steps.Predict}) {
		p.do(workspace.Predict(!p.Steps.Predict))
	}
	step, ok := p.CurrentStep()
	if c := p.Capture; c != nil && c.Written() && c.Err != nil {
		p.Notice(b, ui.Warning, c.Err.Error())
		return
	} else if !ok {
		p.Notice(b, ui.Muted, "Stepping needs a packet, and a schema to read it with.")
		return
	}
	if p.ButtonRight(&title, ui.Button{Label: "Next field", Hint: "The next field. After the last, the reader undoes them. (Right)", Disabled: step.Reading && step.Number == step.Of}) {
		p.do(workspace.GoToStep(p.Steps.At + 1))
	}
	if p.ButtonRight(&title, ui.Button{Label: "Back", Hint: "The field before. (Left)", Disabled: p.Steps.At == 0}) {
		p.do(workspace.GoToStep(p.Steps.At - 1))
	}
	if p.Steps.Predict && !step.Reading {
		p.guesses(b.CutBottom(p.RowHeight()+29).Inset(ui.Pad, 0), step)
	}
	p.Flow("steps", &p.scroll, b, func(area *ui.Box) {
		e := &p.View.Values.Entries[step.Entry]
		row, who := area.CutTop(26), "Writer"
		if step.Reading {
			who = "Reader"
		}
		p.Write(&row, ui.Heading, ui.Ink, who)
		count := fmt.Sprintf("%s, step %d of %d", describe.Count(e.Width, "bit"), step.Number, step.Of)
		p.Write(&row, ui.Heading, fieldColour(e.Field), p.PathEnd(ui.Heading, p.View.Values.Path(step.Entry), row.W-p.Measure(ui.Body, count)-ui.Pad))
		p.Text(row, ui.Body, ui.Muted, count)
		if step.Reading {
			p.movingBits(area, step)
		}
		p.arithmetic(area, step)
		if !step.Reading {
			p.movingBits(area, step)
		}
	})
}

const stepLabel = 64

func (p *stepsPanel) arithmetic(area *ui.Box, step view.Step) {
	for _, fact := range p.Explain(step) {
		tint, text := ui.Ink, *area
		if fact.Warn {
			tint = ui.Warning
		}
		p.Text(ui.Rect(area.X, area.Y, stepLabel, p.prose().LineHeight()), ui.Body, ui.Muted, fact.Label)
		text.CutLeft(stepLabel)
		p.Paragraph(&text, p.prose(), tint, fact.Text)
		area.CutTop(text.Y - area.Y)
	}
}

// movingBits draws the code in binary and the bytes that it lands in, and flies
// each bit from the one to the other.
func (p *stepsPanel) movingBits(area *ui.Box, step view.Step) {
	v := &p.View
	e := &v.Values.Entries[step.Entry]
	width := min(e.Width, 64)
	first, last := e.Bit/8, (e.Bit+width-1)/8
	cell := math.Floor(ui.Clamp((area.W-stepLabel-float64(last-first)*byteGap)/float64((last-first+1)*8), 4, 22))
	face := ui.Digits
	if cell < 12 {
		face = ui.Mono
	}
	area.CutTop(4)
	code, _, bytes := area.CutTop(24), area.CutTop(22), area.CutTop(24)
	captions := area.CutTop(18)
	if step.Reading {
		captions.Y, bytes.Y, code.Y = code.Y, code.Y+18, bytes.Y+18
	}
	p.Text(code.CutLeft(stepLabel), ui.Body, ui.Muted, "binary")
	p.Text(bytes.CutLeft(stepLabel), ui.Body, ui.Muted, "bytes")
	slot := func(bit int) ui.Box { // bytes read as their hex does
		column := bit % 8
		if v.Order == codec.LSB {
			column = 7 - column
		}
		return ui.Rect(bytes.X+float64(bit/8-first)*(8*cell+byteGap)+float64(column)*cell, bytes.Y, cell-1, bytes.H)
	}
	for i := first; i <= last; i++ {
		caption := fmt.Sprint("byte ", i)
		if (i+1)*8 <= step.Written {
			caption = p.Fitting(ui.Body, 8*cell, fmt.Sprintf("byte %d, in hex %02x", i, v.Data[i]), fmt.Sprintf("hex %02x", v.Data[i]), fmt.Sprintf("%02x", v.Data[i]))
		}
		p.TextCentred(ui.Rect(bytes.X+float64(i-first)*(8*cell+byteGap), captions.Y, 8*cell, captions.H), ui.Body, ui.Muted, caption)
	}
	for bit := first * 8; bit < (last+1)*8; bit++ {
		p.Fill(slot(bit), ui.Raised)
		if (bit < e.Bit || bit >= e.Bit+width) && bit < step.Written {
			p.Fill(slot(bit), fieldColour(v.Values.Entries[v.SpanAt(bit)].Field).Alpha(0.2))
			p.TextCentred(slot(bit), face, ui.Muted, bitDigits[v.Bit(bit)])
		}
	}
	for i := range width {
		place := min(view.CodePlace(v.Order, e, i), width-1)
		p.movingBit(step, i, ui.Rect(code.X+float64(width-1-place)*cell, code.Y, cell-1, code.H), slot(e.Bit+i), face)
	}
}

func (p *stepsPanel) movingBit(step view.Step, i int, inCode, inByte ui.Box, face ui.Style) {
	e := &p.View.Values.Entries[step.Entry]
	from, to, tint := inCode, inByte, fieldColour(e.Field)
	if step.Reading {
		from, to = to, from
	}
	if e.Kind == schema.Padding {
		tint = ui.Muted
	}
	p.Line(ui.Pt(from.Centre().X, from.Bottom()), ui.Pt(to.Centre().X, to.Y), 1, tint.Alpha(0.45))
	p.Fill(from, tint.Alpha(0.3))
	p.Outline(to, 1, tint.Alpha(0.7))
	if guess := p.Steps.Guess; guess.Made && guess.WrongBit == e.Bit+i {
		p.Fill(inCode, ui.Warning)
		p.Fill(inByte, ui.Warning)
	}
	if step.Hidden {
		p.TextCentred(from, face, ui.Ink, "?")
		return
	}
	digit := bitDigits[p.View.Bit(e.Bit+i)]
	p.TextCentred(from, face, ui.Ink, digit)
	// Bits leave in the order in which they are written.
	t := ui.Clamp(time.Since(p.Steps.Since).Seconds()*2-0.4-1.2*float64(i)/float64(min(e.Width, 64)), 0, 1)
	if t > 0 {
		at := ui.Pt(from.X, from.Y).Toward(ui.Pt(to.X, to.Y), t*t*(3-2*t))
		flying := ui.Rect(at.X, at.Y, from.W, from.H)
		p.Fill(flying, tint)
		p.TextCentred(flying, face, ui.Black, digit)
	}
}

func (p *stepsPanel) guesses(b ui.Box, step view.Step) {
	p.Fill(b.Inset(-ui.Pad+1, 0), ui.Raised)
	row := b.CutTop(p.RowHeight()+9).Inset(0, 4)
	if p.ButtonRight(&row, ui.Button{Label: "Show", Hint: "Show this field's result without guessing.", Disabled: !step.Hidden}) {
		p.do(workspace.Guess{})
	}
	code, all, width := "This code:", "or all the bytes:", 96.0
	if row.W < 400 {
		code, all, width = "code", "or bytes", 76
	}
	p.Write(&row, ui.Body, ui.Ink, code)
	if text, ok := p.TextBox(row.CutLeft(width), ui.TextBox{ID: "guess code", Placeholder: "a number"}); ok && text != "" {
		p.do(workspace.Guess{Code: text})
	}
	row.CutLeft(12)
	p.Write(&row, ui.Body, ui.Ink, all)
	row.CutRight(6)
	if text, ok := p.TextBox(row, ui.TextBox{ID: "guess bytes", Value: p.bytes, Placeholder: "hex, as 4a 0f"}); ok && text != "" {
		p.bytes = text
		p.do(workspace.Guess{Bytes: text})
	}
	switch guess := p.Steps.Guess; {
	case !guess.Made:
		p.Text(b, ui.Body, ui.Muted, "Click a box, type your prediction, and press Enter.")
	case guess.Right:
		p.Text(b, ui.Body, ui.Good, guess.Message)
	default:
		p.Text(b, ui.Body, ui.Warning, guess.Message)
	}
}
