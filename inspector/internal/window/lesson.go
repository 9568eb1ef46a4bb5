package window

import (
	"fmt"
	"strconv"

	"bitlens/inspector/internal/lessons"
)

// lesson takes a strip off the top of the panels: the page's text, and its challenge beside it.
func (g *game) lesson(rest *box) {
	l := g.Lesson
	page := l.Page()
	b := *rest
	left, right := b.w-2*pad, 0.0
	if page.Challenge != "" {
		right = float64(int(b.w*0.42)) - 2*pad
		left -= right + 2*pad
	}
	// The strip is as tall as the page will ever need, so the panels below keep still.
	height := func(s style, text string, room float64) float64 {
		return float64(len(g.wrap(s, g.Fill(text), room-scrollbarWidth-8))) * s.lineHeight()
	}
	need := height(prose, g.PageText(), left)
	if right > 0 {
		need = max(need, height(prose, page.Challenge, right)+float64(len(page.Check))*20+8+height(body, page.Hint, right),
			prose.lineHeight()+height(body, page.Solution.Text, right))
	}
	title, b := g.panel("lesson", rest.cutTop(headerRow+min(need+12, rest.h*0.36)))
	g.fill(b, accent.alpha(0.07))
	if !g.lessonButtons(&title) {
		return
	}
	if l.Number > 0 {
		g.write(&title, strong, accent, fmt.Sprint("Lesson ", l.Number))
	}
	g.write(&title, strong, ink, l.Title)
	g.text(title, body, muted, fmt.Sprintf("%d of %d", l.At+1, len(l.Pages)))
	if right > 0 {
		side := b.cutRight(right + 2*pad)
		g.fill(side, accent.alpha(0.07))
		g.flow("challenge", &g.scrolls.challenge, side, g.challenge)
	}
	g.flow("lesson", &g.scrolls.lesson, b, func(area *box) { g.paragraph(area, prose, ink, g.PageText()) })
}

// lessonButtons returns false if one of them left the page.
func (g *game) lessonButtons(row *box) bool {
	l := g.Lesson
	challenged, last := l.Page().Challenge != "", l.At == len(l.Pages)-1
	next := chip{label: "Next page", primary: l.Met || !challenged}
	if last {
		next.label = "Next lesson"
	}
	switch {
	case g.chipRight(row, chip{label: "Close", hint: "Leave the lesson, and keep what is on screen."}):
		g.CloseLesson()
	case g.chipRight(row, next):
		if !last {
			g.TurnPage(l.At + 1)
		} else if !g.NextLesson() {
			g.chooseLesson()
		}
	case g.chipRight(row, chip{label: "Previous", disabled: l.At == 0}):
		g.TurnPage(l.At - 1)
	case g.chipRight(row, chip{label: "Reset", hint: "Put this page back as it began."}):
		g.TurnPage(l.At)
	case challenged && g.chipRight(row, chip{label: "Solution", hint: "Show one way to do it."}):
		g.Solve()
	case challenged && g.chipRight(row, chip{label: "Hint", on: l.Hinted}):
		l.Hinted = !l.Hinted
	}
	return g.Lesson == l
}

func (g *game) challenge(area *box) {
	l := g.Lesson
	page := l.Page()
	if l.Met {
		row := area.cutTop(prose.lineHeight())
		g.tick(row.cutLeft(22).centre(), true)
		g.text(row, prose, good, "Done.")
		g.paragraph(area, body, ink, g.Fill(page.Solution.Text))
		return
	}
	g.paragraph(area, prose, accent, g.Fill(page.Challenge))
	if l.Asks() {
		row := area.cutTop(26).inset(0, 2)
		if text, ok := g.textBox(row.cutLeft(130), textBox{id: "answer", placeholder: "a number, then Enter", style: body}); ok && text != "" {
			g.Answer(text)
		}
		if row.cutLeft(pad); len(l.Goals) > 0 {
			g.text(row, body, warning, "It is "+l.Goals[0].Text+". Try again.")
		}
	}
	for i, goal := range l.Goals {
		if !l.Asks() || i > 0 {
			row := area.cutTop(20)
			g.tick(row.cutLeft(22).centre(), goal.Met)
			g.text(row, body, ink, goal.Text)
		}
	}
	if l.Hinted {
		area.cutTop(2)
		g.paragraph(area, body, receivedColour, g.Fill(page.Hint))
	}
}

func (g *game) tick(at point, met bool) {
	at.x -= 3
	if !met {
		g.ring(at, 6, 1.5, muted)
		return
	}
	g.line(at.add(point{-5, 0}), at.add(point{-1, 4}), 2, good)
	g.line(at.add(point{-1, 4}), at.add(point{6, -5}), 2, good)
}

func (g *game) chooseLesson() {
	all, err := lessons.All()
	g.Failed(err)
	d := &dialog{title: "Learn", text: "Each lesson sets up the inspector and gives you a challenge. Those marked “class” take about twenty minutes together. To load your own, drop its file on the window."}
	for _, l := range all {
		item := item{name: "", about: l.Title, run: func() { g.OpenLesson(l.Name) }}
		if l.Number > 0 {
			item.name = strconv.Itoa(l.Number)
		}
		if l.Class {
			item.mark = "class"
		}
		if g.Lesson != nil && g.Lesson.Name == l.Name {
			item.mark = "you are here  " + item.mark
		}
		d.items = append(d.items, item)
	}
	g.open(d)
}
