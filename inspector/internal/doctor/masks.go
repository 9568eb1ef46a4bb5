package doctor

import (
	"fmt"
	"slices"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// maskBits moves a field to a bit that packets set and no field claims, or
// numbers a whole mask from its other end. The exchanges are of two fields' bits.
func maskBits(l flow.Layout, packets []Packet) (moves, exchanges []change) {
	s := l.Schema
	seen := masksSeen(l, packets)
	for _, mask := range s.Fields {
		if seen[mask] == 0 {
			continue
		}
		members := slices.DeleteFunc(slices.Clone(mask.Parent.Fields), func(f *schema.Field) bool { return f.Mask != mask })
		members = members[:min(len(members), 64)]
		if len(members) > 2 {
			moves = append(moves, reversedMask(s, mask, members))
		}
		spare := seen[mask]
		for _, f := range members {
			spare &^= 1 << f.MaskBit
		}
		for i, f := range members {
			for bit := range mask.Bits {
				if spare>>bit&1 != 0 {
					moves = append(moves, moveBit(s, f, bit))
				}
			}
			for _, g := range members[:i] {
				if f.MaskBit != g.MaskBit && seen[mask]&(1<<f.MaskBit|1<<g.MaskBit) != 0 {
					exchanges = append(exchanges, moveBit(s, g, f.MaskBit).and(moveBit(s, f, g.MaskBit)))
				}
			}
		}
	}
	return moves, exchanges
}

// masksSeen returns the bits that packets set in each mask. In a packet that fails
// only the first use counts, since a wrong bit turns what follows into noise.
func masksSeen(l flow.Layout, packets []Packet) map[*schema.Field]uint64 {
	seen := map[*schema.Field]uint64{}
	var m flow.Message
	read := 0
	for _, packet := range packets {
		if read += len(packet.Data); read > largeBytes {
			break
		}
		m.Values.Context = packet.Context
		l.Decode(&m, packet.Data)
		fits, met := m.Status() == flow.Fits, map[*schema.Field]bool{}
		for _, e := range m.Values.Entries {
			if e.Kind == schema.Value && e.Field.Holds == schema.Flags && (fits || !met[e.Field]) {
				seen[e.Field], met[e.Field] = seen[e.Field]|e.Code, true
			}
		}
	}
	return seen
}

func moveBit(s *schema.Schema, f *schema.Field, bit int) change {
	claim := fmt.Sprintf("%s is sent under mask bit %d, not %d", s.ShortName(f), bit, f.MaskBit)
	return set(s, []*schema.Field{f}, "mask_bit", strconv.Itoa(bit), claim)
}

func reversedMask(s *schema.Schema, mask *schema.Field, members []*schema.Field) (c change) {
	lowest, highest := mask.Bits, 0
	for _, f := range members {
		lowest, highest = min(lowest, f.MaskBit), max(highest, f.MaskBit)
	}
	for _, f := range members {
		if bit := lowest + highest - f.MaskBit; bit != f.MaskBit {
			c = c.and(moveBit(s, f, bit))
		}
	}
	c.claim = fmt.Sprintf("the bits of %s are numbered from the other end", s.ShortName(mask))
	return c
}
