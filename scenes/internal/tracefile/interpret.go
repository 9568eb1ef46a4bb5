package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

var errNoMotion = errors.New("no packet holds motion; decode with the right schema, or name the fields with --map x=FIELD --map y=FIELD")

// An interpreter makes a File of a sheet.
type interpreter struct {
	*sheet
	choices choices
	roles   map[string]*column
	file    *File
}

// interpret finds what the columns mean, and parses them.
func interpret(s *sheet, c choices) (*File, error) {
	in := &interpreter{sheet: s, choices: c, file: &File{
		Changes: s.packets != nil, Staggered: s.packets == nil || s.packets.states, EulerOrder: c.eulerOrder,
	}}
	for _, step := range []func() error{in.findRoles, in.readTimes, in.readMotion, in.readEntities} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if s.packets == nil {
		in.dropCutRow()
		if err := in.keepFirstRun(); err != nil {
			return nil, err
		}
		in.noteMixing()
	} else if s.packets.states {
		in.hideUnresolved()
	}
	in.toSeconds()
	in.readExtras()
	in.file.Lines, in.file.Notes = s.lines, s.notes
	return in.file, nil
}

// findRoles brings the sheet to a row for each entity and time, and gives each role its column.
func (in *interpreter) findRoles() (err error) {
	if in.rows == 0 {
		return errNoTrace
	}
	if err := in.splitVectors(); err != nil {
		return err
	}
	var ids *column
	if entities := in.wideEntities(in.choices.Mapping); len(entities) > 0 {
		if ids, err = in.lengthen(entities); err != nil {
			return err
		}
	}
	if in.roles, err = in.choices.assign(in.sheet); err != nil {
		return err
	}
	if ids != nil {
		in.roles["id"] = ids
	}
	in.applyRemovals()
	switch {
	case in.packets != nil:
		return in.keepOneFlow()
	case in.choices.receiver != "":
		return fmt.Errorf("--map dst=%s: only the output of decode has receivers", in.choices.receiver)
	}
	return in.checkPosition()
}

// spareColumns returns those that have values and no role.
func (in *interpreter) spareColumns() []*column {
	used := slices.Collect(maps.Values(in.roles))
	return slices.DeleteFunc(slices.Clone(in.columns), func(c *column) bool { return c.blank() || slices.Contains(used, c) })
}

// applyRemovals rewrites a list of removed ids as rows with a removed flag.
func (in *interpreter) applyRemovals() {
	if len(in.removals) == 0 || in.roles["id"] == nil {
		return
	}
	if in.roles["removed"] == nil {
		in.roles["removed"] = in.addColumn("removed")
	}
	for _, r := range in.removals {
		in.roles["id"].set(r.row, []byte(r.id))
		in.roles["removed"].set(r.row, []byte("1"))
	}
}

func (in *interpreter) checkPosition() error {
	axes := 0
	for _, axis := range axisNames[:3] {
		if in.roles[axis] != nil {
			axes++
		}
	}
	if axes >= 2 || in.choices.Mapping["x"]+in.choices.Mapping["y"]+in.choices.Mapping["z"] != "" {
		return nil
	}
	return fmt.Errorf("found no position among the columns %s; name them with --map x=COLUMN --map y=COLUMN", listNames(in.columnNames()))
}

// describe says where a quantity came from.
func (c *column) describe(name string) Column {
	return Column{Name: name, Title: cmp.Or(c.title, strings.TrimPrefix(c.name, "line."))}
}

// readTimes leaves the times in their own unit, which may depend on the entities.
func (in *interpreter) readTimes() error {
	clock, frame, preferFrames := in.roles["time"], in.roles["frame"], in.choices.preferFrames
	unit := in.choices.units["time"]
	if p := in.packets; p != nil {
		// A field such as seq wraps round, so it counts only if asked for, and is otherwise an extra.
		if in.choices.Mapping["time"] == "" {
			clock = p.time
			delete(in.roles, "time")
		}
		if in.choices.Mapping["frame"] == "" {
			frame, preferFrames = p.n, false
			delete(in.roles, "frame")
		}
		unit = cmp.Or(unit, "s")
	}
	if clock.blank() || frame != nil && in.choices.Mapping["time"] == "" && (preferFrames || in.choices.Mapping["frame"] != "") {
		clock = nil
	}
	switch {
	case clock != nil:
		if in.file.Clock = clock.describe("time"); strings.Contains(clock.cell(0), ":") {
			return in.clockSeconds(clock)
		}
		in.file.Clock.Unit = cmp.Or(unit, namedTimeUnit(clock.name))
	case frame != nil:
		clock, in.file.Clock, in.file.Numbered = frame, frame.describe("frame"), true
	default:
		return fmt.Errorf("found no time among the columns %s; name it with --map time=COLUMN or --map frame=COLUMN", listNames(in.columnNames()))
	}
	times, err := in.counts(clock)
	if err == nil {
		in.file.Times = *times
	}
	return err
}

func (in *interpreter) readMotion() error {
	for _, role := range MotionRoles {
		c := in.roles[role]
		if c == nil {
			continue
		}
		in.noteBlankWord(c)
		read := c.describe(role)
		var err error
		if read.Values, err = in.numbers(c); err != nil {
			return err
		}
		if _, read.Unit = cutUnit(read.Title); role == "heading" {
			_, unit := angleOf(c.name)
			read.Angle, read.Unit = role, cmp.Or(in.choices.units[role], unit)
		}
		in.file.Columns = append(in.file.Columns, read)
	}
	removed, err := in.numbers(in.roles["removed"])
	for row := 0; row < in.rows && in.roles["removed"] != nil && err == nil; row++ {
		in.file.Removed.Set(row, math.Abs(removed.At(row)))
	}
	return err
}

// noteBlankWord points at the first NaN, null or the like in a column of motion.
func (s *sheet) noteBlankWord(c *column) {
	if !slices.ContainsFunc(c.texts, isBlank) || s.packets != nil && s.packets.states {
		return
	}
	for row := range s.rows {
		if isBoxed(c.cells.At(row), boxText) && isBlank(c.cell(row)) {
			s.note("line %d: %s is %s, so it keeps its last value there and in any such cell", s.lines.Of(row), c.name, c.cell(row))
			return
		}
	}
}

// readExtras keeps the other columns of numbers, each under the end of its path
// if that is unique.
func (in *interpreter) readExtras() {
	ends, taken := map[string]int{}, map[string]bool{"": true}
	for _, c := range in.columns {
		ends[pathEnd(c.name)]++
	}
	for _, role := range MotionRoles {
		taken[role] = true
	}
	for _, c := range in.spareColumns() {
		if c.name == "" || c.name == labelColumn {
			continue
		}
		name := strings.ToLower(c.name)
		if end := pathEnd(name); ends[end] == 1 && !taken[end] && end != "w" {
			name = end
		}
		values, err := in.numbers(c)
		switch {
		case err != nil && c.mostlyNumbers(in.rows):
			in.note("left out a column: %v", err)
		case err != nil || values.Blank(in.rows):
		case taken[name]:
			in.note("left out the column %s, as another has its name or role", c.name)
		default:
			taken[name] = true
			read := c.describe(name)
			if read.Angle, read.Unit = angleOf(c.name); read.Angle != "" && read.Angle != "heading" {
				read.Unit = cmp.Or(in.choices.units["euler"], read.Unit)
			}
			read.Values = values
			in.file.Columns = append(in.file.Columns, read)
		}
	}
}

func pathEnd(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }
