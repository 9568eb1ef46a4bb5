package score

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"slices"
)

// Noise says that most of the bytes of some packets have no layout to find. The zero value says that they may.
type Noise struct {
	// Method is the compression that they show, or empty if they are merely random.
	Method string
	Offset int // bytes before it starts
	found  bool
}

// Found tells whether there is any.
func (n Noise) Found() bool { return n.found }

// String describes the noise.
func (n Noise) String() string {
	if n.Method != "" {
		return fmt.Sprintf("the bodies look compressed, with %s from byte %d", n.Method, n.Offset)
	}
	return fmt.Sprintf("the bodies look random from byte %d on, as encrypted or tightly compressed bytes do", n.Offset)
}

// Advice says what to do about it.
func (n Noise) Advice() string {
	if n.Method != "" {
		return "Open them as " + n.Method + " first"
	}
	return "Log the packets inside the game, before they are encrypted or compressed"
}

type signature struct{ method, start string }

var signatures = []signature{
	{"gzip", "\x1f\x8b\x08"}, {"zstd", "\x28\xb5\x2f\xfd"}, {"lz4", "\x04\x22\x4d\x18"},
}

// FindNoise looks at the packets of one flow, behind a header of up to MaxHeader bytes.
func FindNoise(packets []Packet) Noise {
	for offset := range MaxHeader + 1 {
		if method := compression(packets[max(0, len(packets)-40):], offset); method != "" {
			return Noise{method, offset, true}
		}
	}
	for offset := range MaxHeader + 1 {
		if random(packets, offset) {
			return Noise{"", offset, true}
		}
	}
	return Noise{}
}

// compression names the method that most packets show at an offset.
func compression(packets []Packet, offset int) string {
	counts, inflater := map[string]int{}, io.ReadCloser(nil)
	for i, p := range packets {
		if i == 8 && len(counts) == 0 {
			break
		} else if len(p.Data) < offset+8 {
			continue
		}
		body, method, trailer := p.Data[offset:], "deflate", 0
		if i := slices.IndexFunc(signatures, func(s signature) bool { return bytes.HasPrefix(body, []byte(s.start)) }); i >= 0 {
			counts[signatures[i].method]++
			continue
		}
		if body[0]&0x8f == 8 && (int(body[0])<<8|int(body[1]))%31 == 0 {
			body, method, trailer = body[2:], "zlib", 4
		}
		r := bytes.NewReader(body)
		if inflater == nil {
			inflater = flate.NewReader(r)
		}
		_ = inflater.(flate.Resetter).Reset(r, nil) // it cannot fail with no dictionary
		if n, err := io.Copy(io.Discard, io.LimitReader(inflater, 1<<20)); err == nil && 2*n >= int64(len(body)) && r.Len() == trailer {
			counts[method]++
		}
	}
	for method, n := range counts {
		if n >= 3 && 2*n > len(packets) {
			return method
		}
	}
	return ""
}

// random tells whether most bytes lie past an offset, and those are spread as
// evenly as chance has it, both in themselves and against the packet before.
func random(packets []Packet, offset int) bool {
	const fewestBytes = 768
	var values, changes, first [256]int
	var last []byte
	all, past := 0, 0
	for _, p := range packets {
		body := p.Data[min(offset, len(p.Data)):]
		for i, b := range body {
			if values[b]++; i < len(last) {
				changes[b-last[i]]++
			}
		}
		if len(body) > 0 && len(last) > 0 {
			first[body[0]-last[0]]++
		}
		all, past, last = all+len(p.Data), past+len(body), body
	}
	return past >= fewestBytes && 2*past >= all && even(&values) && even(&changes) && even(&first)
}

// even is a chi-squared test, at six standard deviations.
func even(counts *[256]int) bool {
	total, squares := 0.0, 0.0
	for _, n := range counts {
		total, squares = total+float64(n), squares+float64(n)*float64(n)
	}
	return total == 0 || squares*256/total-total < 255+6*22.6
}
