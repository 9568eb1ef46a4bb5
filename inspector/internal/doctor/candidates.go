package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/score"
)

// maxFields bounds how many fields of a huge schema get candidates of their own.
const maxFields = 128

// candidates lists the usual mistakes, the likeliest first, since the search may not reach them all.
func candidates(base *trial, packets []Packet) []change {
	s := base.Schema
	sets := fieldSets(s, base.reads)
	widths := widthsOf(s, sets)
	moves, exchanges := maskBits(base.Layout, packets)
	var dialects []change
	for _, fields := range sets {
		dialects = append(dialects, mistaken(s, fields, "dialect")...)
	}
	var orders []change
	if base.claim == "" || !faultless(base.score) {
		orders = swaps(s)
	}
	// Records that follow one another and all move smoothly have the right size.
	resizable := slices.DeleteFunc(slices.Clone(widths), func(w width) bool {
		return faultless(base.score) && base.score.MovesInRuns(w.fields[0])
	})
	likely, unlikely := resizes(resizable, 1, 2), trades(widths, true, 1, 2)
	if base.score.Fitting == base.score.Packets && base.score.Lengths > 2 {
		likely, unlikely = unlikely, likely // the total is probably right
	}
	return slices.Concat(
		headers(base.Layout),
		[]change{otherBitOrder(s)},
		paddings(base.Layout, packets),
		byteOrders(s, sets),
		dialects,
		moves,
		likely,
		wordSizes(resizable),
		orders,
		exchanges,
		unlikely,
		resizes(resizable, 3, 4),
		trades(widths, true, 3, 4),
		trades(widths, false, 1, 2),
	)
}

// reads tells whether a field could matter. The schemas of whole protocols have
// hundreds, of which the packets that fit vouch for all but those that they hold.
func (t *trial) reads(f *schema.Field) bool {
	return !t.Schema.Connected() || t.score.Values(f) != nil || t.score.Fitting < t.score.Packets
}

// fieldSets returns each field that has a code and is read, and then the sets that one
// constant in a game would govern: the axes of a vector, and siblings that are alike.
func fieldSets(s *schema.Schema, read func(*schema.Field) bool) (sets [][]*schema.Field) {
	type family struct {
		record *schema.Field
		trait  string
	}
	var order []family
	families := map[family][]*schema.Field{}
	for _, f := range s.Fields {
		if f.Shape != schema.Number && f.Shape != schema.Rotation || len(sets) == maxFields || !read(f) {
			continue
		}
		sets = append(sets, []*schema.Field{f})
		for _, trait := range traits(f) {
			k := family{f.Record(), fmt.Sprint(trait, f.Type, f.Bits, f.Varint)}
			if families[k] = append(families[k], f); len(families[k]) == 2 {
				order = append(order, k)
			}
		}
	}
	for _, k := range order {
		if !slices.ContainsFunc(sets, func(set []*schema.Field) bool { return slices.Equal(set, families[k]) }) {
			sets = append(sets, families[k])
		}
	}
	return sets
}

// traits names the families that a field belongs to.
func traits(f *schema.Field) (list []string) {
	if score.IsMotion(f) || f.Varint != 0 {
		list = append(list, fmt.Sprint("within ", f.Min, f.Max))
	}
	if vector := strings.TrimRight(f.Role, "xyzw"); vector != f.Role {
		for _, axes := range []string{"xyzw", "xy", "xz"} {
			if strings.Contains(axes, f.Role[len(vector):]) {
				list = append(list, vector+" "+axes)
			}
		}
	}
	return list
}

// set returns the change that gives one key of some fields the same value.
func set(s *schema.Schema, fields []*schema.Field, key, value, claim string) change {
	c := change{claim: claim, size: editSize * len(fields)}
	for _, f := range fields {
		c.edits = append(c.edits, schema.Edit{Path: s.ShortName(f) + "." + key, Value: value})
	}
	return c
}

func setTop(key, value, claim string) change {
	return change{claim: claim, edits: []schema.Edit{{Path: key, Value: value}}, size: editSize}
}

func headers(l flow.Layout) (list []change) {
	if l.Schema.Connected() {
		return nil // a skip would come off the datagram, not off these messages
	}
	skip := l.Skip
	for n := max(0, skip-score.MaxHeader); n <= skip+score.MaxHeader; n++ {
		claim := "each packet starts with a header of " + english.Count(n, "byte")
		if n == 0 {
			claim = "the packets have no header to skip"
		}
		if n != skip {
			list = append(list, change{claim: claim, moreSkip: n - skip, size: editSize + max(n-skip, skip-n)})
		}
	}
	return list
}

func otherBitOrder(s *schema.Schema) change {
	if s.Order == codec.LSB {
		return setTop("bit_order", "msb", "the most significant bit is written first")
	}
	return setTop("bit_order", "lsb", "the least significant bit is written first")
}

// paddings offers the words that every packet is a multiple of.
func paddings(l flow.Layout, packets []Packet) (list []change) {
	for _, bits := range []int{8, 32, 16, 64, 128} { // a tie goes to the first
		ragged := slices.ContainsFunc(packets, func(p Packet) bool { return 8*(len(p.Data)-l.Skip)%bits != 0 })
		if bits != l.Schema.PadTo && !ragged {
			list = append(list, setTop("pad_to", strconv.Itoa(bits), fmt.Sprintf("packets are padded to a multiple of %d bits", bits)))
		}
	}
	return list
}

func byteOrders(s *schema.Schema, sets [][]*schema.Field) (list []change) {
	for _, endian := range []string{"big", "little"} {
		var all []*schema.Field
		for _, fields := range sets {
			if slices.ContainsFunc(fields, func(f *schema.Field) bool { return otherEndian(s, f) != endian }) {
				continue
			}
			list = append(list, set(s, fields, "endian", endian, subject(s, fields)+" "+endian+"-endian"))
			if len(fields) == 1 {
				all = append(all, fields[0])
			}
		}
		if len(all) > 1 {
			list = append(list, set(s, all, "endian", endian, "every number of whole bytes is "+endian+"-endian"))
		}
	}
	return list
}

// otherEndian returns the byte order that f does not have, or "" if it can have none.
func otherEndian(s *schema.Schema, f *schema.Field) string {
	switch {
	case f.Bits <= 8 || f.Bits%8 != 0 || f.Varint != 0 || !f.Takes("endian"):
		return ""
	case f.Swap == (s.Order == codec.MSB):
		return "big"
	}
	return "little"
}

// mistaken returns the changes of one kind that the fields' type is often confused with.
func mistaken(s *schema.Schema, fields []*schema.Field, kind string) (list []change) {
	for _, m := range fields[0].Mistakes() {
		if m.Kind == kind {
			var c change
			for _, key := range m.Keys {
				c = c.and(set(s, fields, key.Path, key.Value, "it"))
			}
			c.claim = subject(s, fields) + " " + m.Claim
			list = append(list, c)
		}
	}
	return list
}
