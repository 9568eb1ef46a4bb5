package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/tap"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

func openSample(t *testing.T, prepare ...func(*Workspace)) *Workspace {
	w := start(t, Start{})
	for _, each := range prepare {
		each(w)
	}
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
	w := openSample(t, withoutDoctor)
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
	withoutDoctor(w)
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

// record returns a file of what a scene's receiver got.
func record(t *testing.T, scene, preset string, settings simulate.Settings) (path string, kbps float64) {
	s, _ := input.Schema(preset, nil)
	source, _ := scenes.New(scene, settings.Scene())
	link, _ := settings.Replication()
	var lines []string
	jitter := rand.New(rand.NewPCG(1, 2))
	report, err := replication.Measure(context.Background(), source, s, link, func(run *replication.Run) {
		if tick := run.Tick(); tick.Frame == run.Frame() && !tick.Packets[0].Lost {
			lines = append(lines, fmt.Sprintf(`{"time":%g,"src":"192.0.2.1:1","dst":"192.0.2.9:2","hex":"%x"}`, tick.Time+jitter.Float64()*0.02, tick.Packets[0].Data))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "match.jsonl", strings.Join(lines, "\n")), report.Kbps
}

func TestTuningOnACaptureStartsFromItsOwnBandwidth(t *testing.T) {
	path, kbps := record(t, "arena", "shooter", simulate.Settings{Link: "wifi"})
	w := start(t, Start{Schema: "shooter"})
	withoutDoctor(w)
	w.Do(Open(path))
	settle(t, w)
	w.Do(Seek(200))
	w.Do(SelectField{w.World.Fields[0]})
	w.Do(SelectEntry(slices.IndexFunc(w.View.Values.Entries, func(e schema.Entry) bool { return e.Field == w.World.Fields[0] && e.Kind == schema.Value })))
	_, facts := w.Detail()
	if link := facts[0].Baseline; link == nil || !w.Do(SeekBaseline(*link)) || w.View.Values.Entries[1].Code != *link || w.Capture.Index() >= 200 {
		t.Errorf("the baseline of %v is at packet %d: %s", facts, w.View.Number, w.Error)
	}
	w.Do(TuneOnCapture{})
	settle(t, w)
	r := w.Motion.Report()
	t.Logf("sent %.3g kbit/s, captured %.3g, simulated %.3g in %d ticks", kbps, w.Captured.Kbps, r.Kbps, r.Ticks)
	if math.Abs(r.Kbps/kbps-1) > 0.03 || math.Abs(w.Captured.Kbps/kbps-1) > 0.03 || r.Ticks < 390 || len(w.Tabs) != 3 {
		t.Error("those differ")
	}
}

func TestTheSelectionKeepsToItsPlayerInAnotherFlow(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	line := `{"time":0,"src":"192.0.2.1:1","dst":"192.0.2.9:%d","hex":"%s"}` + "\n"
	w.Do(Paste(fmt.Sprintf(line+line+line, 2, "0700000008000000", 3, "0800000007000000", 4, "09000000")))
	settle(t, w)
	w.Do(Seek(0))
	w.Do(SelectEntity(0))
	for packet, want := range []string{"7", "7", ""} {
		if w.Do(Seek(packet)); w.EntityName(w.Selection.Entity) != want {
			t.Errorf("packet %d selects %q", packet+1, w.EntityName(w.Selection.Entity))
		}
	}
}

func TestOneHistoryHoldsEditsFlagsAndFlips(t *testing.T) {
	w := openSample(t)
	state := func() string { return fmt.Sprintf("%d %d %x", field(t, w, "x").Bits, w.Options.Skip, w.View.Data) }
	states := []string{state()}
	for _, a := range []Action{Edit{{Path: "x.bits", Value: "11"}}, Set{"skip": "2"}, Flip(3), Flip(9), Set{"skip": "1"}} {
		w.Do(a)
		states = append(states, state())
	}
	for _, want := range slices.Backward(states[:len(states)-1]) {
		if w.Do(Undo{}); state() != want {
			t.Errorf("undo gave %s, not %s", state(), want)
		}
	}
	for _, want := range states[1:] {
		if w.Do(Redo{}); state() != want {
			t.Errorf("redo gave %s, not %s", state(), want)
		}
	}
}

func TestALargeFileOfTheWrongKindLeavesTheCaptureOpen(t *testing.T) {
	w := openSample(t, withoutDoctor)
	for _, text := range []string{strings.Repeat("this is not a packet, at all!\n", 10_000), strings.Repeat("\x89PNG\x00\xff\xfe", 30_000)} {
		w.Do(Dismiss{})
		w.Do(Open(write(t, "wrong", text)))
		if settle(t, w); w.Error == "" || w.Source != "sample" || len(w.Tabs) != 2 {
			t.Errorf("%.8q opened %s: %q", text, w.Source, w.Error)
		}
	}
}

func TestAnIndentedPasteIsASchema(t *testing.T) {
	w := openSample(t, withoutDoctor)
	w.Do(Paste("    " + strings.ReplaceAll(position, "\n", "\n    ")))
	if settle(t, w); w.Source != "sample" || string(w.Doc.Text()) != position {
		t.Errorf("%s has %s (%s)", w.Source, w.Doc.Text(), w.Error)
	}
}

func TestSavingKeepsTheSkipAndTheFilter(t *testing.T) {
	packets, path := write(t, "game.txt", "aabb01000000\naabb02000000\n"), write(t, "game.yaml", position)
	view := func(w *Workspace) string {
		settle(t, w)
		return fmt.Sprint(w.Capture.Rows(), w.Capture.Counts().With[flow.Fits], w.View.Number, w.EntityName(1), w.Error)
	}
	first := start(t, Start{Schema: path})
	first.Do(Open(packets))
	settle(t, first)
	first.Do(Set{"skip": "2", "filter": "id == 2"})
	want := view(first)
	if err := first.Save(path, false); err != nil || first.Doc.Unsaved() || view(first) != want {
		t.Fatal(err, view(first))
	}
	again := start(t, Start{Schema: path})
	if again.Do(Open(packets)); view(again) != want || !strings.HasPrefix(want, "1 1 2") {
		t.Errorf("%s became %s under\n%s", want, view(again), read(t, path))
	}
}

func openFile(t *testing.T, w *Workspace, path string) {
	t.Helper()
	w.Do(Open(path))
	if settle(t, w); w.Error != "" {
		t.Fatal(w.Error)
	}
}

func TestEachEngineIsRecognisedAndOpensPlayingInView(t *testing.T) {
	w := start(t, Start{}) // one after another, so that none is read with the schema before
	for _, c := range [][3]string{
		{"godot4", "godot4", "sync"}, {"colyseus", "colyseus", "players"}, {"socketio-json", "socketio", "event"}, {"netquake", "netquake", ""},
		{"socketio-msgpack", "socketio", ""}, {"ddnet", "ddnet", "snapshot"},
	} {
		if c[2] == "" && !prereq.Long() {
			continue
		}
		openFile(t, w, prereq.Corpus(t, "engines/"+c[0]+"/capture.pcap"))
		if w.Doc.Name() != c[1] || !strings.Contains(w.Status.Text, c[1]) || !w.Playing || w.World == nil || w.Stage != SideBySide {
			t.Fatalf("%s: read as %q, playing %v: %s", c[0], w.Doc.Name(), w.Playing, w.Status.Text)
		}
		before := slices.Clone(w.World.Shown.Columns[scenes.X])
		for range 20 {
			w.Update(0.25)
		}
		moved, world := 0, w.World
		for e, live := range world.Shown.Live {
			for i, axis := range world.Axes {
				if v := world.Shown.Columns[axis][e]; live && (v < world.Min[i] || v > world.Max[i]) {
					t.Errorf("%s: entity %s is out of view", c[0], world.Name(e))
				}
			}
			if live && (e >= len(before) || before[e] != world.Shown.Columns[scenes.X][e]) {
				moved++
			}
		}
		var row browse.Row
		titles := ""
		for i := range 10 {
			w.Capture.ReadRow(w.Capture.Row()-i, &row)
			titles += row.Summary + "\n"
		}
		if moved < 3 || !strings.Contains(titles, c[2]) {
			t.Errorf("%s: %d entities moved, in\n%s", c[0], moved, titles)
		}
	}
}

func TestEachStepOfAPathOpensItsOwnBytes(t *testing.T) {
	w := start(t, Start{})
	openFile(t, w, prereq.Corpus(t, "engines/godot4/capture.pcap"))
	w.Do(Seek(w.Capture.Index()))
	message, shown := slices.Clone(w.View.Data), w.Capture.Index()
	if w.Do(ShowLayer(1)); w.View.Schema.Name != "enet" || len(w.View.Data) <= len(message) || !bytes.Contains(w.View.Data, message) || w.View.Step != 0 {
		t.Errorf("%v shows %x for the message %x", w.View.Path, w.View.Data, message)
	}
	if w.Do(ShowLayer(len(w.View.Path))); !bytes.Equal(w.View.Data, message) {
		t.Errorf("the last step shows %x", w.View.Data)
	}
	datagram := w.View.Number
	w.Do(DropSchema{})
	if settle(t, w); w.View.Number != datagram || w.Doc.Schema != nil {
		t.Errorf("with no schema, datagram %d became %d", datagram, w.View.Number)
	}
	w.Do(Over("enet"))
	if settle(t, w); w.View.Number != datagram || w.Capture.Index() > shown || len(w.View.Path) < 2 {
		t.Errorf("over enet, datagram %d became %v", datagram, w.View.Path)
	}
	w.Do(Open(flow.Auto))
	settle(t, w)
	w.Do(TuneOnCapture{})
	if settle(t, w); w.Motion == nil || w.Motion.Err != nil || w.Motion.Info.Entities < 10 || w.Rate() != 25 || w.Motion.Report().Error.Max > 1e-3 || w.World.Fields[1] == nil {
		t.Errorf("as a trace, at %v a second: %s", w.Rate(), w.Error)
	}
}

func TestTheWorldSaysWhenIdsCollide(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Paste(strings.Repeat("0100000001ffffff\n", 5)))
	if settle(t, w); w.World.Doubt == "" {
		t.Error("two entities with one id are drawn as one, in silence")
	}
}

func TestAGuessedLayoutShowsTheMotionAndCanBeUndone(t *testing.T) {
	path, _ := record(t, "orbits", "snapshot", simulate.Settings{Entities: 4, Duration: 5 * time.Second})
	w := start(t, Start{})
	openFile(t, w, path)
	w.Do(GuessLayout{})
	if settle(t, w); w.World == nil || len(w.World.Shown.Live) != 4 || w.Capture.Counts().With[flow.Fits] != 100 || !w.Doc.Unsaved() || !w.Playing {
		t.Errorf("%s\n%s", w.Status.Text, w.Doc.Text())
	}
	if w.Do(Undo{}); w.Doc.Schema != nil {
		t.Error("undo left the guess")
	}
}

func TestATrailHasAPointForEachTickHoweverManyMessagesThatTakes(t *testing.T) {
	var lines strings.Builder
	for tick := 1; tick <= 20; tick++ {
		for id := range 10 {
			fmt.Fprintf(&lines, `{"time":%g,"src":"192.0.2.1:1","dst":"192.0.2.9:2","hex":"%02x%02x0000"}`+"\n", float64(tick)/20, id, tick)
		}
	}
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Paste(lines.String()))
	settle(t, w)
	w.Do(Seek(199))
	places := map[float64]bool{}
	for _, p := range w.World.ShownTrails.Of(9) {
		places[p.X] = true
	}
	if len(places) < 19 {
		t.Errorf("20 ticks left %d points", len(places))
	}
}

func TestAGuessOverATransportStartsPlayingItsMotion(t *testing.T) {
	w := start(t, Start{})
	openFile(t, w, prereq.Corpus(t, "engines/litenetlib/capture.pcap"))
	w.Do(GuessLayout{})
	settle(t, w)
	if w.Update(0.25); !w.Playing || w.World == nil || !slices.Contains(w.World.Shown.Live, true) {
		t.Errorf("playing is %v, at message %d: %s", w.Playing, w.Capture.Index(), w.Status.Text)
	}
}

func TestFlowsAreNamedAfreshWhenAnotherPortIsRead(t *testing.T) {
	w := start(t, Start{})
	line := `{"time":0,"src":"192.0.2.1:1","dst":"192.0.2.9:%d","hex":"01"}` + "\n"
	w.Do(Paste(fmt.Sprintf(line+line, 2000, 3000)))
	settle(t, w)
	for _, port := range []string{"2000", "3000"} {
		w.Do(Set{"port": port})
		if settle(t, w); len(w.Capture.FlowNames()) != 1 || !strings.Contains(w.Capture.FlowNames()[0], port) {
			t.Errorf("port %s has the flows %q", port, w.Capture.FlowNames())
		}
	}
}

func TestAFieldOfALayerIsNotTakenForOneOfAnEntity(t *testing.T) {
	w := start(t, Start{})
	withoutDoctor(w)
	w.Do(Paste("0007000000\n"))
	settle(t, w)
	transport := write(t, "transport.yaml", `version: 1
fields:
  - {name: flags, type: uint, bits: 8}
  - {name: ack, type: uint, bits: 8, if: flags == 1}
  - {name: window, type: uint, bits: 8, if: flags == 1} # numbered as x is
  - {name: data, type: bytes, size: end, open: true}
`)
	game := filepath.Join(filepath.Dir(transport), "game.yaml")
	if err := os.WriteFile(game, []byte(position+"over: transport.yaml\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	openFile(t, w, game)
	w.Do(SelectEntity(0))
	w.Do(ShowLayer(1))
	w.Do(SelectField{w.View.Schema.Fields[2]})
	if title, facts := w.Detail(); title != "window · not in this packet" || len(facts) > 0 || w.Selection.ID != "7" {
		t.Errorf("%s, of entity %q: %v", title, w.Selection.ID, facts)
	}
}
