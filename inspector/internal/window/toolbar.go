package window

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/samples"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// A tool is a button of the toolbar, or on a phone a row of its menu.
type tool struct {
	ui.Button
	run func()
}

func (w *window) tools() []tool {
	action := func(a workspace.Action) func() { return func() { w.do(a) } }
	tools := []tool{
		{ui.Button{Label: "Open", Hint: "Open a capture, a trace, a schema or a lesson. Or drop a file here, or paste hex. (Ctrl+O)"}, w.askToOpen},
		{ui.Button{Label: "Sample capture", Hint: "A capture with a fault to find."}, action(workspace.Open(samples.List()[0].Name))},
		{ui.Button{Label: "Schema", Hint: "Edit the schema's text. (F2)", On: w.editingText && !w.Roomy}, func() { w.tabs[w.Tab].showText(!w.editingText || w.Roomy) }},
		{ui.Button{Label: "Save", Hint: "Save the schema, with its comments and the flags in use. (Ctrl+S; with Shift, under another name)"}, func() { w.save(false, nil) }},
		{ui.Button{Label: "Export", Hint: "Write the schema as code, or as a Wireshark dissector. (Ctrl+E)"}, w.askToExport},
		{ui.Button{Label: "Undo", Hint: "Take back the last change in this tab. (Ctrl+Z)", Disabled: !w.CanUndo()}, action(workspace.Undo{})},
		{ui.Button{Label: "Redo", Hint: "Make an undone change again. (Ctrl+Y)", Disabled: !w.CanRedo()}, action(workspace.Redo{})},
		{ui.Button{Label: "Keys", Hint: "List the keys. (?)"}, w.showKeys},
	}
	if host.Browser {
		tools = append(tools, tool{ui.Button{Label: "Copy link", Hint: "Copy an address that restores this view."}, w.copyLink})
	}
	return tools
}

// toolbar has the open sources on the left, and the tools on the right.
func (w *window) toolbar(area ui.Box) {
	w.Clip(area)
	w.Fill(area, ui.Black)
	area.CutRight(6)
	learn := ui.Button{Label: "Learn", Hint: "New to bit packing? Lessons, each with a challenge that the simulation checks.", Primary: w.Lesson == nil}
	if w.ButtonRight(&area, learn) {
		w.chooseLesson()
	}
	if w.Roomy && w.ButtonRight(&area, ui.Button{Label: "Menu"}) {
		w.showMenu()
	}
	for _, t := range slices.Backward(w.tools()) {
		if t.Quiet = true; !w.Roomy && w.ButtonRight(&area, t.Button) {
			t.run()
		}
	}
	area.CutRight(ui.Pad)
	w.sourceTabs(area)
}

func (w *window) showMenu() {
	d := &dialog{title: "Menu"}
	for _, t := range w.tools() {
		if about, _, _ := strings.Cut(t.Hint, "."); !t.Disabled && t.Label != "Keys" {
			d.items = append(d.items, item{name: t.Label, about: about, run: t.run})
		}
	}
	w.open(d)
}

func tabName(t *workspace.Tab) string {
	if l := t.Lesson; l != nil && l.Number > 0 {
		return fmt.Sprint("Lesson ", l.Number)
	} else if l != nil {
		return l.Title
	}
	return filepath.Base(t.Source)
}

// sourceTabs shows as many as fit around the one on show, and a list of them all if some do not.
func (w *window) sourceTabs(row ui.Box) {
	least := 70 + w.RowHeight()*1.5
	tabs := w.Tabs
	if float64(len(tabs))*least > row.W {
		if w.ButtonRight(&row, ui.Button{Label: fmt.Sprint(len(tabs), " open"), Hint: "List every open source.", Quiet: true}) {
			w.listTabs()
		}
		fit := max(1, int(row.W/least))
		first := ui.Clamp(slices.Index(tabs, w.Tab)-fit/2, 0, len(tabs)-fit)
		tabs = tabs[first:min(len(tabs), first+fit)]
	}
	for i, t := range tabs {
		name := tabName(t)
		b := row.CutLeft(math.Floor(min(row.W/float64(len(tabs)-i), max(84, w.Measure(ui.Body, name)+w.RowHeight()+30))))
		w.Places["tab "+name] = b
		w.Tip(b, t.Source+". [ and ] turn to another tab.")
		tint, inner := ui.Muted, b.Inset(4, 0)
		if t == w.Tab {
			tint = ui.Ink
			w.Fill(b, ui.Background)
			w.Fill(ui.Rect(b.X, b.Y, b.W, 2), ui.Accent)
		}
		if t == w.Tab && w.Cross(&inner, "close tab", "Close this source.") {
			w.askToClose(t, nil)
		}
		if inner.CutLeft(6); t.Modified() {
			w.Disc(inner.CutRight(8).Centre(), 3, receivedColour)
		}
		if w.Text(inner, ui.Body, tint, name); w.Clicked(b) {
			w.do(workspace.ShowTab{Tab: t})
		}
	}
}

func (w *window) listTabs() {
	d := &dialog{title: "Open sources"}
	for _, t := range w.Tabs {
		d.items = append(d.items, item{name: tabName(t), about: filepath.Base(cmp.Or(t.Doc.Name(), "no schema")), run: func() { w.do(workspace.ShowTab{Tab: t}) }})
	}
	w.open(d)
}
