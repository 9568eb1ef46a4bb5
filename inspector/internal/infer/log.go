package infer

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bitlens/inspector/internal/english"
	"bitlens/scenes"
)

const (
	// maxLogValues bounds a gameLog. A trace of changes alone has far more values than rows.
	maxLogValues = 64_000_000
	// maxShifts bounds the first pass of the search for its clock. A longer log is stepped through more coarsely.
	maxShifts = 40_000
)

// A gameLog holds some columns of a trace, to be read at any time. Its times are
// the Source's, which start at 0.
type gameLog struct {
	scenes.Info
	source   scenes.Source
	times    []float64
	columns  []scenes.Column
	tracks   []track
	entityOf map[string]int // by id
}

// A track is an entity's values from its first frame to its last, frame by frame. They are NaN while it is gone.
type track struct {
	first, frames int
	values        []float64
}

// readLog reads the columns of every frame.
func readLog(source scenes.Source, columns ...scenes.Column) (*gameLog, error) {
	l := &gameLog{Info: source.Info(), source: source, columns: columns, entityOf: map[string]int{}}
	l.times, l.tracks = make([]float64, l.Frames), make([]track, l.Entities)
	state := scenes.NewState(l.Entities, len(l.Extra))
	if !l.measureTracks(state) {
		return nil, Refusal(fmt.Sprintf("%s is past the limit of %s values, counting each column of each entity on each frame; cut it down to the time of the capture",
			l.Name, english.Thousands(maxLogValues)))
	}
	for e := range l.tracks {
		l.entityOf[l.id(e)] = e
		l.tracks[e].values = slices.Repeat([]float64{math.NaN()}, l.tracks[e].frames*len(columns))
	}
	source = scenes.Only(source, columns...)
	for frame := range l.times {
		l.times[frame] = source.Time(frame)
		source.Frame(frame, state)
		for e, live := range state.Live {
			for i := 0; live && i < len(columns); i++ {
				l.tracks[e].values[(frame-l.tracks[e].first)*len(columns)+i] = state.Columns[columns[i]][e]
			}
		}
	}
	return l, nil
}

// measureTracks finds the frames of each track, and tells whether all are within the limit.
func (l *gameLog) measureTracks(state *scenes.State) bool {
	source, frames := scenes.Only(l.source), 0
	for frame := range l.Frames {
		source.Frame(frame, state)
		for e, live := range state.Live {
			if t := &l.tracks[e]; live {
				if t.frames == 0 {
					t.first = frame
				}
				frames += frame + 1 - t.first - t.frames
				t.frames = frame + 1 - t.first
			}
		}
		if frames*len(l.columns) > maxLogValues {
			return false
		}
	}
	return true
}

// id returns an entity's id as the log spells it.
func (l *gameLog) id(entity int) string {
	if l.IDs == nil {
		return strconv.Itoa(entity)
	}
	return l.IDs[entity]
}

// A moment is a time among the frames of a gameLog: a frame, and a share of the way to the next.
type moment struct {
	frame int
	share float64
}

// at places a time. It fails more than half a frame outside the log.
func (l *gameLog) at(time float64) (m moment, ok bool) {
	next, _ := slices.BinarySearch(l.times, time)
	if next == 0 || next == len(l.times) {
		m.frame = max(0, next-1)
		return m, len(l.times) > 0 && math.Abs(time-l.times[m.frame])*l.FPS <= 0.5
	}
	return moment{next - 1, (time - l.times[next-1]) / (l.times[next] - l.times[next-1])}, true
}

// nearest returns the frame that is nearest to the moment.
func (m moment) nearest() moment { return moment{frame: m.frame + int(math.Round(m.share))} }

// value returns an entity's value in the column at a place of columns, on a
// straight line between frames. It is NaN if the entity does not exist then.
func (l *gameLog) value(entity, column int, m moment) float64 {
	at := func(frame int) float64 {
		if t := &l.tracks[entity]; frame >= t.first && frame < t.first+t.frames {
			return t.values[(frame-t.first)*len(l.columns)+column]
		}
		return math.NaN()
	}
	if v := at(m.frame)*(1-m.share) + at(m.frame+1)*m.share; !math.IsNaN(v) {
		return v
	}
	return at(m.nearest().frame)
}
