package window

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/codec/export"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// This file is what goes in and out: files and the clipboard.

// serveHost takes what the desktop or the browser has handed over since the last frame.
func (w *window) serveHost() {
	if dropped := ebiten.DroppedFiles(); dropped != nil {
		w.openDropped(dropped)
	}
	if text, ok := host.Pasted(); ok {
		w.paste(text)
	}
	if name, content, err := host.Given(); !w.Failed(err) && content != nil {
		w.dialog = nil
		w.do(workspace.OpenData(name, content))
	}
	if ebiten.IsWindowBeingClosed() {
		w.askToQuit()
	}
	w.savePicture()
	w.pasteKey()
}

func (w *window) openDropped(dropped fs.FS) {
	entries, err := fs.ReadDir(dropped, ".")
	w.Failed(err)
	w.dialog = nil
	for _, entry := range entries {
		if onDisk, ok := entry.(ebiten.AbsPather); ok {
			w.openPath(onDisk.AbsPath())
		}
	}
}

// pasteKey takes Ctrl+V. A page gets the clipboard from its browser instead.
func (w *window) pasteKey() {
	if !host.Browser && w.Key("Ctrl+V") {
		if text, err := host.Paste(); !w.Failed(err) {
			w.paste(text)
		}
	}
}

func (w *window) paste(text string) {
	if w.Insert(text) {
		return
	}
	w.dialog = nil
	w.do(workspace.Paste(text))
}

func (w *window) askToOpen() {
	if host.Browser {
		host.ChooseFiles()
		return
	}
	picker{
		frame: &w.frame, title: "Open", button: "Open", recent: true, choose: w.openPath,
		about: "A capture, a trace, a schema or a lesson. You can also drop one on the window, or paste a hex dump with Ctrl+V.",
	}.show(w.folder())
}

const recentFiles = "recent-files"

// openPath opens a file, or a scene or a preset by its name.
func (w *window) openPath(path string) {
	if full, err := filepath.Abs(path); err == nil && isFile(full) {
		remember(recentFiles, full, 8)
		w.lastFolder = filepath.Dir(full)
	}
	w.do(workspace.Open(path))
}

// folder is where a picker starts.
func (w *window) folder() string {
	here, _ := os.Getwd() // without one, the picker shows the error
	return cmp.Or(w.lastFolder, here)
}

// saveAs asks where a file goes, and again before it replaces another.
func (w *window) saveAs(title, path string, ask bool, write func(path string, overwrite bool) error, then func()) {
	var attempt func(path string, overwrite bool)
	attempt = func(path string, overwrite bool) {
		if err := write(path, overwrite); errors.Is(err, document.ErrOverwrite) {
			w.open(&dialog{
				title: "Replace " + filepath.Base(path) + "?", text: path + " holds something that is not in this window. Replacing it loses that.",
				buttons: []item{
					{name: "Another name", run: func() { w.saveAs(title, path, true, write, then) }},
					{name: "Replace", run: func() { attempt(path, true) }},
				},
			})
		} else if !w.Failed(err) {
			if w.lastFolder = filepath.Dir(path); !filepath.IsAbs(path) {
				w.lastFolder = ""
			}
			if then != nil {
				then()
			}
		}
	}
	if !ask || host.Browser {
		attempt(path, false)
		return
	}
	folder := w.folder()
	if full, err := filepath.Abs(path); err == nil && (isFile(full) || filepath.Dir(path) != ".") {
		folder = filepath.Dir(full)
	}
	picker{frame: &w.frame, title: title, button: "Save", name: filepath.Base(path), choose: func(path string) { attempt(path, false) }}.show(folder)
}

func (w *window) save(rename bool, then func()) {
	if w.Doc.Name() == "" {
		w.Failed(w.Save("", false))
		return
	}
	w.saveAs("Save the schema", w.Doc.SavePath(), rename || !w.Doc.IsFile(), w.Save, then)
}

func (w *window) askToExport() {
	about := map[string]string{
		"go": "Go", "ts": "TypeScript, for browsers, Node and Cocos", "cs": "C#, for Unity", "lua": "A Wireshark dissector",
		"cpp": "C++17, for Unreal and servers",
	}
	var replication bool
	d := &dialog{title: "Export", text: "Write this layout as one file of code with no dependencies.", rows: 1, form: func(form *ui.Form) {
		form.Row(-1)
		const hint = "They choose what to send as the simulation does under the acked baseline, so your game gets the bytes that Cost shows."
		replication = replication != form.Checkbox("replication", "with a sender and a receiver", hint, replication)
	}}
	for _, language := range export.Languages() {
		d.items = append(d.items, item{name: language, about: about[language], run: func() {
			if name, code, err := w.Export(language, replication); !w.Failed(err) {
				w.saveAs("Export", name, true, func(path string, overwrite bool) error { return w.SaveFile(path, code, overwrite) }, nil)
			}
		}})
	}
	w.open(d)
}

// askToQuit closes each tab that has unsaved work, and then the window.
func (w *window) askToQuit() {
	i := slices.IndexFunc(w.Tabs, func(t *workspace.Tab) bool { return t.Lesson == nil && (t.Doc.Unsaved() || t.Abandoned() != "") })
	if w.quit = i < 0; !w.quit {
		w.askToClose(w.Tabs[i], w.askToQuit)
	}
}

// askToClose closes a tab, but asks first if that would lose changes to a schema. then may be nil.
func (w *window) askToClose(t *workspace.Tab, then func()) {
	goOn := func() {
		if w.Do(workspace.CloseTab{Tab: t}); then != nil {
			then()
		}
	}
	if !w.Unsaved(t) {
		goOn()
		return
	}
	w.Do(workspace.ShowTab{Tab: t})
	discard := item{name: "Close without saving", run: goOn}
	if left := t.Abandoned(); left != "" {
		w.open(&dialog{
			title: "Close without saving?", buttons: []item{discard},
			text: "Your changes to " + left + " were not saved before another schema was opened. Undo leads back to them.",
		})
		return
	}
	w.open(&dialog{
		title: "Save before closing?", text: "The schema has changes that are not saved.",
		buttons: []item{{name: "Save", run: func() { w.save(false, goOn) }}, discard},
	})
}
