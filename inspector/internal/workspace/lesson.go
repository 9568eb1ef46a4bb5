package workspace

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bitlens/assets"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/lessons"
)

// A Lesson is a lesson being taken.
type Lesson struct {
	*lessons.Lesson
	// At is the page, from 0.
	At int
	// Met is set while the page's challenge is met.
	Met    bool
	Hinted bool
	Goals  []Goal

	answer float64
	text   string // the page's, with the figures that it opened on
}

// A Goal is one condition of a challenge, and how it stands.
type Goal struct {
	Text string
	Met  bool
}

func newLesson(l *lessons.Lesson, page int) *Lesson {
	return &Lesson{Lesson: l, At: page, answer: math.NaN()}
}

// Page returns the page on show.
func (l *Lesson) Page() *lessons.Page { return &l.Pages[l.At] }

// Asks tells whether the challenge is a question with a number for an answer.
func (l *Lesson) Asks() bool {
	return slices.ContainsFunc(l.Page().Check, func(c lessons.Condition) bool { return c.Figure == "answer" })
}

// OpenLesson starts a lesson, named as for [lessons.Find].
func (w *Workspace) OpenLesson(name string) { w.Failed(w.openLesson(name)) }

func (w *Workspace) openLesson(name string) error {
	l, err := lessons.Find(name)
	if err != nil {
		return err
	}
	return w.startLesson(l)
}

func (w *Workspace) openLessonText(name string, text []byte) error {
	l, err := lessons.Parse(name, text)
	if err != nil {
		return err
	}
	return w.startLesson(l)
}

func (w *Workspace) startLesson(l *lessons.Lesson) error {
	if l.Number == 0 { // the tests vouch for the built-in ones
		if err := CheckLesson(l); err != nil {
			return err
		}
	}
	return w.turnTo(l, 0)
}

// CheckLesson sets up every page, so that a fault shows before a class does.
func CheckLesson(l *lessons.Lesson) error {
	w, err := New(Start{})
	if err != nil {
		return err
	}
	defer w.Close()
	for i, page := range l.Pages {
		err := w.turnTo(l, i)
		check := func(name string) string {
			if _, figureErr := w.figure(name); err == nil {
				err = figureErr
			}
			return ""
		}
		lessons.Fill(page.Text+page.Challenge+page.Hint, check)
		if err == nil {
			err = w.solve()
		}
		lessons.Fill(page.Solution.Text, check)
		for _, c := range slices.Concat(page.Check, page.Keep) {
			check(c.Figure)
		}
		if err != nil {
			return fmt.Errorf("%s, page %d: %w", l.Name, i+1, err)
		}
	}
	return nil
}

// TurnPage goes to a page of the lesson, and sets it up afresh.
func (w *Workspace) TurnPage(page int) {
	if l := w.Lesson; page >= 0 && page < len(l.Pages) {
		w.Failed(w.turnTo(l.Lesson, page))
	}
}

func (w *Workspace) turnTo(l *lessons.Lesson, page int) error {
	if err := w.setUp(l.Name, l.SetupOf(page)); err != nil {
		return err
	}
	w.Lesson, w.Status = newLesson(l, page), Status{}
	return nil
}

// CloseLesson ends the lesson, and leaves the inspector as it is.
func (w *Workspace) CloseLesson() { w.Lesson = nil }

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)

// Answer takes the student's answer to a question.
func (w *Workspace) Answer(text string) {
	if text = strings.TrimSpace(text); thousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	v, err := strconv.ParseFloat(text, 64)
	if whole, wholeErr := strconv.ParseInt(text, 0, 64); err != nil && wholeErr == nil {
		v, err = float64(whole), nil
	}
	if err != nil {
		w.Failed(errors.New("the answer is a number, such as 13 or 0.25"))
		return
	}
	w.Lesson.answer, w.Status = v, Status{}
}

// Solve starts the page again and applies its solution.
func (w *Workspace) Solve() {
	text := w.Lesson.text
	w.TurnPage(w.Lesson.At)
	w.Lesson.text = text
	w.Failed(w.solve())
}

func (w *Workspace) solve() error {
	solution := w.Lesson.Page().Solution
	if text, ok := assets.Preset(solution.Preset); ok {
		if err := w.Doc.openText(solution.Preset, text); err != nil {
			return err
		}
	} else if solution.Preset != "" {
		return fmt.Errorf("there is no preset %q", solution.Preset)
	}
	edits, err := input.Edits(solution.Set)
	if err != nil {
		return err
	}
	if w.Edit(edits...); len(solution.Settings) > 0 {
		w.Set(solution.Settings)
	}
	if solution.Packet > 0 && w.Capture != nil {
		w.Seek(solution.Packet - 1)
	}
	if solution.Answer != "" {
		w.Answer(solution.Answer)
	}
	for i, first := 0, w.Steps.At; i < len(solution.Codes); i++ {
		w.GoToStep(first + i)
		w.GuessCode(solution.Codes[i])
	}
	if solution.Bytes != "" {
		w.GuessBytes(solution.Bytes)
	}
	if w.Status.Error {
		return errors.New(w.Status.Text)
	}
	return nil
}

// PageText returns the lesson's text. It describes the page as it opened, so
// its figures stop changing once they are all known.
func (w *Workspace) PageText() string {
	if w.Lesson.text != "" {
		return w.Lesson.text
	}
	return w.Fill(w.Lesson.Page().Text)
}

// Fill puts the current figures into a lesson's text.
func (w *Workspace) Fill(text string) string {
	return lessons.Fill(strings.TrimSpace(text), func(name string) string {
		f, err := w.figure(name)
		if err != nil {
			return "?"
		}
		return f.text()
	})
}

func (f figure) text() string {
	if math.IsNaN(f.value) {
		return "…"
	}
	if f.value >= 1e4 && f.value < 1e15 {
		return describe.Thousands(int(f.value + 0.5))
	}
	return describe.Number(f.value)
}

// Holds tells whether a lesson's condition is true now.
func (w *Workspace) Holds(c lessons.Condition) bool {
	f, err := w.figure(c.Figure)
	return err == nil && !math.IsNaN(f.value) && c.Holds(f.value)
}

func (w *Workspace) checkLesson() {
	l := w.Lesson
	if l == nil || w.Motion != nil && w.Motion.Measuring() || w.Capture != nil && w.Capture.scanning.busy() {
		return // a half-finished run must not pass
	}
	page := l.Page()
	l.text = w.PageText()
	l.Goals, l.Met = l.Goals[:0], len(page.Check) > 0
	for i, c := range slices.Concat(page.Check, page.Keep) {
		f, _ := w.figure(c.Figure) // one that is gone reads as not met
		met := w.Holds(c)
		switch l.Met = l.Met && met; {
		case c.Figure == "answer" && !met && !math.IsNaN(f.value):
			l.Goals = append(l.Goals, Goal{Text: "not " + f.text()})
		case f.label == "" || i >= len(page.Check) && met:
		case isSwitch(c.Figure) && c.Holds(1):
			l.Goals = append(l.Goals, Goal{f.label, met})
		case isSwitch(c.Figure):
			l.Goals = append(l.Goals, Goal{"no " + f.label, met})
		default:
			l.Goals = append(l.Goals, Goal{fmt.Sprintf("%s: %s, to be %s", f.label, f.text(), c.Goal()), met})
		}
	}
}

// Highlighted tells whether the lesson points at a control or a panel.
func (w *Workspace) Highlighted(name string) bool {
	return w.Lesson != nil && !w.Lesson.Met && slices.Contains(w.Lesson.Page().Highlight, name)
}

// NextLesson starts the lesson after this one. It does not if there is none, or
// if the path for one class turns off here, which leaves the student a choice.
func (w *Workspace) NextLesson() bool {
	next, _ := lessons.Listed(strconv.Itoa(w.Lesson.Number + 1))
	return w.Lesson.Number > 0 && next != nil && (next.Class || !w.Lesson.Class) && !w.Failed(w.startLesson(next))
}
