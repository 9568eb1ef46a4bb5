package dissect

// GuessLink tells whether pasted bytes are a whole frame, and of which link
// type. It demands headers that agree with each other, so that a game's payload
// is not mistaken for one. When it reports false, link is its best guess.
func GuessLink(data []byte) (link int, ok bool) {
	for _, link := range [...]int{linkEthernet, linkRaw, linkSLL, linkSLL2, linkNull} {
		packet, other := stripLink(link, data)
		if link == linkNull && !hasAddressFamily(data) {
			continue
		}
		if isConvincingIP(packet, link != linkRaw && link != linkNull) || other == kindARP && isConvincingARP(data) {
			return link, true
		}
	}
	for _, link := range [...]int{linkRadiotap, linkWifi} {
		var f wifiFrame
		if f.parse(link, data) == "" {
			first, _ := f.cut(f.body)
			if packet, _ := stripSNAP(first); isConvincingIP(packet, true) {
				return link, true
			}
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

// isConvincingIP asks less of a packet that is typed, by a link header that calls it IP.
func isConvincingIP(packet []byte, typed bool) bool {
	var ip ipPacket
	if !ip.parse(packet) {
		return false
	}
	if ip.protocol == protocolUDP && len(ip.payload) >= udpHeader && int(be.Uint16(ip.payload[4:])) == ip.length {
		return true
	}
	header, claimed := int(packet[0]&0xf)*4, int(be.Uint16(packet[2:]))
	offloaded := claimed == 0 // segmentation offload leaves the length unset
	if ip.src.Is6() {
		claimed = int(be.Uint16(packet[4:]))
		offloaded, claimed = claimed == 0, claimed+ipv6Header
	}
	// A short frame is padded, and any may end in its frame check sequence.
	const minPayload, fcs = 46, 4
	trailed := claimed <= len(packet) && len(packet) <= max(claimed, minPayload)+fcs
	fits := claimed == len(packet) || typed && (trailed || offloaded)
	switch {
	case ip.protocol == protocolTCP && fits: // outgoing packets are often captured before their checksum is filled in
		return true
	case ip.src.Is6():
		return fits && (typed || ip.protocol == protocolICMPv6 || ip.isFragment())
	}
	known := ip.protocol == protocolTCP || ip.protocol == protocolUDP || ip.protocol == protocolICMP
	return (known || fits) && hasValidChecksum(packet[:header]) || typed && fits && !offloaded && header == ipv4Header
}

func hasValidChecksum(header []byte) bool {
	sum := 0
	for i := 0; i < len(header); i += 2 {
		sum += int(be.Uint16(header[i:]))
	}
	return sum%0xffff == 0
}
