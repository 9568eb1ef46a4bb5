package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/flow"
)

// maxFields bounds how many fields of a huge schema get candidates of their own.
const maxFields = 128

// candidates lists the usual mistakes, the likeliest first, since the search may not reach them all.
func candidates(base *trial, packets []Packet) []change {
	s := base.Schema
	sets := fieldSets(s)
	widths := widthsOf(s, sets)
	moves, swaps := maskBits(base.Layout, packets)
	likely, unlikely := resizes(widths, 1, 2), trades(widths, true, 1, 2)
	if base.score.fitting == base.score.packets && base.score.lengths > 2 {
		likely, unlikely = unlikely, likely // the total is probably right
	}
	return slices.Concat(
		headers(base.Skip),
		[]change{otherBitOrder(s)},
		paddings(base.Layout, packets),
		byteOrders(s, sets),
		dialects(s, sets),
		moves,
		likely,
		wordSizes(widths),
		swaps,
		unlikely,
		resizes(widths, 3, 4),
		trades(widths, true, 3, 4),
		trades(widths, false, 1, 2),
	)
}

// fieldSets returns each field that has a code, and then the sets that one
// constant in a game would govern: the axes of a vector, and siblings that are alike.
func fieldSets(s *schema.Schema) (sets [][]*schema.Field) {
	type kin struct {
		record *schema.Field
		trait  string
	}
	var order []kin
	families := map[kin][]*schema.Field{}
	for _, f := range s.Fields {
		if f.Shape != schema.Number && f.Shape != schema.Rotation || len(sets) == maxFields {
			continue
		}
		sets = append(sets, []*schema.Field{f})
		for _, trait := range traits(f) {
			k := kin{f.Record(), fmt.Sprint(trait, f.Type, f.Bits, f.Varint)}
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
	if isMotion(f) || f.Varint != 0 {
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

func headers(skip int) (list []change) {
	for n := max(0, skip-maxHeader); n <= skip+maxHeader; n++ {
		claim := "each packet starts with a header of " + describe.Count(n, "byte")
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
	case f.Bits <= 8 || f.Bits%8 != 0 || f.Varint != 0 || isDecimal(f):
		return ""
	case f.Swap == (s.Order == codec.MSB):
		return "big"
	}
	return "little"
}

func isDecimal(f *schema.Field) bool { return f.Type == "split_decimal" || f.Type == "signed_decimal" }

func dialects(s *schema.Schema, sets [][]*schema.Field) (list []change) {
	for _, fields := range sets {
		switch f := fields[0]; {
		case f.Shape == schema.Rotation && f.Quaternion.Unity:
			list = append(list, set(s, fields, "dialect", "mirror", subject(s, fields)+" packed as Mirror packs a quaternion"))
		case f.Shape == schema.Rotation:
			list = append(list, set(s, fields, "dialect", "unity", subject(s, fields)+" packed as Unity packs a quaternion"))
		case f.Varint != 0:
			list = append(list, varints(s, fields)...)
		}
	}
	return list
}

func varints(s *schema.Schema, fields []*schema.Field) (list []change) {
	f := fields[0]
	for _, d := range []struct {
		varint  codec.Varint
		dialect string
	}{
		{codec.LEB128, "leb128"}, {codec.ZigZag, "zigzag"}, {codec.Teeworlds, "teeworlds"},
		{codec.Mirror, "mirror"}, {codec.MirrorSigned, "mirror"},
	} {
		claim := fmt.Sprintf("%s in the %s dialect of varint", subject(s, fields), d.dialect)
		switch {
		case d.varint == f.Varint:
		case f.Type != "fixed":
			c := set(s, fields, "dialect", d.dialect, claim)
			if d.varint == codec.MirrorSigned {
				c = c.and(set(s, fields, "signed", "true", "signed"))
			} else if !d.varint.Signed() && f.Varint.Signed() {
				c = c.and(set(s, fields, "signed", "false", "unsigned"))
			}
			list = append(list, c)
		case d.varint.Signed():
			list = append(list, set(s, fields, "varint", d.dialect, claim))
		}
	}
	return list
}
