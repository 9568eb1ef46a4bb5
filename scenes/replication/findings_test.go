package replication

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

func find(report *Report, kind, field string) *Finding {
	if i := slices.IndexFunc(report.Findings, func(f Finding) bool { return f.Kind == kind && f.Field == field }); i >= 0 {
		return &report.Findings[i]
	}
	return nil
}

func checkFix(t *testing.T, src scenes.Source, s *schema.Schema, set Settings, f *Finding) {
	t.Helper()
	set.Baseline = cmp.Or(Baseline(f.Settings["baseline"]), set.Baseline)
	if left := find(measure(t, src, must(s.Apply(f.Set...))(t), set), f.Kind, f.Field); left != nil {
		t.Errorf("after %v %v there is still: %s", f.Set, f.Settings, left.Message)
	}
}

func TestEachFaultIsNamedAndItsFixWorks(t *testing.T) {
	quantized := func(name, keys string) string { return "{name: " + name + ", type: quantized, " + keys + "}" }
	roam := func(axes ...scenes.Column) *script {
		return motion(1, 3, func(frame int, e actor) {
			for _, axis := range axes {
				e.set(axis, float64(frame))
			}
		})
	}
	const xy = "{name: x, type: float}, {name: y, type: float}"
	lossy := Settings{Link: Link{Loss: 20}}
	lossy.Seed = seedLosing(t, lossy.Link, ".x..")
	for _, c := range []struct {
		kind, field, says, fields string
		src                       *script
		set                       Settings
	}{
		{kind: "zero-not-exact", field: "vx", says: "0.01955", fields: quantized("vx", "bits: 10, range: 20"), src: roam()},
		{kind: "zero-not-exact", field: "vx", fields: quantized("vx", "bits: 1, min: -3, max: 20, divisor: 2^bits"), src: roam()},
		{kind: "zero-not-exact", field: "vx", fields: quantized("vx", "resolution: 0.7, range: 1"), src: roam()},
		{kind: "clamped", field: "x", says: "1 of 2 values: it runs from 0 to 5 and the field holds -1 to 1; x.range=5 ", fields: quantized("x", "bits: 8, range: 1"), src: along(scenes.X, 0, 5)},
		{kind: "clamped", field: "x", fields: quantized("x", "bits: 8, min: 0, max: 1"), src: along(scenes.X, -0.123456, 1.00001)},
		{kind: "clamped", field: "x", fields: "{name: x, type: fixed, bits: 8, step: 0.5, endian: big}", src: along(scenes.X, 64)},
		{kind: "clamped", field: "x", fields: "{name: x, type: uint, min: 0, max: 100}", src: along(scenes.X, -1, 128)},
		{kind: "clamped", field: "x", fields: "{name: x, type: split_decimal}", src: along(scenes.X, 300)},
		{kind: "clamped", field: "x", fields: "{name: x, type: float, bits: 16}", src: along(scenes.X, 1e300)},
		{kind: "clamped", field: "heading", fields: quantized("heading", "bits: 8, range: 90"), src: along(scenes.Heading, 10, 200)},
		{kind: "wasted-range", field: "x", says: "saves 4 bits", fields: quantized("x", "bits: 12, range: 1000"), src: along(scenes.X, 0, 100)},
		{kind: "wasted-range", field: "vx", says: "saves 3 bits", fields: quantized("vx", "bits: 12, range: 1000, exact_zero: true"), src: along(scenes.VX, 0, 100)},
		{kind: "threshold-below-step", field: "x", says: "0.488", fields: quantized("x", "bits: 12, range: 1000, optional: true, threshold: 0.02"), src: roam()},
		{kind: "threshold-below-step", field: "x", fields: "{name: p, optional: true, threshold: 0.1, fields: [" + xField + "]}", src: roam()},
		{kind: "axis-not-sent", field: "z", says: "y.role=z vy.role=vz", fields: xy + ", {name: vy, type: float}", src: roam(scenes.X, scenes.Z)},
		{kind: "axis-not-sent", field: "z", says: "add a field z", fields: xy, src: roam(scenes.X, scenes.Y, scenes.Z)},
		{kind: "axis-not-sent", field: "vy", fields: "{name: vx, type: float}", src: roam(scenes.X, scenes.Y)},
		{kind: "stale-after-loss", field: "x", says: "2 ticks", fields: wholeX, src: along(scenes.X, 0, 5, 5, 5), set: lossy},
		{kind: "stale-after-loss", field: "removed", fields: "{name: removed, type: bool}, " + xField, set: lossy,
			src: motion(1, 4, func(frame int, e actor) { e.state.Live[0] = frame == 0 })},
		{kind: "costly-ids", field: "id", says: "id takes 3 bytes, and all the motion 1", fields: "{name: x, type: uint, bits: 3}", src: roam()},
		{kind: "wasteful-dialect", field: "rotation", says: "wastes 3 bits", fields: "{name: rotation, type: quaternion}", src: roam()},
		{kind: "wasteful-dialect", field: "x", says: "rounding down", fields: quantized("x", "bits: 8, range: 2, rounding: down"), src: roam()},
		{kind: "wasteful-dialect", field: "x", says: "15 bits", fields: "{name: x, type: split_decimal}", src: roam()},
		{kind: "wasteful-dialect", field: "x", says: "16 bits, and 10", fields: "{name: x, type: fixed, varint: zigzag, step: 1}", src: along(scenes.X, 200)},
		{kind: "wasteful-dialect", field: "x", says: "16 bits, and 9", fields: "{name: x, type: varint}", src: along(scenes.X, 200)},
		{kind: "no-value", field: "ammo", fields: xField + ", {name: ammo, type: uint, min: 3, max: 9}", src: roam()},
		{kind: "no-value", field: "tag", fields: xField + ", {name: tag, type: string, terminator: 0}", src: roam()},
		{kind: "no-value", field: "key", fields: xField + ", {name: key, type: bytes, size: 2}", src: roam()},
		{kind: "no-value", field: "v.x", says: "already", fields: "{name: p, fields: [" + xField + "]}, {name: v, fields: [" + xField + "]}", src: roam()},
	} {
		t.Run(c.kind, func(t *testing.T) {
			s := records(t, c.fields)
			report := measure(t, c.src, s, c.set)
			f := cmp.Or(find(report, c.kind, c.field), find(report, c.kind, "entities."+c.field))
			if f == nil || !strings.Contains(f.Message, c.says) {
				t.Fatalf("%s: the findings are %+v", c.fields, report.Findings)
			}
			checkFix(t, c.src, s, c.set, f)
		})
	}
}

func TestAClampedValueIsOffByTheExcess(t *testing.T) {
	r := play(t, along(scenes.X, 5), records(t, "{name: x, type: quantized, bits: 8, range: 1}"), Settings{}, nil)
	if report := r.Report(); report.Error.Max != 4 || report.Clamped != 1 || !r.Clamped(0) {
		t.Errorf("the error is %v, with %d clamped", report.Error.Max, report.Clamped)
	}
}

func TestAPacketThatCannotBeSplitIsAFinding(t *testing.T) {
	src, s := scene(t, "swarm", 100, 100*ms), preset(t, "transform")
	f := find(measure(t, src, s, Settings{}), "packet-too-large", "entities")
	if f == nil || !strings.Contains(f.Message, "2100 bytes") {
		t.Fatalf("the finding is %+v", f)
	}
	checkFix(t, src, s, Settings{}, f)
}

func TestEveryFindingOfThePresetsCanBeFixed(t *testing.T) {
	set := Settings{Link: Links()[4].Link}
	for _, name := range []string{"orbits", "crawl", "tumble", "arena"} {
		src := scene(t, name, 0, 2*time.Second)
		for _, name := range motionPresets {
			s := preset(t, name)
			for _, f := range measure(t, src, s, set).Findings {
				if f.Kind == "no-value" {
					t.Errorf("%s: %s", name, f.Message)
				}
				checkFix(t, src, s, set, &f)
			}
		}
	}
}

func TestASoundLayoutHasNoFindings(t *testing.T) {
	s := records(t, "{name: x, type: quantized, bits: 10, min: 0, max: 25, optional: true, threshold: 0.05}, {name: team, type: bool, sample: 1}")
	if found := measure(t, walk(200), s, Settings{Link: Link{Loss: 10}}).Findings; len(found) > 0 {
		t.Errorf("the findings are %+v", found)
	}
}
