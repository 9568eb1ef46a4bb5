package workspace

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/lessons"
)

func TestEveryChallengeFailsAtTheStartAndPassesWithItsSolution(t *testing.T) {
	all, err := lessons.All()
	if err != nil {
		t.Fatal(err)
	}
	var class []int
	w := start(t, Start{})
	withoutDoctor(w)
	for _, l := range all {
		if l.Class {
			class = append(class, l.Number)
		}
		if !w.Do(OpenLesson(l.Name)) {
			t.Fatal(w.Error)
		}
		for i, page := range l.Pages {
			t.Run(fmt.Sprint(l.Name, "/", i+1), func(t *testing.T) {
				check := func(met bool, facts []lessons.Condition, texts ...string) {
					t.Helper()
					if settle(t, w); w.Lesson.Met != met || w.Status.Error {
						t.Errorf("met is %v: %v %s", w.Lesson.Met, w.Lesson.Goals, w.Status.Text)
					}
					for _, c := range facts {
						if f, err := w.figure(c.Figure); !w.Holds(c) {
							t.Errorf("%s is %v, not %s (%v)", c.Figure, f.value, c.Goal(), err)
						}
					}
					for _, text := range texts {
						lessons.Fill(text, func(name string) string {
							if f, err := w.figure(name); err != nil || f.text() == "…" {
								t.Errorf("{%s} has no value (%v)", name, err)
							}
							return ""
						})
					}
					t.Log(w.Lesson.Goals)
				}
				w.Do(TurnPage(i))
				w.Do(Solve{})
				check(true, page.Solution.Facts, page.Solution.Text)
				w.Do(TurnPage(i)) // after the solution, so that this also shows that Reset leaves nothing of it
				check(false, page.Facts, page.Text, page.Challenge, page.Hint)
				if page.Hint == "" || page.Solution.Text == "" {
					t.Error("the challenge lacks a hint or a solution")
				}
			})
		}
	}
	if len(all) < 10 || !slices.Equal(class, []int{1, 2, 3, 6, 8}) {
		t.Errorf("%d lessons, with %v for one class", len(all), class)
	}
}

func TestAPageKeepsDescribingItsStartAndTakesGroupedDigits(t *testing.T) {
	w := start(t, Start{Lesson: "quantize"})
	w.Do(TurnPage(2))
	settle(t, w)
	w.Do(Solve{})
	if settle(t, w); !strings.Contains(w.PageText(), "±100") {
		t.Errorf("the text became %q", w.PageText())
	}
	w.Do(OpenLesson("two-entities"))
	w.Do(TurnPage(2))
	w.Do(Answer("6,560"))
	if settle(t, w); !w.Lesson.Met {
		t.Error(w.Status.Text)
	}
}

const teacherLesson = `version: 1
title: Coarse
source: crawl
schema: snapshot
settings: {entities: 3, latency: 50ms}
pages:
  - text: The step is {x.step}.
    challenge: Halve it.
    check: [x.step < 0.3]
    solution: {set: [x.bits=13]}
`

func TestATeachersFileLoadsHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{teacherLesson, "\ufeff" + strings.ReplaceAll(teacherLesson, "\n", "\r\n"), utf16(teacherLesson)} {
		w := start(t, Start{})
		if w.Do(Open(write(t, "mine.txt", text))); w.Lesson == nil {
			t.Fatal(w.Status.Text)
		}
		if got := w.WithFigures(w.Lesson.Page().Text); got != "The step is 0.488." || w.Motion.Info.Entities != 3 {
			t.Errorf("got %q with %d entities", got, w.Motion.Info.Entities)
		}
	}
}

func TestAFaultInATeachersFileIsNamedBeforeTheLessonStarts(t *testing.T) {
	for _, c := range [][3]string{
		{teacherLesson, utf16(teacherLesson)[2:], "UTF-16 without a byte order mark"},
		{"title:", "titel:", `mine.yaml:2: unknown field "titel"`},
		{"crawl", "crawll", `page 1: there is no scene or sample "crawll"`},
		{"{x.step}", "{x.stepp}", `no figure "stepp"`},
		{"x.step < 0.3", "small", "is not a condition"},
		{"x.bits=13", "x.bits=99", "takes 1 to 32"},
		{"50ms", "50", "latency cannot be"},
		{"version: 1", "version: 2", "reads lessons of version: 1"},
		{"Coarse", strings.Repeat("[", 5000), "limit"},
		{"title", strings.Repeat("x", 30_000), "limit"},
		{"Coarse", strings.Repeat("x", 300<<10), "limit"},
	} {
		w := start(t, Start{})
		w.Do(OpenLesson(write(t, "mine.yaml", strings.Replace(teacherLesson, c[0], c[1], 1))))
		if w.Lesson != nil || !strings.Contains(w.Status.Text, c[2]) || w.Source != "orbits" {
			t.Errorf("%.20s: got %.200q", c[1], w.Status.Text)
		}
	}
}

func TestALinkRestoresTheView(t *testing.T) {
	for name, arrange := range map[string]func(w *Workspace){
		"sliders": func(w *Workspace) {
			w.Do(Open("swarm"))
			w.Do(Open("snapshot"))
			w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "bits", 7)))
			w.Do(Set{"link": "wifi", "loss": "0", "entities": "9"})
			w.Do(Show(Overlay))
		},
		"own schema": func(w *Workspace) { w.Do(Open(write(t, "mine.yaml", "# mine\n"+position))) },
		"sample":     func(w *Workspace) { w.Do(Open("sample")); w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "bits", 11))) },
		"lesson": func(w *Workspace) {
			w.Do(OpenLesson("2"))
			w.Do(TurnPage(2))
			w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "range", 20)))
		},
		"pin":     func(w *Workspace) { w.Do(Pin(true)); w.Do(Edit{{Path: "x.bits", Value: "9"}}) },
		"predict": func(w *Workspace) { w.Do(Show(StepByStep)); w.Do(Predict(true)) },
		"values":  func(w *Workspace) { w.Do(OpenLesson("1")); w.Do(TurnPage(2)) },
		"preset":  func(w *Workspace) { w.Do(OpenLesson("3")); w.Do(Solve{}) },
	} {
		from, to := start(t, Start{}), start(t, Start{})
		arrange(from)
		to.Do(Visit{Address: from.Address()})
		if to.Status.Error || to.Address() != from.Address() || string(to.Doc.Schema.Text()) != string(from.Doc.Schema.Text()) ||
			to.Source != from.Source || to.Stage != from.Stage || to.Steps.Predict != from.Steps.Predict || len(from.LeftOut()) > 0 || (to.Lesson == nil) != (from.Lesson == nil) {
			t.Errorf("%s: %s\nbecame %s\n%s", name, from.Address(), to.Address(), to.Status.Text)
		}
	}
}

func TestPublishedLinksKeepWorking(t *testing.T) {
	w := start(t, Start{})
	w.Do(Visit{Address: "scene=crawl&schema=snapshot&set=x.bits=9&set=y.range=50&rate=5&loss=10&stage=overlay"})
	x, _ := w.Doc.Schema.Find("x")
	if w.Source != "crawl" || x.Bits != 9 || w.Rate() != 5 || *w.Settings.Loss != 10 || w.Stage != Overlay {
		t.Errorf("got %s: %s", w.Address(), w.Status.Text)
	}
	if w.Do(Visit{Address: "lesson=loss&page=2"}); w.Lesson == nil || w.Lesson.At != 1 || *w.Settings.Loss != 30 {
		t.Errorf("got %s: %s", w.Address(), w.Status.Text)
	}
}

func TestALinkNeverOpensAFile(t *testing.T) {
	for _, key := range []string{"lesson", "schema", "scene"} {
		w := start(t, Start{})
		if w.Do(Visit{Address: key + "=" + url.QueryEscape(write(t, "mine.yaml", teacherLesson))}); !w.Status.Error || w.Source != "orbits" {
			t.Errorf("%s: %s", key, w.Status.Text)
		}
	}
}

func FuzzLesson(f *testing.F) {
	f.Add([]byte(teacherLesson))
	f.Add([]byte("version: 1\ntitle: t\nvalues: ['{\"a\":1}']\nschema: 'fields: [{name: a, type: bool}]'\nstage: steps\npages: [{text: a, solution: {codes: [1], bytes: '01'}}]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if l, err := lessons.Parse("fuzz.yaml", text); err == nil && CheckLesson(l) == nil && len(l.Pages) == 0 {
			t.Error("a lesson with no pages was accepted")
		}
	})
}

func FuzzLink(f *testing.F) {
	f.Add("scene=crawl&schema=snapshot&set=x.bits=9&rate=5&stage=steps&duration=1s")
	f.Add("lesson=1&page=3&text=" + pack([]byte(position)))
	f.Fuzz(func(t *testing.T, address string) {
		w := start(t, Start{Input: &input.Input{Name: "crawl"}})
		w.Do(Visit{Address: address})
		if w.Update(0.1); w.Address() == "" && w.Motion != nil {
			t.Error("the view has no address")
		}
	})
}

func TestLessonsRefuseWrongFixesAndKeepTheirAnswers(t *testing.T) {
	for _, c := range []struct {
		lesson string
		page   TurnPage
		sets   string
	}{
		{"10", 0, ""}, {"10", 0, "y.bits=11"}, {"10", 0, "id.bits=4"}, {"10", 0, "x.bits=11 id.bits=4 y.bits=13"},
		{"2", 1, ""}, {"2", 1, "x.bits=14 y.bits=14"},
	} {
		w := start(t, Start{Lesson: c.lesson})
		withoutDoctor(w)
		edits, _ := input.Edits(strings.Fields(c.sets))
		w.Do(c.page)
		w.Do(Edit(edits))
		if settle(t, w); w.Lesson.Met || strings.Contains(fmt.Sprint(w.Lesson.Goals), " 11") {
			t.Errorf("lesson %s with %q: met is %v, and the goals are %v", c.lesson, c.sets, w.Lesson.Met, w.Lesson.Goals)
		}
	}
}

func TestALessonLeavesTheWorkBeforeItAsItWas(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Edit{{Path: "x.bits", Value: "9"}})
	before := w.Address()
	w.Do(OpenLesson("loss"))
	w.Do(Edit{{Path: "x.bits", Value: "7"}})
	w.Do(TurnPage(1))
	page := w.Address()
	if w.Do(Undo{}); w.Address() != page {
		t.Errorf("undo crossed a page, to %s", w.Address())
	}
	if w.Do(CloseTab{w.Tab}); w.Address() != before || len(w.Tabs) != 1 || !w.CanUndo() {
		t.Errorf("%s became %s", before, w.Address())
	}
}

func TestAReloadedAddressGivesTheSameCaptureAndSaysWhatALinkLeavesOut(t *testing.T) {
	file := func() *Request { return new(openBytes("game.txt", []byte("aa84000000\naa84010000\naa84020000\n"))) }
	from, to := start(t, Start{}), start(t, Start{})
	withoutDoctor(from)
	withoutDoctor(to)
	from.Do(*file())
	settle(t, from)
	for _, a := range []Action{Open("raknet"), Set{"skip": "1"}, Seek(2)} {
		from.Do(a)
	}
	to.Do(Visit{from.Address(), file()})
	if settle(t, to); to.Error != "" || to.Address() != from.Address() || to.View.Number != 3 || !slices.Equal(from.LeftOut(), []string{"your capture"}) {
		t.Errorf("%s became %s: %s", from.Address(), to.Address(), to.Error)
	}
	if to.Do(Visit{Address: from.Address()}); to.Error != "" || to.Doc.Name() != "raknet" || !strings.Contains(to.Status.Text, "game.txt") {
		t.Errorf("without the file: %+v", to.Status)
	}
}

func TestALessonsValuesKeepASchemaAndPassOnlyIfTheyCanBeWritten(t *testing.T) {
	w := start(t, Start{Lesson: write(t, "mine.yaml", `version: 1
title: Small
values: ['{"a": 300}']
schema: "{version: 1, fields: [{name: a, type: uint, bits: 24}]}"
pages: [{text: Three bytes., challenge: Use fewer., check: [bytes < 3], solution: {set: [a.bits=9]}}]
`)})
	if w.Do(Open("auto")) || w.Doc.Schema == nil {
		t.Fatal("the values were left with no schema")
	}
	for _, bits := range []string{"8", "9"} {
		w.Do(Edit{{Path: "a.bits", Value: bits}})
		met := bits == "9"
		if settle(t, w); w.Lesson.Met != met || w.View.Present != met {
			t.Errorf("with %s bits, met is %v, and the packet is %x: %v", bits, w.Lesson.Met, w.View.Data, w.Capture.Err)
		}
	}
}
