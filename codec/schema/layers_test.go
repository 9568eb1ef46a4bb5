package schema_test

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
)

// loadFiles loads game.yaml among some files.
func loadFiles(files map[string]string) (*schema.Schema, error) {
	return schema.Load("game.yaml", []byte(files["game.yaml"]), func(path string) ([]byte, error) {
		if text, ok := files[filepath.ToSlash(path)]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	})
}

func textOver(t *testing.T, transport string) *schema.Schema {
	t.Helper()
	s, err := loadFiles(map[string]string{"game.yaml": "over: under.yaml\nfields: [{name: text, type: string, size: end}]", "under.yaml": transport})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// deliver spells the top layer's messages, with ! before one that follows a
// loss and ~ before a late one. A datagram of "-" is a gap.
func deliver(s *schema.Schema, seconds float64, datagrams ...string) string {
	var got []string
	visit := func(m *schema.Message) {
		marks := map[bool]string{true: "!"}[m.Values.Context.AfterLoss] + map[bool]string{true: "~"}[m.Values.Context.Late]
		if m.Err != nil {
			got = append(got, "("+m.Err.Message+")")
		} else if m.Schema == s {
			got = append(got, marks+string(m.Data))
		}
	}
	d, _ := s.Connect(true)
	for i, data := range datagrams {
		if data != "-" {
			d.Receive(schema.Datagram{Data: []byte(data), Time: float64(i) * seconds, Gap: i > 0 && datagrams[i-1] == "-"}, visit)
		}
	}
	if d.Flush(visit); d.Incomplete > 0 {
		got = append(got, fmt.Sprint(d.Incomplete, " incomplete"))
	}
	return strings.Join(got, " ")
}

func opening(open string) string {
	return "fields: [{name: a, type: uint, bits: 8}, {name: b, type: uint, bits: 8}, {name: data, type: bytes, size: end, open: " + open + "}]"
}

func TestGatesOrderJoinAndDropRepeats(t *testing.T) {
	for _, c := range []struct {
		open      string
		seconds   float64
		datagrams string
		want      string
	}{
		{"{ordered: {number: a}}", 0, "\x01.b \x00.a \x00.a \x02.c \x01.b", "a b c"},
		{"{ordered: {number: a, channel: b}}", 0, "\x01xb \x00yA \x00xa", "A a b"},
		{"{ordered: {number: a}}", 0, "\xfe.a \x00.c \xff.b", "!a b c"},
		{"{ordered: {number: a}}", 0, "\x00.a \x02.c", "a !c"},
		{"{ordered: {number: a}}", 1.5, "\x00.a \x02.c \x03.d \x04.e \x01.b", "a !c d e ~b"},
		{"{ordered: {number: a, if: b}}", 0, "\x01\x01b \x09\x00u \x00\x01a", "u a b"},
		{"{once: {number: a}}", 0, "\x01.b \x00.a \x01.b", "b a"},
		{"{sequenced: {number: a}}", 0, "\x01.b \x00.a \x01.b \x02.c", "b ~a c"},
		{"{join: {index: a, count: b}}", 0, "\x01\x02b \x01\x02b \x00\x02a \x00\x02a \x00\x00c", "ab c"},
		{"{join: {index: a, count: b}}", 0, "\x01\x02b", "1 incomplete"},
		{"{join: {index: a, count: b}}", 0, "\x02\x02b", "(join: it is fragment 2 of 2; they count from 0, up to the limit of 65536)"},
		{"{ordered: {number: a}, join: {last: b}}", 0, "\x01\x01b \x00\x00a \x02\x01c", "ab c"},
		{"{ordered: {number: a}, join: {last: b}}", 0, "\x01\x01b \x02\x01c", "!c 1 incomplete"},
	} {
		if got := deliver(textOver(t, opening(c.open)), c.seconds, strings.Split(c.datagrams, " ")...); got != c.want {
			t.Errorf("%s on %q gives %q, want %q", c.open, c.datagrams, got, c.want)
		}
	}
}

func TestAnyOrderOfPiecesGivesTheSameMessages(t *testing.T) {
	s, rng := textOver(t, opening("{ordered: {number: a}, join: {last: b}}")), rand.New(rand.NewPCG(1, 2))
	var pieces []string
	for i := range 700 { // the number wraps twice
		pieces = append(pieces, string([]byte{byte(i), byte(min(1, rng.IntN(3)+i/699)), 'a' + byte(i%26)}))
	}
	want := deliver(s, 0, pieces...)
	for block := range slices.Chunk(pieces, 30) {
		rng.Shuffle(len(block), func(i, j int) { block[i], block[j] = block[j], block[i] })
	}
	for i := len(pieces) - 1; i > 10; i -= 7 {
		pieces = slices.Insert(pieces, i, pieces[i-10])
	}
	if got := deliver(s, 0, pieces...); got != want || len(want) < 700 {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func deflated(text string) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func TestAMethodIsFoundByTryingAndCanBePinned(t *testing.T) {
	s := textOver(t, "variables: {method: [zstd, zlib]}\n"+opening("{decompress: {method: method, limit: 9}}"))
	if got := deliver(s, 0, ".."+deflated("hello"), ".."+deflated("far too long")); !strings.HasPrefix(got, "hello (decompress: ") || !strings.Contains(got, "limit") {
		t.Error(got)
	}
	pinned, err := s.Apply(schema.Edit{Path: "method", Value: "zstd"})
	if got := deliver(pinned, 0, ".."+deflated("hello")); err != nil || !strings.Contains(got, "zstd") {
		t.Error(got, err)
	}
	if _, err := s.Apply(schema.Edit{Path: "method", Value: "zip"}); err == nil || !strings.Contains(err.Error(), "one of zstd, zlib") {
		t.Error(err)
	}
}

func TestAMethodIsFoundAtTheFirstCompressedDatagramHoweverLate(t *testing.T) {
	s := textOver(t, "variables: {method: [zstd, zlib]}\n"+opening("{decompress: {if: a, method: method}}"))
	datagrams := append(slices.Repeat([]string{"\x00.a"}, 100), "\x01."+deflated("hello"), "\x00.b")
	if got := deliver(s, 0, datagrams...); got != strings.Repeat("a ", 100)+"hello b" {
		t.Error(got)
	}
}

func TestATrialThatStaysTiedAllocatesNothing(t *testing.T) {
	d, _ := parse(t, "over: litenetlib\nfields: [{name: a, type: uint, bits: 8}]").Connect(true)
	unreliable, messages := schema.Datagram{Data: []byte{0, 7}}, 0
	visit := func(*schema.Message) { messages++ }
	if n := testing.AllocsPerRun(199, func() { d.Receive(unreliable, visit) }); n != 0 || messages != 400 {
		t.Errorf("%g allocations a datagram, and %d messages", n, messages)
	}
}

func TestAStreamIsCutWhereverItsSegmentsEnd(t *testing.T) {
	s := textOver(t, "stream: true\nfields: [{name: size, type: varint}, {name: data, type: bytes, size: size, open: true}]")
	const whole = "\x03abc\x01d\x04efgh"
	for size := 1; size <= len(whole); size++ {
		var segments []string
		for segment := range slices.Chunk([]byte(whole), size) {
			segments = append(segments, string(segment))
		}
		if got := deliver(s, 0, segments...); got != "abc d efgh" {
			t.Errorf("segments of %d bytes give %q", size, got)
		}
	}
	const want = "a (needs 3 bytes, 1 left) (these bytes follow a gap or a fault, and no message is known to start in them) !yz"
	if got := deliver(s, 0, "\x01a\x03b", "-", "dx", "\x02yz"); got != want {
		t.Error(got)
	}
	lines := parse(t, "stream: true\nfields: [{name: line, type: json}]")
	if got := deliver(lines, 0, `{"a":`, "1}\n[2", "]\n"); got != "{\"a\":1}\n [2]\n" {
		t.Errorf("%q", got)
	}
}

func TestAMessageKnowsItsSurroundings(t *testing.T) {
	s, err := loadFiles(map[string]string{
		"under.yaml": opening("{ordered: {number: a}}"),
		"game.yaml": `
over: under.yaml
variables: {state: 1}
fields:
  - {name: before, type: computed, value: state * 100 + over.b * 10 + from_server}
  - {name: next, type: uint, bits: 8, sets: state}`})
	if err != nil {
		t.Fatal(err)
	}
	var got []byte
	visit := func(m *schema.Message) {
		if m.Schema == s {
			got = m.Values.AppendJSON(got)
		}
	}
	down, up := s.Connect(true)
	down.Receive(schema.Datagram{Data: []byte{1, 5, 3}}, visit)
	down.Receive(schema.Datagram{Data: []byte{0, 4, 2}}, visit)
	up.Receive(schema.Datagram{Data: []byte{0, 6, 0}}, visit)
	if want := `{"before":141,"next":2}{"before":251,"next":3}{"before":360,"next":0}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestTheLanguageOfRealProtocolsGoesBothWays(t *testing.T) {
	for _, c := range [][3]string{
		{`types: {u8: {type: uint, bits: 8}, pair: [{name: a, type: u8}, {name: b, type: u8, bits: 16}]}, fields: [{name: p, type: pair, repeat: 2}]`,
			"010200030400", `{"p":[{"a":1,"b":2},{"a":3,"b":4}]}`},
		{`fields: [{name: e, until: n == 0, fields: [{name: n, type: uint, bits: 8}, {name: v, type: uint, bits: 8, if: n}]}, {name: z, type: uint, bits: 8}]`,
			"01090007", `{"e":[{"n":1,"v":9},{"n":0}],"z":7}`},
		{`fields: [{name: names, type: string, terminator: 0, until: names == ""}]`, "610000", `{"names":["a",""]}`},
		{`fields: [{name: w, type: uint, bits: 4}, {name: v, type: int, bits: w}, {name: u, type: uint, bits: w * 2}]`, "e4ff", `{"w":4,"v":-2,"u":255}`},
		{`fields: [{name: k, type: string, size: 1}, {name: m, switch: k, cases: {a: [], "1": [{name: v, type: uint, bits: 8}]}}]`, "3105", `{"k":"1","m":{"v":5}}`},
		{`fields: [{name: f, type: float, bits: 16}, {name: c, type: computed, value: -f / 4 + 0.25}, {name: big, type: bool, bits: 8, if: f > 1.5}]`, "004001", `{"f":2,"c":-0.25,"big":true}`},
		{`fields: [{name: v, type: fixed, bits: 8, step: 0.5, signed: false}, {name: a, type: angle, bits: 8, unit: radians}]`, "ff80", `{"v":127.5,"a":3.141592653589793}`},
		{`fields: [{name: n, type: string, chars: "0123456789"}, {name: rest, type: uint, bits: 8, if: 'peek == "["'}]`, "34325b", `{"n":"42","rest":91}`},
	} {
		s := parse(t, "{"+c[0]+"}")
		var p schema.Packet
		if err := s.Decode(&p, unhex(t, c[1])); err != nil || string(p.AppendJSON(nil)) != c[2] {
			t.Errorf("%s decodes to %s (%v)", c[0], p.AppendJSON(nil), err)
		}
		if data, err := encode(s, nil, c[2]); err != nil || hex.EncodeToString(data) != c[1] {
			t.Errorf("%s encodes to %x (%v)", c[0], data, err)
		}
	}
}

func TestFixedRoundsAsItIsTold(t *testing.T) {
	// In float32, 0.35 / 0.1 is exactly 3.5; in float64 it is just under.
	for keys, want := range map[string]string{
		"rounding: nearest": "0303fe", "rounding: zero": "0203fe", "rounding: down": "0203fd", "rounding: even, arithmetic: float32": "0204fe",
	} {
		s := parse(t, "fields: [{name: v, type: fixed, bits: 8, step: 0.1, repeat: 3, "+keys+"}]")
		if data, err := encode(s, nil, `{"v":[0.25,0.35,-0.25]}`); err != nil || hex.EncodeToString(data) != want {
			t.Errorf("%s gives %x (%v), want %s", keys, data, err, want)
		}
	}
}

func TestALastValueIsUnknownAfterALoss(t *testing.T) {
	s := parse(t, `fields: [{name: e, entity: {id: id}, fields: [{name: id, type: uint, bits: 8},
  {name: x, type: varint, signed: true, relative: {baseline: last, new: zero}}]}]`)
	var p schema.Packet
	var got []byte
	p.History = &schema.History{}
	for i, data := range []string{"010a", "0202", "0101", "0102"} {
		p.Context.AfterLoss = i == 3
		if err := s.Decode(&p, unhex(t, data)); err != nil || p.History.Resolve(&p) != nil {
			t.Fatal(err)
		}
		got = p.AppendJSON(got)
	}
	if want := `{"e":{"id":1,"x":5}}{"e":{"id":2,"x":1}}{"e":{"id":1,"x":4}}{"e":{"id":1}}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestATreeHasPathsSpansAndNamesForAFilter(t *testing.T) {
	s := parse(t, "fields: [{name: m, type: json}]")
	const text = `{"tick":3,"p":{"a":{"x":1,"n":"\u001b"},"b":{"x":-1,"n":"bo"}},"e":[null,true,1.5]}`
	var p schema.Packet
	if err := s.Decode(&p, []byte(text+"\n")); err != nil || string(p.AppendJSON(nil)) != `{"m":`+text+"}" {
		t.Fatalf("%s (%v)", p.AppendJSON(nil), err)
	}
	checkSpans(t, &p, []byte(text+"\n"))
	if last := len(p.Entries) - 3; p.Path(last) != "m.e[2]" || p.Entries[last].Width != 8*len(",1.5") {
		t.Errorf("the last value is %s, of %d bits", p.Path(last), p.Entries[last].Width)
	}
	for expression, want := range map[string]bool{`tick == 3 && x > 0`: true, `x < 0 && values.n == "bo"`: true, `x > 0 && values.n == "bo"`: false, `e == 1.5`: true, `hp > 0`: false} {
		if filter, err := schema.NewFilter(s, expression); err != nil || filter.Match(&p, schema.Envelope{}) != want {
			t.Errorf("%s is not %v (%v)", expression, want, err)
		}
	}
}

func TestBadLayersSayWhatToDo(t *testing.T) {
	const field = "\nfields: [{name: a, type: uint, bits: 8}]"
	files := map[string]string{"loop.yaml": "import: game.yaml", "lib/types.yaml": "import: more.yaml", "lib/more.yaml": "types: {bad: {type: uint, bits: 99}}"}
	for i := range 9 {
		files[fmt.Sprint(i, ".yaml")] = fmt.Sprint("import: ", i+1, ".yaml")
	}
	for text, want := range map[string]string{
		"over: ennet" + field:                                                                        `did you mean "enet"`,
		"over: https://example.com/a.yaml" + field:                                                   "fetches nothing",
		"over: delta" + field:                                                                        "hands no messages up",
		"import: loop.yaml" + field:                                                                  "leads back to itself",
		"import: 0.yaml" + field:                                                                     "limit of 8",
		"import: lib/types.yaml\nfields: [{name: a, type: bad}]":                                     "game.yaml:1: a: bits is 99",
		"types: {t: [{name: b, type: t}]}\nfields: [{name: a, type: t}]":                             "holds itself",
		"types: {uint: {type: int}}" + field:                                                         "built-in",
		"stream: true\nfields: [{name: a, type: bytes, size: end}]":                                  "no end",
		opening("{decompress: zip}"):                                                                 "no compression method",
		opening("{join: {index: a}}"):                                                                "index and count",
		"fields: [{name: a, type: float}, {name: b, type: bytes, size: a}]":                          "not a whole number",
		"fields: [{name: a, type: string, size: 1}, {name: b, type: bool, if: a > 1}]":               "only be compared",
		"fields: [{name: a, type: string, size: 1}, {name: b, type: bytes, size: a}]":                "it is a string",
		"fields: [{name: a, type: uint, bits: 8, entity: {removed: true}}]":                          "id or a handle",
		"fields: [{name: a, type: uint, bits: 8, sets: state}]":                                      "under variables",
		"variables: {a: [1, 2, 3, 4, 5], b: [1, 2, 3, 4, 5], c: [1, 2, 3]}\nfields: [{type: align}]": "limit of 64",
	} {
		files["game.yaml"] = text
		if _, err := loadFiles(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
	if _, err := schema.Parse("link", []byte("import: lib/types.yaml"+field)); err == nil || !strings.Contains(err.Error(), "only a preset") {
		t.Errorf("with no files: %v", err)
	}
}

func TestAPieceStillWaitsAfterAMessageBeginsANewConnection(t *testing.T) {
	s, err := loadFiles(map[string]string{
		"under.yaml": opening("{ordered: {number: a}}"),
		"game.yaml":  "over: under.yaml\nfields: [{name: session, type: uint, bits: 8, role: connection}, {name: text, type: string, size: end}]",
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := deliver(s, 0, "\x00.1a", "\x02.2c", "\x01.2b", "\x04.2e"); got != "1a 2b 2c !2e" {
		t.Errorf("got %q", got)
	}
}

func TestWaitingPiecesHaveALimit(t *testing.T) {
	s := textOver(t, "fields: [{name: a, type: uint, bits: 16}, {name: data, type: bytes, size: end, open: {ordered: {number: a}}}]")
	d, _ := s.Connect(true)
	delivered := 0
	for i := 1; i <= 4097; i++ {
		d.Receive(schema.Datagram{Data: []byte{byte(i), byte(i >> 8)}}, func(m *schema.Message) { delivered += map[bool]int{true: 1}[m.Schema == s] })
		if want := i / 4097 * i; delivered != want {
			t.Fatalf("after %d pieces behind a hole, %d are delivered", i, delivered)
		}
	}
}
