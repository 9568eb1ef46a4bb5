package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A descriptor is all that is known of one value of the `type` key. Each
// registers itself from a type_*.go file, and no other code knows its name.
type descriptor struct {
	shape Shape
	holds Content
	// keys are the ones it takes besides those of every field.
	keys []string
	// read fills in the field from its keys: its coding, its bounds and its sliders.
	read func(k *keys, f *Field)

	// The rest may be left out. Each is described at the method of Field that calls it.
	call     func(f *Field) Call
	writing  func(f *Field, v float64, number string, code uint64) []Stage
	reading  func(f *Field, code uint64) string
	mistakes func(f *Field) []Mistake
	// strict refuses a value outside the bounds, where others clamp it.
	strict bool
}

var descriptors = map[string]*descriptor{}

func register(name string, d descriptor) { descriptors[name] = &d }

// Content is what a field's values are.
type Content uint8

// The contents.
const (
	Nothing  Content = iota // a group, or alignment
	Reals                   // a Step of 0 means a float
	Integers                // the Coding of these, of Booleans and of Flags is an [Integer]
	Booleans
	Flags // a mask
	Rotations
	Text
	Bytes
)

// Takes tells whether the field's type has a key of its own.
func (f *Field) Takes(key string) bool { return slices.Contains(f.descriptor.keys, key) }

// A Call names the functions of an exported runtime that turn a value into its
// code and back. Each takes the Constants next, and Encode then its own. All
// are spelled alike in every language.
type Call struct {
	Encode, Decode             string
	Constants, EncodeConstants []string
	// Strict refuses a value beyond ±Field.Max, and Any takes NaN and the infinities.
	Strict, Any bool
}

// Call returns how exported code converts a field of Reals or Rotations. It has
// no names if that cannot be done.
func (f *Field) Call() (call Call) {
	if f.descriptor.call != nil {
		call = f.descriptor.call(f)
	}
	call.Strict, call.Any = f.descriptor.strict && f.Period == 0, f.Step == 0
	return call
}

// literals spells numbers so that every language reads the same float64s.
func literals(values ...float64) (texts []string) {
	for _, v := range values {
		if math.Abs(v) < 1e15 && v == math.Trunc(v) {
			texts = append(texts, strconv.FormatInt(int64(v), 10))
		} else {
			texts = append(texts, strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
	return texts
}

// A Stage is one line of a writer's arithmetic. If it works out a number, it
// reads "Text = Result, Then".
type Stage struct{ Name, Text, Result, Then string }

func stage(name, format string, args ...any) []Stage {
	return []Stage{{Name: name, Text: fmt.Sprintf(format, args...)}}
}

func scaling(result float64, then, format string, args ...any) []Stage {
	return []Stage{{"scale", fmt.Sprintf(format, args...), fmt.Sprintf("%.2f", result), then}}
}

// Writing tells in words how a value within bounds, spelled as number, became its code.
func (f *Field) Writing(v float64, number string, code uint64) []Stage {
	if f.descriptor.writing == nil {
		return nil
	}
	return f.descriptor.writing(f, v, number, code)
}

// Reading tells in words how a code becomes a value, up to that value.
func (f *Field) Reading(code uint64) string {
	if f.descriptor.reading == nil {
		return ""
	}
	return f.descriptor.reading(f, code)
}

// addend spells a number after the sign that adds it.
func addend(v float64) string {
	if math.Signbit(v) {
		return fmt.Sprintf("− %.7g", -v)
	}
	return fmt.Sprintf("+ %.7g", v)
}

// A Mistake is another reading of a field, which the sender may really have used.
type Mistake struct {
	// Kind is "dialect" where the bits are arranged otherwise, and "sign" or
	// "float" where the same code has another value.
	Kind string
	// Claim completes "x is".
	Claim string
	// Keys are the edits of the field, with only its key as their Path.
	Keys []Edit
}

// Mistakes returns the readings that are often confused with the field's own.
func (f *Field) Mistakes() []Mistake {
	if f.descriptor.mistakes == nil {
		return nil
	}
	return f.descriptor.mistakes(f)
}

// setBits gives a field a fixed width in which every code is valid.
func (f *Field) setBits(bits int) { f.Bits, f.Top = bits, ones(bits) }

// readBits takes the width from the `bits` key, and offers it to a slider.
func readBits(k *keys, f *Field, most int64) {
	f.setBits(int(k.whole("bits", 1, most)))
	f.Params = append(f.Params, Param{
		Key: "bits", Value: float64(f.Bits), Min: 1, Max: float64(min(most, 32)), Whole: true,
	})
}

// setGrid describes evenly spaced values that are rounded to the nearest.
func (f *Field) setGrid(lo, hi, step float64) {
	f.Min, f.Max, f.Step, f.WorstError = lo, hi, step, step/2
}

func ones(bits int) uint64 { return 1<<uint(bits) - 1 }
