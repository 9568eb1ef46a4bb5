package schema

import (
	"fmt"
	"math"
	"strconv"

	"bitlens/codec"
)

func init() {
	register("fixed", descriptor{
		holds: Reals,
		keys:  []string{"bits", "step", "varint", "endian", "relative", "classes", "signed", "rounding", "arithmetic", "unit"},
		read: func(k *keys, f *Field) {
			k.exclusive("varint", "bits", "endian")
			unsigned := k.choice("signed", "true", "false") == 1
			if k.has("varint") {
				if f.Varint = readVarint(k, "varint", !unsigned); unsigned && f.Varint.Signed() {
					k.failf("signed", "that dialect of varint is signed; use leb128 or mirror, or remove signed")
				}
				f.setBits(64)
			} else {
				readBits(k, f, 64)
			}
			fixed := codec.Fixed{Step: k.positive("step"), Bits: f.Bits}
			f.Coding = fixed
			f.Params = append(f.Params, Param{Key: "step", Value: fixed.Step, Min: 1e-4, Max: 100})
			f.setGrid(fixed.Decode(1<<(f.Bits-1)), fixed.Decode(ones(f.Bits-1)), fixed.Step)
			readFixedDialect(k, f, unsigned)
			readUnit(k, f)
		},
		call: func(f *Field) Call {
			if d, ok := f.Coding.(fixedDialect); ok {
				constants := append(literals(f.Step, float64(f.Bits)), strconv.FormatBool(d.count.Signed), strconv.FormatBool(d.float32))
				return Call{Encode: "encodeFixedDialect", Decode: "decodeFixedDialect", Constants: constants, EncodeConstants: []string{strconv.Quote(d.rounding)}}
			}
			return Call{Encode: "encodeFixed", Decode: "decodeFixed", Constants: literals(f.Step, float64(f.Bits))}
		},
		writing: func(f *Field, v float64, number string, _ uint64) []Stage {
			then := "rounded"
			if d, ok := f.Coding.(fixedDialect); ok {
				then = fixedRoundings[d.rounding].words
			}
			if f.Min < 0 {
				then += ", in two's complement"
			}
			return scaling(v/f.Step, then, "%s / %.7g", number, f.Step)
		},
		reading: func(f *Field, code uint64) string {
			return fmt.Sprintf("%s × %.7g = ", Integer{Bits: f.Bits, Signed: f.Min < 0}.appendText(nil, code), f.Step)
		},
		mistakes: func(f *Field) []Mistake {
			if f.Varint != 0 {
				return otherVarints(f, "varint")
			} else if f.Min == 0 {
				return []Mistake{{"sign", "signed", []Edit{{"signed", "true"}}}}
			}
			return append(asFloat(f), Mistake{"sign", "counted up from its minimum, not signed", []Edit{
				{"type", "quantized"}, {"range", formatNumber(-f.Min)}, {"divisor", "2^bits"},
			}})
		},
	})
}

var fixedRoundings = map[string]struct {
	round func(float64) float64
	words string
}{
	"nearest": {func(v float64) float64 { return math.Floor(v + 0.5) }, "rounded"},
	"even":    {math.RoundToEven, "rounded, halves to even"},
	"down":    {math.Floor, "rounded down"},
	"zero":    {math.Trunc, "rounded toward zero"},
}

// A fixedDialect is a count of steps that is unsigned, or is worked out otherwise than by [codec.Fixed].
type fixedDialect struct {
	step     float64
	count    Integer
	rounding string
	float32  bool
}

func readFixedDialect(k *keys, f *Field, unsigned bool) {
	names := []string{"nearest", "even", "down", "zero"}
	d := fixedDialect{f.Step, Integer{Bits: f.Bits, Signed: !unsigned, Top: f.Top}, names[k.choice("rounding", names...)], k.choice("arithmetic", "float64", "float32") == 1}
	if !unsigned && d.rounding == names[0] && !d.float32 {
		return
	}
	if f.Coding = d; unsigned {
		f.Min, f.Max = 0, d.Decode(f.Top)
	}
	if d.rounding == "down" || d.rounding == "zero" {
		f.WorstError = f.Step
	}
}

func (d fixedDialect) Encode(v float64) (uint64, bool) {
	steps := v / d.step
	if d.float32 {
		steps = float64(float32(v) / float32(d.step))
	}
	return d.count.Encode(fixedRoundings[d.rounding].round(steps))
}

func (d fixedDialect) Decode(code uint64) float64 {
	if d.float32 {
		return float64(float32(d.count.Decode(code)) * float32(d.step))
	}
	return d.count.Decode(code) * d.step
}
