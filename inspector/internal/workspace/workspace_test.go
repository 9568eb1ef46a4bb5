package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/view"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

const position = `version: 1
fields:
  - name: entities
    repeat: end
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: x, type: quantized, bits: 12, range: 200} # across
      - {name: y, type: quantized, bits: 12, range: 200}
`

func start(t testing.TB, s Start) *Workspace {
	t.Helper()
	w, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// settle runs the workspace, with time stopped, until its background work is done.
func settle(t testing.TB, w *Workspace) {
	t.Helper()
	for quiet, deadline := 0, time.Now().Add(2*time.Minute); quiet < 3; time.Sleep(time.Millisecond) {
		w.polled = time.Time{}
		if w.Update(0); w.Busy() {
			quiet = 0
		} else {
			quiet++
		}
		if time.Now().After(deadline) {
			t.Fatal("the workspace is still busy")
		}
	}
}

// withoutDoctor saves a test that reads no diagnosis the cost of one: the doctor waits for a drag to end.
func withoutDoctor(w *Workspace) { w.Hold(true) }

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func utf16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func field(t *testing.T, w *Workspace, name string) *schema.Field {
	t.Helper()
	f, err := w.Doc.Schema.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTheFiguresAreThoseOfMeasure(t *testing.T) {
	in, err := input.Open(prereq.Corpus(t, "traces/football.csv"), nil, false)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	w := start(t, Start{Input: in, Schema: prereq.Corpus(t, "traces/position.yaml")})
	settle(t, w)
	if r := w.Motion.Report(); r.PayloadBytes != 3958 || math.Abs(r.Error.Max-0.341914) > 1e-6 {
		t.Errorf("%d bytes, error %v", r.PayloadBytes, r.Error.Max)
	}
}

func TestScrubbingBackShowsTheBytesThatWereSent(t *testing.T) {
	w := start(t, Start{})
	w.Do(Set{"link": "mobile", "baseline": "acked"})
	source, _ := scenes.New("orbits", scenes.Options{})
	settings, _ := w.Settings.Replication()
	sent := map[int][]byte{}
	if _, err := replication.Measure(context.Background(), source, w.Doc.Schema, settings, func(run *replication.Run) {
		sent[run.Frame()] = slices.Clone(run.Tick().Packets[0].Data)
	}); err != nil {
		t.Fatal(err)
	}
	for _, frame := range []int{900, 301, 302, 0, 1199} {
		if w.Do(Seek(frame)); !bytes.Equal(w.View.Data, sent[frame]) {
			t.Errorf("frame %d shows %x, and sent %x", frame, w.View.Data, sent[frame])
		}
	}
	w.Do(Seek(301))
	for _, c := range [][2]int{{-1, 300}, {-1, 297}, {1, 300}} {
		if w.Do(Step(c[0])); w.Motion.Frame() != c[1] {
			t.Errorf("stepped to frame %d, not %d", w.Motion.Frame(), c[1])
		}
	}
}

func TestADragMovesLinkedAxesAndIsOneUndoStep(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Seek(100))
	w.Hold(true)
	for bits := 11.0; bits >= 8; bits-- {
		w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "bits", bits)))
	}
	w.Hold(false)
	if field(t, w, "y").Bits != 8 || len(w.View.Data) != 12*3 || w.Motion.Frame() != 100 {
		t.Errorf("y has %d bits, and frame %d has %d bytes", field(t, w, "y").Bits, w.Motion.Frame(), len(w.View.Data))
	}
	w.Do(LinkAxes{w.Doc.Controls(true)[0], false})
	w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "bits", 9)))
	if field(t, w, "y").Bits != 8 {
		t.Error("y followed x though they were unlinked")
	}
	w.Do(Undo{})
	if w.Do(Undo{}); w.Doc.Unsaved() || w.CanUndo() || len(w.View.Data) != 12*4 {
		t.Errorf("two undos left\n%s", w.Doc.Schema.Text())
	}
	if w.Do(Redo{}); field(t, w, "x").Bits != 8 {
		t.Error("redo did not bring the drag back")
	}
}

func TestOneSelectionAndAFlip(t *testing.T) {
	w := start(t, Start{Schema: write(t, "game.yaml", position)})
	w.Do(Seek(99))
	w.SelectBit(2*32 + 8 + 11) // the top bit of the third record's x
	if w.Selection.Entity != 2 || w.Selection.Field != "entities.x" {
		t.Fatalf("selected %+v", w.Selection)
	}
	before := w.World.Shown.Columns[scenes.X][2]
	w.Do(Flip(w.Selection.Bit))
	if moved := math.Abs(w.World.Landed.Columns[scenes.X][2] - before); math.Abs(moved-2048*400.0/4095) > 1e-9 || w.World.Moved(1) {
		t.Errorf("the entity moved by %v", moved)
	}
	w.Do(Step(1))
	w.Do(SelectEntity(5))
	if got := w.View.Values.Path(w.Selection.Entry); got != "entities[5].x" || w.World.Landed != nil {
		t.Errorf("the selection is %s, with flips %v", got, w.View.Flipped)
	}
}

func TestSelectingAnEntityFindsItsPacketInASplitTick(t *testing.T) {
	w := start(t, Start{Schema: "snapshot", Settings: simulate.Settings{Entities: 1000, Duration: time.Second}})
	w.Do(SelectEntity(777))
	if _, count := w.Motion.Datagrams(); count < 5 || w.View.RecordOf(777) < 0 {
		t.Errorf("entity 777 is not in the packet on show, of %d", count)
	}
}

func TestSavingKeepsCommentsAndNeverOverwritesAnOutsideEditUnasked(t *testing.T) {
	path := write(t, "game.yaml", position)
	w := start(t, Start{Schema: path})
	w.Do(Edit{schema.Edit{Path: "x.bits", Value: "9"}})
	if err := w.Save(path, false); err != nil || read(t, path) != strings.Replace(position, "12", "9", 1) || w.Doc.Unsaved() {
		t.Fatalf("saved %s (%v)", read(t, path), err)
	}
	for _, outside := range []string{position + "# theirs\n", position + "broken: [\n"} {
		w.Do(Edit{schema.Edit{Path: "x.bits", Value: "7"}})
		if err := os.WriteFile(path, []byte(outside), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := w.Save(path, false); !errors.Is(err, document.ErrOverwrite) || read(t, path) != outside {
			t.Errorf("got %v", err)
		}
		settle(t, w)
	}
	if err := w.Save(path, false); err != nil || read(t, path) != position+"broken: [\n" {
		t.Errorf("a broken edit that was seen was not kept: %v", err)
	}
	w.Do(Undo{})
	if err := w.Save(write(t, "other.yaml", "theirs"), false); !errors.Is(err, document.ErrOverwrite) {
		t.Errorf("over another file: %v", err)
	}
	if err := w.Save(path, true); err != nil || !strings.Contains(read(t, path), "bits: 7") {
		t.Errorf("when told to: %v", err)
	}
}

func TestABrokenFileKeepsTheLastGoodSchemaRunning(t *testing.T) {
	path := write(t, "game.yaml", position)
	w := start(t, Start{Schema: path})
	w.Do(Edit{schema.Edit{Path: "y.bits", Value: "5"}})
	for _, c := range []struct {
		bits   string
		want   int
		broken bool
	}{{"99", 12, true}, {"6", 6, false}} {
		if err := os.WriteFile(path, []byte(strings.Replace(position, "12", c.bits, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if settle(t, w); w.World.Fields[0].Bits != c.want || (w.Doc.Broken != nil) != c.broken {
			t.Errorf("with bits %s: %d, %v", c.bits, w.World.Fields[0].Bits, w.Doc.Broken)
		}
	}
	w.Do(Undo{}) // to the broken text
	if w.Do(Undo{}); field(t, w, "y").Bits != 5 {
		t.Error("the reload lost the unsaved change")
	}
}

func TestUnsavedChangesAreRememberedBehindAPreset(t *testing.T) {
	path := write(t, "game.yaml", position)
	w := start(t, Start{Schema: path})
	w.Do(Edit{schema.Edit{Path: "y.bits", Value: "5"}})
	if w.Do(Open("snapshot")); w.Abandoned() != path {
		t.Errorf("abandoned %q", w.Abandoned())
	}
	if w.Do(Undo{}); w.Abandoned() != "" || !w.Doc.Unsaved() || w.Doc.SavePath() != path {
		t.Errorf("undo went to %s", w.Doc.Name())
	}
}

func TestBadInputLeavesWhatIsOpenRunning(t *testing.T) {
	w := start(t, Start{})
	for name, act := range map[string]func(){
		"no file":     func() { w.Do(Open(filepath.Join(t.TempDir(), "nothing"))) },
		"a folder":    func() { w.Do(Open(t.TempDir())) },
		"prose":       func() { w.Do(Paste("this is not a packet, at all!")) },
		"a bad trace": func() { w.Do(Paste("time,id,x,y\n0,1,2,3\n0,1,5,3\n")) },
		"bits":        func() { w.Do(Edit(w.Doc.Slide(w.Doc.Controls(true)[0], "bits", 0))) },
		"rate":        func() { w.Do(Set{"rate": "-1"}) },
		"entities":    func() { w.Do(Set{"entities": "99999"}) },
		"link":        func() { w.Do(Visit{Address: "scene=%zz"}) },
	} {
		w.Status = Status{}
		act()
		if settle(t, w); !w.Status.Error || w.Source != "orbits" || w.World == nil || w.Doc.Unsaved() {
			t.Errorf("%s: %+v", name, w.Status)
		}
	}
}

func TestAFindingsFixMakesItGoAway(t *testing.T) {
	w := start(t, Start{})
	settle(t, w)
	w.Do(Fix(simulate.Alike(w.Motion.Report().Findings)[0])) // of x and of y
	if settle(t, w); w.Motion.Report().Clamped != 0 {
		t.Errorf("left %v", w.Motion.Report().Findings)
	}
}

func TestTheSearchIsAppliedAndComparedWithAPinnedLayout(t *testing.T) {
	w := start(t, Start{Input: &input.Input{Name: "crawl"}, Settings: simulate.Settings{Duration: 4 * time.Second}})
	w.Do(Pin(true))
	goal := Search{MaxError: map[string]float64{"": 0.2}, Headroom: 10}
	w.Do(goal)
	settle(t, w)
	found := w.Motion.Search.Found()
	if found.Err != nil || len(found.Frontier) < 3 {
		t.Fatalf("%+v", found)
	}
	w.Do(Adopt(found.Result.Point))
	settle(t, w)
	if _, pinned := w.Motion.Pinned(); w.Motion.Report().Error.Max > 0.2 || pinned.Error.Max < 2 || w.Motion.PinnedWorld().Fields[0].Bits != 5 {
		t.Errorf("error %v, against %v pinned", w.Motion.Report().Error.Max, pinned.Error.Max)
	}
	w.Do(Adopt(found.Frontier[0]))
	if w.Do(Set{"rate": "10"}); w.Motion.Stale() == "" {
		t.Error("the search holds at another rate")
	}
	if w.Do(Undo{}); w.Motion.Stale() != "" {
		t.Error("undo left the search stale")
	}
	w.Do(Edit{schema.Edit{Path: "seq.bits", Value: "9"}})
	if w.Do(Adopt(found.Frontier[1])); field(t, w, "seq").Bits != 9 || !w.Status.Error {
		t.Error("an answer from before an edit undid it")
	}
	w.Do(goal)
	if w.Motion.Search.Cancel(); w.Motion.Search.Busy() {
		t.Error("still searching")
	}
}

func TestTheKeyboardSteers(t *testing.T) {
	w := start(t, Start{Input: &input.Input{Name: "steer"}})
	w.Do(Steer{-1, 0})
	for range 20 {
		w.Update(0.1)
	}
	if v := w.World.Truth.Columns; v[scenes.VX][0] > -5 || math.Abs(v[scenes.VY][0]) > 0.5 {
		t.Errorf("the velocity is %v, %v", v[scenes.VX][0], v[scenes.VY][0])
	}
}

func TestStepsShowTheArithmeticAndTheFirstWrongBit(t *testing.T) {
	w := start(t, Start{Lesson: "quantize"})
	settle(t, w)
	w.GuessCode("91") // 1011011, where 95 is 1011111
	if g := w.Steps.Guess; g.Right || g.WrongBit != 2 || !w.Concealed() {
		t.Errorf("got %+v", g)
	}
	w.GuessCode("0b1011111")
	for at, want := range []string{"(37.2 − 0) / 100 × 255 = 94.86, rounded", "95 / 255 × 100 + 0 = 37.25"} {
		if at > 0 {
			w.GoToStep(at)
		}
		step, _ := w.CurrentStep()
		if facts := w.Explain(step); !slices.ContainsFunc(facts, func(f view.Fact) bool { return f.Text == want }) {
			t.Errorf("step %d: %v", at, facts)
		}
	}
}

func TestALowerRateSendsFewerPacketsOfATraceOfFrameNumbers(t *testing.T) {
	trace := "frame,id,x,y\n"
	for frame := range 100 {
		trace += fmt.Sprintf("%d,1,%d,0\n", frame, frame)
	}
	w := start(t, Start{})
	w.Do(Paste(trace))
	settle(t, w)
	before := w.Motion.Report()
	w.Do(Set{"rate": "5"})
	if settle(t, w); w.Motion.Report().Packets != 25 || math.Abs(w.Motion.Report().Seconds-before.Seconds) > 0.2 {
		t.Errorf("%v s became %v s, in %d packets", before.Seconds, w.Motion.Report().Seconds, w.Motion.Report().Packets)
	}
	w.Do(Set{"fps": "50"})
	if settle(t, w); w.Motion.Info.FPS != 50 {
		t.Errorf("read again, it has %v frames a second: %s", w.Motion.Info.FPS, w.Error)
	}
	if w.Do(Undo{}); w.Motion.Info.FPS != 20 {
		t.Errorf("undo left %v frames a second", w.Motion.Info.FPS)
	}
}

func TestARefusedFileOpensWithOtherFlags(t *testing.T) {
	w := start(t, Start{})
	w.Do(Request{open: openBytes("log.csv", []byte("time,id,x,y\n0,1,2,3\n1,1,5,3\n")).open, Flags: map[string]string{"map": "x=across"}})
	if settle(t, w); w.Refused == nil || !w.Refused.IsTrace || w.Source != "orbits" {
		t.Fatalf("opened %s: %s", w.Source, w.Error)
	}
	again := *w.Refused
	again.Flags = map[string]string{"map": "x=y,y=x"}
	w.Do(again)
	if settle(t, w); w.Source != "log.csv" || w.Motion.Info.Max[scenes.Y] != 5 {
		t.Errorf("opened %s: %s", w.Source, w.Error)
	}
}

func TestAnEntityChosenWhileNothingRanIsDroppedWithTheEntities(t *testing.T) {
	w := start(t, Start{})
	for _, a := range []Action{Open("rtp"), SelectEntity(11), Set{"entities": "3"}, Open("snapshot")} {
		w.Do(a)
	}
	if w.Error != "" || len(w.World.Truth.Live) != 3 || w.Selection.Entity != -1 {
		t.Errorf("entity %d of %d is selected: %s", w.Selection.Entity, len(w.World.Truth.Live), w.Error)
	}
}

func TestTheKeysOfACaptureDoNothingInAScene(t *testing.T) {
	w := start(t, Start{})
	for _, a := range []Action{SeekFailure(1), Mark{}, SelectRange{}} {
		if !w.Do(a) || w.Stage != SideBySide || !w.Playing {
			t.Errorf("%T: %s", a, w.Error)
		}
	}
}
