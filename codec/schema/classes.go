package schema

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// This file reads the key `classes`, and has the arithmetic that both ends share.

// A Class is one way to send a code: a prefix, and then a number of Bits that
// counts from Base plus Min. A quaternion has one such number for each of its
// three parts. The encoder takes the first class of a field that holds the code.
type Class struct {
	Prefix string // of 0s and 1s, in wire order
	Base   Base
	Min    int64
	Bits   int
	// Whole marks the last class, in which the code follows as it is.
	Whole bool

	prefix [2]uint64 // by bit order
}

// A Base is what a class counts from.
type Base uint8

// The bases.
const (
	NoBase         Base = iota
	BasePrevious        // the field's last code in this packet, or before the first its highest
	BaseBaseline        // the entity's code in the baseline
	BasePrediction      // that code, moved on as it moved from the baseline's own baseline
)

var baseNames = [...]string{"", "previous", "baseline", "prediction"}

// String returns the word for the base in a schema.
func (b Base) String() string { return baseNames[b] }

// String returns the class as a schema spells it, without its prefix.
func (c Class) String() string {
	switch {
	case c.Whole:
		return wholeClass
	case c.Bits == 0:
		return strings.TrimSpace(fmt.Sprint(c.Base, " ", c.Min))
	}
	return strings.TrimSpace(fmt.Sprintf("%s %d..%d", c.Base, c.Min, c.Min+1<<c.Bits-1))
}

const (
	wholeClass = "whole"
	classForm  = `write classes as {"0": 1, "10": baseline -8..7, "11": whole}`
	// A code with classes has at most maxClassBits, and a quaternion's part half as many.
	maxClassBits = 32
	maxPrefix    = 16 // bits
	maxClasses   = 256
)

func (c *checker) classes(k *keys, f *Field) {
	if !k.has("classes") {
		return
	}
	k.exclusive("classes", "const", "endian", "varint", "repeat", "until")
	pairs := k.pairs("classes", classForm)
	if len(pairs) > maxClasses {
		k.failf("classes", "classes is past the limit of %d", maxClasses)
		return
	}
	for _, pair := range pairs {
		class, problem := parseClass(pair.Key.Text, pair.Value.Text)
		if problem == "" {
			problem = refuseClass(f, class)
		}
		if problem != "" {
			k.keep(pair.Key.Errorf("the class %.20q %s", pair.Key.Text, problem))
			return
		}
		f.Classes = append(f.Classes, class)
	}
	if len(f.Classes) == 0 || !f.Classes[len(f.Classes)-1].Whole {
		k.failf("classes", "the last class must be whole, so that any value can be sent; %s", classForm)
	}
	c.keepClasses(k, f)
}

func (c *checker) keepClasses(k *keys, f *Field) {
	if f.width != nil || f.Shape == Number && f.Bits > maxClassBits || f.Quaternion.Bits > maxClassBits/2 {
		k.failf("bits", "a field with classes is past the limit of %d bits, or a quaternion of %d; narrow it", maxClassBits, maxClassBits/2)
	}
	f.classSlot, c.s.classed = len(c.s.classed), append(c.s.classed, f)
}

func parseClass(prefix, text string) (c Class, problem string) {
	if prefix == "" || len(prefix) > maxPrefix || strings.Trim(prefix, "01") != "" {
		return c, fmt.Sprintf("needs a prefix of 1 to %d zeros and ones; %s", maxPrefix, classForm)
	}
	c = Class{Prefix: prefix, Whole: text == wholeClass}
	for i, digit := range prefix {
		c.prefix[0] |= uint64(digit-'0') << i
		c.prefix[1] = c.prefix[1]<<1 | uint64(digit-'0')
	}
	if c.Whole {
		return c, ""
	}
	if word, rest, spaced := strings.Cut(text, " "); spaced && slices.Index(baseNames[:], word) > 0 {
		c.Base, text = Base(slices.Index(baseNames[:], word)), rest
	}
	from, to, ranged := strings.Cut(text, "..")
	if !ranged {
		to = from
	}
	low, lowOK := parseWhole(strings.TrimSpace(from))
	high, highOK := parseWhole(strings.TrimSpace(to))
	const reach = 1 << maxClassBits
	if !lowOK || !highOK || low > high || low < -reach || high > reach {
		return c, "is not whole, nor a number or a rising range after previous, baseline, prediction or nothing; " + classForm
	}
	c.Min, c.Bits = low, bits.Len64(uint64(high-low))
	if size := high - low + 1; size != 1<<c.Bits || c.Bits > maxClassBits {
		return c, fmt.Sprintf("holds %d numbers; make that a power of two, as in %d..%d", size, low, low+1<<min(c.Bits, maxClassBits)-1)
	}
	return c, ""
}

// refuseClass says why a class cannot follow those that the field has, or returns "".
func refuseClass(f *Field, c Class) (problem string) {
	for _, other := range f.Classes {
		if strings.HasPrefix(c.Prefix, other.Prefix) || strings.HasPrefix(other.Prefix, c.Prefix) {
			return fmt.Sprintf("cannot be told from %q; no prefix may begin another", other.Prefix)
		} else if other.Whole {
			return "comes after the whole one, so nothing would use it; move that to the end"
		}
	}
	switch {
	case c.Base >= BaseBaseline && f.Relative == nil:
		return "needs a baseline; add relative: {baseline: seq - baseline_age}"
	case c.Base == BasePrediction && f.Relative.Baseline != nil && !f.Relative.Baseline.perPacket():
		return "predicts, which needs one baseline for the whole packet; name it by fields outside the records"
	case c.Base == NoBase && !c.Whole && (c.Min < 0 || f.Shape == Rotation):
		return "needs a base, as it does not hold plain codes from 0 up; put previous, baseline or prediction before it"
	}
	return ""
}

// flagClasses gives a relative quaternion the classes that its bits and flag stand for.
func (c *checker) flagClasses(k *keys, f *Field) {
	r := f.Relative
	if !r.Flag || r.FromZero || r.Bits > maxClassBits || r.Baseline != nil && r.Last() || f.Swap {
		k.failf("relative", "a relative quaternion needs a numbered baseline and flag: true, since it is whole when its largest component changes")
		return
	}
	difference, _ := parseClass("1", Class{Base: BaseBaseline, Min: -1 << (r.Bits - 1), Bits: r.Bits}.String())
	whole, _ := parseClass("0", wholeClass)
	f.Classes = []Class{difference, whole}
	c.keepClasses(k, f)
}

// codeParts returns how many numbers a code is made of, and the modulus and the width of each.
func codeParts(f *Field) (n int, modulus int64, width int) {
	if f.Shape == Rotation {
		return 3, 1 << f.Quaternion.Bits, f.Quaternion.Bits
	}
	return 1, int64(f.Top) + 1, f.Bits
}

// ClassBits returns the bits that a code takes in one of the field's classes, with the prefix.
func (f *Field) ClassBits(c Class) int {
	if c.Whole {
		return len(c.Prefix) + f.Bits
	}
	n, _, _ := codeParts(f)
	return len(c.Prefix) + n*c.Bits
}

func wrapped(v, modulus int64) int64 {
	if uint64(v) < uint64(modulus) {
		return v
	} else if v < 0 && v >= -modulus {
		return v + modulus
	}
	return (v%modulus + modulus) % modulus
}

// Differences returns a code less a base, the short way round: one number, or
// three for a quaternion. Quaternions whose largest components differ have none.
func (f *Field) Differences(code, base uint64) (differences [3]int64, ok bool) {
	n, modulus, width := codeParts(f)
	for i := range n {
		shift := (n - 1 - i) * width
		d := wrapped(int64(code>>shift&ones(width))-int64(base>>shift&ones(width)), modulus)
		if differences[i] = d; 2*d >= modulus {
			differences[i] -= modulus
		}
	}
	return differences, code>>(n*width) == base>>(n*width)
}

// movedCode returns a base plus some differences.
func movedCode(f *Field, base uint64, differences [3]int64) uint64 {
	n, modulus, width := codeParts(f)
	code := base >> (n * width)
	for i := range n {
		code = code<<width | uint64(wrapped(int64(base>>((n-1-i)*width)&ones(width))+differences[i], modulus))
	}
	return code
}

// predict carries on the motion from an older code to a newer one, which took
// some packets, for some more.
func predict(f *Field, older, newer uint64, took, more int64) (uint64, bool) {
	differences, ok := f.Differences(newer, older)
	for i := 0; i < len(differences) && more != took; i++ {
		differences[i] = differences[i] * more / took
	}
	return movedCode(f, newer, differences), ok
}
