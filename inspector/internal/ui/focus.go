package ui

// focus is the one box that has the keyboard.
type focus struct {
	id     string // empty when none has
	buffer *Buffer
	seen   bool // the box was laid out on this frame
}

// keyboard says where typing goes.
type keyboard struct{ focus focus }

// Focused returns the id of the box that has the keyboard, or "".
func (k *keyboard) Focused() string { return k.focus.id }

// Blur takes the keyboard from it.
func (k *keyboard) Blur() { k.focus = focus{} }

// Edit gives the keyboard to a TextBox, with a text that typing replaces if it is selected.
func (k *keyboard) Edit(id, text string, selected bool) {
	b := &Buffer{}
	if b.SetText(text); selected {
		b.anchor = 0
	}
	k.focus = focus{id, b, true}
}

// Typed returns what the box with the keyboard holds.
func (k *keyboard) Typed() string {
	if k.focus.id == "" {
		return ""
	}
	return k.focus.buffer.String()
}
