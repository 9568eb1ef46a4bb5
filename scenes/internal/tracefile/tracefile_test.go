package tracefile

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTheQuickReadingOfANumberIsTheExactOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		v := random.NormFloat64() * math.Pow(10, float64(random.IntN(16)-6))
		cell := strconv.FormatFloat(v, "fe"[random.IntN(2)], 1+random.IntN(17), 64)
		want, _ := strconv.ParseFloat(cell, 64)
		if got, end := scanDecimal([]byte(cell+",1"), false); got.value != want || end != len(cell) {
			t.Fatalf("%s: got %v, to byte %d", cell, got.value, end)
		}
	}
}

func TestLinesAreTheSameWhereverABlockEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
		for shift := range 5 {
			lines := []string{strings.Repeat("a", blockBytes-shift), "b", strings.Repeat("c", 3*blockBytes), "d"}
			text, err := openText(iotest.HalfReader(strings.NewReader(strings.Join(lines, end))))
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range lines {
				if line, _ := text.next(); string(line) != want || text.unended() != (want == "d") {
					t.Fatalf("with %q, shifted by %d: line %d has %d bytes", end, shift, i+1, len(line))
				}
			}
		}
	}
}

func TestNumbersAreReadInTheFilesLocale(t *testing.T) {
	for _, c := range []struct {
		cell string
		mark byte
		want float64
		err  error
	}{
		{"1,5", 0, 1.5, nil},
		{"0,125", 0, 0.125, nil},
		{"\u22121,5E-2", 0, -0.015, nil},
		{"1,234.5", 0, 1234.5, nil},
		{"1\u00a0234,5", 0, 1234.5, nil},
		{"1.234.567", 0, 1234567, nil},
		{"1.234", 0, 1.234, nil},
		{"1.234", ',', 1234, nil},
		{"1,234", ',', 1.234, nil},
		{"1,234", '.', 1234, nil},
		{"1,234", 0, 0, errAmbiguous},
		{"0x10", '.', 0, errNotNumber},
		{"1e999", '.', 0, errNotNumber},
	} {
		got, err := parseNumber(c.cell, func() byte { return c.mark })
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q with mark %q: got %g, %v; want %g, %v", c.cell, c.mark, got, err, c.want, c.err)
		}
	}
}

func TestTheBestNameHasTheLowestRank(t *testing.T) {
	m, err := NewMapping(map[string]string{"position": "ort"})
	if err != nil {
		t.Fatal(err)
	}
	rank := mappedRank - 1
	for _, name := range []string{"body.ort.x", "X", "Position.x", "pos_x (m)", "transform.position.x"} {
		found, _ := m.Meaning(name)
		if found.Role != "x" || found.Rank <= rank {
			t.Errorf("%s means %+v, after a rank of %d", name, found, rank)
		}
		rank = found.Rank
	}
}
