package listing

import (
	"math"
	"strconv"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12}

// appendCoordinate writes a value exactly or, if it is a float32, with digits
// that give that again. It avoids strconv, which would be a third of a trace's time.
func appendCoordinate(b []byte, v float64) []byte {
	size := math.Abs(v)
	if float64(float32(v)) != v || !(size >= 1e-3 && size < 1e6) {
		return strconv.AppendFloat(b, v, 'f', -1, 64)
	}
	// Start from six or seven digits; nine always do. 77/256 is close to log10(2).
	exponent := int(math.Float64bits(size)>>52) - 1023
	decimals := 6 - (exponent+1)*77>>8
	n := int64(size*powersOfTen[decimals] + 0.5)
	for float32(float64(n)/powersOfTen[decimals]) != float32(size) {
		decimals++
		n = int64(size*powersOfTen[decimals] + 0.5)
	}
	if v < 0 {
		b = append(b, '-')
	}
	whole, unit := int64(size), int64(powersOfTen[decimals])
	b = strconv.AppendInt(b, whole, 10)
	fraction := n - whole*unit
	if fraction == 0 {
		return b
	}
	point := len(b)
	b = strconv.AppendInt(b, unit+fraction, 10) // the leading 1 keeps the zeros after it
	for b[point] = '.'; b[len(b)-1] == '0'; {
		b = b[:len(b)-1]
	}
	return b
}
