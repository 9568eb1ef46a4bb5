package capture

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

// tunnel wraps parts in an IP packet between two routers.
func tunnel(t testing.TB, protocol layers.IPProtocol, parts ...gopacket.SerializableLayer) []byte {
	outer := ipv4(netip.MustParseAddrPort("198.51.100.1:0"), netip.MustParseAddrPort("198.51.100.2:0"), protocol)
	return serialize(t, append([]gopacket.SerializableLayer{outer}, parts...)...)
}

func tunnels(t testing.TB) map[string][]byte {
	packet, frame := gopacket.Payload(udpPacket(t, "game")), gopacket.Payload(udpFrame(t, "game"))
	vxlan := func(port layers.UDPPort) []byte {
		return tunnel(t, layers.IPProtocolUDP, &layers.UDP{SrcPort: 9, DstPort: port}, &layers.VXLAN{ValidIDFlag: true, VNI: 42}, frame)
	}
	gre := func(header *layers.GRE, parts ...gopacket.SerializableLayer) []byte {
		return tunnel(t, layers.IPProtocolGRE, append([]gopacket.SerializableLayer{header}, parts...)...)
	}
	return map[string][]byte{
		"IP in IP":          tunnel(t, layers.IPProtocolIPv4, packet),
		"in IPv6":           serialize(t, &layers.IPv6{Version: 6, NextHeader: layers.IPProtocolIPv4, SrcIP: client6.Addr().AsSlice(), DstIP: server6.Addr().AsSlice()}, packet),
		"VXLAN":             vxlan(4789),
		"VXLAN, any port":   vxlan(5555),
		"VXLAN in a tunnel": tunnel(t, layers.IPProtocolIPv4, gopacket.Payload(vxlan(8472))),
		"Geneve":            tunnel(t, layers.IPProtocolUDP, &layers.UDP{DstPort: 6081}, gopacket.Payload("\x01\x00\x65\x58\x00\x00\x01\x00opts"), frame),
		"GRE":               gre(&layers.GRE{Protocol: layers.EthernetTypeIPv4}, packet),
		"GRE with options":  gre(&layers.GRE{Protocol: layers.EthernetTypeIPv4, ChecksumPresent: true, KeyPresent: true, SeqPresent: true}, packet),
		"GRE of Ethernet":   gre(&layers.GRE{Protocol: layers.EthernetTypeTransparentEthernetBridging, KeyPresent: true}, frame),
		"ERSPAN":            gre(&layers.GRE{Protocol: layers.EthernetTypeERSPAN, SeqPresent: true}, &layers.ERSPANII{Version: 1}, frame),
	}
}

func TestTunnelsAreOpened(t *testing.T) {
	for name, packet := range tunnels(t) {
		t.Run(name, func(t *testing.T) {
			got := readPackets(t, Options{Port: 7777}, packet)
			if got.wantText(t, "game"); len(got.packets) == 1 && (got.packets[0].Src != client || got.notes != "") {
				t.Errorf("got %+v, notes %q", got.packets[0], got.notes)
			}
			for size := range len(packet) {
				checkInvariants(t, readPackets(t, Options{}, packet[:size+1]))
			}
		})
	}
	vxlan := tunnels(t)["VXLAN"]
	readPackets(t, Options{Port: 4789}, vxlan).wantText(t, string(vxlan[28:]))

	lookalike := "\x08" + strings.Repeat("\x00", 60)
	readPackets(t, Options{}, udpPacket(t, lookalike)).wantText(t, lookalike)
	game := strings.Repeat("game", 10)
	readPackets(t, Options{}, tunnel(t, layers.IPProtocolUDP, &layers.UDP{DstPort: 4789}, gopacket.Payload(game))).wantText(t, game)

	deep := udpPacket(t, "game")
	for range 8 {
		deep = tunnel(t, layers.IPProtocolIPv4, gopacket.Payload(deep))
	}
	readPackets(t, Options{}, deep).wantText(t, "game")
	readPackets(t, Options{}, tunnel(t, layers.IPProtocolIPv4, gopacket.Payload(deep))).wantError(t, "limit of 8")
}

// wifi makes a frame from its first two bytes, its sequence number and what follows that.
func wifi(control string, sequence byte, rest ...[]byte) []byte {
	return slices.Concat([]byte(control+"\x00\x00"+strings.Repeat("\x02", 18)+"\x00"), []byte{sequence}, slices.Concat(rest...))
}

func snap(t testing.TB, payload string) []byte {
	return append([]byte("\xaa\xaa\x03\x00\x00\x00\x08\x00"), udpPacket(t, payload)...)
}

func wifiFrames(t testing.TB) [][]byte {
	part := func(payload string) []byte {
		body := snap(t, payload)
		return slices.Concat(make([]byte, 13), []byte{byte(len(body))}, body, make([]byte, -(14+len(body))&3))
	}
	return [][]byte{
		wifi("\x80\x00", 1, make([]byte, 20)), // a beacon
		wifi("\x08\x01", 2, snap(t, "plain")),
		wifi("\x08\x09", 2, snap(t, "plain")), // its retry
		wifi("\x88\x0a", 3, []byte{0, 0}, snap(t, "retry of a missed frame")),
		wifi("\x88\x83", 4, make([]byte, 6+2+4), snap(t, "longest header")),
		wifi("\x88\x01", 5, []byte{0x80, 0}, part("first"), part("second")),
		wifi("\x88\x41", 6, []byte{0, 0}, bytes.Repeat([]byte{0x5c}, 60)),
	}
}

func TestUnencryptedWifiIsRead(t *testing.T) {
	const (
		withFCS    = "\x00\x00\x19\x00\x03\x00\x00\x80\x00\x00\x00\x00----timer---\x10"
		prismStart = "\x44\x00\x00\x00\x90\x00\x00\x00"
	)
	for link, header := range map[layers.LinkType]string{
		layers.LinkTypeIEEE802_11: "", layers.LinkTypeIEEE80211Radio: withFCS, layers.LinkTypePrismHeader: prismStart + strings.Repeat("\x00", 136),
	} {
		var frames [][]byte
		for _, frame := range wifiFrames(t) {
			frames = append(frames, slices.Concat([]byte(header), frame, []byte("FCS!")))
		}
		got := read(pcapOf(t, link, frames...), Options{})
		got.wantText(t, "plain", "retry of a missed frame", "longest header", "first", "second")
		got.wantNote(t, "1 frame of encrypted Wi-Fi")
	}
	radiotap := func(flags byte, frame []byte) []byte {
		return slices.Concat([]byte{0, 0, 9, 0, 2, 0, 0, 0, flags}, frame)
	}
	padded := radiotap(0x20, wifi("\x88\x01", 1, make([]byte, 4), snap(t, "padded")))
	read(pcapOf(t, layers.LinkTypeIEEE80211Radio, radiotap(0x40, wifi("\x08\x01", 1, snap(t, "corrupt"))), padded), Options{}).wantText(t, "padded")
	read([]byte(hex.EncodeToString(padded)), Options{}).wantText(t, "padded")
}

func TestFramesWithAnFCSOrFromSegmentationOffload(t *testing.T) {
	ethernet := udpFrame(t, "")[:14]
	for name, change := range map[string]func(packet []byte) []byte{
		"FCS":     func(p []byte) []byte { return slices.Concat(p, make([]byte, max(0, 46-len(p))), []byte("\x82\x02no")) },
		"offload": func(p []byte) []byte { return slices.Concat(p[:2], []byte{0, 0}, p[4:]) },
	} {
		t.Run(name, func(t *testing.T) {
			var frames [][]byte
			var lines string
			for _, packet := range append(wsSession(t, wsMessages("one", "two")...), udpPacket(t, "three")) {
				frames = append(frames, slices.Concat(ethernet, change(packet)))
				lines += hex.EncodeToString(frames[len(frames)-1]) + "\n"
			}
			read(pcapOf(t, layers.LinkTypeEthernet, frames...), Options{}).wantText(t, "one", "two", "three")
			read([]byte(lines), Options{}).wantText(t, "one", "two", "three")
		})
	}
}

func TestEncryptedTrafficIsNamedWithTheWaysRoundIt(t *testing.T) {
	const record = "\x17\x03\x03\x00\x03abc"
	for _, segments := range [][][]byte{{[]byte(record)}, {[]byte("the end of a record"), []byte(record)}} {
		for _, o := range []Options{{}, {Stream: true}} {
			got := readPackets(t, o, newSender(t, client, server).send(segments...)...)
			if got.wantError(t, "encrypted with TLS", "HAR", "SSLKEYLOGFILE", "proxy"); strings.Contains(got.err.Error(), "--prefix") {
				t.Error(got.err)
			}
		}
	}
	readPackets(t, Options{}, udpPacket(t, "\x17\xfe\xfd\x00\x01\x00\x00\x00\x00\x00\x01\x00\x03abc")).wantNote(t, "encrypted (DTLS 192.0.2.1")
	readPackets(t, Options{}, udpPacket(t, "\xc3\x00\x00\x00\x01\x08"+strings.Repeat("q", 1200))).wantNote(t, "QUIC")
}

func TestFileOfTheWrongKindIsRefusedAtOnce(t *testing.T) {
	large := bytes.Repeat([]byte{0, 0x91, 7, 0xfe}, maxGuessedRaw/4+1)
	for want, file := range map[string][]byte{"--input raw": large, "a program": []byte("\x7fELF\x02\x01"), "a video": []byte("\x00\x00\x00\x18ftypmp42")} {
		if _, err := NewReader(bytes.NewReader(file), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	read(large, Options{Format: "raw"}).wantText(t, string(large))
}

func FuzzFrame(f *testing.F) {
	links := []layers.LinkType{layers.LinkTypeRaw, layers.LinkTypeIEEE802_11, layers.LinkTypeIEEE80211Radio, layers.LinkTypePrismHeader}
	for _, packet := range tunnels(f) {
		f.Add(packet, uint8(0))
	}
	for _, frame := range wifiFrames(f) {
		f.Add(frame, uint8(1))
		f.Add(append([]byte{0, 0, 9, 0, 2, 0, 0, 0, 0}, frame...), uint8(2))
	}
	f.Fuzz(func(t *testing.T, frame []byte, link uint8) {
		checkInvariants(t, read(pcapOf(t, links[int(link)%len(links)], frame), Options{}))
		checkInvariants(t, read(frame, Options{Format: "raw,frames"}))
	})
}
