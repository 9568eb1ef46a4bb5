package scenes

import "sort"

// A playback is a Recording as a Source. It keeps only the rows that were
// recorded, and finds each entity's row for a frame by binary search.
type playback struct {
	info   Info
	times  []float64
	tracks []*track
	// derived lists the rates that are worked out from positions.
	derived []Column
}

// A track is one entity's samples in order of time.
type track struct {
	samples []sample
	// columns is indexed by Column, then by sample. Nil is the column's default.
	columns [][]float64
}

type sample struct {
	time float64
	// The sample shows from frame up to, but not including, until. From frame
	// still on, the entity is taken to have stopped.
	frame, until, still int32
	removed, jumped     bool
	// broken marks a sample that the one before it does not lead to.
	broken bool
}

func (t *track) value(c Column, sample int) float64 {
	if values := t.columns[c]; values != nil {
		return values[sample]
	}
	return defaultValue(c)
}

func defaultValue(c Column) float64 {
	if c == QW || c >= SX && c <= SZ {
		return 1
	}
	return 0
}

func (p *playback) Info() Info { return p.info }

func (p *playback) clamp(frame int) int { return max(0, min(frame, len(p.times)-1)) }

// Time goes on at the typical rate beyond either end.
func (p *playback) Time(frame int) float64 {
	nearest := p.clamp(frame)
	return p.times[nearest] + float64(frame-nearest)/p.info.FPS
}

func (p *playback) Frame(frame int, into *State) {
	now := int32(p.clamp(frame))
	for e, t := range p.tracks {
		i := max(0, sort.Search(len(t.samples), func(i int) bool { return t.samples[i].frame > now })-1)
		s := &t.samples[i]
		into.Live[e] = s.frame <= now && now < s.until
		into.Jumped[e] = s.jumped && s.frame == now
		for c := range t.columns {
			into.Columns[c][e] = t.value(Column(c), i)
		}
		if now >= s.still {
			for _, c := range p.derived {
				into.Columns[c][e] = 0
			}
		}
	}
}
