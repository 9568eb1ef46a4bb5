package window

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/codec/export"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/workspace"
)

// This file is what goes in and out: files, the clipboard and a page's address.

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
		w.do(workspace.OpenData{Name: name, Data: content})
	}
	if ebiten.IsWindowBeingClosed() {
		w.askToQuit()
	}
	w.savePicture()
	if host.Browser {
		w.syncAddress()
	}
}

func (w *window) openDropped(dropped fs.FS) {
	entries, err := fs.ReadDir(dropped, ".")
	w.Failed(err)
	w.dialog = nil
	for _, entry := range entries {
		if onDisk, ok := entry.(ebiten.AbsPather); ok {
			w.do(workspace.Open(onDisk.AbsPath()))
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

// typedPath undoes what shells and file managers do to a path that is copied.
func typedPath(text string) string {
	text = strings.Trim(strings.TrimSpace(text), `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(text, "~/") {
		return filepath.Join(home, text[2:])
	}
	return text
}

func (w *window) askToOpen() {
	if host.Browser {
		w.open(&dialog{
			title: "Open", text: "Drop a capture, a trace, a schema or a lesson on this page, or press Ctrl+V to paste a hex dump. Nothing leaves your computer.",
			buttons: []item{{name: "Choose a file", run: host.ChooseFiles}},
		})
		return
	}
	w.open(&dialog{
		title: "Open", text: "Type the path of a capture, a trace, a schema or a lesson. You can also drop a file on the window, or paste a hex dump into it with Ctrl+V.",
		enter: func(text string) { w.do(workspace.Open(typedPath(text))) }, buttons: []item{{name: "Open"}},
	})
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
		} else if !w.Failed(err) && then != nil {
			then()
		}
	}
	if !ask || host.Browser {
		attempt(path, false)
		return
	}
	folder, _ := os.Getwd() // only for the hint
	w.open(&dialog{
		title: title, text: "A relative path starts from " + folder + ".", value: path,
		enter: func(text string) { attempt(typedPath(text), false) }, buttons: []item{{name: "Save"}},
	})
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
	}
	d := &dialog{title: "Export", text: "Write this layout as one file of code with no dependencies."}
	for _, language := range export.Languages() {
		d.items = append(d.items, item{name: language, about: about[language], run: func() {
			if name, code, err := w.Export(language); !w.Failed(err) {
				w.saveAs("Export", name, true, func(path string, overwrite bool) error { return w.SaveFile(path, code, overwrite) }, nil)
			}
		}})
	}
	w.open(d)
}

func (w *window) askToQuit() {
	quit := func() { w.quit = true }
	if i := slices.IndexFunc(w.Tabs, func(t *workspace.Tab) bool { return t.Lesson == nil && t.Doc.Unsaved() }); i >= 0 && !w.Doc.Unsaved() {
		w.Do(workspace.ShowTab{Tab: w.Tabs[i]})
	}
	discard := item{name: "Close without saving", run: quit}
	switch left := w.Abandoned(); {
	case left != "":
		w.open(&dialog{
			title: "Close without saving?", buttons: []item{discard},
			text: "Your changes to " + left + " were not saved before another schema was opened. Undo leads back to them.",
		})
	case w.Doc.Unsaved() && w.Lesson == nil:
		w.open(&dialog{
			title: "Save before closing?", text: "The schema has changes that are not saved.",
			buttons: []item{{name: "Save", run: func() { w.save(false, quit) }}, discard},
		})
	default:
		quit()
	}
}

// A picture is a screenshot on its way from Draw to a file.
type picture struct {
	wanted bool
	taken  *image.RGBA
}

func (pic *picture) take(screen *ebiten.Image) {
	if pic.wanted {
		pic.wanted, pic.taken = false, image.NewRGBA(screen.Bounds())
		screen.ReadPixels(pic.taken.Pix)
	}
}

func (w *window) savePicture() {
	if w.picture.taken == nil {
		return
	}
	var file bytes.Buffer
	if !w.Failed(png.Encode(&file, w.picture.taken)) {
		name := time.Now().Format("bitlens-20060102-150405.000.png")
		w.Failed(w.SaveFile(name, file.Bytes(), false))
	}
	w.picture.taken = nil
}

// address is the page's address, as it was last read or written.
type address struct {
	text   string
	synced time.Time
}

// syncAddress follows a link that the user has opened, and otherwise keeps the address up to date.
func (w *window) syncAddress() {
	a := &w.address
	if time.Since(a.synced) < 300*time.Millisecond {
		return
	}
	if given := host.Address(); given != a.text && given != "" {
		w.Do(workspace.Visit(given))
		w.firstRun = false
	}
	host.SetAddress(w.Address())
	host.SetUnsaved(w.Doc.Unsaved() && w.Lesson == nil)
	w.describeToPage()
	a.text, a.synced = host.Address(), time.Now()
}

func (w *window) copyLink() {
	host.SetAddress(w.Address())
	w.address.text = host.Address()
	if !w.Failed(host.Copy(host.Link())) {
		w.Sayf("Copied a link to this view.")
	}
}
