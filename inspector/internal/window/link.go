package window

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
	"bitlens/scenes/replication"
)

func init() {
	register(func(f *frame) panel { return &linkPanel{frame: f} }, kind{
		name: "link controls", label: "Link", hint: "The network, and what the sender and the receiver do about it.",
		slot: controlsSlot, order: 2, applies: simulated, holds: func(name string) bool { return slices.Contains(linkControlNames, name) },
	})
}

type linkPanel struct {
	*frame
	scroll ui.Scroll
}

func (p *linkPanel) show(_, body ui.Box) { p.ScrollForm("link", &p.scroll, body, p.fill) }

// linkControlNames are the controls on the Link tab, as lessons name them.
var linkControlNames = []string{"link", "loss", "burst", "latency", "jitter", "baseline", "keyframe", "smoothing", "delay", "players",
	"radius", "viewer", "packet-budget", "dead-reckoning"}

func (p *linkPanel) fill(form *ui.Form) {
	set, _ := p.Settings.Replication() // checked when they were set
	choose := func(name, hint, current string, options ...string) {
		if picked, ok := form.Dropdown(name, hint, current, options); ok && picked != current {
			p.do(workspace.Set{name: picked})
		}
	}
	milliseconds := func(id, label, hint string, value time.Duration, hi float64) {
		p.setting(form, ui.Slider{ID: id, Label: label, Hint: hint, Value: value.Seconds() * 1000, Hi: hi}, "ms")
	}
	names, current := []string{}, "custom"
	for _, named := range replication.Links() {
		if names = append(names, named.Name); named.Link == set.Link {
			current = named.Name
		}
	}
	choose("link", "A typical network. The sliders below adjust it.", current, names...)
	p.setting(form, ui.Slider{ID: "loss", Label: "loss %", Hint: "The share of packets that never arrive.", Value: set.Link.Loss, Hi: 50}, "")
	p.setting(form, ui.Slider{ID: "burst", Label: "burst", Hint: "How many packets are lost in a row, on average.", Value: max(1, set.Link.Burst), Lo: 1, Hi: 10}, "")
	milliseconds("latency", "latency ms", "How long a packet takes, one way.", set.Link.Latency, 400)
	milliseconds("jitter", "jitter ms", "The delay varies by up to this, so packets may overtake each other.", set.Link.Jitter, 200)

	form.Heading("The sender")
	choose("baseline", "What a value is compared with: the last one sent, or the last one acknowledged.",
		string(cmp.Or(set.Baseline, replication.Sent)), string(replication.Sent), string(replication.Acked))
	p.setting(form, ui.Slider{ID: "keyframe", Label: "keyframe s", Hint: "Send everything this often, in seconds. 0 is never.", Value: set.Keyframe.Seconds(), Hi: 5}, "s")
	p.setting(form, ui.Slider{
		ID: "players", Label: "players", Hint: "How many clients the server sends this to.",
		Value: float64(max(1, set.Players)), Lo: 1, Hi: 1000, Whole: true, Log: true,
	}, "")

	p.choices(form)
	form.Heading("The receiver")
	choose("smoothing", "How the receiver draws between packets. The wire stays the same. (I)",
		string(cmp.Or(set.Smoothing, replication.None)), string(replication.None), string(replication.Interpolate), string(replication.Extrapolate))
	if set.Smoothing == replication.Interpolate {
		milliseconds("delay", "delay ms", "How far behind the newest packet it draws. 0 picks one to suit the rate and jitter.", set.Delay, 500)
	}
}

// choices has the controls that say what is worth sending.
func (p *linkPanel) choices(form *ui.Form) {
	s := &p.Settings
	form.Heading("What it sends")
	p.setting(form, ui.Slider{ID: "radius", Label: "radius", Hint: "Send only the entities within this distance of the viewer. 0 is all.", Value: s.Radius, Hi: 10000, Log: true}, "")
	if s.Radius > 0 {
		if id, ok := form.TextBox("viewer", "The id of the entity that the radius is around.", s.Viewer, "the first entity"); ok {
			p.do(workspace.Set{"viewer": id})
		}
	}
	p.setting(form, ui.Slider{
		ID: "packet-budget", Label: "most bytes", Hint: "Send one packet of at most this size a tick, filled by priority. 0 is no limit.",
		Value: float64(s.PacketBudget), Hi: 1200, Whole: true,
	}, "")
	form.Row(-1)
	if form.Checkbox("dead-reckoning", "dead reckoning", "Send a position only when the receiver's extrapolation is past its threshold.", s.DeadReckoning) {
		p.do(workspace.Set{"dead-reckoning": strconv.FormatBool(!s.DeadReckoning)})
	}
}

func (f *frame) toggleSmoothing() {
	next := replication.Interpolate
	if f.smoothed() {
		next = replication.None
	}
	f.do(workspace.Set{"smoothing": string(next)})
}

func (f *frame) smoothed() bool {
	return cmp.Or(f.Settings.Smoothing, string(replication.None)) != string(replication.None)
}
