package replication

import (
	"slices"

	"bitlens/codec/schema"
)

const (
	maxPayload  = 1200 // bytes
	udpOverhead = 28   // bytes of IP and UDP headers
)

// A packer turns the sender's choices into bytes, and reads them back.
type packer struct {
	*sender
	budget  *budget // nil if there is none
	history schema.History
	built   schema.Packet
	// decoded and records are the last packet as a receiver sees it.
	decoded schema.Packet
	records []record

	batch []int // the entities of the packet being built
	split bool  // the tick has other packets
}

// pack encodes a packet from as many of the entities as fit, and returns their
// number. The bytes are valid until the next call.
func (p *packer) pack(entities []int) (data []byte, n int, err error) {
	n = min(len(entities), p.capacity)
	if !p.placed {
		n = p.mostThatMayFit(entities[:n])
	}
	p.split = n < len(p.pending)
	for over := n + 1; ; { // the fewest records that are known not to fit
		p.batch = entities[:n]
		data, err = p.encode()
		fits := err == nil && len(data) <= maxPayload
		switch {
		case fits && n+1 < over:
			n++ // a shorter list may have a shorter header too
		case fits || err == nil && (n <= 1 || p.placed):
			return data, n, p.history.Resolve(&p.decoded)
		case n <= 1 || p.placed:
			return nil, 0, err
		case err != nil:
			// A size field may be full; any other fault comes back for one record.
			n, p.split = n*3/4, true
			over = n + 1
		case !p.split && p.relative:
			p.split = true // which may give it another baseline
		default:
			over, n, p.split = n, p.mostThatFit(len(data)), true
			if !p.elastic {
				over = n + 1
			}
		}
	}
}

// mostThatMayFit goes by a lower bound on sizes, so that no packet is built far too long.
func (p *packer) mostThatMayFit(entities []int) int {
	bits := 0
	for n, e := range entities {
		bits += max(1, p.recordBits)
		gates := p.gatesOf(e)
		for _, c := range p.channels {
			if gates[c.gate] {
				bits += c.leastBits
			}
		}
		if bits > maxPayload*8 {
			return max(1, n)
		}
	}
	return len(entities)
}

// mostThatFit drops records from the end of a decoded packet of too many bytes.
func (p *packer) mostThatFit(size int) int {
	excess := (size - maxPayload) * 8
	if last := p.decoded.Entries[len(p.decoded.Entries)-1]; last.Kind == schema.Padding {
		excess -= last.Width
	}
	n := len(p.records)
	for n > 1 && (excess > 0 || n == len(p.records)) {
		n--
		excess -= p.decoded.Entries[p.records[n].from].Width
	}
	return max(1, min(n, len(p.batch)-1))
}

func (p *packer) encode() ([]byte, error) {
	p.built.Reset()
	p.built.Lenient = true
	entity := -1
	if len(p.batch) > 0 {
		entity = p.batch[0]
	}
	p.addAll(p.root, entity)
	data, err := p.schema.Encode(&p.built, &p.history)
	if err == nil {
		err = p.schema.Decode(&p.decoded, data)
		p.records = p.binding.appendRecords(p.records[:0], &p.decoded)
	}
	return data, err
}

// addAll adds a group's members. In the header, entity is the packet's first.
func (p *packer) addAll(nodes []*node, entity int) {
	for _, n := range nodes {
		switch {
		case n.gate != 0 && !p.open[entity*len(p.gates)+n.gate]:
		case n.origin == fromSource:
			p.built.AddCode(n.field, n.channel.code[entity])
		case !n.list:
			p.add(n, entity)
		default:
			p.addList(n, entity)
		}
	}
}

func (p *packer) addList(n *node, entity int) {
	p.built.BeginList(n.field)
	if n.origin == fromEntities {
		for _, e := range p.batch {
			p.add(n, e)
		}
	}
	for range n.repeats {
		p.add(n, entity)
	}
	p.built.End()
}

func (p *packer) add(n *node, entity int) {
	f := n.field
	switch n.origin {
	case fromMembers, fromEntities:
		p.built.Begin(f)
		p.addAll(n.members, entity)
		p.built.End()
	case fromID:
		p.built.AddCode(f, p.roster.ids.code(entity))
	case fromRemoved:
		p.built.Add(f, float64(removedCode(!p.live[entity])))
	case fromAnyRemoved:
		p.built.Add(f, float64(removedCode(slices.ContainsFunc(p.batch, func(e int) bool { return !p.live[e] }))))
	case fromSeq:
		p.built.AddCode(f, wrap(p.seq, f))
	case fromBaselineSeq:
		seq := p.schema.Seq
		p.built.Add(f, seq.Coding.Decode(wrap(p.baselineFor(n, entity), seq)))
	case fromBaselineAge:
		p.built.Add(f, float64(p.seq-p.baselineFor(n, entity)))
	default:
		if f.Shape == schema.Data {
			p.built.AddBytes(f, n.data)
		} else {
			p.built.AddCode(f, n.code)
		}
	}
}

func (p *packer) baselineFor(n *node, entity int) int {
	if !p.split && !n.inRecord {
		entity = -1
	}
	return p.baseline(entity)
}

// wrap returns the code of a sequence number in a field.
func wrap(seq int, f *schema.Field) uint64 {
	if uint64(seq) <= f.Top {
		return uint64(seq)
	}
	return uint64(seq) % (f.Top + 1)
}
