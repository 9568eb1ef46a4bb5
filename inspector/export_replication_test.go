package inspector

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bitlens/assets"
	"bitlens/assets/prereq"
	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

// A game is a layout's part of a script.
type game struct {
	*script
	name   string
	schema *schema.Schema
	fields []*schema.Field // of EntityState
}

func (s *script) begin(t testing.TB, name string, layout *schema.Schema) *game {
	g := &game{script: s, name: name, schema: layout}
	for _, m := range stateMembers(replicationSource(t, layout, "go", "")) {
		f, err := layout.Find(m[0])
		if err != nil {
			t.Fatal(err)
		}
		g.fields = append(g.fields, f)
	}
	index := slices.IndexFunc(s.layouts, func(other *schema.Schema) bool { return bytes.Equal(other.Text(), layout.Text()) })
	if index < 0 {
		index, s.layouts = len(s.layouts), append(s.layouts, layout)
	}
	s.ask(nil, float64(index))
	return g
}

func isRotation(f *schema.Field) bool { return f.Role == "rotation" || strings.HasPrefix(f.Role, "q") }

// states spells the live entities of a simulation. A string is its length.
func (g *game) states(run *replication.Run, state *scenes.State, ids []float64) (all [][]float64) {
	for e, live := range state.Live {
		if !live {
			continue
		}
		values := []float64{ids[e]}
		for _, f := range g.fields[1:] {
			switch column, sent := run.Column(f); {
			case isRotation(f):
				for c := scenes.QX; c <= scenes.QW; c++ {
					values = append(values, state.Columns[c][e])
				}
			case sent:
				values = append(values, state.Columns[column][e])
			default:
				values = append(values, f.Sample.Number+float64(len(f.Sample.Data)))
			}
		}
		all = append(all, values)
	}
	return all
}

func counted(states [][]float64) []float64 {
	return append([]float64{float64(len(states))}, slices.Concat(states...)...)
}

func numbers(next func() float64, n int) (all []float64) {
	for range n {
		all = append(all, next())
	}
	return all
}

func (g *game) readStates(next func() float64) (all [][]float64) {
	width := len(g.fields)
	if slices.ContainsFunc(g.fields, isRotation) {
		width += 3
	}
	for range int(next()) {
		all = append(all, numbers(next, width))
	}
	return all
}

func (g *game) tick(states [][]float64, check func(packets [][]byte) error) {
	g.ask(func(next func() float64) error {
		packets := make([][]byte, int(next()))
		for i := range packets {
			for _, b := range numbers(next, int(next())) {
				packets[i] = append(packets[i], byte(b))
			}
		}
		return check(packets)
	}, append([]float64{askTick}, counted(states)...)...)
}

func (g *game) receive(now float64, packet []byte, check func(seq float64) error) {
	g.ask(func(next func() float64) error { return check(next()) }, askReceive, now, float64(len(packet)))
	for _, b := range packet {
		g.ask(nil, float64(b))
	}
}

// wantStates allows for the simulation's way of keeping a heading, which is never negative.
func (g *game) wantStates(now, delay float64, want [][]float64) {
	slices.SortFunc(want, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	g.ask(func(next func() float64) error {
		got := g.readStates(next)
		if len(got) != len(want) {
			return fmt.Errorf("%s: the receiver has %d entities; want %d", g.name, len(got), len(want))
		}
		for i := range got {
			if !slices.EqualFunc(got[i], want[i], func(a, b float64) bool {
				return a == b || min(math.Abs(a-b), math.Abs(b-a-360)) < 1e-12
			}) {
				return fmt.Errorf("%s: the receiver has %v; want %v", g.name, got[i], want[i])
			}
		}
		return nil
	}, askStates, now, delay)
}

// A flight is a datagram on its way, or its acknowledgement.
type flight struct {
	replication.Datagram
	returning bool
}

// follow asks a sender for the bytes of a simulation, and a receiver for its states. It returns the packets.
func (s *script) follow(t *testing.T, name string, source scenes.Source, layout *schema.Schema, set replication.Settings) (*game, [][]byte) {
	set.Baseline, set.Seed = replication.Acked, 5
	run, err := replication.New(source, layout, set, 0)
	must(t, err)
	g, ids := s.begin(t, name, run.Schema()), make([]float64, source.Info().Entities)
	for e := range ids {
		if ids[e] = float64(e); source.Info().IDs != nil && !strings.Contains(fmt.Sprint(run.Notes()), "renumbered") {
			ids[e], err = strconv.ParseFloat(source.Info().IDs[e], 64)
			must(t, err)
		}
	}
	var flights []flight
	var sent [][]byte
	back, link := rand.New(rand.NewPCG(set.Seed, 1)), set.Link // as the simulation draws the way back
	deliver := func(now float64) {
		for len(flights) > 0 {
			slices.SortFunc(flights, func(a, b flight) int { return cmp.Or(cmp.Compare(a.Arrival, b.Arrival), a.Seq-b.Seq) })
			f := &flights[0]
			seq := 0.0
			if g.schema.Seq != nil {
				seq = float64(uint64(f.Seq) & g.schema.Seq.Top)
			}
			switch {
			case f.Arrival > now+1e-9:
				return
			case f.Lost:
			case f.returning:
				g.ask(nil, askAck, seq)
			default:
				for range 1 + f.Seq%7/6 { // some come twice
					g.receive(f.Arrival, f.Data, func(got float64) error { return differs(name+": the number to acknowledge", got, seq) })
				}
				f.returning, f.Lost = true, back.Float64() < link.Loss/100
				f.Arrival += max(0, link.Latency.Seconds()+float64(link.Jitter.Seconds()*(2*back.Float64()-1)))
				continue
			}
			flights = flights[1:]
		}
	}
	for last := -1; run.Step(); {
		now, tick := source.Time(run.Frame()), run.Tick()
		if deliver(now); tick.Index != last {
			var want [][]byte
			for _, d := range tick.Packets {
				d.Data = slices.Clone(d.Data)
				want, flights = append(want, d.Data), append(flights, flight{Datagram: d})
			}
			states, index := g.states(run, tick.Truth, ids), tick.Index
			if index%2 == 1 { // their order does not matter
				slices.Reverse(states)
			}
			g.tick(states, func(got [][]byte) error {
				if !slices.EqualFunc(got, want, bytes.Equal) {
					return fmt.Errorf("%s: tick %d has %d packets, and should have %d%s", name, index, len(got), len(want), g.firstDifference(got, want))
				}
				return nil
			})
			last, sent = index, append(sent, want...)
			deliver(now)
		}
		if run.Frame()%97 == 96 || run.Frame() == source.Info().Frames-1 {
			g.wantStates(math.Inf(1), 0, g.states(run, run.Held(), ids))
		}
	}
	must(t, run.Err())
	return g, sent
}

func (g *game) firstDifference(got, want [][]byte) string {
	for i := range min(len(got), len(want)) {
		var a, b schema.Packet
		_, _ = g.schema.Decode(&a, got[i]), g.schema.Decode(&b, want[i]) // what fits is enough
		for k := range min(len(a.Entries), len(b.Entries)) {
			if x, y := a.Entries[k], b.Entries[k]; x.Field != y.Field || x.Code != y.Code {
				return fmt.Sprintf("; in packet %d, %s is %d where %s should be %d", i, a.Path(k), x.Code, b.Path(k), y.Code)
			}
		}
	}
	return ""
}

func differs(what string, got, want any) error {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		return fmt.Errorf("%s is %v; want %v", what, got, want)
	}
	return nil
}

// damage sends cut and altered packets. One that is refused must change nothing.
func (g *game) damage(packets [][]byte) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		packet := slices.Clone(packets[len(packets)-1-rng.IntN(min(len(packets), 20))])
		for range i % 3 * 2 {
			packet[rng.IntN(len(packet))] = byte(rng.Uint32())
		}
		if i%3 != 1 {
			packet = packet[:rng.IntN(len(packet))]
		}
		g.ask(nil, askStates, math.Inf(1), 0, askReceive, math.NaN(), float64(len(packet)))
		for _, b := range packet {
			g.ask(nil, float64(b))
		}
		g.ask(func(next func() float64) error {
			before, seq, after := g.readStates(next), next(), g.readStates(next)
			if seq < -1 || seq < 0 && fmt.Sprint(before) != fmt.Sprint(after) {
				return fmt.Errorf("%s: %x crashed the receiver, or was refused and changed it", g.name, packet)
			}
			return nil
		}, askStates, math.Inf(1), 0)
	}
}

// churn returns entities that move, rest, leave and come back, 20 times a second.
func churn(t testing.TB, entities, frames, firstID int) scenes.Source {
	rng, r := rand.New(rand.NewPCG(3, 4)), scenes.Recording{Changes: true}
	for e := range entities {
		id, phase, here, moving := strconv.Itoa(firstID+e), rng.Float64()*100, e%5 > 0, true
		for frame := range frames {
			now := float64(frame) / 20
			r.Tick(now)
			if was := here; rng.IntN(60) == 0 {
				if here = !here; was && frame > 0 {
					r.Remove(now, id)
				}
			}
			if moving = moving != (rng.IntN(25) == 0); moving {
				phase += 0.03
			}
			sin, cos := math.Sincos(phase)
			values := []float64{
				40 * sin, 35 * math.Cos(1.3*phase), 3 * cos, 9 * cos, -4 * sin, math.Mod(phase*90, 360),
				0.6 * sin, 0, 0.8 * sin, cos, math.Floor(50 + 45*sin),
			}
			for i, column := range strings.Fields("x y z vx vy heading qx qy qz qw health") {
				if here {
					r.Add(now, id, column, values[i])
				}
			}
		}
	}
	source, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func layoutFor(t testing.TB, name string, edits ...schema.Edit) *schema.Schema {
	t.Helper()
	text, ok := assets.Preset(name)
	if !ok {
		var err error
		if text, err = os.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
	s, err := schema.Parse(name, text)
	if err == nil {
		s, err = s.Apply(edits...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// redesigned returns what tune --redesign makes of a layout, on a link without loss.
func redesigned(t testing.TB, source scenes.Source, first *schema.Schema, rate float64) *schema.Schema {
	goal := tune.Goal{Redesign: true, Headroom: 10, MaxError: map[string]float64{"": 0.02}}
	for _, f := range first.Fields {
		if f.Role == "heading" || f.Role == "rotation" {
			goal.MaxError[f.Name] = 1
		}
	}
	set := replication.Settings{Rate: rate, Baseline: replication.Acked, Link: replication.Link{Latency: 50 * time.Millisecond}}
	result, err := tune.Search(t.Context(), source, first, set, goal)
	if err != nil || !bytes.Contains(result.Schema.Text(), []byte("classes")) {
		t.Fatalf("%s was not redesigned: %v", first.Name, err)
	}
	return result.Schema
}

var roughLink = replication.Link{Loss: 15, Latency: 80 * time.Millisecond, Jitter: 70 * time.Millisecond}

func (s *script) addOwnLayouts(t *testing.T) {
	few, many, rough := churn(t, 12, 400, 1), churn(t, 150, 150, -20), replication.Settings{Link: roughLink}
	late := replication.Settings{Link: replication.Link{Latency: 4 * time.Second}} // so that baselines and candidates run out
	shooter, wide := layoutFor(t, "shooter", schema.Edit{Path: "name.sample", Value: "aaa"}), layoutFor(t, "testdata/replication/wide.yaml")
	for _, c := range []struct {
		name   string
		source scenes.Source
		layout *schema.Schema
		set    replication.Settings
	}{
		{"shooter", few, shooter, rough},
		{"shooter, late", few, shooter, late},
		{"delta", few, layoutFor(t, "delta"), rough},
		{"snapshot", churn(t, 250, 5, 0), layoutFor(t, "snapshot"), replication.Settings{}},
		{"wide", few, wide, rough},
		{"wide, split", many, wide, rough},
		{"redesigned", churn(t, 500, 80, 0), redesigned(t, few, layoutFor(t, "testdata/replication/first.yaml"), 20), rough},
		{"components", many, layoutFor(t, "testdata/replication/components.yaml"), rough},
	} {
		g, packets := s.follow(t, c.name, c.source, c.layout, c.set)
		g.damage(packets)
		g.ask(nil, askEnd)
	}
}

var wholeMotion = flag.Bool("whole-motion", false, "hold exported replication to the corpus's whole traces, and to their plain layouts too")

// addSharedMotion follows the first 120 ticks of each trace of the corpus, under a relative and a redesigned layout.
func (s *script) addSharedMotion(t *testing.T) {
	for name, rate := range map[string]float64{"cubes": 60, "shooter": 20, "melee": 60, "football": 20} {
		path, fps := "motion/"+name+"-a.csv.gz", 60.0
		if name == "football" {
			path, fps = "traces/football.csv", 20
		}
		options := scenes.TraceOptions{Name: name, FPS: fps}
		if !*wholeMotion {
			options.Duration = 120 * time.Second / time.Duration(rate)
		}
		source, err := scenes.ReadTrace(strings.NewReader(readFile(t, prereq.Corpus(t, path))), options)
		must(t, err)
		set := replication.Settings{Rate: rate, Link: roughLink}
		first := layoutFor(t, prereq.Corpus(t, "motion/"+name+".yaml"))
		layouts := []*schema.Schema{layoutFor(t, prereq.Corpus(t, "motion/"+name+"-relative.yaml")), redesigned(t, source, first, rate)}
		if *wholeMotion {
			layouts = append(layouts, first)
		}
		for _, layout := range layouts {
			g, _ := s.follow(t, name, source, layout, set)
			g.ask(nil, askEnd)
		}
	}
}

// addByHand tries what no simulation does: bad values, a string that changes, and times between packets.
func (s *script) addByHand(t *testing.T) {
	layout := layoutFor(t, "shooter", schema.Edit{Path: "name.sample", Value: "aaa"})
	g, history, seq := s.begin(t, "by hand", layout), new(schema.History), 0
	// A state is id, x, y, z, heading, health, animation and name.
	send := func(now float64, entities string, states ...[]float64) {
		var p, echo schema.Packet
		text := `{"kind":0,"seq":%d,"ack":0,"ack_bits":4294967295,"message":{"baseline_age":%d,"entities":[%s]}}`
		_, err := p.ReadJSON(layout, fmt.Appendf(nil, text, seq, min(seq, 1), entities))
		must(t, err)
		want, err := layout.Encode(&p, history)
		must(t, cmp.Or(err, layout.Decode(&echo, want), history.Resolve(&echo)))
		g.tick(states, func(got [][]byte) error { return differs("the tick at "+fmt.Sprint(now), got, [][]byte{want}) })
		g.receive(now, want, func(float64) error { return nil })
		g.ask(nil, askAck, float64(seq))
		seq++
	}
	const entity = `{"id":7,"removed":false,"state":{%s}}`
	send(1, fmt.Sprintf(entity, `"position":{"x":-128,"y":128,"z":0},"heading":337.5,"health":100,"animation":1,"name":"a"`),
		[]float64{7, -128, 500, math.NaN(), 337.5, 101, 1, 1}, []float64{7, 0, 0, 0, 0, 0, 0, 0}, []float64{1024, 0, 0, 0, 0, 0, 0, 0})
	g.ask(func(next func() float64) error { return differs("clamped and skipped", numbers(next, 2), "[3 2]") }, askCounters)
	send(2, fmt.Sprintf(entity, `"position":{"x":128,"y":128,"z":0},"heading":45,"health":50,"name":"aa"`), []float64{7, 128, 128, 0, 45, 50, 1, 2})
	send(3, "", []float64{7, 128, 128, 0, 45, 50, 1, 2})
	send(9, fmt.Sprintf(entity, `"heading":90`), []float64{7, 128, 128, 0, 90, 50, 1, 2})
	send(10, `{"id":7,"removed":true}`)
	z := 4096.0/8191*256 - 128
	g.wantStates(2.5, 2, nil)
	g.wantStates(3.25, 2, [][]float64{{7, -64, 128, z, 354.375, 100, 1, 2}})
	g.wantStates(8, 2, [][]float64{{7, 128, 128, z, 45, 50, 1, 2}}) // it rests until the delay before its next packet
	g.wantStates(10, 2, [][]float64{{7, 128, 128, z, 67.5, 50, 1, 2}})
	g.wantStates(12, 2, nil)
	g.ask(nil, askEnd)
}

// addCost runs a sender of 64 moving entities, whose packets are acknowledged 4 ticks later: 100 ms each way at 20 Hz.
func (s *script) addCost(t testing.TB, layout *schema.Schema, ticks int, check func(allocations, bytes, nanoseconds float64) error) {
	g, frames := s.begin(t, "cost", layout), []float64{askCost, float64(ticks), 4, 100}
	for frame := range 100 {
		var states [][]float64
		for e := range 64 {
			sin, cos := math.Sincos(2 * math.Pi * float64(frame+e) / 100)
			values := []float64{float64(e)}
			for i, f := range g.fields[1:] {
				switch {
				case isRotation(f):
					values = append(values, 0, 0, sin, cos)
				case f.Role != "":
					values = append(values, 15*[]float64{sin, cos}[i%2])
				default:
					values = append(values, 1)
				}
			}
			states = append(states, values)
		}
		frames = append(frames, counted(states)...)
	}
	g.ask(func(next func() float64) error { return check(next(), next(), next()) }, append(frames, askEnd)...)
}

func TestExportedReplicationFollowsTheSimulation(t *testing.T) {
	t.Parallel()
	var s script
	s.addOwnLayouts(t)
	s.addByHand(t)
	for _, layout := range s.layouts {
		s.addCost(t, layout, 200, func(allocations, bytes, _ float64) error {
			if allocations != 0 || bytes < 0 || bytes >= 256_000 {
				return fmt.Errorf("a warm sender made %g allocations, and holds %g bytes, for\n%s", allocations, bytes, layout.Text())
			}
			return nil
		})
	}
	if prereq.Long() && os.Getenv("BITLENS_CORPUS") != "" {
		s.addSharedMotion(t)
	}
	for _, d := range drivers {
		t.Run(d.lang, func(t *testing.T) {
			if d.lang != "go" {
				prereq.LongOnly(t, "it needs a slow compiler")
			}
			s.play(t, d)
		})
	}
}

// BenchmarkExportedSender reports the least time of several turns, which other work on the machine can only add to.
func BenchmarkExportedSender(b *testing.B) {
	for _, d := range drivers {
		b.Run(d.lang, func(b *testing.B) {
			var s script
			least, held := math.Inf(1), []float64{}
			for range 20 {
				s.addCost(b, layoutFor(b, "shooter"), 300, func(allocations, bytes, nanoseconds float64) error {
					least = min(least, nanoseconds)
					b.ReportMetric(least, "ns/op")
					b.ReportMetric(allocations, "allocs")
					held = append(held, bytes)
					slices.Sort(held)
					b.ReportMetric(held[len(held)/2], "bytes-held")
					return nil
				})
			}
			s.play(b, d)
		})
	}
}
