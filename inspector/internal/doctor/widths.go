package doctor

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/english"
)

// A width is a number of bits that one field has, or several share.
type width struct {
	schema *schema.Schema
	fields []*schema.Field
	key    string
	bits   int
}

func widthsOf(s *schema.Schema, sets [][]*schema.Field) (list []width) {
	for _, fields := range sets {
		f := fields[0]
		switch {
		case f.Shape == schema.Rotation:
			list = append(list, width{s, fields, "bits", f.Quaternion.Bits})
		case f.Varint == 0 && f.Takes("bits"):
			list = append(list, width{s, fields, "bits", f.Bits})
		}
		differs := func(g *schema.Field) bool { return g.Relative == nil || g.Relative.Bits != f.Relative.Bits }
		if !slices.ContainsFunc(fields, differs) {
			list = append(list, width{s, fields, "relative.bits", f.Relative.Bits})
		}
	}
	return list
}

// by returns the change that adds to the width, if its type may have the result.
func (w width) by(more int) (change, bool) {
	f, bits := w.fields[0], w.bits+more
	refuses := func(p schema.Param) bool {
		return p.Key == w.key && p.Choices != nil && !slices.Contains(p.Choices, float64(bits))
	}
	if bits < 1 || bits > 64 || slices.ContainsFunc(f.Params, refuses) || f.Holds == schema.Booleans && bits%8 != 0 && bits != 1 {
		return change{}, false
	}
	claim := fmt.Sprintf("%s %s wide, not %d", subject(w.schema, w.fields), english.Count(bits, "bit"), w.bits)
	if w.key == "relative.bits" {
		claim = fmt.Sprintf("the differences of %s are %s wide, not %d", names(w.schema, w.fields), english.Count(bits, "bit"), w.bits)
	} else if f.Shape == schema.Rotation {
		claim = fmt.Sprintf("the components of %s are %s wide, not %d", names(w.schema, w.fields), english.Count(bits, "bit"), w.bits)
	}
	key, value := w.key, strconv.Itoa(bits)
	if n, ok := f.Coding.(schema.Integer); ok && n.Offset != 0 && key == "bits" { // setting bits would drop the min
		key, value = "max", strconv.FormatFloat(f.Min+math.Exp2(float64(bits))-1, 'f', 0, 64)
	}
	c := set(w.schema, w.fields, key, value, claim)
	c.size += max(more, -more)
	return c, true
}

// resizes makes each width narrower and wider by each amount.
func resizes(widths []width, amounts ...int) (list []change) {
	for _, amount := range amounts {
		for _, w := range widths {
			for _, more := range []int{-amount, amount} {
				if c, ok := w.by(more); ok {
					list = append(list, c)
				}
			}
		}
	}
	return list
}

// wordSizes takes one of a language's number types for another, such as a short for an int.
func wordSizes(widths []width) (list []change) {
	for _, w := range widths {
		words := []int{8, 16, 32, 64}
		if w.fields[0].Holds == schema.Booleans {
			words = []int{1, 8, 32}
		}
		i := slices.Index(words, w.bits)
		if i < 0 {
			continue
		}
		for _, bits := range words[max(0, i-1):min(len(words), i+2)] {
			if c, ok := w.by(bits - w.bits); ok && bits != w.bits {
				list = append(list, c)
			}
		}
	}
	return list
}

// trades moves bits from one width to another of the same record, so that
// every packet keeps its length. It takes the pairs that are neighbours, or the others.
func trades(widths []width, neighbours bool, amounts ...int) (list []change) {
	for _, amount := range amounts {
		for _, a := range widths {
			for _, b := range widths {
				gap := b.fields[0].Index - a.fields[len(a.fields)-1].Index
				if gap < 1 || (gap == 1) != neighbours || !a.tradesWith(b) {
					continue
				}
				for _, more := range []int{-amount, amount} {
					gains, ok := a.by(more)
					if loses, also := b.by(-more); ok && also {
						list = append(list, gains.and(loses))
					}
				}
			}
		}
	}
	return list
}

func (w width) tradesWith(other width) bool {
	f, g := w.fields[0], other.fields[0]
	return len(w.fields) == len(other.fields) && w.key == other.key && f.Parent == g.Parent && f.Case == g.Case && f.Shape == g.Shape
}
