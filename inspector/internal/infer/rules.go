package infer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// This file turns anchors into a schema: a mask and an id, then the axes, with
// bytes between them whose sizes follow from the mask.

// A prefix is one way for a record to start.
type prefix struct {
	idFirst       bool
	idSize, masks int    // in bytes
	more          uint64 // the bit of the first mask byte that brings a second, or 0
	bigEndianID   bool
}

func prefixes(big bool) (list []prefix) {
	for _, idFirst := range []bool{false, true} {
		for _, idSize := range []int{2, 1} {
			for masks := range 3 {
				list = append(list, prefix{idFirst, idSize, masks, 0, big})
			}
			for bit := range 8 {
				list = append(list, prefix{idFirst, idSize, 1, 1 << bit, big})
			}
		}
	}
	return list
}

// read returns the id and the mask that start at a byte, and where they end. There must be room for them.
func (p prefix) read(data []byte, at int) (id, mask uint64, end int) {
	take := func(size int, big bool) (v uint64) {
		for i := range size {
			if big {
				v = v<<8 | uint64(data[at+i])
			} else {
				v |= uint64(data[at+i]) << (8 * i)
			}
		}
		at += size
		return v
	}
	if p.idFirst {
		id = take(p.idSize, p.bigEndianID)
	}
	if mask = take(p.masks, false); mask&p.more != 0 {
		mask |= take(1, false) << 8
	}
	if !p.idFirst {
		id = take(p.idSize, p.bigEndianID)
	}
	return id, mask, at
}

// A located record is an anchor with a prefix before it.
type located struct {
	anchor
	mask       uint64
	start, end int // of the prefix
	wideID     bool
}

// locate finds each anchor's prefix. Where several spell its id, it takes the
// one whose first byte of mask is commonest, and among the most entities.
func (p prefix) locate(messages []message, anchors []anchor) (records []located) {
	const reach = 14
	choices := make([][]located, len(anchors))
	for i, a := range anchors {
		data := append(slices.Clip(messages[a.message].raw[:a.at[0]]), 0, 0, 0, 0)
		for start := max(0, a.at[0]-reach); start < a.at[0]; start++ {
			id, mask, end := p.read(data, start)
			// A mask before the id may say that it has a second byte.
			wide := id != a.id && !p.idFirst && p.idSize == 1 && end < a.at[0] && id|uint64(data[end])<<8 == a.id
			if wide {
				end++
			}
			if (id == a.id || wide) && end <= a.at[0] {
				choices[i] = append(choices[i], located{a, mask, start, end, wide})
			}
		}
	}
	// A mask's second byte is as common as its first, so the clear losers go, and the rest are counted again.
	for round := range 3 {
		weights := maskWeights(choices)
		for i, list := range choices {
			if list == nil {
				continue
			}
			best := slices.MaxFunc(list, func(a, b located) int { return weights[byte(a.mask)] - weights[byte(b.mask)] })
			choices[i] = slices.DeleteFunc(list, func(r located) bool { return 3*weights[byte(r.mask)] < weights[byte(best.mask)] })
			if round == 2 {
				records = append(records, best)
			}
		}
	}
	return common(p.fillGaps(messages, common(records)))
}

// common drops the records whose masks are too rare to trust.
func common(records []located) []located {
	uses, total := map[uint64]int{}, len(records)
	var leading [256]int
	for _, r := range records {
		uses[r.mask]++
		leading[byte(r.mask)]++
	}
	return slices.DeleteFunc(records, func(r located) bool { return uses[r.mask] < 3 || 200*leading[byte(r.mask)] < total })
}

// fillGaps takes the bytes between two records for one with no position, such as an entity at rest has.
func (p prefix) fillGaps(messages []message, records []located) (all []located) {
	known := shapes(messages, records)
	for i, r := range records {
		all = append(all, r)
		if start := r.end + known[r.mask][3]; i+1 < len(records) && records[i+1].message == r.message && start < records[i+1].start {
			id, mask, end := p.read(append(slices.Clip(messages[r.message].raw), 0, 0, 0, 0), start)
			if _, seen := known[mask]; !seen && end <= records[i+1].start {
				all = append(all, located{anchor{r.message, id, [3]int{-1, -1, -1}}, mask, start, end, false})
			}
		}
	}
	return all
}

func maskWeights(choices [][]located) (weights [256]int) {
	var entities [256]int
	users := map[[2]uint64]bool{}
	for _, list := range choices {
		for _, r := range list {
			if weights[byte(r.mask)]++; !users[[2]uint64{r.mask & 0xff, r.id}] {
				users[[2]uint64{r.mask & 0xff, r.id}] = true
				entities[byte(r.mask)]++
			}
		}
	}
	for i, n := range entities {
		weights[i] *= n
	}
	return weights
}

// A shape is where each axis is in the records of one mask, or -1, and then their end. It counts from the prefix's end.
type shape [4]int

// shapes returns the commonest for each mask.
func shapes(messages []message, records []located) map[uint64]shape {
	counts := map[uint64]map[shape]int{}
	for i, r := range records {
		s := shape{-1, -1, -1, len(messages[r.message].raw) - r.end}
		if i+1 < len(records) && records[i+1].message == r.message {
			s[3] = records[i+1].start - r.end
		}
		for axis, at := range r.at {
			if at >= 0 && at-r.end < s[3] {
				s[axis] = at - r.end
			}
		}
		if counts[r.mask] == nil {
			counts[r.mask] = map[shape]int{}
		}
		counts[r.mask][s]++
	}
	commonest := map[uint64]shape{}
	for mask, own := range counts {
		commonest[mask] = slices.MinFunc(slices.Collect(maps.Keys(own)), func(a, b shape) int { return cmp.Or(own[b]-own[a], a[3]-b[3], slices.Compare(a[:], b[:])) })
	}
	return commonest
}

func isSet(bit uint64) string { return fmt.Sprintf("(changed & %#x != 0)", bit) }

// sum returns an expression that gives each mask its value, from the mask's bits where it can. It is empty if all are 0.
// Of bits that do equally well, it takes one that is not yet used, and marks it.
func sum(values map[uint64]int, used map[string]bool) string {
	values = maps.Clone(values)
	type summand struct {
		text  string
		holds func(mask uint64) bool
	}
	summands := []summand{{"", func(uint64) bool { return true }}}
	for bit := range 16 {
		summands = append(summands, summand{isSet(1 << bit), func(mask uint64) bool { return mask>>bit&1 != 0 }})
	}
	for _, own := range slices.Sorted(maps.Keys(values)) {
		summands = append(summands, summand{fmt.Sprintf("(changed == %#x)", own), func(mask uint64) bool { return mask == own }})
	}
	var texts []string
	for {
		var best summand
		factor, most := 0, 0
		for _, s := range summands {
			least, n := 1<<30, 0
			for mask, v := range values {
				if s.holds(mask) {
					least, n = min(least, v), n+1
				}
			}
			if least > 0 && (n > most || n == most && used[best.text] && !used[s.text]) {
				best, factor, most = s, least, n
			}
		}
		if most == 0 {
			return strings.Join(texts, " + ")
		}
		used[best.text] = best.text != ""
		for mask := range values {
			if best.holds(mask) {
				values[mask] -= factor
			}
		}
		if best.text == "" || factor > 1 {
			best.text = strings.TrimSuffix(fmt.Sprint(factor, "*", best.text), "*")
		}
		texts = append(texts, best.text)
	}
}

// members returns a record's fields, for axes in some order.
func (p prefix) members(e encoding, shapes map[uint64]shape, records []located, order []int) []node {
	id := node{name: "id", keys: fmt.Sprintf("type: uint, bits: %d", 8*p.idSize), bits: 8 * p.idSize, evidence: "the log's id, before each of its positions"}
	if p.bigEndianID && p.idSize > 1 {
		id.keys += ", endian: big"
	}
	wide, used := map[uint64]int{}, map[string]bool{isSet(p.more): true}
	for _, r := range records {
		if wide[r.mask] = 0; r.wideID {
			wide[r.mask] = 1
		}
	}
	if when := sum(wide, used); when != "" {
		id.keys, id.bits = fmt.Sprintf(`type: uint, bits: "8 + 8*(%s)"`, when), 0
	}
	const maskEvidence = "gives the places of the axes and the length of the record"
	var nodes []node
	if p.more != 0 {
		nodes = []node{
			{name: "mask_low", keys: "type: uint, bits: 8", bits: 8},
			{name: "mask_high", keys: fmt.Sprintf(`type: uint, bits: 8, if: "mask_low & %#x"`, p.more), bits: 8},
			{name: "changed", keys: `type: computed, value: "mask_high<<8 | mask_low"`, evidence: maskEvidence},
		}
	} else if p.masks > 0 {
		nodes = []node{{name: "changed", keys: fmt.Sprintf("type: uint, bits: %d", 8*p.masks), bits: 8 * p.masks, evidence: maskEvidence}}
	}
	if p.idFirst {
		nodes = slices.Insert(nodes, 0, id)
	} else {
		nodes = append(nodes, id)
	}
	reached := map[uint64]int{}
	for _, axis := range append(order, 3) {
		gaps, present := map[uint64]int{}, map[uint64]int{}
		for mask, s := range shapes {
			if gaps[mask], present[mask] = 0, 0; s[axis] >= reached[mask] {
				gaps[mask], present[mask], reached[mask] = s[axis]-reached[mask], 1, s[axis]+e.size
			}
		}
		when := sum(present, used)
		if size := sum(gaps, used); size != "" {
			nodes = append(nodes, node{name: "unknown", keys: fmt.Sprintf("type: bytes, size: %q", size), evidence: "fields that the log does not have"})
		}
		if when != "" && axis < 3 {
			n := node{name: "xyz"[axis : axis+1], keys: e.keys(), bits: 8 * e.size, evidence: "has the log's very values"}
			if when != "1" {
				n.keys += fmt.Sprintf(", if: %q", when)
			}
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// rule returns the fields of a whole message: what comes before the first record is skipped.
func (p prefix) rule(messages []message, records []located, e encoding, order []int) []node {
	var firsts []located
	var starts []int
	set, unset, leading := byte(0xff), byte(0xff), map[byte]int{}
	for i, r := range records {
		b := messages[r.message].raw[r.start]
		if leading[b]++; i == 0 || records[i-1].message != r.message {
			firsts, starts = append(firsts, r), append(starts, r.start)
		}
	}
	var choices []string
	for _, b := range slices.Sorted(maps.Keys(leading)) {
		if set, unset = set&b, unset&^b; slices.ContainsFunc(firsts, func(r located) bool { return messages[r.message].raw[r.start] == b }) {
			choices = append(choices, fmt.Sprintf("peek == %#x", b))
		}
	}
	slices.Sort(starts)
	header := starts[len(starts)/20]
	nodes, from := []node{}, 0
	at, value, tagged := kindByte(messages, firsts, header)
	if tagged {
		from = at + 1
	}
	if header > from {
		nodes = append(nodes, node{name: "header", keys: fmt.Sprintf("type: bytes, size: %d", header-from), bits: 8 * (header - from), evidence: "comes before every list of entities"})
	}
	if found := strings.Join(choices, " || "); starts[len(starts)*19/20] > header && len(choices) <= 8 {
		nodes = append(nodes, node{
			name: "skipped", keys: fmt.Sprintf(`type: uint, bits: 8, if: "left > 0 && !(%s)", until: "left == 0 || %[1]s"`, found),
			evidence: "whatever else comes before a byte that starts a record. It can be mistaken",
		})
	}
	end := "left == 0"
	if set|unset != 0 && !p.idFirst && p.masks > 0 {
		end += fmt.Sprintf(" || peek & %#x != %#x", set|unset, set)
	}
	nodes = append(nodes, node{name: "entities", keys: "if: left > 0\nuntil: " + end, members: p.members(e, shapes(messages, records), records, order)})
	group := node{name: "snapshot", keys: fmt.Sprintf("if: left > %d", header-from), members: nodes}
	nodes = nil
	if tagged {
		if group.keys += fmt.Sprintf(" && kind == %d", value); at > 0 {
			nodes = append(nodes, node{name: "start", keys: fmt.Sprintf(`type: bytes, size: %d, if: "left > %[1]d"`, at), bits: 8 * at})
		}
		nodes = append(nodes, node{name: "kind", keys: `type: uint, bits: 8, if: "left > 0"`, bits: 8, evidence: fmt.Sprintf("is %d in packets that have positions", value)})
	}
	return append(nodes, group, rest("not explained"))
}

// kindByte returns the byte of a header that best tells messages with records from the others.
func kindByte(messages []message, firsts []located, header int) (best int, value byte, ok bool) {
	most := 0
	for at := range header {
		var values []byte
		for _, r := range firsts {
			if raw := messages[r.message].raw; at < len(raw) {
				values = append(values, raw[at])
			}
		}
		usual, others := median(values), 0
		for i := range messages {
			if raw := messages[i].raw; len(raw) > header && raw[at] != usual {
				others++
			}
		}
		if agree := len(slices.DeleteFunc(values, func(v byte) bool { return v != usual })); others > most && 50*agree >= 49*len(firsts) {
			best, value, most = at, usual, others
		}
	}
	return best, value, most > 0
}

// bestRecordRule returns the rule that leads to the most anchors, or nil if none leads to most of them.
func bestRecordRule(messages []message, anchors []anchor, e encoding) (best *result) {
	order, zFirst := []int{0, 1, 2}, 0
	for _, a := range anchors {
		if a.at[2] >= 0 && a.at[2] < a.at[1] {
			zFirst++
		}
	}
	if 4*zFirst > len(anchors) {
		order = []int{0, 2, 1}
	}
	most := max(MinPackets, len(anchors)*4/5)
	for _, p := range prefixes(e.big) {
		records := p.locate(messages, anchors)
		if len(records) <= most {
			continue
		}
		r := &result{nodes: p.rule(messages, records, e, order)}
		if n := r.reaches(messages, anchors); n > most {
			r.summary = fmt.Sprintf("The log's positions are in records of whole bytes. This layout reaches %d of the %d that were found, and leaves the other bytes unexplained.", n, len(anchors))
			best, most = r, n
		}
	}
	return best
}

// reaches counts the anchors at which a layout reads an x.
func (r *result) reaches(messages []message, anchors []anchor) (n int) {
	s, err := schema.Parse("", []byte("version: 1\n"+r.write().String()))
	if err != nil {
		return 0
	}
	var p schema.Packet
	for i, a := range anchors {
		if i == 0 || anchors[i-1].message != a.message {
			err = s.Decode(&p, messages[a.message].raw)
		}
		if err == nil && slices.ContainsFunc(p.Entries, func(e schema.Entry) bool { return e.Bit == 8*a.at[0] && e.Field != nil && e.Field.Role == "x" }) {
			n++
		}
	}
	return n
}
