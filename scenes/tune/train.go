package tune

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"bitlens/codec/schema"
)

// This file fits a field's classes to what it was seen to send. Each value goes
// in whichever class is cheapest, and that depends on the classes, so it
// alternates: it cuts each base's numbers into ranges, and then lets every value
// choose again.

// An observation is one code that was sent, as its difference from each base,
// or for NoBase itself. A quaternion has the widest of its three.
type observation struct {
	numbers [schema.BasePrediction + 1]int64
	usable  [schema.BasePrediction + 1]bool
}

// A class is one that is being fitted.
type class struct {
	schema.Class
	count int
	// length is that of its prefix, which is a fraction until the last rounds.
	length float64
	// spare keeps a class that the motion seen has little use for, and other motion may.
	spare bool
}

func (c *class) holds(o *observation) bool {
	return c.Whole || o.usable[c.Base] && (o.numbers[c.Base]-c.Min)>>c.Bits == 0
}

// A table is a field's classes, cheapest first, and the bits that they take for what was observed.
type table struct {
	classes []class
	bits    float64
}

// String returns the value of the key `classes`.
func (t table) String() string {
	var entries []string
	for _, c := range t.classes {
		entries = append(entries, fmt.Sprintf("%q: %s", c.Prefix, c.Class))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// A trainer fits the table of one field.
type trainer struct {
	field *schema.Field
	seen  []observation
	bases []schema.Base
	// edges, by base, are where ranges may begin, and cells the last edge at or below each observation.
	edges  [len(observation{}.numbers)][]int64
	cells  [len(observation{}.numbers)][]int32
	chosen []schema.Base // by observation, or wholeCode
}

const (
	wholeCode = schema.Base(math.MaxUint8)
	rounds    = 3
	// A class must save leastGain bits for each value observed, which keeps tables short.
	leastGain = 0.004
	// rareShare is how often a spare class is taken to be needed.
	rareShare = 0.001
	maxPrefix = 16 // bits, as the schema allows
)

// train returns the cheapest table that it finds with some bases, the first of which gets the spare classes.
func train(f *schema.Field, seen []observation, bases ...schema.Base) table {
	t := &trainer{field: f, seen: seen, bases: bases, chosen: make([]schema.Base, len(seen))}
	for _, base := range bases {
		t.findEdges(base)
	}
	best := table{bits: math.Inf(1)}
	for _, favourite := range bases {
		t.begin(favourite)
		var classes []class
		for range rounds {
			classes = t.ranges()
			t.choose(classes)
		}
		if fitted := t.finish(classes); fitted.bits < best.bits {
			best = fitted
		}
	}
	return best
}

// findEdges takes the observed numbers, rounded down to 3 bits unless they are few.
func (t *trainer) findEdges(base schema.Base) {
	const few = 64
	exact, rounded := map[int64]bool{}, map[int64]bool{}
	for i := range t.seen {
		if o := &t.seen[i]; o.usable[base] {
			n := o.numbers[base]
			size := int64(1) << max(0, width(n)-4)
			if rounded[n&-size], rounded[n&-size+size] = true, true; len(exact) <= 2*few {
				exact[n], exact[n+1] = true, true
			}
		}
	}
	if base == schema.NoBase && len(exact) <= 2*few {
		rounded = exact
	}
	edges := slices.Sorted(maps.Keys(rounded))
	t.edges[base], t.cells[base] = edges, make([]int32, len(t.seen))
	for i := range t.seen {
		t.cells[base][i] = int32(sort.Search(len(edges), func(j int) bool { return edges[j] > t.seen[i].numbers[base] }) - 1)
	}
}

// width is the bits of n in two's complement, and 0 for 0.
func width(n int64) int { return bits.Len64(uint64(n<<1 ^ n>>63)) }

// begin gives each observation the base that it is nearest to, with a lead for one.
func (t *trainer) begin(favourite schema.Base) {
	const lead = 2 // bits
	for i := range t.seen {
		o, least := &t.seen[i], math.MaxInt
		t.chosen[i] = wholeCode
		for _, base := range t.bases {
			cost := width(o.numbers[base])
			if base == favourite {
				cost -= lead
			}
			if o.usable[base] && cost < least {
				t.chosen[i], least = base, cost
			}
		}
	}
}

// ranges returns the best classes for the bases that the observations have chosen, and the whole one.
func (t *trainer) ranges() (classes []class) {
	whole := class{Class: schema.Class{Whole: true}, count: len(t.seen), spare: true}
	for _, base := range t.bases {
		if t.field.Shape == schema.Rotation {
			classes = append(classes, t.nested(base)...)
		} else {
			classes = append(classes, t.partition(base)...)
		}
	}
	for _, c := range classes {
		whole.count -= c.count
	}
	classes = append(classes, whole)
	for i := range classes {
		classes[i].length = t.idealLength(classes[i].count)
	}
	return classes
}

func (t *trainer) idealLength(count int) float64 {
	return math.Log2(float64(len(t.seen)+1) / max(float64(count), rareShare*float64(len(t.seen)), 1))
}

func around(base schema.Base, width int) schema.Class {
	return schema.Class{Base: base, Min: -(1 << width >> 1), Bits: width}
}

// nested gives a quaternion a class for each width that is often needed.
func (t *trainer) nested(base schema.Base) (classes []class) {
	var counts [65]int
	for i, chosen := range t.chosen {
		if chosen == base {
			counts[width(t.seen[i].numbers[base])]++
		}
	}
	for w := range t.field.Quaternion.Bits {
		if 3*float64(counts[w]) > t.classCost() {
			classes = append(classes, class{Class: around(base, w), count: counts[w]})
		} else {
			counts[w+1] += counts[w]
		}
	}
	return classes
}

func (t *trainer) classCost() float64 { return 8 + leastGain*float64(len(t.seen)) }

// partition cuts a base's numbers into the ranges that take the fewest bits, and leaves stragglers whole.
func (t *trainer) partition(base schema.Base) (classes []class) {
	edges := t.edges[base]
	below := make([]int, len(edges)+1) // by edge: the observations under it
	for i, chosen := range t.chosen {
		if chosen == base {
			below[t.cells[base][i]+1]++
		}
	}
	for i := range edges {
		below[i+1] += below[i]
	}
	// A cut is the cheapest way to send all from an edge up: a range, or with a width of -1 none, and then the edge next.
	type cut struct {
		bits        float64
		width, next int
	}
	cuts := make([]cut, len(edges)+1)
	for i := len(edges) - 2; i >= 0; i-- {
		here := below[i+1] - below[i]
		cuts[i] = cut{cuts[i+1].bits + float64(here)*(float64(t.field.Bits)+t.idealLength(0)), -1, i + 1}
		for w, next := 0, i; w < t.field.Bits && next+1 < len(edges); w++ {
			for next+1 < len(edges) && edges[next+1] <= edges[i]+1<<w {
				next++
			}
			if n := below[next] - below[i]; n > 0 {
				if bits := cuts[next].bits + float64(n)*(float64(w)+t.idealLength(n)) + t.classCost(); bits < cuts[i].bits {
					cuts[i] = cut{bits, w, next}
				}
			}
		}
	}
	for i := 0; i+1 < len(edges); i = cuts[i].next {
		if c := cuts[i]; c.width >= 0 {
			classes = append(classes, class{Class: schema.Class{Base: base, Min: edges[i], Bits: c.width}, count: below[c.next] - below[i]})
		}
	}
	return classes
}

func (t *trainer) cost(c *class) float64 { return c.length + float64(t.field.ClassBits(c.Class)) }

// choose sorts classes as the encoder needs them, and puts each observation in the first that holds it.
func (t *trainer) choose(classes []class) (bits float64) {
	last := len(classes) - 1 // the whole one
	slices.SortStableFunc(classes[:last], func(a, b class) int { return cmp.Compare(t.cost(&a), t.cost(&b)) })
	for i := range classes {
		classes[i].count = 0
	}
	for i := range t.seen {
		at := 0
		for !classes[at].holds(&t.seen[i]) {
			at++
		}
		if t.chosen[i] = classes[at].Base; at == last {
			t.chosen[i] = wholeCode
		}
		classes[at].count++
	}
	for i := range classes {
		bits += float64(classes[i].count) * t.cost(&classes[i])
	}
	return bits
}

// finish adds the spare classes, and gives all their prefixes.
func (t *trainer) finish(classes []class) table {
	classes = slices.Insert(classes, len(classes)-1, t.spares()...)
	var bits float64
	for range rounds {
		classes = slices.DeleteFunc(classes, func(c class) bool { return c.count == 0 && !c.spare })
		t.huffman(classes)
		bits = t.choose(classes)
	}
	byLength := make([]*class, len(classes))
	for i := range classes {
		byLength[i] = &classes[i]
	}
	slices.SortStableFunc(byLength, func(a, b *class) int { return cmp.Compare(a.length, b.length) })
	code, length := -1, 0
	for _, c := range byLength {
		code, length = (code+1)<<(int(c.length)-length), int(c.length)
		c.Prefix = fmt.Sprintf("%0*b", length, code)
	}
	return table{classes, bits}
}

// spares returns a class around 0 that is wider than nine numbers in ten
// need, so that livelier motion or a slower link does not go whole.
func (t *trainer) spares() []class {
	base, most := t.bases[0], cmp.Or(t.field.Quaternion.Bits, t.field.Bits)
	var widths []int
	for i := range t.seen {
		if o := &t.seen[i]; o.usable[base] {
			widths = append(widths, width(o.numbers[base]))
		}
	}
	slices.Sort(widths)
	w := most / 2
	if widths != nil {
		w = widths[len(widths)*9/10] + 2
	}
	if w > most-3 {
		return nil
	} else if base == schema.NoBase {
		return []class{{Class: schema.Class{Bits: w - 1}, spare: true}}
	}
	return []class{{Class: around(base, w), spare: true}}
}

// huffman sets the lengths of a prefix code for the classes' counts.
func (t *trainer) huffman(classes []class) {
	type tree struct {
		weight float64
		leaves []int
	}
	for floor, deepest := max(1, rareShare*float64(len(t.seen))), math.Inf(1); deepest > maxPrefix; floor *= 2 {
		var trees []tree
		for i := range classes {
			classes[i].length, trees = 0, append(trees, tree{max(floor, float64(classes[i].count)), []int{i}})
		}
		for deepest = 1; len(trees) > 1; trees = trees[1:] {
			slices.SortStableFunc(trees, func(a, b tree) int { return cmp.Compare(a.weight, b.weight) })
			trees[1] = tree{trees[0].weight + trees[1].weight, append(trees[0].leaves, trees[1].leaves...)}
			for _, i := range trees[1].leaves {
				classes[i].length++
				deepest = max(deepest, classes[i].length)
			}
		}
	}
	classes[0].length = max(1, classes[0].length) // even if it is the only one
}
