package dissect

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

// selfSuffix marks a prefix whose value includes its own size.
const selfSuffix = "+self"

var prefixKinds = []Prefix{
	{name: "u8", size: 1},
	{name: "u16be", size: 2},
	{name: "u16le", size: 2, little: true},
	{name: "u24be", size: 3},
	{name: "u24le", size: 3, little: true},
	{name: "u32be", size: 4},
	{name: "u32le", size: 4, little: true},
	{name: "varint"},
}

// A Prefix is the length field that starts each message of a plain TCP stream.
type Prefix struct {
	name       string
	size       int // bytes; 0 for a base-128 varint
	little     bool
	countsSelf bool
}

// PrefixNames lists what ParsePrefix accepts.
func PrefixNames() []string {
	var names []string
	for _, suffix := range []string{"", selfSuffix} {
		for _, kind := range prefixKinds {
			names = append(names, kind.name+suffix)
		}
	}
	return names
}

// ParsePrefix returns the prefix of that name.
func ParsePrefix(name string) (*Prefix, error) {
	base, countsSelf := strings.CutSuffix(name, selfSuffix)
	i := slices.IndexFunc(prefixKinds, func(kind Prefix) bool { return kind.name == base })
	if i < 0 {
		return nil, fmt.Errorf("--prefix %q is not known; choose %s, and add %s if the length counts its own bytes",
			name, strings.Join(PrefixNames()[:len(prefixKinds)], ", "), selfSuffix)
	}
	prefix := prefixKinds[i]
	prefix.countsSelf = countsSelf
	return &prefix, nil
}

// read returns the field's value and size. The size is 0 if b is too short, and
// negative for a varint that overflows.
func (x *Prefix) read(b []byte) (value uint64, size int) {
	if x.size == 0 {
		return binary.Uvarint(b)
	}
	if len(b) < x.size {
		return 0, 0
	}
	for i, c := range b[:x.size] {
		if x.little {
			value |= uint64(c) << (8 * i)
		} else {
			value = value<<8 | uint64(c)
		}
	}
	return value, x.size
}

func (x *Prefix) measure(b []byte) (int, error) {
	length, size := x.read(b)
	switch {
	case size < 0, x.countsSelf && length < uint64(size):
		return 0, errBadFrame
	case length > MaxMessage:
		return 0, errTooBig
	case x.countsSelf:
		return int(length), nil
	}
	return size + int(length), nil
}

// canStart refuses an empty message, as any run of zeros would pass for one.
func (x *Prefix) canStart(unit []byte) bool {
	_, size := x.read(unit)
	return len(unit) > size
}

func (x *Prefix) open(unit []byte, missing int, p *Packet) (bool, error) {
	_, size := x.read(unit)
	p.Transport, p.Data, p.Missing = "tcp", unit[size:], missing
	return true, nil
}

func (*Prefix) interrupt() {}
