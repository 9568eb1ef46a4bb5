package ui

import (
	"strings"
	"testing"
)

// edited presses keys in a text in which | is the caret, and returns the text likewise.
func edited(text string, keys ...string) (result, copied string) {
	a := &TextArea{Complete: func(before string) ([]string, int) {
		if strings.HasSuffix(before, "qu") {
			return []string{"quantized", "quaternion"}, 2
		}
		return nil, 0
	}}
	c := &Context{Copy: func(text string) error { copied = text; return nil }}
	before, after, _ := strings.Cut(text, "|")
	a.SetText(before + after)
	a.moveTo(len([]rune(before)), false)
	c.Focus("text", a)
	for _, key := range keys {
		a.press(c, key, 1)
	}
	return string(a.text[:a.caret]) + "|" + string(a.text[a.caret:]), copied
}

func TestKeysEditText(t *testing.T) {
	for _, c := range []struct{ before, keys, after, copied string }{
		{"größe|", "Backspace Backspace x", "gröx|", ""},
		{"one two|", "Ctrl+Backspace", "one |", ""},
		{"|one two", "Ctrl+Shift+Right Ctrl+X", "| two", "one"},
		{"a\nb|c\nd", "Home Shift+End Ctrl+C Left", "a\n|bc\nd", "bc"},
		{"a\nb|", "Ctrl+A z", "z|", ""},
		{"fields:|", "Enter", "fields:\n  |", ""},
		{"  - name: a|", "Enter", "  - name: a\n    |", ""},
		{"  - {name: a}|", "Enter", "  - {name: a}\n  |", ""},
		{"a\n|b\n c", "Ctrl+Shift+End Tab", "a\n  b\n   c|", ""},
		{"a\n   b|\n c", "Ctrl+A Shift+Tab", "a\n b\nc|", ""},
		{"type: |", "q u Tab", "type: quantized|", ""},
		{"type: |", "q u Down Enter", "type: quaternion|", ""},
		{"type: |", "q u Enter", "type: qu\n|", ""},
	} {
		if after, copied := edited(c.before, strings.Fields(c.keys)...); after != c.after || copied != c.copied {
			t.Errorf("%q, then %s: got %q and copied %q, want %q and %q", c.before, c.keys, after, copied, c.after, c.copied)
		}
	}
}

func TestAPastePastTheLimitIsRefusedWhole(t *testing.T) {
	var b Buffer
	if err := b.insert(strings.Repeat("x", maxTyped+1)); err == nil || b.String() != "" {
		t.Errorf("kept %d characters (%v)", len(b.String()), err)
	}
}
