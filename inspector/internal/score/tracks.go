package score

import (
	"math"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A Track is the values that one entity has in one field, in order.
type Track struct {
	Codes   []uint64
	Numbers []float64
}

// MeasureWithTracks is Measure, and fills in the score's Tracks too.
func (r *Scorer) MeasureWithTracks(l flow.Layout, flows [][]Packet) *Score {
	r.tracks = map[source]*Track{}
	defer func() { r.tracks = nil }()
	return r.Measure(l, flows)
}

func (r *Scorer) track(from source, e *schema.Entry) {
	if r.message.Status() != flow.Fits {
		return
	}
	if r.score.Tracks == nil {
		r.score.Tracks = map[*schema.Field][]*Track{}
	}
	t := r.tracks[from]
	if t == nil {
		t = &Track{}
		r.tracks[from], r.score.Tracks[e.Field] = t, append(r.score.Tracks[e.Field], t)
	}
	t.Codes, t.Numbers = append(t.Codes, e.Code), append(t.Numbers, e.Number)
}

// Steadier counts the places where speed is steadier with the codes read as
// floats, and where it is less so. The readings differ only where the exponent changes.
func Steadier(tracks []*Track, float codec.Float) (won, lost int) {
	fraction := FractionBits[float.Bits]
	jerk := func(a, b, c float64) float64 { return math.Abs(a-2*b+c) / (math.Abs(b-a) + math.Abs(c-b)) }
	for _, t := range tracks {
		for i, c, v := 2, t.Codes, t.Numbers; i < len(c); i++ {
			if c[i]>>fraction == c[i-2]>>fraction {
				continue
			}
			switch other, own := jerk(float.Decode(c[i-2]), float.Decode(c[i-1]), float.Decode(c[i])), jerk(v[i-2], v[i-1], v[i]); {
			case other < own-0.02 && other < 0.25:
				won++
			case math.IsNaN(other) || other > own+0.02:
				lost++
			}
		}
	}
	return won, lost
}
