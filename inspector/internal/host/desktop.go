//go:build !js

package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"unicode/utf16"

	"github.com/atotto/clipboard"
)

// Browser tells whether bitlens runs in a web page.
const Browser = false

var errNoClipboard = errors.New("the clipboard needs xclip, xsel or wl-clipboard; install one, or drop a file on the window")

// Paste returns the text on the clipboard.
func Paste() (string, error) {
	if clipboard.Unsupported {
		return "", errNoClipboard
	}
	text, err := clipboard.ReadAll()
	if err != nil {
		return "", errors.New("the clipboard holds no text")
	}
	return text, checkWhole(text, runtime.GOOS)
}

// maxWindowsPaste is where the clipboard library cuts a text short, in UTF-16 units.
const maxWindowsPaste = 1 << 20

func checkWhole(text, system string) error {
	if system == "windows" && len(utf16.Encode([]rune(text))) >= maxWindowsPaste {
		return fmt.Errorf("the clipboard is past the limit of %d characters on Windows, so none of it was read; save it as a file, and drop that", maxWindowsPaste)
	}
	return nil
}

func memoryPath(key string) (string, error) {
	folder, err := os.UserConfigDir()
	return filepath.Join(folder, "bitlens", key), err
}

// Remember keeps a short text for later runs. It is a convenience, so a failure is not reported.
func Remember(key, text string) {
	if path, err := memoryPath(key); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = WriteFile(path, []byte(text))
	}
}

// Recall returns what was remembered, or "".
func Recall(key string) string {
	path, err := memoryPath(key)
	if err != nil {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// Copy puts text on the clipboard.
func Copy(text string) error {
	if clipboard.Unsupported {
		return errNoClipboard
	}
	return clipboard.WriteAll(text)
}

// Save writes a file whole or not at all, and returns where it is.
func Save(path string, data []byte) (where string, err error) {
	if err := WriteFile(path, data); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// Yield lets the window draw during long work. Threads do that here.
func Yield() {}

// Address returns the part of the page's address that holds the view.
func Address() string { return "" }

// SetAddress puts the view in the page's address.
func SetAddress(string) {}

// Link returns the page's whole address.
func Link() string { return "" }

// Pasted returns text that was pasted into the page since the last call.
func Pasted() (text string, ok bool) { return "", false }

// ChooseFiles opens a browser's file chooser.
func ChooseFiles() {}

// Given returns the next file that was handed to a page.
func Given() (name string, content *io.SectionReader, err error) { return "", nil, nil }

// Describe gives a page's title and a screen reader what the window shows.
func Describe(_, _, _ string, _ map[string][4]float64) {}

// SetUnsaved gives a page a draft to keep across a reload, and tells it whether to ask before it is closed.
func SetUnsaved(string, bool) {}

// Draft returns the draft that a page had before it was reloaded.
func Draft() string { return "" }

// Kept returns the file that it had on show.
func Kept() (name string, content *io.SectionReader) { return "", nil }

// Keys returns the keys that a page has taken for the window.
func Keys() []string { return nil }

// SetTyping tells a page whether a text box has the keyboard, and where such boxes are.
func SetTyping(bool, [][4]float64) {}

// Lessons returns the texts of a teacher's lessons that came with the page, by name.
func Lessons() map[string][]byte { return nil }
