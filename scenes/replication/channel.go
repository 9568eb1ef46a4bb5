package replication

import (
	"bitlens/codec"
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
	// always is set if the field is sent on every tick, whatever the receiver holds.
	always bool
	// reckoned is set if it is part of the line that dead reckoning follows.
	reckoned  bool
	leastBits int // that it adds to a record when its gate is open

	// By entity, on the latest tick that it was live: the true value, its code, what that decodes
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

// turns tells a whole rotation, or a component of one.
func (c *channel) turns() bool { return c.column >= scenes.QX && c.column <= scenes.QW }

// isComponent tells one of qx, qy, qz and qw.
func (c *channel) isComponent() bool { return c.turns() && c.field.Shape == schema.Number }

// quantize encodes the true values of some entities. The rotations are those of
// the truth, unit and with their signs chosen.
func (c *channel) quantize(truth *scenes.State, rotations []quaternion, entities []int) {
	f := c.field
	switch {
	case c.column == unbound:
		return
	case f.Shape == schema.Rotation:
		for _, e := range entities {
			c.code[e], _ = f.Quaternion.Encode(rotations[e])
		}
		return
	case c.isComponent():
		for _, e := range entities {
			c.value[e] = rotations[e][c.column-scenes.QX]
		}
	default:
		gather(c.value, truth.Columns[c.column], entities)
	}
	// A heading field of ±180 takes 350 degrees as −10.
	signed := c.column == scenes.Heading && f.Period == 0 && f.Min < 0 && f.Max < 360
	q, _ := f.Coding.(*codec.Quantizer) // calls through this are inlined
	for _, e := range entities {
		if signed && c.value[e] > max(180, f.Max) {
			c.value[e] -= 360
		}
		if q != nil {
			c.code[e], c.clamped[e] = q.Encode(c.value[e])
			c.decoded[e] = q.Decode(c.code[e])
		} else {
			c.code[e], c.clamped[e] = f.Coding.Encode(c.value[e])
			c.decoded[e] = f.Coding.Decode(c.code[e])
		}
	}
}
