package tracefile

import (
	"cmp"
	"maps"
	"slices"
)

// keepOneFlow leaves the sound packets of the flow with the most motion, in
// the order of their numbers.
func (s *sheet) keepOneFlow(roles map[string]*column) error {
	type flow struct{ src, dst string }
	flowOf := func(row int) flow { return flow{s.packets.src.cell(row), s.packets.dst.cell(row)} }
	numbers, err := s.counts(s.packets.n)
	if err != nil {
		return err
	}
	weights := map[flow]int{}
	for row := range s.lines {
		if s.packets.failure.cell(row) == "" && slices.ContainsFunc(motionRoles, func(role string) bool { return roles[role].cell(row) != "" }) {
			weights[flowOf(row)]++
		}
	}
	if len(weights) == 0 {
		return errNoMotion
	}
	best := slices.MinFunc(slices.Collect(maps.Keys(weights)), func(a, b flow) int {
		return cmp.Or(weights[b]-weights[a], cmp.Compare(a.src, b.src), cmp.Compare(a.dst, b.dst))
	})
	var rows []int
	var failed tally
	otherFlows := false
	for row, line := range s.lines {
		switch {
		case flowOf(row) != best:
			otherFlows = true
		case s.packets.failure.cell(row) == "":
			rows = append(rows, row)
		case row == 0 || line != s.lines[row-1]:
			failed.add(line)
		}
	}
	if otherFlows {
		s.note("took the flow %s → %s, which has the most motion; decode with --filter to take another", best.src, best.dst)
	}
	s.noteSkipped(failed, "the packet failed to decode")
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	s.keep(rows)
	return nil
}

// samePacket reports whether a row is a further record of the line or packet
// of the row before it.
func (s *sheet) samePacket(row int) bool {
	if s.packets != nil {
		return row > 0 && s.packets.n.cell(row) == s.packets.n.cell(row-1)
	}
	return row > 0 && s.lines[row] == s.lines[row-1]
}

// isHeaderField reports whether a column never tells two records of a packet
// apart, though some packet has several.
func (s *sheet) isHeaderField(c *column) bool {
	shared := false
	for row := range s.lines {
		if s.samePacket(row) {
			if c.cell(row) != c.cell(row-1) {
				return false
			}
			shared = true
		}
	}
	return shared
}
