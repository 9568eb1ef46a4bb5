package scenes_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"bitlens/assets/prereq"
	"bitlens/scenes"
)

const cleanTrace = `time,id,x,y,hp
0,2,1.5,-2.25,90
0,10,1000.125,4,80
0.5,2,2.5,-2,90
0.5,10,1001,5.5,70
`

func read(t testing.TB, text string) scenes.Source {
	t.Helper()
	return readWith(t, text, scenes.TraceOptions{})
}

func readWith(t testing.TB, text string, o scenes.TraceOptions) scenes.Source {
	t.Helper()
	s, err := scenes.ReadTrace(strings.NewReader(text), o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// describe lists some columns of the live entities, frame by frame. A star
// marks a teleport.
func describe(s scenes.Source, columns ...scenes.Column) string {
	var frames []string
	for frame := range s.Info().Frames {
		text, state := fmt.Sprintf("%g:", s.Time(frame)), frameOf(s, frame)
		for e, id := range s.Info().IDs {
			var values []float64
			for _, c := range columns {
				values = append(values, math.Round(state.Columns[c][e]*1e6)/1e6+0)
			}
			if state.Jumped[e] {
				id += "*"
			}
			if state.Live[e] {
				text += fmt.Sprintf(" %s%v", id, values)
			}
		}
		frames = append(frames, text)
	}
	return strings.Join(frames, " | ")
}

func expect(t *testing.T, s scenes.Source, want string, columns ...scenes.Column) {
	t.Helper()
	if got := describe(s, columns...); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func expectNote(t *testing.T, s scenes.Source, want string) {
	t.Helper()
	if notes := strings.Join(s.Info().Notes, "\n"); !strings.Contains(notes, want) {
		t.Errorf("the notes lack %q: %s", want, notes)
	}
}

func ordinaryTraces() map[string]string {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTrace) }
	rows := func(header, format string) string {
		for _, row := range strings.Fields(cleanTrace)[1:] {
			c := strings.Split(row, ",")
			header += fmt.Sprintf("\n"+format, c[0], c[1], c[2], c[3], c[4])
		}
		return header
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanTrace)
	return map[string]string{
		"clean":             cleanTrace,
		"BOM and CRLF":      "\ufeff" + swap("\n", "\r\n"),
		"UTF-16":            utf16,
		"tabs":              swap(",", "\t"),
		"aligned":           swap(",", "   "),
		"decimal commas":    swap(",", ";", ".", ","),
		"thousands":         swap(",", ";", "1000.125", "1.000,125", "1001", "1.001", ".", ","),
		"title and total":   "Position x, y by time\n\n" + cleanTrace + "Total,,2005.125,5.25,330\n",
		"log lines":         swap("0.5,2,", "Loaded level \"a, b\n12 players joined\nINFO spawned at 3, 4, 5, 6, 7\ntime,id,x,y,hp\n0.5,2,"),
		"Unity's log":       rows("Initialize engine version: 2022.3.1f1 (abc)\ntime,id,x,y,hp", "%s,%s,%s,%s,%s\nUnityEngine.Debug:Log (object)\nTracer:Write (int,single,single,single,int) (at Assets/Tracer.cs:12)\n"),
		"browser console":   rows("", `tracer.ts:12 {"t":%s,"id":%s,"x":%s,"y":%s,"hp":%s}`),
		"cut short":         cleanTrace + "1,2,3.",
		"names and units":   swap("time,id,x,y,hp", "# T [s],Entity,Pos_X (m),position.y,HP"),
		"milliseconds":      swap("time", "timeMs", "\n0,", "\n7000,", "\n0.5,", "\n7500,"),
		"unix time":         swap("\n0,", "\n1700000000100,", "\n0.5,", "\n1700000000600,"),
		"time of day":       swap("\n0,", "\n23:59:59.75,", "\n0.5,", "\n00:00:00.25,"),
		"ids with a point":  swap(",2,", ",2.0,"),
		"quoted, with text": rows("time,id,x,y,hp,chat", "%q,%q,%q,%q,%q,\"one, \"\"two\"\"\nthree\""),
		"vector":            rows("time,id,position,hp", "%s,%s,(%s, %s),%s"),
		"vector over axes":  rows("time,id,x,y,hp", "%s,%s,(%s, %s),%s"),
		"vector and commas": strings.ReplaceAll(rows("time;id;pos;hp", "%s;%s;(%s, %s);%s"), ".", ","),
		"logger's prefix":   rows("[12:00:01] INFO: time,id,x,y,hp", "[12:00:01] INFO: %s,%s,%s,%s,%s"),
		"JSON":              rows(`{"level":"dust"}`, `{"t":%s,"id":%s,"x":%s,"y":%s,"hp":%s}`),
		"nested JSON":       rows("starting", `log: {"Time":%s,"id":"%s","body":{"pos":[%s,%s],"hp":%s}}`),
		"JSON records":      rows("", `{"time":%s,"players":[{"id":%s,"position":{"x":%s,"y":%s},"hp":%s}]}`),
	}
}

func TestOrdinaryFilesReadLikeACleanOne(t *testing.T) {
	for name, text := range ordinaryTraces() {
		t.Run(name, func(t *testing.T) {
			s := read(t, text)
			if !slices.Equal(s.Info().Extra, []string{"hp"}) || !scenes.IsTrace([]byte(text)) {
				t.Fatalf("extras %q, IsTrace %v", s.Info().Extra, scenes.IsTrace([]byte(text)))
			}
			expect(t, s, "0: 2[1.5 -2.25 90] 10[1000.125 4 80] | 0.5: 2[2.5 -2 90] 10[1001 5.5 70]", scenes.X, scenes.Y, scenes.FirstExtra)
		})
	}
}

func TestAFaultyTraceNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                          "found no trace",
		"t,id,east,north\n0,1,2,3\n":                "--map x=COLUMN",
		`{"t":0,"id":1,"east":2,"north":3}`:         "--map x=COLUMN",
		"zeit,id,x,y\n0,1,2,3\n":                    "--map time=COLUMN",
		"t,who,x,y\n0,1,2,3\n0,2,4,5\n":             "line 3: x is 4, but the same entity and time already have 2",
		"t,id,x,y\n0,1,2,3\n1,1,2,5,3,5\n":          "line 3 has 6 cells",
		"t,id,x,y\n0,1,2\n1,1,2,5\n":                "line 2 has 3 cells",
		"t,id,x,y\n0,1,2,3\n1,1,Infinity,3\n":       `line 3: x: "Infinity" is not a number`,
		"t,id,x,y\n0,1,2,3\n#REF!,1,2,3\n":          `line 3: t: "#REF!" is not a number`,
		"t,id,x,y\n0,1,2,3\n1,,2,3\n":               "line 3: id",
		"t\tid\tx\ty\n0\t1\t1,234\t3\n":             "line 2: x: \"1,234\" could have a decimal comma or a thousands separator",
		"t,id,a.x,b.x,y\n0,1,2,3,4\n":               `both "a.x" and "b.x" could be x`,
		"{\"t\":0,\"x\":1,\"y\":2}\n{\"t\":,}\n":    "line 2 is not one JSON object",
		"\xd0\xcf\x11\xe0\xa1\xb1":                  "spreadsheet; save it as CSV",
		"t=0 x=1 y=2\nt=1 x=1 y=2 x=3 y=4\n":        "line 2 has x twice",
		`[{"t":0,"x":1,"y":2},{"t":1,"x":1,"y":2}]`: "jq -c",
	} {
		_, err := scenes.ReadTrace(strings.NewReader(text), scenes.TraceOptions{Name: "run.csv"})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "run.csv: ") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnOversizedTraceMeetsALimit(t *testing.T) {
	repeat := func(format string, n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	for name, text := range map[string]string{
		"entities":     "t,id,x,y\n" + repeat("0,%d,1,1\n", 100_001),
		"extras":       "t,x,y" + repeat(",c%d", 300) + "\n0,0,0" + repeat(",%d", 300),
		"columns":      "t,x,y" + repeat(",c%d", 2000) + "\n0,0,0" + repeat(",%d", 2000),
		"cells":        "t,x,y" + repeat(",c%d", 997) + "\n" + repeat("%d,1,1\n", 50_001),
		"JSON columns": repeat(`{"t":0,"x":1,"y":1,"c%d":1}`+"\n", 2000),
		"nesting":      `{"t":0,"x":1,"y":1,"a":` + strings.Repeat(`{"a":`, 40) + "1" + strings.Repeat("}", 41),
		"line":         strings.Repeat("x", 17<<20),
		"magnitude":    "t,x,y\n0,1e300,1",
	} {
		if _, err := scenes.ReadTrace(strings.NewReader(text), scenes.TraceOptions{}); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOtherLinesDoNotCountTowardsTheLimitOnCells(t *testing.T) {
	text := "t,x,y" + strings.Repeat(",", 997) + "\n0,1,2\n" + strings.Repeat("loading\n", 50_001) + "1,3,4\n"
	expect(t, readWith(t, text, scenes.TraceOptions{}), "0: 0[1 2] | 1: 0[3 4]", scenes.X, scenes.Y)
}

func TestColumnsCanBeNamed(t *testing.T) {
	const text = "zeit,wer,ost,nord,ort\n0,a,1,2,(5 6)\n1,a,3,4,(7 8)\n"
	if !scenes.IsTrace([]byte(text)) {
		t.Error("a table of unknown columns is not taken for a trace")
	}
	named := func(columns map[string]string) scenes.TraceOptions { return scenes.TraceOptions{Columns: columns} }
	expect(t, readWith(t, text, named(map[string]string{"time": "Zeit", "id": "wer", "x": "ost", "y": "nord"})), "0: a[1 2] | 1: a[3 4]", scenes.X, scenes.Y)
	expect(t, readWith(t, text, named(map[string]string{"frame": "zeit", "position": "ort"})), "0: 0[5 6] | 0.05: 0[7 8]", scenes.X, scenes.Y)
	for want, o := range map[string]scenes.TraceOptions{
		"no such column": named(map[string]string{"x": "west"}),
		"no role":        named(map[string]string{"east": "x"}),
		"choose xy":      {Ground: "up"},
		"limit":          {FPS: -1},
	} {
		if _, err := scenes.ReadTrace(strings.NewReader(cleanTrace), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeOutputIsATrace(t *testing.T) {
	for form, text := range map[string]string{
		"JSON": `{"n":1,"time":4,"src":"a:1","dst":"b:2","values":{"head":{"seq":7},"entities":[{"id":1,"x":1,"y":2},{"id":2,"x":5,"y":6}]}}
{"n":2,"time":4.1,"src":"b:2","dst":"a:1","values":{"head":{"seq":0},"entities":[{"id":9,"x":0,"y":0}]}}
{"n":3,"time":4.5,"src":"a:1","dst":"b:2","values":{"head":{"seq":8},"entities":[{"id":1,"x":2}]}}
{"n":4,"time":5,"src":"a:1","dst":"b:2","values":{"head":{"seq":9},"entities":[]}}
{"n":5,"time":5.2,"src":"a:1","dst":"b:2","values":{"entities":[{"id":7,"x":99}]},"error":{"message":"short"}}
{"n":6,"time":5.5,"src":"a:1","dst":"b:2","values":{"head":{"seq":10},"entities":[{"id":2,"removed":true}]}}`,
		"CSV": `n,time,src,dst,seq,id,removed,x,y,error
1,4,a:1,b:2,7,1,,1,2,
1,4,a:1,b:2,7,2,,5,6,
2,4.1,b:2,a:1,0,9,,0,0,
3,4.5,a:1,b:2,8,1,,2,,
4,5,a:1,b:2,9,,,,,
5,5.2,a:1,b:2,,7,,99,,"needs 12 bits, 8 left"
6,5.5,a:1,b:2,10,2,true,,,`,
	} {
		t.Run(form, func(t *testing.T) {
			s := read(t, text)
			expect(t, s, "0: 1[1 2 2] 2[5 6 0] | 0.5: 1[2 2 2] 2[5 6 0] | 1: 1[2 2 2] 2[5 6 0] | 1.5: 1[2 2 0]", scenes.X, scenes.Y, scenes.VX)
			expectNote(t, s, "a:1 → b:2")
			expectNote(t, s, "failed to decode")
		})
	}
}

func TestAFieldThatIsMadeTheClockIsNoExtra(t *testing.T) {
	const text = "n,time,src,dst,tick,x,y,error\n1,0,,,70,1,2,\n2,1,,,71,2,2,\n"
	expect(t, read(t, text), "0: 0[70] | 1: 0[71]", scenes.FirstExtra)
	s := readWith(t, text, scenes.TraceOptions{Columns: map[string]string{"frame": "tick"}})
	if expect(t, s, "0: 0[1] | 0.05: 0[2]", scenes.X); s.Info().Extra != nil {
		t.Errorf("the extras are %q", s.Info().Extra)
	}
}

func TestDecodeOutputNeedsNeitherIDsNorTimes(t *testing.T) {
	for _, text := range []string{
		`{"n":1,"values":{"entities":[{"x":1,"rotation":[0,0,0.6,0.8]},{"x":5}]}}` + "\n" + `{"n":2,"values":{"entities":[{"mask":0},{"x":6}]}}`,
		"n,time,src,dst,x,rotation,error\n1,,,,1,\"[0,0,0.6,0.8]\",\n1,,,,5,,\n2,,,,,,\n2,,,,6,,\n",
	} {
		s := read(t, text)
		expect(t, s, "0: 0[1 0.6 0.8] 1[5 0 1] | 0.05: 0[1 0.6 0.8] 1[6 0 1]", scenes.X, scenes.QZ, scenes.QW)
		if !s.Info().Untimed || !scenes.IsTrace([]byte(text)) {
			t.Errorf("not an untimed trace: %s", text)
		}
	}
}

func TestAListOfRemovedIDsEndsThoseEntities(t *testing.T) {
	s := read(t, `{"n":1,"values":{"entities":[{"id":1,"x":1},{"id":2,"x":5}]}}`+"\n"+`{"n":2,"values":{"removed":[1]}}`)
	expect(t, s, "0: 1[1] 2[5] | 0.05: 2[5]", scenes.X)
}

func TestPacketsAreNotTraces(t *testing.T) {
	dumps, _ := filepath.Glob(filepath.Join(prereq.Corpus(t, "dumps"), "*.*[tx]"))
	captures, _ := filepath.Glob(filepath.Join(prereq.Corpus(t, "captures"), "*.pcap*"))
	if len(dumps) == 0 || len(captures) == 0 {
		t.Fatal("the corpus has no dumps or no captures")
	}
	for _, path := range append(dumps, captures...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if scenes.IsTrace(data[:min(len(data), 64<<10)]) {
			t.Errorf("%s is taken for a trace", filepath.Base(path))
		}
	}
}

func FuzzReadTrace(f *testing.F) {
	for _, text := range ordinaryTraces() {
		f.Add(text)
	}
	f.Add("n,time,src,dst,id,vx,removed,error\n1,,,,1,2,,\n2,,,,1,,1,\n")
	f.Add(`{"n":1,"values":{"e":[{"id":1,"speed":1,"heading":3}],"removed":[2]}}`)
	f.Add("n,time,src,dst,id,x,y,z,removed\n1,0,,,a,1,2,,0\n2,1,,,a,,2,,0\n3,2,,,a,,,,1\n")
	f.Add("t,a_x,a_y,b_x,b_y,b_hp,yaw\n0,1,2,3,4,5,6\n1,,,3,4,5,6")
	f.Add("[1.5] go id=1 pos=(1, 2) rot=X=1 Y=2 Z=3\n[2.5] go id=1 pos=(1, 3)\n")
	f.Add(`{"t":0,"e":{"a":{"x":1,"y":2},"b":[3,4]}}` + "\n" + `{"t":1,"e":{"a":{"x":2,"y":2},"b":[3,5]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		scenes.IsTrace([]byte(text))
		s, err := scenes.ReadTrace(strings.NewReader(text), scenes.TraceOptions{})
		if err != nil {
			return
		}
		if fps := s.Info().FPS; s.Time(0) != 0 || !(fps > 0) || math.IsInf(fps, 0) {
			t.Fatalf("starts at %g, at %g frames a second", s.Time(0), fps)
		}
		eachLive(s, func(frame, _ int, v []float64) {
			if sum := slices.Max(v) * 0 * slices.Min(v); math.IsNaN(sum) || s.Time(frame+1) < s.Time(frame) {
				t.Fatalf("frame %d at %g: %v", frame, s.Time(frame), v)
			}
		})
		if again := read(t, text); !reflect.DeepEqual(again.Info(), s.Info()) || describe(again, scenes.X, scenes.Heading) != describe(s, scenes.X, scenes.Heading) {
			t.Fatal("a second reading differs")
		}
	})
}

func TestIDsInACodePageStayDistinct(t *testing.T) {
	for _, text := range []string{
		"time,id,x,y\n0,Ren\xe9,1,2\n0,Ren\xe8,3,4\n",
		"{\"t\":0,\"id\":\"Ren\xe9\",\"x\":1,\"y\":2}\n{\"t\":0,\"id\":\"Ren\xe8\",\"x\":3,\"y\":4}\n",
	} {
		if ids := read(t, text).Info().IDs; len(ids) != 2 || ids[0] == ids[1] {
			t.Errorf("%q has the ids %q", text, ids)
		}
	}
}

func TestMicrosecondsInACodePageAreNotTakenForSeconds(t *testing.T) {
	for _, micro := range []string{"µ", "\xb5"} {
		if end := read(t, "time ("+micro+"s),id,x,y\n0,1,1,2\n500,1,3,4\n").Time(1); end != 0.0005 {
			t.Errorf("with %q the trace lasts %v s", micro, end)
		}
	}
}

func TestUTF16WithoutAMarkIsRefusedByName(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text, _ := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(cleanTrace)
		if _, err := scenes.ReadTrace(strings.NewReader(text), scenes.TraceOptions{}); !strings.Contains(fmt.Sprint(err), "UTF-16 without a byte order mark") {
			t.Errorf("got %v", err)
		}
	}
}
