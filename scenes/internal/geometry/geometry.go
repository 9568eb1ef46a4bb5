// Package geometry has the arithmetic of rotations and headings.
package geometry

import "math"

// WrapDegrees brings an angle into [0, 360).
func WrapDegrees(degrees float64) float64 {
	if degrees -= 360 * math.Floor(degrees/360); degrees >= 0 && degrees < 360 {
		return degrees
	}
	return 0
}

// A Quaternion is x, y, z, w.
type Quaternion [4]float64

// TurnAbout returns the rotation by an angle about an axis.
func TurnAbout(unitAxis [3]float64, radians float64) Quaternion {
	sin, cos := math.Sincos(radians / 2)
	return Quaternion{unitAxis[0] * sin, unitAxis[1] * sin, unitAxis[2] * sin, cos}
}

// After is the rotation r followed by q.
func (q Quaternion) After(r Quaternion) Quaternion {
	return Quaternion{
		q[3]*r[0] + q[0]*r[3] + q[1]*r[2] - q[2]*r[1],
		q[3]*r[1] - q[0]*r[2] + q[1]*r[3] + q[2]*r[0],
		q[3]*r[2] + q[0]*r[1] - q[1]*r[0] + q[2]*r[3],
		q[3]*r[3] - q[0]*r[0] - q[1]*r[1] - q[2]*r[2],
	}
}

// Dot is the scalar product.
func (q Quaternion) Dot(r Quaternion) float64 {
	return q[0]*r[0] + q[1]*r[1] + q[2]*r[2] + q[3]*r[3]
}

// Unit scales q to a length of 1. One of no length becomes no rotation.
func (q Quaternion) Unit() Quaternion {
	norm := math.Sqrt(q.Dot(q))
	if !(norm > 1e-12) {
		return Quaternion{3: 1}
	}
	return Quaternion{q[0] / norm, q[1] / norm, q[2] / norm, q[3] / norm}
}

// Near returns whichever of q and −q, which are one rotation, is nearer to r.
func (q Quaternion) Near(r Quaternion) Quaternion {
	if q.Dot(r) < 0 {
		return Quaternion{-q[0], -q[1], -q[2], -q[3]}
	}
	return q
}

// Degrees is the turn between two unit quaternions, the short way round. The
// chord keeps small turns exact, where the arc cosine of their product would not.
func (q Quaternion) Degrees(r Quaternion) float64 {
	r = r.Near(q)
	chord := Quaternion{q[0] - r[0], q[1] - r[1], q[2] - r[2], q[3] - r[3]}
	return 4 * math.Asin(math.Sqrt(chord.Dot(chord))/2) * (180 / math.Pi)
}
