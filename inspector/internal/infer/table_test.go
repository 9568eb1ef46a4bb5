package infer

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/codec"
	"bitlens/codec/schema"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed of the made-up protocols")
	seedCount = flag.Uint64("seeds", 0, "how many made-up protocols to try, in place of the usual few")
)

func parse(t testing.TB, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

// decoded returns, for each packet, each record's values by role.
func decoded(s *schema.Schema, packets []Packet) (all [][]map[string]float64) {
	var p schema.Packet
	for _, packet := range packets {
		var records []map[string]float64
		if s.Decode(&p, packet.Data) == nil {
			for _, e := range p.Entries {
				if e.Kind == schema.Record && e.Index >= 0 && e.Field.Name == "entities" {
					records = append(records, map[string]float64{})
				} else if e.Kind == schema.Value && e.Field.Role != "" && records != nil {
					records[len(records)-1][e.Field.Role] = e.Number
				}
			}
		}
		all = append(all, records)
	}
	return all
}

// showsMotion tells whether every entity has an id of its own, and x and y are
// within two steps of the truth in 99% of records: as they are, or along one straight line.
func (s *session) showsMotion(layout *schema.Schema, inUnits bool) bool {
	ids, owners, total, good := map[uint64]float64{}, map[float64]uint64{}, 0, 0
	var lines [2]regression
	records := decoded(layout, s.packets)
	for pass := range 2 {
		for i, state := range s.states {
			for j, b := range state {
				if total += pass; len(records[i]) != len(state) {
					continue
				}
				id, ok := records[i][j]["id"]
				if _, seen := ids[b.id]; !seen {
					ids[b.id], owners[id] = id, b.id
				}
				ok = ok && ids[b.id] == id && owners[id] == b.id
				for axis, role := range []string{"x", "y"} {
					v, sent := records[i][j][role]
					if !sent {
						ok = ok && s.masked
					} else if pass == 0 {
						lines[axis].add(v, b.at[axis])
					} else if slope, intercept := lines[axis].line(); inUnits {
						ok = ok && math.Abs(v-b.at[axis]) <= 2*s.step
					} else {
						ok = ok && math.Abs(slope*v+intercept-b.at[axis]) <= 2*s.step
					}
				}
				if ok {
					good += pass
				}
			}
		}
	}
	return 100*good >= 99*total && lines[0].n > 0 && lines[1].n > 0
}

// cutScore counts the cuts that are right, found and true, in a header and one
// record. All cuts in or beside one run of constant bits are one, and those inside the flags are none.
func (s *session) cutScore(layout *schema.Schema) (right, found, actual int) {
	var cuts [2][]int
	var flags span
	size, header := 0, 0
	for i, f := range slices.Concat(s.header, s.record) {
		if f.name == "flags" {
			flags = span{size, f.bits}
		}
		if cuts[0], size = append(cuts[0], size), size+f.bits; i < len(s.header) {
			header = size
		}
	}
	at := 0
	for _, f := range layout.Fields {
		if f.Shape == schema.Number || f.Shape == schema.Data {
			cuts[1], at = append(cuts[1], at), at+f.MinBits()
		}
	}
	seen := make([][2]bool, size)
	for i, p := range s.packets {
		r := codec.NewReader(p.Data, s.order)
		for bit := range header + len(s.states[i])*(size-header) {
			if bit >= header {
				bit = header + (bit-header)%(size-header)
			}
			seen[bit][r.Uint(1)] = true
		}
	}
	for k, list := range cuts {
		var places []int
		for _, cut := range list {
			if cut >= size && k == 1 && s.trailer > 0 || cut > flags.low && cut < flags.end() {
				continue
			}
			for cut > 0 && cut <= size && seen[cut-1][0] != seen[cut-1][1] {
				cut--
			}
			if cut > 0 && (cut >= size || slices.ContainsFunc(seen[cut:], func(v [2]bool) bool { return v[0] == v[1] })) {
				places = append(places, cut)
			}
		}
		cuts[k] = slices.Compact(places)
	}
	for _, cut := range cuts[1] {
		if slices.Contains(cuts[0], cut) {
			right++
		}
	}
	return right, len(cuts[1]), len(cuts[0])
}

// A tally is one row of the table in docs/performance.md.
type tally struct {
	cases, order, width, motion, units int
	// refused had no schema, and misled had x and y that are not the motion.
	refused, misled      int
	right, found, actual int
}

func (y *tally) add(t *testing.T, seed uint64, f family) {
	t.Helper()
	s := play(t, seed, f, 620)
	y.cases++
	var faults []string
	count := func(n *int, what string, ok bool) {
		if ok {
			*n++
		} else {
			faults = append(faults, what)
		}
	}
	layout := parse(t, "version: 1\nfields: [{name: none, type: align}]")
	d, err := Infer(t.Context(), s.packets, Options{})
	if err != nil {
		y.refused++
		d, faults = &Draft{}, append(faults, err.Error())
	} else {
		layout = parse(t, d.Text)
	}
	width := 0
	for _, field := range s.record {
		width += field.bits
	}
	count(&y.order, "order", err == nil && layout.Order == s.order)
	shown := s.showsMotion(layout, false)
	if count(&y.motion, "motion", shown); !shown && slices.ContainsFunc(d.Fields, func(f Field) bool { return f.Name == "x" }) {
		y.misled++
	}
	if f != masked {
		count(&y.width, "width", d.RecordBits == width)
	}
	if f == fixedWidth {
		right, found, actual := s.cutScore(layout)
		y.right, y.found, y.actual = y.right+right, y.found+found, y.actual+actual
		count(new(0), fmt.Sprintf("%d cuts of %d, among %d", right, actual, found), 2*right == actual+found)
		withLog, err := Infer(t.Context(), s.packets, Options{Truth: s.log})
		count(&y.units, "units", err == nil && s.showsMotion(parse(t, withLog.Text), true))
	}
	if faults != nil {
		got := ""
		for _, field := range d.Fields {
			got += fmt.Sprintf(" %s:%d", field.Name, field.Bits)
		}
		t.Logf("seed %d: %q\n  is  %s\n  got %s%s", seed, faults, s.about, d.BitOrder, got)
	}
}

func (y *tally) fScore() float64 { return 2 * float64(y.right) / float64(y.found+y.actual) }

func measure(t *testing.T, f family, few, many uint64) *tally {
	t.Helper()
	n := few
	if *seedCount > 0 {
		n = *seedCount
	} else if prereq.Long() {
		n = many
	}
	y := &tally{}
	for seed := range n {
		y.add(t, *firstSeed+seed, f)
	}
	t.Logf("%+v, F-score %.3f", *y, y.fScore())
	return y
}

func (y *tally) want(t *testing.T, what string, n, percent int) {
	t.Helper()
	if n < max(1, y.cases*percent/100) {
		t.Errorf("%s is right in %d of %d, under %d%%", what, n, y.cases, percent)
	}
}

func TestFixedWidthRecords(t *testing.T) {
	t.Parallel()
	y := measure(t, fixedWidth, 3, 16)
	y.want(t, "the bit order", y.order, 97)
	y.want(t, "the width", y.width, 97)
	y.want(t, "the motion", y.motion, 90)
	y.want(t, "the unit", y.units, 90)
	if y.fScore() < 0.95 {
		t.Errorf("the F-score of the cuts is %.3f", y.fScore())
	}
}

func TestTypesBehindATag(t *testing.T) {
	t.Parallel()
	y := measure(t, tagged, 1, 4)
	y.want(t, "the motion", y.motion, 85)
}

func TestRecordsBehindAMask(t *testing.T) {
	t.Parallel()
	y := measure(t, masked, 1, 3)
	y.want(t, "the motion", y.motion, 60)
}
