package replication

import "math"

// Stats sum up errors.
type Stats struct {
	Max float64 `json:"max"`
	// P99 is an error that occurred, at most 0.4% above the exact percentile.
	P99 float64 `json:"p99"`
	RMS float64 `json:"rms"`
	// Final is the largest on the last tick or frame.
	Final float64 `json:"final"`
}

const (
	octaves    = 128 // powers of two, either side of 1 evenly
	bucketBits = 8   // each octave has 2^bucketBits buckets
)

// A histogram gathers Stats in bounded memory, by powers of two.
type histogram struct {
	count               int64
	max, squares, final float64
	octaves             [octaves]*[1 << bucketBits]bucket
}

type bucket struct {
	count int64
	max   float64
}

// next begins a tick or a frame.
func (h *histogram) next() { h.final = 0 }

// add takes an error that is finite and not negative.
func (h *histogram) add(v float64) {
	h.count++
	if v == 0 {
		return
	}
	h.squares += v * v
	if v > h.final {
		h.final, h.max = v, max(h.max, v)
	}
	// A float's exponent and leading bits are its logarithm, near enough.
	const lowest = (1023 - octaves/2) << bucketBits
	at := max(0, min(int(math.Float64bits(v)>>(52-bucketBits))-lowest, octaves<<bucketBits-1))
	octave := &h.octaves[at>>bucketBits]
	if *octave == nil {
		*octave = new([1 << bucketBits]bucket)
	}
	b := &(*octave)[at%(1<<bucketBits)]
	if b.count++; v > b.max {
		b.max = v
	}
}

func (h *histogram) stats() Stats {
	if h.count == 0 {
		return Stats{}
	}
	return Stats{Max: h.max, P99: h.p99(), RMS: min(h.max, math.Sqrt(h.squares/float64(h.count))), Final: h.final}
}

func (h *histogram) p99() float64 {
	above := h.count / 100
	for i := octaves - 1; i >= 0; i-- {
		for j := 1<<bucketBits - 1; j >= 0 && h.octaves[i] != nil; j-- {
			b := h.octaves[i][j]
			if above -= b.count; above < 0 {
				return b.max
			}
		}
	}
	return 0
}

// An extent is the least and the greatest of some values.
type extent struct {
	low, high float64
	seen      bool
}

func (x *extent) add(v float64) {
	if !x.seen || v < x.low {
		x.low = finite(v)
	}
	if !x.seen || v > x.high {
		x.high = finite(v)
	}
	x.seen = true
}

func (x *extent) width() float64 { return x.high - x.low }
