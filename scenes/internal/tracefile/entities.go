package tracefile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MaxEntities bounds the ids of a trace.
const MaxEntities = 100_000

// ErrEntities is the refusal of more than MaxEntities.
var ErrEntities = fmt.Errorf("the motion is past the limit of %d entities; check which column is the id", MaxEntities)

// readEntities names each row's entity: by its id, else by its place in its
// packet. Unless the user chose the id, the motion may show a better column.
func (s *sheet) readEntities(f *File, roles map[string]*column, c choices) error {
	ids := roles["id"]
	if ids != nil && (s.packets == nil || !s.packets.states) && s.isHeaderField(ids) {
		ids = nil
	}
	if s.packets != nil || c.Mapping["id"] != "" {
		return s.identify(f, ids)
	}
	if ids != nil && s.numbersRows(ids, &f.Times) {
		counter := ids
		roles["row"], ids = counter, s.nextID(roles, f)
		roles["id"] = ids
		s.note("%s never repeats, so it is taken to number the rows and not the entities; --map id=%[1]s says otherwise", counter.name)
	}
	if err := s.identify(f, ids); err != nil {
		return err
	}
	part, alone := s.findSeparator(f, roles)
	switch {
	case part == nil:
		return nil
	case alone || ids == nil:
		s.note("%s is taken for the entity, since the positions are smooth for each of its values; --map id=COLUMN chooses another", part.name)
		if roles["id"] = part; ids != nil {
			roles["row"] = ids
		}
		return s.identify(f, part)
	}
	s.note("%s and %s together are taken for the entity, since positions are smooth only then; --map id=%[2]s keeps to one", part.name, ids.name)
	return s.identifyJointly(f, part)
}

// nextID returns the best name for an id among the columns that have no role.
func (s *sheet) nextID(roles map[string]*column, f *File) (best *column) {
	used, rank := slices.Collect(maps.Values(roles)), 0
	for _, c := range s.columns {
		found, _ := Mapping(nil).Meaning(c.name)
		if found.Role == "id" && !slices.Contains(used, c) && !c.blank() && (best == nil || found.Rank < rank) && !s.numbersRows(c, &f.Times) {
			best, rank = c, found.Rank
		}
	}
	return best
}

// numbersRows reports whether, over several times, no value of a column comes at two of them.
func (s *sheet) numbersRows(c *column, times *Numbers) bool {
	seen, changes := map[uint64]float64{}, 0
	for row := range min(s.rows, indexedTexts) {
		time := times.At(row)
		if earlier, repeats := seen[c.key(row)]; repeats && earlier != time {
			return false
		}
		if seen[c.key(row)] = time; row > 0 && time != times.At(row-1) {
			changes++
		}
	}
	return changes >= 2
}

// countsRows reports whether a column goes up by one with each row.
func (s *sheet) countsRows(c *column) bool {
	for row := 1; row < s.rows; row++ {
		if c.cells.At(row) != c.cells.At(row-1)+1 {
			return false
		}
	}
	return s.rows > 1
}

// A roster numbers ids as they come.
type roster struct {
	ids   []string
	index map[string]int32
}

func (r *roster) number(id string) (int32, error) {
	e, known := r.index[id]
	if known {
		return e, nil
	} else if len(r.ids) == MaxEntities {
		return 0, ErrEntities
	}
	if r.index == nil {
		r.index = map[string]int32{}
	}
	r.index[id], r.ids = int32(len(r.ids)), append(r.ids, id)
	return r.index[id], nil
}

// identify fills in the entities from a column, or from their places if it is nil.
func (s *sheet) identify(f *File, ids *column) (err error) {
	if f.Identity = (Column{}); ids != nil {
		f.Identity = ids.describe("id")
	}
	f.Entities = make([]int32, s.rows)
	var all roster
	byKey, place := map[uint64]int32{}, 0
	for row := range f.Entities {
		key := ids.key(row)
		if ids == nil {
			if place++; !s.samePacket(row) {
				place = 0
			}
			key = uint64(place)
		}
		e, known := byKey[key]
		if !known {
			id := plainID(ids.cell(row))
			if ids == nil {
				id = strconv.Itoa(place)
			}
			if id == "" && s.packets == nil {
				return s.cellError(ids, row, errors.New("is blank; every row needs its entity's id"))
			} else if id == "" {
				e = -1
			} else if e, err = all.number(id); err != nil {
				return err
			}
			byKey[key] = e
		}
		f.Entities[row] = e
	}
	f.IDs = all.ids
	return nil
}

// identifyJointly splits each entity by the values of another column.
func (s *sheet) identifyJointly(f *File, part *column) (err error) {
	var all roster
	for row, e := range f.Entities {
		if f.Entities[row], err = all.number(part.cell(row) + "/" + f.IDs[e]); err != nil {
			return err
		}
	}
	f.IDs, f.Identity.Title = all.ids, part.name+" and "+f.Identity.Title
	return nil
}

// plainID undoes the 12.0 that data tools make of 12.
func plainID(id string) string {
	if point := strings.IndexAny(id, ".,"); point > 0 && strings.Trim(id[point+1:], "0") == "" && len(id)-point <= 3 && isNumber(id) {
		return id[:point]
	}
	return id
}
