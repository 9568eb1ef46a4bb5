package window

import (
	"fmt"
	"math"
	"strconv"

	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

type lessonPanel struct {
	*frame
	scroll, challengeScroll ui.Scroll
	width                   float64
}

func init() {
	register(func(f *frame) panel { return &lessonPanel{frame: f} }, kind{
		name: "lesson", slot: lessonSlot, applies: func(t *workspace.Tab) bool { return t.Lesson != nil },
	})
}

// columns returns the widths of the page's text and of its challenge.
func (p *lessonPanel) columns() (left, right float64) {
	if p.Lesson.Page().Challenge == "" {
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
		return float64(len(p.Wrap(s, p.WithFigures(text), room-ui.ScrollbarWidth-8))) * s.LineHeight()
	}
	need := height(ui.Prose, p.PageText(), left)
	if right > 0 {
		need = max(need, height(ui.Prose, page.Challenge, right)+float64(len(page.Check))*20+8+height(ui.Body, page.Hint, right),
			ui.Prose.LineHeight()+height(ui.Body, page.Solution.Text, right))
	}
	return ui.HeaderRow + need + 12
}

func (p *lessonPanel) show(title, b ui.Box) {
	l := p.Lesson
	_, right := p.columns()
	p.Fill(b, ui.Accent.Alpha(0.07))
	p.buttons(&title)
	if l.Number > 0 {
		p.Write(&title, ui.Strong, ui.Accent, fmt.Sprint("Lesson ", l.Number))
	}
	p.Write(&title, ui.Strong, ui.Ink, l.Title)
	p.Text(title, ui.Body, ui.Muted, fmt.Sprintf("%d of %d", l.At+1, len(l.Pages)))
	if right > 0 {
		side := b.CutRight(right + 2*ui.Pad)
		p.Fill(side, ui.Accent.Alpha(0.07))
		p.Flow("challenge", &p.challengeScroll, side, p.challenge)
	}
	p.Flow("lesson", &p.scroll, b, func(area *ui.Box) { p.Paragraph(area, ui.Prose, ui.Ink, p.PageText()) })
}

func (p *lessonPanel) buttons(row *ui.Box) {
	l := p.Lesson
	challenged, last := l.Page().Challenge != "", l.At == len(l.Pages)-1
	next := ui.Button{Label: "Next page", Primary: l.Met || !challenged}
	if last {
		next.Label = "Next lesson"
	}
	switch {
	case p.ButtonRight(row, ui.Button{Label: "Close", Hint: "Leave the lesson, and go back to what you had open."}):
		p.do(workspace.CloseTab{Tab: p.Tab})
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
		row := area.CutTop(ui.Prose.LineHeight())
		p.tick(row.CutLeft(22).Centre(), true)
		p.Text(row, ui.Prose, ui.Good, "Done.")
		p.Paragraph(area, ui.Body, ui.Ink, p.WithFigures(page.Solution.Text))
		return
	}
	p.Paragraph(area, ui.Prose, ui.Accent, p.WithFigures(page.Challenge))
	if l.Asks() {
		row := area.CutTop(26).Inset(0, 2)
		if text, ok := p.TextBox(row.CutLeft(130), ui.TextBox{ID: "answer", Placeholder: "a number, then Enter", Style: ui.Body}); ok && text != "" {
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
	p.Line(at.Add(ui.Pt(-5, 0)), at.Add(ui.Pt(-1, 4)), 2, ui.Good)
	p.Line(at.Add(ui.Pt(-1, 4)), at.Add(ui.Pt(6, -5)), 2, ui.Good)
}

func (f *frame) chooseLesson() {
	all, err := lessons.All()
	f.Failed(err)
	d := &dialog{title: "Learn", text: "Each lesson sets up the inspector and gives you a challenge. Those marked “class” take about twenty minutes together. To load your own, drop its file on the window."}
	for _, l := range all {
		item := item{name: "", about: l.Title, run: func() { f.do(workspace.OpenLesson(l.Name)) }}
		if l.Number > 0 {
			item.name = strconv.Itoa(l.Number)
		}
		if l.Class {
			item.mark = "class"
		}
		if f.Lesson != nil && f.Lesson.Name == l.Name {
			item.mark = "you are here  " + item.mark
		}
		d.items = append(d.items, item)
	}
	f.open(d)
}
