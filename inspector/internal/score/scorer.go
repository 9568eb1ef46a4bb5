package score

import (
	"math"
	"slices"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// A Packet is a payload, or a message above a transport with what that knows of it.
type Packet struct {
	Data    []byte
	Context schema.Context
}

// A Scorer reads packets under a layout. Its memory serves one layout after another.
type Scorer struct {
	// OpaqueHeader prices skipped bytes as noise, so that skipping cannot win
	// by predicting bytes that the schema leaves alone.
	OpaqueHeader bool

	score    *Score
	message  flow.Message
	last     lastCodes // for an id, the one that came after it
	entities []uint64  // for each entry, whose it is
	lastID   uint64
	tracks   map[source]*Track // of this flow, while MeasureWithTracks runs
}

// Measure scores a layout on packets that are grouped by flow.
func (r *Scorer) Measure(l flow.Layout, flows [][]Packet) *Score {
	s := &Score{streams: make([]*Stream, len(l.Schema.Fields)*parts+MaxHeader+1)}
	r.score = s
	lengths := map[int]bool{}
	for _, payloads := range flows {
		r.last.reset()
		clear(r.tracks)
		fitting := 0
		for _, p := range payloads {
			r.message.Values.Context = p.Context
			bits := float64(8 * len(p.Data))
			s.Raw += bits
			if l.Decode(&r.message, p.Data); r.message.Status() == flow.Fits {
				fitting, lengths[len(p.Data)] = fitting+1, true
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
		st := r.stream(first+i, nil)
		if before, ok := r.last.swap(sourceOf(first+i, 0), uint64(b)); ok && before == uint64(b) {
			st.add(8, exact, 1)
		} else {
			st.add(8, unforeseen, 8)
		}
	}
}

// addCode adds a code that wraps around and has no other meaning.
func (r *Scorer) addCode(from source, f *schema.Field, code uint64, width int) {
	st := r.stream(from.stream(), f)
	if before, ok := r.last.swap(from, code); ok {
		st.addMiss(width, signed(code-before, width))
	} else {
		st.addFirst(width)
	}
}

func (r *Scorer) addEntries() {
	entries := r.message.Values.Entries
	r.entities, r.lastID = slices.Grow(r.entities[:0], len(entries))[:len(entries)], math.MaxUint64
	clear(r.entities)
	for _, m := range r.message.Values.Mentions() {
		if m.Effect <= schema.Removes && m.From < len(entries) {
			r.entities[m.From] = uint64(m.ID) + 1
		}
	}
	for i := range entries { // an id names its whole record, even the fields before it
		if e := &entries[i]; e.Kind == schema.Value && e.Field.Role == "id" && e.Field.Shape == schema.Number {
			for at := e.Parent; at >= 0 && r.entities[at] == 0; at = entries[at].Parent {
				if r.entities[at] = e.Code + 1; entries[at].Index >= 0 {
					break
				}
			}
		}
	}
	for i := range entries {
		e, entity := &entries[i], &r.entities[i]
		if *entity == 0 {
			if e.Parent >= 0 {
				*entity = r.entities[e.Parent]
			}
			if e.Index >= 0 { // with no id, a record is known by its place
				*entity = *entity*1_000_003 + uint64(e.Index) + 1<<40
			}
		}
		r.addEntry(e, *entity)
	}
}

func (r *Scorer) addEntry(e *schema.Entry, entity uint64) {
	from := func(part int) source { return sourceOf(e.Field.Index*parts+part, entity) }
	switch e.Kind {
	case schema.Framing:
		r.score.Opaque += float64(e.Width)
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
		case e.Field.Shape == schema.Data || e.Field.Node != nil: // no edit reaches into a format that describes itself
			r.score.Opaque += float64(e.Width)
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
	st := r.stream(from.stream(), e.Field)
	if before, ok := r.last.swap(from, e.Code); ok {
		st.follow(e, before)
	} else {
		st.addFirst(e.Width)
	}
	if r.tracks != nil {
		r.track(from, e)
	}
}

// addID expects ids in the order that they last came in, or else close together.
func (r *Scorer) addID(e *schema.Entry) {
	from := sourceOf(e.Field.Index*parts, r.lastID)
	st := r.stream(from.stream(), e.Field)
	if next, ok := r.last.swap(from, e.Code); ok && next == e.Code {
		st.add(e.Width, exact, 0)
	} else if e.Code == r.lastID {
		st.add(e.Width, unforeseen, float64(e.Width))
	} else {
		st.addMiss(e.Width, signed(e.Code-r.lastID, 64))
	}
	r.lastID = e.Code
}

func signed(code uint64, width int) float64 { return float64(codec.Signed(code, width)) }
