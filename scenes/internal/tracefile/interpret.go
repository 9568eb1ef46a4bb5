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

// interpret finds what the columns mean, and parses them.
func (s *sheet) interpret(c choices) (*File, error) {
	roles, err := s.findRoles(c)
	if err != nil {
		return nil, err
	}
	f := &File{Changes: s.packets != nil, Staggered: s.packets == nil || s.packets.states, EulerOrder: c.eulerOrder}
	for _, step := range []func(*File, map[string]*column, choices) error{s.readTimes, s.readMotion, s.readEntities} {
		if err := step(f, roles, c); err != nil {
			return nil, err
		}
	}
	if s.packets == nil {
		s.dropCutRow(f)
		if err := s.keepFirstRun(f); err != nil {
			return nil, err
		}
		s.noteMixing(f)
	} else if s.packets.states {
		s.hideUnresolved(f)
	}
	s.toSeconds(f)
	s.readExtras(f, roles, c)
	f.Lines, f.Notes = s.lines, s.notes
	return f, nil
}

// findRoles brings the sheet to a row for each entity and time, and gives each role its column.
func (s *sheet) findRoles(c choices) (roles map[string]*column, err error) {
	if s.rows == 0 {
		return nil, errNoTrace
	}
	if err := s.splitVectors(); err != nil {
		return nil, err
	}
	var ids *column
	if entities := s.wideEntities(c.Mapping); len(entities) > 0 {
		if ids, err = s.lengthen(entities); err != nil {
			return nil, err
		}
	}
	if roles, err = c.assign(s); err != nil {
		return nil, err
	}
	if ids != nil {
		roles["id"] = ids
	}
	s.applyRemovals(roles)
	switch {
	case s.packets != nil:
		return roles, s.keepOneFlow(roles, c.receiver)
	case c.receiver != "":
		return nil, fmt.Errorf("--map dst=%s: only the output of decode has receivers", c.receiver)
	}
	return roles, s.checkPosition(roles, c.Mapping)
}

// applyRemovals rewrites a list of removed ids as rows with a removed flag.
func (s *sheet) applyRemovals(roles map[string]*column) {
	if len(s.removals) == 0 || roles["id"] == nil {
		return
	}
	if roles["removed"] == nil {
		roles["removed"] = s.addColumn("removed")
	}
	for _, r := range s.removals {
		roles["id"].set(r.row, []byte(r.id))
		roles["removed"].set(r.row, []byte("1"))
	}
}

func (s *sheet) checkPosition(roles map[string]*column, m Mapping) error {
	axes := 0
	for _, axis := range axisNames[:3] {
		if roles[axis] != nil {
			axes++
		}
	}
	if axes >= 2 || m["x"]+m["y"]+m["z"] != "" {
		return nil
	}
	return fmt.Errorf("found no position among the columns %s; name them with --map x=COLUMN --map y=COLUMN", listNames(s.columnNames()))
}

// describe says where a quantity came from.
func (c *column) describe(name string) Column {
	return Column{Name: name, Title: cmp.Or(c.title, strings.TrimPrefix(c.name, "line."))}
}

// readTimes leaves the times in their own unit, which may depend on the entities.
func (s *sheet) readTimes(f *File, roles map[string]*column, c choices) error {
	clock, frame, preferFrames := roles["time"], roles["frame"], c.preferFrames
	unit := c.units["time"]
	if p := s.packets; p != nil {
		// A field such as seq wraps round, so it counts only if asked for.
		if c.Mapping["time"] == "" {
			clock = p.time
		}
		if c.Mapping["frame"] == "" {
			frame, preferFrames = p.n, false
		}
		unit = cmp.Or(unit, "s")
	}
	if clock.blank() || frame != nil && c.Mapping["time"] == "" && (preferFrames || c.Mapping["frame"] != "") {
		clock = nil
	}
	switch {
	case clock != nil:
		if f.Clock = clock.describe("time"); strings.Contains(clock.cell(0), ":") {
			return s.clockSeconds(f, clock)
		}
		f.Clock.Unit = cmp.Or(unit, namedTimeUnit(clock.name))
	case frame != nil:
		clock, f.Clock, f.Numbered = frame, frame.describe("frame"), true
	default:
		return fmt.Errorf("found no time among the columns %s; name it with --map time=COLUMN or --map frame=COLUMN", listNames(s.columnNames()))
	}
	times, err := s.counts(clock)
	if err == nil {
		f.Times = *times
	}
	return err
}

func (s *sheet) readMotion(f *File, roles map[string]*column, choice choices) error {
	for _, role := range motionRoles {
		c := roles[role]
		if c == nil {
			continue
		}
		s.noteBlankWord(c)
		read := c.describe(role)
		var err error
		if read.Values, err = s.numbers(c); err != nil {
			return err
		}
		if read.Unit = bracketedUnit(read.Title); role == "heading" {
			_, unit := angleOf(c.name)
			read.Angle, read.Unit = role, cmp.Or(choice.units[role], unit)
		}
		f.Columns = append(f.Columns, read)
	}
	removed, err := s.numbers(roles["removed"])
	for row := 0; row < s.rows && roles["removed"] != nil && err == nil; row++ {
		f.Removed.Set(row, math.Abs(removed.At(row)))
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
func (s *sheet) readExtras(f *File, roles map[string]*column, choice choices) {
	ends, taken := map[string]int{}, map[string]bool{"": true}
	for _, c := range s.columns {
		ends[pathEnd(c.name)]++
	}
	for _, role := range motionRoles {
		taken[role] = true
	}
	used := slices.Collect(maps.Values(roles))
	if s.packets != nil {
		used = slices.DeleteFunc(used, func(c *column) bool { return c == roles["frame"] || c == roles["time"] })
	}
	for _, c := range s.columns {
		if slices.Contains(used, c) || c.name == "" || c.name == labelColumn || c.blank() {
			continue
		}
		name := strings.ToLower(c.name)
		if end := pathEnd(name); ends[end] == 1 && !taken[end] && end != "w" {
			name = end
		}
		values, err := s.numbers(c)
		switch {
		case err != nil && c.mostlyNumbers(s.rows):
			s.note("left out a column: %v", err)
		case err != nil || values.Blank(s.rows):
		case taken[name]:
			s.note("left out the column %s, as another has its name or role", c.name)
		default:
			taken[name] = true
			read := c.describe(name)
			if read.Angle, read.Unit = angleOf(c.name); read.Angle != "" && read.Angle != "heading" {
				read.Unit = cmp.Or(choice.units["euler"], read.Unit)
			}
			read.Values = values
			f.Columns = append(f.Columns, read)
		}
	}
}

func pathEnd(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }
