// Package score measures how well a layout explains a capture, as the bits that
// it takes to predict every value from the one before. Under the right layout
// ids recur, seq counts and entities move a little at a time. Under a wrong
// one they are noise, even if every packet ends in the right place.
package score

import (
	"math"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A Score is how well one layout explains some packets.
type Score struct {
	Packets, Fitting int
	// Explained counts the packets of flows in which most fit. A capture often
	// holds other flows, which the schema was never meant for.
	Explained int
	Lengths   int // how many different lengths the fitting packets have

	// streams has one for each part of each field, then one for each skipped byte, then
	// padding. Those that took no value are nil.
	streams []*Stream
	costs   []float64 // of each stream, then of the bits that are in none

	Raw     float64 // bits in the packets
	opaque  float64 // of those, the ones in bytes and strings
	Cost    float64 // bits that it takes to predict them
	penalty float64 // for the packets that do not fit, also in bits
}

// A field's value, and what may stand before it or in its place, are its parts.
const (
	valuePart = iota
	presencePart
	flagPart
	differencePart
	parts
)

// MaxHeader is the longest header that is looked for, in bytes.
const MaxHeader = 32

// Mean steps, as shares of a range. Noise has a third.
const (
	roughField  = 0.15
	roughLayout = 0.08
)

// FewPackets is the count below which finding nothing means little.
const FewPackets = 8

// Total is the cost with a penalty for the packets that do not fit.
func (s *Score) Total() float64 { return s.Cost + s.penalty }

// GainOver returns the bits saved against another layout, and what the streams
// cost there, each weighted by how much it differs. A fault in one small field
// is then not lost in a large packet.
func (s *Score) GainOver(before *Score) (gain, of float64) {
	largest := 1.0
	for i, cost := range before.costs {
		differs := math.Abs(cost - s.costs[i])
		of, largest = of+cost*differs, max(largest, differs)
	}
	// Bytes that the schema leaves opaque often have patterns, and reaching into them is no gain.
	gain = before.Cost - s.Cost - max(0, before.opaque-s.opaque)
	return gain, max(of/largest, gain)
}

// Values returns the stream of a field's values, or nil if it took none.
func (s *Score) Values(f *schema.Field) *Stream { return s.streams[f.Index*parts] }

// Motion returns the streams that are expected to move smoothly.
func (s *Score) Motion() (streams []*Stream) {
	for i, st := range s.streams {
		if st != nil && i%parts == valuePart && st.field != nil && IsMotion(st.field) {
			streams = append(streams, st)
		}
	}
	return streams
}

// IsMotion tells whether a field is expected to move smoothly.
func IsMotion(f *schema.Field) bool {
	_, integer := f.Coding.(schema.Integer)
	switch f.Role {
	case "seq", "id", "removed":
		return false
	case "":
		return !integer && f.Shape != schema.Data
	}
	return true
}

// MeanStep is the mean step of all motion, as a share of each field's range.
func (s *Score) MeanStep() float64 {
	travel, steps := 0.0, 0
	for _, st := range s.Motion() {
		travel, steps = travel+st.travel, steps+st.steps
	}
	return travel / float64(max(1, steps))
}

// Roughest returns the field of motion that jumps most, or nil if all are smooth.
func (s *Score) Roughest() (f *schema.Field) {
	worst := roughField
	for _, st := range s.Motion() {
		if mean := st.travel / float64(max(st.steps, FewPackets)); mean > worst && st.field.Relative == nil {
			f, worst = st.field, mean
		}
	}
	return f
}

// Smooth tells whether entities recur and move a little at a time.
func (s *Score) Smooth() bool {
	values, steps := 0, 0
	for _, st := range s.Motion() {
		if st.field.Relative == nil { // or only the jumps are sent whole
			values, steps = values+st.values, steps+st.steps
		}
	}
	return values == 0 || 3*steps >= values && s.MeanStep() < roughLayout && s.Roughest() == nil
}

// A Scorer reads packets under a layout. Its memory serves one layout after another.
type Scorer struct {
	// OpaqueHeader prices skipped bytes as noise, so that skipping cannot win
	// by predicting bytes that the schema leaves alone.
	OpaqueHeader bool

	score     *Score
	message   flow.Message
	last      map[source]uint64
	successor map[source]uint64 // the id that came after each id
	entities  []uint64          // for each entry, whose it is
	lastID    uint64
}

// A source is one stream of one entity.
type source struct {
	stream int
	entity uint64
}

// Measure scores a layout on packets that are grouped by flow.
func (r *Scorer) Measure(l flow.Layout, flows [][][]byte) *Score {
	s := &Score{streams: make([]*Stream, len(l.Schema.Fields)*parts+MaxHeader+1)}
	r.score = s
	lengths := map[int]bool{}
	for _, payloads := range flows {
		r.forget()
		fitting := 0
		for _, data := range payloads {
			bits := float64(8 * len(data))
			s.Raw += bits
			if l.Decode(&r.message, data); r.message.Status() == flow.Fits {
				fitting, lengths[len(data)] = fitting+1, true
			} else {
				s.penalty += 16 + bits/4
			}
			r.addHeader(r.message.Header[:min(len(r.message.Header), MaxHeader)])
			r.addEntries()
		}
		s.Packets, s.Fitting = s.Packets+len(payloads), s.Fitting+fitting
		if 5*fitting >= 4*len(payloads) {
			s.Explained += len(payloads)
		}
	}
	s.Lengths = len(lengths)
	s.sum()
	return s
}

func (s *Score) sum() {
	s.costs = make([]float64, len(s.streams)+1)
	rest := s.Raw
	for i, st := range s.streams {
		if st != nil {
			s.costs[i] = st.Cost()
			s.Cost, rest = s.Cost+s.costs[i], rest-float64(st.raw)
		}
	}
	s.costs[len(s.streams)] = rest
	s.Cost += rest
}

func (r *Scorer) forget() {
	if r.last == nil {
		r.last, r.successor = map[source]uint64{}, map[source]uint64{}
	}
	clear(r.last)
	clear(r.successor)
}

func (r *Scorer) stream(i int, f *schema.Field) *Stream {
	if r.score.streams[i] == nil {
		r.score.streams[i] = &Stream{field: f}
	}
	return r.score.streams[i]
}

// addHeader prices a skipped byte above a field, or skipping whole records would pay.
func (r *Scorer) addHeader(header []byte) {
	if r.OpaqueHeader {
		return
	}
	first := len(r.score.streams) - 1 - MaxHeader
	for i, b := range header {
		from, st := source{stream: first + i}, r.stream(first+i, nil)
		if before, ok := r.last[from]; ok && before == uint64(b) {
			st.add(8, exact, 1)
		} else {
			st.add(8, unforeseen, 8)
		}
		r.last[from] = uint64(b)
	}
}

// addCode adds a code that wraps around and has no other meaning.
func (r *Scorer) addCode(from source, f *schema.Field, code uint64, width int) {
	st := r.stream(from.stream, f)
	if before, ok := r.last[from]; ok {
		st.addMiss(width, signed(code-before, width))
	} else {
		st.addFirst(width)
	}
	r.last[from] = code
}

func (r *Scorer) addEntries() {
	r.entities, r.lastID = r.entities[:0], math.MaxUint64
	for i := range r.message.Values.Entries {
		e := &r.message.Values.Entries[i]
		var entity uint64
		if e.Parent >= 0 {
			entity = r.entities[e.Parent]
		}
		if e.Index >= 0 { // until an id says otherwise, a record is known by its place
			entity = entity*1_000_003 + uint64(e.Index) + 1<<40
		}
		r.entities = append(r.entities, entity)
		r.addEntry(e, entity)
	}
}

func (r *Scorer) addEntry(e *schema.Entry, entity uint64) {
	from := func(part int) source { return source{e.Field.Index*parts + part, entity} }
	switch e.Kind {
	case schema.Padding:
		r.addPadding(e)
	case schema.Presence:
		r.addCode(from(presencePart), e.Field, e.Code, 1)
	case schema.DeltaFlag:
		r.addCode(from(flagPart), e.Field, e.Code, 1)
	case schema.Unresolved:
		r.addCode(from(differencePart), e.Field, e.Code, e.Width)
	case schema.Value:
		switch {
		case e.Field.Shape == schema.Data:
			r.score.opaque += float64(e.Width)
		case e.Field.Shape == schema.Computed:
		case e.Field.Role == "id":
			r.addID(e)
		default:
			r.addValue(from(valuePart), e)
		}
	}
}

func (r *Scorer) addPadding(e *schema.Entry) {
	st := r.stream(len(r.score.streams)-1, nil)
	if e.Code == 0 && e.Width <= 64 {
		st.add(e.Width, exact, 0)
	} else {
		st.add(e.Width, unforeseen, float64(e.Width))
	}
}

func (r *Scorer) addValue(from source, e *schema.Entry) {
	st := r.stream(from.stream, e.Field)
	if before, ok := r.last[from]; ok {
		st.follow(e, before)
	} else {
		st.addFirst(e.Width)
	}
	r.last[from] = e.Code
}

// addID expects ids in the order that they last came in, or else close
// together. It gives the rest of the record to that id.
func (r *Scorer) addID(e *schema.Entry) {
	from := source{e.Field.Index * parts, r.lastID}
	st := r.stream(from.stream, e.Field)
	if next, ok := r.successor[from]; ok && next == e.Code {
		st.add(e.Width, exact, 0)
	} else if e.Code == r.lastID {
		st.add(e.Width, unforeseen, float64(e.Width))
	} else {
		st.addMiss(e.Width, signed(e.Code-r.lastID, 64))
	}
	r.successor[from], r.lastID = e.Code, e.Code
	for at := e.Parent; at >= 0; at = r.message.Values.Entries[at].Parent {
		if r.entities[at] = e.Code; r.message.Values.Entries[at].Index >= 0 {
			break
		}
	}
}

func signed(code uint64, width int) float64 { return float64(codec.Signed(code, width)) }
