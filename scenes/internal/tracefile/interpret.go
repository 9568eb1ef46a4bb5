package tracefile

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

var errNoMotion = errors.New("no packet holds motion; decode with the right schema, or name the fields with --map x=FIELD --map y=FIELD")

// interpret finds what the columns mean, and parses them.
func (s *sheet) interpret(m Mapping, preferFrames bool) (*File, error) {
	if len(s.lines) == 0 {
		return nil, errNoTrace
	}
	if err := s.splitVectors(); err != nil {
		return nil, err
	}
	roles, err := m.assign(s)
	if err != nil {
		return nil, err
	}
	s.applyRemovals(roles)
	if s.packets != nil {
		err = s.keepOneFlow(roles)
	} else {
		err = s.checkPosition(roles, m)
	}
	if err != nil {
		return nil, err
	}
	f := &File{Changes: s.packets != nil, Rows: make([]Row, len(s.lines))}
	if err := s.readTimes(f, roles, m, preferFrames); err != nil {
		return nil, err
	}
	if err := s.readEntities(f, roles); err != nil {
		return nil, err
	}
	if err := s.readMotion(f, roles); err != nil {
		return nil, err
	}
	s.readExtras(f, roles)
	f.Notes = s.notes
	return f, nil
}

// applyRemovals rewrites a list of removed ids as rows with a removed flag.
func (s *sheet) applyRemovals(roles map[string]*column) {
	if len(s.removals) == 0 || roles["id"] == nil {
		return
	}
	if roles["removed"] == nil {
		roles["removed"] = &column{name: "removed"}
		s.columns = append(s.columns, roles["removed"])
	}
	for _, r := range s.removals {
		roles["id"].set(r.row, r.id)
		roles["removed"].set(r.row, "1")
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
	return fmt.Errorf("found no position among the columns %s; name them with --map x=COLUMN --map y=COLUMN", listNames(s.names()))
}

func (s *sheet) readTimes(f *File, roles map[string]*column, m Mapping, preferFrames bool) (err error) {
	clock, frame := roles["time"], roles["frame"]
	if p := s.packets; p != nil {
		// A field such as seq wraps round, so it counts only if asked for.
		if m["time"] == "" {
			clock = p.time
		}
		if m["frame"] == "" {
			frame, preferFrames = p.n, false
		}
	}
	if clock.blank() || frame != nil && m["time"] == "" && (preferFrames || m["frame"] != "") {
		clock = nil
	}
	var times []float64
	switch {
	case clock != nil:
		times, err = s.seconds(clock)
	case frame != nil:
		times, err = s.counts(frame)
		f.Numbered = true
	default:
		err = fmt.Errorf("found no time among the columns %s; name it with --map time=COLUMN or --map frame=COLUMN", listNames(s.names()))
	}
	for row, time := range times {
		f.Rows[row].Time, f.Rows[row].Line = time, s.lines[row]
	}
	return err
}

// readEntities names each row's entity: by its id, else by its place in its
// packet. A flat table without ids is therefore one entity.
func (s *sheet) readEntities(f *File, roles map[string]*column) error {
	ids := roles["id"]
	if ids != nil && s.isHeaderField(ids) {
		ids = nil
	}
	removed, err := s.numbers(roles["removed"])
	if err != nil {
		return err
	}
	place := 0
	for row := range f.Rows {
		if place++; !s.samePacket(row) {
			place = 0
		}
		id := plainID(ids.cell(row))
		if ids == nil {
			id = strconv.Itoa(place)
		}
		if id == "" && s.packets == nil {
			return s.cellError(ids, row, errors.New("is blank; every row needs its entity's id"))
		}
		f.Rows[row].ID, f.Rows[row].Removed = id, removed[row] != 0 && !math.IsNaN(removed[row])
	}
	return nil
}

// plainID undoes the 12.0 that data tools make of 12.
func plainID(id string) string {
	if point := strings.IndexAny(id, ".,"); point > 0 && strings.Trim(id[point+1:], "0") == "" && len(id)-point <= 3 && isNumber(id) {
		return id[:point]
	}
	return id
}

func (s *sheet) readMotion(f *File, roles map[string]*column) error {
	for _, role := range motionRoles {
		c := roles[role]
		if c == nil {
			continue
		}
		values, err := s.numbers(c)
		if err != nil {
			return err
		}
		if row := slices.IndexFunc(c.cells, func(cell string) bool { return cell != "" && isBlank(cell) }); row >= 0 {
			s.note("line %d: %s is %s, so it keeps its last value there and in any such cell", s.lines[row], c.name, c.cells[row])
		}
		f.Columns = append(f.Columns, Column{role, values})
	}
	return nil
}

// readExtras keeps the other columns of numbers, each under the end of its path
// if that is unique.
func (s *sheet) readExtras(f *File, roles map[string]*column) {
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
		if slices.Contains(used, c) || c.name == "" || c.blank() {
			continue
		}
		name := strings.ToLower(c.name)
		if end := pathEnd(name); ends[end] == 1 && !taken[end] && end != "w" {
			name = end
		}
		values, err := s.numbers(c)
		switch {
		case err != nil && mostlyNumbers(c):
			s.note("left out a column: %v", err)
		case err != nil || !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }):
		case taken[name]:
			s.note("left out the column %s, as another has its name or role", c.name)
		default:
			taken[name] = true
			f.Columns = append(f.Columns, Column{name, values})
		}
	}
}

func pathEnd(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }

func mostlyNumbers(c *column) bool {
	balance := 0
	for _, cell := range c.cells {
		if isNumber(cell) {
			balance++
		} else if !isBlank(cell) {
			balance--
		}
	}
	return balance > 0
}
