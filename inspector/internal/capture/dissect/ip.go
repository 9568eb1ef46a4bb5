package dissect

import (
	"fmt"
	"net/netip"

	"github.com/gopacket/gopacket/layers"
)

const (
	protocolHopByHop    = 0
	protocolICMP        = 1
	protocolIPv4        = 4
	protocolTCP         = 6
	protocolUDP         = 17
	protocolIPv6        = 41
	protocolRouting     = 43
	protocolFragment    = 44
	protocolGRE         = 47
	protocolAuth        = 51
	protocolICMPv6      = 58
	protocolDestination = 60

	ipv4Header = 20
	ipv6Header = 40
	udpHeader  = 8
)

type ipPacket struct {
	src, dst netip.Addr
	protocol byte
	payload  []byte // as captured
	length   int    // of the payload as sent
	wire     int    // bytes as sent, with the header, and in all fragments once they are joined

	id     uint32
	offset int  // of a fragment in its datagram
	more   bool // fragments follow
}

func (ip *ipPacket) isFragment() bool { return ip.more || ip.offset > 0 }

func (ip *ipPacket) parse(b []byte) bool {
	switch {
	case len(b) >= ipv4Header && b[0]>>4 == 4:
		return ip.parse4(b)
	case len(b) >= ipv6Header && b[0]>>4 == 6:
		return ip.parse6(b)
	}
	return false
}

func (ip *ipPacket) parse4(b []byte) bool {
	header, total := int(b[0]&0xf)*4, int(be.Uint16(b[2:]))
	if total == 0 { // segmentation offload leaves it unset
		total = len(b)
	}
	if header < ipv4Header || header > len(b) || header > total {
		return false
	}
	ip.src, ip.dst = netip.AddrFrom4([4]byte(b[12:])), netip.AddrFrom4([4]byte(b[16:]))
	ip.protocol, ip.payload, ip.length = b[9], b[header:min(total, len(b))], total-header
	ip.wire = total
	fragment := be.Uint16(b[6:])
	ip.id, ip.offset, ip.more = uint32(be.Uint16(b[4:])), int(fragment&0x1fff)*8, fragment&0x2000 != 0
	return true
}

func (ip *ipPacket) parse6(b []byte) bool {
	ip.src, ip.dst = netip.AddrFrom16([16]byte(b[8:])), netip.AddrFrom16([16]byte(b[24:]))
	ip.protocol, ip.length = b[6], int(be.Uint16(b[4:]))
	if ip.length == 0 {
		ip.length = len(b) - ipv6Header
	}
	ip.wire = ipv6Header + ip.length
	ip.payload = b[ipv6Header:min(ipv6Header+ip.length, len(b))]
	return ip.skipExtensions()
}

// skipExtensions moves past IPv6 extension headers, up to the transport or to a fragment's data.
func (ip *ipPacket) skipExtensions() bool {
	for !ip.isFragment() && isExtension(ip.protocol) {
		b := ip.payload
		if len(b) < 8 {
			return false
		}
		size := (int(b[1]) + 1) * 8
		switch ip.protocol {
		case protocolAuth:
			size = (int(b[1]) + 2) * 4
		case protocolFragment:
			size = 8
			ip.id, ip.offset, ip.more = be.Uint32(b[4:]), int(be.Uint16(b[2:])&^7), b[3]&1 != 0
		}
		if size > len(b) {
			return false
		}
		ip.protocol, ip.payload, ip.length = b[0], b[size:], ip.length-size
	}
	return true
}

func isExtension(protocol byte) bool {
	switch protocol {
	case protocolHopByHop, protocolRouting, protocolFragment, protocolAuth, protocolDestination:
		return true
	}
	return false
}

func protocolName(protocol byte) string {
	if protocol == protocolICMP || protocol == protocolICMPv6 {
		return "ICMP"
	}
	if name := layers.IPProtocol(protocol).String(); name != "UnknownIPProtocol" {
		return name
	}
	return fmt.Sprintf("of IP protocol %d", protocol)
}
