package replication

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

const removable = `{name: removed, type: bool}, {name: x, type: float, optional: true, if: "!removed"}`

// passerBy is a viewer at rest at 0, and an entity at each of some distances in turn.
func passerBy(distances ...float64) *script {
	return motion(2, len(distances), func(frame int, e actor) { e.set(scenes.X, distances[frame]*float64(e.index)) })
}

func TestEntitiesEnterAtTheRadiusAndLeaveALittleBeyondIt(t *testing.T) {
	var shown []bool
	r := play(t, passerBy(20, 10.5, 10, 10.5, 11.5, 10.5, 3), records(t, removable), Settings{Radius: 10}, func(r *Run) {
		shown = append(shown, r.Shown().Live[1])
	})
	if want := []bool{false, false, true, true, false, false, true}; !slices.Equal(shown, want) || r.Report().Shown.Max != 0 || r.Report().Error.Max != 0 {
		t.Errorf("it was shown on %v, want %v; the errors are %+v", shown, want, r.Report().Shown)
	}
	if r = play(t, passerBy(20), records(t, removable), Settings{Radius: 10, Viewer: "1"}, nil); !slices.Equal(r.Shown().Live, []bool{false, true}) {
		t.Errorf("around the other viewer, %v are shown", r.Shown().Live)
	}
}

func TestAnEntityThatIsNeverRemovedIsBlamedOnRelevance(t *testing.T) {
	src, s, set := passerBy(5, 25), records(t, wholeX), Settings{Radius: 10}
	report := measure(t, src, s, set)
	near(t, "the share of relevance", report.Causes.Relevance, 20.0/4, 1e-9)
	near(t, "the error of the encoding", report.Error.Max, 0, 0)
	checkFix(t, src, s, set, find(report, "never-removed", "removed"))
}

func TestABudgetIsFilledInTurn(t *testing.T) {
	// A header is 2 bytes and a record 3, so 9 bytes hold two of the five.
	src := motion(5, 5, func(frame int, e actor) { e.set(scenes.X, float64(frame)) })
	var ids []byte
	r := play(t, src, records(t, "{name: x, type: uint, bits: 16}"), Settings{PacketBudget: 9}, func(r *Run) {
		data := r.Tick().Packets[0].Data
		if ids = append(ids, data[2], data[5]); len(data) != 8 || len(r.Tick().Packets) != 1 {
			t.Errorf("the packets are %v", r.Tick().Packets)
		}
	})
	if want := []byte{0, 1, 2, 3, 0, 4, 1, 2, 0, 3}; !slices.Equal(ids, want) {
		t.Errorf("the ids are %v, want %v", ids, want)
	}
	if c := r.Report().Causes; c.Budget == 0 || c.Budget != c.Sum() {
		t.Errorf("the causes are %+v", c)
	}
}

func TestABudgetFavoursWhatIsNearTheViewer(t *testing.T) {
	src := motion(3, 200, func(_ int, e actor) { e.set(scenes.X, []float64{0, 1, 99}[e.index]) })
	var sent [3]int
	play(t, src, records(t, xField), Settings{PacketBudget: 4, Radius: 100}, func(r *Run) { sent[r.Tick().Packets[0].Data[2]]++ })
	if sent[2] == 0 || sent[1] < 2*sent[2] {
		t.Errorf("the entities were sent %v times", sent)
	}
}

func TestDeadReckoningSendsOnlyWhenTheLineBreaks(t *testing.T) {
	// It goes at 20 units a second for ten frames, and stops.
	src := motion(1, 20, func(frame int, e actor) {
		if e.set(scenes.X, min(10, float64(frame))); frame < 10 {
			e.set(scenes.VX, 20)
		}
	})
	const x = "{name: x, type: float, optional: true, threshold: 1.5}"
	for fields, want := range map[string][]int{x + ", {name: vx, type: float, optional: true}": {0, 12}, x: {0, 2, 12, 14}} {
		s, set := records(t, fields), Settings{DeadReckoning: true}
		if got := sends(t, src, s, set, "x"); !slices.Equal(got, want) {
			t.Errorf("%s was sent on ticks %v, want %v", fields, got, want)
		}
		if report := measure(t, src, s, set); report.Error.Max > 1.5 || report.Causes.DeadReckoning < report.Causes.Sum()*0.999 || report.Causes.Sum() == 0 {
			t.Errorf("%s has the error %g, and the causes %+v", fields, report.Error.Max, report.Causes)
		}
	}
}

func TestDeadReckoningKeepsItsThresholdOnABadLink(t *testing.T) {
	s := records(t, "{name: m, optional: true, threshold: 0.3, fields: [{name: x, type: float}, {name: vx, type: float}]}")
	src := motion(3, 400, func(frame int, e actor) {
		at := float64(min(frame, 200)*(1+e.index)) / 60
		if e.set(scenes.X, 10*math.Sin(at)); frame < 200 {
			e.set(scenes.VX, 10*math.Cos(at)*float64(1+e.index)/3)
		}
	})
	set := Settings{Baseline: Acked, Link: Links()[4].Link}
	plain := measure(t, src, s, set)
	set.DeadReckoning = true
	if report := measure(t, src, s, set); report.Error.Max > 0.3 || report.Shown.Final > 0.3 || report.PayloadBytes > plain.PayloadBytes*2/3 {
		t.Errorf("the error is %g and ends at %g, in %d bytes for %d", report.Error.Max, report.Shown.Final, report.PayloadBytes, plain.PayloadBytes)
	}
}

func TestSettingsThatALayoutCannotServeSayWhy(t *testing.T) {
	for want, c := range map[string]struct {
		s   *schema.Schema
		set Settings
	}{
		"one record takes 4 bytes": {records(t, xField), Settings{PacketBudget: 3}},
		"needs an id":              {preset(t, "transform"), Settings{PacketBudget: 100}},
		"add a field x":            {preset(t, "velocity-split"), Settings{DeadReckoning: true}},
		"--smoothing interpolate":  {records(t, xField), Settings{DeadReckoning: true, Smoothing: Interpolate}},
		"no entity of that id":     {records(t, xField), Settings{Radius: 1, Viewer: "7"}},
		"--radius; give that too":  {records(t, xField), Settings{Viewer: "0"}},
		"--radius is NaN":          {records(t, xField), Settings{Radius: math.NaN()}},
		"1 to 1200 bytes":          {records(t, xField), Settings{PacketBudget: 1201}},
	} {
		if _, err := Measure(t.Context(), lineUp(2), c.s, c.set, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

func TestThePeakIsTheBusiestSecond(t *testing.T) {
	// Only the 20 ticks from 1.5 s on have a record, of 25 bits.
	src := motion(1, 80, func(frame int, e actor) { e.set(scenes.X, float64(min(max(frame, 29), 49))) })
	near(t, "the peak", measure(t, src, records(t, wholeX), Settings{}).PeakKbps, 20*(28+2+4)*8/1000.0, 1e-9)
}

func TestWithoutIdsARemovalIsSentUntilItIsAcknowledged(t *testing.T) {
	s := layout(t, `{name: e, repeat: 1, fields: [{name: m, type: mask, bits: 2}, {name: removed, type: bool, mask_bit: 0}, {name: x, type: float, mask_bit: 1}]}`)
	src := motion(1, 12, func(frame int, e actor) { e.state.Live[0] = frame < 4 || frame > 9 })
	if got := sends(t, src, s, Settings{Baseline: Acked, Link: Link{Latency: 50 * ms}}, "removed"); !slices.Equal(got, []int{4, 5}) {
		t.Errorf("removed was sent on ticks %v", got)
	}
	play(t, src, s, Settings{}, func(r *Run) {
		if r.Shown().Live[0] != r.Truth().Live[0] {
			t.Errorf("on frame %d it is shown: %t", r.Frame(), r.Shown().Live[0])
		}
	})
}

func TestOnlyAPacketWithARemovalPaysForTheField(t *testing.T) {
	s := layout(t, "{name: any, type: bool}, {name: n, type: uint, bits: 3}, {name: e, repeat: n, fields: ["+idField+", {name: removed, type: bool, if: any}, "+xField+"]}")
	src := motion(2, 4, func(frame int, e actor) { e.state.Live[e.index] = frame < 2 || e.index == 0 })
	if got := sends(t, src, s, Settings{}, "removed"); !slices.Equal(got, []int{2, 2}) || play(t, src, s, Settings{}, nil).Shown().Live[1] {
		t.Errorf("removed was sent on ticks %v", got)
	}
}

func TestRecordsGoInTheOrderOfTheirIds(t *testing.T) {
	src := lineUp(2)
	src.info.IDs = []string{"9", "4"}
	if data := play(t, src, layout(t, "{name: e, repeat: end, "+idAndX+"}"), Settings{}, nil).Tick().Packets[0].Data; string(data) != "\x04\x0b\x09\x0a" {
		t.Errorf("the packet is %q", data)
	}
}

func TestEntitiesThatHaveGoneAreDroppedOnceNothingShowsThem(t *testing.T) {
	src := motion(200, 400, func(frame int, e actor) { e.state.Live[e.index] = frame >= e.index && frame < e.index+5 })
	for _, smoothing := range []Smoothing{None, Interpolate, Extrapolate} {
		set := Settings{Baseline: Acked, Smoothing: smoothing, Link: Link{Loss: 20, Latency: 60 * ms, Jitter: 40 * ms}}
		most := 0
		r := play(t, src, records(t, removable), set, func(r *Run) { most = max(most, len(r.packer.roster.active)) })
		if most > 25 || len(r.packer.roster.active) > 0 || slices.Contains(r.Shown().Live, true) {
			t.Errorf("%s: up to %d entities were active, and in the end %v", smoothing, most, r.packer.roster.active)
		}
	}
	if got := sends(t, motion(1, 30, func(frame int, e actor) { e.state.Live[0] = frame == 0 }), records(t, removable), Settings{Keyframe: time.Second}, "id"); !slices.Equal(got, []int{0, 1, 20}) {
		t.Errorf("a removal was sent on ticks %v; a keyframe repeats it", got)
	}
}

func TestANumbersLengthIsThatOfItsShortestText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var n jsonNumber
	for range 50_000 {
		scale := math.Pow10(random.IntN(9))
		v := float32(math.Round(random.NormFloat64()*math.Pow10(random.IntN(11)-4)*scale) / scale)
		if n.set(v); int(n.length) != len(strconv.FormatFloat(float64(v), 'g', -1, 32)) {
			t.Fatalf("%v has the length %d", v, n.length)
		}
	}
}
