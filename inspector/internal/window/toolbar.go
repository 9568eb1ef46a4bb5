package window

import (
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

func (w *window) toolbar(area ui.Box) {
	type tool struct {
		label, hint string
		run         func()
	}
	save := "Save"
	if w.Doc.Unsaved() {
		save = "Save *"
	}
	tools := []tool{
		{"Open", "Open a capture, a trace, a schema or a lesson. Or drop a file here, or paste hex. (Ctrl+O)", w.askToOpen},
		{"Sample capture", "A capture with a fault to find.", func() { w.do(workspace.Open(samples.List()[0].Name)) }},
		{save, "Save the schema, with its comments. (Ctrl+S; with Shift, under another name)", func() { w.save(false, nil) }},
		{"Export", "Write the schema as Go, TypeScript, C# or a Wireshark dissector. (Ctrl+E)", w.askToExport},
		{"Undo", "Take back the last change of the schema. (Ctrl+Z)", func() { w.do(workspace.Undo{}) }},
		{"Redo", "Make an undone change again. (Ctrl+Y)", func() { w.do(workspace.Redo{}) }},
		{"Keys ?", "List the keys. (?)", w.showKeys},
	}
	if host.Browser {
		tools = append(tools, tool{"Copy link", "Copy an address that restores this view.", w.copyLink})
	}
	var widths []int
	for _, t := range tools {
		widths = append(widths, int(w.Measure(ui.Control, t.label))+16)
	}
	widths[2] = 54 // steady, with or without its star
	w.Dock(area, false, func(form *ui.Form) {
		form.Bar(widths, func() {
			for _, t := range tools {
				if form.Button(t.label, t.hint) {
					t.run()
				}
			}
		})
	})
}

// learnButton sits on the toolbar in a colour of its own, for newcomers to notice.
func (w *window) learnButton(area ui.Box) {
	area = area.Inset(5, 0)
	label := w.Fitting(ui.Body, area.W-620, "New to bit packing? Learn", "Learn")
	if w.Lesson != nil {
		label = "Lessons"
	}
	if w.dialog == nil && w.ButtonRight(&area, ui.Button{Label: label, Hint: "Lessons, each with a challenge that the simulation checks.", Primary: w.Lesson == nil}) {
		w.chooseLesson()
	}
	w.Places["Learn"] = w.Places[label]
}
