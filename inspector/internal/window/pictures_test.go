package window

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes"
)

var picturesFolder = flag.String("pictures", "", "write the pictures of the docs to this folder")

// TestTheWalkthroughsOfTheDocs follows the pages on tuning, debugging and
// teaching step by step. With -pictures it also saves what they show.
func TestTheWalkthroughsOfTheDocs(t *testing.T) {
	if *picturesFolder == "" {
		prereq.LongOnly(t, "follows the docs in the window")
	}
	t.Parallel()
	t.Run("window", func(t *testing.T) {
		u := open(t, launch{})
		for s := u.pauseAt(0.15); len(s.Data) < 20 || s.Entry < 0; {
			s = u.press("Right") // on to a packet with something to see
		}
		u.publish("window.png")
		u.click("Overlay")
		var frames []*image.RGBA
		for _, bits := range []float64{6, 5, 4, 3, 2, 3, 4, 5} {
			u.slide("x.bits", (bits-1)/31)
			u.settle()
			frames = append(frames, u.picture())
		}
		if differing(frames[0], frames[4], u.place("side 0")) < 500 {
			t.Error("6 bits and 2 bits look alike")
		}
		u.publishAnimation("bits.gif", frames)
	})
	t.Run("tune", func(t *testing.T) {
		u := open(t, launch{Source: arenaTrace(t), Start: workspace.Start{Schema: "delta"}})
		u.slide("x.bits", 11.0/31)
		u.click("x.threshold value")
		u.enter("0")
		u.pauseAt(0.4)
		u.publish("tune-trace.png")
		u.click("Pin")
		u.click("Tune")
		u.click("max error value")
		u.enter("0.25")
		u.click("Search")
		before := u.settle()
		if after := u.click("Apply"); after.Schema == before.Schema {
			t.Error("Apply changed nothing")
		}
		u.publish("tune-search.png")
		u.click("Side by side")
		u.click("Link")
		u.choose("link", "mobile")
		u.click("Overlay")
		u.settle()
		if s := u.click("Worst moment"); s.Playing {
			t.Error("the worst moment does not pause")
		}
		u.publish("tune-link.png")
	})
	t.Run("redesign", func(t *testing.T) {
		u := open(t, launch{Source: "swarm"})
		u.choose("schema", "snapshot")
		u.click("Tune")
		u.choose("find", "a redesign")
		u.click("max error value")
		u.enter("0.05")
		u.click("Search")
		u.settle()
		all := u.click("Apply")
		u.settle()
		u.publish("tune-redesign.png")
		u.click("change gaps")
		u.settle()
		if fewer := u.click("Apply"); !strings.Contains(all.Schema, "gaps from") || strings.Contains(fewer.Schema, "gaps from") || !strings.Contains(fewer.Schema, "baseline_age") {
			t.Errorf("unticking gaps gives\n%s", fewer.Schema)
		}
	})
	t.Run("debug", func(t *testing.T) {
		u := open(t, launch{})
		u.click("Sample capture")
		u.press("Next", "Next")
		u.publish("debug-failing.png")
		u.click("Apply 1")
		u.settle()
		u.click("Largest jump")
		u.publish("debug-jump.png")
		u.press("Up", "m")
		if s := u.press("Down"); s.Data[0] != 120 {
			t.Errorf("comparing packet %x", s.Data)
		}
		u.publish("debug-compare.png")
		u.choose("schema", "none")
		if s := u.drag(u.along("bit 36", 0.5), u.along("bit 39", 0.5)); s.Schema != "" {
			t.Errorf("the schema is still\n%s", s.Schema)
		}
		u.drag(u.along("bit 29", 0.5), u.along("bit 39", 0.5))
		u.publish("debug-changes.png")
	})
	t.Run("engine", func(t *testing.T) {
		game := filepath.Join(t.TempDir(), "game.pcap")
		if err := os.Symlink(prereq.Corpus(t, "engines/godot4/capture.pcap"), game); err != nil {
			t.Fatal(err)
		}
		u := open(t, launch{Source: game})
		u.settle()
		if s := u.pauseAt(0.62); !strings.Contains(s.Schema, "name: godot4") {
			t.Errorf("the capture is read with\n%s", s.Schema)
		}
		u.click("field x")
		u.publish("engine.png")
		message := u.look().Data
		if s := u.click("layer 1"); len(s.Data) <= len(message) {
			t.Errorf("the datagram has %d bytes, and its message %d", len(s.Data), len(message))
		}
	})
	t.Run("editor", func(t *testing.T) {
		u := open(t, launch{})
		u.click("Sample capture")
		u.click("Apply 1")
		u.pauseAt(0.4)
		u.press("F2", "ctrl+End")
		u.typeText("      - {name: z, type: qu")
		u.place("offer quaternion")
		u.publish("editor.png")
	})
	t.Run("teach", func(t *testing.T) {
		u := open(t, launch{Start: workspace.Start{Lesson: "2"}})
		u.click("guess code")
		if !u.enter("95").Met {
			t.Error("the code was not accepted")
		}
		time.Sleep(1500 * time.Millisecond) // the bits are in flight
		u.publish("teach.png")
	})
}

// arenaTrace logs the arena scene as a game would, for the walkthrough to open.
func arenaTrace(t *testing.T) string {
	source, err := scenes.New("arena", scenes.Options{FPS: 20, Duration: 10 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	text, state := []byte("time,id,x,y\n"), scenes.NewState(source.Info().Entities, len(source.Info().Extra))
	for frame := range source.Info().Frames {
		source.Frame(frame, state)
		for e := range state.Live {
			text = fmt.Appendf(text, "%g,%d,%.4f,%.4f\n", source.Time(frame), e, state.Columns[scenes.X][e], state.Columns[scenes.Y][e])
		}
	}
	path := filepath.Join(t.TempDir(), "match.csv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (u *user) publish(name string) {
	if u.settle(); *picturesFolder == "" {
		return
	}
	u.move(image.Pt(500, 2)) // off everything
	var file bytes.Buffer
	u.check((&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, u.picture()))
	u.check(os.WriteFile(filepath.Join(*picturesFolder, name), file.Bytes(), 0o600))
}

func (u *user) publishAnimation(name string, frames []*image.RGBA) {
	if *picturesFolder == "" {
		return
	}
	area, counts := image.Rect(0, 0, 986, 648), map[color.RGBA]int{}
	for _, frame := range frames {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				counts[frame.RGBAAt(x, y)]++
			}
		}
	}
	var palette color.Palette // the commonest colours that are not nearly the same
	near := map[color.RGBA]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int { return counts[b] - counts[a] }) {
		if rough := (color.RGBA{c.R >> 4, c.G >> 4, c.B >> 4, 0}); len(palette) < 24 || !near[rough] && len(palette) < 256 {
			palette, near[rough] = append(palette, c), true
		}
	}
	var animation gif.GIF
	for _, frame := range frames {
		indexed := image.NewPaletted(area.Sub(area.Min), palette)
		draw.Draw(indexed, indexed.Rect, frame, area.Min, draw.Src)
		animation.Image, animation.Delay = append(animation.Image, indexed), append(animation.Delay, 70)
	}
	var file bytes.Buffer
	u.check(gif.EncodeAll(&file, &animation))
	u.check(os.WriteFile(filepath.Join(*picturesFolder, name), file.Bytes(), 0o600))
}
