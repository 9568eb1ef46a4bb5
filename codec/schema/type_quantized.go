package schema

import (
	"fmt"
	"strconv"

	"bitlens/codec"
)

var roundings = []string{codec.Nearest: "nearest", codec.Down: "down", codec.Even: "even"}

func init() {
	register("quantized", descriptor{
		holds: Reals,
		keys: []string{
			"bits", "range", "min", "max", "exact_zero", "resolution",
			"rounding", "arithmetic", "divisor", "endian", "relative", "classes", "unit",
		},
		read: readQuantized,
		call: func(f *Field) Call {
			q := f.quantizer
			c := Call{Encode: "quantize", Decode: "dequantize", Constants: literals(q.Min, q.Max, q.Steps)}
			if q.Float32 {
				c.Decode = "dequantize32"
			}
			if q.Float32 || q.Rounding != codec.Nearest || float64(q.Top) != q.Steps {
				c.Encode = "quantizeDialect"
				c.EncodeConstants = append(literals(float64(q.Top)), strconv.Quote(roundings[q.Rounding]), strconv.FormatBool(q.Float32))
			}
			return c
		},
		writing: func(f *Field, v float64, number string, _ uint64) []Stage {
			q := f.quantizer
			rounded := []string{"rounded", "rounded down", "rounded, halves to even"}[q.Rounding]
			return scaling((v-q.Min)/(q.Max-q.Min)*q.Steps, rounded, "(%s %s) / %.7g × %.0f", number, addend(-q.Min), q.Max-q.Min, q.Steps)
		},
		reading: func(f *Field, code uint64) string {
			return fmt.Sprintf("%d / %.0f × %.7g %s = ", code, f.quantizer.Steps, f.Max-f.Min, addend(f.Min))
		},
		mistakes: func(f *Field) []Mistake {
			if f.Min != -f.Max {
				return asFloat(f)
			}
			return append(asFloat(f), Mistake{"sign", "signed, not counted up from its minimum", []Edit{{"type", "fixed"}, {"step", formatNumber(f.Step)}}})
		},
	})
}

func readQuantized(k *keys, f *Field) {
	lo, hi, bounds := readBounds(k)
	q := readSpacing(k, f, lo, hi)
	q.Rounding = codec.Rounding(k.choice("rounding", roundings...))
	if k.has("arithmetic") {
		q.Float32 = k.choice("arithmetic", "float64", "float32") == 1
	}
	if q.Float32 && float32(lo) == float32(hi) {
		k.failf("max", "min and max are the same number in float32; move them apart")
	}
	f.Coding, f.quantizer, f.Bits, f.Top = q, q, q.Bits, q.Top
	f.Params = append(f.Params, bounds...)
	f.setGrid(lo, hi, q.Step())
	readUnit(k, f)
	if q.Rounding == codec.Down || float64(q.Top) < q.Steps {
		f.WorstError = f.Step
	}
}

func readBounds(k *keys) (lo, hi float64, params []Param) {
	k.exclusive("range", "min", "max")
	if !k.has("min") && !k.has("max") {
		if !k.has("range") {
			k.failf("range", "a quantized field needs bounds; add range: 100 for ±100, or min and max")
		}
		r := k.positive("range")
		return -r, r, []Param{{Key: "range", Value: r, Min: 0.1, Max: 1e4}}
	}
	lo, hi = k.number("min"), k.number("max")
	if hi-lo < 1/largestNumber {
		k.failf("max", "max is %g; it must be above min, which is %g", hi, lo)
	}
	return lo, hi, []Param{{Key: "min", Value: lo, Min: -1e4, Max: 1e4}, {Key: "max", Value: hi, Min: -1e4, Max: 1e4}}
}

func readSpacing(k *keys, f *Field, lo, hi float64) *codec.Quantizer {
	exactZero, powerOfTwo := k.flag("exact_zero"), k.choice("divisor", "2^bits-1", "2^bits") == 1
	if k.has("resolution") {
		k.exclusive("resolution", "bits", "divisor", "exact_zero")
		resolution := k.positive("resolution")
		q := codec.QuantizeByResolution(lo, hi, resolution)
		if q.Bits > 32 || q.Bits < 1 {
			k.failf("resolution", "resolution is %g, which needs over 32 bits; make it coarser or the range smaller", resolution)
		}
		f.Params = append(f.Params, Param{Key: "resolution", Value: resolution, Min: 1e-4, Max: 100})
		return q
	}
	readBits(k, f, 32)
	q := codec.Quantize(lo, hi, f.Bits)
	switch {
	case exactZero && powerOfTwo:
		k.exclusive("exact_zero", "divisor")
	case exactZero && lo != -hi:
		k.failf("exact_zero", "exact_zero needs symmetric bounds; use range in place of min and max")
	case exactZero && f.Bits < 2:
		k.failf("bits", "bits is 1; exact_zero needs 2 or more")
	case exactZero:
		f.Params[0].Min = 2
		return q.ExactZero()
	case powerOfTwo:
		return q.PowerOfTwo()
	}
	return q
}
