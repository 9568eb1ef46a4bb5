package codec_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"bitlens/codec"
)

var orders = []codec.Order{codec.LSB, codec.MSB}

func vectors[T any](t *testing.T, name string) (all []T) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			t.Fatal(err)
		}
		all = append(all, v)
	}
	return all
}

func unhex(t *testing.T, s string) []byte {
	t.Helper()
	b, err := hex.DecodeString(s)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestWriterAndReaderMatchAnotherPacker(t *testing.T) {
	for _, v := range vectors[struct {
		Writes [][2]uint64
		Hex    string
	}](t, "bits.jsonl") {
		var w codec.Writer
		r := codec.NewReader(unhex(t, v.Hex), codec.LSB)
		for _, write := range v.Writes {
			w.Uint(write[0], int(write[1]))
			if got, want := r.Uint(int(write[1])), write[0]&(1<<write[1]-1); got != want {
				t.Errorf("%s: read %d, want %d", v.Hex, got, want)
			}
		}
		if got := hex.EncodeToString(w.Bytes()); got != v.Hex {
			t.Errorf("wrote %s, want %s", got, v.Hex)
		}
	}
}

func TestEveryWidthAtEveryOffsetMatchesWritingBitByBit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, order := range orders {
		for offset := range 65 {
			for width := range 65 {
				widths := []int{offset, width, width, rng.IntN(65)}
				w := codec.NewWriter(order)
				want, at := make([]byte, 33), 0
				var values []uint64
				for _, n := range widths {
					v := rng.Uint64() & (1<<n - 1)
					values = append(values, v)
					w.Uint(v, n)
					w.Bytes() // looking must not disturb later writes
					for i := range n {
						if order == codec.LSB {
							want[at/8] |= byte(v>>i&1) << (at % 8)
						} else {
							want[at/8] |= byte(v>>(n-1-i)&1) << (7 - at%8)
						}
						at++
					}
				}
				if !bytes.Equal(w.Bytes(), want[:(at+7)/8]) || w.Err() != nil {
					t.Fatalf("%v %v: wrote %x, want %x (%v)", order, widths, w.Bytes(), want, w.Err())
				}
				r := codec.NewReader(w.Bytes(), order)
				for i, n := range widths {
					if got := r.Uint(n); got != values[i] || r.Err() != nil {
						t.Fatalf("%v %v: read %x, want %x", order, widths, got, values[i])
					}
				}
			}
		}
	}
}

func TestSignedExtremesRoundTrip(t *testing.T) {
	for _, order := range orders {
		for width := 1; width <= 64; width++ {
			lowest := int64(math.MinInt64) >> (64 - width)
			for _, v := range []int64{lowest, -1, 0, ^lowest} {
				w := codec.NewWriter(order)
				w.Int(v, width)
				if got := codec.NewReader(w.Bytes(), order).Int(width); got != v || w.Err() != nil {
					t.Fatalf("%d in %d bits came back as %d (%v)", v, width, got, w.Err())
				}
			}
		}
	}
}

func TestAValueThatDoesNotFitIsReported(t *testing.T) {
	var w codec.Writer
	w.Uint(1, 3)
	w.Int(4, 3)
	w.Uint(300, 8)
	if err := w.Err(); err == nil || err.Error() != "bit 3: 4 does not fit in 3 bits" {
		t.Errorf("got %v", err)
	}
}

func TestAReadPastTheEndIsAStickyError(t *testing.T) {
	r := codec.NewReader([]byte{0xff, 0xff}, codec.LSB)
	r.Uint(9)
	var e *codec.Error
	if r.Uint(8) != 0 || r.Uint(1) != 0 || !errors.As(r.Err(), &e) || e.Error() != "bit 9: needs 8 bits, 7 left" {
		t.Errorf("got %v", r.Err())
	}
}

func TestAWarmWriterAndReaderDoNotAllocate(t *testing.T) {
	var w codec.Writer
	var r codec.Reader
	if n := testing.AllocsPerRun(10, func() {
		w.Reset(codec.MSB)
		for i := range 100 {
			w.Uint(uint64(i), 13)
		}
		for r.Reset(w.Bytes(), codec.MSB); r.Left() >= 13 && r.Err() == nil; {
			r.Uint(13)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
