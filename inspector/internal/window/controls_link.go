package window

import (
	"cmp"
	"time"

	"bitlens/scenes/replication"
)

// linkControlNames are the controls on the Link tab, as lessons name them.
var linkControlNames = []string{"link", "loss", "burst", "latency", "jitter", "baseline", "keyframe", "smoothing", "delay", "players"}

func (g *game) linkControls() {
	set, _ := g.Settings.Replication() // checked when they were set
	choose := func(name, hint, current string, options ...string) {
		if picked, ok := g.dropdown(name, hint, current, options); ok && picked != current {
			g.Set(map[string]string{name: picked})
		}
	}
	milliseconds := func(id, label, hint string, value time.Duration, hi float64) {
		g.setting(slider{id: id, label: label, hint: hint, value: value.Seconds() * 1000, hi: hi}, "ms")
	}
	names, current := []string{}, "custom"
	for _, named := range replication.Links() {
		if names = append(names, named.Name); named.Link == set.Link {
			current = named.Name
		}
	}
	choose("link", "A typical network. The sliders below adjust it.", current, names...)
	g.setting(slider{id: "loss", label: "loss %", hint: "The share of packets that never arrive.", value: set.Link.Loss, hi: 50}, "")
	g.setting(slider{id: "burst", label: "burst", hint: "How many packets are lost in a row, on average.", value: max(1, set.Link.Burst), lo: 1, hi: 10}, "")
	milliseconds("latency", "latency ms", "How long a packet takes, one way.", set.Link.Latency, 400)
	milliseconds("jitter", "jitter ms", "The delay varies by up to this, so packets may overtake each other.", set.Link.Jitter, 200)

	g.gap(4)
	g.note(muted, "The sender")
	choose("baseline", "What a value is compared with: the last one sent, or the last one acknowledged.",
		string(cmp.Or(set.Baseline, replication.Sent)), string(replication.Sent), string(replication.Acked))
	g.setting(slider{id: "keyframe", label: "keyframe s", hint: "Send everything this often, in seconds. 0 is never.", value: set.Keyframe.Seconds(), hi: 5}, "s")
	g.setting(slider{
		id: "players", label: "players", hint: "How many clients the server sends this to.",
		value: float64(max(1, set.Players)), lo: 1, hi: 1000, whole: true, log: true,
	}, "")

	g.gap(4)
	g.note(muted, "The receiver")
	choose("smoothing", "How the receiver draws between packets. The wire stays the same. (I)",
		string(cmp.Or(set.Smoothing, replication.None)), string(replication.None), string(replication.Interpolate), string(replication.Extrapolate))
	if set.Smoothing == replication.Interpolate {
		milliseconds("delay", "delay ms", "How far behind the newest packet it draws. 0 picks one to suit the rate and jitter.", set.Delay, 500)
	}
}

func (g *game) toggleSmoothing() {
	next := replication.Interpolate
	if g.smoothed() {
		next = replication.None
	}
	g.Set(map[string]string{"smoothing": string(next)})
}

func (g *game) smoothed() bool {
	return cmp.Or(g.Settings.Smoothing, string(replication.None)) != string(replication.None)
}
