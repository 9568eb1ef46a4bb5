package doctor

import (
	"math"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A score is how well one layout explains some packets.
type score struct {
	packets, fitting int
	// explained counts the packets of flows in which most fit. A capture often
	// holds other flows, which the schema was never meant for.
	explained int
	lengths   int // how many different lengths the fitting packets have

	// streams has lanes for each field, then one for each skipped byte, then
	// padding. Those that took no value are nil.
	streams []*stream
	costs   []float64 // of each stream, then of the bits that are in none

	raw     float64 // bits in the packets
	opaque  float64 // of those, the ones in bytes and strings
	cost    float64 // bits that it takes to predict them
	penalty float64 // for the packets that do not fit, also in bits
}

// A field's value, and what may stand before it or in its place, each have a lane.
const (
	valueLane = iota
	presenceLane
	flagLane
	differenceLane
	lanes
)

// maxHeader is the longest header that is looked for, in bytes.
const maxHeader = 32

// Mean steps, as shares of a range. Noise has a third.
const (
	roughField  = 0.15
	roughLayout = 0.08
)

func (s *score) total() float64 { return s.cost + s.penalty }

// gainOver returns the bits saved against another layout, and what the streams
// cost there, each weighted by how much it differs. A fault in one small field
// is then not lost in a large packet.
func (s *score) gainOver(before *score) (gain, of float64) {
	largest := 1.0
	for i, cost := range before.costs {
		differs := math.Abs(cost - s.costs[i])
		of, largest = of+cost*differs, max(largest, differs)
	}
	// Bytes that the schema leaves opaque often have patterns, and reaching into them is no gain.
	gain = before.cost - s.cost - max(0, before.opaque-s.opaque)
	return gain, max(of/largest, gain)
}

// motion returns the streams that are expected to move smoothly.
func (s *score) motion() (streams []*stream) {
	for i, st := range s.streams {
		if st != nil && i%lanes == valueLane && st.field != nil && isMotion(st.field) {
			streams = append(streams, st)
		}
	}
	return streams
}

func isMotion(f *schema.Field) bool {
	_, integer := f.Coding.(schema.Integer)
	switch f.Role {
	case "seq", "id", "removed":
		return false
	case "":
		return !integer && f.Shape != schema.Data
	}
	return true
}

// meanStep is the mean step of all motion, as a share of each field's range.
func (s *score) meanStep() float64 {
	travel, steps := 0.0, 0
	for _, st := range s.motion() {
		travel, steps = travel+st.travel, steps+st.steps
	}
	return travel / float64(max(1, steps))
}

// roughest returns the field of motion that jumps most, or nil if all are smooth.
func (s *score) roughest() (f *schema.Field) {
	worst := roughField
	for _, st := range s.motion() {
		if mean := st.travel / float64(max(st.steps, fewPackets)); mean > worst && st.field.Relative == nil {
			f, worst = st.field, mean
		}
	}
	return f
}

// smooth tells whether entities recur and move a little at a time.
func (s *score) smooth() bool {
	values, steps := 0, 0
	for _, st := range s.motion() {
		if st.field.Relative == nil { // or only the jumps are sent whole
			values, steps = values+st.values, steps+st.steps
		}
	}
	return values == 0 || 3*steps >= values && s.meanStep() < roughLayout && s.roughest() == nil
}

// A scorer reads packets under a layout. Its memory serves one layout after another.
type scorer struct {
	// opaqueHeader prices skipped bytes as noise, so that skipping cannot win
	// by predicting bytes that the schema leaves alone.
	opaqueHeader bool

	score     *score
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

// measure scores a layout on packets that are grouped by flow.
func (r *scorer) measure(l flow.Layout, flows [][][]byte) *score {
	s := &score{streams: make([]*stream, len(l.Schema.Fields)*lanes+maxHeader+1)}
	r.score = s
	lengths := map[int]bool{}
	for _, payloads := range flows {
		r.forget()
		fitting := 0
		for _, data := range payloads {
			bits := float64(8 * len(data))
			s.raw += bits
			if l.Decode(&r.message, data); r.message.Status() == flow.Fits {
				fitting, lengths[len(data)] = fitting+1, true
			} else {
				s.penalty += 16 + bits/4
			}
			r.addHeader(r.message.Header[:min(len(r.message.Header), maxHeader)])
			r.addEntries()
		}
		s.packets, s.fitting = s.packets+len(payloads), s.fitting+fitting
		if 5*fitting >= 4*len(payloads) {
			s.explained += len(payloads)
		}
	}
	s.lengths = len(lengths)
	s.sum()
	return s
}

func (s *score) sum() {
	s.costs = make([]float64, len(s.streams)+1)
	rest := s.raw
	for i, st := range s.streams {
		if st != nil {
			s.costs[i] = st.cost()
			s.cost, rest = s.cost+s.costs[i], rest-float64(st.raw)
		}
	}
	s.costs[len(s.streams)] = rest
	s.cost += rest
}

func (r *scorer) forget() {
	if r.last == nil {
		r.last, r.successor = map[source]uint64{}, map[source]uint64{}
	}
	clear(r.last)
	clear(r.successor)
}

func (r *scorer) stream(i int, f *schema.Field) *stream {
	if r.score.streams[i] == nil {
		r.score.streams[i] = &stream{field: f}
	}
	return r.score.streams[i]
}

// addHeader prices a skipped byte above a field, or skipping whole records would pay.
func (r *scorer) addHeader(header []byte) {
	if r.opaqueHeader {
		return
	}
	first := len(r.score.streams) - 1 - maxHeader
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
func (r *scorer) addCode(from source, f *schema.Field, code uint64, width int) {
	st := r.stream(from.stream, f)
	if before, ok := r.last[from]; ok {
		st.addMiss(width, signed(code-before, width))
	} else {
		st.addFirst(width)
	}
	r.last[from] = code
}

func (r *scorer) addEntries() {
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

func (r *scorer) addEntry(e *schema.Entry, entity uint64) {
	from := func(lane int) source { return source{e.Field.Index*lanes + lane, entity} }
	switch e.Kind {
	case schema.Padding:
		r.addPadding(e)
	case schema.Presence:
		r.addCode(from(presenceLane), e.Field, e.Code, 1)
	case schema.DeltaFlag:
		r.addCode(from(flagLane), e.Field, e.Code, 1)
	case schema.Unresolved:
		r.addCode(from(differenceLane), e.Field, e.Code, e.Width)
	case schema.Value:
		switch {
		case e.Field.Shape == schema.Data:
			r.score.opaque += float64(e.Width)
		case e.Field.Shape == schema.Computed:
		case e.Field.Role == "id":
			r.addID(e)
		default:
			r.addValue(from(valueLane), e)
		}
	}
}

func (r *scorer) addPadding(e *schema.Entry) {
	st := r.stream(len(r.score.streams)-1, nil)
	if e.Code == 0 && e.Width <= 64 {
		st.add(e.Width, exact, 0)
	} else {
		st.add(e.Width, unforeseen, float64(e.Width))
	}
}

func (r *scorer) addValue(from source, e *schema.Entry) {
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
func (r *scorer) addID(e *schema.Entry) {
	from := source{e.Field.Index * lanes, r.lastID}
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
