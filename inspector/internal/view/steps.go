package view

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
	On bool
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

func wrong(bit int, message string) Guess { return Guess{Made: true, WrongBit: bit, Message: message} }

// Rewind goes back to the first step, and forgets the guesses.
func (s *Stepper) Rewind() {
	*s = Stepper{On: s.On, Predict: s.Predict, Since: time.Now(), CodesRight: map[int]bool{}}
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
func (in *Inspector) CurrentStep() (Step, bool) {
	spans := in.View.Spans
	if !in.Steps.On || len(spans) == 0 {
		return Step{}, false
	}
	at := min(in.Steps.At, 2*len(spans)-1)
	step := Step{Number: at%len(spans) + 1, Of: len(spans), Reading: at >= len(spans), Entry: spans[at%len(spans)]}
	e := &in.View.Values.Entries[step.Entry]
	step.Hidden = in.Steps.Predict && !in.Steps.Revealed && !step.Reading && e.Kind != schema.Padding && e.Width <= 64
	switch {
	case step.Reading:
		step.Written = in.View.Bits()
	case step.Hidden:
		step.Written = e.Bit
	default:
		step.Written = e.Bit + e.Width
	}
	return step, true
}

// GoToStep shows a step, and selects its field.
func (in *Inspector) GoToStep(at int) {
	in.Steps.At = max(0, min(at, 2*len(in.View.Spans)-1))
	in.Steps.Since, in.Steps.Revealed, in.Steps.Guess = time.Now(), false, Guess{}
	if step, ok := in.CurrentStep(); ok {
		in.SelectEntry(step.Entry)
	}
}

// Reveal shows the result of a step that was waiting for a guess.
func (in *Inspector) Reveal() { in.Steps.Revealed, in.Steps.Since = true, time.Now() }

// Concealed tells whether panels must keep the packet's bits and codes to themselves.
func (in *Inspector) Concealed() bool {
	step, ok := in.CurrentStep()
	return ok && in.Steps.Predict && !step.Reading && !in.Steps.BytesRight && step.Written < in.View.Bits()
}

// GuessCode checks a guess at the code of the step on show, in decimal, 0x or 0b.
func (in *Inspector) GuessCode(text string) {
	step, ok := in.CurrentStep()
	if !ok {
		return
	}
	v := &in.View
	e := &v.Values.Entries[step.Entry]
	want := e.Code
	if d, ok := v.Values.Delta(step.Entry); ok && e.Field.Classes == nil {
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
		in.Steps.Guess = wrong(-1, "Type a whole number, such as 300, 0x12c or 0b100101100.")
		return
	}
	code := guess.Uint64()
	if guess.Sign() < 0 {
		code = -code & (1<<min(e.Width, 64) - 1)
	}
	if code == want {
		in.Steps.CodesRight[step.Entry] = true
		in.Steps.Guess = Guess{Made: true, Right: true, WrongBit: -1, Message: "Right."}
		in.Reveal()
		return
	}
	in.Steps.Guess = wrong(-1, fmt.Sprintf("%s does not fit in %s.", text, describe.Count(e.Width, "bit")))
	for i := range e.Width {
		if place := CodePlace(v.Order, e, i); (code^want)>>place&1 != 0 {
			in.Steps.Guess = wrong(e.Bit+i, fmt.Sprintf("Not %s. The first wrong bit is lit: it is worth %d.", text, uint64(1)<<place))
			break
		}
	}
}

// GuessBytes checks a guess at the whole packet, in hex.
func (in *Inspector) GuessBytes(text string) {
	v := &in.View
	guess, err := hex.DecodeString(strings.NewReplacer("0x", "", " ", "", ",", "").Replace(strings.ToLower(text)))
	if err != nil || len(guess) == 0 {
		in.Steps.Guess = wrong(-1, "Type the bytes as pairs of hex digits, such as 4a 0f.")
		return
	}
	in.Steps.Guess = wrong(-1, fmt.Sprintf("The packet has %s, not %d.", describe.Count(len(v.Data), "byte"), len(guess)))
	for bit := range min(v.Bits(), len(guess)*8) {
		if v.Bit(bit) != (guess[bit/8]&v.Order.Mask(bit) != 0) {
			where := fmt.Sprint("byte ", bit/8)
			if entry := v.SpanAt(bit); entry >= 0 {
				where += ", and belongs to " + v.Values.Path(entry)
			}
			in.Steps.Guess = wrong(bit, "The first wrong bit is lit. It is in "+where+".")
			return
		}
	}
	if len(guess) == len(v.Data) {
		in.GoToStep(len(v.Spans) - 1)
		in.Steps.BytesRight, in.Steps.Revealed = true, true
		in.Steps.Guess = Guess{Made: true, Right: true, WrongBit: -1, Message: "Right: every bit is in its place."}
	}
}

// StepOfBit returns the step that writes a bit, or in the reader's turn the one that reads it.
func (in *Inspector) StepOfBit(bit int) int {
	at := slices.Index(in.View.Spans, in.View.SpanAt(bit))
	if step, _ := in.CurrentStep(); step.Reading {
		at += step.Of
	}
	return at
}
