package inspector

import (
	"errors"
	"fmt"
	"strconv"
	"text/tabwriter"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/lessons"
	"bitlens/inspector/internal/workspace"
)

var learnCommand = command{
	name:    "learn",
	summary: "Take a lesson in bit packing, in the live inspector.",
	examples: `
bitlens learn --list
bitlens learn 1
bitlens learn my-lesson.yaml`,
	flags: func() runner { return &learnFlags{} },
}

type learnFlags struct {
	Lesson string `arg:"" optional:"" help:"A lesson's number or name, or a lesson file."`
	List   bool   `help:"List the lessons."`
}

func (f *learnFlags) run(c *console) error {
	if f.List {
		return listLessons(c)
	}
	var lesson *lessons.Lesson
	var err error
	if f.Lesson != "" {
		if lesson, err = lessons.Find(f.Lesson); err == nil {
			err = workspace.CheckLesson(lesson)
		}
	}
	if err != nil {
		return err
	}
	err = openWindow(workspace.Start{Lesson: f.Lesson, ChooseLesson: f.Lesson == ""})
	if errors.Is(err, errNoDisplay) && lesson != nil && lesson.Number == 0 {
		c.note("checked %s of %s and found no fault; nothing was shown, as %v", describe.Count(len(lesson.Pages), "page"), f.Lesson, err)
		return nil
	} else if errors.Is(err, errNoDisplay) {
		return fmt.Errorf("%w; `bitlens serve` offers the lessons in a browser", err)
	}
	return err
}

func listLessons(c *console) error {
	all, err := lessons.All()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	for _, l := range all {
		number := strconv.Itoa(l.Number)
		if l.Class {
			number += "*"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", number, l.Name, l.Title)
	}
	fmt.Fprintln(table, "\nThose with a * are the path for one class.")
	return table.Flush()
}
