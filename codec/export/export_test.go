package export

import (
	"bytes"
	"flag"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bitlens/assets"
	"bitlens/codec/schema"
)

var update = flag.Bool("update", false, "rewrite the exported Go that the benchmark runs")

func preset(t testing.TB, name string) *schema.Schema {
	t.Helper()
	text, ok := assets.Preset(name)
	if !ok {
		t.Fatalf("no preset %s", name)
	}
	return parse(t, string(text))
}

func generate(t testing.TB, s *schema.Schema, lang string) string {
	t.Helper()
	source, err := Generate(s, lang, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestTheBenchmarkRunsWhatIsExportedToday(t *testing.T) {
	const path = "internal/snapshot/snapshot.go"
	source := generate(t, preset(t, "snapshot"), "go")
	if *update {
		if err := os.WriteFile(path, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if kept, err := os.ReadFile(path); err != nil || string(bytes.ReplaceAll(kept, []byte("\r"), nil)) != source {
		t.Errorf("%s is stale (%v); run this test with -update", path, err)
	}
}

func TestAFileHoldsOnlyWhatItsSchemaNeeds(t *testing.T) {
	unneeded := regexp.MustCompile(`(?i)history|leb128|rotation|utf8|decimal|angle|optional|changes`)
	for _, lang := range Languages() {
		if word := unneeded.FindString(generate(t, preset(t, "snapshot"), lang)); word != "" {
			t.Errorf("snapshot in %s has %q", lang, word)
		}
	}
}

func TestCommentsGiveRangeStepAndWorstError(t *testing.T) {
	for _, lang := range Languages() { // 2000/4095, and half of that
		if !strings.Contains(generate(t, preset(t, "snapshot"), lang), "-1000 to 1000, step 0.4884, worst error 0.2442") {
			t.Errorf("%s does not describe x", lang)
		}
	}
}

func TestTypeScriptNeedsNoBigIntForNarrowFields(t *testing.T) {
	t.Parallel()
	w, args := newProject(t), strings.Fields("--strict --noEmit --noUnusedLocals --skipLibCheck --lib es2015 --target es2015")
	for _, name := range []string{"delta", "shooter", "snapshot", "transform", "velocity-polar", "rtp"} {
		source := string(w.export(name+".ts", preset(t, name), "ts", Options{}))
		if strings.Contains(strings.ToLower(source), "bigint") {
			t.Errorf("%s uses bigint", name)
		}
		args = append(args, name+".ts")
	}
	w.tsc(args...)
}

func TestWhatCannotBeExportedIsRefusedByName(t *testing.T) {
	fallible := parse(t, `fields: [{name: seq, type: uint, bits: 8}, {name: by, type: uint, bits: 8},
  {name: x, type: uint, bits: 8, relative: {baseline: seq / by, bits: 4}}]`)
	snapshot := preset(t, "snapshot")
	for _, c := range []struct {
		s          *schema.Schema
		lang, want string
		options    Options
	}{
		{fallible, "ts", "x: its baseline, seq / by, may divide by zero", Options{}},
		{preset(t, "socketio"), "lua", "cannot be exported to lua", Options{}},
		{parse(t, "fields: [{name: a, type: float}, {name: b, type: computed, value: a * 2}]"), "go", "b: the expression a * 2 cannot", Options{}},
		{parse(t, "fields: [{name: a, type: varint, signed: true, relative: {baseline: last}}]"), "cpp", "a: the expression last cannot", Options{}},
		{parse(t, "fields: [{name: a, type: json}, {name: b, type: bool}]"), "cs", "a: a size that only the bytes themselves tell", Options{}},
		{snapshot, "lua", "a dissector has no sender", Options{Replication: true}},
		{preset(t, "rtp"), "go", "a layout with no list of records that hold motion", Options{Replication: true}},
		{preset(t, "transform"), "go", "entities: a record without an id", Options{Replication: true}},
		{parse(t, "fields: [{name: all, repeat: end, fields: [{name: id, type: uint, bits: 8}, {name: x, type: float, optional: true}]}]"),
			"ts", "all: a layout that needs acknowledgements and has no seq", Options{Replication: true}},
		{snapshot, "rust", `no language "rust"; use one of go, ts, cs, cpp, lua`, Options{}},
		{snapshot, "lua", "the port is 65536", Options{Port: 65536}},
		{snapshot, "go", `"a; b" cannot name a package`, Options{Package: "a; b"}},
		{snapshot, "go", `"func" cannot name a package`, Options{Package: "func"}},
		{snapshot, "cs", `"Game..Net" cannot name a package`, Options{Package: "Game..Net"}},
	} {
		if _, err := Generate(c.s, c.lang, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAStepWithNoCodeIsRefusedByName(t *testing.T) {
	for want, spoil := range map[string]func(*schema.Step){
		"x: the step":       func(s *schema.Step) { s.Op = 200 },
		"x: the expression": func(s *schema.Step) { s.Expr.Op = "**" },
		"x: this kind of":   func(s *schema.Step) { s.Field.Holds = schema.Reals },
	} {
		s := parse(t, "fields: [{name: x, type: computed, value: 1 + 2}]")
		spoil(s.Program().Body[0])
		for _, lang := range Languages() {
			if _, err := Generate(s, lang, Options{}); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", lang, err, want)
			}
		}
	}
}

func TestAnyNameGivesASafeFileName(t *testing.T) {
	for name, want := range map[string]string{
		"velocity-split": "velocitysplit.go velocity_split.ts VelocitySplit.cs velocity_split.h velocity_split.lua",
		"../my_test":     "mytest.go my_test.ts MyTest.cs my_test.h my_test.lua",
		"Größe 2":        "grou00dfe2.go gro_u00df_e_2.ts GroU00dfE2.cs gro_u00df_e_2.h gro_u00df_e_2.lua",
		"":               "protocol.go protocol.ts Protocol.cs protocol.h protocol.lua",
	} {
		var got []string
		for _, lang := range Languages() {
			got = append(got, FileName(&schema.Schema{Name: name}, lang))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

// FuzzText puts text wherever a schema can hold it. With strings, comments and
// names taken out, the code must be what it is for plain text.
func FuzzText(f *testing.F) {
	for _, text := range []string{"*/ throw 1 /*", `\" --]] os.exit()`, "a\nb\u2028c", "$TYPES #1 $2", "class", "位置", `\`} {
		f.Add(text, text)
	}
	const layout = `{name: %[1]q, about: %[2]q, fields: [{name: k, type: uint, bits: 2, enum: [%[1]q]},
  {name: %[1]q, switch: k, cases: [{value: 0, fields: [{name: %[1]q, type: angle, bits: 8, optional: true}]}]}]}`
	tokens := regexp.MustCompile(`"(\\.|[^"\\\n])*"|/\*(?s:.*?)\*/|//[^\n\r\x{85}\x{2028}\x{2029}]*|-- [^\n\r]*|\w+|\s+`)
	skeleton := func(source string) string { return tokens.ReplaceAllString(source, "") }
	plain, want := parse(f, fmt.Sprintf(layout, "a", "a")), map[string]string{}
	for _, lang := range Languages() {
		want[lang] = skeleton(generate(f, plain, lang))
	}
	f.Fuzz(func(t *testing.T, name, about string) {
		s, err := schema.Parse("fuzz.yaml", fmt.Appendf(nil, layout, name, about))
		if err != nil || len(s.Fields) != 3 || slices.ContainsFunc(s.Fields, func(f *schema.Field) bool { return f.Role != "" }) {
			return
		}
		for _, lang := range Languages() {
			if source := generate(t, s, lang); skeleton(source) != want[lang] {
				t.Errorf("the text became code in %s:\n%s", lang, source)
			}
		}
	})
}

func FuzzSchema(f *testing.F) {
	for _, name := range assets.Presets() {
		text, _ := assets.Preset(name)
		f.Add(text)
	}
	f.Add([]byte(randomTangle(1)))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := schema.Parse("fuzz.yaml", text)
		if err != nil {
			return
		}
		for _, lang := range Languages() {
			source, err := Generate(s, lang, Options{Replication: lang != "lua" && len(text)%2 == 0})
			if err == nil && lang == "go" {
				_, err = parser.ParseFile(token.NewFileSet(), "", source, 0)
			}
			if err != nil && !strings.Contains(err.Error(), "cannot be exported") {
				t.Error(lang, err)
			}
		}
	})
}

func TestES2015HoldsAVarintInANumber(t *testing.T) {
	t.Parallel()
	w, s := newProject(t), parse(t, `fields: [{name: a, type: varint}, {name: b, type: varint, dialect: mirror},
  {name: c, type: varint, signed: true}, {name: d, type: varint, dialect: mirror, signed: true}, {name: e, type: varint, dialect: teeworlds},
  {name: n, type: varint}, {name: text, type: string, size: n - 1, if: n}]`)
	if source := w.export("short.ts", s, "ts", Options{ES2015: true}); strings.Contains(strings.ToLower(string(source)), "bigint") {
		t.Error("it uses bigint")
	}
	w.tsc(strings.Fields("short.ts --strict --noUncheckedIndexedAccess --skipLibCheck --lib es2015 --target es2015 --module commonjs")...)
	script, want := `const { encode, decode } = require("./short.js");`, ""
	for _, v := range []int64{0, 63, 64, 240, 241, 2287, 2288, 67823, 67824, 1 << 32, 1<<51 - 1, 1 << 52} {
		var p schema.Packet
		values := fmt.Sprintf(`{"a":%d,"b":%[1]d,"c":%d,"d":%[1]d,"e":%[2]d,"n":3,"text":"hi"}`, v, -v-1)
		_, err := p.ReadJSON(s, []byte(values))
		data, err2 := s.Encode(&p, nil)
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		script += fmt.Sprintf(`for (const run of [() => Buffer.from(encode(%s)).toString("hex"), () => JSON.stringify(decode(Buffer.from("%x", "hex")))])
			try { console.log(run()); } catch (e) { console.log(e.name); }`, values, data)
		want += choose(v < 1<<52, fmt.Sprintf("%x\n%s\n", data, values), "PacketError\nPacketError\n")
	}
	if got := w.run(script, "node", "-"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

const allocationProgram = `using System; using Game;
static class Program { static void Main() {
  var sent = new Packet(); var got = new Packet(); var buffer = new byte[1200];
  for (byte id = 0; id < 64; id++) sent.Entities.Add(new Entity { Id = id, X = id, Name = null, Pose = new Pose(), Key = new byte[2] });
  History to = new History(), from = new History();
  long before = 0;
  for (int i = 0; i < 200; i++) {
    if (i == 100) before = GC.GetAllocatedBytesForCurrentThread();
    sent.Seq++; sent.Entities[i % 64].X++;
    Codec.DecodeInto(new ArraySegment<byte>(buffer, 3, Codec.EncodeInto(sent, buffer, 3, to)), got, from);
    to.Forget(sent.Seq - 4); from.Forget(sent.Seq - 4);
  }
  long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
  Console.WriteLine(allocated + " " + got.Entities[63].X + " " + got.Entities[63].Pose.Rotation[3].ToString("F2"));
  try { Codec.EncodeInto(sent, buffer, 1100, to); } catch (PacketException e) { Console.WriteLine(e.Message); }
} }`

func TestCSharpAllocatesNothingOnceWarm(t *testing.T) {
	t.Parallel()
	w := newProject(t)
	w.export("Packet.cs", parse(t, `fields: [{name: seq, type: uint, bits: 16}, {name: length, type: uint, bits: 16}, {name: title, size: length, fields: [{name: speed, type: float}]},
  {name: entities, repeat: end, fields: [{name: id, type: uint, bits: 8}, {name: x, type: uint, bits: 8, relative: {baseline: seq - 1, bits: 3, flag: true}},
    {name: name, type: string, terminator: 0, optional: true}, {name: key, type: bytes, size: 2}, {name: pose, optional: true, fields: [{name: rotation, type: quaternion}]}]}]`),
		"cs", Options{Package: "Game"})
	w.write("Main.cs", []byte(allocationProgram))
	w.run("", "mcs", "-langversion:4", "-warnaserror", "-out:main.exe", "Main.cs", "Packet.cs")
	if got := w.run("", "mono", "main.exe"); !strings.HasPrefix(got, "0 66 1.00\n") || !strings.Contains(got, "and the buffer has 100") {
		t.Errorf("got %s", got)
	}
}
