package flow

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/scenes"
)

// Each packet names the one before it as the baseline of x.
const differences = `version: 1
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: x, type: int, bits: 16, relative: {baseline: seq - 1, bits: 7, flag: true}}
`

func parse(t *testing.T, text string) *schema.Schema {
	t.Helper()
	s, err := schema.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func from(port int) netip.AddrPort { return netip.AddrPortFrom(netip.IPv6Loopback(), uint16(port)) }

// walk writes a packet in which x is a tenth of seq, plus the port of its flow.
func walk(t *testing.T, e *Encoder, port, seq int) capture.Packet {
	t.Helper()
	p := capture.Packet{Src: from(port)}
	if _, err := e.Encode(&p, fmt.Appendf(nil, `{"seq":%d,"x":%d}`, seq, seq/10+port)); err != nil {
		t.Fatal(err)
	}
	p.Data = slices.Clone(p.Data)
	return p
}

func keep(t *testing.T, o Options, packets []capture.Packet) *Stored {
	t.Helper()
	store := capture.NewStore()
	t.Cleanup(func() { store.Close() })
	for i, p := range packets {
		if p.N = i + 1; store.Add(&p) != nil {
			t.Fatal("the store is full")
		}
	}
	store.End()
	s, err := NewStored(store, o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func seek(s *Stored, i int) (m *Message, replayed int) {
	m = &Message{}
	to, next := s.Resume(i, i)
	for j := next; j <= i; j++ {
		if s.FlowOf(j) == s.FlowOf(i) {
			s.Read(m, j, to)
		}
	}
	return m, i - next
}

// outcomes returns each packet's status and fault, and checks that streaming,
// scanning and seeking agree on them.
func outcomes(t *testing.T, o Options, packets ...capture.Packet) (streamed []string) {
	t.Helper()
	outcome := func(m *Message) string { return fmt.Sprint(m.Status(), " ", m.Explain(Failed)) }
	d, err := NewDecoder(o)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range packets {
		for m := range d.Decode(&p) {
			streamed = append(streamed, outcome(m))
		}
	}
	s := keep(t, o, packets)
	s.Scan(t.Context(), func(i int, m *Message) {
		if outcome(m) != streamed[i] {
			t.Errorf("packet %d is %q in a stream, and %q in a scan", i, streamed[i], outcome(m))
		}
	}, func() {})
	for i := max(0, len(packets)-10); i < len(packets); i++ {
		if m, _ := seek(s, i); outcome(m) != streamed[i] {
			t.Errorf("packet %d is %q in a stream, and %q after a seek", i, streamed[i], outcome(m))
		}
	}
	return streamed
}

func TestAPacketShorterThanTheSkipFails(t *testing.T) {
	const fault = "(skipped) at bit 0: needs 2 bytes, 1 left"
	// An empty packet fits this schema, so only the skip can fail it.
	anything := parse(t, "version: 1\nfields: [{name: n, type: uint, bits: 8, repeat: end}]")
	for _, s := range []*schema.Schema{anything, nil} {
		got := outcomes(t, Options{Layout: Layout{s, 2}}, capture.Packet{Data: []byte{1}}, capture.Packet{Data: []byte{1, 2}})
		if want := []string{fmt.Sprint(Failed, " ", fault), fmt.Sprint(Fits, " ")}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEachTroubleHasItsStatusAndIsCounted(t *testing.T) {
	s := parse(t, differences)
	e := NewEncoder(s)
	first, _, third := walk(t, e, 0, 0), walk(t, e, 0, 1), walk(t, e, 0, 2)
	packets := []capture.Packet{first, {Data: append(slices.Clone(first.Data), 9)}, third, {Data: first.Data[:1]}, {Data: first.Data[:1], Missing: 4}}
	d, _ := NewDecoder(Options{Layout: Layout{Schema: s}})
	var got []Status
	var summary Summary
	for _, p := range packets {
		for m := range d.Decode(&p) {
			got = append(got, m.Status())
			summary.Add(m)
		}
	}
	if want := []Status{Fits, LeftOver, NoBaseline, Failed, Cut}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(summary.Warnings()) != 3 || !strings.HasPrefix(summary.Failure().Error(), "2 of 5 packets failed") {
		t.Errorf("%q, %v", summary.Warnings(), summary.Failure())
	}
}

func TestFlowsWithBaselinesHaveALimit(t *testing.T) {
	s := parse(t, differences)
	packets := slices.Repeat([]capture.Packet{walk(t, NewEncoder(s), 0, 0)}, MaxFlows+1)
	for port := range packets {
		packets[port].Src = from(port)
	}
	for port, outcome := range outcomes(t, Options{Layout: Layout{Schema: s}}, packets...) {
		if strings.Contains(outcome, "limit") != (port == MaxFlows) {
			t.Fatalf("flow %d: got %q", port, outcome)
		}
	}
}

func TestASeekResumesItsOwnFlowFromACheckpointNearBy(t *testing.T) {
	const each = 3 * firstSpacing * maxCheckpoints / 2 // enough to thin the checkpoints once
	s := parse(t, differences)
	e := NewEncoder(s)
	var packets []capture.Packet
	for seq := range each {
		packets = append(packets, walk(t, e, 0, seq), walk(t, e, 1, seq))
	}
	stored := keep(t, Options{Layout: Layout{Schema: s}}, packets)
	stored.Scan(t.Context(), func(int, *Message) {}, func() {})
	for _, i := range []int{2*each - 1, 0, 511, 512, 513, 30_001, 33_000, 2*each - 1} {
		m, replayed := seek(stored, i)
		if x := m.Replay.State().Columns[scenes.X][0]; x != float64(i/20+i%2) || replayed > 4*firstSpacing {
			t.Errorf("message %d has x at %v, after replaying %d", i, x, replayed)
		}
	}
	if kept := len(stored.checkpoints[0]); kept >= maxCheckpoints {
		t.Errorf("a flow has %d checkpoints", kept)
	}
}
