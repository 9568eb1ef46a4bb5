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

// Page returns the page on show.
func (l *Lesson) Page() *lessons.Page { return &l.Pages[l.At] }

// Asks tells whether the challenge is a question with a number for an answer.
func (l *Lesson) Asks() bool {
	return slices.ContainsFunc(l.Page().Check, func(c lessons.Condition) bool { return c.Figure == "answer" })
}

// OpenLesson starts a lesson, named as for [lessons.Find].
type OpenLesson string

func (a OpenLesson) apply(w *Workspace) error { return w.startLesson(lessons.Find(string(a))) }

func (w *Workspace) startLesson(l *lessons.Lesson, err error) error {
	if err == nil && l.Number == 0 { // the tests vouch for the built-in ones
		err = CheckLesson(l)
	}
	if err != nil {
		return err
	}
	return w.add(setUpPage(l, 0, l.SetupOf(0)))
}

func setUpPage(l *lessons.Lesson, page int, setup lessons.Setup) (*Tab, error) {
	t, err := setUp(l.Name, setup)
	if err == nil {
		t.Lesson = &Lesson{Lesson: l, At: page, answer: math.NaN()}
	}
	return t, err
}

// CheckLesson sets up every page, so that a fault shows before a class does.
func CheckLesson(l *lessons.Lesson) error {
	w := &Workspace{}
	defer w.Close()
	for i := range l.Pages {
		if err := w.checkPage(l, i); err != nil {
			return fmt.Errorf("%s, page %d: %w", l.Name, i+1, err)
		}
	}
	return nil
}

func (w *Workspace) checkPage(l *lessons.Lesson, at int) error {
	err := w.add(setUpPage(l, at, l.SetupOf(at)))
	check := func(name string) string {
		if err == nil {
			_, err = w.figure(name)
		}
		return ""
	}
	page := l.Pages[at]
	if lessons.Fill(page.Text+page.Challenge+page.Hint, check); err == nil {
		err = w.solve()
	}
	lessons.Fill(page.Solution.Text, check)
	for _, c := range slices.Concat(page.Check, page.Keep) {
		check(c.Figure)
	}
	return err
}

// TurnPage goes to a page of the lesson, and sets it up afresh, with a history of its own.
type TurnPage int

func (a TurnPage) apply(w *Workspace) error {
	if l, page := w.Lesson.Lesson, int(a); page >= 0 && page < len(l.Pages) {
		return w.add(setUpPage(l, page, l.SetupOf(page)))
	}
	return nil
}

// ToggleHint shows the page's hint, or hides it.
type ToggleHint struct{}

func (ToggleHint) apply(w *Workspace) error {
	w.Lesson.Hinted = !w.Lesson.Hinted
	return nil
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)

// Answer is the student's answer to a question.
type Answer string

func (a Answer) apply(w *Workspace) error {
	text := strings.TrimSpace(string(a))
	if thousands.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	v, err := strconv.ParseFloat(text, 64)
	if whole, wholeErr := strconv.ParseInt(text, 0, 64); err != nil && wholeErr == nil {
		v, err = float64(whole), nil
	}
	if err != nil {
		return errors.New("the answer is a number, such as 13 or 0.25")
	}
	w.Lesson.answer = v
	return Dismiss{}.apply(w)
}

// Solve starts the page again and applies its solution.
type Solve struct{}

func (Solve) apply(w *Workspace) error {
	text := w.Lesson.text
	if err := TurnPage(w.Lesson.At).apply(w); err != nil {
		return err
	}
	w.Lesson.text = text
	return w.solve()
}

func (w *Workspace) solve() error {
	solution := w.Lesson.Page().Solution
	edits, err := input.Edits(solution.Set)
	if err != nil {
		return err
	}
	var actions []Action
	if _, ok := assets.Preset(solution.Preset); ok {
		actions = append(actions, Open(solution.Preset))
	} else if solution.Preset != "" {
		return fmt.Errorf("there is no preset %q", solution.Preset)
	}
	actions = append(actions, Edit(edits), Set(solution.Settings))
	first := w.Steps.At
	if solution.Packet > 0 && w.Capture != nil && solution.Packet-1 != w.Capture.Index() {
		actions, first = append(actions, Seek(solution.Packet-1)), 0
	}
	if solution.Answer != "" {
		actions = append(actions, Answer(solution.Answer))
	}
	for i, code := range solution.Codes {
		actions = append(actions, GoToStep(first+i), Guess{Code: code})
	}
	if solution.Bytes != "" {
		actions = append(actions, Guess{Bytes: solution.Bytes})
	}
	for _, a := range actions {
		if !w.Do(a) {
			return errors.New(w.Status.Text)
		}
	}
	return nil
}

// PageText returns the lesson's text. It describes the page as it opened, so
// its figures stop changing once they are all known.
func (t *Tab) PageText() string {
	if t.Lesson.text != "" {
		return t.Lesson.text
	}
	return t.WithFigures(t.Lesson.Page().Text)
}

// WithFigures puts the current figures into a lesson's text.
func (t *Tab) WithFigures(text string) string {
	return lessons.Fill(strings.TrimSpace(text), func(name string) string {
		f, err := t.figure(name)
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
func (t *Tab) Holds(c lessons.Condition) bool {
	f, err := t.figure(c.Figure)
	return err == nil && !math.IsNaN(f.value) && c.Holds(f.value)
}

func (t *Tab) checkLesson() {
	l := t.Lesson
	if l == nil || t.Motion != nil && t.Motion.Measuring() || t.Capture != nil && t.Capture.Scanning() {
		return // a half-finished run must not pass
	}
	page := l.Page()
	l.text = t.PageText()
	l.Goals, l.Met = l.Goals[:0], len(page.Check) > 0 && t.fault() == nil
	for i, c := range slices.Concat(page.Check, page.Keep) {
		f, _ := t.figure(c.Figure) // one that is gone reads as not met
		met := t.Holds(c)
		switch l.Met = l.Met && met; {
		case c.Figure == "answer" && !met && !math.IsNaN(f.value):
			l.Goals = append(l.Goals, Goal{Text: "not " + f.text()})
		case f.label == "" || i >= len(page.Check) && met:
		case c.Words != "":
			l.Goals = append(l.Goals, Goal{c.Words, met})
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
func (t *Tab) Highlighted(name string) bool {
	return t.Lesson != nil && !t.Lesson.Met && slices.Contains(t.Lesson.Page().Highlight, name)
}

// Next returns the lesson after this one. It is nil if there is none, or if the
// path for one class turns off here, which leaves the student a choice.
func (l *Lesson) Next() *lessons.Lesson {
	if next, _ := lessons.Listed(strconv.Itoa(l.Number + 1)); l.Number > 0 && next != nil && (next.Class || !l.Class) {
		return next
	}
	return nil
}

// Listed tells whether a link can name the lesson.
func (l *Lesson) Listed() bool {
	found, _ := lessons.Listed(l.Name)
	return found != nil && found.File == l.File
}
