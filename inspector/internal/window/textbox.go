package window

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// An editor is the one text box that has the keyboard. debugui's own has no
// caret, no paste and no way to cancel.
type editor struct {
	id       string // empty when none has
	text     []rune
	caret    int
	selected bool // all of it, so that typing replaces it
	seen     bool // its box was laid out on this frame
}

const maxTyped = 4096

// A textBox shows a value that can be typed over.
type textBox struct {
	id, value, placeholder string
	style                  style
}

func (e *editor) focus(id, text string) {
	*e = editor{id: id, text: []rune(text), caret: len([]rune(text)), selected: true, seen: true}
}

func (e *editor) insert(text string) {
	if e.selected {
		e.text, e.caret, e.selected = e.text[:0], 0, false
	}
	for _, r := range text {
		if !unicode.IsControl(r) && len(e.text) < maxTyped {
			e.text = slices.Insert(e.text, e.caret, r)
			e.caret++
		}
	}
}

func (e *editor) edit(in *devices) {
	if len(in.typed) > 0 && !command() {
		e.insert(string(in.typed))
	}
	move := func(to int) { e.caret, e.selected = clamp(to, 0, len(e.text)), false }
	switch back, forward := in.repeats(ebiten.KeyBackspace), in.repeats(ebiten.KeyDelete); {
	case (back || forward) && e.selected:
		e.insert("")
	case back && e.caret > 0:
		e.caret--
		fallthrough
	case forward && e.caret < len(e.text):
		e.text = slices.Delete(e.text, e.caret, e.caret+1)
	case in.repeats(ebiten.KeyLeft):
		move(e.caret - 1)
	case in.repeats(ebiten.KeyRight):
		move(e.caret + 1)
	case in.repeats(ebiten.KeyHome):
		move(0)
	case in.repeats(ebiten.KeyEnd):
		move(len(e.text))
	case command() && inpututil.IsKeyJustPressed(ebiten.KeyA):
		e.selected = true
	}
}

// textBox returns what was typed when Enter is pressed, or when a click
// elsewhere leaves it changed. Escape puts the value back.
func (g *game) textBox(b box, t textBox) (text string, entered bool) {
	e := &g.editor
	if g.clicked(b) {
		if e.id == t.id {
			e.selected, e.caret = false, len(e.text)
		} else {
			e.focus(t.id, t.value)
		}
	}
	g.spot(t.id, b)
	g.fill(b, black)
	inner := b.inset(4, 0)
	if e.id != t.id {
		if g.outline(b, 1, rule); t.value == "" {
			g.text(inner, t.style, faint, t.placeholder)
		}
		g.text(inner, t.style, ink, t.value)
		return "", false
	}
	e.seen = true
	e.edit(&g.in)
	g.outline(b, 1, accent)
	g.typing(inner, t.style)

	text = strings.TrimSpace(string(e.text))
	enter := inpututil.IsKeyJustPressed(ebiten.KeyEnter) || inpututil.IsKeyJustPressed(ebiten.KeyNumpadEnter)
	if away := g.in.waiting && !b.has(g.in.pressAt) && g.dialog == nil; enter || away {
		e.id = ""
		return text, enter || text != t.value
	}
	return "", false
}

// typing draws the text being edited, slid along so that the caret shows.
func (g *game) typing(inner box, s style) {
	e, outer := &g.editor, g.area
	g.clip(inner.inset(-1, 0).within(outer))
	text := string(e.text)
	caret, width := g.measure(s, string(e.text[:e.caret])), g.measure(s, text)
	line := box{inner.x - max(0, caret-inner.w+1), inner.y, width + 4, inner.h}
	if e.selected {
		g.fill(box{line.x, line.y + 2, width, line.h - 4}, accent.alpha(0.35))
	}
	g.text(line, s, ink, text)
	g.fill(box{line.x + caret, line.y + 3, 1, line.h - 6}, ink)
	g.clip(outer)
}
