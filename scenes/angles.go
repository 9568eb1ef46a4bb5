package scenes

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"bitlens/scenes/internal/geometry"
	"bitlens/scenes/internal/tracefile"
)

// degreesIn is how many degrees make each unit of angle.
var degreesIn = map[string]float64{"deg": 1, "rad": 180 / math.Pi}

// readAngles brings a heading to degrees, and makes a rotation of Euler angles.
// Columns such as yaw stay among the extras as they were logged.
func (b *builder) readAngles() {
	angles := map[string]Column{}
	for c, origin := range slices.Backward(b.origins) {
		if b.columns[c] != nil && origin.Angle != "" {
			angles[origin.Angle] = Column(c)
		}
	}
	if from, ok := angles["heading"]; ok {
		b.readHeading(from)
	} else if b.columns[Heading] != nil {
		b.store(Heading, func(r int32) float64 { return geometry.WrapDegrees(b.value(Heading, r)) })
	}
	if b.given()&rotation == 0 {
		b.readEuler(angles)
	}
}

// decoded says that the rows came from a schema that gave them in degrees.
func (b *builder) decoded() bool { return b.file.Changes && !b.file.Staggered }

func (b *builder) readHeading(from Column) {
	origin := b.origins[from]
	unit := origin.Unit
	if unit == "" {
		if unit = "deg"; !b.decoded() && b.inRadians(from) {
			unit = "rad"
			b.note("%s is read as radians; if it is degrees, add --map heading_deg=%[1]s", origin.Title)
		}
	}
	b.store(Heading, func(r int32) float64 { return geometry.WrapDegrees(b.value(from, r) * degreesIn[unit]) })
	b.info.Rounding[Heading] = b.info.Rounding[from] * degreesIn[unit]
	b.info.Read = slices.DeleteFunc(b.info.Read, func(r Reading) bool { return r.Column == origin.Title })
	b.info.Read = append(b.info.Read, Reading{"heading", origin.Title, unit})
}

// inRadians guesses the unit of some angles: by which one makes the first follow
// the direction of travel, and failing that by their size.
func (p *playback) inRadians(angles ...Column) bool {
	const clearly = 0.15
	degrees, radians := p.followsTravel(angles[0], "deg"), p.followsTravel(angles[0], "rad")
	if max(degrees, radians) > 1-clearly && math.Abs(degrees-radians) > clearly {
		return radians > degrees
	}
	largest, whole := 0.0, true
	for r := range p.sample() {
		for _, c := range angles {
			v := p.value(c, r)
			largest, whole = max(largest, math.Abs(v)), whole && v == math.Trunc(v)
		}
	}
	return largest < 2*math.Pi+0.01 && !whole
}

// followsTravel is 1 if an angle is the direction of travel, from any axis and
// in either sense, and near 0 if it has nothing to do with it.
func (p *playback) followsTravel(angle Column, unit string) float64 {
	const enough = 20
	var with, against complex128
	n := 0.0
	for r := range p.sample() {
		if along, across := p.groundVelocity(r); along != 0 || across != 0 {
			travel := complex(along, across) / complex(math.Hypot(along, across), 0)
			facing := cmplx.Rect(1, p.value(angle, r)*degreesIn[unit]*math.Pi/180)
			with, against, n = with+travel*cmplx.Conj(facing), against+travel*facing, n+1
		}
	}
	return max(cmplx.Abs(with), cmplx.Abs(against)) / max(n, enough)
}

// eulerOrders has the axes of yaw, pitch and roll for each up axis. Unity and
// Godot use that for Y; Blender and ROS that for Z.
var eulerOrders = [3]string{X: "xyz", Y: "yxz", Z: "zyx"}

func (b *builder) readEuler(angles map[string]Column) {
	order := cmp.Or(b.file.EulerOrder, eulerOrders[b.up()])
	names := []string{"yaw", "pitch", "roll"}
	if byAxis := strings.Split(order, ""); !slices.ContainsFunc(byAxis, func(axis string) bool { return angles[axis] == 0 }) {
		names = byAxis
	} else if _, ok := angles["yaw"]; !ok {
		return
	}
	var columns, axes []Column
	var titles, about []string
	unit := ""
	for i, name := range names {
		if c, ok := angles[name]; ok {
			columns, axes = append(columns, c), append(axes, Column(order[i]-'x'))
			about = append(about, order[i:i+1])
			titles, unit = append(titles, b.origins[c].Title), cmp.Or(unit, b.origins[c].Unit)
		}
	}
	if unit == "" {
		if unit = "deg"; b.inRadians(columns...) {
			unit = "rad"
		}
	}
	b.storeRotation(columns, axes, degreesIn[unit]*math.Pi/180)
	title := strings.Join(titles, ", ")
	b.info.Read = append(b.info.Read, Reading{"rotation", title, unit})
	if b.file.EulerOrder == "" {
		b.note("the rotation is made from %s as Euler angles in %s, about %s; "+
			"--map euler_deg=ORDER or euler_rad=ORDER gives another order or unit, such as zyx",
			title, map[string]string{"deg": "degrees", "rad": "radians"}[unit], strings.Join(about, " then "))
	}
}

// storeRotation turns about each axis in turn, as the turns before have left it.
func (p *playback) storeRotation(angles, axes []Column, radiansPerUnit float64) {
	for c := QX; c <= QW; c++ {
		p.columns[c] = &tracefile.Numbers{}
	}
	for r := range p.rows {
		q := geometry.Quaternion{3: 1}
		for i, c := range angles {
			var axis [3]float64
			axis[axes[i]] = 1
			q = q.After(geometry.TurnAbout(axis, p.value(c, int32(r))*radiansPerUnit))
		}
		for i, v := range q {
			p.columns[QX+Column(i)].Set(r, v+0)
		}
	}
}
