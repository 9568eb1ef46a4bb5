package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// simulate returns what arrives over a bad link, in the order that it does, and how much was lost.
func simulate(t *testing.T, s *schema.Schema, scene string, seed uint64) (packets []Packet, lost int) {
	t.Helper()
	packets, lost, _ = simulateOver(t, s, scene, seed, replication.Link{Loss: 10, Latency: 60 * time.Millisecond, Jitter: 40 * time.Millisecond})
	return packets, lost
}

// simulateOver also returns the schema that was sent, whose id the run may have widened.
func simulateOver(t *testing.T, s *schema.Schema, scene string, seed uint64, link replication.Link) (packets []Packet, lost int, sent *schema.Schema) {
	t.Helper()
	source, err := scenes.New(scene, scenes.Options{Seed: seed, Duration: 5 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	settings := replication.Settings{Seed: seed, Baseline: replication.Acked, Link: link}
	var arrived []replication.Datagram
	last := -1
	_, err = replication.Measure(t.Context(), source, s, settings, func(r *replication.Run) {
		sent = r.Schema()
		for _, d := range r.Tick().Packets {
			if d.Seq > last && !d.Lost {
				d.Data, last = slices.Clone(d.Data), d.Seq
				arrived = append(arrived, d)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	lost = last - arrived[0].Seq + 1 - len(arrived)
	slices.SortStableFunc(arrived, func(a, b replication.Datagram) int { return cmp.Compare(a.Arrival, b.Arrival) })
	for _, d := range arrived {
		packets = append(packets, Packet{Data: d.Data})
	}
	return packets, lost, sent
}

func TestNothingIsSuggestedForAnyPresetOverAnySceneAndLink(t *testing.T) {
	t.Parallel()
	type run struct {
		preset, scene string
		link          replication.NamedLink
	}
	var runs []run
	for _, name := range motionPresets {
		for _, scene := range scenes.List() {
			for _, link := range replication.Links() {
				runs = append(runs, run{name, scene.Name, link})
			}
		}
	}
	for i, r := range sample(34, runs) {
		packets, _, sent := simulateOver(t, preset(t, r.preset), r.scene, uint64(i), r.link.Link)
		d := expect(t, fmt.Sprint(r.preset, " in ", r.scene, " over ", r.link.Name, ", seed ", i), sent, 0, packets, "")
		if d.finding != "" {
			t.Errorf("%s in %s over %s: %s", r.preset, r.scene, r.link.Name, d.Verdict)
		}
	}
}

func TestSimulatedTrafficOverABadLink(t *testing.T) {
	t.Parallel()
	for _, m := range sample(3, []struct{ preset, scene, truth string }{
		{"shooter", "arena", ""},
		{"shooter", "stop-and-go", "id.bits=9"},
		{"delta", "stop-and-go", ""},
		{"delta", "cubes", "y.bits=7"},
		{"snapshot", "swarm", "x.bits=11 y.bits=13"},
		{"transform", "tumble", "qx.bits=10 qy.bits=10 qz.bits=10 qw.bits=10"},
	}) {
		s := preset(t, m.preset)
		if m.scene == "cubes" { // or the run would widen the id, and that would be a second mistake
			s = edited(t, s, "id.bits=14")
		}
		for seed := range *seeds {
			packets, _ := simulate(t, edited(t, s, m.truth), m.scene, seed)
			expect(t, m.preset+" in "+m.scene, s, 0, packets, asFlags(m.truth))
		}
	}
}

func TestSequenceCountsWhatTheSimulatedLinkLost(t *testing.T) {
	s := edited(t, preset(t, "delta"), "seq.bits=6")
	packets, lost := simulate(t, s, "orbits", 1)
	var c SequenceCounter
	var p schema.Packet
	for _, packet := range packets {
		if err := s.Decode(&p, packet.Data); err != nil {
			t.Fatal(err)
		}
		c.Add(0, &p, true)
	}
	if got := c.Total(); got.Lost != lost || lost == 0 || got.Reordered == 0 || got.Duplicated != 0 {
		t.Errorf("got %+v, want %d lost, some reordered and none repeated", got, lost)
	}
}
