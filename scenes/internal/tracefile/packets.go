package tracefile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

type flow struct{ src, dst string }

func (s *sheet) flowOf(row int) flow { return flow{s.packets.src.cell(row), s.packets.dst.cell(row)} }

// keepOneFlow leaves the sound packets of one flow, in the order of their numbers.
func (in *interpreter) keepOneFlow() error {
	numbers, err := in.counts(in.packets.n)
	if err != nil {
		return err
	}
	best, err := in.busiestFlow()
	if err != nil {
		return err
	}
	var rows []int32
	var failed tally
	otherFlows := false
	for row := range in.rows {
		switch {
		case in.flowOf(row) != best:
			otherFlows = otherFlows || in.choices.receiver == "" || in.flowOf(row).dst == best.dst
		case !in.packets.failure.has(row):
			rows = append(rows, int32(row))
		case row == 0 || in.lines.Of(row) != in.lines.Of(row-1):
			failed.add(in.lines.Of(row))
		}
	}
	if otherFlows {
		in.note("took the flow %s → %s, which has the most motion; --map dst=ADDRESS takes another receiver's", best.src, best.dst)
	}
	in.noteSkipped(failed, "the packet failed to decode")
	slices.SortStableFunc(rows, func(a, b int32) int { return cmp.Compare(numbers.At(int(a)), numbers.At(int(b))) })
	in.keep(rows)
	return nil
}

// busiestFlow has the most motion, of those to a receiver if one is given.
func (in *interpreter) busiestFlow() (flow, error) {
	var motion []*column
	for _, role := range MotionRoles {
		if in.roles[role] != nil {
			motion = append(motion, in.roles[role])
		}
	}
	weights := map[flow]int{}
	for row := range in.rows {
		if !in.packets.failure.has(row) && slices.ContainsFunc(motion, func(c *column) bool { return c.has(row) }) {
			weights[in.flowOf(row)]++
		}
	}
	if len(weights) == 0 {
		return flow{}, errNoMotion
	}
	var receivers []string
	for _, f := range slices.SortedFunc(maps.Keys(weights), func(a, b flow) int {
		return cmp.Or(weights[b]-weights[a], cmp.Compare(a.src, b.src), cmp.Compare(a.dst, b.dst))
	}) {
		if in.choices.receiver == "" || f.dst == in.choices.receiver || strings.HasSuffix(f.dst, ":"+in.choices.receiver) {
			return f, nil
		}
		receivers = append(receivers, f.dst)
	}
	return flow{}, fmt.Errorf("--map dst=%s: no motion goes there; the receivers are %s", in.choices.receiver, listNames(receivers))
}

// samePacket reports whether a row is a further record of the line or packet
// of the row before it.
func (s *sheet) samePacket(row int) bool {
	if s.packets != nil {
		return row > 0 && s.packets.n.key(row) == s.packets.n.key(row-1)
	}
	return s.places.At(row) > 0
}

// isHeaderField reports whether a column never tells two records of a packet
// apart, though some packet has several.
func (s *sheet) isHeaderField(c *column) bool {
	shared := false
	for row := range s.rows {
		if s.samePacket(row) {
			if c.key(row) != c.key(row-1) {
				return false
			}
			shared = true
		}
	}
	return shared
}

// hideUnresolved takes an entity out of the motion wherever the decoder did not
// know its state: a blank in an axis that any row has, or in other motion that
// the entity has elsewhere.
func (in *interpreter) hideUnresolved() {
	unresolved := make([]bool, in.rows)
	for _, c := range in.file.Columns {
		if !slices.Contains(MotionRoles, c.Name) {
			continue
		}
		expected := slices.Repeat([]bool{slices.Contains(axisNames, c.Name)}, len(in.file.IDs))
		for row, e := range in.file.Entities {
			if e >= 0 && !math.IsNaN(c.Values.At(row)) {
				expected[e] = true
			}
		}
		for row, e := range in.file.Entities {
			unresolved[row] = unresolved[row] || e >= 0 && expected[e] && math.IsNaN(c.Values.At(row)) && !(in.file.Removed.At(row) > 0)
		}
	}
	var hidden tally
	for row := range unresolved {
		if unresolved[row] {
			in.file.Removed.Set(row, 1)
			hidden.add(in.lines.Of(row))
		}
	}
	in.noteSkipped(hidden, "a blank is a value that the capture left unresolved, so the entity is left out until its next whole row")
}
