package replication

import (
	"math"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/internal/resend"
)

// teleportGrace is how many seconds past its due time a teleport may go unseen
// before the distance counts as shown error.
const teleportGrace = 1

// A meter measures a run as it goes.
type meter struct {
	run    *Run
	stages *stages
	// encoded is where a receiver that gets every packet at once has the entities on a tick.
	encoded *scenes.State

	packets, lost, largestPacket   int
	payload, floatBytes, jsonBytes int64
	bits, sent                     []int64 // by Field.Index: in all, and how many values
	padding                        int64

	error, shown, rotation  histogram
	worstFrame, worstEntity int
	fields                  []fieldMeter // by channel
	axes                    [3]extent    // of the true positions
	causes, tickCauses      causeSum
	series                  []Sample
	teleportWait            float64 // seconds to wait for a teleport to be drawn
	idBytes                 []uint8 // by entity, as JSON
}

type fieldMeter struct {
	error   histogram
	values  extent
	clamped int
	// json has the length of each entity's last value as text, since most values rest.
	json []jsonNumber
}

func newMeter(r *Run) *meter {
	n, channels := r.info.Entities, r.packer.channels
	ticks := min(float64(r.info.Frames-r.start), float64(r.info.Frames-r.start)*r.clock.frame*r.settings.Rate+2, 1<<16)
	encoded := r.ideal.state
	if r.reckoned != nil {
		encoded = r.reckoned.shown
	}
	m := &meter{
		run: r, encoded: encoded, stages: newStages(r.binding, encoded), worstFrame: r.start,
		bits: make([]int64, len(r.schema.Fields)), sent: make([]int64, len(r.schema.Fields)), fields: make([]fieldMeter, len(channels)),
		series:       make([]Sample, 0, int(ticks)),
		teleportWait: r.clock.period + lag(r.settings, &r.clock) + teleportGrace,
		idBytes:      make([]uint8, n),
	}
	for i, c := range channels {
		if c.column >= 0 {
			m.fields[i].json = make([]jsonNumber, n*columnCount(c.field))
		}
	}
	if id := r.binding.id; id != nil {
		var text [24]byte
		for e := range m.idBytes {
			value := id.Coding.(schema.Integer).Int(r.packer.roster.ids.code(e))
			m.idBytes[e] = uint8(len(id.Name) + len(`"":,`) + len(strconv.AppendInt(text[:0], value, 10)))
		}
	}
	return m
}

func (m *meter) countBits(p *schema.Packet) {
	for i := range p.Entries {
		switch e := &p.Entries[i]; {
		case !e.IsSpan():
		case e.Field == nil:
			m.padding += int64(e.Width)
		default:
			if m.bits[e.Field.Index] += int64(e.Width); e.Kind == schema.Value {
				m.sent[e.Field.Index]++
			}
		}
	}
}

func (m *meter) measureTick() {
	r := m.run
	truth := r.tick.Truth
	sample := Sample{Frame: r.frame, Time: r.now, Packets: len(r.tick.Packets)}
	for _, d := range r.tick.Packets {
		m.payload, m.largestPacket = m.payload+int64(len(d.Data)), max(m.largestPacket, len(d.Data))
		if sample.WireBytes += len(d.Data) + udpOverhead; d.Lost {
			sample.Lost++
		}
	}
	m.packets, m.lost = m.packets+sample.Packets, m.lost+sample.Lost
	m.stages.update(r.packer, truth, r.sent.before, r.sent.life, r.now/r.clock.pace)
	m.error.next()
	for _, e := range r.packer.relevant {
		m.error.add(r.binding.distance(truth, m.encoded, e))
		for axis := range m.axes {
			m.axes[axis].add(truth.Columns[axis][e])
		}
	}
	for i, c := range r.packer.channels {
		if c.column >= 0 {
			m.measureField(&m.fields[i], c)
		}
	}
	m.measureRotations()
	m.measurePlainForms(truth)
	sample.Error = m.error.final
	m.series = append(m.series, sample)
	m.causes, m.tickCauses = m.allCauses(), causeSum{}
}

func (m *meter) measureField(f *fieldMeter, c *channel) {
	r := m.run
	f.error.next()
	held := r.ideal.state.Columns[c.column]
	if c.column <= scenes.Z {
		held = m.encoded.Columns[c.column]
	}
	for _, e := range r.packer.relevant {
		if !c.turns() {
			f.error.add(finite(math.Abs(resend.Difference(c.value[e], held[e], c.period))))
		}
		if f.values.add(c.value[e]); c.clamped[e] {
			f.clamped++
		}
	}
}

func (m *meter) measureRotations() {
	r := m.run
	if m.rotation.next(); !r.binding.rotates {
		return
	}
	for _, e := range r.packer.relevant {
		m.rotation.add(r.packer.rotations[e].Degrees(r.binding.rotation(quaternionOf(r.ideal.state, e))))
	}
}

// fieldError returns a channel's errors. All parts of a rotation have those of the whole.
func (m *meter) fieldError(c *channel) *histogram {
	if c.turns() {
		return &m.rotation
	}
	return &m.fields[c.index].error
}

func (m *meter) measureFrame() {
	r := m.run
	shown, lossless := r.player.shown, r.player.shown
	if r.lossless != nil {
		lossless = r.lossless.shown
	}
	m.shown.next()
	for _, e := range r.packer.roster.live {
		teleporting := r.player.life[e] != r.lives.count[e] && r.now-r.lives.began[e] < m.teleportWait
		if !shown.Live[e] || teleporting {
			continue
		}
		d := r.binding.distance(r.truth, shown, e)
		if d > m.shown.max {
			m.worstFrame, m.worstEntity = r.frame, e
		}
		m.shown.add(d)
		switch m.tickCauses.count++; {
		case d == 0:
		case r.lives.relevant[e]:
			m.stages.share(&m.tickCauses.total, d, r.truth, lossless, shown, e)
		default:
			m.tickCauses.total.Relevance += d
		}
	}
	sample := &m.series[len(m.series)-1]
	sample.Shown, sample.Causes = max(sample.Shown, m.shown.final), m.tickCauses.mean()
}

func (m *meter) allCauses() causeSum {
	all := m.causes
	all.total.add(&m.tickCauses.total, 1)
	all.count += m.tickCauses.count
	return all
}
