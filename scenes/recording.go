package scenes

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bitlens/scenes/internal/tracefile"
)

const (
	maxRecordedColumns = 256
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

	file tracefile.File
	ids  tracefile.IDTable
	// latest is each entity's last row.
	latest  []int
	columns map[string]*tracefile.Numbers
	extras  int
	err     error
}

// Add records one value of an entity. A column is a motion role, as spelled by
// Column.String, or else becomes an extra. A NaN holds the value before it.
func (r *Recording) Add(time float64, id, column string, value float64) {
	e, isNew := r.entity(id)
	if r.err == nil && (isNew || r.file.Times.At(r.latest[e]) != time || r.file.Removed.At(r.latest[e]) > 0) {
		r.addRow(time, e)
	}
	if values := r.column(column); r.err == nil && !math.IsNaN(value) {
		values.Set(r.latest[e], value)
	}
}

// Remove records that an entity is gone from this time until its next value.
func (r *Recording) Remove(time float64, id string) {
	e, _ := r.entity(id)
	if r.addRow(time, e); r.err == nil {
		r.file.Removed.Set(r.latest[e], 1)
	}
}

// Tick records a frame in which nothing need have changed.
func (r *Recording) Tick(time float64) { r.addRow(time, none) }

// entity returns an id's number, unless there is an error.
func (r *Recording) entity(id string) (e int32, isNew bool) {
	if r.err == nil {
		e, r.err = r.ids.Number(id)
	}
	if isNew = int(e) == len(r.latest); isNew {
		r.latest = append(r.latest, 0)
	}
	return e, isNew
}

func (r *Recording) addRow(time float64, entity int32) {
	if r.err != nil {
		return
	}
	row := len(r.file.Entities)
	if entity != none {
		r.latest[entity] = row
	}
	r.file.Times.Set(row, time)
	r.file.Entities = append(r.file.Entities, entity)
	r.err = checkSize(row+1, r.extras)
}

// column returns the values of a name, which may be new.
func (r *Recording) column(name string) *tracefile.Numbers {
	name = strings.ToLower(name)
	values := r.columns[name]
	if values != nil || r.err != nil {
		return values
	}
	if r.columns == nil {
		r.columns = map[string]*tracefile.Numbers{}
	}
	name, values = strings.Clone(name), &tracefile.Numbers{}
	r.columns[name], r.file.Columns = values, append(r.file.Columns, tracefile.Column{Name: name, Values: values})
	if !slices.Contains(columnNames[:], name) {
		r.extras++
	}
	r.err = checkSize(len(r.file.Entities), r.extras)
	return values
}

func checkSize(rows, extras int) error {
	switch columns := int(FirstExtra) + extras; {
	case columns > maxRecordedColumns:
		return fmt.Errorf("the motion is past the limit of %d columns", maxRecordedColumns)
	case rows > maxRecordedValues/columns:
		return fmt.Errorf("the motion is past the limit of %d values (rows times columns); record a shorter stretch", maxRecordedValues)
	}
	return nil
}

// Source returns the motion recorded so far, with what is missing derived:
// velocity, speed, heading, rotation, and position if there is only velocity.
// Entities are in the order of their ids, and extras in that of their names.
func (r *Recording) Source() (Source, error) {
	if r.err != nil {
		return nil, r.err
	}
	file := r.file
	file.IDs, file.Numbered, file.Changes, file.Staggered = r.ids.IDs, r.Numbered, r.Changes, !r.Changes
	b := builder{file: &file, options: TraceOptions{Name: r.Name, FPS: r.FPS, Ground: r.Ground}, borrowed: true}
	return b.build()
}
