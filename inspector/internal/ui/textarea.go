package ui

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
)

// A TextArea edits indented text of many lines, in a fixed-width face. Long
// lines wrap. Undo is left to its owner, who calls SetText.
type TextArea struct {
	Buffer
	// Colour gives a colour to each character of a line.
	Colour func(line []rune) []Colour
	// Complete returns the words that could finish the one before the caret, of which some characters are typed.
	Complete func(before string) (words []string, typed int)
	// Faults are underlined.
	Faults []Fault
	// Lit is a line that is shaded, from 1, or 0.
	Lit int

	scroll    Scroll
	rows      []textRow
	laidOut   [2]int // the changes and the width that the rows are for
	shown     int    // the caret that was last scrolled to
	offer     completion
	clickedAt time.Time
}

// A Fault is a place in a text, with lines and columns counted from 1.
type Fault struct {
	Line, Column int
	Note         string
}

// A textRow is the part of a line that fits across.
type textRow struct {
	line, lineStart int
	start, end      int
	indent          float64
}

// A completion is the words on offer for the one being typed.
type completion struct {
	words         []string
	typed, chosen int
}

const (
	textRowHeight = 17
	gutter        = 34
)

// CaretLine returns the line of the caret, from 1.
func (a *TextArea) CaretLine() int { return 1 + strings.Count(string(a.text[:a.caret]), "\n") }

// GoTo puts the caret at a line and column, from 1.
func (a *TextArea) GoTo(line, column int) {
	start, end := a.line(0)
	for ; line > 1 && end < len(a.text); line-- {
		start, end = a.line(end + 1)
	}
	a.moveTo(min(start+max(0, column-1), end), false)
	a.shown = -1
}

// Focus gives the keyboard to a TextArea.
func (c *Context) Focus(id string, a *TextArea) {
	a.multiline, c.focus = true, focus{id, &a.Buffer, true}
}

// TextArea shows a text and takes edits of it.
func (c *Context) TextArea(id string, b Box, a *TextArea) {
	c.Places[id] = b
	c.Fill(b, Black)
	width := b.W - gutter - ScrollbarWidth - 6
	if c.focus.id == id {
		c.focus.seen = true
		c.In.take(func(key string) bool { a.layOut(c, width); return a.press(c, key, int(b.H/textRowHeight)) })
		if c.Key("Escape") || c.pressedOutside(b) {
			c.Blur()
		}
	}
	a.layOut(c, width)
	if a.shown != a.caret {
		a.shown = a.caret
		a.scroll.Reveal(float64(a.rowOf(a.caret))*textRowHeight, textRowHeight, b.H-4)
	}
	contents := c.Scroll(id+" scroll", &a.scroll, b, float64(len(a.rows)+1)*textRowHeight)
	a.point(c, id, contents)
	rowBox := func(i int) Box {
		return Rect(contents.X, contents.Y+2+float64(i)*textRowHeight, contents.W, textRowHeight)
	}
	for i := max(0, int(a.scroll.Offset/textRowHeight)-1); i < len(a.rows) && rowBox(i).Y < b.Bottom(); i++ {
		a.drawRow(c, a.rows[i], rowBox(i))
	}
	if c.focus.id != id {
		a.offer = completion{}
		return
	}
	row := a.rowOf(a.caret)
	caret := Rect(contents.X+a.along(c, a.rows[row], a.caret), rowBox(row).Y, 1.5, textRowHeight)
	c.Fill(caret, Ink)
	a.drawOffer(c, caret)
}

func (a *TextArea) layOut(c *Context, width float64) {
	key := [2]int{a.changes, int(width)}
	if key == a.laidOut {
		return
	}
	a.laidOut, a.rows = key, a.rows[:0]
	for line, start := 1, 0; start <= len(a.text); line++ {
		_, end := a.line(start)
		row, x, space := textRow{line: line, lineStart: start, start: start}, 0.0, 0
		for i := start; i < end; i++ {
			if x += c.glyph(Mono, a.text[i]).advance; x > width && i > row.start {
				if row.end = i; space > row.start+a.indent(row.start) {
					row.end = space
				}
				a.rows = append(a.rows, row)
				row.start, row.indent = row.end, min(width/2, float64(a.indent(start)+3)*c.glyph(Mono, ' ').advance)
				i, x = row.start-1, row.indent
			} else if a.text[i] == ' ' {
				space = i + 1
			}
		}
		row.end = end
		a.rows, start = append(a.rows, row), end+1
	}
}

// indent counts the spaces at a place.
func (a *TextArea) indent(at int) (n int) {
	for at+n < len(a.text) && a.text[at+n] == ' ' {
		n++
	}
	return n
}

func (a *TextArea) rowOf(at int) int {
	return sort.Search(len(a.rows), func(i int) bool { return a.rows[i].start > at }) - 1
}

// along returns how far across a place in a row is.
func (a *TextArea) along(c *Context, row textRow, at int) float64 {
	return gutter + row.indent + c.Measure(Mono, string(a.text[row.start:Clamp(at, row.start, row.end)]))
}

func (a *TextArea) placeAt(c *Context, row int, x float64) int {
	r := a.rows[Clamp(row, 0, len(a.rows)-1)]
	return a.nearest(c, Mono, r.start, r.end, x-gutter-r.indent)
}

// point moves the caret with a click, selects with a drag, and takes a word with a second click.
func (a *TextArea) point(c *Context, id string, contents Box) {
	c.takesText(c.Area)
	pressed := c.In.Pressed
	if !c.Dragged(id, c.Area) {
		return
	}
	under := func(p Point) int {
		return a.placeAt(c, int(math.Floor((p.Y-contents.Y-2)/textRowHeight)), p.X-contents.X)
	}
	switch at := under(c.In.PressAt); {
	case pressed && at == a.caret && time.Since(a.clickedAt) < 400*time.Millisecond:
		a.moveTo(a.next(1, true), false)
		a.moveTo(a.next(-1, true), true)
	case pressed:
		c.Focus(id, a)
		a.moveTo(at, ebiten.IsKeyPressed(ebiten.KeyShift))
		a.clickedAt, a.offer = time.Now(), completion{}
	case c.In.At != c.In.PressAt:
		a.moveTo(under(c.In.At), true)
	}
}

func (a *TextArea) press(c *Context, key string, page int) bool {
	o := a.offer
	a.offer = completion{}
	name, ctrl, shift := modifiers(key)
	rows := map[string]int{"Up": -1, "Down": 1, "PageUp": -page, "PageDown": page}[name]
	switch start, _ := a.line(a.caret); {
	case len(o.words) > 0 && (key == "Up" || key == "Down"):
		a.offer = completion{o.words, o.typed, (o.chosen + rows + len(o.words)) % len(o.words)}
	case len(o.words) > 0 && (key == "Tab" || key == "Enter" && o.chosen > 0):
		a.anchor = a.caret - o.typed
		c.Err = a.insert(o.words[o.chosen])
	case len(o.words) > 0 && key == "Escape":
	case rows != 0 && !ctrl:
		row := a.rowOf(a.caret)
		a.moveTo(a.placeAt(c, row+rows, a.along(c, a.rows[row], a.caret)), shift)
	case name == "Enter":
		c.Err = a.insert("\n" + nextIndent(string(a.text[start:a.caret])))
	case name == "Tab" && !ctrl:
		a.shift(shift)
	case a.Buffer.press(c, key), key == "Ctrl+Space":
		if a.Complete != nil && (isCharacter(key) && isWord([]rune(key)[0]) || key == "Ctrl+Space") {
			a.offer.words, a.offer.typed = a.Complete(string(a.text[:a.caret]))
		}
	default:
		a.offer = o
		return false
	}
	return true
}

// nextIndent returns the spaces that the line after this one starts with: as
// many, and more inside a list's item or after a key that opens a block.
func nextIndent(line string) string {
	rest := strings.TrimLeft(line, " ")
	n := len(line) - len(rest)
	if strings.HasPrefix(rest, "- ") && !strings.HasPrefix(rest, "- {") {
		n += 2
	}
	if strings.HasSuffix(rest, ":") {
		n += 2
	}
	return strings.Repeat(" ", n)
}

// shift moves the selected lines two spaces in, or out.
func (a *TextArea) shift(out bool) {
	from, to := a.selection()
	for at, _ := a.line(max(from, to-1)); ; at, _ = a.line(at - 1) {
		if from == to {
			at, _ = a.line(from)
		}
		removed, added := 0, []rune("  ")
		if out {
			removed, added = min(2, a.indent(at)), nil
		}
		a.text = slices.Replace(a.text, at, at+removed, added...)
		for _, place := range []*int{&a.caret, &a.anchor} {
			if *place > at || *place == at && from == to {
				*place = max(at, *place+len(added)-removed)
			}
		}
		if a.changes++; at <= from {
			return
		}
	}
}

func (a *TextArea) drawRow(c *Context, row textRow, b Box) {
	stretch := func(from, to int) Box {
		return Rect(b.X+a.along(c, row, from), b.Y, a.along(c, row, to)-a.along(c, row, from), b.H)
	}
	if row.line == a.Lit {
		c.Fill(b, Accent.Alpha(0.13))
	}
	from, to := a.selection()
	c.Fill(stretch(from, to), Accent.Alpha(0.35))
	_, end := a.line(row.start)
	number := Faint
	for _, f := range a.Faults {
		if f.Line == row.line {
			start := min(row.lineStart+max(0, f.Column-1), max(row.lineStart, end-1))
			stop := start + 1
			for stop < end && !strings.ContainsRune(" ,}", a.text[stop]) {
				stop++
			}
			under := stretch(start, stop)
			c.Fill(under.CutBottom(2), Warning)
			c.Tip(b, f.Note)
			number = Warning
		}
	}
	if row.start == row.lineStart {
		c.TextRight(Rect(b.X, b.Y, gutter-8, b.H), Small, number, strconv.Itoa(row.line))
	}
	colours, x := a.Colour(a.text[row.lineStart:end]), b.X+gutter+row.indent
	for i := row.start; i < row.end; i++ {
		x += c.Text(Rect(x, b.Y, b.W, b.H), Mono, colours[i-row.lineStart], string(a.text[i]))
	}
}

func (a *TextArea) drawOffer(c *Context, caret Box) {
	const most = 8
	first := max(0, a.offer.chosen-most+1)
	words := a.offer.words[first:min(len(a.offer.words), first+most)]
	if len(words) == 0 {
		return
	}
	b := Rect(min(caret.X, c.Area.Right()-170), caret.Bottom()+2, 170, float64(len(words))*textRowHeight+4)
	if b.Bottom() > c.Area.Bottom() {
		b.Y = caret.Y - b.H - 2
	}
	c.Fill(b, Raised)
	c.Outline(b, 1, Rule)
	b = b.Inset(2, 2)
	for i, word := range words {
		row := b.CutTop(textRowHeight)
		if c.Places["offer "+word] = row; first+i == a.offer.chosen {
			c.Fill(row, Accent.Alpha(0.22))
			c.TextRight(row.Inset(4, 0), Small, Muted, "Tab")
		}
		c.Text(row.Inset(4, 0), Mono, Ink, word)
	}
}
