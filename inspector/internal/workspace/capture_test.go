package workspace

import (
	"context"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/tap"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

func openSample(t *testing.T) *Workspace {
	w := start(t, Start{})
	w.Do(Open("sample"))
	settle(t, w)
	return w
}

func TestFromTheSampleToItsFaultyBit(t *testing.T) {
	w := openSample(t)
	if w.Do(SeekFailure(1)); w.Capture.Index() != 1 || w.View.Err == nil {
		t.Errorf("the next failure is packet %d (%v)", w.Capture.Index(), w.View.Err)
	}
	w.Do(Repair(w.Capture.Diagnosis().Suggestions[0]))
	settle(t, w)
	if got := w.Capture.Counts(); got.With[flow.Fits] != 196 || got.Sequence.Lost != 4 || got.Sequence.Reordered != 1 {
		t.Errorf("after the fix: %+v", got)
	}
	w.Do(SeekWorst{})
	if seq := w.View.Values.Entries[0].Code; seq != 120 || w.EntityName(w.Selection.Entity) != "3" || w.Selection.Field != "entities.y" {
		t.Errorf("the jump is at seq %d, %+v", seq, w.Selection)
	}
	settle(t, w)
	if plot := w.Capture.Plot(); len(plot.Points) != 196 || plot.Title != "y of entity 3" {
		t.Errorf("the plot is %q with %d points", plot.Title, len(plot.Points))
	}
}

func TestFilterListsOnlyWhatMatches(t *testing.T) {
	w := openSample(t)
	w.Do(Set{"filter": "seq >= 100 && seq < 110"})
	settle(t, w)
	if w.Do(Step(100)); w.Capture.Rows() != 10 || w.View.Values.Entries[0].Code != 109 {
		t.Errorf("%d rows, ending at %s", w.Capture.Rows(), w.View.Values.AppendJSON(nil))
	}
	if w.Do(Set{"filter": "sq > 1"}); !strings.Contains(w.Status.Text, `did you mean "seq"`) || w.Capture.Rows() != 10 {
		t.Errorf("got %q", w.Status.Text)
	}
}

func TestSeekingAnywhereGivesWhatPlayingThroughGives(t *testing.T) {
	s, _ := input.Schema("shooter", nil)
	source, _ := scenes.New("arena", scenes.Options{Duration: time.Minute})
	var lines strings.Builder
	var held [][]float64
	if _, err := replication.Measure(context.Background(), source, s, replication.Settings{}, func(run *replication.Run) {
		if run.Tick().Frame == run.Frame() {
			fmt.Fprintf(&lines, "%x\n", run.Tick().Packets[0].Data)
			held = append(held, slices.Clone(run.Held().Columns[scenes.X]))
		}
	}); err != nil {
		t.Fatal(err)
	}
	w := start(t, Start{Schema: "shooter"})
	w.Do(Paste(lines.String()))
	settle(t, w)
	for _, index := range []int{1100, 3, 700, 701, 699, 255, 256, 1199} {
		w.Do(Seek(index))
		for e, live := range w.World.Shown.Live {
			if got := w.World.Shown.Columns[scenes.X][e]; live && got != held[index][e] {
				t.Fatalf("packet %d: entity %d is at %v, not %v", index, e, got, held[index][e])
			}
		}
	}
	w.Do(TuneOnCapture{})
	if settle(t, w); w.Motion == nil || w.Motion.Info.Entities != 16 || w.Motion.Report().Error.Max > 0.1 {
		t.Errorf("as a trace: %s", w.Status.Text)
	}
}

func TestPlayKeepsToOneFlow(t *testing.T) {
	var lines strings.Builder
	for i := range 10 {
		fmt.Fprintf(&lines, `{"time":%g,"src":"192.0.2.%d:1","dst":"192.0.2.9:2","hex":"%02x"}`+"\n", float64(i)/10, 1+i%2, i)
	}
	w := start(t, Start{Input: &input.Input{Name: "two flows", ReadCloser: io.NopCloser(strings.NewReader(lines.String())), Kind: input.Capture}})
	settle(t, w)
	w.Do(TogglePlay{})
	var shown []byte
	for w.Playing {
		w.Update(0.05)
		shown = append(shown, w.View.Data...)
	}
	if shown = slices.Compact(shown); !slices.Equal(shown, []byte{0, 2, 4, 6, 8}) {
		t.Errorf("played %v", shown)
	}
}

func TestDraggedBitsBecomeASchema(t *testing.T) {
	w := start(t, Start{})
	w.Do(Paste("aa01f0ff\naa02f0ff\naa03f0ff\n"))
	if settle(t, w); w.Doc.Schema != nil || w.Capture.ChangeRate(&w.View, 8) != 1 || w.Capture.ChangeRate(&w.View, 0) != 0 {
		t.Fatalf("rates %v", w.Capture.Plot().Rates)
	}
	w.Do(Between(31, 20))
	readings := w.Capture.Range.Readings(&w.View, 10)
	if got := fmt.Sprint(readings[0].Value, " ", readings[1].Value, " ", readings[2].Value); got != "4095 -1 10" {
		t.Errorf("read as %s", got)
	}
	w.Do(AddField{"x", readings[2].Keys})
	w.Do(Between(8, 15)) // inside the gap before x
	w.Do(AddField{"seq", w.Capture.Range.Readings(&w.View, 10)[0].Keys})
	if got := string(w.View.Values.AppendJSON(nil)); got != `{"unknown_0":170,"seq":1,"unknown_16":0,"x":10}` || !w.Doc.Unsaved() {
		t.Errorf("got %s (%s)", got, w.Status.Text)
	}
}

func TestTwoPacketsAreComparedByEntity(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Paste("01000000 02ffffff\n02ffffff 01010000\n"))
	settle(t, w)
	w.Do(Mark{})
	w.Do(Step(1))
	c := w.Capture.Compare(&w.View)
	at := slices.IndexFunc(c.Lines, func(l browse.ComparedLine) bool { return l.Marked != l.Shown })
	if c.Fields != 1 || c.Lines[at].Name != "entity 1: x" || c.Bits != 51 {
		t.Errorf("%d bits: %+v", c.Bits, c.Lines)
	}
}

func TestAnAmbiguousPasteCanBeReadTheOtherWay(t *testing.T) {
	w := start(t, Start{})
	w.Do(Paste(strings.Repeat("ab", 30) + "\nabcd\n"))
	settle(t, w)
	if others := w.Capture.OtherFormats(); w.Capture.Len() != 1 || len(others) == 0 {
		t.Fatalf("%d packets: %s", w.Capture.Len(), w.Status.Text)
	}
	w.Do(Set{"input": w.Capture.OtherFormats()[0]})
	if settle(t, w); w.Capture.Len() != 2 {
		t.Errorf("%d packets", w.Capture.Len())
	}
}

func TestATapIsFollowedLive(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	tap, err := tap.Listen(tap.Options{Listen: "127.0.0.1:0", To: server.LocalAddr().String()})
	if err != nil {
		t.Fatal(err)
	}
	defer tap.Close()
	w := start(t, Start{Tap: tap, Schema: write(t, "game.yaml", position)})
	client, err := net.Dial("udp", tap.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for id := range byte(3) {
		if _, err := client.Write([]byte{id, 0, 0, 0}); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); w.View.Number != int(id)+1; time.Sleep(time.Millisecond) {
			if w.Update(0); time.Now().After(deadline) {
				t.Fatalf("packet %d never showed", id+1)
			}
		}
	}
	if w.Do(Edit{schema.Edit{Path: "x.range", Value: "5"}}); len(w.World.Shown.Live) != 3 || w.World.Shown.Columns[scenes.X][2] != -5 {
		t.Errorf("the world holds %v", w.World.Shown.Columns[scenes.X])
	}
}

func TestAPacketShorterThanTheSkipFailsInTheListTheViewAndTheDoctor(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)}) // which an empty packet fits
	w.Do(Paste("aa\naabb01000000\n"))
	settle(t, w)
	w.Do(Set{"skip": "2"})
	settle(t, w)
	if b := w.Capture; b.Fit(0) != flow.Failed || b.Fit(1) != flow.Fits || b.Counts().With[flow.Fits] != 1 || b.Diagnosis().Fitting != 1 {
		t.Errorf("the list has %v and %v, and the doctor says %q", b.Fit(0), b.Fit(1), b.Diagnosis().Verdict)
	}
	if got := fmt.Sprint(w.View.Err); !strings.Contains(got, "needs 2 bytes, 1 left") {
		t.Errorf("the view says %s", got)
	}
}
