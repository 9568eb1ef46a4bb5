package transform

import "errors"

var (
	errFastLZLevel    = errors.New("the first byte names neither level 1 nor level 2")
	errFastLZDistance = errors.New("a match starts before the output")
)

// fastLZFar is the distance code that, at level 2, announces 16 more bits.
const fastLZFar = 1<<13 - 1

// decodeFastLZ reads a run of literals and matches. The first is always a
// literal, and its spare bits hold the level.
func decodeFastLZ(dst, src []byte, limit int) ([]byte, error) {
	level := src[0]>>5 + 1
	if level > 2 {
		return dst, errFastLZLevel
	}
	start, at := len(dst), 0
	next := func() int {
		if at++; at > len(src) {
			return 0
		}
		return int(src[at-1])
	}
	for at < len(src) {
		code := next()
		length, low := code>>5, code&31
		if length == 0 || at == 1 {
			if at += low + 1; at > len(src) {
				return dst, errShort
			}
			if len(dst)-start+low+1 > limit {
				return dst, ErrLimit
			}
			dst = append(dst, src[at-low-1:at]...)
			continue
		}
		for more := length == 7; more; {
			extra := next()
			length += extra
			more = level == 2 && extra == 255
		}
		distance := low<<8 | next()
		if level == 2 && distance == fastLZFar {
			distance += next()<<8 | next()
		}
		length, distance = length+2, distance+1
		switch {
		case at > len(src):
			return dst, errShort
		case distance > len(dst)-start:
			return dst, errFastLZDistance
		case len(dst)-start+length > limit:
			return dst, ErrLimit
		}
		// A match may overlap its own output, so it is copied in pieces that double.
		for from, end := len(dst)-distance, len(dst)+length; len(dst) < end; {
			dst = append(dst, dst[from:min(len(dst), from+end-len(dst))]...)
		}
	}
	return dst, nil
}
