package replication

import (
	"context"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

const (
	idField = "{name: id, type: uint, bits: 8}"
	xField  = "{name: x, type: uint, bits: 8}"
	idAndX  = "fields: [" + idField + ", " + xField + "]"
)

// lineUp has each entity at rest, 10 past its index.
func lineUp(entities int) *script {
	return motion(entities, 2, func(_ int, e actor) { e.set(scenes.X, float64(10+e.index)) })
}

func TestLayoutsGiveTheseBytes(t *testing.T) {
	byteField := func(name, more string) string { return "{name: " + name + ", type: uint, bits: 8" + more + "}, " }
	toEnd := "{name: e, repeat: end, " + idAndX + "}"
	for _, c := range []struct {
		name, fields string
		want         []string // the second tick
	}{
		{"one packet an entity", idField + ", " + xField, []string{"\x00\x0a", "\x01\x0b"}},
		{"one packet an entity, without ids", xField, []string{"\x0a", "\x0b"}},
		{"a fixed count", "{name: e, repeat: 2, fields: [" + xField + "]}", []string{"\x0a\x0b"}},
		{"a fixed count, twice over", "{name: e, repeat: 1, " + idAndX + "}", []string{"\x00\x0a", "\x01\x0b"}},
		{"a full count", byteField("seq", "") + "{name: n, type: bool, bits: 8}, {name: e, repeat: n, " + idAndX + "}", []string{"\x02\x01\x00\x0a", "\x03\x01\x01\x0b"}},
		{"samples and constants", byteField("a", ", const: 7") + byteField("b", ", repeat: 2, sample: 5") + byteField("n", "") +
			"{name: s, type: string, size: n, sample: hi}, " + toEnd, []string{"\x07\x05\x05\x02hi\x00\x0a\x01\x0b"}},
		{"the case that holds the records", byteField("k", "") + "{name: m, switch: k, cases: [{value: 1, fields: [{name: y, type: float}]}, {value: 4, fields: [" + toEnd + "]}]}",
			[]string{"\x04\x00\x0a\x01\x0b"}},
		{"the default case", byteField("k", "") + "{name: m, switch: k, cases: [{value: 0, fields: []}], default: [" + toEnd + "]}", []string{"\x01\x00\x0a\x01\x0b"}},
		{"a switch on an expression", byteField("k", ", sample: 6") + "{name: m, switch: k & 3, cases: [{value: 2, fields: [" + toEnd + "]}]}", []string{"\x06\x00\x0a\x01\x0b"}},
		{"a switch on a string", "{name: k, type: string, size: 2, sample: go}, {name: m, switch: k, cases: {no: [], go: [" + toEnd + "]}}", []string{"go\x00\x0a\x01\x0b"}},
		{"a sized group in a list", byteField("c", "") + "{name: chunks, repeat: c, fields: [" + byteField("n", "") + "{name: g, size: n, fields: [" + toEnd + "]}]}",
			[]string{"\x01\x04\x00\x0a\x01\x0b"}},
		{"a size that is full", "{name: n, type: uint, min: 0, max: 3}, {name: pad, type: align}, {name: g, size: n, fields: [" + toEnd + "]}", []string{"\x02\x00\x0a", "\x02\x01\x0b"}},
		{"a camera in the header", byteField("x", ", sample: 3") + toEnd, []string{"\x03\x00\x0a\x01\x0b"}},
		{"a baseline by its number", byteField("seq", "") + byteField("base", "") +
			"{name: e, repeat: end, fields: [{name: x, type: uint, bits: 7, relative: {baseline: base, bits: 7, flag: true}}]}", []string{"\x01\x00\x01\x01"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := play(t, lineUp(2), layout(t, c.fields), Settings{}, nil)
			var got []string
			for _, d := range r.Tick().Packets {
				got = append(got, string(d.Data))
			}
			if x := r.Shown().Columns[scenes.X]; !slices.Equal(got, c.want) || !slices.Equal(x, []float64{10, 11}) {
				t.Errorf("the packets are %q, want %q; x is %v", got, c.want, x)
			}
		})
	}
}

func TestLayoutsThatCannotBeSimulatedSayWhy(t *testing.T) {
	const n, seq = "{name: n, type: uint, bits: 8}, ", "{name: seq, type: uint, bits: 8}, "
	for want, fields := range map[string]string{
		"no motion":      "{name: kind, type: uint, bits: 8}",
		"--entities 4":   "{name: e, repeat: 4, " + idAndX + "}",
		"repeat: n + 1":  n + "{name: e, repeat: n + 1, " + idAndX + "}",
		"a second list":  n + "{name: ids, type: uint, bits: 8, repeat: n}, {name: e, repeat: n, fields: [" + xField + "]}",
		"limit of 4096":  "{name: junk, type: bool, repeat: 1000000}, " + xField,
		"`sample:`":      n + "{name: e, if: n == 1, repeat: end, " + idAndX + "}",
		"picks no case":  "{name: k, type: bool, sample: 0}, {name: m, switch: k, cases: [{value: 0, fields: []}, {value: 1, fields: [" + xField + "]}]}",
		"baseline: n * ": seq + n + "{name: x, type: uint, bits: 8, relative: {baseline: n * 2, bits: 4}}",
		"is in radians":  xField + ", {name: heading, type: float, unit: radians}",
		"repeats until":  "{name: e, until: x == 0, " + idAndX + "}",
		"a last value":   idField + ", {name: x, type: uint, bits: 8, relative: {baseline: last, bits: 4}}",
		"flag: true":     seq + n + "{name: x, type: uint, bits: 8, relative: {baseline: n, bits: 4}}",
	} {
		if _, err := Measure(context.Background(), lineUp(2), layout(t, fields), Settings{}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

func TestPacketsAreFilledAndSplitAt1200Bytes(t *testing.T) {
	// Varints make records longer than their lower bound: 4 bytes, not 3.
	s := layout(t, "{name: e, repeat: end, fields: [{name: id, type: uint, bits: 16}, {name: x, type: varint}]}")
	r := play(t, motion(700, 1, func(_ int, e actor) { e.set(scenes.X, 1000) }), s, Settings{}, nil)
	var sizes []int
	for _, d := range r.Tick().Packets {
		sizes = append(sizes, len(d.Data))
	}
	if !slices.Equal(sizes, []int{1200, 1200, 400}) || r.Report().Error.Max != 0 {
		t.Errorf("the packets have %v bytes, and the error is %v", sizes, r.Report().Error.Max)
	}
}

func TestIdsAreKeptRenumberedOrWidened(t *testing.T) {
	s := layout(t, "{name: e, repeat: end, "+idAndX+"}")
	for _, c := range []struct {
		ids        []string
		data, note string
	}{
		{[]string{"7", "200"}, "\x07\x0a\xc8\x0b", ""},
		{[]string{"7", "256"}, "\x00\x0a\x01\x0b", "renumbered"},
		{[]string{"7", "07"}, "\x00\x0a\x01\x0b", "renumbered"},
		{[]string{"ball", "1"}, "\x00\x0a\x01\x0b", "renumbered"},
	} {
		src := lineUp(2)
		src.info.IDs = c.ids
		r := play(t, src, s, Settings{}, nil)
		notes := strings.Join(r.Notes(), "")
		if data := string(r.Tick().Packets[0].Data); data != c.data || (notes == "") != (c.note == "") || !strings.Contains(notes, c.note) || r.Report().Error.Max != 0 {
			t.Errorf("ids %v give %q and the notes %q", c.ids, data, notes)
		}
	}
	r := play(t, lineUp(257), s, Settings{}, nil)
	if id := must(r.Schema().Find("id"))(t); id.Bits != 9 || !strings.Contains(r.Notes()[0], "widened") {
		t.Errorf("for 257 entities id has %d bits, and the notes are %q", id.Bits, r.Notes())
	}
}

func TestALogCoarserThanTheStepGetsANote(t *testing.T) {
	src := must(scenes.ReadTrace(strings.NewReader("t,id,x,y\n0,1,0.1,0.25\n0.05,1,0.2,0.31\n"), scenes.TraceOptions{}))(t)
	s := records(t, "{name: x, type: fixed, bits: 16, step: 0.01}, {name: y, type: fixed, bits: 16, step: 0.01}")
	if notes := measure(t, src, s, Settings{}).Notes; len(notes) != 1 || !strings.Contains(notes[0], "x is rounded to 0.1") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestFieldsTakeColumnsOfTheirNames(t *testing.T) {
	r := play(t, scene(t, "arena", 0, 100*ms), preset(t, "shooter"), Settings{}, nil)
	health, ok := r.Column(must(r.Schema().Find("health"))(t))
	if !ok || !slices.Equal(r.Held().Columns[health], r.Tick().Truth.Columns[health]) || r.Sends(scenes.VX) {
		t.Errorf("health is held as %v", r.Held().Columns[health])
	}
}

// FuzzLayouts checks that any schema either runs or is refused.
func FuzzLayouts(f *testing.F) {
	for _, name := range motionPresets {
		f.Add(preset(f, name).Text())
	}
	f.Add(layout(f, idField+", {name: x, type: int, bits: 9, optional: true}, {name: removed, type: bool, optional: true}").Text())
	f.Add(records(f, "{name: n, type: uint, bits: 2, sample: 2}, {name: l, repeat: n, optional: true, fields: ["+idField+"]}, {name: vx, type: varint}").Text())
	src := scene(f, "arena", 3, 200*ms)
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := schema.Parse("fuzz.yaml", text)
		if err != nil {
			return
		}
		report, err := Measure(t.Context(), src, s, Settings{Baseline: Acked, Smoothing: Interpolate, Link: Link{Loss: 20}}, nil)
		if err == nil {
			checkReport(t, report)
		}
	})
}
