package tune

import (
	"cmp"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/decimal"
)

// A variable is a field that the search may change, and the grids it can be given.
type variable struct {
	schema *schema.Schema
	field  *schema.Field
	column scenes.Column
	seen   extent
	values extent // with headroom
	kept   kept
	gate   int // in its quantity
	// goal is on the field's own error, and infinite if there is none. limit is that, eased if it is out of reach.
	goal, limit float64

	widths []int // that it may have, in rising order
	grids  map[choice]*grid
}

// A choice is one setting of a variable.
type choice struct {
	width   int // index in widths
	variant int // index in variantDigits
}

// variantDigits are how finely a grid's bounds or step are fitted, tidiest
// first. Each puts the codes in other places, so any of them may be cheapest.
var variantDigits = [...]int{3, 4, 6}

// A grid is the values that a field can hold.
type grid struct {
	edits []schema.Edit
	field *schema.Field // after the edits
}

// findWidths lists the widths that the schema accepts for the field. Trying one
// means parsing the schema, so where two neighbours pass, those between the ends are taken on trust.
func (v *variable) findWidths() {
	v.grids = map[choice]*grid{}
	most := 32
	if p, ok := v.param("bits"); ok && v.field.Shape == schema.Rotation {
		most = int(p.Max)
	}
	for bits, neighbours := 1, 0; bits <= most; bits++ {
		_, ok := v.gridEdits(bits, 0)
		if ok = ok && (v.kept&keptBits == 0 || bits == v.width()) && (neighbours >= 2 || v.newGrid(bits, 0) != nil); ok {
			v.widths, neighbours = append(v.widths, bits), neighbours+1
		} else {
			neighbours = 0
		}
	}
	if v.widths == nil {
		v.widths, v.kept = []int{v.width()}, v.kept|keptGrid
	}
}

// width is what the field's key `bits` says, or would.
func (v *variable) width() int {
	if v.field.Shape == schema.Rotation {
		return v.field.Quaternion.Bits
	}
	return v.field.Bits
}

// grid falls back on the field as it was given.
func (v *variable) grid(c choice) *grid {
	if v.grids[c] == nil && v.kept&keptGrid != keptGrid {
		v.grids[c] = v.newGrid(v.widths[c.width], c.variant)
	}
	if v.grids[c] == nil {
		v.grids[c] = &grid{field: v.field}
	}
	return v.grids[c]
}

// in returns the variable's field in an edit of the schema.
func (v *variable) in(s *schema.Schema) *schema.Field {
	return s.Fields[slices.IndexFunc(s.Fields, func(f *schema.Field) bool { return f.Path == v.field.Path })]
}

// threshold returns the one that a layout gives the variable.
func (v *variable) threshold(l layout) float64 {
	if v.tunesThreshold() {
		return l.thresholds[v.gate]
	}
	return v.field.Threshold
}

// newGrid returns nil if the field cannot have that width.
func (v *variable) newGrid(bits, variant int) *grid {
	edits, ok := v.gridEdits(bits, variant)
	if !ok {
		return nil
	}
	edited, err := v.schema.Apply(edits...)
	if err != nil {
		return nil
	}
	return &grid{edits: edits, field: edited.Fields[v.field.Index]}
}

func (v *variable) gridEdits(bits, variant int) ([]schema.Edit, bool) {
	digits := variantDigits[variant]
	switch f := v.field; {
	case f.Holds != schema.Reals && f.Holds != schema.Rotations:
		return nil, false
	case f.Takes("range"):
		return v.quantized(bits, digits)
	case f.Takes("step"):
		return v.fixed(bits, variant)
	case f.Takes("bits") && f.Step > 0: // its width decides its step
		return v.set(nil, "bits", float64(bits)), v.kept&keptStep == 0
	case v.kept&(keptType|keptRange|keptStep|keptBits) == 0:
		return v.retyped(bits, digits), true
	}
	return v.set(nil, "bits", float64(bits)), v.field.Takes("bits")
}

func (v *variable) quantized(bits, digits int) (edits []schema.Edit, ok bool) {
	f := v.field
	bounds := extent{f.Min, f.Max}
	if v.kept&keptRange == 0 && v.column != scenes.Heading && !isComponent(v.column) {
		exactZero := f.Top == 1<<f.Bits-2 && !v.has("resolution")
		edits, bounds = v.bounds(nil, exactZero || f.Min == -f.Max && isVelocity(v.column), digits)
	}
	steps := math.Exp2(float64(bits)) - 1
	switch {
	case !v.has("resolution"):
		return v.set(edits, "bits", float64(bits)), v.kept&keptStep == 0
	case v.kept&keptStep != 0:
		resolution, _ := v.param("resolution")
		return edits, codec.QuantizeByResolution(bounds.low, bounds.high, resolution.Value).Bits == bits
	}
	// The steps are counted in float32, which must not round them up into another bit.
	return v.set(edits, "resolution", decimal.RoundUp(bounds.width()/steps*(1+1e-6), digits-1)), true
}

// bounds adds the edits that fit the field's bounds to its values.
func (v *variable) bounds(edits []schema.Edit, symmetric bool, digits int) ([]schema.Edit, extent) {
	if symmetric {
		reach := cmp.Or(decimal.RoundUp(v.values.reach(), digits), 1)
		return v.set(edits, "range", reach), extent{-reach, reach}
	}
	// A value that never changes gets code 0, which is exact at any width.
	x := extent{v.values.low, math.Floor(v.values.low) + max(1, math.Ceil(math.Abs(v.values.low)))}
	if v.values.width() > 0 {
		x = v.values.outward(digits)
	}
	return v.set(v.set(edits, "min", x.low), "max", x.high), x
}

func (v *variable) fixed(bits, variant int) (edits []schema.Edit, ok bool) {
	f, step := v.field, v.field.Step
	if f.Varint == 0 {
		edits = v.set(edits, "bits", float64(bits))
	}
	least := v.values.reach() / (math.Exp2(float64(bits-1)) - 1)
	switch {
	case bits == 1:
		return nil, false
	case v.kept&keptRange != 0 && f.Varint == 0:
		return v.set(edits, "step", math.Ldexp(step, f.Bits-bits)), v.kept&keptStep == 0
	case v.kept&keptStep != 0:
		return edits, least <= step && f.Varint == 0
	case variant == 0 && least <= step && step < 2*least || least == 0:
		return edits, true
	}
	return v.set(edits, "step", decimal.RoundUp(least, variant+2)), true
}

// retyped gives a width of its own choosing to a field whose type has none.
func (v *variable) retyped(bits, digits int) []schema.Edit {
	name := v.schema.ShortName(v.field)
	edits := []schema.Edit{{Path: name + ".type", Value: "quantized"}, v.schema.Set(v.field, "bits", float64(bits))}
	exactZero := schema.Edit{Path: name + ".exact_zero", Value: "true"}
	switch {
	case v.column == scenes.Heading:
		edits[0].Value = "angle"
	case isComponent(v.column):
		edits = append(v.set(edits, "range", 1), exactZero)
	case isVelocity(v.column): // or what rests would drift
		edits, _ = v.bounds(edits, true, digits)
		edits = append(edits, exactZero)
	default:
		edits, _ = v.bounds(edits, false, digits)
	}
	return edits
}

// set adds an edit, unless the key has that value already.
func (v *variable) set(edits []schema.Edit, key string, value float64) []schema.Edit {
	if old, ok := v.param(key); ok && old.Value == value {
		return edits
	}
	return append(edits, v.schema.Set(v.field, key, value))
}

func (v *variable) param(key string) (schema.Param, bool) {
	i := slices.IndexFunc(v.field.Params, func(p schema.Param) bool { return p.Key == key })
	if i < 0 {
		return schema.Param{}, false
	}
	return v.field.Params[i], true
}

func (v *variable) has(key string) bool {
	_, ok := v.param(key)
	return ok
}

func (v *variable) limited() bool { return !math.IsInf(v.goal, 1) }

func (v *variable) tunesThreshold() bool { return v.kept&keptThreshold == 0 && v.has("threshold") }

func (v *variable) tunesDifference() bool {
	return v.kept&keptDifference == 0 && v.has("relative.bits")
}

// span is the most that the field's value can be off by.
func (v *variable) span() float64 {
	if v.column == scenes.Heading || isComponent(v.column) {
		return 180
	}
	return v.values.width()
}

func isPosition(c scenes.Column) bool { return c <= scenes.Z }

func isVelocity(c scenes.Column) bool { return c >= scenes.VX && c <= scenes.VZ }

// isComponent tells a part of a rotation, or the whole.
func isComponent(c scenes.Column) bool { return c >= scenes.QX && c <= scenes.QW }
