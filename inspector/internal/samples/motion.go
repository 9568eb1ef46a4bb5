package samples

import "math"

// circling puts each player on a ring of their own, facing the way they go.
// The heading is in radians.
func circling(player, tick int) (x, y, heading float64) {
	radius := float64(15 + 12*player)
	turn := 22 / radius // radians a second
	if player%2 == 0 {
		turn = -turn
	}
	angle := float64(player) + float64(turn*float64(tick)*interval.Seconds())
	sin, cos := math.Sincos(angle)
	return radius * cos, radius * sin, angle + math.Copysign(math.Pi/2, turn)
}

// patrolling walks each player round a rectangle. All turn their corners
// together, so that for a while only y changes, and then only x.
func patrolling(player, tick int) [2]float32 {
	const side = 25 // ticks
	corners := [5][2]float64{{1, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}
	tick = max(tick, 0)
	from, to, along := corners[tick/side%4], corners[tick/side%4+1], float64(tick%side)/side
	centre := [2]float64{float64((player-1)%3*60 - 60), float64((player-1)/3*90 - 45)}
	half := [2]float64{float64(12 + player), float64(24 - player)}
	var at [2]float32
	for axis := range at {
		at[axis] = float32(centre[axis] + float64(half[axis]*(from[axis]+float64(along*(to[axis]-from[axis])))))
	}
	return at
}
