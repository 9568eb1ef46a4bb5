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

	packets, lost, largestPacket   int
	payload, floatBytes, jsonBytes int64
	bits                           []int64 // by Field.Index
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

type jsonNumber struct {
	value  float32
	length int32
}

func newMeter(r *Run) *meter {
	n, channels := r.info.Entities, r.packer.channels
	ticks := min(float64(r.info.Frames-r.start), float64(r.info.Frames-r.start)*r.clock.frame*r.settings.Rate+2, 1<<16)
	m := &meter{
		run: r, stages: newStages(r.binding, r.ideal.state), worstFrame: r.start,
		bits: make([]int64, len(r.schema.Fields)), fields: make([]fieldMeter, len(channels)),
		series:       make([]Sample, 0, int(ticks)),
		teleportWait: r.clock.period + lag(r.settings, &r.clock) + teleportGrace,
		idBytes:      make([]uint8, n),
	}
	for i, c := range channels {
		if c.column >= 0 {
			m.fields[i].json = make([]jsonNumber, n*c.width())
		}
	}
	if id := r.binding.id; id != nil {
		var text [24]byte
		for e := range m.idBytes {
			value := id.Coding.(schema.Integer).Int(r.packer.ids.code(e))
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
			m.bits[e.Field.Index] += int64(e.Width)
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
	m.stages.update(r.packer.channels, truth, r.sent.before.state, r.sent.life, r.now/r.clock.pace)
	m.error.next()
	for e, live := range truth.Live {
		if live {
			m.error.add(r.binding.distance(truth, r.ideal.state, e))
			for axis := range m.axes {
				m.axes[axis].add(truth.Columns[axis][e])
			}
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
	for e, live := range r.tick.Truth.Live {
		if !live {
			continue
		}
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
	m.rotation.next()
	for e, q := range r.packer.rotations {
		if r.tick.Truth.Live[e] {
			m.rotation.add(q.degrees(r.binding.rotation(quaternionOf(r.ideal.state, e))))
		}
	}
}

// fieldError returns a channel's errors. All parts of a rotation have those of the whole.
func (m *meter) fieldError(c *channel) *histogram {
	if c.turns() {
		return &m.rotation
	}
	return &m.fields[c.index].error
}

// measurePlainForms sizes the tick's whole state as 32-bit floats, and as a
// JSON list of objects with the digits that those floats need.
func (m *meter) measurePlainForms(truth *scenes.State) {
	var live int64
	for e := range truth.Live {
		if truth.Live[e] {
			live++
			m.jsonBytes += int64(m.idBytes[e])
		}
	}
	// Each object and each value is counted with a comma, which the last one lacks.
	m.jsonBytes += int64(len("[]")) + live*int64(len("{},")-1) - min(live, 1)
	for i, c := range m.run.packer.channels {
		if c.column < 0 {
			continue
		}
		frame := len(c.field.Name) + len(`"":,`)
		if c.width() > 1 {
			frame += len("[,,,]")
		}
		m.jsonBytes += live * int64(frame)
		m.floatBytes += live * 4 * int64(c.width())
		for k := range c.width() {
			m.jsonBytes += digits(m.fields[i].json[k*len(truth.Live):], truth.Columns[int(c.column)+k], truth.Live)
		}
	}
}

func digits(last []jsonNumber, values []float64, live []bool) (total int64) {
	var text [32]byte
	for e, v := range values {
		if !live[e] {
			continue
		}
		if n := &last[e]; n.length == 0 || n.value != float32(v) {
			n.value, n.length = float32(v), int32(len(strconv.AppendFloat(text[:0], v, 'g', -1, 32)))
		}
		total += int64(last[e].length)
	}
	return total
}

func (m *meter) measureFrame() {
	r := m.run
	shown, lossless := r.player.shown, r.player.shown
	if r.lossless != nil {
		lossless = r.lossless.shown
	}
	m.shown.next()
	for e, live := range r.truth.Live {
		teleporting := r.player.life[e] != r.lives.count[e] && r.now-r.lives.began[e] < m.teleportWait
		if !live || !shown.Live[e] || teleporting {
			continue
		}
		d := r.binding.distance(r.truth, shown, e)
		if d > m.shown.max {
			m.worstFrame, m.worstEntity = r.frame, e
		}
		m.shown.add(d)
		m.stages.share(&m.tickCauses, d, r.truth, lossless, shown, e)
	}
	sample := &m.series[len(m.series)-1]
	sample.Shown, sample.Causes = max(sample.Shown, m.shown.final), m.tickCauses.mean()
}

func (m *meter) allCauses() causeSum {
	all := m.causes
	all.total.add(m.tickCauses.total, 1)
	all.count += m.tickCauses.count
	return all
}
