package tracefile

import (
	"bytes"
	"slices"
)

// A shape is a parsed line with its numbers and strings cut out. A log's next
// line mostly differs only in those, and is then read several times faster by
// comparing the rest than by parsing it.
type shape struct {
	slots []slot
	end   []byte
}

// A slot is one value, and the text between it and the one before.
type slot struct {
	before []byte
	quoted bool
	value  *[]byte
	at     int
}

// learn takes the shape of a line whose values are slices of it.
func (s *shape) learn(line []byte, d *document) {
	s.slots = s.slots[:0]
	add := func(value *[]byte) {
		at := cap(line) - cap(*value)
		end := at + len(*value)
		if at <= 0 || end == at || end >= len(line) || &line[at] != &(*value)[0] {
			return
		}
		quoted := line[at-1] == '"' && line[end] == '"'
		isKey := quoted && bytes.HasPrefix(bytes.TrimSpace(line[end+1:]), []byte(":"))
		if quoted && !isKey || !quoted && line[at-1] != '"' && numberEnd(line[at:]) == len(*value) {
			s.slots = append(s.slots, slot{quoted: quoted, value: value, at: at})
		}
	}
	for i := range d.fields {
		add(&d.fields[i].text)
	}
	for _, r := range d.records {
		for i := range r.fields {
			add(&r.fields[i].text)
		}
	}
	for i := 0; i < len(d.envelope) && d.isPacket; i++ {
		add(&d.envelope[i])
	}
	slices.SortFunc(s.slots, func(a, b slot) int { return a.at - b.at })
	from := 0
	for i, slot := range s.slots {
		s.slots[i].before, from = line[from:slot.at], slot.at+len(*slot.value)
	}
	s.end = line[from:]
}

// fit points the values at a new line's. If it fails, they are spoiled.
func (s *shape) fit(line []byte) bool {
	for i := range s.slots {
		slot, end := &s.slots[i], 0
		var ok bool
		if line, ok = bytes.CutPrefix(line, slot.before); !ok {
			return false
		}
		if slot.quoted {
			if end = bytes.IndexByte(line, '"'); end < 0 || bytes.IndexByte(line[:end], '\\') >= 0 {
				return false
			}
			*slot.value = bytes.TrimSpace(line[:end])
		} else if end = numberEnd(line); end > 0 {
			*slot.value = line[:end]
		} else {
			return false
		}
		line = line[end:]
	}
	return len(s.slots) > 0 && bytes.Equal(line, s.end)
}

func numberEnd(text []byte) (end int) {
	for end < len(text) && isPlainByte(text[end]) {
		end++
	}
	return end
}
