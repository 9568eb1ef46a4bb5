package window

import (
	"image"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/samples"
)

func (g *game) toolbar(area box) {
	type tool struct {
		label, hint string
		run         func()
	}
	save := "Save"
	if g.Doc.Unsaved() {
		save = "Save *"
	}
	tools := []tool{
		{"Open", "Open a capture, a trace, a schema or a lesson. Or drop a file here, or paste hex. (Ctrl+O)", g.askToOpen},
		{"Sample capture", "A capture with a fault to find.", func() { g.Open(samples.List()[0].Name) }},
		{save, "Save the schema, with its comments. (Ctrl+S; with Shift, under another name)", func() { g.save(false, nil) }},
		{"Export", "Write the schema as Go, TypeScript, C# or a Wireshark dissector. (Ctrl+E)", g.askToExport},
		{"Undo", "Take back the last change of the schema. (Ctrl+Z)", g.Undo},
		{"Redo", "Make an undone change again. (Ctrl+Y)", g.Redo},
		{"Keys ?", "List the keys. (?)", g.showKeys},
	}
	if host.Browser {
		tools = append(tools, tool{"Copy link", "Copy an address that restores this view.", g.copyLink})
	}
	g.clip(area)
	g.docked(area, false, nil, func() {
		g.ctx.GridCell(func(bounds image.Rectangle) {
			var widths []int
			for _, t := range tools {
				widths = append(widths, int(g.measure(control, t.label))+16)
			}
			widths[2] = 54 // steady, with or without its star
			g.ctx.SetGridLayout(widths, []int{bounds.Dy()})
			for _, t := range tools {
				if g.button(t.label, t.hint) {
					t.run()
				}
			}
		})
	})
}

// learnButton sits on the toolbar in a colour of its own, for newcomers to notice.
func (g *game) learnButton(area box) {
	area = area.inset(uiPadding, 0)
	label := g.fitting(body, area.w-620, "New to bit packing? Learn", "Learn")
	if g.Lesson != nil {
		label = "Lessons"
	}
	if g.dialog == nil && g.chipRight(&area, chip{label: label, hint: "Lessons, each with a challenge that the simulation checks.", primary: g.Lesson == nil}) {
		g.chooseLesson()
	}
	g.spots["Learn"] = g.spots[label]
}
