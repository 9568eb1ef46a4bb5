package dissect

import "math/bits"

const (
	// maxTunnels bounds the tunnels that are opened one inside another.
	maxTunnels     = 8
	kindDeepTunnel = "in too many nested tunnels"

	portVXLAN      = 4789
	portVXLANLinux = 8472
	portGeneve     = 6081

	etherBridged = 0x6558
	etherERSPAN2 = 0x88be
	etherERSPAN3 = 0x22eb
)

// openTunnel is like stripLink for the packet inside ip. It reports false if ip is no tunnel.
func (d *Dissector) openTunnel(ip *ipPacket) (packet []byte, other string, ok bool) {
	switch b := ip.payload; {
	case ip.protocol == protocolIPv4, ip.protocol == protocolIPv6:
		return b, "", true
	case ip.protocol == protocolGRE:
		packet, other = stripGRE(b)
		return packet, other, true
	case ip.protocol != protocolUDP, len(b) < udpHeader+8+ethernetHeader:
	case d.port == 0 || d.port != be.Uint16(b[2:]): // asking for its port shows a tunnel unopened
		return stripOverlay(be.Uint16(b[2:]), b[udpHeader:])
	}
	return nil, "", false
}

// stripGRE follows RFC 2784 and RFC 2890, and opens a switch's mirrored frames (ERSPAN).
func stripGRE(b []byte) (packet []byte, other string) {
	const checksum, routing, key, sequence, version = 0x8000, 0x4000, 0x2000, 0x1000, 0x0007
	if len(b) < 4 {
		return nil, ""
	}
	flags, kind := be.Uint16(b), be.Uint16(b[2:])
	if flags&(routing|version) != 0 {
		return nil, "GRE of a kind that bitlens cannot open"
	}
	b = after(b, 4+4*bits.OnesCount16(flags&(checksum|key|sequence)))
	switch {
	case kind == etherERSPAN2 && flags&sequence != 0:
		b = after(b, 8)
	case kind == etherERSPAN3 && len(b) >= 12:
		b = after(b, 12+8*int(b[11]&1))
	case kind == etherIPv4, kind == etherIPv6:
		return b, ""
	case kind != etherERSPAN2 && kind != etherBridged:
		return nil, kindOtherLink
	}
	return stripLink(linkEthernet, b)
}

// stripOverlay opens VXLAN and Geneve. A game may use their ports and they may
// use others, so on another port the packet inside must be convincing too.
func stripOverlay(port uint16, b []byte) (packet []byte, other string, ok bool) {
	const hasID, hasPolicy = 0x08, 0x80
	switch {
	case b[7] != 0:
	case port == portGeneve && b[0]>>6 == 0 && b[1]&0x3f == 0 && be.Uint16(b[2:]) == etherBridged:
		packet, other = stripLink(linkEthernet, after(b, 8+4*int(b[0])))
		return packet, other, true
	case be.Uint32(b) == hasID<<24, b[0] == hasID|hasPolicy:
		packet, other = stripLink(linkEthernet, b[8:])
		ok = isConvincingIP(packet, true) || other == kindARP && isConvincingARP(b[8:])
		return packet, other, ok || (port == portVXLAN || port == portVXLANLinux) && b[0] == hasID
	}
	return nil, "", false
}
