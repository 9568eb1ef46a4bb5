package window

import (
	"fmt"
	"math"
	"time"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/workspace"
)

// steps shows one field on its way from a value to bits in the packet, or back.
func (g *game) steps(title, b box) {
	g.toggle(&title, "Predict", "Hide each result until you have typed it.", &g.Steps.Predict)
	step, ok := g.CurrentStep()
	if !ok {
		g.notice(b, muted, "Stepping needs a packet, and a schema to read it with.")
		return
	}
	if g.chipRight(&title, chip{label: "Next field", hint: "The next field. After the last, the reader undoes them. (Right)", disabled: step.Reading && step.Number == step.Of}) {
		g.GoToStep(g.Steps.At + 1)
	}
	if g.chipRight(&title, chip{label: "Back", hint: "The field before. (Left)", disabled: g.Steps.At == 0}) {
		g.GoToStep(g.Steps.At - 1)
	}
	step, _ = g.CurrentStep()
	if g.Steps.Predict && !step.Reading {
		g.guesses(b.cutBottom(50).inset(pad, 0), step)
		step, _ = g.CurrentStep()
	}
	g.flow("steps", &g.scrolls.steps, b, func(area *box) {
		e := &g.View.Packet.Entries[step.Entry]
		row, who := area.cutTop(26), "Writer"
		if step.Reading {
			who = "Reader"
		}
		g.write(&row, heading, ink, who)
		count := fmt.Sprintf("%s, step %d of %d", describe.Count(e.Width, "bit"), step.Number, step.Of)
		g.write(&row, heading, fieldColour(e.Field), g.pathEnd(heading, g.View.Packet.Path(step.Entry), row.w-g.measure(body, count)-pad))
		g.text(row, body, muted, count)
		if step.Reading {
			g.movingBits(area, step)
		}
		g.arithmetic(area, step)
		if !step.Reading {
			g.movingBits(area, step)
		}
	})
}

const stepLabel = 64

func (g *game) arithmetic(area *box, step workspace.Step) {
	for _, fact := range g.Explain(step) {
		tint, text := ink, *area
		if fact.Warn {
			tint = warning
		}
		g.text(box{area.x, area.y, stepLabel, prose.lineHeight()}, body, muted, fact.Label)
		text.cutLeft(stepLabel)
		g.paragraph(&text, prose, tint, fact.Text)
		area.cutTop(text.y - area.y)
	}
}

// movingBits draws the code in binary and the bytes that it lands in, and flies
// each bit from the one to the other.
func (g *game) movingBits(area *box, step workspace.Step) {
	v := &g.View
	e := &v.Packet.Entries[step.Entry]
	width := min(e.Width, 64)
	first, last := e.Bit/8, (e.Bit+width-1)/8
	cell := math.Floor(clamp((area.w-stepLabel-float64(last-first)*byteGap)/float64((last-first+1)*8), 4, 22))
	face := digits
	if cell < 12 {
		face = mono
	}
	area.cutTop(4)
	code, _, bytes := area.cutTop(24), area.cutTop(22), area.cutTop(24)
	captions := area.cutTop(18)
	if step.Reading {
		captions.y, bytes.y, code.y = code.y, code.y+18, bytes.y+18
	}
	g.text(code.cutLeft(stepLabel), body, muted, "binary")
	g.text(bytes.cutLeft(stepLabel), body, muted, "bytes")
	slot := func(bit int) box { // bytes read as their hex does
		column := bit % 8
		if v.Order == codec.LSB {
			column = 7 - column
		}
		return box{bytes.x + float64(bit/8-first)*(8*cell+byteGap) + float64(column)*cell, bytes.y, cell - 1, bytes.h}
	}
	for i := first; i <= last; i++ {
		caption := fmt.Sprint("byte ", i)
		if (i+1)*8 <= step.Written {
			caption = g.fitting(body, 8*cell, fmt.Sprintf("byte %d, in hex %02x", i, v.Data[i]), fmt.Sprintf("hex %02x", v.Data[i]), fmt.Sprintf("%02x", v.Data[i]))
		}
		g.textCentred(box{bytes.x + float64(i-first)*(8*cell+byteGap), captions.y, 8 * cell, captions.h}, body, muted, caption)
	}
	for bit := first * 8; bit < (last+1)*8; bit++ {
		g.fill(slot(bit), raised)
		if (bit < e.Bit || bit >= e.Bit+width) && bit < step.Written {
			g.fill(slot(bit), fieldColour(v.Packet.Entries[v.SpanAt(bit)].Field).alpha(0.2))
			g.textCentred(slot(bit), face, muted, bitDigits[v.Bit(bit)])
		}
	}
	for i := range width {
		place := min(workspace.CodePlace(v.Order, e, i), width-1)
		g.movingBit(step, i, box{code.x + float64(width-1-place)*cell, code.y, cell - 1, code.h}, slot(e.Bit+i), face)
	}
}

func (g *game) movingBit(step workspace.Step, i int, inCode, inByte box, face style) {
	e := &g.View.Packet.Entries[step.Entry]
	from, to, tint := inCode, inByte, fieldColour(e.Field)
	if step.Reading {
		from, to = to, from
	}
	if e.Kind == schema.Padding {
		tint = muted
	}
	g.line(point{from.centre().x, from.bottom()}, point{to.centre().x, to.y}, 1, tint.alpha(0.45))
	g.fill(from, tint.alpha(0.3))
	g.outline(to, 1, tint.alpha(0.7))
	if guess := g.Steps.Guess; guess.Made && guess.WrongBit == e.Bit+i {
		g.fill(inCode, warning)
		g.fill(inByte, warning)
	}
	if step.Hidden {
		g.textCentred(from, face, ink, "?")
		return
	}
	digit := bitDigits[g.View.Bit(e.Bit+i)]
	g.textCentred(from, face, ink, digit)
	// Bits leave in the order in which they are written.
	t := clamp(time.Since(g.Steps.Since).Seconds()*2-0.4-1.2*float64(i)/float64(min(e.Width, 64)), 0, 1)
	if t > 0 {
		at := point{from.x, from.y}.toward(point{to.x, to.y}, t*t*(3-2*t))
		flying := box{at.x, at.y, from.w, from.h}
		g.fill(flying, tint)
		g.textCentred(flying, face, black, digit)
	}
}

func (g *game) guesses(b box, step workspace.Step) {
	g.fill(b.inset(-pad+1, 0), raised)
	row := b.cutTop(30).inset(0, 4)
	if g.chipRight(&row, chip{label: "Show", hint: "Show this field's result without guessing.", disabled: !step.Hidden}) {
		g.Reveal()
	}
	g.write(&row, body, ink, "This code:")
	if text, ok := g.textBox(row.cutLeft(96), textBox{id: "guess code", placeholder: "a number", style: body}); ok && text != "" {
		g.GuessCode(text)
	}
	row.cutLeft(12)
	g.write(&row, body, ink, "or all the bytes:")
	row.cutRight(6)
	if text, ok := g.textBox(row, textBox{id: "guess bytes", placeholder: "hex, as 4a 0f", style: body}); ok && text != "" {
		if g.GuessBytes(text); !g.Steps.Guess.Right {
			g.editor.focus("guess bytes", text)
			g.editor.selected = false
		}
	}
	switch guess := g.Steps.Guess; {
	case !guess.Made:
		g.text(b, body, muted, "Click a box, type your prediction, and press Enter.")
	case guess.Right:
		g.text(b, body, good, guess.Message)
	default:
		g.text(b, body, warning, guess.Message)
	}
}
