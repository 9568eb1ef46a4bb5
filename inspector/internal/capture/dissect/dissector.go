// Package dissect finds the application payloads in captured frames: UDP
// datagrams, WebSocket messages, Engine.IO's polled packets and plain TCP.
//
// It reads the few header fields it needs in place. gopacket's decoders lack
// the raw IP and PKTAP link types and guess protocols from ports, and its TCP
// reassembly pushes data at its caller, whereas here a message is inflated
// only when asked for, which is what keeps memory bounded.
package dissect

import (
	"encoding/binary"
	"net/netip"
)

// MaxMessage is the size limit of one TCP or WebSocket message, in bytes,
// before and after decompression.
const MaxMessage = 16 << 20

var be, le = binary.BigEndian, binary.LittleEndian

// after returns what follows the first n bytes of b, if anything does.
func after(b []byte, n int) []byte { return b[min(n, len(b)):] }

// A Stamp places a frame in its capture.
type Stamp struct {
	Frame int
	Time  float64 // seconds
	Timed bool
}

// packet starts a Packet that the frame has completed.
func (s Stamp) packet() Packet { return Packet{Frame: s.Frame, Time: s.Time, Timed: s.Timed} }

// Options say which payloads a Dissector gives.
type Options struct {
	Port    uint16  // keep only traffic from or to it, unless it is 0
	Prefix  *Prefix // split plain TCP by it, unless it is nil
	Stream  bool    // with no Prefix, give plain TCP as runs of bytes
	Polling bool    // give the Engine.IO packets of HTTP bodies
}

// A Dissector turns frames into payloads. After each Add, and after Finish,
// call Next until it reports false.
type Dissector struct {
	port      uint16
	stamp     Stamp
	datagrams []Packet // of the latest frame
	given     int      // how many of them have been handed out
	wifi      recentWifi
	fragments defragmenter
	tcp       streamTable
	summary   summary
}

// New returns a dissector that has seen no frame.
func New(o Options) *Dissector {
	d := &Dissector{port: o.Port}
	d.tcp.options, d.tcp.summary = o, &d.summary
	return d
}

// Add takes the next frame, of the given LINKTYPE_ value.
func (d *Dissector) Add(link int, frame []byte, stamp Stamp) {
	d.stamp, d.datagrams, d.given = stamp, d.datagrams[:0], 0
	d.summary.frames++
	if isWifi(link) {
		d.addWifi(link, frame)
	} else {
		d.addIP(stripLink(link, frame))
	}
}

// addIP takes what stripLink returns.
func (d *Dissector) addIP(packet []byte, other string) {
	for tunnels := 0; other == ""; tunnels++ {
		var ip ipPacket
		if !ip.parse(packet) {
			d.summary.addUnreadable()
			return
		}
		if ip.isFragment() && !d.fragments.complete(&ip, d.stamp.Time) {
			other = "IP fragments"
			break
		}
		var isTunnel bool
		switch packet, other, isTunnel = d.openTunnel(&ip); {
		case isTunnel && tunnels == maxTunnels:
			other = kindDeepTunnel
		case isTunnel:
		case ip.protocol == protocolUDP:
			d.addUDP(&ip)
			return
		case ip.protocol == protocolTCP:
			d.addTCP(&ip)
			return
		default:
			other = protocolName(ip.protocol)
		}
	}
	d.summary.kinds.add(other)
}

// A Segment is the header of a TCP segment that another program has read.
type Segment struct {
	Seq, Ack uint32
	Flags    byte
	Size     int // of its data as sent, if that is known
}

// AddSegment is Add for a TCP segment whose frame is not at hand.
func (d *Dissector) AddSegment(src, dst netip.AddrPort, s Segment, data []byte, stamp Stamp) {
	d.summary.frames++
	d.summary.kinds.add("TCP")
	if d.isOnPort(src.Port(), dst.Port()) {
		d.tcp.add(route{src, dst}, s.Flags, s.Ack, segment{seq: s.Seq, data: data, cut: max(0, min(s.Size, MaxMessage)-len(data)), stamp: stamp})
	}
}

// Finish marks the end of the capture, releasing messages held behind gaps.
func (d *Dissector) Finish() {
	d.fragments.dropAll()
	d.tcp.finish()
}

// Next fills p with a payload completed by the frames so far, if there is one.
// Its Data is valid until the next call of Add or Next. It has no N, and FromServer only with ServerKnown.
func (d *Dissector) Next(p *Packet) bool {
	if d.given < len(d.datagrams) {
		*p = d.datagrams[d.given]
		d.given++
		return true
	}
	return d.tcp.next(p)
}

func (d *Dissector) addUDP(ip *ipPacket) {
	if len(ip.payload) < udpHeader {
		d.summary.addUnreadable()
		return
	}
	length := int(be.Uint16(ip.payload[4:]))
	if length == 0 { // left for the network card to fill in
		length = ip.length
	}
	if length < udpHeader {
		d.summary.addUnreadable()
		return
	}
	d.summary.udp++
	src, dst, wanted := d.endpoints(ip)
	if !wanted {
		return
	}
	data := ip.payload[udpHeader:min(length, len(ip.payload))]
	if name := encryptionOf(data); name != "" {
		d.summary.encryptedUDP.add(encryptedRoute{name, route{src, dst}})
	}
	d.datagrams = append(d.datagrams, Packet{
		Frame: d.stamp.Frame, Time: d.stamp.Time, Timed: d.stamp.Timed,
		Src: src, Dst: dst, Transport: "udp", Data: data, Missing: length - udpHeader - len(data), Wire: ip.wire,
	})
}

func (d *Dissector) addTCP(ip *ipPacket) {
	const minHeader = 20
	b := ip.payload
	if len(b) < minHeader {
		d.summary.addUnreadable()
		return
	}
	header := int(b[12]>>4) * 4
	if header < minHeader || header > ip.length {
		d.summary.addUnreadable()
		return
	}
	d.summary.kinds.add("TCP")
	if src, dst, wanted := d.endpoints(ip); wanted {
		data := after(b, header)
		d.tcp.add(route{src, dst}, b[13], be.Uint32(b[8:]),
			segment{seq: be.Uint32(b[4:]), data: data, cut: ip.length - header - len(data), wire: ip.wire, stamp: d.stamp})
	}
}

func (d *Dissector) endpoints(ip *ipPacket) (src, dst netip.AddrPort, wanted bool) {
	from, to := be.Uint16(ip.payload), be.Uint16(ip.payload[2:])
	return netip.AddrPortFrom(ip.src, from), netip.AddrPortFrom(ip.dst, to), d.isOnPort(from, to)
}

func (d *Dissector) isOnPort(from, to uint16) bool {
	if d.port != 0 && from != d.port && to != d.port {
		d.summary.addOtherPorts(from, to)
		return false
	}
	d.summary.onPort++
	return true
}
