package doctor

import (
	"fmt"
	"slices"

	"bitlens/codec/schema"
)

// Sequence is what the network did to packets, going by their seq.
type Sequence struct {
	Lost       int `json:"lost"`      // never arrived; a late packet is not lost
	Reordered  int `json:"reordered"` // arrived after a later one
	Duplicated int `json:"duplicated"`
	// Uncounted is the packets left out because their seq is no counter: a clock, say.
	Uncounted int `json:"uncounted"`
	// Channel names the field for each value of which seq counts by itself, if there is one.
	Channel string `json:"channel,omitempty"`
	// NoCounter is set if all packets are Uncounted.
	NoCounter bool `json:"-"`
}

func (s *Sequence) add(more Sequence) {
	s.Lost += more.Lost
	s.Reordered += more.Reordered
	s.Duplicated += more.Duplicated
	s.Uncounted += more.Uncounted
}

// String gives the counts in words, or why there are none.
func (s Sequence) String() string {
	if s.NoCounter {
		return "it does not rise by one a packet, so loss cannot be counted"
	}
	text := fmt.Sprintf("%d lost, %d reordered, %d duplicated", s.Lost, s.Reordered, s.Duplicated)
	if s.Channel != "" {
		text += ", counting each " + s.Channel + " by itself"
	}
	if s.Uncounted > 0 {
		text += fmt.Sprintf(", leaving out %d packets in which it does not rise by one", s.Uncounted)
	}
	return text
}

const (
	// MaxSequenceFlows is the limit of flows and channels that a SequenceCounter follows.
	MaxSequenceFlows = 50_000
	// The channel is chosen on the first packets, among the first fields of each.
	channelPackets = 2048
	channelFields  = 8
)

// A SequenceCounter counts lost, late and repeated packets in each flow, in at
// most 2 KB a flow. The zero value is ready to use.
type SequenceCounter struct {
	first []numbered // until there are enough to choose the channel
	count *channels  // from then on
}

// A numbered packet is as much of one as the counting needs.
type numbered struct {
	flow   int
	seq    code
	header []code // the integers that could be a channel
	digest uint8
	wanted bool
}

type code struct {
	field *schema.Field
	value uint64
}

// Add counts a decoded packet, whole or not. One without a seq is passed over.
// A flow is counted from its first wanted packet to its last. Those between were not lost, only filtered out.
func (c *SequenceCounter) Add(flow int, p *schema.Packet, wanted bool) {
	var header [channelFields]code
	n, digest := numbered{flow: flow, header: header[:0], wanted: wanted}, uint64(0)
	for i := range p.Entries {
		e := &p.Entries[i]
		switch digest = (digest + e.Code) * 0x9e3779b97f4a7c15; {
		case e.Kind != schema.Value || e.Field.Node != nil || e.Field.Holds != schema.Integers && e.Field.Holds != schema.Booleans || e.Field.Record() != nil:
		case e.Field.Role == "seq" && n.seq.field == nil:
			n.seq = code{e.Field, e.Code}
		case len(n.header) < channelFields:
			n.header = append(n.header, code{e.Field, e.Code})
		}
	}
	switch n.digest = uint8(digest >> 56); {
	case n.seq.field == nil:
	case c.count != nil:
		c.count.add(n)
	default:
		if c.first = append(c.first, n); len(c.first) == channelPackets {
			c.first, c.count = nil, bestChannels(c.first)
		}
	}
}

// Total returns the counts over all flows.
func (c *SequenceCounter) Total() Sequence {
	if c.count == nil {
		return bestChannels(c.first).total()
	}
	return c.count.total()
}

// Ignored returns how many packets were in flows past MaxSequenceFlows.
func (c *SequenceCounter) Ignored() int {
	if c.count == nil {
		return 0
	}
	return c.count.ignored
}

// channels keeps a numbering for each flow and value of a field, which may be nil.
type channels struct {
	field      *schema.Field
	numberings map[[2]uint64]*numbering
	ignored    int
}

func countChannels(field *schema.Field, packets []numbered) *channels {
	c := &channels{field: field, numberings: map[[2]uint64]*numbering{}}
	for _, n := range packets {
		c.add(n)
	}
	return c
}

// bestChannels splits flows by a field if they are badly out of order, and that puts them in order.
func bestChannels(packets []numbered) *channels {
	whole := countChannels(nil, packets)
	disorder := func(s Sequence) int { return s.Reordered + s.Duplicated + s.Uncounted }
	best, least := whole, disorder(whole.total())/4
	if 32*least < len(packets) {
		return whole
	}
	var tried []*schema.Field
	for _, n := range packets {
		for _, h := range n.header {
			if slices.Contains(tried, h.field) || len(tried) == 2*channelFields {
				continue
			}
			tried = append(tried, h.field)
			split := countChannels(h.field, packets)
			if left := disorder(split.total()); left < least && 8*len(split.numberings) <= len(packets) {
				best, least = split, left
			}
		}
	}
	return best
}

func (c *channels) add(n numbered) {
	key := [2]uint64{uint64(n.flow)}
	if i := slices.IndexFunc(n.header, func(h code) bool { return h.field == c.field }); i >= 0 {
		key[1] = n.header[i].value + 1
	}
	to := c.numberings[key]
	if to == nil {
		if !n.wanted {
			return
		} else if len(c.numberings) == MaxSequenceFlows {
			c.ignored++
			return
		}
		to = &numbering{}
		c.numberings[key] = to
	}
	if n.wanted {
		to.reported = nil
	} else if to.reported == nil {
		to.reported = new(to.total())
	}
	to.add(n.seq.field, n.seq.value, n.digest)
}

func (c *channels) total() (total Sequence) {
	total.NoCounter = len(c.numberings) > 0
	for _, n := range c.numberings {
		counts := n.total()
		total.add(counts)
		total.NoCounter = total.NoCounter && counts.Uncounted > 0
	}
	if c.field != nil {
		total.Channel = c.field.Name
	}
	return total
}
