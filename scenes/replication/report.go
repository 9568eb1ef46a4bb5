package replication

import (
	"context"

	"bitlens/codec/schema"
	"bitlens/scenes"
)

// A Report is what a run cost. Its numbers are all finite.
type Report struct {
	Entities int     `json:"entities"`
	Ticks    int     `json:"ticks"`
	Packets  int     `json:"packets"`
	Lost     int     `json:"lost"` // packets
	Seconds  float64 `json:"seconds"`

	PayloadBytes int64 `json:"payload_bytes"`
	// WireBytes adds 28 bytes of IP and UDP for each packet.
	WireBytes int64 `json:"wire_bytes"`
	// Kbps is kilobits a second on the wire to one client, and ServerKbps to all Players.
	Kbps float64 `json:"kbps"`
	// PeakKbps is the most to one client in any one second.
	PeakKbps   float64 `json:"peak_kbps"`
	Players    int     `json:"players"`
	ServerKbps float64 `json:"server_kbps"`
	// FloatBytes and JSONBytes are the payload if every tick sent all values of
	// every entity as 32-bit floats, or as JSON.
	FloatBytes int64 `json:"float_bytes"`
	JSONBytes  int64 `json:"json_bytes"`

	// Clamped counts values out of range, once for each field, entity and tick.
	Clamped   int `json:"clamped"`
	Teleports int `json:"teleports"`
	// Error is what the encoding costs: on each tick, the distance from the true
	// position to that held by a receiver that got every packet at once.
	Error Stats `json:"error"`
	// Shown is what a player sees: on each frame, the distance from the true
	// position to the drawn one.
	Shown  Stats  `json:"shown"`
	Causes Causes `json:"causes"`
	// WorstFrame and WorstEntity are where Shown.Max happened.
	WorstFrame  int `json:"worst_frame"`
	WorstEntity int `json:"worst_entity"`

	Fields   []FieldReport `json:"fields"`
	Findings []Finding     `json:"findings"`
	Notes    []string      `json:"notes"`
	// Series has one Sample for each tick.
	Series []Sample `json:"-"`
}

// A FieldReport is one field's share of the bytes and the error.
type FieldReport struct {
	// Name is the schema's ShortName for the field, or "(padding)".
	Name string `json:"name"`
	// Bits is the total sent, presence bits and flags included. The Bits of all
	// fields sum to the payload.
	Bits int64 `json:"bits"`
	// Error is in the field's own units, and degrees for angles and rotations.
	// Each of qx to qw has the error of the whole rotation.
	Error   Stats `json:"error"`
	Clamped int   `json:"clamped"`
	// Min and Max bound the true values that the source gave it.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

// A Sample is one tick, with the frames up to the next.
type Sample struct {
	Frame                    int
	Time                     float64
	WireBytes, Packets, Lost int
	// Error and Shown are the largest of any entity.
	Error, Shown float64
	Causes       Causes
}

// Measure runs all of a source. If watch is not nil, it is called after every frame.
func Measure(ctx context.Context, src scenes.Source, s *schema.Schema, set Settings, watch func(*Run)) (*Report, error) {
	r, err := New(src, s, set, 0)
	if err != nil {
		return nil, err
	}
	if watch == nil {
		r.readOnly(r.Reads())
	}
	for r.Step() {
		if watch != nil {
			watch(r)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return r.Report(), nil
}

// Report sums up the frames so far. The result shares nothing with the run.
func (r *Run) Report() *Report {
	m := r.meter
	causes := m.allCauses()
	report := &Report{
		Entities: r.info.Entities, Ticks: len(m.series), Packets: m.packets, Lost: m.lost,
		PayloadBytes: m.payload, WireBytes: m.payload + udpOverhead*int64(m.packets), Players: r.settings.Players,
		FloatBytes: m.floatBytes, JSONBytes: m.jsonBytes, Teleports: r.lives.teleports,
		Error: m.error.stats(), Shown: m.shown.stats(), Causes: causes.mean(),
		WorstFrame: m.worstFrame, WorstEntity: m.worstEntity,
		Fields: m.fieldReports(), Findings: m.findings(),
		Notes: append([]string{}, r.notes...), Series: append([]Sample{}, m.series...),
	}
	for _, f := range report.Fields {
		report.Clamped += f.Clamped
	}
	if report.Ticks > 0 {
		report.Seconds = r.now - r.clock.time(r.start) + r.clock.frame
		report.Kbps = finite(float64(report.WireBytes) * 8 / 1000 / report.Seconds)
		report.ServerKbps = report.Kbps * float64(report.Players)
		if report.PeakKbps = report.Kbps; report.Seconds >= 1 {
			report.PeakKbps = float64(m.busiestSecond()) * 8 / 1000
		}
	}
	return report
}

// busiestSecond returns the most bytes on the wire in any one second.
func (m *meter) busiestSecond() (most int) {
	second := 1 - min(m.run.clock.frame, 1)/4 // a tick that is logged a little early belongs to the next
	bytes, oldest := 0, 0
	for _, tick := range m.series {
		for bytes += tick.WireBytes; tick.Time-m.series[oldest].Time >= second; oldest++ {
			bytes -= m.series[oldest].WireBytes
		}
		most = max(most, bytes)
	}
	return most
}

func (m *meter) fieldReports() (rows []FieldReport) {
	s := m.run.schema
	for _, f := range s.Fields {
		c := m.run.packer.channelOf[f.Index]
		if c == nil && m.bits[f.Index] == 0 {
			continue
		}
		row := FieldReport{Name: s.ShortName(f), Bits: m.bits[f.Index]}
		if c != nil {
			measured := &m.fields[c.index]
			row.Error, row.Clamped = m.fieldError(c).stats(), measured.clamped
			row.Min, row.Max = measured.values.low, measured.values.high
		}
		rows = append(rows, row)
	}
	return append(rows, FieldReport{Name: "(padding)", Bits: m.padding})
}
