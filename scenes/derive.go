package scenes

import (
	"math"
	"slices"
	"strings"
	"sync"

	"bitlens/scenes/internal/geometry"
	"bitlens/scenes/internal/tracefile"
)

// shortestStep, in seconds, keeps rates finite when two times all but coincide.
const shortestStep = 1e-9

var groundPlanes = map[string][2]Column{"xy": {X, Y}, "xz": {X, Z}, "yz": {Y, Z}}

// derive fills the blanks, and settles how to get the columns that were not recorded.
func (b *builder) derive() {
	given := b.given()
	b.markReturns()
	b.fillBlanks()
	b.measureRounding()
	b.chooseGround(b.measureBounds())
	if given&positions != 0 {
		b.markTeleports()
		b.derived = given & positions << VX &^ given
		if b.stopping = b.derived; given&(velocity|1<<Speed) == 0 {
			b.stopping |= 1 << Speed
		}
	}
	b.readAngles()
	if given&positions == 0 {
		b.derivePosition()
		b.measureBounds()
	}
	if !b.changes {
		b.stopping = 0
	}
	given = b.given()
	if b.derived |= (1<<Speed | 1<<Heading) &^ given; given&rotation == 0 {
		b.derived |= setOf(QX+b.up(), QW)
	}
	if !given.has(Heading) {
		b.findFacing()
	}
}

// markReturns breaks an entity's motion wherever it comes back after an absence.
func (p *playback) markReturns() {
	for r := range p.rows {
		row := &p.rows[r]
		row.jumped = row.before != none && p.rows[row.before].until < row.frame && !row.removed
		row.broken = row.jumped || row.removed || row.before == none
	}
}

func (p *playback) fillBlanks() {
	for c, values := range p.columns {
		if values == nil {
			continue
		}
		// unknown marks the entities that have had only blanks.
		unknown, initial := make([]bool, p.info.Entities), defaultValue(Column(c))
		for r, e := range p.entities {
			switch v := values.At(r); {
			case !math.IsNaN(v):
				if row := &p.rows[r]; unknown[e] && Column(c) <= Z && v != initial {
					row.jumped, row.broken = !row.removed, true // it was never really at 0
				}
				unknown[e] = false
			case p.rows[r].before == none:
				values.Set(r, initial)
				unknown[e] = true
			default:
				values.Set(r, values.At(int(p.rows[r].before)))
			}
		}
	}
}

// measureRounding finds the fewest decimals that spell each column. Whole
// numbers count as rounded only in position and velocity.
func (p *playback) measureRounding() {
	const finest = 1e6
	p.info.Rounding = make([]float64, len(p.columns))
	for c, values := range p.columns {
		scale, varies := 1.0, false
		for r := 0; r < len(p.rows) && values != nil && scale <= finest; r++ {
			v := values.At(r)
			for scale <= finest && math.RoundToEven(v*scale)/scale != v {
				scale *= 10
			}
			varies = varies || v != values.At(0)
		}
		if varies && scale <= finest && (scale > 1 || Column(c) <= VZ) {
			p.info.Rounding[c] = 1 / scale
		}
	}
}

// measureBounds sets Min and Max, and returns how far entities roam along each axis, in all.
func (p *playback) measureBounds() (roamed [3]float64) {
	for axis := range Column(3) {
		spans := slices.Repeat([][2]float64{{math.Inf(1), math.Inf(-1)}}, p.info.Entities)
		for r, e := range p.entities {
			v, span := p.value(axis, int32(r)), &spans[e]
			if (v < span[0] || v > span[1]) && !p.rows[r].removed {
				*span = [2]float64{min(span[0], v), max(span[1], v)}
			}
		}
		low, high := math.Inf(1), math.Inf(-1)
		for _, span := range spans {
			low, high = min(low, span[0]), max(high, span[1])
			roamed[axis] += max(0, span[1]-span[0])
		}
		if low <= high {
			p.info.Min[axis], p.info.Max[axis] = low, high
		}
	}
	return roamed
}

// chooseGround keeps XY unless Z moves over twice as far as one of those.
func (b *builder) chooseGround(roamed [3]float64) {
	if plane, ok := groundPlanes[strings.ToLower(b.options.Ground)]; ok {
		b.info.Ground = plane
		return
	}
	plane := "xy"
	if roamed[Z] > 2*min(roamed[X], roamed[Y]) {
		plane = "xz"
		if roamed[X] < roamed[Y] {
			plane = "yz"
		}
		b.note("the ground is taken to be %s, which moves most; --ground chooses another", plane)
	}
	b.info.Ground = groundPlanes[plane]
}

// up is the axis that is not on the ground.
func (p *playback) up() Column { return X + Y + Z - p.info.Ground[0] - p.info.Ground[1] }

// distance is that to a row from the one before, or 0 across a break.
func (p *playback) distance(r int32) float64 {
	if r == none || p.rows[r].broken {
		return 0
	}
	sum := 0.0
	for _, values := range p.columns[:VX] {
		if values != nil {
			d := values.At(int(r)) - values.At(int(p.rows[r].before))
			sum += d * d
		}
	}
	return math.Sqrt(sum)
}

// seenSpeed is the speed at which a viewer sees that distance covered.
func (p *playback) seenSpeed(r int32) float64 {
	distance := p.distance(r)
	if distance == 0 {
		return 0
	}
	row := &p.rows[r]
	since := p.second(row.before)
	if p.still(row.before) < row.frame {
		since = p.times[row.frame-1]
	}
	return distance / max(p.second(r)-since, shortestStep)
}

// markTeleports finds single steps that are far faster than the steps on both
// sides and than motion in general. A kicked ball stays fast, so it is not one.
// Nor is a twitch that is tiny beside the world.
func (p *playback) markTeleports() {
	const suddenness = 5
	usual := sync.OnceValue(func() float64 {
		var speeds []float64
		for r := range p.sample() {
			if speed := p.seenSpeed(r); speed > 0 {
				speeds = append(speeds, speed)
			}
		}
		return quantile(speeds, 0.75)
	})
	low, high := p.info.Min, p.info.Max
	far := max(high[X]-low[X], high[Y]-low[Y], high[Z]-low[Z]) / 50
	for r := range int32(len(p.rows)) {
		if p.distance(r) <= far {
			continue
		}
		row := &p.rows[r]
		if p.seenSpeed(r) > suddenness*max(p.seenSpeed(row.before), p.seenSpeed(row.after), usual()) {
			row.jumped, row.broken = true, true
		}
	}
}

// velocity is as recorded, or else looks one row back, as a game would; after a break, ahead.
func (p *playback) velocity(axis Column, r int32) float64 {
	if !p.derived.has(VX + axis) {
		return p.value(VX+axis, r)
	}
	if p.rows[r].broken {
		if r = p.rows[r].after; r == none || p.rows[r].broken {
			return 0
		}
	}
	values, before := p.columns[axis], p.rows[r].before
	return (values.At(int(r)) - values.At(int(before))) / max(p.second(r)-p.second(before), shortestStep)
}

func (p *playback) groundVelocity(r int32) (along, across float64) {
	return p.velocity(p.info.Ground[0], r), p.velocity(p.info.Ground[1], r)
}

// derivePosition integrates from the origin, for packets that carry only
// velocity, or speed and heading.
func (b *builder) derivePosition() {
	b.note("there are no positions, so every entity starts at the origin")
	if b.given()&velocity == 0 {
		for i, share := range []func(float64) float64{math.Cos, math.Sin} {
			b.store(VX+b.info.Ground[i], func(r int32) float64 { return b.value(Speed, r) * share(b.value(Heading, r)*math.Pi/180) })
		}
	}
	for axis := range Column(3) {
		reached := make([]float64, b.info.Entities)
		b.store(axis, func(r int32) float64 {
			if row := b.rows[r]; !row.broken {
				reached[b.entities[r]] += b.value(VX+axis, row.before) * (b.second(r) - b.second(row.before))
			}
			return reached[b.entities[r]]
		})
	}
}

// store makes a column from a function, called for each row in order.
func (p *playback) store(c Column, value func(r int32) float64) {
	values := &tracefile.Numbers{}
	for r := range p.rows {
		values.Set(r, value(int32(r)))
	}
	p.columns[c] = values
}

// findFacing lets an entity at rest keep the heading with which it stopped.
func (p *playback) findFacing() {
	for r := range int32(len(p.rows)) {
		switch row := &p.rows[r]; {
		case p.velocity(p.info.Ground[0], r) != 0 || p.velocity(p.info.Ground[1], r) != 0:
			row.facing = r
		case row.before == none:
			row.facing = none
		default:
			row.facing = p.rows[row.before].facing
		}
	}
}

// turn fills in a derived heading, and the rotation that turns the ground's first axis to the heading.
func (p *playback) turn(into *State, r int32) {
	e, heading := p.entities[r], p.value(Heading, r)
	if p.derived.has(Heading) {
		if facing := p.rows[r].facing; facing != none {
			along, across := p.groundVelocity(facing)
			heading = geometry.WrapDegrees(math.Atan2(across, along) * 180 / math.Pi)
		}
		into.Columns[Heading][e] = heading
	}
	if p.derived&^p.unwanted&rotation != 0 {
		up, sense := p.up(), 1.0
		if up == Y { // a positive turn about Y takes X away from Z
			sense = -1
		}
		sin, cos := math.Sincos(heading * math.Pi / 360)
		into.Columns[QX+up][e], into.Columns[QW][e] = sense*sin+0, cos
	}
}
