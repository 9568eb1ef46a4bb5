// Package resend has the rule for when a field is sent again, which the
// simulation's sender and the search's model share.
package resend

import (
	"math"

	"bitlens/codec/schema"
)

// Due tells whether a receiver that holds one value must be sent another: the
// true one is more than the threshold away, and would decode differently. A
// period other than 0 is that of an angle.
func Due(truth, decoded, held, threshold, period float64) bool {
	return math.Abs(Difference(truth, held, period)) > threshold && Difference(decoded, held, period) != 0
}

// Bound is the most by which the rule lets a value within a field's range be off on a tick.
func Bound(f *schema.Field) float64 { return max(f.Threshold, f.WorstError) }

// Difference is a − b, the short way round if there is a period.
func Difference(a, b, period float64) float64 {
	d := a - b
	if period != 0 && math.Abs(d) > period/2 {
		d -= period * math.RoundToEven(d/period) // unlike Round, this lets it be inlined
	}
	return d
}
