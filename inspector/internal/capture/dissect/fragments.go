package dissect

import (
	"bytes"
	"net/netip"
	"slices"
)

const (
	maxPartialDatagrams = 512
	maxDatagram         = 65535
	fragmentUnit        = 8  // bytes; offsets are multiples of it
	fragmentLifetime    = 60 // seconds, after which an id may be in use again
)

type datagramKey struct {
	src, dst netip.Addr
	id       uint32
	protocol byte
}

type partialDatagram struct {
	key      datagramKey
	began    float64
	data     []byte
	have     [maxDatagram/fragmentUnit/8 + 1]byte // a bit for each unit
	units    int                                  // bits set in have
	length   int                                  // 0 until the last fragment is seen
	wire     int
	captured int // where the snap length first cut it
}

// A defragmenter joins IPv4 and IPv6 fragments, in any order.
type defragmenter struct {
	partial []*partialDatagram // oldest first
	dropped int                // datagrams that never became whole
	evicted int                // those of them pushed out by maxPartialDatagrams
}

// complete takes a fragment. If it was the last one missing, ip becomes the whole datagram.
func (d *defragmenter) complete(ip *ipPacket, now float64) bool {
	if ip.offset+ip.length > maxDatagram || ip.more && ip.length%fragmentUnit != 0 {
		d.dropped++
		return false
	}
	i := d.find(ip, now)
	p := d.partial[i]
	p.add(ip)
	if p.length == 0 || p.units*fragmentUnit < p.length {
		return false
	}
	d.partial = slices.Delete(d.partial, i, i+1)
	if len(p.data) != p.length { // fragments lie past the one marked last
		d.dropped++
		return false
	}
	ip.payload, ip.length = p.data[:min(p.length, p.captured)], p.length
	ip.offset, ip.more, ip.wire = 0, false, p.wire
	return ip.src.Is4() || ip.skipExtensions() && !ip.isFragment()
}

// find returns the place of the fragment's datagram, starting one if need be.
func (d *defragmenter) find(ip *ipPacket, now float64) int {
	key := datagramKey{ip.src, ip.dst, ip.id, ip.protocol}
	i := slices.IndexFunc(d.partial, func(p *partialDatagram) bool { return p.key == key })
	if i >= 0 && now-d.partial[i].began < fragmentLifetime && !d.partial[i].contradicts(ip) {
		return i
	}
	if i < 0 && len(d.partial) == maxPartialDatagrams {
		i = 0
		d.evicted++
	}
	if i >= 0 {
		d.partial = slices.Delete(d.partial, i, i+1)
		d.dropped++
	}
	d.partial = append(d.partial, &partialDatagram{key: key, began: now, captured: maxDatagram})
	return len(d.partial) - 1
}

func (d *defragmenter) dropAll() {
	d.dropped += len(d.partial)
	d.partial = nil
}

func (p *partialDatagram) has(unit int) bool { return p.have[unit/8]&(1<<(unit%8)) != 0 }

// contradicts reports whether the fragment differs from bytes already held,
// which means that a new datagram has taken the same id.
func (p *partialDatagram) contradicts(ip *ipPacket) bool {
	end := min(ip.offset+len(ip.payload), len(p.data), p.captured)
	for at := ip.offset; at < end; at += fragmentUnit {
		held := p.data[at:min(at+fragmentUnit, end)]
		if p.has(at/fragmentUnit) && !bytes.HasPrefix(ip.payload[at-ip.offset:], held) {
			return true
		}
	}
	return false
}

func (p *partialDatagram) add(ip *ipPacket) {
	p.wire += ip.wire
	end := ip.offset + ip.length
	if end > len(p.data) {
		p.data = append(p.data, make([]byte, end-len(p.data))...)
	}
	copy(p.data[ip.offset:], ip.payload)
	if len(ip.payload) < ip.length {
		p.captured = min(p.captured, ip.offset+len(ip.payload))
	}
	if !ip.more {
		p.length = end
	}
	for unit := ip.offset / fragmentUnit; unit*fragmentUnit < end; unit++ {
		if !p.has(unit) {
			p.have[unit/8] |= 1 << (unit % 8)
			p.units++
		}
	}
}
