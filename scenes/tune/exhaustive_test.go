package tune_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

// This file has a simulation of the schema `masked` that shares no code with the product.

const smallTicks = 50

// wander returns the values of one axis, by entity and then by tick.
func wander(random *rand.Rand, entities int) (values []float64) {
	spread, pace := 5+60*random.Float64(), 0.05+0.5*random.Float64()
	for range entities {
		at, speed := spread*random.Float64(), 0.0
		for range smallTicks {
			if random.IntN(8) == 0 {
				speed = pace * random.NormFloat64() * float64(random.IntN(3))
			}
			at += speed
			values = append(values, at)
		}
	}
	return values
}

// An outcome is the squared error and the bits sent of each value of an axis.
type outcome struct {
	squares []float64
	bits    []int
}

// outcomes tries every width with fifty thresholds, on bounds that just hold the values.
func outcomes(values []float64, limit float64) (all []outcome) {
	low, high := slices.Min(values), slices.Max(values)
	for bits := 1; bits <= 13; bits++ {
		steps := math.Exp2(float64(bits)) - 1
		for k := range 51 {
			var o outcome
			held := 0.0
			for i, v := range values {
				decoded, sent := math.Floor((v-low)/(high-low)*steps+0.5)/steps*(high-low)+low, 0
				if i%smallTicks == 0 || math.Abs(v-held) > limit*float64(k)/50 && decoded != held {
					held, sent = decoded, bits
				}
				o.squares, o.bits = append(o.squares, (v-held)*(v-held)), append(o.bits, sent)
			}
			if slices.Max(o.squares) <= limit*limit {
				all = append(all, o)
			}
		}
	}
	return all
}

func payload(x, y outcome, limit float64) (bytes int64) {
	var bits [smallTicks]int
	for i := range x.squares {
		if x.squares[i]+y.squares[i] > limit*limit {
			return math.MaxInt64
		}
		if sent := x.bits[i] + y.bits[i]; sent > 0 {
			bits[i%smallTicks] += 8 + 2 + sent
		}
	}
	for _, n := range bits {
		bytes += 3 + int64(n+7)/8
	}
	return bytes
}

func TestSmallCasesAreWithinOnePercentOfAnExhaustiveSearch(t *testing.T) {
	for _, seed := range sample[uint64](0, 1, 2, 3, 4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			entities, limit := 3+random.IntN(6), 0.1+0.9*random.Float64()
			xs, ys := wander(random, entities), wander(random, entities)
			least, others := int64(math.MaxInt64), outcomes(ys, limit)
			for _, x := range outcomes(xs, limit) {
				for _, y := range others {
					least = min(least, payload(x, y, limit))
				}
			}
			rec := scenes.Recording{Numbered: true}
			for i := range xs {
				rec.Add(float64(i%smallTicks), fmt.Sprint(i/smallTicks), "x", xs[i])
				rec.Add(float64(i%smallTicks), fmt.Sprint(i/smallTicks), "y", ys[i])
			}
			r := search(t, must(rec.Source())(t), masked(t), replication.Settings{}, tune.Goal{MaxError: limits{"": limit}})
			t.Logf("%.4f of the exhaustive search's %d bytes", float64(r.After.PayloadBytes)/float64(least), least)
			if !r.Met || float64(r.After.PayloadBytes) > 1.01*float64(least) {
				t.Errorf("met: %t, in %d bytes; an exhaustive search takes %d", r.Met, r.After.PayloadBytes, least)
			}
		})
	}
}
