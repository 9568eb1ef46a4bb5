package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"bitlens/codec/schema"
)

// An exchange is a request to a driver in testdata/drivers, and the answer that
// package schema gives. A request is a layout's name, a verb and values. Values
// are words: { name value }, [ items ], and a letter before an integer (i), a
// float's bits (n), a bool (b), a string's code units (s) or bytes (x).
type exchange struct{ request, answer string }

// A value is a field's place in a packet: a list, a record or a leaf.
type value struct {
	field    *schema.Field
	kind     schema.Kind
	code     uint64
	number   float64
	rotation [4]float64
	data     []byte
	children []*value
}

// valueOf returns the values of a packet, and how many more were unresolved.
func valueOf(s *schema.Schema, p *schema.Packet) (root *value, unresolved int) {
	root = &value{field: s.Root, kind: schema.Record}
	byEntry := map[int]*value{-1: root}
	for i := range p.Entries {
		e := &p.Entries[i]
		if e.Kind == schema.Unresolved {
			unresolved++
		}
		if e.Kind != schema.Value && e.Kind != schema.List && e.Kind != schema.Record {
			continue
		}
		v := &value{field: e.Field, kind: e.Kind, code: e.Code, number: e.Number}
		if e.Kind == schema.Value && e.Field.Shape == schema.Data {
			v.data = slices.Clone(p.Bytes(e))
		} else if e.Field.Shape == schema.Rotation {
			v.rotation = e.Field.Quaternion.Decode(e.Code)
		}
		byEntry[i], byEntry[e.Parent].children = v, append(byEntry[e.Parent].children, v)
	}
	return root, unresolved
}

func realWord(v float64) string {
	if math.IsNaN(v) {
		return "n7ff8000000000000"
	}
	return fmt.Sprintf("n%016x", math.Float64bits(v))
}

// spell writes a value as the driver of g's language does.
func (v *value) spell(g *generator) string {
	f, text := v.field, ""
	n, integer := f.Coding.(schema.Integer)
	switch {
	case v.kind == schema.Record:
		for _, member := range v.children {
			text += g.of(member.field).name + " " + member.spell(g) + " "
		}
		return "{ " + text + "}"
	case v.kind == schema.List:
		for _, item := range v.children {
			text += item.spell(g) + " "
		}
		return "[ " + text + "]"
	case f.Shape == schema.Rotation:
		for _, c := range v.rotation {
			text += realWord(c) + " "
		}
		return "[ " + text + "]"
	case f.Shape == schema.Data:
		return spellData(g, f, v.data)
	case f.Holds == schema.Booleans:
		return fmt.Sprint("b", v.code != 0)
	case !integer:
		return realWord(v.number)
	case g.doubles && g.of(f).size != big:
		return realWord(n.Decode(v.code))
	case n.Signed || n.Offset != 0:
		return fmt.Sprint("i", n.Int(v.code))
	}
	return fmt.Sprint("i", v.code)
}

func spellData(g *generator, f *schema.Field, data []byte) string {
	switch {
	case f.Holds == schema.Bytes && (g.name == "go" || g.name == "cpp"): // which cannot be told from a list of uint8
		text := "[ "
		for _, b := range data {
			text += fmt.Sprintf("i%d ", b)
		}
		return text + "]"
	case f.Holds == schema.Bytes:
		return fmt.Sprintf("x%x", data)
	case g.name == "go" || g.name == "cpp":
		return fmt.Sprintf("s%x", data)
	}
	units := utf16.Encode([]rune(string(data)))
	if !utf8.Valid(data) {
		units = nil
		for _, b := range data {
			units = append(units, uint16(b)+0xdc00*uint16(b>>7))
		}
	}
	text := "s"
	for _, unit := range units {
		text += fmt.Sprintf("%04x", unit)
	}
	return text
}

// decodes asks for each packet of the flow, whole and cut.
func (l *layout) decodes(g *generator) (exchanges []exchange) {
	var history schema.History
	for _, data := range l.withCuts() {
		var p schema.Packet
		answer := "error"
		if l.schema.Decode(&p, data) == nil && history.Resolve(&p) == nil {
			root, unresolved := valueOf(l.schema, &p)
			answer = root.spell(g)
			if count := fmt.Sprint(g.spell.memberName("unresolved"), " i", unresolved); unresolved > 0 {
				if g.doubles {
					count = "unresolved " + realWord(float64(unresolved))
				}
				answer = strings.TrimSuffix(answer, "}") + count + " }"
			}
		}
		exchanges = append(exchanges, exchange{fmt.Sprintf("%s decode x%x", l.name, data), answer})
	}
	return exchanges
}

// encodes asks for the values of each packet, moved to where rounding is
// decided, and again with something wrong in them.
func (l *layout) encodes(g *generator) (exchanges []exchange) {
	var received, sent schema.History
	rng := rand.New(rand.NewPCG(7, 8))
	for _, data := range l.packets {
		var decoded schema.Packet
		if l.schema.Decode(&decoded, data) != nil || received.Resolve(&decoded) != nil {
			continue
		}
		for _, faults := range []float64{0.1, 0, 0} {
			root, _ := valueOf(l.schema, &decoded)
			root.disturb(g, rng, faults)
			var p schema.Packet
			answer, fits := "error", root.addMembers(&p)
			written, err := l.schema.Encode(&p, &sent)
			var echo schema.Packet
			_ = l.schema.Decode(&echo, written) // a failure would show as a difference later
			// Exported code refuses a missing group or list, where package schema takes it as empty.
			if fits && err == nil && containers(&echo) <= containers(&p) {
				answer, _ = fmt.Sprintf("x%x", written), sent.Resolve(&echo)
			}
			exchanges = append(exchanges, exchange{l.name + " encode " + root.spell(g), answer})
		}
	}
	return exchanges
}

func containers(p *schema.Packet) (n int) {
	for _, e := range p.Entries {
		if e.Kind == schema.List || e.Kind == schema.Record && e.Field.Repeat == nil {
			n++
		}
	}
	return n
}

// disturb changes the values in a record or a list. Each goes wrong with a probability of faults.
func (v *value) disturb(g *generator, rng *rand.Rand, faults float64) {
	v.children = slices.DeleteFunc(v.children, func(c *value) bool {
		f := c.field
		return f.Derived() && !f.Optional && f.Mask == nil && rng.IntN(2) == 0 ||
			g.of(f).nullable() && f.Repeat == nil && c.kind == schema.Value && !f.Derived() && rng.Float64() < faults
	})
	if v.kind == schema.List && len(v.children) > 0 && rng.Float64() < faults {
		v.children = v.children[1:]
	}
	for _, c := range v.children {
		switch f := c.field; {
		case c.kind != schema.Value:
			c.disturb(g, rng, faults)
		case f.Holds == schema.Reals:
			c.number = awkward(f, c.number, rng, faults)
		case f.Holds == schema.Rotations:
			c.rotation = randomRotation(rng)
		case f.Holds == schema.Text && len(c.data) >= 9 && rng.IntN(2) == 0:
			c.data = append([]byte("é位🙂"), strings.Repeat("a", len(c.data)-9)...)
		case f.Shape == schema.Data && rng.Float64() < faults:
			c.data = append(c.data, 0)
		case g.of(f).valueType().integerName() == "uint8" && f.Max < 255 && !f.Derived() && rng.Float64() < faults:
			c.code = f.Top + 1
		}
	}
}

// awkward returns a number at or next to a half step from v, a whole step, or far away.
func awkward(f *schema.Field, v float64, rng *rand.Rand, faults float64) float64 {
	step := f.Step
	if f.Type == "float" {
		code, _ := f.Coding.Encode(v)
		if step = f.Coding.Decode(code+1) - v; math.IsNaN(step) { // the bits of a NaN differ between languages
			return []float64{math.Inf(1), math.Inf(-1), 1e300, -1e5, 0}[rng.IntN(5)]
		}
	} else if rng.Float64() < faults {
		return []float64{math.NaN(), math.Inf(1), 1e30}[rng.IntN(3)]
	}
	if rng.IntN(10) == 0 && (f.Period != 0 || !strings.HasSuffix(f.Type, "decimal")) {
		return v * -2.5
	}
	v += step * []float64{0.5, 0.5, -0.5, 0}[rng.IntN(4)]
	return []float64{v, math.Nextafter(v, math.Inf(1)), math.Nextafter(v, math.Inf(-1))}[rng.IntN(3)]
}

func randomRotation(rng *rand.Rand) [4]float64 {
	if rng.IntN(4) == 0 {
		return [][4]float64{{0, 0, 0, 1}, {0.5, -0.5, 0.5, 0.5}, {-math.Sqrt2 / 2, math.Sqrt2 / 2, 0, 0}}[rng.IntN(3)]
	}
	x, y, z, w := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
	length := math.Sqrt(x*x + y*y + z*z + w*w)
	return [4]float64{x / length, y / length, z / length, w / length}
}

// addMembers builds a packet, and tells whether its numbers are ones that encoding must take.
func (v *value) addMembers(p *schema.Packet) (fits bool) {
	fits = true
	for _, c := range v.children {
		switch f := c.field; {
		case c.kind != schema.Value:
			if c.kind == schema.List {
				p.BeginList(f)
			} else {
				p.Begin(f)
			}
			fits = c.addMembers(p) && fits
			p.End()
		case f.Shape == schema.Data:
			p.AddBytes(f, c.data)
		case f.Shape == schema.Rotation:
			code, _ := f.Quaternion.Encode(c.rotation)
			p.AddCode(f, code)
		case f.Holds == schema.Reals:
			clamped, finite := p.Add(f, c.number), math.Abs(c.number) <= math.MaxFloat64
			fits = fits && (finite || f.Type == "float") && (!clamped || !strings.HasSuffix(f.Type, "decimal"))
		default:
			p.AddCode(f, c.code)
		}
	}
	return fits
}
