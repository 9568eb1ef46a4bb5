package scenes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bitlens/scenes/internal/tracefile"
)

// A builder makes a playback of rows as they were recorded. Where those are
// already in order, as most logs' are, it keeps them where they lie.
type builder struct {
	playback
	file    *tracefile.File
	options TraceOptions
	// borrowed says that the file's rows must stay as they are.
	borrowed bool
	// origins has the file's column for each of the playback's, or nil.
	origins []*tracefile.Column
}

func (b *builder) build() (Source, error) {
	b.info = Info{Name: b.options.Name, Notes: slices.Clone(b.file.Notes)}
	b.changes = b.file.Changes
	b.orderColumns()
	if err := b.check(); err != nil {
		return nil, err
	}
	b.times = b.moments()
	end := b.end()
	numbers := b.orderEntities(end)
	if b.info.Entities = len(b.info.IDs); b.info.Entities == 0 {
		return nil, errors.New("there is no motion: no entity has a position, a velocity or a rotation")
	}
	b.times = b.times[:sortedBelow(b.times, end)]
	if err := b.settle(numbers, end); err != nil {
		return nil, err
	}
	b.layFrames()
	b.listReadings()
	b.derive()
	b.setCheckpoints()
	p := b.playback
	return &p, nil
}

func sortedBelow(sorted []float64, limit float64) int {
	n, _ := slices.BinarySearch(sorted, limit)
	return n
}

// orderColumns puts the motion in its places, and the extras after it by name.
func (b *builder) orderColumns() {
	b.origins = make([]*tracefile.Column, FirstExtra)
	for i := range b.file.Columns {
		c := &b.file.Columns[i]
		if role := slices.Index(columnNames[:], c.Name); role >= 0 {
			b.origins[role] = c
		} else {
			b.origins = append(b.origins, c)
		}
	}
	extras := b.origins[FirstExtra:]
	slices.SortFunc(extras, func(a, b *tracefile.Column) int { return cmp.Compare(a.Name, b.Name) })
	for _, c := range extras {
		b.info.Extra = append(b.info.Extra, c.Name)
	}
}

func (b *builder) check() error {
	o, rows := b.options, len(b.file.Entities)
	if _, known := groundPlanes[strings.ToLower(o.Ground)]; !known && o.Ground != "" {
		return fmt.Errorf("the ground is %q; choose xy, xz or yz", o.Ground)
	}
	if o.Duration < 0 {
		return fmt.Errorf("a duration of %v is below the limit of 0", o.Duration)
	}
	if err := cmp.Or(checkSize(rows, len(b.info.Extra)), checkFPS(cmp.Or(o.FPS, untimedFPS))); err != nil {
		return err
	}
	for r := range rows {
		if time := b.file.Times.At(r); !(math.Abs(time) <= maxMagnitude) {
			return fmt.Errorf("a time of %g is past the limit of %g", time, maxMagnitude)
		}
	}
	for c, origin := range b.origins {
		limit := maxMagnitude
		if Column(c) >= FirstExtra {
			limit = math.MaxFloat64
		}
		for r := 0; r < rows && origin != nil; r++ {
			if v := origin.Values.At(r); math.Abs(v) > limit && b.file.Entities[r] != none {
				return fmt.Errorf("%s: %s is %g, past the limit of ±%g", b.place(r), origin.Name, v, maxMagnitude)
			}
		}
	}
	return nil
}

// place names a row of the file.
func (b *builder) place(r int) string {
	if line := b.file.Lines.Of(r); line > 0 {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("entity %q at %g", b.file.IDs[b.file.Entities[r]], b.file.Times.At(r))
}

// moving marks the file's entities that have any motion before a time.
func (b *builder) moving(end float64) []bool {
	moves := make([]bool, len(b.file.IDs))
	for r, e := range b.file.Entities {
		if e != none && !moves[e] && b.file.Times.At(r) < end {
			moves[e] = slices.ContainsFunc(b.origins[:FirstExtra], func(c *tracefile.Column) bool { return c != nil && !math.IsNaN(c.Values.At(r)) })
		}
	}
	return moves
}

// moments returns the different times of ticks and of entities that move, in order.
func (b *builder) moments() (times []float64) {
	moves := b.moving(math.Inf(1))
	for r, e := range b.file.Entities {
		if time := b.file.Times.At(r); (len(times) == 0 || time != times[len(times)-1]) && (e == none || moves[e]) {
			times = append(times, time)
		}
	}
	slices.Sort(times)
	return slices.Clone(slices.Compact(times))
}

// end is the time, in the file's unit, from which rows are past the duration.
func (b *builder) end() float64 {
	if b.options.Duration == 0 || len(b.times) == 0 {
		return math.Inf(1)
	}
	step, perSecond := typicalStep(b.times), 1.0
	if b.file.Numbered {
		perSecond = cmp.Or(b.options.FPS, cmp.Or(b.options.Rate, untimedFPS)*cmp.Or(step, 1))
	}
	length := b.options.Duration.Seconds() * perSecond
	// A frame that is stamped a little early is still past the end.
	return math.Nextafter(b.times[0]+length-min(step, length)/4, math.Inf(1))
}

// orderEntities lists those that move in info, sorted by id: as numbers if all
// of them are. It returns the new index of each of the file's, or none.
func (b *builder) orderEntities(end float64) []int32 {
	ids := b.file.IDs
	var order []int
	values, numeric := make([]float64, len(ids)), true
	for e, moves := range b.moving(end) {
		if moves {
			var err error
			values[e], err = strconv.ParseFloat(ids[e], 64)
			order, numeric = append(order, e), numeric && err == nil
		}
	}
	if !numeric {
		clear(values)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(ids[a], ids[b])) })
	numbers := slices.Repeat([]int32{none}, len(ids))
	for i, e := range order {
		numbers[e], b.info.IDs = int32(i), append(b.info.IDs, ids[e])
	}
	return numbers
}

// settle leaves one row for each entity and time before the end, in order of time.
func (b *builder) settle(numbers []int32, end float64) error {
	f := b.file
	b.columns = make([]*tracefile.Numbers, len(b.origins))
	rows, settled := b.settledRows(numbers, end)
	if !settled || b.borrowed {
		return b.rearrange(numbers, end)
	}
	b.entities, b.seconds, b.rows = f.Entities[:rows], f.Times, make([]row, rows)
	for r, e := range b.entities {
		b.entities[r], b.rows[r].removed = numbers[e], f.Removed.At(r) > 0
	}
	for c, origin := range b.origins {
		if origin != nil && !origin.Values.Blank(rows) {
			b.columns[c] = origin.Values
		}
	}
	return nil
}

// settledRows counts the rows before the end, if they need no change.
func (b *builder) settledRows(numbers []int32, end float64) (rows int, settled bool) {
	latest, now := slices.Repeat([]float64{math.Inf(-1)}, len(numbers)), math.Inf(-1)
	for r, e := range b.file.Entities {
		time := b.file.Times.At(r)
		if time < now || time < end && (e == none || numbers[e] == none || latest[e] == time) {
			return 0, false
		}
		if now = time; time < end {
			latest[e], rows = time, r+1
		}
	}
	return rows, true
}

func (b *builder) rearrange(numbers []int32, end float64) error {
	f := b.file
	order := b.byTime(numbers, end)
	// targets has the new row for each of order.
	targets, latest := make([]int32, len(order)), slices.Repeat([]int32{none}, b.info.Entities)
	b.entities, b.rows = make([]int32, 0, len(order)), make([]row, 0, len(order))
	for i, from := range order {
		e, time := numbers[f.Entities[from]], f.Times.At(int(from))
		if latest[e] == none || b.second(latest[e]) != time {
			latest[e] = int32(len(b.rows))
			b.seconds.Set(len(b.rows), time)
			b.entities, b.rows = append(b.entities, e), append(b.rows, row{})
		}
		to := &b.rows[latest[e]]
		targets[i], to.removed = latest[e], f.Removed.At(int(from)) > 0 || to.removed && !f.Changes
	}
	for c, origin := range b.origins {
		for i := 0; i < len(order) && origin != nil; i++ {
			v := origin.Values.At(int(order[i]))
			if math.IsNaN(v) {
				continue
			} else if b.columns[c] == nil {
				b.columns[c] = &tracefile.Numbers{}
			}
			if old := b.value(Column(c), targets[i]); !math.IsNaN(old) && old != v && !f.Changes {
				return fmt.Errorf("%s: %s is %g, but the same entity and time already have %g; "+
					"name the right columns with --map id=COLUMN or --map frame=COLUMN, or log the time with more decimals",
					b.place(int(order[i])), origin.Name, v, old)
			}
			b.columns[c].Set(int(targets[i]), v)
		}
		if origin != nil && !b.borrowed {
			*origin.Values = tracefile.Numbers{} // so that a large trace is not held twice
		}
	}
	return nil
}

// byTime returns the file's rows that are kept, by a stable counting sort.
func (b *builder) byTime(numbers []int32, end float64) []int32 {
	f := b.file
	moments, starts := make([]int32, len(f.Entities)), make([]int32, len(b.times)+1)
	for r, e := range f.Entities {
		if moments[r] = none; e != none && numbers[e] != none && f.Times.At(r) < end {
			moments[r] = int32(sortedBelow(b.times, f.Times.At(r)))
			starts[moments[r]+1]++
		}
	}
	for i := range b.times {
		starts[i+1] += starts[i]
	}
	order := make([]int32, starts[len(b.times)])
	for r, moment := range moments {
		if moment != none {
			order[starts[moment]] = int32(r)
			starts[moment]++
		}
	}
	return order
}

// listReadings says in info what came from a file.
func (b *builder) listReadings() {
	for _, c := range slices.Concat([]*tracefile.Column{&b.file.Clock, &b.file.Identity}, b.origins) {
		if c != nil && c.Title != "" {
			b.info.Read = append(b.info.Read, Reading{c.Name, c.Title, c.Unit})
		}
	}
}

func (b *builder) note(format string, args ...any) {
	b.info.Notes = append(b.info.Notes, fmt.Sprintf(format, args...))
}
