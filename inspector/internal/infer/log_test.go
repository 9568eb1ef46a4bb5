package infer

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

func curve(time float64) float64 { return time * time }

// newLog has entity a for ten seconds, and b for the middle two.
func newLog(t *testing.T) *gameLog {
	t.Helper()
	var r scenes.Recording
	for frame := range 200 {
		time := float64(frame) / 20
		if r.Add(time, "a", "x", curve(time)); frame >= 80 && frame < 120 {
			r.Add(time, "b", "x", 7)
		}
	}
	source, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	l, err := readLog(source, scenes.X)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestValuesLieBetweenFramesWhileAnEntityExists(t *testing.T) {
	l := newLog(t)
	for _, c := range []struct {
		id         string
		time, want float64
	}{{"a", 0, 0}, {"a", 2.025, 4.10125}, {"b", 5, 7}, {"b", 3.99, 7}, {"b", 3, math.NaN()}, {"b", 8, math.NaN()}} {
		m, ok := l.at(c.time)
		if got := l.value(l.entityOf[c.id], 0, m); !ok || math.IsNaN(got) != math.IsNaN(c.want) || math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s at %g is %g, want %g", c.id, c.time, got, c.want)
		}
	}
	if _, ok := l.at(10.1); ok {
		t.Error("a time after the log has a place in it")
	}
}

func TestALogThatStandsForTooManyValuesIsRefused(t *testing.T) {
	// Each entity is there on the first frame and the last, and all between are kept for it.
	var r scenes.Recording
	const entities, frames = 5000, 5000
	for frame := range frames {
		for e := 0; e == 0 || e < entities && frame%(frames-1) == 0; e++ {
			r.Add(float64(frame), strconv.Itoa(e), "x", 1)
		}
	}
	source, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readLog(source, scenes.X, scenes.Y, scenes.Z); err == nil || !strings.Contains(err.Error(), "limit of 64,000,000 values") {
		t.Errorf("got error %v", err)
	}
}

func TestAnyColumnOfALogGivesAFieldThatReadsAsIt(t *testing.T) {
	// Each falls as its code rises, so it takes an expression that names the code.
	columns := []string{"x", "y", "2nd", "生命", "魔力", "noise"}
	var r scenes.Recording
	var packets []Packet
	for tick := range 200 {
		time := float64(tick) / 20
		var data []byte
		for id := range 3 + tick/100 {
			data = append(data, byte(id))
			for i, name := range columns {
				code := math.Round(30000 + 20000*math.Sin(time*(0.7+0.45*float64(i))+float64(i+2*id)))
				data = binary.LittleEndian.AppendUint16(data, uint16(code))
				r.Add(time, strconv.Itoa(id), name, 1000*float64(i)-code/100)
			}
		}
		packets = append(packets, Packet{data, time, true})
	}
	log, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	d, err := Infer(t.Context(), packets, Options{Truth: log})
	if err != nil {
		t.Fatal(err)
	}
	var p schema.Packet
	if err := parse(t, d.Text).Decode(&p, packets[0].Data); err != nil {
		t.Fatal(err)
	}
	for i, name := range []string{"x", "y", "_2nd", "_", "__", "log_noise"} {
		want := 1000*float64(i) - float64(binary.LittleEndian.Uint16(packets[0].Data[1+2*i:]))/100
		if !slices.ContainsFunc(p.Entries, func(e schema.Entry) bool { return e.Field.Name == name && math.Abs(e.Number-want) < 0.01 }) {
			t.Fatalf("%s is not %g under\n%s", name, want, d.Text)
		}
	}
}
