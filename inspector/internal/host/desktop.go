//go:build !js

package host

import (
	"errors"
	"io"
	"path/filepath"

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
	return text, nil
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
func Describe(_, _, _ string) {}

// SetUnsaved tells the page whether to ask before it is closed.
func SetUnsaved(bool) {}

// Lessons returns the texts of a teacher's lessons that came with the page, by name.
func Lessons() map[string][]byte { return nil }
