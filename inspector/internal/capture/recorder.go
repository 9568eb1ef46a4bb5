package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// A FileFormat is a kind of capture file.
type FileFormat string

// The formats that a Recorder writes.
const (
	Pcap   FileFormat = "pcap"
	Pcapng FileFormat = "pcapng"
)

const (
	snapLength     = 262144
	maxUDPOverIPv4 = 65535 - 20 - 8
	maxUDPOverIPv6 = 65535 - 8
	hopLimit       = 64
)

// Made-up, locally administered addresses.
var (
	senderMAC   = net.HardwareAddr{2, 0, 0, 0, 0, 1}
	receiverMAC = net.HardwareAddr{2, 0, 0, 0, 0, 2}
)

// A Recorder writes payloads as a capture file, each inside Ethernet, IP and
// UDP headers with correct lengths and checksums.
type Recorder struct {
	writeFrame func(gopacket.CaptureInfo, []byte) error
	flush      func() error
	frame      gopacket.SerializeBuffer
	id         uint16
}

// NewRecorder starts a capture file on w. Output is buffered until Flush.
func NewRecorder(w io.Writer, format FileFormat) (*Recorder, error) {
	switch format {
	case Pcap:
		buffered := bufio.NewWriterSize(w, 64<<10)
		file := pcapgo.NewWriter(buffered)
		r := &Recorder{writeFrame: file.WritePacket, flush: buffered.Flush, frame: gopacket.NewSerializeBuffer()}
		return r, file.WriteFileHeader(snapLength, layers.LinkTypeEthernet)
	case Pcapng:
		return newNgRecorder(w, "")
	}
	return nil, fmt.Errorf("cannot record as %q; choose pcap or pcapng", format)
}

// NewServerRecorder starts a pcapng file that tells a [Reader] which end is the server.
func NewServerRecorder(w io.Writer, server netip.AddrPort) (*Recorder, error) {
	return newNgRecorder(w, serverComment+server.String())
}

func newNgRecorder(w io.Writer, comment string) (*Recorder, error) {
	file, err := pcapgo.NewNgWriterInterface(w,
		pcapgo.NgInterface{LinkType: layers.LinkTypeEthernet, SnapLength: snapLength, TimestampResolution: 9},
		pcapgo.NgWriterOptions{SectionInfo: pcapgo.NgSectionInfo{Application: "bitlens", Comment: comment}})
	if err != nil {
		return nil, err
	}
	return &Recorder{writeFrame: file.WritePacket, flush: file.Flush, frame: gopacket.NewSerializeBuffer()}, nil
}

// Write records one datagram. If only one address is IPv6, the other is
// written in its IPv4-mapped form.
func (r *Recorder) Write(at time.Time, src, dst netip.AddrPort, payload []byte) error {
	if !src.IsValid() || !dst.IsValid() {
		return errors.New("a recorded packet needs a source and a destination address")
	}
	ip, kind, room := r.ipHeader(src.Addr().Unmap(), dst.Addr().Unmap())
	if len(payload) > room {
		return fmt.Errorf("a packet of %d bytes is over UDP's limit of %d", len(payload), room)
	}
	udp := &layers.UDP{SrcPort: layers.UDPPort(src.Port()), DstPort: layers.UDPPort(dst.Port())}
	if err := udp.SetNetworkLayerForChecksum(ip); err != nil {
		return err
	}
	ethernet := &layers.Ethernet{SrcMAC: senderMAC, DstMAC: receiverMAC, EthernetType: kind}
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := gopacket.SerializeLayers(r.frame, options, ethernet, ip, udp, gopacket.Payload(payload)); err != nil {
		return err
	}
	if at.IsZero() {
		at = time.Unix(0, 0) // pcapgo would put the present in its place
	}
	frame := r.frame.Bytes()
	return r.writeFrame(gopacket.CaptureInfo{Timestamp: at, CaptureLength: len(frame), Length: len(frame)}, frame)
}

// Flush writes out what is buffered, leaving a whole file.
func (r *Recorder) Flush() error { return r.flush() }

type ipLayer interface {
	gopacket.NetworkLayer
	gopacket.SerializableLayer
}

func (r *Recorder) ipHeader(src, dst netip.Addr) (ip ipLayer, kind layers.EthernetType, room int) {
	if src.Is4() && dst.Is4() {
		r.id++
		return &layers.IPv4{
			Version: 4, Id: r.id, TTL: hopLimit, Protocol: layers.IPProtocolUDP,
			SrcIP: src.AsSlice(), DstIP: dst.AsSlice(),
		}, layers.EthernetTypeIPv4, maxUDPOverIPv4
	}
	from, to := src.As16(), dst.As16()
	return &layers.IPv6{
		Version: 6, HopLimit: hopLimit, NextHeader: layers.IPProtocolUDP,
		SrcIP: from[:], DstIP: to[:],
	}, layers.EthernetTypeIPv6, maxUDPOverIPv6
}
