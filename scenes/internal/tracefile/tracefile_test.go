package tracefile

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEndlessInputMeetsTheLimit(t *testing.T) {
	_, err := readAtMost(rand.NewChaCha8([32]byte{}), 1<<20)
	if err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("got %v", err)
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
