package capture

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// Test captures are built by gopacket, so that they owe nothing to our readers.

var (
	client  = netip.MustParseAddrPort("192.0.2.1:50000")
	server  = netip.MustParseAddrPort("192.0.2.2:7777")
	client6 = netip.MustParseAddrPort("[2001:db8::1]:50000")
	server6 = netip.MustParseAddrPort("[2001:db8::2]:7777")
	epoch   = time.Unix(1_700_000_000, 0)
)

// record writes each payload from client to server, a quarter of a second apart.
func record(t testing.TB, format FileFormat, payloads ...string) []byte {
	t.Helper()
	var file bytes.Buffer
	r, err := NewRecorder(&file, format)
	must(t, err)
	for i, payload := range payloads {
		must(t, r.Write(epoch.Add(time.Duration(i)*time.Second/4), client, server, []byte(payload)))
	}
	must(t, r.Flush())
	return file.Bytes()
}

func serialize(t testing.TB, parts ...gopacket.SerializableLayer) []byte {
	t.Helper()
	buf := gopacket.NewSerializeBuffer()
	must(t, gopacket.SerializeLayers(buf, gopacket.SerializeOptions{FixLengths: true}, parts...))
	return buf.Bytes()
}

func ipv4(src, dst netip.AddrPort, protocol layers.IPProtocol) *layers.IPv4 {
	return &layers.IPv4{Version: 4, TTL: 64, Protocol: protocol, SrcIP: src.Addr().AsSlice(), DstIP: dst.Addr().AsSlice()}
}

func udpDatagram(t testing.TB, payload string) []byte {
	t.Helper()
	return serialize(t, &layers.UDP{SrcPort: 50000, DstPort: 7777}, gopacket.Payload(payload))
}

func udpPacket(t testing.TB, payload string) []byte {
	t.Helper()
	return serialize(t, ipv4(client, server, layers.IPProtocolUDP), gopacket.Payload(udpDatagram(t, payload)))
}

func udpFrame(t testing.TB, payload string) []byte {
	t.Helper()
	ethernet := &layers.Ethernet{SrcMAC: senderMAC, DstMAC: receiverMAC, EthernetType: layers.EthernetTypeIPv4}
	return serialize(t, ethernet, gopacket.Payload(udpPacket(t, payload)))
}

func pcapOf(t testing.TB, link layers.LinkType, frames ...[]byte) []byte {
	t.Helper()
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	must(t, w.WriteFileHeader(snapLength, link))
	for i, frame := range frames {
		at := epoch.Add(time.Duration(i) * time.Millisecond)
		must(t, w.WritePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: len(frame), Length: len(frame)}, frame))
	}
	return file.Bytes()
}

// A tcpSender makes the raw IP packets of one direction of a connection.
type tcpSender struct {
	t        testing.TB
	src, dst netip.AddrPort
	seq      uint32
}

// newSender starts just short of the sequence numbers' wrap-around.
func newSender(t testing.TB, src, dst netip.AddrPort) *tcpSender {
	return &tcpSender{t, src, dst, 0xffffffe0}
}

func (s *tcpSender) packet(syn bool, data []byte) []byte {
	tcp := &layers.TCP{SrcPort: layers.TCPPort(s.src.Port()), DstPort: layers.TCPPort(s.dst.Port()), Seq: s.seq, SYN: syn}
	return serialize(s.t, ipv4(s.src, s.dst, layers.IPProtocolTCP), tcp, gopacket.Payload(data))
}

func (s *tcpSender) syn() []byte {
	defer func() { s.seq++ }()
	return s.packet(true, nil)
}

func (s *tcpSender) synAck() []byte {
	packet := s.syn()
	packet[20+13] |= 0x10
	return packet
}

func (s *tcpSender) send(segments ...[]byte) (packets [][]byte) {
	for _, data := range segments {
		packets = append(packets, s.packet(false, data))
		s.seq += uint32(len(data))
	}
	return packets
}

func readPackets(t *testing.T, o Options, packets ...[]byte) result {
	t.Helper()
	return read(pcapOf(t, layers.LinkTypeRaw, packets...), o)
}
