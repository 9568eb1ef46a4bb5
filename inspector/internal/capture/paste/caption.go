package paste

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A caption is what the lines above a dump say of it.
type caption struct {
	Packet
	size     int  // bytes that the dump should have, or 0 if unknown
	dataSize int  // of the payload, if the dump may be of that and not of the frame
	derived  bool // Wireshark made the bytes from a frame's, which are read instead
}

// A captionReader reads the text between dumps: Wireshark's, Netty's, or a label.
type captionReader struct {
	next                caption
	wireshark           bool // its summaries or details have been seen
	tabs                bool // a frame has had several dumps, each under its name
	clock, summaryClock clock
	lastOfDay           time.Duration
}

var (
	wiresharkHeader  = regexp.MustCompile(`^No\.\s+Time\s`)
	wiresharkSummary = regexp.MustCompile(`^(\d{1,9})\s+(\d+\.\d{6,9})\s+\S+\s.*\s`)
	wiresharkFrame   = regexp.MustCompile(`^Frame (\d{1,9}): (?:Packet, )?\d+ bytes? on wire.*, (\d{1,9}) bytes? captured`)
	wiresharkTime    = regexp.MustCompile(`^Epoch (?:Arrival )?Time: (\d+\.\d+)`)
	wiresharkIP      = regexp.MustCompile(`^Internet Protocol Version [46], Src: (?:\S+ \()?([^ ,)]+)\)?, Dst: (?:\S+ \()?([^ ,)]+)`)
	wiresharkPorts   = regexp.MustCompile(`^(User Datagram|Transmission Control) Protocol, Src Port: (?:\S+ \()?(\d+)\)?, Dst Port: (?:\S+ \()?(\d+)`)
	wiresharkTab     = regexp.MustCompile(`^(.+) \((\d{1,9}) bytes?\)(:?)$`)

	nettyChannel  = regexp.MustCompile(`\[id: 0x[[:xdigit:]]{8}(?:, L:(\S+?))?(?: [-!] R:(\S+?))?\] ([A-Z_]+)`)
	nettyDatagram = regexp.MustCompile(`DatagramPacket\((?:(\S+) )?=> (\S+),`)
	nettySize     = regexp.MustCompile(` (\d{1,9})B$`)
	timeOfDay     = regexp.MustCompile(`\b\d\d:\d\d:\d\d[.,]\d+`)
)

// startsCaptions reports whether a dump is sure to be what follows s.
func startsCaptions(s string) bool {
	s = s[:min(len(s), maxRow)]
	return wiresharkHeader.MatchString(s) || wiresharkFrame.MatchString(s) || nettyChannel.MatchString(s) ||
		strings.Contains(s, " → ") && wiresharkSummary.MatchString(s)
}

// take returns the caption of the dump that starts now.
func (c *captionReader) take() caption {
	taken := c.next
	c.next = caption{}
	return taken
}

func (c *captionReader) read(t *text, s string) {
	if s == "" || len(s) > maxRow || strings.ContainsAny(s[:1], "+|") {
		return
	}
	switch {
	case c.readWireshark(s), c.wireshark, c.readNetty(s):
	case len(s) <= maxLabel:
		c.next = caption{}
		t.direct(&c.next.Packet, directionOf(s))
	}
}

func (c *captionReader) readWireshark(s string) bool {
	p := &c.next
	if tab := wiresharkTab.FindStringSubmatch(s); tab != nil {
		switch {
		case tab[3] == "" && c.wireshark && tab[1] == "Data": // printed under the details, if the frame's bytes are not
			p.dataSize = atoi(tab[2])
		case tab[3] == "":
			return false
		case tab[1] == "Frame" || tab[1] == "Packet":
			c.tabs, p.Level = true, Frame
		default:
			p.derived = c.tabs
			return c.tabs
		}
		return true
	}
	if m := wiresharkSummary.FindStringSubmatch(s); m != nil && (c.wireshark || strings.Contains(s, " → ")) {
		c.wireshark, *p = true, caption{}
		p.Level, p.Frame = Frame, atoi(m[1])
		p.Time, p.Timed = c.summaryClock.parse(m[2])
	} else if m := wiresharkFrame.FindStringSubmatch(s); m != nil {
		if c.wireshark = true; p.Frame != atoi(m[1]) {
			*p = caption{}
		}
		p.Level, p.Frame, p.size = Frame, atoi(m[1]), atoi(m[2])
	} else if m := wiresharkTime.FindStringSubmatch(s); m != nil {
		p.Time, p.Timed = c.clock.parse(m[1])
	} else if m := wiresharkIP.FindStringSubmatch(s); m != nil {
		p.Src, p.Dst, p.Transport = addressOf(m[1], ""), addressOf(m[2], ""), ""
	} else if m := wiresharkPorts.FindStringSubmatch(s); m != nil {
		p.Src, p.Dst = addressOf(p.Src.Addr().String(), m[2]), addressOf(p.Dst.Addr().String(), m[3])
		p.Transport = map[string]string{"User Datagram": "udp", "Transmission Control": "tcp"}[m[1]]
	} else if s == "WebSocket" {
		p.Transport = "ws"
	} else {
		c.wireshark = c.wireshark || wiresharkHeader.MatchString(s)
		return false
	}
	return true
}

func (c *captionReader) readNetty(s string) bool {
	channel := nettyChannel.FindStringSubmatch(s)
	if channel == nil {
		return false
	}
	p := &c.next
	*p = caption{}
	p.Level, p.Src, p.Dst = Payload, nettyAddress(channel[1]), nettyAddress(channel[2])
	if m := nettyDatagram.FindStringSubmatch(s); m != nil {
		p.Transport, p.Dst = "udp", nettyAddress(m[2])
		if channel[3] != "WRITE" {
			p.Dst = nettyAddress(m[1])
		}
	}
	if channel[3] != "WRITE" {
		p.Src, p.Dst = p.Dst, p.Src
	}
	if !p.Src.IsValid() || !p.Dst.IsValid() {
		p.Src, p.Dst = netip.AddrPort{}, netip.AddrPort{}
	}
	if m := nettySize.FindStringSubmatch(s); m != nil {
		p.size = atoi(m[1])
	}
	if at, err := time.Parse("2006 "+time.TimeOnly, "1970 "+timeOfDay.FindString(s)); err == nil {
		const day = 24 * time.Hour
		since := time.Duration(at.UnixNano())
		since += max(0, c.lastOfDay-since).Round(day) // past midnight
		c.lastOfDay = since
		p.Time, p.Timed = c.clock.since(since), true
	}
	return true
}

// nettyAddress reads Java's "host/address:port".
func nettyAddress(s string) netip.AddrPort {
	s = s[strings.LastIndexByte(s, '/')+1:]
	if i := strings.LastIndexByte(s, ':'); i >= 0 {
		return addressOf(s[:i], s[i+1:])
	}
	return netip.AddrPort{}
}

// atoi is for digits that a pattern has admitted.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
