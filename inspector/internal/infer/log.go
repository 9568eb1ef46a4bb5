package infer

import (
	"math"
	"slices"
	"strconv"

	"bitlens/scenes"
)

// A gameLog holds some columns of a trace, to be read at any time. Its times are
// the Source's, which start at 0.
type gameLog struct {
	scenes.Info
	times    []float64
	columns  []scenes.Column
	tracks   []track
	entityOf map[string]int
}

// A track is an entity's values from its first frame to its last, frame by frame. They are NaN while it is gone.
type track struct {
	first  int
	values []float64
}

// readLog reads the columns of every frame.
func readLog(source scenes.Source, columns ...scenes.Column) *gameLog {
	l := &gameLog{Info: source.Info(), columns: columns, entityOf: map[string]int{}}
	l.times, l.tracks = make([]float64, l.Frames), make([]track, l.Entities)
	for e := range l.Entities {
		l.entityOf[l.ID(e)] = e
	}
	source, state := scenes.Only(source, columns...), scenes.NewState(l.Entities, len(l.Extra))
	for frame := range l.times {
		l.times[frame] = source.Time(frame)
		source.Frame(frame, state)
		for e, live := range state.Live {
			if !live {
				continue
			}
			t := &l.tracks[e]
			if t.values == nil {
				t.first = frame
			}
			for len(t.values) < (frame-t.first)*len(columns) {
				t.values = append(t.values, math.NaN())
			}
			for _, c := range columns {
				t.values = append(t.values, state.Columns[c][e])
			}
		}
	}
	return l
}

// ID returns an entity's id as the log spells it.
func (l *gameLog) ID(entity int) string {
	if l.IDs == nil {
		return strconv.Itoa(entity)
	}
	return l.IDs[entity]
}

// Entity returns the entity with an id.
func (l *gameLog) Entity(id string) (entity int, ok bool) {
	entity, ok = l.entityOf[id]
	return entity, ok
}

// Columns returns those that the gameLog holds. Value takes a place among them.
func (l *gameLog) Columns() []scenes.Column { return l.columns }

// A moment is a time among the frames of a gameLog: a frame, and a share of the way to the next.
type moment struct {
	Frame int
	Share float64
}

// At places a time. It fails more than half a frame outside the log.
func (l *gameLog) At(time float64) (m moment, ok bool) {
	next, _ := slices.BinarySearch(l.times, time)
	if next == 0 || next == len(l.times) {
		m.Frame = max(0, next-1)
		return m, len(l.times) > 0 && math.Abs(time-l.times[m.Frame])*l.FPS <= 0.5
	}
	return moment{next - 1, (time - l.times[next-1]) / (l.times[next] - l.times[next-1])}, true
}

// Nearest returns the frame that is nearest to the moment.
func (m moment) Nearest() moment { return moment{Frame: m.Frame + int(math.Round(m.Share))} }

// Value returns an entity's value in the column at a place of Columns, on a
// straight line between frames. It is NaN if the entity does not exist then.
func (l *gameLog) Value(entity, column int, m moment) float64 {
	at := func(frame int) float64 {
		t := &l.tracks[entity]
		if i := (frame-t.first)*len(l.columns) + column; frame >= t.first && i < len(t.values) {
			return t.values[i]
		}
		return math.NaN()
	}
	if v := at(m.Frame)*(1-m.Share) + at(m.Frame+1)*m.Share; !math.IsNaN(v) {
		return v
	}
	return at(m.Nearest().Frame)
}

// maxShifts bounds the first pass of Align. A longer log is stepped through more coarsely.
const maxShifts = 40_000

// Align finds what to add to a capture's times, which run from first to last, to
// get the log's. It tries every shift at which the two overlap, a frame apart, then
// narrows the best to a 64th of that. miss prices a shift, and is +Inf where it cannot.
func (l *gameLog) Align(first, last float64, miss func(offset float64) float64) (offset, least float64) {
	if least = math.Inf(1); len(l.times) == 0 {
		return 0, least
	}
	from, to := -last, l.times[len(l.times)-1]-first
	step := max(1/l.FPS, (to-from)/maxShifts)
	for pass := 0; pass < 3 && step > 0; pass++ {
		var start, end int // of the first run of best shifts
		least = math.Inf(1)
		for i := 0; from+float64(i)*step <= to; i++ {
			if m := miss(from + float64(i)*step); m < least {
				start, end, least = i, i, m
			} else if m == least && i == end+1 {
				end = i
			}
		}
		if math.IsInf(least, 1) {
			break
		}
		offset = from + float64(start+end)/2*step
		from, to, step = offset-step, offset+step, step/8
	}
	return offset, least
}
