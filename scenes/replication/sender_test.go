package replication

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bitlens/scenes"
)

const wholeX = "{name: x, type: fixed, bits: 16, step: 1, optional: true}"

func TestWhatIsSent(t *testing.T) {
	turning := func(degrees ...float64) *script {
		return motion(1, len(degrees), func(frame int, e actor) { e.turn(degrees[frame]) })
	}
	const components = "{name: q, optional: true, threshold: 5, fields: [{name: qx, type: float}, {name: qy, type: float}, {name: qz, type: float}, {name: qw, type: float}]}"
	for _, c := range []struct {
		name, fields, watch string
		src                 *script
		set                 Settings
		want                []int
	}{
		{name: "a creeping value, once it has crept far enough", watch: "x", want: []int{0, 3, 6},
			fields: "{name: x, type: float, optional: true, threshold: 1}", src: along(scenes.X, 0, .4, .8, 1.2, 1.6, 2, 2.4)},
		{name: "a value at rest between two codes, once", watch: "x", want: []int{0},
			fields: "{name: x, type: quantized, bits: 12, range: 1000, optional: true, threshold: 0.02}", src: along(scenes.X, 0, 0, 0)},
		{name: "by the distance from the decoded value", watch: "x", want: []int{0, 1},
			fields: "{name: x, type: fixed, bits: 8, step: 1, optional: true, threshold: 1}", src: along(scenes.X, .4, 1.1)},
		{name: "no record with nothing in it", watch: "id", want: []int{0, 2}, fields: wholeX, src: along(scenes.X, 1, 1, 2)},
		{name: "the header on every tick", watch: "seq", want: []int{0, 1, 2}, fields: wholeX, src: along(scenes.X, 1, 1, 1)},
		{name: "everything on a keyframe", watch: "x", want: []int{0, 2, 4}, fields: wholeX,
			src: along(scenes.X, 1, 1, 1, 1, 1), set: Settings{Keyframe: 100 * ms}},
		{name: "until acknowledged", watch: "x", want: []int{0, 1, 2}, fields: wholeX,
			src: along(scenes.X, 1, 1, 1, 1, 1), set: Settings{Baseline: Acked, Link: Link{Latency: 60 * ms}}},
		{name: "fields of one mask bit together", watch: "y", want: []int{0, 1}, src: along(scenes.X, 1, 2, 2),
			fields: "{name: m, type: mask, bits: 1}, {name: x, type: float, mask_bit: 0}, {name: y, type: float, mask_bit: 0}"},
		{name: "a sample once", watch: "tag", want: []int{0}, src: along(scenes.X, 1, 2, 3),
			fields: wholeX + ", {name: tag, type: string, terminator: 0, sample: a, optional: true}"},
		{name: "no record for a field that its condition keeps out", watch: "id", want: []int{0}, src: along(scenes.X, 1, 1, 1),
			fields: wholeX + ", {name: on, type: bool, sample: false}, {name: y, type: float, optional: true, if: on}"},
		{name: "a heading by the short way round", watch: "heading", want: []int{0, 2},
			fields: "{name: heading, type: angle, bits: 16, optional: true, threshold: 5}", src: along(scenes.Heading, 359, 1, 6)},
		{name: "a rotation by degrees", watch: "rotation", want: []int{0, 2},
			fields: "{name: rotation, type: quaternion, bits: 16, optional: true, threshold: 5}", src: turning(0, 4, 6)},
		{name: "components by the degrees of their rotation", watch: "qz", want: []int{0, 2}, fields: components, src: turning(100, 104, 106)},
		{name: "no components for a change of sign", watch: "qz", want: []int{0}, fields: components, src: turning(100, 460)},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := sends(t, c.src, records(t, c.fields), c.set, c.watch); !slices.Equal(got, c.want) {
				t.Errorf("%s was sent on ticks %v, want %v", c.watch, got, c.want)
			}
		})
	}
}

func TestALostChangeIsRepairedOnlyByAcksOrKeyframes(t *testing.T) {
	link := Link{Loss: 20}
	seed := seedLosing(t, link, "..x.....")
	for _, c := range []struct {
		set  Settings
		want float64
	}{{Settings{}, 0}, {Settings{Baseline: Acked}, 5}, {Settings{Keyframe: 250 * ms}, 5}} {
		c.set.Link, c.set.Seed = link, seed
		r := play(t, along(scenes.X, 0, 0, 5, 5, 5, 5, 5, 5), records(t, wholeX), c.set, nil)
		near(t, fmt.Sprintf("x under %+v", c.set), r.Held().Columns[scenes.X][0], c.want, 0)
		near(t, "the error of the encoding", r.Report().Error.Max, 0, 0)
	}
}

func TestAValueThatReturnsBeforeItsAckEndsWhereItBegan(t *testing.T) {
	src := along(scenes.X, 1, 1, 1, 1, 1, 1, 9, 1, 1, 1, 1, 1, 1, 1, 1)
	r := play(t, src, records(t, wholeX), Settings{Baseline: Acked, Link: Link{Latency: 100 * ms}}, nil)
	near(t, "x", r.Held().Columns[scenes.X][0], 1, 0)
}

func TestAckedFieldsConvergeWhateverTheLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const moving, resting, limit = 40, 1000, 50.0
		bits, threshold := rapid.IntRange(3, 12).Draw(t, "bits"), rapid.Float64Range(0, 10).Draw(t, "threshold")
		relative := rapid.SampledFrom([]string{"", ", relative: {baseline: seq - age, bits: 3, flag: true}"}).Draw(t, "relative")
		s := layout(t, fmt.Sprintf(`{name: seq, type: uint, bits: 8}, {name: age, type: uint, bits: 5}, {name: count, type: uint, bits: 1},
  {name: entities, repeat: count, fields: [{name: id, type: uint, bits: 2}, {name: removed, type: bool},
  {name: state, if: "!removed", fields: [{name: x, type: quantized, bits: %d, range: 50, optional: true, threshold: %g%s},
  {name: heading, type: angle, bits: %[1]d, optional: true, threshold: %[2]g},
  {name: qz, type: float, optional: true, threshold: %[2]g}, {name: qw, type: float, optional: true, threshold: %[2]g}]}]}`, bits, threshold, relative))
		values := rapid.SliceOfN(rapid.Float64Range(-60, 60), 3, 3).Draw(t, "values")
		picks := rapid.SliceOfN(rapid.IntRange(0, 3), 2*moving, 2*moving).Draw(t, "picks")
		src := motion(2, moving+resting, func(frame int, e actor) {
			pick := picks[min(frame, moving-1)*2+e.index]
			e.state.Live[e.index] = pick < 3
			e.set(scenes.X, values[pick%3])
			e.set(scenes.Heading, math.Mod(values[pick%3]+360, 360))
			e.turn(values[pick%3])
		})
		r := play(t, src, s, Settings{Baseline: Acked, Seed: rapid.Uint64().Draw(t, "seed"), Link: Link{
			Loss: rapid.Float64Range(0, 70).Draw(t, "loss"), Burst: rapid.Float64Range(0, 5).Draw(t, "burst"),
			Latency: time.Duration(rapid.IntRange(0, 400).Draw(t, "latency")) * ms,
			Jitter:  time.Duration(rapid.IntRange(0, 400).Draw(t, "jitter")) * ms,
		}}, nil)
		truth, shown, codes := r.Truth().Columns, r.Shown().Columns, math.Exp2(float64(bits))
		for e, live := range r.Truth().Live {
			if r.Shown().Live[e] != live {
				t.Fatalf("entity %d: live is %v, and shown otherwise", e, live)
			}
			x := math.Abs(shown[scenes.X][e] - max(-limit, min(truth[scenes.X][e], limit)))
			heading := math.Abs(math.Remainder(shown[scenes.Heading][e]-truth[scenes.Heading][e], 360))
			turn := math.Abs(math.Remainder(math.Atan2(shown[scenes.QZ][e], shown[scenes.QW][e])*360/math.Pi-truth[scenes.Heading][e], 360))
			if live && (x > max(threshold, limit/(codes-1))+1e-9 || heading > max(threshold, 180/codes)+1e-9 || turn > threshold+1e-4) {
				t.Fatalf("entity %d is off by %g in x, %g in heading and %g in rotation", e, x, heading, turn)
			}
		}
	})
}

func TestTheSendersBeliefsStayBoundedWhenNothingArrives(t *testing.T) {
	src := motion(1, 2000, func(frame int, e actor) { e.set(scenes.X, float64(frame)) })
	r := play(t, src, records(t, wholeX), Settings{Baseline: Acked, Link: Link{Loss: 100}}, nil)
	if n := len(r.packer.beliefs.candidates); n > 2*maxCandidates || r.Report().Lost != 2000 || r.Shown().Live[0] {
		t.Errorf("%d candidates are kept after %d losses", n, r.Report().Lost)
	}
	checkReport(t, r.Report())
}

func TestARemovedEntityReturnsWithEveryField(t *testing.T) {
	s := records(t, `{name: removed, type: bool}, {name: x, type: float, optional: true, if: "!removed"}`)
	src := motion(1, 5, func(frame int, e actor) { e.state.Live[0] = frame != 1 && frame != 2 })
	var live []bool
	play(t, src, s, Settings{}, func(r *Run) { live = append(live, r.Shown().Live[0]) })
	if !slices.Equal(live, []bool{true, false, false, true, true}) {
		t.Errorf("it was shown on frames %v", live)
	}
	if ids, xs := sends(t, src, s, Settings{}, "id"), sends(t, src, s, Settings{}, "x"); !slices.Equal(ids, []int{0, 1, 3}) || !slices.Equal(xs, []int{0, 3}) {
		t.Errorf("it had a record on ticks %v, and x on %v", ids, xs)
	}
}
