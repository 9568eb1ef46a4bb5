package schema

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"
)

// AppendJSON appends the values of a decoded packet as one JSON object. Absent
// fields are left out, and so are Unresolved and Invalid ones.
func (p *Packet) AppendJSON(dst []byte) []byte {
	return p.appendChildren(dst, 0, len(p.Entries), false)
}

func (p *Packet) appendChildren(dst []byte, from, to int, list bool) []byte {
	brackets := "{}"
	if list {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	first := len(dst)
	for i := from; i < to; i = p.Entries[i].End {
		e := &p.Entries[i]
		if e.Kind != Value && e.Kind != List && e.Kind != Record {
			continue
		}
		if len(dst) > first {
			dst = append(dst, ',')
		}
		if !list {
			name := e.Field.Name
			if e.Field.Node != nil {
				name = e.Field.Node.Key
			}
			dst = append(appendString(dst, name), ':')
		}
		dst = p.AppendEntry(dst, i)
	}
	return append(dst, brackets[1])
}

// AppendEntry appends a decoded Value, List or Record as JSON.
func (p *Packet) AppendEntry(dst []byte, i int) []byte {
	e := &p.Entries[i]
	if e.Kind == Value {
		return p.AppendValue(dst, e)
	}
	return p.appendChildren(dst, i+1, e.End, e.Kind == List)
}

// AppendValue appends one decoded Value as JSON. What JSON cannot hold is
// wrapped: NaN and the infinities as strings, and text that is not UTF-8 as
// {"hex": "..."}.
func (p *Packet) AppendValue(dst []byte, e *Entry) []byte {
	f := e.Field
	switch n, integer := f.Coding.(Integer); {
	case f.Holds == Booleans:
		return strconv.AppendBool(dst, e.Code != 0)
	case integer:
		return n.appendText(dst, e.Code)
	case f.Holds == Reals:
		return appendNumber(dst, e.Number)
	case f.Shape == Rotation:
		for i, c := range f.Quaternion.Decode(e.Code) {
			dst = appendNumber(append(dst, "[,,,"[i]), c)
		}
		return append(dst, ']')
	case f.Holds == Nothing:
		return append(dst, "null"...)
	case f.Holds == Bytes:
		return append(hex.AppendEncode(append(dst, '"'), p.Bytes(e)), '"')
	case !utf8.Valid(p.Bytes(e)):
		return append(hex.AppendEncode(append(dst, `{"hex":"`...), p.Bytes(e)), `"}`...)
	}
	return appendString(dst, string(p.Bytes(e)))
}

func appendNumber(dst []byte, v float64) []byte {
	size := math.Abs(v)
	switch {
	case !(size <= math.MaxFloat64):
		return strconv.AppendQuote(dst, strconv.FormatFloat(v, 'g', -1, 64))
	case size >= 1e21 || size < 1e-6 && v != 0:
		return strconv.AppendFloat(dst, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// appendString escapes whatever a terminal could act on, which is more than JSON asks.
func appendString(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r < ' ':
			quoted, _ := json.Marshal(string(r)) // a string always marshals
			dst = append(dst, quoted[1:len(quoted)-1]...)
		case r >= 0x7f && r <= 0xffff && !strconv.IsPrint(r):
			dst = hex.AppendEncode(append(dst, `\u`...), []byte{byte(r >> 8), byte(r)})
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
