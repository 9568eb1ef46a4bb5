package replication

import (
	"context"
	"math"
	"strconv"
	"testing"
	"time"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/scenes"
)

const ms = time.Millisecond

var motionPresets = []string{"delta", "snapshot", "transform", "velocity-split", "velocity-polar", "velocity-heading", "shooter"}

// A fataler is a test, or one case of a property.
type fataler interface {
	Helper()
	Fatal(...any)
}

func must[T any](v T, err error) func(fataler) T {
	return func(t fataler) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func preset(t fataler, name string) *schema.Schema {
	t.Helper()
	text, _ := assets.Preset(name)
	return must(schema.Parse(name, text))(t)
}

// layout parses top-level fields written in flow style.
func layout(t fataler, fields string) *schema.Schema {
	t.Helper()
	return must(schema.Parse("test.yaml", []byte("version: 1\nname: test\nfields: ["+fields+"]\n")))(t)
}

// records is a layout with a sequence number, a count and ids, around some fields.
func records(t fataler, fields string) *schema.Schema {
	t.Helper()
	return layout(t, "{name: seq, type: uint, bits: 8}, {name: count, type: uint, bits: 8}, "+
		"{name: entities, repeat: count, fields: [{name: id, type: uint, bits: 8}, "+fields+"]}")
}

func scene(t fataler, name string, entities int, duration time.Duration) scenes.Source {
	t.Helper()
	return must(scenes.New(name, scenes.Options{Entities: entities, Duration: duration}))(t)
}

// A script is motion given by a function, at 20 frames a second unless changed.
type script struct {
	info scenes.Info
	pose func(frame int, e actor)
}

// An actor is one entity of a script. It starts each frame live, upright and at the origin.
type actor struct {
	state *scenes.State
	index int
}

func (a actor) set(c scenes.Column, v float64) { a.state.Columns[c][a.index] = v }

func (a actor) turn(degrees float64) {
	sin, cos := math.Sincos(degrees * math.Pi / 360)
	a.set(scenes.QZ, sin)
	a.set(scenes.QW, cos)
}

func motion(entities, frames int, pose func(frame int, e actor)) *script {
	return &script{scenes.Info{Name: "script", Entities: entities, Frames: frames, FPS: 20, Ground: [2]scenes.Column{scenes.X, scenes.Y}}, pose}
}

// along is one entity with a value of one column for each frame.
func along(c scenes.Column, values ...float64) *script {
	return motion(1, len(values), func(frame int, e actor) { e.set(c, values[frame]) })
}

func (s *script) at(fps float64) *script { s.info.FPS = fps; return s }
func (s *script) Info() scenes.Info      { return s.info }
func (s *script) Time(frame int) float64 { return float64(frame) / s.info.FPS }

func (s *script) Frame(frame int, into *scenes.State) {
	for _, column := range into.Columns {
		clear(column)
	}
	for e := range into.Live {
		into.Live[e], into.Jumped[e], into.Columns[scenes.QW][e] = true, false, 1
		s.pose(frame, actor{into, e})
	}
}

func measure(t fataler, src scenes.Source, s *schema.Schema, set Settings) *Report {
	t.Helper()
	return must(Measure(context.Background(), src, s, set, nil))(t)
}

// play runs a source to its end, calling each after every frame unless it is nil.
func play(t fataler, src scenes.Source, s *schema.Schema, set Settings, each func(*Run)) *Run {
	t.Helper()
	r := must(New(src, s, set, 0))(t)
	for r.Step() {
		if each != nil {
			each(r)
		}
	}
	return must(r, r.Err())(t)
}

// seedLosing returns a seed with which a link loses just the packets marked x in a pattern such as ".x..".
func seedLosing(t *testing.T, l Link, pattern string) uint64 {
	t.Helper()
	for seed := range uint64(100_000) {
		p, got := newPath(l, seed, 0), ""
		for range pattern {
			_, lost := p.cross(0)
			got += map[bool]string{true: "x", false: "."}[lost]
		}
		if got == pattern {
			return seed
		}
	}
	t.Fatal("no seed loses " + strconv.Quote(pattern))
	return 0
}

// sends returns the ticks on which a field was in a packet.
func sends(t *testing.T, src scenes.Source, s *schema.Schema, set Settings, name string) (ticks []int) {
	t.Helper()
	var p schema.Packet
	play(t, src, s, set, func(r *Run) {
		for _, d := range r.Tick().Packets {
			if err := s.Decode(&p, d.Data); err != nil {
				t.Fatal(err)
			}
			for _, e := range p.Entries {
				if e.Kind == schema.Value && e.Field.Name == name {
					ticks = append(ticks, r.Tick().Index)
				}
			}
		}
	})
	return ticks
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
