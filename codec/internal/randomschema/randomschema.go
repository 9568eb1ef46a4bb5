// Package randomschema writes seeded schemas that mix every part of the
// language, for property tests.
package randomschema

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// New returns the text of a valid schema. Its counts and sizes are small, so
// that a few hundred random bytes often decode without an error.
func New(seed uint64) []byte {
	g := generator{rng: rand.New(rand.NewPCG(seed, 1))}
	return fmt.Appendf(nil, "version: 1\nname: random%d\nbit_order: %s\npad_to: %s\nfields: %s\n",
		seed, g.pick("lsb", "msb"), g.pick("8", "8", "32"), g.members(0))
}

type generator struct {
	rng   *rand.Rand
	names int
}

func (g *generator) pick(words ...string) string { return words[g.rng.IntN(len(words))] }

func (g *generator) between(lo, hi int) int { return lo + g.rng.IntN(hi-lo+1) }

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("f", g.names)
}

// members returns a list of fields, the first of which the others depend on.
func (g *generator) members(depth int) string {
	key, mask := g.name(), g.name()
	fields := []string{
		fmt.Sprintf("{name: %s, type: uint, bits: 2}", key),
		fmt.Sprintf("{name: %s, type: mask, bits: 8}", mask),
	}
	for bit := range g.between(1, 5) {
		keys := g.leaf(key)
		if depth < 2 && g.rng.IntN(4) == 0 {
			keys = g.group(key, depth+1)
		}
		switch g.rng.IntN(10) {
		case 0:
			keys += ", optional: true"
		case 1:
			keys += fmt.Sprint(", mask_bit: ", bit)
		case 2:
			keys += fmt.Sprintf(", if: %q", fmt.Sprintf(g.pick("%[1]s & 2 != 0", "!%[1]s || %[1]s > 2", "-%[1]s %% 2 == -1"), key))
		case 3:
			keys += fmt.Sprintf(", repeat: %q", g.pick("2", key+" >> 1", key+" + 0"))
		case 4:
			count := g.name()
			fields = append(fields, fmt.Sprintf("{name: %s, type: uint, bits: 2}", count))
			keys += ", repeat: " + count
		case 5:
			fields = append(fields, fmt.Sprintf("{name: %s, type: align, bits: %s}", g.name(), g.pick("4", "8")))
		case 6:
			fields = append(fields, fmt.Sprintf("{name: %s, type: computed, value: \"%s<<3 | 5 - ^%[2]s * 7 / 2\"}", g.name(), key))
		}
		fields = append(fields, fmt.Sprintf("{name: %s, %s}", g.name(), keys))
	}
	return "[" + strings.Join(fields, ", ") + "]"
}

func (g *generator) group(key string, depth int) string {
	switch g.rng.IntN(4) {
	case 0:
		return fmt.Sprintf("switch: %s, cases: [{value: [0, 2], fields: %s}, {value: 1, fields: []}], default: %s",
			key, g.members(depth), g.members(depth))
	case 1:
		return fmt.Sprintf("size: %s + 4, fields: [{name: %s, type: int, bits: 11}, {name: %s, type: uint, bits: 9, repeat: end}]",
			key, g.name(), g.name())
	}
	return "fields: " + g.members(depth)
}

func (g *generator) leaf(key string) string {
	varint := g.pick("leb128", "zigzag", "mirror", "teeworlds")
	return g.pick(
		fmt.Sprintf("type: %s, bits: %d", g.pick("uint", "int"), g.between(1, 64)),
		fmt.Sprintf("type: %s, bits: %d, endian: %s", g.pick("uint", "int"), 8*g.between(1, 8), g.pick("big", "little")),
		"type: int, min: -100, max: 155",
		"type: uint, bits: 2, enum: [idle, walk, run]",
		"type: bool",
		"type: float, bits: "+g.pick("16", "32", "64"),
		fmt.Sprintf("type: quantized, bits: %d, range: %g", g.between(1, 32), float64(g.between(1, 4000))/4),
		fmt.Sprintf("type: quantized, bits: %d, range: 20, exact_zero: true", g.between(8, 32)),
		fmt.Sprintf("type: quantized, bits: %d, min: -3.3, max: 70.1, rounding: %s, arithmetic: %s, divisor: %s", g.between(1, 18),
			g.pick("nearest", "down", "even"), g.pick("float32", "float64"), g.pick("2^bits", "2^bits-1")),
		"type: quantized, min: 0, max: 10, resolution: 0.01",
		fmt.Sprintf("type: fixed, bits: %d, step: %s", g.between(1, 40), g.pick("1", "0.1", "0.03125")),
		"type: fixed, step: 0.1, varint: "+varint,
		fmt.Sprint("type: angle, bits: ", g.between(1, 32)),
		g.pick("type: split_decimal", "type: signed_decimal", "type: signed_decimal, wrap: 360"),
		fmt.Sprintf("type: quaternion, bits: %d, dialect: %s", g.between(2, 20), g.pick("mirror", "unity")),
		"type: varint, dialect: "+varint+g.pick("", ", signed: true"),
		g.pick("type: bytes, size: "+key+" + 1", "type: string, size: 3", "type: string, size: 4, terminator: 0"),
	)
}
