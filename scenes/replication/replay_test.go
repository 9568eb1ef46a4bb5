package replication

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

func TestShooterReplaysToTheSamePositionsUnderLoss(t *testing.T) {
	for _, c := range []struct {
		entities int
		baseline Baseline
		duration time.Duration
	}{{16, Sent, 0}, {16, Acked, 0}, {400, Acked, 3 * time.Second}} {
		s := preset(t, "shooter")
		replay, history := NewReplay(s), new(schema.History)
		var p schema.Packet
		var underway []Datagram
		differences := 0
		play(t, scene(t, "arena", c.entities, c.duration), s, Settings{Link: Links()[5].Link, Baseline: c.baseline}, func(r *Run) {
			for _, d := range r.Tick().Packets {
				if d.Data = slices.Clone(d.Data); !d.Lost && r.Tick().Frame == r.Frame() {
					underway = append(underway, d)
				}
			}
			slices.SortStableFunc(underway, func(a, b Datagram) int { return cmp.Compare(a.Arrival, b.Arrival) })
			for ; len(underway) > 0 && underway[0].Arrival <= float64(r.Frame())/60; underway = underway[1:] {
				if err := cmp.Or(s.Decode(&p, underway[0].Data), history.Resolve(&p)); err != nil {
					t.Fatal(err)
				}
				for i, e := range p.Entries {
					if _, ok := p.Delta(i); ok && e.Kind != schema.Value {
						t.Fatalf("%s has no baseline", p.Path(i))
					} else if ok {
						differences++
					}
				}
				replay.Apply(&p, underway[0].Arrival)
			}
			for i, live := range replay.State().Live {
				e := must(strconv.Atoi(replay.ID(i)))(t)
				for _, axis := range []scenes.Column{scenes.X, scenes.Y, scenes.Z} {
					if got, want := replay.State().Columns[axis][i], r.Held().Columns[axis][e]; got != want || live != r.Held().Live[e] {
						t.Fatalf("frame %d: entity %d has %s %v, and %v in the run", r.Frame(), e, axis, got, want)
					}
				}
			}
		})
		if differences == 0 {
			t.Errorf("%+v: no difference was sent", c)
		}
	}
}

// feed applies packets given as JSON, a twentieth of a second apart from a time on.
func feed(t *testing.T, r *Replay, s *schema.Schema, from float64, packets ...string) {
	t.Helper()
	var built, decoded schema.Packet
	for i, packet := range packets {
		must(built.ReadJSON(s, []byte(packet)))(t)
		if err := s.Decode(&decoded, must(s.Encode(&built, nil))(t)); err != nil {
			t.Fatal(err)
		}
		r.Apply(&decoded, from+float64(i)/20)
	}
}

func TestAReplayDropsStaleValuesByFieldAcrossAWrap(t *testing.T) {
	s := records(t, "{name: x, type: float, optional: true}, {name: y, type: float, optional: true}")
	r := NewReplay(s)
	feed(t, r, s, 0, `{"seq":254,"entities":[{"id":9,"x":1,"y":1}]}`)
	checkpoint := r.Clone()
	feed(t, r, s, 0.1, `{"seq":0,"entities":[{"id":9,"x":3}]}`, `{"seq":255,"entities":[{"id":9,"x":2,"y":2},{"id":4,"x":8}]}`)
	if c := r.State().Columns; !slices.Equal(c[scenes.X], []float64{3, 8}) || c[scenes.Y][0] != 2 || r.ID(1) != "4" {
		t.Errorf("x is %v and y is %v", c[scenes.X], c[scenes.Y])
	}
	if x := checkpoint.State().Columns[scenes.X]; !slices.Equal(x, []float64{1}) {
		t.Errorf("the clone's x is %v", x)
	}
	feed(t, r, s, 60, `{"seq":200,"entities":[{"id":9,"x":5}]}`)
	near(t, "x after the sender began again", r.State().Columns[scenes.X][0], 5, 0)
}

func TestAReplayTakesASnapshotBesideADeltaAndNothingElse(t *testing.T) {
	list := "{name: e, repeat: end, " + idAndX + "}"
	s := layout(t, "{name: k, type: uint, bits: 8}, {name: m, switch: k, cases: [{value: 0, fields: ["+list+"]}, {value: 1, fields: ["+list+"]}, {value: 2, fields: ["+xField+"]}]}")
	r := NewReplay(s)
	feed(t, r, s, 0, `{"k":0,"m":{"e":[{"id":1,"x":1},{"id":2,"x":2}]}}`, `{"k":1,"m":{"e":[{"id":2,"x":7}]}}`, `{"k":2,"m":{"x":99}}`)
	if x := r.State().Columns[scenes.X]; !slices.Equal(x, []float64{1, 7}) {
		t.Errorf("x is %v", x)
	}
}

func TestAReplayIntegratesVelocities(t *testing.T) {
	s := preset(t, "velocity-polar")
	r := NewReplay(s)
	feed(t, r, s, 100, `{"entities":[{"speed":20,"heading":90}]}`, `{"entities":[{"speed":0,"heading":0}]}`)
	near(t, "y", r.State().Columns[scenes.Y][0], 1, 1e-9)
	if NewReplay(preset(t, "velocity-heading")) != nil || NewReplay(layout(t, idField)) != nil {
		t.Error("a schema with no position or velocity has a replay")
	}
}

func TestAHeadingBesideJSONIsNoVelocity(t *testing.T) {
	s := layout(t, "{name: heading, type: uint, bits: 8}, {name: body, type: json, size: end}")
	var p schema.Packet
	if err := s.Decode(&p, []byte(`Z{"players":[{"id":7,"x":3,"y":4}]}`)); err != nil {
		t.Fatal(err)
	}
	r := NewReplay(s)
	r.Apply(&p, 1)
	if e := r.Changed()[1]; r.ID(e) != "7" || !r.State().Live[e] || r.State().Columns[scenes.X][e] != 3 {
		t.Errorf("entity %s has x %v", r.ID(e), r.State().Columns[scenes.X][e])
	}
}

func TestAReplayStopsGrowingAtItsLimit(t *testing.T) {
	s := layout(t, "{name: e, repeat: end, fields: ["+xField+"]}")
	var p schema.Packet
	if err := s.Decode(&p, make([]byte, 65_537)); err != nil {
		t.Fatal(err)
	}
	r := NewReplay(s)
	entities := r.Apply(&p, 0)
	if len(r.State().Live) != 65_536 || entities[len(entities)-1] != -1 || r.Err() == nil || !strings.Contains(r.Err().Error(), "limit") {
		t.Errorf("%d entities, with the error %v", len(r.State().Live), r.Err())
	}
}

func TestAReplayDrawsAnEntityOnceItsPositionIsKnown(t *testing.T) {
	s := records(t, "{name: x, type: float, optional: true}, {name: y, type: float, optional: true}, {name: z, type: float, optional: true}")
	r := NewReplay(s)
	feed(t, r, s, 0, `{"seq":1,"entities":[{"id":1,"x":1,"z":1},{"id":2,"x":2}]}`)
	if live := r.State().Live; !slices.Equal(live, []bool{true, false}) || r.Hidden() != 1 {
		t.Errorf("with no height in the flow, %v are drawn", live)
	}
	feed(t, r, s, 1, `{"seq":2,"entities":[{"id":2,"y":2,"z":2}]}`)
	if live := r.State().Live; !slices.Equal(live, []bool{false, true}) {
		t.Errorf("once a height has come, %v are drawn", live)
	}
}
