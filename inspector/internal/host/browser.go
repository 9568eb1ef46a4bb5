//go:build js

package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"sync/atomic"
	"syscall/js"
	"time"
)

// Browser tells whether bitlens runs in a web page.
const Browser = true

// page is the object that the page's script offers to the program.
func page() js.Value { return js.Global().Get("bitlens") }

// Paste fails: a page gets the clipboard only in a paste event. See [Pasted].
func Paste() (string, error) { return "", errors.New("press Ctrl+V to paste") }

// Link returns the page's whole address.
func Link() string { return js.Global().Get("location").Get("href").String() }

// Copy puts text on the clipboard.
func Copy(text string) error {
	if !page().Call("copy", text).Truthy() {
		return errors.New("this page may not use the clipboard; for a link, copy the address bar instead")
	}
	return nil
}

// Save hands a file to the browser as a download, and returns where it is.
func Save(name string, data []byte) (where string, err error) {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	page().Call("download", path.Base(name), array)
	return path.Base(name) + " in your downloads", nil
}

var lastYield atomic.Int64

// Yield lets the window draw during long work. A page has one thread, and gets
// it back only when every goroutine sleeps.
func Yield() {
	if time.Now().UnixMilli()-lastYield.Load() > 25 {
		time.Sleep(2 * time.Millisecond)
		lastYield.Store(time.Now().UnixMilli())
	}
}

// Address returns the part of the page's address that holds the view.
func Address() string { return page().Call("address").String() }

// SetAddress puts the view in the page's address.
func SetAddress(view string) { page().Call("setAddress", view) }

// Pasted returns text that was pasted into the page since the last call.
func Pasted() (text string, ok bool) {
	if v := page().Call("takePaste"); v.Type() == js.TypeString {
		return v.String(), true
	}
	return "", false
}

// ChooseFiles opens the browser's file chooser. [Given] returns what is chosen.
func ChooseFiles() { page().Call("chooseFiles") }

// Given returns the next file that was dropped on the page, pasted or chosen,
// or a nil content when there is none.
func Given() (name string, content *io.SectionReader, err error) {
	return fileOf(page().Call("takeFile"))
}

func fileOf(file js.Value) (name string, content *io.SectionReader, err error) {
	if file.IsUndefined() {
		return "", nil, nil
	}
	name = file.Get("name").String()
	if reason := file.Get("error"); reason.Truthy() {
		return name, nil, fmt.Errorf("cannot open %s: %s", name, reason.String())
	}
	array := file.Get("bytes")
	return name, io.NewSectionReader(pageBytes{array}, 0, int64(array.Length())), nil
}

// pageBytes reads a Uint8Array where it lies, as a Go heap in a page never shrinks.
type pageBytes struct{ array js.Value }

func (b pageBytes) ReadAt(dst []byte, offset int64) (int, error) {
	n := js.CopyBytesToGo(dst, b.array.Call("subarray", offset))
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}

// Describe gives the page's title and a screen reader what the canvas shows.
// The title and the news are spoken when they change; the lesson, when asked for.
// The places of the controls are there for a script that drives the page.
func Describe(title, news, lesson string, places map[string][4]float64) {
	page().Call("describe", title, news, lesson, toJSON(places))
}

// SetUnsaved gives the page a draft to keep across a reload, and tells it whether to ask before it is closed.
func SetUnsaved(draft string, unsaved bool) { page().Call("setUnsaved", draft, unsaved) }

// Draft returns the draft that the page had before it was reloaded.
func Draft() string { return page().Call("draft").String() }

// Kept returns the file that it had on show, or a nil content.
func Kept() (name string, content *io.SectionReader) {
	name, content, _ = fileOf(page().Get("kept")) // one that cannot be read is as good as none
	return name, content
}

// Remember keeps a short text for later visits.
func Remember(key, text string) { page().Call("remember", key, text) }

// Recall returns what was remembered, or "".
func Recall(key string) string { return page().Call("recall", key).String() }

// Keys returns the keys that the page has taken for the window: shortcuts by
// the letters of the user's layout, and what a keyboard on the screen has typed.
func Keys() (keys []string) {
	for key := page().Call("takeKey"); key.Type() == js.TypeString; key = page().Call("takeKey") {
		keys = append(keys, key.String())
	}
	return keys
}

// SetTyping tells the page whether a text box has the keyboard, and where such
// boxes are, in shares of the page. A phone shows its keyboard only within a tap.
func SetTyping(typing bool, boxes [][4]float64) { page().Call("setTyping", typing, toJSON(boxes)) }

func toJSON(v any) string {
	text, _ := json.Marshal(v) // only a number that is not finite fails, and the page then keeps what it had
	return string(text)
}

// Lessons returns the texts of a teacher's lessons that came with the page, by name.
func Lessons() map[string][]byte {
	texts := map[string][]byte{}
	given := page().Get("lessons")
	names := js.Global().Get("Object").Call("keys", given)
	for i := range names.Length() {
		name := names.Index(i).String()
		texts[name] = []byte(given.Get(name).String())
	}
	return texts
}
