package transform

import (
	"errors"
	"fmt"
	"strings"
)

const (
	maxCodeBits = 32
	endSymbol   = 256
	lookupBits  = 10
)

var errHuffmanCode = errors.New("the bits match no code in the table")

// Huffman is a prefix code over bytes.
type Huffman struct {
	// A link is the index of a branch, ^symbol for a leaf, or 0 for no code.
	branches [][2]int16
	lookup   [1 << lookupBits]huffmanStep // by the next bits, the first one lowest
	hasEnd   bool
}

type huffmanStep struct {
	link int16
	bits uint8
}

// NewHuffman builds a decoder. codes[i] is the bits of symbol i in the order
// read, as in "0101", or "" for a byte that never occurs. A 257th symbol, if
// given, ends the data.
func NewHuffman(codes []string) (*Huffman, error) {
	if len(codes) > endSymbol+1 {
		return nil, fmt.Errorf("the table has %d codes; it takes one for each of 256 bytes and one for the end", len(codes))
	}
	h := &Huffman{branches: make([][2]int16, 1), hasEnd: len(codes) > endSymbol && codes[endSymbol] != ""}
	for symbol, code := range codes {
		if len(code) > maxCodeBits {
			return nil, fmt.Errorf("the code of symbol %d has %d bits; the limit is %d", symbol, len(code), maxCodeBits)
		}
		if strings.Trim(code, "01") != "" {
			return nil, fmt.Errorf("the code of symbol %d is %q; write it with 0 and 1 alone", symbol, code)
		}
		if code == "" {
			continue
		}
		for other, earlier := range codes[:symbol] {
			if earlier != "" && (strings.HasPrefix(code, earlier) || strings.HasPrefix(earlier, code)) {
				return nil, fmt.Errorf("symbols %d (%s) and %d (%s) cannot be told apart; no code may start with another", other, earlier, symbol, code)
			}
		}
		h.add(symbol, code)
	}
	if h.branches[0] == [2]int16{} {
		return nil, errors.New("the table has no codes")
	}
	for next := range h.lookup {
		h.lookup[next] = h.walk(huffmanStep{}, uint64(next), lookupBits)
	}
	return h, nil
}

func (h *Huffman) add(symbol int, code string) {
	at := int16(0)
	for _, digit := range code[:len(code)-1] {
		if h.branches[at][digit&1] == 0 {
			h.branches[at][digit&1] = int16(len(h.branches))
			h.branches = append(h.branches, [2]int16{})
		}
		at = h.branches[at][digit&1]
	}
	h.branches[at][code[len(code)-1]&1] = ^int16(symbol)
}

// walk goes on from a branch until the code ends or has the given length.
func (h *Huffman) walk(s huffmanStep, next uint64, length uint8) huffmanStep {
	for s.bits < length {
		s = huffmanStep{h.branches[s.link][next>>s.bits&1], s.bits + 1}
		if s.link <= 0 {
			break
		}
	}
	return s
}

// Decode appends the plain form of src, at most limit bytes, to dst. It reads
// each byte from its lowest bit. What follows the end symbol is ignored. In a code
// without one, the last byte may end with bits that make no symbol. With an error
// it returns dst at its old length.
func (h *Huffman) Decode(dst, src []byte, limit int) ([]byte, error) {
	var next uint64 // bits not yet used, the first one lowest
	var held uint8
	for start := len(dst); ; {
		for ; held <= 56 && len(src) > 0; held, src = held+8, src[1:] {
			next |= uint64(src[0]) << held
		}
		s := h.lookup[next%(1<<lookupBits)]
		if s.link > 0 {
			s = h.walk(s, next, maxCodeBits)
		}
		var err error
		switch {
		case s.link == 0 || s.bits > held:
			if held < 8 && !h.hasEnd {
				return dst, nil
			}
			if err = errHuffmanCode; s.bits > held {
				err = errShort
			}
		case ^s.link == endSymbol:
			return dst, nil
		case len(dst)-start >= limit:
			err = ErrLimit
		}
		if err != nil {
			return dst[:start], explain("Huffman", err, limit)
		}
		dst = append(dst, byte(^s.link))
		next >>= s.bits
		held -= s.bits
	}
}
