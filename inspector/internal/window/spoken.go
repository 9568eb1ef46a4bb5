package window

import (
	"fmt"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/host"
)

// describeToPage puts the state into words, as a canvas says nothing to a screen reader.
func (f *frame) describeToPage() {
	title, lesson := f.Source, ""
	if l := f.Lesson; l != nil {
		title, lesson = fmt.Sprintf("%s, page %d of %d", l.Title, l.At+1, len(l.Pages)), f.lessonInWords()
		if l.Met {
			title += ", done"
		}
	} else if f.Capture != nil && f.Capture.Loading().Done {
		title += ", " + describe.Count(f.Capture.Len(), "packet")
	}
	host.Describe(title, f.Status.Text, lesson)
}

func (f *frame) lessonInWords() string {
	l := f.Lesson
	page := l.Page()
	parts := []string{f.WithFigures(page.Text), f.WithFigures(page.Challenge)}
	for _, goal := range l.Goals {
		parts = append(parts, goal.Text+".")
	}
	if l.Met {
		parts = append(parts, f.WithFigures(page.Solution.Text))
	} else if l.Hinted {
		parts = append(parts, f.WithFigures(page.Hint))
	}
	return strings.Join(parts, " ")
}
