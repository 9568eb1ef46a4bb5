package score

import (
	"math/rand/v2"
	"testing"
)

func TestLastCodesBehaveAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var codes lastCodes
	for _, entities := range []uint64{3, 2000, 40} {
		codes.reset()
		want := map[source]uint64{}
		for range 20_000 {
			from, code := sourceOf(random.IntN(4), random.Uint64N(entities)), random.Uint64()
			before, known := want[from]
			if got, ok := codes.swap(from, code); got != before || ok != known {
				t.Fatalf("of %d entities, got %d and %v, want %d and %v", entities, got, ok, before, known)
			}
			want[from] = code
		}
	}
}
