package tune

import (
	"math"
	"strconv"
)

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
	place := lastPlace(x.width(), digits)
	return extent{0 - roundUpAt(-x.low, place), roundUpAt(x.high, place)}
}

// roundUp returns the least number of some significant digits that is not below v.
func roundUp(v float64, digits int) float64 {
	if v == 0 || math.IsInf(v, 0) {
		return v
	}
	return roundUpAt(v, lastPlace(v, digits))
}

// round returns the nearest number of some significant digits.
func round(v float64, digits int) float64 {
	if v == 0 {
		return 0
	}
	place := lastPlace(v, digits)
	return decimal(math.Round(v/math.Pow10(place)), place)
}

// lastPlace is the power of ten of the last of some significant digits of v.
func lastPlace(v float64, digits int) int { return int(math.Floor(math.Log10(v))) + 1 - digits }

func roundUpAt(v float64, place int) float64 {
	n := math.Round(v / math.Pow10(place))
	if decimal(n, place) < v {
		n++
	}
	return max(v, decimal(n, place)+0)
}

// decimal returns n times a power of ten, as the float that prints as just that.
func decimal(n float64, place int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'f', 0, 64)+"e"+strconv.Itoa(place), 64)
	return v
}
