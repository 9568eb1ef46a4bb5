package tracefile

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// An entityColumn is a column that belongs to one entity of a wide table, such as ball_x.
type entityColumn struct {
	index            int
	entity, quantity string
}

// splitEntity finds a motion role at either end of a name. The rest is the entity.
func splitEntity(name string) (entity, role string) {
	name, _ = cutUnit(name)
	if len(name) > 100 || strings.Contains(name, "=") {
		return "", ""
	}
	parts := words(name)
	roleOf := func(text string) string {
		if found := meanings[squeeze(text)]; slices.Contains(MotionRoles, found.Role) {
			return found.Role
		}
		return ""
	}
	for i := 1; i < len(parts); i++ {
		if role := roleOf(name[parts[i].start:]); role != "" {
			return name[:parts[i-1].end], role
		}
	}
	for i := len(parts) - 1; i > 0; i-- {
		if role := roleOf(name[:parts[i-1].end]); role != "" {
			return strings.TrimSpace(name[parts[i].start:]), role
		}
	}
	return "", ""
}

// findPositions returns the axes of the entities that have two or more.
func findPositions(names []string) []entityColumn {
	var positions []entityColumn
	axes := map[string]int{}
	for i, name := range names {
		if entity, role := splitEntity(name); slices.Contains(axisNames, role) {
			positions = append(positions, entityColumn{i, entity, role})
			axes[entity]++
		}
	}
	return slices.DeleteFunc(positions, func(s entityColumn) bool { return axes[s.entity] < 2 })
}

// ownerOf gives a column to the entity whose name it starts or ends with.
func ownerOf(name string, entities map[string]bool) (entity, quantity string) {
	if entity, role := splitEntity(name); entities[entity] {
		return entity, role
	}
	parts := words(name)
	for i := len(parts) - 1; i > 0; i-- {
		if head := name[:parts[i-1].end]; entities[head] {
			return head, name[parts[i].start:]
		}
	}
	for i := 1; i < len(parts); i++ {
		if end := name[parts[i].start:]; entities[end] {
			return end, name[:parts[i-1].end]
		}
	}
	return "", name
}

// wideEntities returns the entities that have columns of their own, if no other
// reading of the columns gives a position.
func (s *sheet) wideEntities(m Mapping) map[string]bool {
	if s.packets != nil || m["x"]+m["y"]+m["z"]+m["position"] != "" {
		return nil
	}
	entities, owned := map[string]bool{}, map[*column]bool{}
	for _, p := range findPositions(s.columnNames()) {
		if word := squeeze(pathEnd(p.entity)); !slices.Contains(vectors["position"].words, word) {
			entities[p.entity], owned[s.columns[p.index]] = true, true
		}
	}
	for _, c := range s.columns {
		found, _ := m.Meaning(c.name)
		if found.Role == "x" && !owned[c] || found.Role == "id" && len(entities) > 1 && !strings.Contains(c.name, ".") && !s.countsRows(c) {
			return nil
		}
	}
	return entities
}

// lengthen turns a row with columns for each entity into a row for each entity,
// and returns the column that names them. A lone entity's columns are only renamed.
func (s *sheet) lengthen(entities map[string]bool) (*column, error) {
	if len(entities) == 1 {
		for _, c := range s.columns {
			if entity, role := splitEntity(c.name); entities[entity] {
				c.title, c.name = c.name, role
			}
		}
		return nil, nil
	}
	long := &sheet{mark: s.mark, notes: s.notes}
	ids := &column{name: "entity", title: "the columns' names", verbatim: true, scalar: true}
	type move struct{ from, to *column }
	moves, positions := map[string][]move{}, map[string][]*column{}
	for _, c := range s.columns {
		entity, quantity := ownerOf(c.name, entities)
		_, err := s.numbers(c)
		if isMotion := entity != "" && slices.Contains(MotionRoles, quantity); err != nil && isMotion {
			return nil, err
		} else if found := meanings[squeeze(quantity)]; found.Role == "id" || err != nil && entity != "" {
			continue
		}
		to, _ := long.column(quantity, 0) // no more than s has
		if to.filled = to.filled || c.filled; c.boxed {
			to.texts, to.boxed = c.texts, true
		}
		if moves[entity] = append(moves[entity], move{c, to}); slices.Contains(axisNames, quantity) {
			positions[entity] = append(positions[entity], c)
		}
	}
	names := slices.Sorted(maps.Keys(entities))
	for from := range s.rows {
		for _, entity := range names {
			if !slices.ContainsFunc(positions[entity], func(c *column) bool { return !math.IsNaN(c.cells.At(from)) }) {
				continue
			}
			row, err := long.addRow(s.lines.Of(from))
			if err != nil {
				return nil, err
			}
			ids.setText(row, []byte(entity))
			for _, owner := range []string{"", entity} {
				for _, m := range moves[owner] {
					m.to.cells.Set(row, m.from.cells.At(from))
				}
			}
		}
	}
	*s = *long
	return ids, nil
}
