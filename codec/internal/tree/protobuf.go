package tree

import (
	"cmp"
	"errors"
	"slices"
)

// Protobuf reads messages of Protocol Buffers. A message runs to the end of the data.
//
// A message is an Object whose Type is its name. Neighbouring elements of a
// repeated field are one Array, or one Map. A scalar that proto3 leaves out is
// an implied zero, after the fields that were sent. A field of no known type
// is named by its number.
type Protobuf struct {
	reader  protoReader
	message *protoMessage // nil for numbered fields
	named   bool          // the caller chose message

	candidates []protoCandidate // the best first; none once the choice is evident
	streak     int              // packets for which message has been the best
}

// A protoCandidate is a type that the packets may have.
type protoCandidate struct {
	message *protoMessage
	fitted  int // packets
	absent  int // fields that those packets left out
}

// evidence is how many packets settle the choice of a type, or rule one out.
const evidence = 16

// NewProtobuf returns a decoder for packets of the named type. With no name it
// takes the type that fits the packets best, so each direction of a connection
// needs a decoder of its own. While no one type is best, for a packet of
// another type, and with no proto, fields are numbered.
func NewProtobuf(proto *Proto, message string) (*Protobuf, error) {
	switch {
	case message != "" && proto == nil:
		return nil, errors.New("a message type needs the .proto file that declares it")
	case message != "":
		m, err := proto.find(message)
		if err != nil {
			return nil, err
		}
		return &Protobuf{message: m, named: true}, nil
	}
	p := new(Protobuf)
	if proto != nil {
		for _, m := range proto.messages {
			p.candidates = append(p.candidates, protoCandidate{message: m})
		}
	}
	return p, nil
}

// Clone returns an independent copy.
func (p *Protobuf) Clone() *Protobuf {
	clone := *p
	clone.reader, clone.candidates = protoReader{}, slices.Clone(p.candidates)
	return &clone
}

// Decode implements Decoder.
func (p *Protobuf) Decode(nodes []Node, data []byte) ([]Node, int, error) {
	if len(p.candidates) > 0 && len(data) > 0 {
		nodes = p.choose(nodes, data)
	}
	fit := fitTop
	if p.named {
		fit = fitLoosely
	}
	all, used, err := p.reader.read(nodes, data, p.message, fit)
	if p.reader.err == errMisfit {
		return p.reader.read(all[:len(nodes)], data, nil, fitLoosely)
	}
	return all, used, err
}

// choose tries each candidate on a packet, in the spare room of nodes.
func (p *Protobuf) choose(nodes []Node, data []byte) []Node {
	before, fits := p.message, false
	for i := range p.candidates {
		c := &p.candidates[i]
		all, _, err := p.reader.read(nodes, data, c.message, fitExactly)
		if nodes = all[:len(nodes)]; err == nil {
			c.fitted++
			c.absent += p.reader.absent
			fits = true
		}
	}
	if !fits {
		return nodes
	}
	slices.SortStableFunc(p.candidates, protoCandidate.compare)
	best := p.candidates[0]
	p.candidates = slices.DeleteFunc(p.candidates, func(c protoCandidate) bool { return c.fitted+evidence <= best.fitted })
	rivals := p.candidates[1:]
	if p.message = best.message; len(rivals) > 0 && best.compare(rivals[0]) == 0 {
		p.message = nil
	}
	if p.streak++; p.message != before {
		p.streak = 1
	}
	// A rival that only leaves out more fields may yet be proved right by a packet that has them.
	if p.streak >= evidence && !slices.ContainsFunc(rivals, func(c protoCandidate) bool { return c.rank() <= best.rank() }) {
		p.candidates = nil
	}
	return nodes
}

// rank is lowest for the likeliest type of a whole packet.
func (c protoCandidate) rank() (rank int) {
	if c.message.contained {
		rank += 2
	}
	if c.message.imported {
		rank++
	}
	return rank
}

func (c protoCandidate) compare(other protoCandidate) int {
	return cmp.Or(other.fitted-c.fitted, c.rank()-other.rank(), c.absent-other.absent)
}
