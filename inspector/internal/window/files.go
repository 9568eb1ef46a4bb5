package window

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"bitlens/codec/export"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/workspace"
)

// This file is what goes in and out: files, the clipboard and a page's address.

// serveHost takes what the desktop or the browser has handed over since the last frame.
func (g *game) serveHost() {
	if dropped := ebiten.DroppedFiles(); dropped != nil {
		g.openDropped(dropped)
	}
	if text, ok := host.Pasted(); ok {
		g.paste(text)
	}
	if name, content, err := host.Given(); !g.Failed(err) && content != nil {
		g.dialog = nil
		g.OpenStream(name, io.NopCloser(content), content.Size())
	}
	if ebiten.IsWindowBeingClosed() {
		g.askToQuit()
	}
	g.savePicture()
	if host.Browser {
		g.syncAddress()
	}
}

func (g *game) openDropped(dropped fs.FS) {
	entries, err := fs.ReadDir(dropped, ".")
	g.Failed(err)
	g.dialog = nil
	for _, entry := range entries {
		if onDisk, ok := entry.(ebiten.AbsPather); ok {
			g.Open(onDisk.AbsPath())
		}
	}
}

func (g *game) paste(text string) {
	if g.editor.id != "" {
		g.editor.insert(text)
		return
	}
	g.dialog = nil
	g.Paste(text)
}

// typedPath undoes what shells and file managers do to a path that is copied.
func typedPath(text string) string {
	text = strings.Trim(strings.TrimSpace(text), `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(text, "~/") {
		return filepath.Join(home, text[2:])
	}
	return text
}

func (g *game) askToOpen() {
	if host.Browser {
		g.open(&dialog{
			title: "Open", text: "Drop a capture, a trace, a schema or a lesson on this page, or press Ctrl+V to paste a hex dump. Nothing leaves your computer.",
			buttons: []item{{name: "Choose a file", run: host.ChooseFiles}},
		})
		return
	}
	g.open(&dialog{
		title: "Open", text: "Type the path of a capture, a trace, a schema or a lesson. You can also drop a file on the window, or paste a hex dump into it with Ctrl+V.",
		enter: func(text string) { g.Open(typedPath(text)) }, buttons: []item{{name: "Open"}},
	})
}

// saveAs asks where a file goes, and again before it replaces another.
func (g *game) saveAs(title, path string, ask bool, write func(path string, overwrite bool) error, then func()) {
	var attempt func(path string, overwrite bool)
	attempt = func(path string, overwrite bool) {
		if err := write(path, overwrite); errors.Is(err, workspace.ErrOverwrite) {
			g.open(&dialog{
				title: "Replace " + baseName(path) + "?", text: path + " holds something that is not in this window. Replacing it loses that.",
				buttons: []item{
					{name: "Another name", run: func() { g.saveAs(title, path, true, write, then) }},
					{name: "Replace", run: func() { attempt(path, true) }},
				},
			})
		} else if !g.Failed(err) && then != nil {
			then()
		}
	}
	if !ask || host.Browser {
		attempt(path, false)
		return
	}
	folder, _ := os.Getwd() // only for the hint
	g.open(&dialog{
		title: title, text: "A relative path starts from " + folder + ".", value: path,
		enter: func(text string) { attempt(typedPath(text), false) }, buttons: []item{{name: "Save"}},
	})
}

func (g *game) save(rename bool, then func()) {
	if g.Doc.Schema == nil {
		g.Failed(g.Save("", false))
		return
	}
	g.saveAs("Save the schema", g.Doc.SavePath(), rename || !g.Doc.IsFile(), g.Save, then)
}

func (g *game) askToExport() {
	about := map[string]string{
		"go": "Go", "ts": "TypeScript, for browsers, Node and Cocos", "cs": "C#, for Unity", "lua": "A Wireshark dissector",
	}
	d := &dialog{title: "Export", text: "Write this layout as one file of code with no dependencies."}
	for _, language := range export.Languages() {
		d.items = append(d.items, item{name: language, about: about[language], run: func() {
			if name, code, err := g.Export(language); !g.Failed(err) {
				g.saveAs("Export", name, true, func(path string, overwrite bool) error { return g.SaveFile(path, code, overwrite) }, nil)
			}
		}})
	}
	g.open(d)
}

func (g *game) askToQuit() {
	quit := func() { g.quit = true }
	discard := item{name: "Close without saving", run: quit}
	switch left := g.Doc.Abandoned(); {
	case left != "":
		g.open(&dialog{
			title: "Close without saving?", buttons: []item{discard},
			text: "Your changes to " + left + " were not saved before another schema was opened. Undo leads back to them.",
		})
	case g.Doc.Unsaved() && g.Lesson == nil:
		g.open(&dialog{
			title: "Save before closing?", text: "The schema has changes that are not saved.",
			buttons: []item{{name: "Save", run: func() { g.save(false, quit) }}, discard},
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

func (p *picture) take(screen *ebiten.Image) {
	if p.wanted {
		p.wanted, p.taken = false, image.NewRGBA(screen.Bounds())
		screen.ReadPixels(p.taken.Pix)
	}
}

func (g *game) savePicture() {
	if g.picture.taken == nil {
		return
	}
	var file bytes.Buffer
	if !g.Failed(png.Encode(&file, g.picture.taken)) {
		name := time.Now().Format("bitlens-20060102-150405.000.png")
		g.Failed(g.SaveFile(name, file.Bytes(), false))
	}
	g.picture.taken = nil
}

// address is the page's address, as it was last read or written.
type address struct {
	text   string
	synced time.Time
}

// syncAddress follows a link that the user has opened, and otherwise keeps the address up to date.
func (g *game) syncAddress() {
	a := &g.address
	if time.Since(a.synced) < 300*time.Millisecond {
		return
	}
	if given := host.Address(); given != a.text && given != "" {
		g.Visit(given)
		g.untaught = false
	}
	host.SetAddress(g.Address())
	host.SetUnsaved(g.Doc.Unsaved() && g.Lesson == nil)
	g.describeToPage()
	a.text, a.synced = host.Address(), time.Now()
}

func (g *game) copyLink() {
	host.SetAddress(g.Address())
	g.address.text = host.Address()
	if !g.Failed(host.CopyAddress()) {
		g.Sayf("Copied a link to this view.")
	}
}
