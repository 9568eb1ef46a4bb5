package window

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets"
	"bitlens/assets/prereq"
	"bitlens/inspector/internal/input"
	"bitlens/inspector/internal/simulate"
	"bitlens/inspector/internal/workspace"
)

// differing counts the pixels of an area that are not the same in two pictures.
func differing(a, b *image.RGBA, area image.Rectangle) (n int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if a.RGBAAt(x, y) != b.RGBAAt(x, y) {
				n++
			}
		}
	}
	return n
}

func (u *user) pauseAt(share float64) screen {
	at := u.along("scrub", share)
	u.drag(at, at)
	return u.settle()
}

func TestEachSliderChangesTheBytesAndThePicture(t *testing.T) {
	t.Parallel()
	u := open(t, launch{Source: "swarm"})
	u.pauseAt(0.3)
	u.press("l")            // the loupe lies over both sides
	u.slide("x.bits", 0.25) // the first move also takes the advice off the picture
	truth, received := u.place("side 0").Inset(24), u.place("side 1").Inset(24)
	for _, c := range []struct {
		slider     string
		to         float64
		yaml       string
		grows      bool
		movesTruth bool // the edge of the range is drawn there too
	}{
		{"x.bits", 1, "y, type: quantized, bits: 32,", true, false},
		{"x.threshold", 0, "mask_bit: 1, threshold: 0}", true, false},
		{"x.range", 0, "bits: 32, range: 0.1, mask_bit: 1", false, true}, // nearly all are clamped, and so unchanged
	} {
		before, picture := u.settle(), u.picture()
		u.slide(c.slider, c.to)
		after, changed := u.settle(), u.picture()
		if !strings.Contains(after.Schema, c.yaml) || len(after.Data) == len(before.Data) || (len(after.Data) > len(before.Data)) != c.grows {
			t.Errorf("%s: %d bytes became %d, under\n%s", c.slider, len(before.Data), len(after.Data), after.Schema)
		}
		if differing(picture, changed, received) < 100 || differing(picture, changed, u.place("packet")) < 100 ||
			(differing(picture, changed, truth) > 0) != c.movesTruth {
			t.Errorf("%s: %d received pixels and %d true ones changed", c.slider, differing(picture, changed, received), differing(picture, changed, truth))
		}
	}
	if s := u.press("ctrl+z", "ctrl+z", "ctrl+z", "ctrl+z"); !strings.Contains(s.Schema, "bits: 5, range: 100, mask_bit: 0, threshold: 4") {
		t.Errorf("four undos left\n%s", s.Schema)
	}
}

func TestClickingABitFlipsItAndShowsWhereTheEntityLands(t *testing.T) {
	t.Parallel()
	u := open(t, launch{Shown: true, Start: workspace.Start{Schema: "snapshot", Sets: []string{"x.range=130"}}})
	before, picture := u.pauseAt(0.5), u.picture()
	after := u.click("bit 18") // the second highest bit of the first x
	want := bytes.Clone(before.Data)
	want[2] ^= 1 << 2
	if !bytes.Equal(after.Data, want) || after.Field != "entities.x" || after.Entity != 0 {
		t.Errorf("%x became %x, selecting %s of %d", before.Data, after.Data, after.Field, after.Entity)
	}
	if flipped := u.picture(); differing(picture, flipped, u.place("side 1").Inset(24)) < 100 || differing(picture, flipped, u.place("side 0").Inset(24)) > 0 {
		t.Error("the flip should show on the received side, and only there")
	}
	if again := u.click("bit 18"); !bytes.Equal(again.Data, before.Data) {
		t.Errorf("a second click left %x", again.Data)
	}
}

func TestTypedValuesAreCheckedAndClosingAsksToSave(t *testing.T) {
	t.Parallel()
	text, _ := assets.Preset("snapshot")
	path := filepath.Join(t.TempDir(), "game.yaml")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	u := open(t, launch{Start: workspace.Start{Schema: path}})
	for _, typed := range []string{"", "lots", "7.5", "99"} {
		u.click("x.bits value")
		u.press("BackSpace")
		if s := u.enter(typed + " "); s.Schema != string(text) || s.Status == "" {
			t.Errorf("typing %q said %q", typed, s.Status)
		}
	}
	u.click("x.range value")
	u.enter("123.5")
	if s := u.press("ctrl+q"); s.Dialog != "Save before closing?" {
		t.Fatalf("the dialog is %q", s.Dialog)
	}
	u.move(u.along("Save", 0.5))
	u.xdotool("mousedown", 1)
	u.check(u.process.Wait())
	if saved, _ := os.ReadFile(path); string(saved) != strings.ReplaceAll(string(text), "range: 1000", "range: 123.5") {
		t.Errorf("saved\n%s", saved)
	}
}

func TestEachToolbarButtonOpensItsDialog(t *testing.T) {
	prereq.LongOnly(t, "opens every dialog")
	t.Parallel()
	u := open(t, launch{})
	for button, title := range map[string]string{"Open": "Open", "Save": "Save the schema", "Keys": "Keys", "Learn": "Learn", "Export": "Export"} {
		if s := u.click(button); s.Dialog != title {
			t.Errorf("%s opened %q", button, s.Dialog)
		}
		u.press("Escape")
	}
	u.click("Export")
	u.click("item ts")
	u.press("Return")
	if code, _ := os.ReadFile(filepath.Join(u.folder, "delta.ts")); !bytes.Contains(code, []byte("export function")) {
		t.Errorf("exported %.100q: %s", code, u.look().Status)
	}
}

func TestTheSampleCaptureIsMendedWithTheMouse(t *testing.T) {
	t.Parallel()
	u := open(t, launch{})
	u.click("Sample capture")
	if s := u.click("Apply 1"); !strings.Contains(s.Schema, "x, type: quantized, bits: 11") {
		t.Fatalf("the schema is\n%s", s.Schema)
	}
	u.settle()
	if s := u.click("Largest jump"); s.Data[0] != 120 || s.Field != "entities.y" {
		t.Errorf("the jump is in %x, at %s", s.Data, s.Field)
	}
	if s := u.choose("source", "crawl"); s.Source != "crawl" || s.Packets != 0 || s.Spots["option crawl"][2] > 0 {
		t.Errorf("the dropdown opened %s", s.Source)
	}
}

func TestAPasteIsReadAndDraggedBitsAreSavedAsASchema(t *testing.T) {
	t.Parallel()
	u := open(t, launch{})
	clip := exec.Command(prereq.Program(t, "xclip"), "-selection", "clipboard")
	clip.Env, clip.Stdin = append(os.Environ(), "DISPLAY="+u.display), strings.NewReader("<Buffer 01 fc 48 87>\r\n")
	u.check(clip.Run())
	if s := u.press("ctrl+v"); fmt.Sprintf("%x", u.settle().Data) != "01fc4887" {
		t.Fatalf("pasted %x: %s", s.Data, s.Status)
	}
	u.drag(u.along("bit 8", 0.5), u.along("bit 19", 0.5))
	u.click("field name")
	u.enter("x")
	u.click("Add quantized")
	u.click("Edit")
	u.click("field unknown_0")
	u.click("name")
	u.enter("id")
	u.choose("type", "int")
	u.drag(u.along("bit 0", 0.5), u.along("bit 19", 0.5))
	u.click("Make a record")
	u.press("ctrl+s", "Return", "p")
	if saved, _ := os.ReadFile(filepath.Join(u.folder, "capture.yaml")); !strings.Contains(string(saved), "    repeat: end\n    fields:\n      - {name: id, type: int, bits: 8}\n      - {name: x, type: quantized, range: 100, bits: 12}\n") {
		t.Errorf("saved %q", saved)
	}
	if pictures, _ := filepath.Glob(filepath.Join(u.folder, "bitlens-*.png")); len(pictures) != 1 {
		t.Errorf("P saved %v", pictures)
	}
}

func TestALessonIsCompletedByTyping(t *testing.T) {
	prereq.LongOnly(t, "takes a whole lesson")
	t.Parallel()
	u := open(t, launch{})
	u.click("Learn")
	u.click("item 1")
	u.click("answer")
	if u.enter("9").Met {
		t.Error("a wrong answer passed")
	}
	u.click("answer")
	if !u.enter("10").Met {
		t.Error("the right answer did not pass")
	}
	u.click("Next page")
	u.click("guess bytes")
	if u.enter("65 19").Met {
		t.Error("the wrong bytes passed")
	}
	u.click("Next page")
	u.click("guess bytes")
	if !u.enter("b2c0").Met {
		t.Error("the right bytes did not pass")
	}
}

func TestAFrameOfTenThousandEntitiesCostsNoMoreCallsOrAllocations(t *testing.T) {
	prereq.LongOnly(t, "plays 10,000 entities")
	t.Parallel()
	cost := func(entities int) (batches int, mallocs uint64) {
		u := open(t, launch{Source: "swarm", Plays: true, Start: workspace.Start{Settings: simulate.Settings{Entities: entities, Duration: 2 * time.Second}}})
		u.settle()
		mallocs = 1 << 60
		for range 8 { // the least, since starting the run again at its end does allocate
			before, after := u.look(), u.frames(2)
			mallocs, batches = min(mallocs, (after.Mallocs-before.Mallocs)/uint64(after.Frame-before.Frame)), after.Batches
		}
		return batches, mallocs
	}
	fewBatches, few := cost(200)
	manyBatches, many := cost(10_000)
	if manyBatches > fewBatches || many > few+1000 {
		t.Errorf("200 entities take %d batches and %d allocations a frame; 10,000 take %d and %d", fewBatches, few, manyBatches, many)
	}
}

var (
	monkeySeed    = flag.Uint64("monkey.seed", 1, "seed of the random input")
	monkeySource  = flag.String("monkey.source", "", "a file or a scene to start it on")
	monkeyActions = flag.Int("monkey.actions", 400, "how many random actions to make")
)

func TestRandomInputNeverBreaksTheWindow(t *testing.T) {
	prereq.LongOnly(t, "makes hundreds of actions")
	t.Parallel()
	u := open(t, launch{Source: *monkeySource})
	rng := rand.New(rand.NewPCG(*monkeySeed, 7))
	keys := strings.Fields(`space Left Right Up Down Prior Next Home End w n N m x b o t v l i f slash question comma period
		Escape Escape Escape Return BackSpace 1 9 0 minus plus ctrl+z ctrl+y ctrl+s ctrl+e F2 Tab bracketleft`)
	names := append(append(input.SceneNames(), assets.Presets()...), "sample", "sample-mask", "sample-quaternion")
	s, opened := u.look(), map[string]bool{}
	for range *monkeyActions {
		var spots []string
		for name := range s.Spots {
			spots = append(spots, name)
		}
		slices.Sort(spots)
		b := s.Spots[spots[rng.IntN(len(spots))]]
		if rng.IntN(3) == 0 {
			b = [4]float64{0, 0, s.Size[0], s.Size[1]}
		}
		x, y := max(0, int(b[0]+rng.Float64()*b[2])), max(0, int(b[1]+rng.Float64()*b[3]))
		switch n := rng.IntN(100); {
		case n < 40:
			u.xdotool("mousemove", x, y, "click", "--delay", 0, 1)
			u.look()
		case n < 50:
			u.xdotool("mousemove", x, y, "mousedown", 1)
			u.frames(2)
			u.xdotool("mousemove", max(0, x+rng.IntN(300)-150), max(0, y+rng.IntN(60)-30))
			u.look()
			u.xdotool("mouseup", 1)
		case n < 60:
			u.xdotool("mousemove", x, y, "click", "--delay", 0, 3+rng.IntN(3)) // the right button, or the wheel
		case n < 96:
			u.xdotool("key", "--delay", 0, keys[rng.IntN(len(keys))])
		case n < 97:
			u.xdotool("windowsize", u.window, 1024+rng.IntN(300), 640+rng.IntN(200))
		default:
			u.press("Escape", "ctrl+o")
			u.enter(names[rng.IntN(len(names))])
		}
		s = u.look()
		opened[s.Source] = true
	}
	u.press("Escape", "Escape", "Escape", "Escape")
	for u.look().Tabs > 1 {
		if u.press("ctrl+w").Dialog != "" {
			u.click("Close without saving")
		}
	}
	u.press("0", "ctrl+o")
	u.enter("crawl")
	u.press("ctrl+o")
	u.enter("delta")
	u.resize(1280, 800)
	if u.look().Spots["editor"][2] > 0 {
		u.click("Schema")
	}
	u.click("Layout")
	u.xdotool("mousemove", 100, 300, "click", "--repeat", 30, "--delay", 20, 4)
	if s = u.slide("x.bits", 1); s.Dialog != "" || s.Editing != "" || s.Dragging != "" || !strings.Contains(s.Schema, "bits: 32") || len(opened) < 5 {
		t.Errorf("after %d sources the window is stuck: dialog %q, editing %q, dragging %q, %q", len(opened), s.Dialog, s.Editing, s.Dragging, s.Status)
	}
}

// BenchmarkFrameRate reports the default scene's frame rate as a share of an empty window's.
func BenchmarkFrameRate(b *testing.B) {
	rate := func(l launch) float64 {
		u := open(b, l)
		defer func() { _ = u.process.Process.Kill() }()
		time.Sleep(time.Second)
		first, start := u.look().Frame, time.Now()
		time.Sleep(4 * time.Second)
		return float64(u.look().Frame-first) / time.Since(start).Seconds()
	}
	for b.Loop() {
		empty, scene := rate(launch{Shown: true, Empty: true}), rate(launch{Shown: true, Plays: true})
		b.ReportMetric(empty, "empty-fps")
		b.ReportMetric(scene, "scene-fps")
		b.ReportMetric(scene/empty, "ratio")
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	path := filepath.Join(u.folder, name)
	u.check(os.MkdirAll(filepath.Dir(path), 0o700))
	u.check(os.WriteFile(path, []byte(text), 0o600))
}

func (u *user) typeText(text string) screen {
	u.Helper()
	u.xdotool("type", "--", text)
	return u.frames(3)
}

func TestTheEditorDecodesAsYouTypeAndKeepsTheLastGoodLayout(t *testing.T) {
	t.Parallel()
	u := open(t, launch{})
	u.click("Sample capture")
	if s := u.press("F2", "ctrl+End", "Up", "Up"); s.Editing != textID || s.Field != "entities.x" {
		t.Fatalf("%q has the keyboard, and %q is selected", s.Editing, s.Field)
	}
	good := u.press("End", "ctrl+Left", "ctrl+Left", "ctrl+Left", "ctrl+shift+Right", "BackSpace").Schema
	if s := u.look(); !strings.Contains(s.Text, "bits: , range") || !strings.Contains(good, "x, type: quantized, bits: 12") {
		t.Fatalf("the text is\n%s\nand the schema\n%s", s.Text, good)
	}
	if s := u.typeText("11"); !strings.Contains(s.Schema, "x, type: quantized, bits: 11,") {
		t.Errorf("the schema is\n%s", s.Schema)
	}
	u.press("ctrl+a")
	u.typeText("fields: [{name: a, type: qua")
	u.press("Tab")
	u.typeText(", bits: 9, range: 1}]")
	u.press("ctrl+s", "Return")
	const want = "fields: [{name: a, type: quantized, bits: 9, range: 1}]"
	if saved, _ := os.ReadFile(filepath.Join(u.folder, "sample.yaml")); string(saved) != want || u.look().Schema != want {
		t.Errorf("saved %q", saved)
	}
	if s := u.press("ctrl+z"); s.Text == want {
		t.Error("undo left the text")
	}
}

func TestThePickerOpensFilesAsTabsThatKeepTheirOwnWork(t *testing.T) {
	t.Parallel()
	u := open(t, launch{})
	u.write("logs/first.txt", "0102\n0103\n")
	u.write("logs/notes.txt", "this is not a packet, at all!")
	scene := u.slide("x.bits", 0.5)
	u.click("Open")
	u.click("item logs/")
	u.click("item first.txt")
	if s := u.settle(); s.Packets != 2 || s.Tabs != 2 {
		t.Fatalf("%d packets, in %d tabs: %s", s.Packets, s.Tabs, s.Error)
	}
	u.press("ctrl+o")
	u.typeText("not")
	u.press("Down", "Return")
	u.settle()
	if s := u.click("tab orbits"); s.Schema != scene.Schema || s.Tabs != 2 || s.Error == "" {
		t.Errorf("%d tabs, with the error %q and\n%s", s.Tabs, s.Error, s.Schema)
	}
	if s := u.click("Dismiss"); s.Error != "" {
		t.Error("the error stays")
	}
	u.press("bracketright", "ctrl+w", "ctrl+o")
	u.click("item ..")
	if u.click("item first.txt"); u.settle().Packets != 2 {
		t.Error("the recent file did not open")
	}
}

func TestPanesResizeAndMaximise(t *testing.T) {
	t.Parallel()
	u := open(t, launch{})
	u.click("Sample capture")
	edge := u.along("packet edge", 0.5)
	before := u.place("packet").Dy()
	if u.drag(edge, edge.Sub(image.Pt(0, 100))); u.place("packet").Dy() < before+95 {
		t.Errorf("a height of %d became %d", before, u.place("packet").Dy())
	}
	if s := u.click("maximise packet"); u.place("packet").Dx() != 1280 || s.Spots["fields"][2] > 0 {
		t.Errorf("the panel has %v", u.place("packet"))
	}
	u.press("Escape")
	u.place("fields")
}

func TestShortcutsFollowTheLettersOfAFrenchKeyboard(t *testing.T) {
	t.Parallel()
	layout := prereq.Program(t, "setxkbmap")
	u := open(t, launch{})
	u.check(exec.Command(layout, "-display", u.display, "fr").Run())
	u.press("F2", "ctrl+a")
	if s := u.press("BackSpace"); s.Text != "" || s.Dialog != "" {
		t.Errorf("Ctrl+A opened %q, and left %q", s.Dialog, s.Text)
	}
}
