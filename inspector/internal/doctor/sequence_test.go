package doctor

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"bitlens/codec/schema"
)

// count feeds the numbers to a counter, as packets that hold nothing else.
func count(t *testing.T, c *SequenceCounter, s *schema.Schema, flow int, numbers ...int) {
	t.Helper()
	var p schema.Packet
	for _, n := range numbers {
		if err := s.Decode(&p, binary.LittleEndian.AppendUint64(nil, uint64(n))); err != nil {
			t.Fatal(err)
		}
		c.Add(flow, &p, true)
	}
}

func seqSchema(t *testing.T, keys string) *schema.Schema {
	t.Helper()
	return parse(t, "version: 1\nfields:\n  - {name: seq, type: uint, "+keys+"}\n")
}

func TestSequenceCounts(t *testing.T) {
	for _, c := range []struct {
		name, keys string
		numbers    []int
		want       Sequence
	}{
		{"a wrap is no loss", "bits: 16", []int{65534, 65535, 0, 1}, Sequence{}},
		{"loss across a wrap", "bits: 8", []int{253, 254, 1, 2}, Sequence{Lost: 2}},
		{"a wrap at a max", "min: 0, max: 999", []int{998, 999, 1}, Sequence{Lost: 1}},
		{"a wrap of 64 bits", "bits: 64", []int{-2, -1, 1, 0}, Sequence{Reordered: 1}},
		{"late is not lost", "bits: 16", []int{65534, 0, 1, 65535}, Sequence{Reordered: 1}},
		{"late twice", "bits: 16", []int{1, 3, 2, 2, 3}, Sequence{Reordered: 1, Duplicated: 2}},
		{"older than the first", "bits: 16", []int{5, 2, 3}, Sequence{Lost: 1, Reordered: 2}},
		{"one damaged number", "bits: 16", []int{1, 2, 16387, 4, 5}, Sequence{Lost: 1}},
		{"a long outage", "bits: 16", []int{1, 2, 3003, 3004}, Sequence{Lost: 3000}},
		{"a restart", "bits: 32", []int{5000, 5001, 0, 1, 3}, Sequence{Lost: 1}},
		{"two streams on one port", "bits: 16", []int{1, 2, 9000, 9001, 3, 9003}, Sequence{Lost: 1}},
	} {
		var counter SequenceCounter
		if count(t, &counter, seqSchema(t, c.keys), 0, c.numbers...); counter.Total() != c.want {
			t.Errorf("%s: got %+v, want %+v", c.name, counter.Total(), c.want)
		}
	}
}

func TestSequenceMatchesWhatALinkDidOverManyWraps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var want Sequence
	var arrivals []int
	for n := 0; n < 20_000; n += 3 {
		switch random.IntN(10) {
		case 0:
			arrivals, want.Lost = append(arrivals, n, n+2), want.Lost+1
		case 1:
			arrivals, want.Reordered = append(arrivals, n+1, n+2, n), want.Reordered+1
		case 2:
			arrivals, want.Duplicated = append(arrivals, n, n+1, n+2, n), want.Duplicated+1
		default:
			arrivals = append(arrivals, n, n+1, n+2)
		}
	}
	for _, keys := range []string{"bits: 4", "bits: 8", "bits: 12", "bits: 32"} {
		var c SequenceCounter
		s := seqSchema(t, keys)
		count(t, &c, s, 7, arrivals...)
		got := c.Total()
		if count(t, &c, s, 8, 1, 3); got != want || c.Total().Lost != want.Lost+1 {
			t.Errorf("%s: got %+v in the flow and %+v in all, want %+v and one more lost", keys, got, c.Total(), want)
		}
	}
}

func TestFlowsPastTheLimitAreCountedAsIgnored(t *testing.T) {
	var c SequenceCounter
	s := seqSchema(t, "bits: 8")
	for flow := range MaxSequenceFlows + 3 {
		count(t, &c, s, flow, 0)
	}
	if c.Ignored() != 3 {
		t.Errorf("ignored %d packets, want 3", c.Ignored())
	}
}

func TestChangeRatesShowACounterAndAConstant(t *testing.T) {
	var c ChangeRates
	for n := range 9 {
		c.Add([]byte{0x5a, byte(n)})
	}
	want := []float64{8: 1, 9: 0.5, 10: 0.25, 11: 0.125, 15: 0}
	if got := c.Rates(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChangeRatesCompareOnlyBytesThatBothPacketsHave(t *testing.T) {
	var c ChangeRates
	for _, data := range [][]byte{{0, 1}, {0, 0}, {0}, {0, 0}, nil, make([]byte, 2*MaxChangeBytes)} {
		c.Add(data)
	}
	if rates := c.Rates(); rates[8] != 1 || len(rates) != 8*MaxChangeBytes {
		t.Errorf("got a rate of %v among %d, want 1 among %d", rates[8], len(rates), 8*MaxChangeBytes)
	}
}
