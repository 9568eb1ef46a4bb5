package doctor

import (
	"math"
	"slices"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A game sends a scene's motion under a schema, 20 times a second, leaving out
// what it may. It is simpler than the simulation, and shares no code with it.
type game struct {
	state  *scenes.State
	packet schema.Packet
	tick   int
	sent   map[[2]int]float64 // by entity and field
}

func play(t testing.TB, s *schema.Schema, scene string, seed uint64, entities, ticks int) (packets []Packet) {
	t.Helper()
	source, err := scenes.New(scene, scenes.Options{Entities: entities, Seed: seed, FPS: 20, Duration: time.Duration(ticks) * time.Second / 20})
	if err != nil {
		t.Fatal(err)
	}
	g := game{state: scenes.NewState(entities, len(source.Info().Extra)), sent: map[[2]int]float64{}}
	var history schema.History
	for g.tick = range ticks {
		source.Frame(g.tick, g.state)
		g.packet.Reset()
		g.packet.Lenient = true
		g.addMembers(s.Root, 0)
		data, err := s.Encode(&g.packet, &history)
		if err == nil {
			data = slices.Clone(data)
			err = s.Decode(&g.packet, data)
		}
		if err == nil {
			err = history.Resolve(&g.packet)
		}
		if err != nil {
			t.Fatal(err)
		}
		packets = append(packets, Packet{Data: data})
	}
	return packets
}

func (g *game) addMembers(group *schema.Field, entity int) {
	for _, f := range group.Fields {
		gated := f.Optional || f.Mask != nil
		switch {
		case f.Case != nil && f.Case != group.Cases[0], f.Type == "mask", f.Counts != nil, gated && !g.changed(f, entity):
		case f.Repeat != nil:
			g.addRecords(f)
		case f.Shape == schema.Group:
			g.packet.Begin(f)
			g.addMembers(f, entity)
			g.packet.End()
		case f.Shape == schema.Data:
			g.packet.AddBytes(f, f.Sample.Data)
		case f.Shape == schema.Rotation:
			q := g.state.Columns[scenes.QX:]
			code, _ := f.Quaternion.Encode([4]float64{q[0][entity], q[1][entity], q[2][entity], q[3][entity]})
			g.packet.AddCode(f, code)
		default:
			g.packet.Add(f, g.value(f, entity))
			g.sent[[2]int{entity, f.Index}] = g.value(f, entity)
		}
	}
}

func (g *game) addRecords(f *schema.Field) {
	hasID := f.Fields[0].Role == "id"
	g.packet.BeginList(f)
	for entity := range g.state.Live {
		if !hasID || g.changed(f, entity) || f.Fields[1].Type != "mask" {
			g.packet.Begin(f)
			g.addMembers(f, entity)
			g.packet.End()
		}
	}
	g.packet.End()
}

func (g *game) changed(f *schema.Field, entity int) bool {
	if f.Shape == schema.Group {
		return slices.ContainsFunc(f.Fields, func(member *schema.Field) bool { return g.changed(member, entity) })
	}
	return g.tick == 0 || f.Shape == schema.Number && math.Abs(g.value(f, entity)-g.sent[[2]int{entity, f.Index}]) > f.Threshold
}

func (g *game) value(f *schema.Field, entity int) float64 {
	for c := range scenes.FirstExtra {
		if c.String() == f.Role {
			return g.state.Columns[c][entity]
		}
	}
	switch {
	case f.Name == "seq":
		return float64(g.tick)
	case f.Name == "id":
		return float64(entity)
	case f.Name == "baseline_age":
		return float64(min(g.tick, 1))
	case f.Name == "health":
		return g.state.Columns[scenes.FirstExtra][entity]
	case f.Sample != nil:
		return f.Sample.Number
	}
	return 0
}
