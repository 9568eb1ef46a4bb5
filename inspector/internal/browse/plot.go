package browse

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/doctor"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/view"
)

// A Plot is one value along the flow on show, and how often each of its bits changes.
type Plot struct {
	Title string
	// Points keep the extremes of each stretch, so a single spike is never lost.
	Points []PlotPoint
	// Rates are by byte*8 + bit, from the least significant.
	Rates   []float64
	Packets int
}

// A PlotPoint is a value in a packet.
type PlotPoint struct {
	Index int
	Time  float64
	Value float64
}

// plotKey is all that a Plot depends on.
type plotKey struct {
	messages      *flow.Stored
	flow          int
	field, entity string // a path and an id
	bits          BitRange
	order         codec.Order
	title         string
}

// Plot returns the selected field, or the dragged bits, over time. It is nil at first.
func (b *Capture) Plot() *Plot { return b.plot.Result() }

// PlotSelection starts on the plot of what is selected, unless it has that already.
func (b *Capture) PlotSelection(in *view.Inspector) {
	key := plotKey{messages: b.messages, flow: b.messages.FlowOf(b.index), title: "size in bytes"}
	switch f := in.SelectedField(); {
	case b.Range.Width > 0 && b.Range.Width <= 64 && b.Place()[1] == 0:
		key.bits, key.order, key.title = b.Range, in.View.Order, "the chosen bits, unsigned"
	case f != nil && f.Coding != nil && in.View.Schema == b.messages.Schema:
		key.field, key.title = f.Path, in.View.Schema.ShortName(f)
		if s := in.Selection; s.ID != "" && (s.Entry < 0 || in.View.Entities[s.Entry] >= 0) {
			key.entity, key.title = s.ID, key.title+" of entity "+s.ID
		}
	}
	if key != b.plotted && key.flow >= 0 {
		b.plotted = key
		b.plot.Start(key.run)
	}
}

func (k plotKey) run(ctx context.Context, publish func(*Plot)) {
	var (
		rates   doctor.ChangeRates
		series  series
		packets int
	)
	k.messages.Follow(ctx, k.flow, func(index int, m *flow.Message) {
		rates.Add(m.Data)
		packets++
		k.values(m, func(value float64) { series.add(PlotPoint{index, m.Seconds(), value}) })
	}, func() { publish(&Plot{k.title, slices.Clone(series.points), rates.Rates(), packets}) })
}

func (k plotKey) values(m *flow.Message, add func(float64)) {
	switch {
	case k.bits.Width > 0:
		if code, ok := k.bits.Read(m.Data, k.order); ok {
			add(float64(code))
		}
	case k.field == "":
		add(float64(len(m.Header) + len(m.Data)))
	default:
		for i := range m.Values.Entries {
			if e := &m.Values.Entries[i]; e.Kind == schema.Value && e.Field.Path == k.field &&
				(k.entity == "" || i >= len(m.Entities) || m.Entities[i] < 0 || m.Replay.ID(m.Entities[i]) == k.entity) {
				add(e.Number)
			}
		}
	}
}

// A series holds a bounded number of points, however many it is given.
type series struct {
	points  []PlotPoint
	stretch int // packets that two points stand for, once there are too many
}

const maxPlotPoints = 8192

func (s *series) add(p PlotPoint) {
	if !(math.Abs(p.Value) < 1e300) {
		return
	}
	if s.points = append(s.points, p); len(s.points) < maxPlotPoints {
		return
	}
	s.stretch = max(1, s.stretch)
	for s.points = thin(s.points, s.stretch); len(s.points) > maxPlotPoints/2; s.points = thin(s.points, s.stretch) {
		s.stretch *= 2
	}
}

// thin keeps the lowest and the highest point of each stretch of packets.
func thin(points []PlotPoint, stretch int) []PlotPoint {
	kept := points[:0]
	for i := 0; i < len(points); {
		lo, hi, first := points[i], points[i], i
		for ; i < len(points) && points[i].Index/stretch == lo.Index/stretch; i++ {
			if points[i].Value < lo.Value {
				lo = points[i]
			} else if points[i].Value > hi.Value {
				hi = points[i]
			}
		}
		if hi.Index < lo.Index {
			lo, hi = hi, lo
		}
		if kept = append(kept, lo); i > first+1 {
			kept = append(kept, hi)
		}
	}
	return kept
}

// ChangeRate returns how often a bit of the stream changes along the flow on show.
func (b *Capture) ChangeRate(v *view.Packet, bit int) float64 {
	at := bit/8*8 + bits.TrailingZeros8(v.Order.Mask(bit))
	if plot := b.Plot(); plot != nil && at < len(plot.Rates) {
		return plot.Rates[at]
	}
	return 0
}

// Now returns where the packet on show is along a Plot.
func (b *Capture) Now() float64 { return b.at.last.Seconds() }
