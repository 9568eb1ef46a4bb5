package ui

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Buffer is text being edited, with a caret and a selection.
type Buffer struct {
	text          []rune
	caret, anchor int // the selection lies between them
	changes       int
	multiline     bool
}

const (
	maxTyped  = 4096    // characters in a box of one line
	maxEdited = 1 << 20 // and in a TextArea
)

// String returns the text.
func (b *Buffer) String() string { return string(b.text) }

// SetText replaces the text, and leaves the caret after what changed.
func (b *Buffer) SetText(text string) {
	next, same := []rune(text), 0
	start := 0
	for start < min(len(next), len(b.text)) && next[start] == b.text[start] {
		start++
	}
	for same < min(len(next), len(b.text))-start && next[len(next)-1-same] == b.text[len(b.text)-1-same] {
		same++
	}
	b.text = next
	b.changes++
	b.moveTo(len(next)-same, false)
}

func (b *Buffer) selection() (from, to int) { return min(b.caret, b.anchor), max(b.caret, b.anchor) }

func (b *Buffer) moveTo(at int, extend bool) {
	if b.caret = Clamp(at, 0, len(b.text)); !extend {
		b.anchor = b.caret
	}
}

// insert replaces the selection, unless the text would pass its limit.
func (b *Buffer) insert(text string) error {
	most := maxTyped
	if b.multiline {
		most, text = maxEdited, strings.NewReplacer("\r\n", "\n", "\t", "  ").Replace(text)
	}
	added := slices.DeleteFunc([]rune(text), func(r rune) bool { return unicode.IsControl(r) && (r != '\n' || !b.multiline) })
	from, to := b.selection()
	if len(b.text)+len(added)-(to-from) > most {
		return fmt.Errorf("that would pass this box's limit of %d characters, so none of it was put in", most)
	}
	b.text = slices.Replace(b.text, from, to, added...)
	b.changes++
	b.moveTo(from+len(added), false)
	return nil
}

// line returns the ends of the line that holds a place, without its line feed.
func (b *Buffer) line(at int) (start, end int) {
	for start = at; start > 0 && b.text[start-1] != '\n'; {
		start--
	}
	for end = at; end < len(b.text) && b.text[end] != '\n'; {
		end++
	}
	return start, end
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// next returns the place one character, or one word, before or after the caret.
func (b *Buffer) next(direction int, word bool) int {
	at := b.caret
	for inWord := false; ; at += direction {
		i := at + min(direction, 0) // the character that the next step passes
		if i < 0 || i >= len(b.text) || !word && at != b.caret || inWord && !isWord(b.text[i]) {
			return at
		}
		inWord = isWord(b.text[i])
	}
}

// modifiers splits a key's name.
func modifiers(key string) (name string, ctrl, shift bool) {
	name, ctrl = strings.CutPrefix(key, "Ctrl+")
	name, shift = strings.CutPrefix(name, "Shift+")
	return name, ctrl, shift
}

// press makes the edit that a key stands for, and tells whether there is one.
func (b *Buffer) press(c *Context, key string) bool {
	name, ctrl, shift := modifiers(key)
	from, to := b.selection()
	start, end := b.line(b.caret)
	if ctrl {
		start, end = 0, len(b.text)
	}
	direction := map[string]int{"Left": -1, "Backspace": -1, "Right": 1, "Delete": 1}[name]
	switch {
	case isCharacter(key):
		c.Err = b.insert(key)
	case name == "Backspace" || name == "Delete":
		if from == to {
			b.moveTo(b.next(direction, ctrl), true)
		}
		c.Err = b.insert("")
	case direction != 0 && from < to && !shift:
		b.moveTo(map[int]int{-1: from, 1: to}[direction], false)
	case direction != 0:
		b.moveTo(b.next(direction, ctrl), shift)
	case name == "Home":
		b.moveTo(start, shift)
	case name == "End":
		b.moveTo(end, shift)
	case key == "Ctrl+A":
		b.anchor, b.caret = 0, len(b.text)
	case (key == "Ctrl+C" || key == "Ctrl+X") && from < to:
		if c.Err = c.Copy(string(b.text[from:to])); c.Err == nil && key == "Ctrl+X" {
			c.Err = b.insert("")
		}
	default:
		return false
	}
	return true
}

// nearest returns the place between characters that is closest to a distance along some of the text.
func (b *Buffer) nearest(c *Context, s Style, from, to int, x float64) int {
	for ; from < to; from++ {
		advance := c.glyph(s, b.text[from]).advance
		if x -= advance; x < -advance/2 {
			break
		}
	}
	return from
}
