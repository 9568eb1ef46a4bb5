// Package decimal rounds the numbers that are written into a schema, to floats
// that print in few digits.
package decimal

import (
	"math"
	"strconv"
)

// Round returns the nearest number of some significant digits.
func Round(v float64, digits int) float64 {
	if v == 0 {
		return 0
	}
	place := LastPlace(v, digits)
	return scaled(math.Round(v/math.Pow10(place)), place)
}

// RoundUp returns the least number of some significant digits that is not below v.
func RoundUp(v float64, digits int) float64 {
	if v == 0 || math.IsInf(v, 0) {
		return v
	}
	return Ceil(v, LastPlace(v, digits))
}

// LastPlace is the power of ten of the last of some significant digits of v, which is above 0.
func LastPlace(v float64, digits int) int { return int(math.Floor(math.Log10(v))) + 1 - digits }

// Ceil returns the least multiple of a power of ten that is not below v.
func Ceil(v float64, place int) float64 {
	n := math.Round(v / math.Pow10(place))
	if scaled(n, place) < v {
		n++
	}
	return max(v, scaled(n, place)+0) // adding 0 turns −0 into 0
}

// Floor returns the greatest multiple of a power of ten that is not above v.
func Floor(v float64, place int) float64 { return 0 - Ceil(-v, place) }

// scaled returns n times a power of ten. Going through text gives the float that a schema is read as.
func scaled(n float64, place int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'f', 0, 64)+"e"+strconv.Itoa(place), 64)
	return v
}
