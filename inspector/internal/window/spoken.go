package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/host"
)

// describeToPage puts the state into words, as a canvas says nothing to a screen reader.
func (g *game) describeToPage() {
	title, lesson := g.Source, ""
	if l := g.Lesson; l != nil {
		title, lesson = fmt.Sprintf("%s, page %d of %d", l.Title, l.At+1, len(l.Pages)), g.lessonInWords()
		if l.Met {
			title += ", done"
		}
	} else if g.Capture != nil && g.Capture.Loading().Done {
		title += ", " + describe.Count(g.Capture.Len(), "packet")
	}
	host.Describe(title, g.Status.Text, lesson)
}

func (g *game) lessonInWords() string {
	l := g.Lesson
	page := l.Page()
	parts := []string{g.Fill(page.Text), g.Fill(page.Challenge)}
	for _, goal := range l.Goals {
		parts = append(parts, goal.Text+".")
	}
	if l.Met {
		parts = append(parts, g.Fill(page.Solution.Text))
	} else if l.Hinted {
		parts = append(parts, g.Fill(page.Hint))
	}
	return strings.Join(parts, " ")
}
