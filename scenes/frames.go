package scenes

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"
)

// layFrames chooses the frames, and gives each row its neighbours, its time in
// seconds from the first, and the frames on which it shows.
func (b *builder) layFrames() {
	latest := slices.Repeat([]int32{none}, b.info.Entities)
	for r, e := range b.entities {
		if b.rows[r].before, b.rows[r].after = latest[e], none; latest[e] != none {
			b.rows[latest[e]].after = int32(r)
		}
		latest[e] = int32(r)
	}
	if b.file.Staggered && !b.file.Numbered {
		b.mergeNearFrames()
	}
	b.starts = make([]int32, len(b.times)+1)
	r := int32(0)
	for frame := range b.times {
		for ; int(r) < len(b.rows) && (frame+1 == len(b.times) || b.second(r) < b.times[frame+1]); r++ {
			b.rows[r].frame = int32(frame)
		}
		b.starts[frame+1] = r
	}
	b.toSeconds()
	b.info.Frames = len(b.times)
	b.hold()
}

// frameAt is the last frame that starts no later than a time.
func (p *playback) frameAt(time float64) int32 {
	frame, exact := slices.BinarySearch(p.times, time)
	if !exact {
		frame--
	}
	return int32(frame)
}

// sampleRows is as many rows as an estimate looks at.
const sampleRows = 50_000

// sample yields every row, or an even spread of them that favours no entity.
func (p *playback) sample() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		n := len(p.rows)
		for i := range min(n, sampleRows) {
			r := i
			if n > sampleRows {
				r = int((float64(i) + fraction(float64(i)*math.Phi)) * float64(n) / sampleRows)
			}
			if !yield(int32(min(r, n-1))) {
				return
			}
		}
	}
}

// mergeNearFrames makes one frame of rows that a game wrote in one pass but
// stamped one by one. No entity loses a row by it.
func (b *builder) mergeNearFrames() {
	near := sync.OnceValue(func() float64 {
		var steps []float64
		for r := range b.sample() {
			if before := b.rows[r].before; before != none {
				steps = append(steps, b.second(r)-b.second(before))
			}
		}
		return quantile(steps, 0.5) / 4
	})
	starts, r := b.times[:1], int32(0)
	for _, time := range b.times {
		start, repeats := starts[len(starts)-1], false
		for ; int(r) < len(b.rows) && b.second(r) == time; r++ {
			repeats = repeats || b.rows[r].before != none && b.second(b.rows[r].before) >= start
		}
		if time > start && (repeats || time-start > near()) {
			starts = append(starts, time)
		}
	}
	b.times = starts
}

func (b *builder) toSeconds() {
	step := typicalStep(b.times)
	perSecond := 1.0
	if b.file.Numbered {
		b.info.Untimed = b.options.FPS == 0
		step = cmp.Or(step, 1)
		perSecond = cmp.Or(b.options.FPS, untimedFPS*step)
	}
	b.info.FPS = untimedFPS
	if step > 0 {
		b.info.FPS = roundRate(perSecond / max(step, shortestStep))
	}
	first := b.times[0]
	if b.info.Start = b.file.Start + first/perSecond; first == 0 && perSecond == 1 {
		return
	}
	for i := range b.times {
		b.times[i] = (b.times[i] - first) / perSecond
	}
	for r := range b.rows {
		b.seconds.Set(r, (b.seconds.At(r)-first)/perSecond)
	}
}

// typicalStep is the mean of the steps near the median, so that pauses do not
// count and a clock that was rounded to 16, 17, 17 ms averages out.
func typicalStep(times []float64) float64 {
	var steps []float64
	for i := 1; i < len(times); i++ {
		steps = append(steps, times[i]-times[i-1])
	}
	median := quantile(steps, 0.5)
	var sum, count float64
	for _, step := range steps {
		if step > median/2 && step < median*2 {
			sum += step
			count++
		}
	}
	return sum / max(count, 1)
}

// roundRate takes a rate within a thousandth of a whole number for that number.
func roundRate(fps float64) float64 {
	if whole := math.Round(fps); math.Abs(fps-whole) < fps/1000 {
		return whole
	}
	return fps
}

// hold decides how long each row shows. Changes last until the next. Otherwise an
// entity stays between rows that come at its own pace, and is absent in a much
// longer silence.
func (b *builder) hold() {
	paces := make([]pace, b.info.Entities)
	for r := range b.rows {
		row, next := &b.rows[r], int32(len(b.times))
		if row.after != none {
			next = b.rows[row.after].frame
		}
		row.until = next
		switch own := &paces[b.entities[r]]; {
		case row.removed:
			row.until = row.frame
		case b.changes || next-row.frame <= 1 || row.after != none && next-row.frame == 2:
		default:
			if own.stride == 0 {
				*own = b.paceOf(int32(r))
			}
			if row.after == none || b.second(row.after)-b.second(int32(r)) > own.patience {
				row.until = min(next, row.frame+own.stride)
			}
		}
	}
}

// A pace is the frames from one of an entity's rows to the next, and the
// longest silence, in seconds, that is not an absence.
type pace struct {
	stride   int32
	patience float64
}

// paceOf measures the entity that a row belongs to.
func (p *playback) paceOf(r int32) pace {
	for p.rows[r].after != none {
		r = p.rows[r].after
	}
	var steps, strides []float64
	for before := p.rows[r].before; before != none; r, before = before, p.rows[before].before {
		steps = append(steps, p.second(r)-p.second(before))
		strides = append(strides, float64(p.rows[r].frame-p.rows[before].frame))
	}
	own := pace{max(1, int32(quantile(strides, 0.5))), 2.5 * quantile(steps, 0.9)}
	if irregular := quantile(steps, 0.9) > 1.5*quantile(steps, 0.5); irregular {
		own.patience *= 3
	}
	return own
}

// still is the frame from which an entity is taken to have stopped at a row: of
// changes, when its next is overdue.
func (p *playback) still(r int32) int32 {
	row := &p.rows[r]
	switch {
	case !p.changes:
		return math.MaxInt32
	case row.before == none:
		return row.frame + 1
	}
	return p.frameAt(p.second(r)+1.5*(p.second(r)-p.second(row.before))) + 1
}

// quantile sorts values and returns the one a share of the way up, or 0 if
// there are none.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
