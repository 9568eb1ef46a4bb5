package window

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

type lessonPanel struct {
	*frame
	scroll, challengeScroll ui.Scroll
	width                   float64
	noted                   bool // that the page has been passed
	revealed                [2]bool
}

func init() {
	register(func(f *frame) panel { return &lessonPanel{frame: f} }, kind{
		name: "lesson", tab: "Lesson", slot: lessonSlot, applies: func(t *workspace.Tab) bool { return t.Lesson != nil },
	})
}

// columns returns the widths of the page's text and of its challenge.
func (p *lessonPanel) columns() (left, right float64) {
	if p.Lesson.Page().Challenge == "" || p.narrow() {
		return p.width - 2*ui.Pad, 0
	}
	right = math.Floor(p.width*0.42) - 2*ui.Pad
	return p.width - right - 4*ui.Pad, right
}

// height is the most that the page will ever need, so the panels below keep still.
func (p *lessonPanel) height(width float64) float64 {
	p.width = width
	page := p.Lesson.Page()
	left, right := p.columns()
	height := func(s ui.Style, text string, room float64) float64 {
		return p.TextHeight(s, p.WithFigures(text), room-ui.ScrollbarWidth-8)
	}
	need := height(p.prose(), p.PageText(), left)
	if p.narrow() {
		need += p.HeaderHeight() + height(p.prose(), page.Challenge, left) + float64(len(page.Check))*(p.RowHeight()+5) + 8
	} else if right > 0 {
		need = max(need, height(p.prose(), page.Challenge, right)+float64(len(page.Check))*20+8+height(ui.Body, page.Hint, right),
			p.prose().LineHeight()+height(ui.Body, page.Solution.Text, right))
	}
	return p.HeaderHeight() + need + 12
}

func (p *lessonPanel) show(title, b ui.Box) {
	l := p.Lesson
	p.width = b.W
	_, right := p.columns()
	p.Fill(b, ui.Accent.Alpha(0.07))
	if p.ButtonRight(&title, ui.Button{Label: "Close", Quiet: true, Hint: "Leave the lesson, and go back to what you had open."}) {
		p.do(workspace.CloseTab{Tab: p.Tab})
	}
	if p.narrow() {
		p.buttons(new(b.CutBottom(p.HeaderHeight()).Inset(ui.Pad, 0)))
	} else {
		p.buttons(&title)
	}
	if l.Met && !p.noted {
		p.noted = true
		remember(passedPages, pageKey(l.Name, l.At), 1000)
	}
	if l.Number > 0 && !p.narrow() {
		p.Write(&title, ui.Strong, ui.Accent, fmt.Sprint("Lesson ", l.Number))
	}
	page := fmt.Sprintf("%d of %d", l.At+1, len(l.Pages))
	p.Write(&title, ui.Strong, ui.Ink, p.Shorten(ui.Strong, l.Title, title.W-p.Measure(ui.Body, page)-10))
	p.Text(title, ui.Body, ui.Muted, page)
	if right > 0 {
		side := b.CutRight(right + 2*ui.Pad)
		p.Fill(side, ui.Accent.Alpha(0.07))
		p.Flow("challenge", &p.challengeScroll, side, p.challenge)
	}
	p.Flow("lesson", &p.scroll, b, func(area *ui.Box) {
		if p.Paragraph(area, p.prose(), ui.Ink, p.PageText()); p.narrow() && l.Page().Challenge != "" {
			area.CutTop(6)
			p.challenge(area)
		}
	})
	if now := [2]bool{l.Met, l.Hinted}; p.narrow() && now != p.revealed { // they are at the end, and may be out of sight
		p.revealed = now
		p.scroll.ToEnd()
	}
}

func (p *lessonPanel) narrow() bool { return p.width < 640 }

func (p *lessonPanel) buttons(row *ui.Box) {
	l := p.Lesson
	challenged, last := l.Page().Challenge != "", l.At == len(l.Pages)-1
	next := ui.Button{Label: "Next page", Primary: l.Met || !challenged}
	if last {
		next.Label = "Next lesson"
	}
	switch {
	case p.ButtonRight(row, next):
		if !last {
			p.do(workspace.TurnPage(l.At + 1))
		} else if next := l.Next(); next != nil {
			p.do(workspace.OpenLesson(next.Name))
		} else {
			p.chooseLesson()
		}
	case p.ButtonRight(row, ui.Button{Label: "Previous", Disabled: l.At == 0}):
		p.do(workspace.TurnPage(l.At - 1))
	case p.ButtonRight(row, ui.Button{Label: "Reset", Hint: "Put this page back as it began."}):
		p.do(workspace.TurnPage(l.At))
	case challenged && p.ButtonRight(row, ui.Button{Label: "Solution", Hint: "Show one way to do it."}):
		p.do(workspace.Solve{})
	case challenged && p.ButtonRight(row, ui.Button{Label: "Hint", On: l.Hinted}):
		p.do(workspace.ToggleHint{})
	}
}

func (p *lessonPanel) challenge(area *ui.Box) {
	l := p.Lesson
	page := l.Page()
	if l.Met {
		row := area.CutTop(p.prose().LineHeight())
		p.tick(row.CutLeft(22).Centre(), true)
		p.Text(row, p.prose(), ui.Good, "Done.")
		p.Paragraph(area, ui.Body, ui.Ink, p.WithFigures(page.Solution.Text))
		return
	}
	p.Paragraph(area, p.prose(), ui.Accent, p.WithFigures(page.Challenge))
	if l.Asks() {
		row := area.CutTop(p.RowHeight()+5).Inset(0, 2)
		if text, ok := p.TextBox(row.CutLeft(140), ui.TextBox{ID: "answer", Placeholder: "a number, then Enter"}); ok && text != "" {
			p.do(workspace.Answer(text))
		}
		if row.CutLeft(ui.Pad); len(l.Goals) > 0 {
			p.Text(row, ui.Body, ui.Warning, "It is "+l.Goals[0].Text+". Try again.")
		}
	}
	for i, goal := range l.Goals {
		if !l.Asks() || i > 0 {
			row := area.CutTop(20)
			p.tick(row.CutLeft(22).Centre(), goal.Met)
			p.Text(row, ui.Body, ui.Ink, goal.Text)
		}
	}
	if l.Hinted {
		area.CutTop(2)
		p.Paragraph(area, ui.Body, receivedColour, p.WithFigures(page.Hint))
	}
}

func (p *lessonPanel) tick(at ui.Point, met bool) {
	at.X -= 3
	if !met {
		p.Ring(at, 6, 1.5, ui.Muted)
		return
	}
	p.Tick(at, 1, ui.Good)
}

func (f *frame) chooseLesson() {
	all, err := lessons.All()
	f.Failed(err)
	d := &dialog{title: "Learn", text: "Each lesson sets up the inspector and gives you a challenge. Those marked “class” take about twenty minutes together. To load your own, drop its file on the window."}
	for _, l := range all {
		item := item{about: l.Title, run: func() { f.do(workspace.OpenLesson(l.Name)) }}
		if l.Number > 0 {
			item.name = strconv.Itoa(l.Number)
		}
		if l.Class {
			item.mark = "class"
		}
		if finished(l) {
			item.mark = "finished  " + item.mark
		}
		if f.Lesson != nil && f.Lesson.Name == l.Name {
			item.mark = "you are here  " + item.mark
		}
		d.items = append(d.items, item)
	}
	f.open(d)
}

// prose is the style of running text: large for the back of a room, but not on a phone.
func (f *frame) prose() ui.Style {
	if f.Roomy {
		return ui.Brief
	}
	return ui.Prose
}

const passedPages = "passed-pages"

func pageKey(lesson string, page int) string { return fmt.Sprint(lesson, "/", page+1) }

// finished tells whether each of a lesson's challenges has been met, in this run or an earlier one.
func finished(l *lessons.Lesson) bool {
	passed, challenges := recall(passedPages), 0
	for i, page := range l.Pages {
		if page.Challenge != "" {
			if challenges++; !slices.Contains(passed, pageKey(l.Name, i)) {
				return false
			}
		}
	}
	return challenges > 0
}
