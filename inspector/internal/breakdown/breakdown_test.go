package breakdown_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// tally takes ten payloads a second from a server, and checks that every filter picks some of them.
func tally(t *testing.T, text string, payloads ...[]byte) (*breakdown.Tally, *breakdown.Result) {
	t.Helper()
	return tallyAt(t, func(i int) float64 { return float64(i) / 10 }, text, payloads...)
}

func tallyAt(t *testing.T, time func(i int) float64, text string, payloads ...[]byte) (*breakdown.Tally, *breakdown.Result) {
	t.Helper()
	s, err := schema.Parse("game.yaml", []byte("version: 1\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	options := flow.Options{Layout: flow.Layout{Schema: s}}
	packet := func(i int) *capture.Packet {
		return &capture.Packet{
			N: i + 1, Time: time(i), Timed: true, Data: payloads[i], Transport: "udp", FromServer: true,
			Src: netip.MustParseAddrPort("192.0.2.1:7777"), Dst: netip.MustParseAddrPort("192.0.2.2:50000"),
		}
	}
	all, err := breakdown.New(options)
	if err != nil {
		t.Fatal(err)
	}
	for i := range payloads {
		all.Add(packet(i), func(*flow.Message) {})
	}
	r, _ := all.Finish(func(*flow.Message) {})
	for _, part := range parts(r) {
		options.Filter = part.Filter
		decoder, err := flow.NewDecoder(options)
		matches := false
		for i := 0; i < len(payloads) && err == nil; i++ {
			for m := range decoder.Decode(packet(i)) {
				matches = matches || m.Matches
			}
		}
		if !matches {
			t.Errorf("the filter of %s, %s, picks nothing: %v", part.Name, part.Filter, err)
		}
	}
	return all, r
}

func parts(r *breakdown.Result) []breakdown.Part {
	all := []breakdown.Part{r.Flows[0].Part}
	for _, m := range r.Messages {
		all = append(all, m.Part)
	}
	for _, e := range r.Entities {
		all = append(all, e.Part)
	}
	for _, f := range r.Fields {
		all = append(all, f.Part)
	}
	return all
}

func expect[T any](t *testing.T, rows []T, spell func(T) string, want string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, strings.TrimSpace(spell(row)))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func message(m breakdown.Message) string { return fmt.Sprint(m.Name, " ", m.Count, " ", m.Bytes) }
func entity(e breakdown.Entity) string   { return fmt.Sprint(e.Name, " ", e.Bytes) }
func field(f breakdown.Field) string     { return fmt.Sprint(f.Name, " ", f.Bits, " ", f.Constant) }

const game = `fields:
  - {name: kind, type: uint, bits: 8, enum: [state, chat]}
  - name: body
    switch: kind
    cases:
      state:
        - name: entities
          repeat: end
          fields: [{name: id, type: uint, bits: 8}, {name: x, type: uint, bits: 8}, {name: y, type: uint, bits: 8}, {name: skin, type: uint, bits: 8}]
      chat: [{name: text, type: string, size: end}]
`

func TestBytesAreCountedByMessageEntityAndField(t *testing.T) {
	var payloads [][]byte
	for i := range byte(20) {
		payloads = append(payloads, []byte{0, 1, i, 5, 7, 2, 2 * i, 5, 8, 3, 9 + i, 5, 8})
	}
	payloads = append(payloads, []byte("\x01"+strings.Repeat("a", 99)), []byte{9, 9})
	_, r := tally(t, game, payloads...)
	expect(t, r.Messages, message, "state 20 260, chat 1 100, (did not fit) 1 2")
	expect(t, r.Entities, entity, "(no entity) 122, 1 80, 2 80, 3 80")
	expect(t, r.Fields, field, "text 792, id 480, skin 480 per entity, x 480, y 480 always, kind 176, (unread) 8")
	// The busiest second has nine states and the chat, each with 28 bytes of headers.
	if r.WireBytes != 362+22*28 || math.Abs(r.Kbps-(362+22*28)*8/2100.0) > 1e-9 || r.PeakKbps != (9*13+100+10*28)*8/1000.0 {
		t.Errorf("got %+v", r.Traffic)
	}
	kilobits := 0.0
	for _, s := range r.Timeline.Series {
		for _, kbps := range s.Kbps {
			kilobits += kbps * r.Timeline.Step
		}
	}
	if math.Abs(kilobits*1000/8-float64(r.WireBytes)) > 1e-6 {
		t.Errorf("the timeline holds %g kilobits: %+v", kilobits, r.Timeline)
	}
}

func TestEachRecordOfAListWithASwitchIsAMessage(t *testing.T) {
	const batch = `fields:
  - {name: seq, type: uint, bits: 16}
  - name: commands
    repeat: end
    fields:
      - {name: op, type: uint, bits: 8}
      - {name: body, switch: op, cases: {1: [], 2: [{name: v, type: uint, bits: 16}]}, default: [{name: w, type: uint, bits: 8}]}
`
	_, r := tally(t, batch, []byte{0, 0, 1, 2, 5, 5, 2, 6, 6, 7, 0, 8, 0})
	expect(t, r.Messages, message, "2 2 6, default 2 4, (header) 0 2, 1 1 1")
}

func TestACompressedMessageCostsItsCompressedSizeAndARepeatIsSetApart(t *testing.T) {
	const layered = `fields:
  - {name: number, type: uint, bits: 8}
  - name: packed
    type: bytes
    size: end
    open: {ordered: {number: number, bits: 8}, decompress: {method: zlib}, as: plain}
types:
  plain: [{name: short, type: bytes, size: 100}, {name: long, type: bytes, size: 300}]
`
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(make([]byte, 400))
	_ = w.Close()
	numbered := func(n byte) []byte { return append([]byte{n}, packed.Bytes()...) }
	_, r := tally(t, layered, numbered(0), numbered(0), numbered(1))
	n := packed.Len()
	expect(t, r.Fields, field, fmt.Sprintf("long %d, (repeated or incomplete) %d, short %d, number 24", 12*n, 8*n, 4*n))
	if r.TransportBytes != int64(n) {
		t.Errorf("the transport has %d bytes, want %d", r.TransportBytes, n)
	}
}

func TestJSONIsNamedByItsEventsAndKeys(t *testing.T) {
	_, r := tally(t, "fields: [{name: m, type: json}]",
		[]byte(`["state",{"ann":{"x":1,"y":2},"bob":{"x":3,"y":4}}]`), []byte(`{"type":"chat"}`))
	expect(t, r.Messages, message, "state 1 51, chat 1 15")
	if !slices.ContainsFunc(r.Fields, func(f breakdown.Field) bool { return f.Name == "m.*.x" && f.Bits == 2*8*int64(len(`"x":1`)) }) {
		t.Errorf("the fields are %+v", r.Fields)
	}
}

func TestARedesignIsTriedOnTheCapturedMotion(t *testing.T) {
	var payloads [][]byte
	for i := range 100 {
		payloads = append(payloads, fmt.Appendf(nil, `[{"id":1,"x":%.1f,"y":3.5},{"id":2,"x":1.5,"y":%.1f}]`, 10+float64(i)/2, 10+float64(i)/5))
	}
	all, _ := tally(t, "fields: [{name: m, type: json}]", payloads...)
	s, err := all.Redesign(t.Context())
	// Each packet has 46 bytes of ids and positions with their keys. Straight lines need little but a header.
	if err != nil || s == nil || s.Before != 4600 || s.MaxError != 0.071 || s.After > 800 || s.After < 100 {
		t.Errorf("got %+v, %v", s, err)
	}
	// In two files that were joined, the clock starts again. What is not redesigned must not count as saved.
	all, _ = tallyAt(t, func(i int) float64 { return float64(i%100) / 10 }, "fields: [{name: m, type: json}]", append(payloads, payloads[:50]...)...)
	if joined, err := all.Redesign(t.Context()); err != nil || joined == nil || *joined != *s {
		t.Errorf("joined, got %+v, %v", joined, err)
	}
}
