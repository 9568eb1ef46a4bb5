package dissect

import (
	"encoding/binary"
	"fmt"
)

// LINKTYPE_ values.
const (
	linkNull        = 0
	linkEthernet    = 1
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkRaw         = 101
	linkLoop        = 108
	linkSLL         = 113
	linkPktapDarwin = 149
	linkIPv4        = 228
	linkIPv6        = 229
	linkPktap       = 258
	linkSLL2        = 276
)

const (
	etherIPv4     = 0x0800
	etherARP      = 0x0806
	etherRARP     = 0x8035
	etherVLAN     = 0x8100
	etherIPv6     = 0x86dd
	etherPPPoE    = 0x8864
	etherQinQ     = 0x88a8
	etherQinQOld  = 0x9100
	pppIPv4       = 0x21
	pppIPv6       = 0x57
	kindARP       = "ARP"
	kindOtherLink = "not IP"
)

// stripLink returns the IP packet in a frame, or names what the frame holds
// instead. A frame cut inside its link header gives neither.
func stripLink(link int, frame []byte) (packet []byte, other string) {
	switch link {
	case linkEthernet:
		return stripEtherType(frame, 12, 14)
	case linkSLL:
		return stripEtherType(frame, 14, 16)
	case linkSLL2:
		return stripEtherType(frame, 0, 20)
	case linkNull, linkLoop:
		// The address family's number and byte order vary by system; the IP version does not.
		return frame[min(4, len(frame)):], ""
	case linkRaw, linkRawBSD, linkRawOpenBSD, linkIPv4, linkIPv6:
		return frame, ""
	case linkPktap, linkPktapDarwin:
		return stripPktap(frame)
	}
	return nil, fmt.Sprintf("of link type %d, which bitlens cannot read", link)
}

func stripEtherType(frame []byte, typeAt, header int) (packet []byte, other string) {
	for len(frame) >= header {
		kind := be.Uint16(frame[typeAt:])
		frame = frame[header:]
		switch kind {
		case etherIPv4, etherIPv6, pppIPv4, pppIPv6:
			return frame, ""
		case etherVLAN, etherQinQ, etherQinQOld:
			typeAt, header = 2, 4
		case etherPPPoE:
			typeAt, header = 6, 8
		case etherARP, etherRARP:
			return nil, kindARP
		default:
			return nil, kindOtherLink
		}
	}
	return nil, ""
}

// stripPktap reads macOS's wrapper: its own length, a record type, then the inner link type.
func stripPktap(frame []byte) (packet []byte, other string) {
	if len(frame) < 12 {
		return nil, ""
	}
	header, inner := binary.LittleEndian.Uint32(frame), int(binary.LittleEndian.Uint32(frame[8:]))
	if header > uint32(len(frame)) || inner == linkPktap || inner == linkPktapDarwin {
		return nil, ""
	}
	return stripLink(inner, frame[header:])
}

// GuessLink tells whether pasted bytes are a whole frame, and of which link
// type. It demands headers that agree with each other, so that a game's payload
// is not mistaken for one. When it reports false, link is its best guess.
func GuessLink(data []byte) (link int, ok bool) {
	for _, link := range [...]int{linkEthernet, linkRaw, linkSLL, linkSLL2, linkNull} {
		packet, other := stripLink(link, data)
		if link == linkNull && !hasAddressFamily(data) {
			continue
		}
		if isConvincingIP(packet) || other == kindARP && isConvincingARP(data) {
			return link, true
		}
	}
	if packet, _ := stripLink(linkEthernet, data); packet != nil {
		return linkEthernet, false
	}
	return linkRaw, false
}

func hasAddressFamily(b []byte) bool {
	return len(b) >= 4 && b[1] == 0 && b[2] == 0 && (b[0] == 0) != (b[3] == 0)
}

func isConvincingARP(frame []byte) bool {
	const ipv4OverEthernet = "\x00\x01\x08\x00\x06\x04"
	for _, at := range [...]int{14, 16, 18, 20} {
		if len(frame) >= at+28 && string(frame[at:at+6]) == ipv4OverEthernet {
			return true
		}
	}
	return false
}

func isConvincingIP(packet []byte) bool {
	var ip ipPacket
	if !ip.parse(packet) {
		return false
	}
	if ip.protocol == protocolUDP && len(ip.payload) >= 8 && int(be.Uint16(ip.payload[4:])) == ip.length {
		return true
	}
	if ip.src.Is6() {
		known := ip.protocol == protocolTCP || ip.protocol == protocolICMPv6 || ip.isFragment()
		return known && int(be.Uint16(packet[4:])) == len(packet)-ipv6Header
	}
	// Outgoing packets are often captured before their checksum is filled in.
	exact := int(be.Uint16(packet[2:])) == len(packet)
	if ip.protocol == protocolTCP && exact {
		return true
	}
	known := ip.protocol == protocolTCP || ip.protocol == protocolUDP || ip.protocol == protocolICMP
	return (known || exact) && hasValidChecksum(packet[:int(packet[0]&0xf)*4])
}

func hasValidChecksum(header []byte) bool {
	sum := 0
	for i := 0; i < len(header); i += 2 {
		sum += int(be.Uint16(header[i:]))
	}
	return sum%0xffff == 0
}
