package tracefile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxEntities bounds the ids of a trace.
const maxEntities = 100_000

// readEntities names each row's entity: by its id, else by its place in its
// packet. Unless the user chose the id, the motion may show a better column.
func (in *interpreter) readEntities() error {
	ids := in.roles["id"]
	if ids != nil && (in.packets == nil || !in.packets.states) && in.isHeaderField(ids) {
		ids = nil
	}
	if in.packets != nil || in.choices.Mapping["id"] != "" {
		return in.identify(ids)
	}
	if ids != nil && in.numbersRows(ids) {
		counter := ids
		in.roles["row"], ids = counter, in.nextID()
		in.roles["id"] = ids
		in.note("%s never repeats, so it is taken to number the rows and not the entities; --map id=%[1]s says otherwise", counter.name)
	}
	if err := in.identify(ids); err != nil {
		return err
	}
	part, alone := in.findSeparator()
	switch {
	case part == nil:
		if ids == nil {
			in.noteSuccession()
		}
		return nil
	case alone || ids == nil:
		in.note("%s is taken for the entity, since the positions are smooth for each of its values; --map id=COLUMN chooses another", part.name)
		if in.roles["id"] = part; ids != nil {
			in.roles["row"] = ids
		}
		return in.identify(part)
	}
	in.note("%s and %s together are taken for the entity, since positions are smooth only then; --map id=%[2]s keeps to one", part.name, ids.name)
	return in.identifyJointly(part)
}

// nextID returns the best name for an id among the columns that have no role.
func (in *interpreter) nextID() (best *column) {
	rank := 0
	for _, c := range in.spareColumns() {
		found, _ := Mapping(nil).Meaning(c.name)
		if found.Role == "id" && (best == nil || found.Rank < rank) && !in.numbersRows(c) {
			best, rank = c, found.Rank
		}
	}
	return best
}

// numbersRows reports whether, over several times, no value of a column comes at two of them.
func (in *interpreter) numbersRows(c *column) bool {
	seen, changes := map[uint64]float64{}, 0
	for row := range min(in.rows, indexedTexts) {
		time := in.file.Times.At(row)
		if earlier, repeats := seen[c.key(row)]; repeats && earlier != time {
			return false
		}
		if seen[c.key(row)] = time; row > 0 && time != in.file.Times.At(row-1) {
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

// An IDTable numbers ids as they come. The zero value is empty.
type IDTable struct {
	IDs   []string
	index map[string]int32
}

// Number returns an id's index in IDs, to which it adds a new one.
func (t *IDTable) Number(id string) (int32, error) {
	if e, known := t.index[id]; known {
		return e, nil
	}
	if len(t.IDs) == maxEntities {
		return 0, fmt.Errorf("the motion is past the limit of %d entities; check which column is the id", maxEntities)
	}
	if t.index == nil {
		t.index = map[string]int32{}
	}
	id = strings.Clone(id) // it may be part of a long line
	t.index[id], t.IDs = int32(len(t.IDs)), append(t.IDs, id)
	return t.index[id], nil
}

// identify fills in the entities from a column, or from their places if it is nil.
func (in *interpreter) identify(ids *column) (err error) {
	if in.file.Identity = (Column{}); ids != nil {
		in.file.Identity = ids.describe("id")
	}
	in.file.Entities = make([]int32, in.rows)
	var all IDTable
	byKey, place := map[uint64]int32{}, 0
	for row := range in.file.Entities {
		key := ids.key(row)
		if ids == nil {
			if place++; !in.samePacket(row) {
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
			if id == "" && in.packets == nil {
				return in.cellError(ids, row, errors.New("is blank; every row needs its entity's id"))
			} else if id == "" {
				e = -1
			} else if e, err = all.Number(id); err != nil {
				return err
			}
			byKey[key] = e
		}
		in.file.Entities[row] = e
	}
	in.file.IDs = all.IDs
	return nil
}

// identifyJointly splits each entity by the values of another column.
func (in *interpreter) identifyJointly(part *column) (err error) {
	var all IDTable
	for row, e := range in.file.Entities {
		if in.file.Entities[row], err = all.Number(part.cell(row) + "/" + in.file.IDs[e]); err != nil {
			return err
		}
	}
	in.file.IDs, in.file.Identity.Title = all.IDs, part.name+" and "+in.file.Identity.Title
	return nil
}

// plainID undoes the 12.0 that data tools make of 12.
func plainID(id string) string {
	if point := strings.IndexAny(id, ".,"); point > 0 && strings.Trim(id[point+1:], "0") == "" && len(id)-point <= 3 && isNumber(id) {
		return id[:point]
	}
	return id
}
