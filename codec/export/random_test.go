package export

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"bitlens/codec/schema"
)

// randomExpressions returns a schema that computes with every operator, on integers of every size.
func randomExpressions(seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 3))
	pick := func(words string) string { all := strings.Fields(words); return all[rng.IntN(len(all))] }
	var expression func(depth int) string
	expression = func(depth int) string {
		switch n := rng.IntN(12); {
		case depth == 0:
			return pick("a a a b b b c c d e f 0 1 3 -1 40 0x7fffffff 0x8000000000000000")
		case n == 0:
			return pick("- ^ !") + "(" + expression(depth-1) + ")"
		case n == 1:
			return "(" + expression(depth-1) + pick("<< >>") + pick("a 3 31 40 63") + ")"
		case n == 2:
			return "(" + expression(depth-1) + pick("/ %") + " " + pick("7 -1 (b|1) (e|1) (a+b)") + ")"
		}
		return "(" + expression(depth-1) + " " + pick("+ - * & | ^ &^ + - * & | ^ &^ == != < <= > >= && ||") + " " + expression(rng.IntN(depth)) + ")"
	}
	text := fmt.Sprintf(`name: expressions%d
fields:
  - {name: a, type: uint, bits: 4}
  - {name: b, type: int, bits: 9}
  - {name: c, type: uint, bits: 32}
  - {name: d, type: int, bits: 45}
  - {name: e, type: uint, bits: 64}
  - {name: f, type: computed, value: b * a - 3}
`, seed)
	for i := range 40 {
		text += fmt.Sprintf("  - {name: v%d, type: computed, value: %q}\n", i, expression(1+i%3))
	}
	return text + "  - {name: last, type: bool, if: v1 > v2}\n"
}

// A tangler writes schemas that pile presence, repeats, counts and differences on the same fields.
type tangler struct {
	rng   *rand.Rand
	names int
}

func randomTangle(seed uint64) string {
	for g := (tangler{rng: rand.New(rand.NewPCG(seed, 4))}); ; {
		text := fmt.Sprintf("name: tangle%d\nbit_order: %s\nfields: [{name: seq, type: uint, bits: 8}, {name: baseline_age, type: uint, bits: 2}, %s]",
			seed, g.pick("lsb", "msb"), g.members(nil, 0))
		if _, err := schema.Parse("tangle.yaml", []byte(text)); err == nil {
			return text
		}
	}
}

func (g *tangler) pick(choices ...string) string { return choices[g.rng.IntN(len(choices))] }

// members returns fields that may depend on any of the earlier integers in known.
func (g *tangler) members(known []string, depth int) string {
	var fields []string
	masked := false
	for range 2 + g.rng.IntN(4) {
		g.names++
		name, earlier := fmt.Sprint("f", g.names), g.pick(append(known, "2")...)
		keys, integer := g.kind(known, earlier, depth)
		for _, modifier := range []string{"optional: true", "if: " + earlier + " != 1", "repeat: " + earlier, fmt.Sprint("mask_bit: ", g.rng.IntN(3))} {
			repeats := strings.HasPrefix(modifier, "repeat")
			if g.rng.IntN(5) == 0 && (masked || !strings.HasPrefix(modifier, "mask")) && (!repeats || !strings.HasPrefix(keys, "relative")) {
				keys, integer = keys+", "+modifier, integer && !repeats
			}
		}
		if integer {
			known, masked = append(known[:len(known):len(known)], name), masked || strings.HasPrefix(keys, "type: mask")
		}
		fields = append(fields, fmt.Sprintf("{name: %s, %s}", name, keys))
	}
	return strings.Join(fields, ", ")
}

func (g *tangler) kind(known []string, earlier string, depth int) (keys string, integer bool) {
	switch n := g.rng.IntN(10); {
	case n < 4:
		return g.pick("type: mask, bits: 3", "type: mask, bits: 3", "type: uint, bits: 2", "type: uint, min: 1, max: 4",
			"type: bool", "type: varint", "type: uint, bits: 3, const: 2"), true
	case n < 7 || depth == 2:
		return g.pick("type: bytes, size: "+earlier, "type: string, terminator: 0, size: "+earlier, "type: float, bits: 64", "type: quaternion",
			"relative: {baseline: seq - baseline_age, bits: 4, flag: true}, type: fixed, step: 0.5, bits: "+g.pick("6", "60")), false
	case n == 7:
		return fmt.Sprintf("switch: %s, cases: [{value: 1, fields: [%s]}], default: [%s]", earlier, g.members(known, depth+1), g.members(known, depth+1)), false
	case n == 8:
		return "size: " + earlier + ", fields: [{name: filler, type: uint, bits: 8, repeat: end}]", false
	}
	return "fields: [" + g.members(known, depth+1) + "]", false
}
