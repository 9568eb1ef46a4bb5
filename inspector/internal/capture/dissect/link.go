package dissect

import "fmt"

// LINKTYPE_ values.
const (
	linkNull        = 0
	linkEthernet    = 1
	linkRawBSD      = 12
	linkRawOpenBSD  = 14
	linkRaw         = 101
	linkWifi        = 105
	linkLoop        = 108
	linkSLL         = 113
	linkPrism       = 119
	linkRadiotap    = 127
	linkPktapDarwin = 149
	linkAVS         = 163
	linkIPv4        = 228
	linkIPv6        = 229
	linkPktap       = 258
	linkSLL2        = 276
)

const (
	ethernetHeader = 14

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
		return stripEtherType(frame, 12, ethernetHeader)
	case linkSLL:
		return stripEtherType(frame, 14, 16)
	case linkSLL2:
		return stripEtherType(frame, 0, 20)
	case linkNull, linkLoop:
		// The address family's number and byte order vary by system; the IP version does not.
		return after(frame, 4), ""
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
	header, inner := le.Uint32(frame), int(le.Uint32(frame[8:]))
	if header > uint32(len(frame)) || inner == linkPktap || inner == linkPktapDarwin {
		return nil, ""
	}
	return stripLink(inner, frame[header:])
}
