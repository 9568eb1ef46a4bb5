package tune

import (
	"cmp"
	"context"
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A variable is a field that the search may change, and the grids it can be given.
type variable struct {
	schema *schema.Schema
	field  *schema.Field
	column scenes.Column
	values extent // with headroom
	kept   kept
	limit  float64 // on the field's own error
	gate   int     // in its quantity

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

// findWidths lists the widths that the schema accepts for the field.
func (d *variable) findWidths(ctx context.Context) {
	d.grids = map[choice]*grid{}
	for bits := 1; bits <= 32 && ctx.Err() == nil; bits++ {
		if d.kept&keptBits != 0 && bits != d.width() {
			continue
		}
		if g := d.newGrid(bits, 0); g != nil {
			d.grids[choice{width: len(d.widths)}] = g
			d.widths = append(d.widths, bits)
		}
	}
	if d.widths == nil {
		d.widths = []int{d.width()}
		for variant := range variantDigits {
			d.grids[choice{variant: variant}] = &grid{field: d.field}
		}
	}
}

// width is what the field's key `bits` says, or would.
func (d *variable) width() int {
	if d.field.Shape == schema.Rotation {
		return d.field.Quaternion.Bits
	}
	return d.field.Bits
}

func (d *variable) grid(n choice) *grid {
	if d.grids[n] == nil {
		d.grids[n] = cmp.Or(d.newGrid(d.widths[n.width], n.variant), d.grids[choice{width: n.width}])
	}
	return d.grids[n]
}

// newGrid returns nil if the field cannot have that width.
func (d *variable) newGrid(bits, variant int) *grid {
	edits, ok := d.gridEdits(bits, variant)
	if !ok {
		return nil
	}
	edited, err := d.schema.Apply(edits...)
	if err != nil {
		return nil
	}
	return &grid{edits: edits, field: edited.Fields[d.field.Index]}
}

func (d *variable) gridEdits(bits, variant int) ([]schema.Edit, bool) {
	digits := variantDigits[variant]
	switch f := d.field; {
	case f.Holds != schema.Reals && f.Holds != schema.Rotations:
		return nil, false
	case f.Takes("range"):
		return d.quantized(bits, digits)
	case f.Takes("step"):
		return d.fixed(bits, variant)
	case f.Takes("bits") && f.Step > 0: // its width decides its step
		return d.set(nil, "bits", float64(bits)), d.kept&keptStep == 0
	case d.kept&(keptType|keptRange|keptStep|keptBits) == 0:
		return d.retyped(bits, digits), true
	}
	return d.set(nil, "bits", float64(bits)), d.field.Takes("bits")
}

func (d *variable) quantized(bits, digits int) (edits []schema.Edit, ok bool) {
	f := d.field
	bounds := extent{f.Min, f.Max}
	if d.kept&keptRange == 0 && d.column != scenes.Heading && !isComponent(d.column) {
		exactZero := f.Top == 1<<f.Bits-2 && !d.has("resolution")
		edits, bounds = d.bounds(nil, exactZero || f.Min == -f.Max && isVelocity(d.column), digits)
	}
	steps := math.Exp2(float64(bits)) - 1
	switch {
	case !d.has("resolution"):
		return d.set(edits, "bits", float64(bits)), d.kept&keptStep == 0
	case d.kept&keptStep != 0:
		resolution, _ := d.param("resolution")
		return edits, codec.QuantizeByResolution(bounds.low, bounds.high, resolution).Bits == bits
	}
	// The steps are counted in float32, which must not round them up into another bit.
	return d.set(edits, "resolution", roundUp(bounds.width()/steps*(1+1e-6), digits-1)), true
}

// bounds adds the edits that fit the field's bounds to its values.
func (d *variable) bounds(edits []schema.Edit, symmetric bool, digits int) ([]schema.Edit, extent) {
	if symmetric {
		reach := cmp.Or(roundUp(d.values.reach(), digits), 1)
		return d.set(edits, "range", reach), extent{-reach, reach}
	}
	// A value that never changes gets code 0, which is exact at any width.
	x := extent{d.values.low, math.Floor(d.values.low) + max(1, math.Ceil(math.Abs(d.values.low)))}
	if d.values.width() > 0 {
		x = d.values.outward(digits)
	}
	return d.set(d.set(edits, "min", x.low), "max", x.high), x
}

func (d *variable) fixed(bits, variant int) (edits []schema.Edit, ok bool) {
	f, step := d.field, d.field.Step
	if f.Varint == 0 {
		edits = d.set(edits, "bits", float64(bits))
	}
	least := d.values.reach() / (math.Exp2(float64(bits-1)) - 1)
	switch {
	case bits == 1:
		return nil, false
	case d.kept&keptRange != 0 && f.Varint == 0:
		return d.set(edits, "step", math.Ldexp(step, f.Bits-bits)), d.kept&keptStep == 0
	case d.kept&keptStep != 0:
		return edits, least <= step && f.Varint == 0
	case variant == 0 && least <= step && step < 2*least || least == 0:
		return edits, true
	}
	return d.set(edits, "step", roundUp(least, variant+2)), true
}

// retyped gives a width of its own choosing to a field whose type has none.
func (d *variable) retyped(bits, digits int) []schema.Edit {
	name := d.schema.ShortName(d.field)
	edits := []schema.Edit{{Path: name + ".type", Value: "quantized"}, d.schema.Set(d.field, "bits", float64(bits))}
	exactZero := schema.Edit{Path: name + ".exact_zero", Value: "true"}
	switch {
	case d.column == scenes.Heading:
		edits[0].Value = "angle"
	case isComponent(d.column):
		edits = append(d.set(edits, "range", 1), exactZero)
	case isVelocity(d.column): // or what rests would drift
		edits, _ = d.bounds(edits, true, digits)
		edits = append(edits, exactZero)
	default:
		edits, _ = d.bounds(edits, false, digits)
	}
	return edits
}

// set adds an edit, unless the key has that value already.
func (d *variable) set(edits []schema.Edit, key string, value float64) []schema.Edit {
	if old, ok := d.param(key); ok && old == value {
		return edits
	}
	return append(edits, d.schema.Set(d.field, key, value))
}

func (d *variable) param(key string) (float64, bool) {
	i := slices.IndexFunc(d.field.Params, func(p schema.Param) bool { return p.Key == key })
	if i < 0 {
		return 0, false
	}
	return d.field.Params[i].Value, true
}

func (d *variable) has(key string) bool {
	_, ok := d.param(key)
	return ok
}

func (d *variable) tunesThreshold() bool { return d.kept&keptThreshold == 0 && d.has("threshold") }

func (d *variable) tunesDifference() bool {
	return d.kept&keptDifference == 0 && d.field.Relative != nil
}

// span is the most that the field's value can be off by.
func (d *variable) span() float64 {
	if d.column == scenes.Heading || isComponent(d.column) {
		return 180
	}
	return d.values.width()
}

func isPosition(c scenes.Column) bool { return c <= scenes.Z }

func isVelocity(c scenes.Column) bool { return c >= scenes.VX && c <= scenes.VZ }

// isComponent tells a part of a rotation, or the whole.
func isComponent(c scenes.Column) bool { return c >= scenes.QX && c <= scenes.QW }
