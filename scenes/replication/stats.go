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
	count, zeros        int64
	max, squares, final float64
	octaves             [octaves]*[1 << bucketBits]bucket
}

type bucket struct {
	count int64
	max   float64
}

// next begins a tick or a frame.
func (t *histogram) next() { t.final = 0 }

// add takes an error that is finite and not negative.
func (t *histogram) add(v float64) {
	t.count++
	if v == 0 {
		t.zeros++
		return
	}
	t.squares += v * v
	if v > t.final {
		t.final, t.max = v, max(t.max, v)
	}
	// A float's exponent and leading bits are its logarithm, near enough.
	const lowest = (1023 - octaves/2) << bucketBits
	at := max(0, min(int(math.Float64bits(v)>>(52-bucketBits))-lowest, octaves<<bucketBits-1))
	octave := &t.octaves[at>>bucketBits]
	if *octave == nil {
		*octave = new([1 << bucketBits]bucket)
	}
	b := &(*octave)[at%(1<<bucketBits)]
	if b.count++; v > b.max {
		b.max = v
	}
}

func (t *histogram) stats() Stats {
	if t.count == 0 {
		return Stats{}
	}
	return Stats{Max: t.max, P99: t.p99(), RMS: min(t.max, math.Sqrt(t.squares/float64(t.count))), Final: t.final}
}

func (t *histogram) p99() float64 {
	above := t.count / 100
	for i := octaves - 1; i >= 0; i-- {
		for j := 1<<bucketBits - 1; j >= 0 && t.octaves[i] != nil; j-- {
			b := t.octaves[i][j]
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
