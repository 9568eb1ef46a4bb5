package workspace

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
)

// A Stepper walks the packet on show one span at a time: first as the writer
// fills it, then as the reader takes it apart. It shows only what the real
// codec's spans hold.
type Stepper struct {
	// At counts the writer's steps, then the reader's.
	At int
	// Since is when the step was last shown whole, for the animation.
	Since time.Time
	// Predict hides each of the writer's results until it has been guessed.
	Predict  bool
	Revealed bool
	Guess    Guess
	// CodesRight and BytesRight record the right guesses in this packet.
	CodesRight map[int]bool
	BytesRight bool
}

// A Guess is the verdict on what a student typed.
type Guess struct {
	Made, Right bool
	WrongBit    int // the first bit of the stream that is wrong, or -1
	Message     string
}

func (s *Stepper) rewind() {
	*s = Stepper{Predict: s.Predict, Since: time.Now(), CodesRight: map[int]bool{}}
}

// A Step is one span, written or read.
type Step struct {
	Number, Of int
	Reading    bool
	Entry      int
	// Hidden is set while the result waits for a guess.
	Hidden bool
	// Written is how many bits of the packet are there to see.
	Written int
}

// CurrentStep returns the step on show, if the packet has any.
func (w *Workspace) CurrentStep() (Step, bool) {
	spans := w.View.Spans
	if w.Stage != StepByStep || len(spans) == 0 {
		return Step{}, false
	}
	at := min(w.Steps.At, 2*len(spans)-1)
	step := Step{Number: at%len(spans) + 1, Of: len(spans), Reading: at >= len(spans), Entry: spans[at%len(spans)]}
	e := &w.View.Packet.Entries[step.Entry]
	step.Hidden = w.Steps.Predict && !w.Steps.Revealed && !step.Reading && e.Kind != schema.Padding && e.Width <= 64
	switch {
	case step.Reading:
		step.Written = w.View.Bits()
	case step.Hidden:
		step.Written = e.Bit
	default:
		step.Written = e.Bit + e.Width
	}
	return step, true
}

// GoToStep shows a step, and selects its field.
func (w *Workspace) GoToStep(at int) {
	w.Steps.At = max(0, min(at, 2*len(w.View.Spans)-1))
	w.Steps.Since, w.Steps.Revealed, w.Steps.Guess = time.Now(), false, Guess{}
	if step, ok := w.CurrentStep(); ok {
		w.SelectEntry(step.Entry)
	}
}

// Reveal shows the result of a step that was waiting for a guess.
func (w *Workspace) Reveal() { w.Steps.Revealed, w.Steps.Since = true, time.Now() }

// Concealed tells whether panels must keep the packet's bits and codes to themselves.
func (w *Workspace) Concealed() bool {
	step, ok := w.CurrentStep()
	return ok && w.Steps.Predict && !step.Reading && !w.Steps.BytesRight && step.Written < w.View.Bits()
}

// GuessCode checks a guess at the code of the step on show, in decimal, 0x or 0b.
func (w *Workspace) GuessCode(text string) {
	step, ok := w.CurrentStep()
	if !ok {
		return
	}
	v := &w.View
	e := &v.Packet.Entries[step.Entry]
	want := e.Code
	if d, ok := v.Packet.Delta(step.Entry); ok {
		want = uint64(d.Difference) & (1<<min(e.Width, 64) - 1)
	}
	text = strings.ReplaceAll(text, " ", "")
	base := 0
	if strings.Trim(text, "0123456789") == "" {
		base = 10 // a leading zero is not octal
		if len(text) == e.Width && strings.Trim(text, "01") == "" && text != strconv.FormatUint(want, 10) {
			base = 2
		}
	}
	guess, ok := new(big.Int).SetString(text, base)
	if !ok || guess.BitLen() > max(e.Width, 64) {
		w.Steps.Guess = Guess{Made: true, WrongBit: -1, Message: "Type a whole number, such as 300, 0x12c or 0b100101100."}
		return
	}
	code := guess.Uint64()
	if guess.Sign() < 0 {
		code = -code & (1<<min(e.Width, 64) - 1)
	}
	if code == want {
		w.Steps.CodesRight[step.Entry] = true
		w.Steps.Guess = Guess{Made: true, Right: true, WrongBit: -1, Message: "Right."}
		w.Reveal()
		return
	}
	w.Steps.Guess = Guess{Made: true, WrongBit: -1, Message: fmt.Sprintf("%s does not fit in %s.", text, describe.Count(e.Width, "bit"))}
	for i := range e.Width {
		if place := CodePlace(v.Order, e, i); (code^want)>>place&1 != 0 {
			w.Steps.Guess.WrongBit = e.Bit + i
			w.Steps.Guess.Message = fmt.Sprintf("Not %s. The first wrong bit is lit: it is worth %d.", text, uint64(1)<<place)
			break
		}
	}
}

// GuessBytes checks a guess at the whole packet, in hex.
func (w *Workspace) GuessBytes(text string) {
	v := &w.View
	guess, err := hex.DecodeString(strings.NewReplacer("0x", "", " ", "", ",", "").Replace(strings.ToLower(text)))
	if err != nil || len(guess) == 0 {
		w.Steps.Guess = Guess{Made: true, WrongBit: -1, Message: "Type the bytes as pairs of hex digits, such as 4a 0f."}
		return
	}
	w.Steps.Guess = Guess{Made: true, WrongBit: -1, Message: fmt.Sprintf("The packet has %s, not %d.", describe.Count(len(v.Data), "byte"), len(guess))}
	for bit := range min(v.Bits(), len(guess)*8) {
		if v.Bit(bit) != (guess[bit/8]&v.Order.Mask(bit) != 0) {
			w.Steps.Guess.WrongBit = bit
			w.Steps.Guess.Message = fmt.Sprintf("The first wrong bit is lit. It is in byte %d", bit/8)
			if entry := v.SpanAt(bit); entry >= 0 {
				w.Steps.Guess.Message += ", and belongs to " + v.Packet.Path(entry)
			}
			w.Steps.Guess.Message += "."
			return
		}
	}
	if len(guess) == len(v.Data) {
		w.GoToStep(len(v.Spans) - 1)
		w.Steps.BytesRight, w.Steps.Revealed = true, true
		w.Steps.Guess = Guess{Made: true, Right: true, WrongBit: -1, Message: "Right: every bit is in its place."}
	}
}

// StepToBit shows the step that writes or reads a bit.
func (w *Workspace) StepToBit(bit int) {
	if step, ok := w.CurrentStep(); ok {
		at := slices.Index(w.View.Spans, w.View.SpanAt(bit))
		if step.Reading {
			at += step.Of
		}
		w.GoToStep(at)
	}
}
