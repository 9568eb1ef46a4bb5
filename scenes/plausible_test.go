package scenes_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"bitlens/assets/prereq"
	"bitlens/scenes"
)

// A spot is one of three cars on one of 40 frames, 20 to a second.
type spot struct {
	row, frame, car int
	t, x, y         float64
	heading         float64 // radians
}

func spots() (all []spot) {
	for frame := range 40 {
		for car := 1; car <= 3; car++ {
			turn := float64(frame)/20 + 2*float64(car)
			x, y := 30*float64(car)+10*math.Sin(turn), 50-10*math.Cos(turn)
			all = append(all, spot{len(all) + 1, frame, car, float64(frame) / 20, x, y, turn})
		}
	}
	return all
}

func logOf(header string, line func(spot) string) string {
	for _, s := range spots() {
		header += line(s)
	}
	return header
}

func row(format string, values func(spot) []any) func(spot) string {
	return func(s spot) string { return fmt.Sprintf(format, values(s)...) }
}

func plainRow(s spot) string { return fmt.Sprintf("%.2f,%d,%.3f,%.3f\n", s.t, s.car, s.x, s.y) }

var cars = logOf("time,id,x,y\n", plainRow)

// byFrame logs a line for each frame, with a part for each car.
func byFrame(header, open, part, shut string) string {
	return logOf(header, func(s spot) string {
		text := fmt.Sprintf(part, s.car, s.x, s.y)
		switch s.car {
		case 1:
			return fmt.Sprintf(open, s.t) + text + ","
		case 2:
			return text + ","
		}
		return text + shut + "\n"
	})
}

// sameMotion compares all but the ids' spelling.
func sameMotion(t *testing.T, got, want scenes.Source) {
	t.Helper()
	a, b := got.Info(), want.Info()
	if a.Entities != b.Entities || a.Frames != b.Frames || !near(a.FPS, b.FPS, 0.01) {
		t.Fatalf("%d entities in %d frames at %g; want %d in %d at %g. Notes: %q", a.Entities, a.Frames, a.FPS, b.Entities, b.Frames, b.FPS, a.Notes)
	}
	for frame := range a.Frames {
		is, was := frameOf(got, frame), frameOf(want, frame)
		if !slices.Equal(is.Live, was.Live) || !slices.Equal(is.Jumped, was.Jumped) || !near(got.Time(frame), want.Time(frame), 1e-5) {
			t.Fatalf("frame %d at %g: live %v, jumped %v", frame, got.Time(frame), is.Live, is.Jumped)
		}
		for c := range scenes.FirstExtra {
			if !slices.EqualFunc(is.Columns[c], was.Columns[c], func(a, b float64) bool { return near(a, b, 1e-3*max(1, math.Abs(b))) }) {
				t.Fatalf("frame %d: %v is %v, want %v", frame, c, is.Columns[c], was.Columns[c])
			}
		}
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestTheMotionSettlesWhatNamesLeaveOpen(t *testing.T) {
	zstandard, _ := zstd.NewWriter(nil)
	secondRun := logOf("", func(s spot) string { s.t, s.x = s.t+0.01, s.x+7; return plainRow(s) })
	byCar := strings.SplitAfter(logOf("", plainRow), "\n")
	slices.SortStableFunc(byCar, func(a, b string) int {
		return strings.Compare(a[min(5, len(a)):min(6, len(a))], b[min(5, len(b)):min(6, len(b))])
	})
	for name, c := range map[string]struct{ text, note string }{
		"unknown id": {logOf("time,lap,car,x,y\n", func(s spot) string {
			return fmt.Sprintf("%.2f,%d,%d,%.3f,%.3f\n", s.t, s.frame/9, s.car, s.x, s.y)
		}), "car is taken for the entity"},
		"unknown id, sorted by it": {"time,car,x,y\n" + strings.Join(byCar, ""), "car is taken for the entity"},
		"id of the match":          {logOf("id,time,car,x,y\n", func(s spot) string { return "77," + plainRow(s) }), "car is taken for the entity"},
		"id within a team": {logOf("time,team,id,x,y\n", func(s spot) string {
			return fmt.Sprintf("%.2f,%c,%d,%.3f,%.3f\n", s.t, 'a'+s.car/3, (s.car-1)%2, s.x, s.y)
		}), "team and id together"},
		"row numbers":    {logOf("id,time,player,x,y\n", func(s spot) string { return fmt.Sprint(s.row, ",", plainRow(s)) }), "number the rows"},
		"ids of events":  {logOf("uuid,time,car,x,y\n", func(s spot) string { return fmt.Sprintf("e%x,%s", s.row*7919, plainRow(s)) }), "number the rows"},
		"two runs":       {cars + secondRun, "line 122: time goes back"},
		"two with heads": {cars + "time,id,x,y\n" + secondRun, "line 123: time goes back"},
		"sorted by id":   {"time,id,x,y\n" + strings.Join(byCar, ""), ""},
		"microseconds":   {logOf("time,id,x,y\n", func(s spot) string { s.t *= 1e6; return plainRow(s) }), "microseconds"},
		"radians": {logOf("time,id,x,y,heading\n", row("%.2f,%d,%.3f,%.3f,%.6f\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y, s.heading} })),
			"heading is read as radians"},
		"wide":             {byFrame("time,ball_x,ball_y,p1_x,p1_y,p2_x,p2_y\n", "%.2f,", "%.3[2]f,%.3f", ""), ""},
		"wide, axis first": {byFrame("t,x1,y1,x2,y2,x3,y3\n", "%.2f,", "%.3[2]f,%.3f", ""), ""},
		"wide, vectors":    {byFrame("t,aPos,bPos,cPos\n", "%.2f,", "(%.3[2]f, %.3f)", ""), ""},
		"keyed":            {byFrame("", `{"t":%.2f,"cars":{`, `"%d":{"pos":{"x":%.3f,"y":%.3f}}`, "}}"), ""},
		"keyed vectors":    {byFrame("", `{"t":%.2f,"cars":{`, `"%d":[%.3f,%.3f]`, "}}"), ""},
		"keyed at the top": {byFrame("", `{"head":{"t":%.2f},`, `"car%d":{"x":%.3f,"y":%.3f}`, "}"), ""},
		"pairs":            {logOf("", row("[12:00:%06.3f] INFO move id=%d x=%.3f y=%.3f\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y} })), ""},
		"pairs, commas":    {logOf("", row("t=%.2f, name=\"car %d\", pos=(%.3f, %.3f)\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y} })), ""},
		"pairs, Unreal's":  {logOf("", row("LogTemp: time=%.2f actor=%d loc=X=%.3f Y=%.3f\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y} })), ""},
		"pairs, Unreal's stamp": {logOf("", func(s spot) string {
			return fmt.Sprintf("[2024.01.31-12.00.%02d:%03d][%3d]LogTemp: Actor=%d X=%.3f Y=%.3f\n", s.frame/20, s.frame%20*50, s.frame, s.car, s.x, s.y)
		}), ""},
		"pairs, colons":    {logOf("", row("INFO: { t: %.2f, id: 'c%d', x: %.3f, y: %.3f }\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y} })), ""},
		"pairs, labelled":  {logOf("", row("[%.2f] car%d x=%.3f y=%.3f\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y} })), "is taken for the entity"},
		"long preamble":    {strings.Repeat("setting,1\n", 5000) + cars, ""},
		"tables above":     {"sensor,low,high,unit\nheat,3,33,m\n\nk,a,b,c\n1,2,3,4\n" + cars, ""},
		"header below":     {strings.Replace(logOf("", plainRow), "1.00,1,", "time,id,x,y\n1.00,1,", 1), "above the header on line 61"},
		"gzip":             {gzipped(cars), ""},
		"zstd":             {string(zstandard.EncodeAll([]byte(cars), nil)), ""},
		"no last line end": {strings.TrimSpace(cars), ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, want := read(t, c.text), cars
			if name == "radians" {
				want = logOf("time,id,x,y,heading\n", row("%.2f,%d,%.3f,%.3f,%.6f\n", func(s spot) []any { return []any{s.t, s.car, s.x, s.y, s.heading * 180 / math.Pi} }))
			}
			sameMotion(t, s, read(t, want))
			if expectNote(t, s, c.note); c.note == "" && len(s.Info().Notes) > 0 || !scenes.IsTrace([]byte(c.text)) {
				t.Errorf("notes %q, IsTrace %v", s.Info().Notes, scenes.IsTrace([]byte(c.text)))
			}
		})
	}
}

func TestALineCutAnywhereIsWholeOrLeftOut(t *testing.T) {
	for _, format := range []string{
		"%.2f,%d,%.3f,%.3f\n", "%.2f,%d,%.4e,%.4e\n", "%.2f,%d,(%.3f, %.3f)\n", "t=%.2f id=%d x=%.3f y=%.3f\n", `{"t":%.2f,"id":%d,"x":%.3f,"y":%.3f}` + "\n",
	} {
		text := logOf("time,id,x,y\n", row(format, func(s spot) []any { return []any{s.t, s.car, s.x, s.y} }))
		if !strings.HasPrefix(format, "%") {
			text = strings.TrimPrefix(text, "time,id,x,y\n")
		}
		start := strings.LastIndex(text[:len(text)-1], "\n") + 1
		without := read(t, text[:start])
		for end := start + 1; end < len(text)-1; end++ {
			t.Run(text[start:end], func(t *testing.T) {
				s := read(t, text[:end])
				sameMotion(t, s, without)
				expectNote(t, s, "skipped line")
			})
		}
	}
}

func TestALeapInACutLineIsNoTeleport(t *testing.T) {
	const text = "t,x,y\n0,1,38.25\n1,2,38.5\n2,3,38.75\n3,4,39\n4,5,"
	expectNote(t, read(t, text+"3"), "line 6: the file ends in the middle")
	for _, whole := range []string{"39.5", "3.25"} {
		if info := read(t, text+whole).Info(); info.Frames != 5 || info.Notes != nil {
			t.Errorf("ending in %s: %d frames, notes %q", whole, info.Frames, info.Notes)
		}
	}
}

func TestUnexplainedLeapsGetAWarning(t *testing.T) {
	s := read(t, logOf("t,x,y\n", row("%.4f,%.3f,%.3f\n", func(s spot) []any { return []any{float64(s.row) / 60, s.x, s.y} })))
	expectNote(t, s, "--map id=COLUMN")
	expectNote(t, read(t, "t,car,x,y\n0,a,0,0\n1,a,1,0\n2,a,2,0\n3,b,50,0\n4,b,51,0\n"), "--map id=car")
	s = read(t, logOf(cars, func(s spot) string { s.car += 10; return plainRow(s) }))
	expectNote(t, s, "line 122: time goes back, with other entities")
}

// No check of a reading may fire on motion that is read rightly.
func TestEverySceneIsReadBackWithoutDoubt(t *testing.T) {
	for _, scene := range scenes.List() {
		for _, entities := range []int{1, 4} {
			source, err := scenes.New(scene.Name, scenes.Options{Entities: entities, FPS: 10, Duration: 30 * time.Second})
			if err != nil {
				t.Fatal(err)
			}
			var text strings.Builder
			text.WriteString("time,id,x,y,z,heading,health,animation\n")
			eachLive(source, func(frame, e int, v []float64) {
				fmt.Fprintf(&text, "%.1f,%d,%.3f,%.3f,%.3f,%.2f,%g,%g\n", source.Time(frame), e, v[0], v[1], v[2], v[scenes.Heading], v[scenes.FirstExtra], v[scenes.FirstExtra+1])
			})
			if info := readWith(t, text.String(), scenes.TraceOptions{Ground: "xy"}).Info(); info.Entities != entities || info.Notes != nil {
				t.Errorf("%s: %d entities of %d, notes %q", scene.Name, info.Entities, entities, info.Notes)
			}
		}
	}
}

func TestUnitsCanBeChosen(t *testing.T) {
	const text = "t,x,y,heading\n0,0,0,0.5\n4,1,0,1.5\n"
	expect(t, read(t, text), "0: 0[28.64789] | 0.004: 0[85.943669]", scenes.Heading)
	s := readWith(t, text, scenes.TraceOptions{Columns: map[string]string{"time_s": "t", "heading_deg": "heading"}})
	expect(t, s, "0: 0[0.5] | 4: 0[1.5]", scenes.Heading)
	expect(t, read(t, "t,x,y,Heading (rad)\n0,0,0,7\n"), "0: 0[41.070457]", scenes.Heading)
}

// The values are those of Unity's Quaternion.Euler(30, 60, 0) and of ROS's roll, pitch and yaw.
func TestEulerAnglesFollowTheUpAxis(t *testing.T) {
	q := []scenes.Column{scenes.QX, scenes.QY, scenes.QZ, scenes.QW}
	const unity = "t,x,z,rotation\n0,0,0,(30, 60, 0)\n"
	expect(t, readWith(t, unity, scenes.TraceOptions{Ground: "xz"}), "0: 0[0.224144 0.482963 -0.12941 0.836516]", q...)
	s := read(t, "t,x,y,roll,pitch,yaw\n0,0,0,0,30,60\n")
	expect(t, s, "0: 0[-0.12941 0.224144 0.482963 0.836516]", q...)
	expectNote(t, s, "euler_deg=ORDER")
	expect(t, readWith(t, unity, scenes.TraceOptions{Columns: map[string]string{"euler": "xyz"}}), "0: 0[0.224144 0.482963 0.12941 0.836516]", q...)
}

func TestDurationKeepsTheStart(t *testing.T) {
	first := read(t, strings.Join(strings.SplitAfter(cars, "\n")[:31], ""))
	sameMotion(t, readWith(t, cars+"5,9,1,1\n", scenes.TraceOptions{Duration: time.Second / 2}), first)
	ticks := logOf("tick,id,x,y\n", func(s spot) string { s.t = float64(3 * s.frame); return plainRow(s) })
	sameMotion(t, readWith(t, ticks, scenes.TraceOptions{Duration: time.Second, Rate: 10}), first)
	sameMotion(t, readWith(t, ticks, scenes.TraceOptions{Duration: time.Second / 2, FPS: 60}), first)
}

func TestDecodedEntitiesAreATrace(t *testing.T) {
	const text = `n,time,src,dst,id,x,y,z,removed
1,10,s:1,a:2,Ab,1,2,,0
2,10.001,s:1,a:2,007,5,6,,0
3,10.002,s:1,b:3,Ab,9,9,,0
4,10.1,s:1,a:2,Ab,2,2,,0
5,10.2,s:1,a:2,Ab,,2,,0
6,10.3,s:1,a:2,Ab,4,2,,0
6,10.3,s:1,a:2,007,,,,1
`
	s := read(t, text)
	expect(t, s, "0: 007[5 6] Ab[1 2] | 0.1: 007[5 6] Ab[2 2] | 0.2: 007[5 6] | 0.3: Ab*[4 2]", scenes.X, scenes.Y)
	expectNote(t, s, "s:1 → a:2, which has the most motion; --map dst=")
	expectNote(t, s, "line 6: a blank is a value that the capture left unresolved")
	expect(t, readWith(t, text, scenes.TraceOptions{Columns: map[string]string{"dst": "3"}}), "0: Ab[9]", scenes.X)
}

// Frames are found from checkpoints, so they are held to a plain table of who is where.
func TestShortLivesShowOnTheirOwnFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	r, now, want := scenes.Recording{Changes: true, Numbered: true}, map[string]float64{}, []string{}
	for frame := range 300 {
		r.Tick(float64(frame))
		for range random.IntN(4) {
			id := fmt.Sprint(100 + frame/4 + random.IntN(9))
			if _, live := now[id]; live && random.IntN(2) == 0 {
				r.Remove(float64(frame), id)
				delete(now, id)
			} else {
				now[id] = random.Float64()
				r.Add(float64(frame), id, "x", now[id])
			}
		}
		want = append(want, fmt.Sprint(now))
	}
	s, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	state := scenes.NewState(s.Info().Entities, 0)
	for _, frame := range random.Perm(len(want)) {
		scenes.Only(s, scenes.X).Frame(frame, state)
		got := map[string]float64{}
		for e, live := range state.Live {
			if live {
				got[s.Info().IDs[e]] = state.Columns[scenes.X][e]
			}
		}
		if fmt.Sprint(got) != want[frame] {
			t.Fatalf("frame %d: got %v, want %v", frame, got, want[frame])
		}
	}
}

func TestEachCaseOfTheCorpusReadsAsItsCleanTwin(t *testing.T) {
	inputs, _ := filepath.Glob(filepath.Join(prereq.Corpus(t, "cases/traces"), "*", "input.*"))
	for _, path := range inputs {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			input, _ := os.ReadFile(path)
			clean, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "clean.csv"))
			twin := read(t, string(clean))
			if notes := twin.Info().Notes; notes != nil || !scenes.IsTrace(input[:min(len(input), 64<<10)]) {
				t.Errorf("the twin has the notes %q, or the input is no trace", notes)
			}
			s, err := scenes.ReadTrace(bytes.NewReader(input), scenes.TraceOptions{})
			if filepath.Ext(path) == ".xlsx" && strings.Contains(fmt.Sprint(err), "spreadsheet; save it as CSV") {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			sameMotion(t, s, twin)
		})
	}
}
