package replication

import (
	"math"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A channel is one field of the records, across all entities.
type channel struct {
	field  *schema.Field
	index  int
	column scenes.Column // unbound for a value that never changes
	gate   int
	period float64
	// conditional is set under an `if` or a `switch`, which may leave the field out.
	conditional bool
	leastBits   int // that it adds to a record when its gate is open

	// By entity, on the latest tick: the true value, its code, what that decodes
	// as, and whether it was out of range. A whole rotation has only codes.
	value, decoded []float64
	code           []uint64
	clamped        []bool

	// staleTicks counts the times that the field was left out for an entity
	// whose last value of it was lost.
	staleTicks int
}

func (c *channel) allocate(entities int) {
	c.value, c.decoded = make([]float64, entities), make([]float64, entities)
	c.code, c.clamped = make([]uint64, entities), make([]bool, entities)
}

func (c *channel) isMotion() bool { return c.column >= 0 && c.column < scenes.FirstExtra }

// turns tells a whole rotation, or a component of one.
func (c *channel) turns() bool { return c.column >= scenes.QX && c.column <= scenes.QW }

// isComponent tells one of qx, qy, qz and qw.
func (c *channel) isComponent() bool { return c.turns() && c.field.Shape == schema.Number }

// width is how many columns the channel sends.
func (c *channel) width() int {
	if c.field.Shape == schema.Rotation {
		return 4
	}
	return 1
}

// always tells whether the field is sent on every tick, whatever the receiver holds.
func (c *channel) always() bool { return c.gate == 0 && c.isMotion() }

// quantize encodes the true values. The rotations are those of the truth, unit
// and with their signs chosen.
func (c *channel) quantize(truth *scenes.State, rotations []quaternion) {
	f := c.field
	switch {
	case c.column == unbound:
		return
	case f.Shape == schema.Rotation:
		for e, q := range rotations {
			c.code[e], _ = f.Quaternion.Encode(q)
		}
		return
	case c.isComponent():
		for e := range rotations {
			c.value[e] = rotations[e][c.column-scenes.QX]
		}
	default:
		copy(c.value, truth.Columns[c.column])
	}
	// A heading field of ±180 takes 350 degrees as −10.
	signed := c.column == scenes.Heading && f.Period == 0 && f.Min < 0 && f.Max < 360
	for e, v := range c.value {
		if signed && v > math.Max(180, f.Max) {
			v -= 360
			c.value[e] = v
		}
		code, clamped := f.Coding.Encode(v)
		c.code[e], c.decoded[e], c.clamped[e] = code, f.Coding.Decode(code), clamped && truth.Live[e]
	}
}
