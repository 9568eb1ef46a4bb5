package scenes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	maxRecordedEntities = 100_000
	maxRecordedColumns  = 256
	// maxRecordedValues bounds rows times columns, the motion columns included.
	maxRecordedValues = 100_000_000
	// maxMagnitude keeps squares and quotients of motion finite.
	maxMagnitude = 1e15
	untimedFPS   = 20
)

// A Recording collects values, in any order, and turns them into a Source. The
// zero value is ready to use. Whatever is wrong with a value is reported by Source.
type Recording struct {
	Name string
	// Numbered says that the times given are frame numbers, not seconds.
	Numbered bool
	// FPS is the rate of those frame numbers. Without it the Source is Untimed.
	FPS float64
	// Ground is "xy", "xz" or "yz". Empty picks the axes that move most.
	Ground string
	// Changes says that only changes are recorded, as in delta packets. An
	// entity then stays until Remove, and of two values for one time the later
	// wins. Otherwise it is gone when its values stop, and they must agree.
	Changes bool

	logs    map[string]*entityLog
	columns map[string]Column
	ticks   []float64
	rows    int
	notes   []string
	err     error
}

// An entityLog is one entity's rows as they were added.
type entityLog struct {
	id   string
	rows []logRow
	// values is indexed by Column, then by row, and may stop short. NaN is blank.
	values [][]float64
}

type logRow struct {
	time float64
	// line is the row's place in its file, or 0.
	line    int32
	removed bool
}

// Add records one value of an entity. A column is a motion role, as spelled by
// Column.String, or else becomes an extra. A NaN holds the value before it.
func (r *Recording) Add(time float64, id, column string, value float64) {
	log := r.logs[id]
	if log == nil || log.rows[len(log.rows)-1] != (logRow{time: time}) {
		log = r.begin(id, logRow{time: time})
	}
	r.set(log, r.column(column), value)
}

// Remove records that an entity is gone from this time until its next value.
func (r *Recording) Remove(time float64, id string) {
	r.begin(id, logRow{time: time, removed: true})
}

// Tick records a frame in which nothing need have changed.
func (r *Recording) Tick(time float64) {
	if r.admit(time) {
		r.ticks = append(r.ticks, time)
	}
}

// admit counts one more row, and reports whether the recording is still sound.
func (r *Recording) admit(time float64) bool {
	if r.err != nil {
		return false
	}
	r.rows++
	if !(math.Abs(time) <= maxMagnitude) {
		r.err = fmt.Errorf("a time of %g is past the limit of %g", time, maxMagnitude)
	}
	r.checkSize()
	return r.err == nil
}

func (r *Recording) checkSize() {
	if r.rows > maxRecordedValues/max(len(r.columns), int(FirstExtra)) {
		r.err = fmt.Errorf("the motion is past the limit of %d values (rows times columns); record a shorter stretch", maxRecordedValues)
	}
}

// begin adds a row, and returns its log, or nil after an error.
func (r *Recording) begin(id string, row logRow) *entityLog {
	if !r.admit(row.time) {
		return nil
	}
	log := r.logs[id]
	if log == nil {
		if len(r.logs) == maxRecordedEntities {
			r.err = fmt.Errorf("the motion is past the limit of %d entities; check which column is the id", maxRecordedEntities)
			return nil
		}
		if r.logs == nil {
			r.logs = map[string]*entityLog{}
		}
		log = &entityLog{id: strings.Clone(id)}
		r.logs[log.id] = log
	}
	log.rows = append(log.rows, row)
	return log
}

// column returns a name's index in every log, making one for a new extra.
func (r *Recording) column(name string) Column {
	if r.columns == nil {
		r.columns = map[string]Column{}
		for c := range FirstExtra {
			r.columns[c.String()] = c
		}
	}
	name = strings.ToLower(name)
	c, known := r.columns[name]
	if known || r.err != nil {
		return c
	}
	c = Column(len(r.columns))
	r.columns[strings.Clone(name)] = c
	r.checkSize()
	if len(r.columns) > maxRecordedColumns {
		r.err = fmt.Errorf("the motion is past the limit of %d columns", maxRecordedColumns)
	}
	return c
}

// set puts a value in the last row of a log.
func (r *Recording) set(log *entityLog, c Column, value float64) {
	if r.err != nil || math.IsNaN(value) {
		return
	}
	row := len(log.rows) - 1
	if math.IsInf(value, 0) || c < FirstExtra && math.Abs(value) > maxMagnitude {
		r.err = fmt.Errorf("%s: %s is %g, past the limit of ±%g", log.place(row), r.columnName(c), value, maxMagnitude)
		return
	}
	for len(log.values) <= int(c) {
		log.values = append(log.values, nil)
	}
	for len(log.values[c]) <= row {
		log.values[c] = append(log.values[c], math.NaN())
	}
	log.values[c][row] = value
}

func (r *Recording) columnName(c Column) string {
	for name, index := range r.columns {
		if index == c {
			return name
		}
	}
	return c.String()
}

func (l *entityLog) place(row int) string {
	if line := l.rows[row].line; line > 0 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("entity %q at %g", l.id, l.rows[row].time)
}

func (l *entityLog) has(c Column) bool { return int(c) < len(l.values) && l.values[c] != nil }

// Source returns the motion recorded so far, with what is missing derived:
// velocity, speed, heading, rotation, and position if there is only velocity.
// Entities are in the order of their ids, and extras in that of their names.
func (r *Recording) Source() (Source, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	p := &playback{info: Info{Name: r.Name, Notes: slices.Clone(r.notes)}}
	order := r.columnOrder(&p.info)
	for _, log := range r.movingLogs() {
		t, err := r.settle(log, order)
		if err != nil {
			return nil, err
		}
		p.tracks = append(p.tracks, t)
		p.info.IDs = append(p.info.IDs, log.id)
	}
	if len(p.tracks) == 0 {
		return nil, errors.New("there is no motion: no entity has a position, a velocity or a rotation")
	}
	p.info.Entities = len(p.tracks)
	p.layFrames(r)
	p.derive(r)
	return p, nil
}

func (r *Recording) check() error {
	if _, known := groundPlanes[strings.ToLower(r.Ground)]; !known && r.Ground != "" {
		return fmt.Errorf("the ground is %q; choose xy, xz or yz", r.Ground)
	}
	return cmp.Or(r.err, checkFPS(cmp.Or(r.FPS, untimedFPS)))
}

// columnOrder names the extras in info, and returns the index in the logs of
// each of the Source's columns.
func (r *Recording) columnOrder(info *Info) []Column {
	var order []Column
	for c := range FirstExtra {
		order = append(order, c)
	}
	for _, name := range slices.Sorted(maps.Keys(r.columns)) {
		if c := r.columns[name]; c >= FirstExtra {
			order = append(order, c)
			info.Extra = append(info.Extra, name)
		}
	}
	return order
}

// movingLogs returns the logs that hold any motion, sorted by id: as numbers
// if all of them are.
func (r *Recording) movingLogs() []*entityLog {
	var logs []*entityLog
	numbers := map[*entityLog]float64{}
	for id, log := range r.logs {
		motion := log.values[:min(len(log.values), int(FirstExtra))]
		if !slices.ContainsFunc(motion, func(values []float64) bool { return values != nil }) {
			continue
		}
		logs = append(logs, log)
		if n, err := strconv.ParseFloat(id, 64); err == nil {
			numbers[log] = n
		}
	}
	if len(numbers) < len(logs) {
		clear(numbers)
	}
	slices.SortFunc(logs, func(a, b *entityLog) int {
		return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(a.id, b.id))
	})
	return logs
}

// settle sorts a log into a track, with one sample for each time.
func (r *Recording) settle(log *entityLog, order []Column) (*track, error) {
	rows := make([]int, len(log.rows))
	for i := range rows {
		rows[i] = i
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(log.rows[a].time, log.rows[b].time), a-b) })
	t := &track{columns: make([][]float64, len(order))}
	sampleOf := make([]int, len(rows))
	for _, i := range rows {
		row := log.rows[i]
		if n := len(t.samples); n == 0 || t.samples[n-1].time != row.time {
			t.samples = append(t.samples, sample{time: row.time})
		}
		sampleOf[i] = len(t.samples) - 1
		last := &t.samples[sampleOf[i]]
		last.removed = last.removed || row.removed
	}
	for to, from := range order {
		if !log.has(from) {
			continue
		}
		values := slices.Repeat([]float64{math.NaN()}, len(t.samples))
		for i, v := range log.values[from] {
			old := &values[sampleOf[i]]
			switch {
			case math.IsNaN(v):
			case math.IsNaN(*old) || *old == v || r.Changes:
				*old = v
			default:
				return nil, fmt.Errorf("%s: %s is %g, but the same entity and time already have %g; "+
					"name the right columns with --map id=COLUMN or --map frame=COLUMN, or log the time with more decimals",
					log.place(i), r.columnName(from), v, *old)
			}
		}
		t.columns[to] = values
	}
	return t, nil
}
