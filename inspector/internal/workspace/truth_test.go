package workspace

import (
	"math"
	"slices"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/breakdown"
	"bitlens/scenes"
)

func TestARowOfTheBreakdownListsItsPackets(t *testing.T) {
	w := openSample(t)
	w.Do(Repair(w.Capture.Diagnosis().Suggestions[0]))
	w.Capture.Audit.Findings()
	settle(t, w)
	bytes := w.Capture.Audit.Findings().Bytes
	if bytes == nil || bytes.Packets != 196 {
		t.Fatalf("got %+v", bytes)
	}
	w.Do(Set{"filter": bytes.Entities[slices.IndexFunc(bytes.Entities, func(e breakdown.Entity) bool { return e.Name == "3" })].Filter})
	if settle(t, w); w.Options.Filter != "id == 3" || w.Capture.Rows() != 196 || w.Capture.Audit.Findings().Bytes != bytes {
		t.Errorf("%q lists %d packets, or the bytes were counted again", w.Options.Filter, w.Capture.Rows())
	}
}

func TestALogInAnotherTabIsDrawnWhereThePacketsPutItsEntities(t *testing.T) {
	w := start(t, Start{})
	w.Do(Open(prereq.Corpus(t, "engines/godot4/truth.csv")))
	settle(t, w)
	log := w.Tab
	w.Do(Open(prereq.Corpus(t, "engines/godot4/capture.pcap")))
	settle(t, w)
	w.Do(UseAsTruth{log})
	settle(t, w)
	w.Do(Seek(w.Capture.Audit.MessageAt(w.Capture.Audit.Findings().Truth.Worst().Time)))
	settle(t, w)
	logged, c := w.Capture.Audit.Logged(w.Capture.Now())
	drawn := 0
	for e, live := range w.World.Shown.Live {
		if own := c.Entities[w.World.Name(e)]; live {
			if drawn++; math.Abs(logged.Columns[scenes.X][own]-w.World.Shown.Columns[scenes.X][e]) > 0.0001 {
				t.Errorf("entity %s is logged at %g", w.World.Name(e), logged.Columns[scenes.X][own])
			}
		}
	}
	if drawn < 10 {
		t.Errorf("%d entities are drawn", drawn)
	}
}
