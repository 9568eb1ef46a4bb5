package tune

import "bitlens/scenes/internal/decimal"

// An extent is the lowest and the highest of some values.
type extent struct{ low, high float64 }

func (x extent) width() float64 { return x.high - x.low }

// reach is the symmetric bound that holds the values.
func (x extent) reach() float64 { return max(-x.low, x.high) }

// including takes in the values of the live entities.
func (x extent) including(values []float64, live []bool) extent {
	for e, v := range values {
		if live[e] {
			x = extent{min(x.low, v), max(x.high, v)}
		}
	}
	return x
}

// widened adds a percentage of the width, half on each side.
func (x extent) widened(percent float64) extent {
	margin := x.width() * percent / 200
	return extent{x.low - margin, x.high + margin}
}

// outward rounds the bounds away from each other, to some digits of the width.
func (x extent) outward(digits int) extent {
	place := decimal.LastPlace(x.width(), digits)
	return extent{decimal.Floor(x.low, place), decimal.Ceil(x.high, place)}
}
