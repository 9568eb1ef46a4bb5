package paste

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"bitlens/inspector/internal/capture/dissect"
)

// A record is the fields that Wireshark exported for one frame, in order. A
// name repeats in a tunnel, the innermost last, and for each message of a segment.
type record []field

type field struct{ name, value string }

const textField = "websocket.payload.text"

// fieldNames gives the name of each field that is read, under every spelling that tshark has for it.
var fieldNames = func() map[string]string {
	names := map[string]string{}
	for name := range strings.FieldsSeq(`frame_raw frame.number frame.time_relative frame.time_epoch frame.protocols
		ip.src ip.dst ipv6.src ipv6.dst udp.srcport udp.dstport udp.length udp.payload
		tcp.srcport tcp.dstport tcp.seq tcp.ack tcp.flags tcp.len tcp.payload websocket.fin websocket.opcode data.data ` + textField) {
		layer, _, _ := strings.Cut(name, ".")
		flat := strings.ReplaceAll(name, ".", "_") // as -T ek has it
		names[name], names[flat], names[layer+"_"+flat] = name, name, name
	}
	return names
}()

// last returns the last field with any of the names.
func (r record) last(names ...string) field {
	for _, f := range slices.Backward(r) {
		if slices.Contains(names, f.name) {
			return f
		}
	}
	return field{}
}

func (r record) has(name string) bool { return r.last(name).name != "" }

func (r record) number(name string) uint32 {
	n, _ := strconv.ParseUint(r.last(name).value, 0, 32) // a field that is absent is 0
	return uint32(n)
}

// messagesEnded counts the WebSocket frames that are the last of a text or binary message.
func (r record) messagesEnded() (n int) {
	for i := 1; i < len(r); i++ {
		final, _ := strconv.ParseBool(r[i-1].value)
		if r[i-1].name == "websocket.fin" && final && r[i].name == "websocket.opcode" && r[i].value <= "2" && len(r[i].value) == 1 {
			n++
		}
	}
	return n
}

// A recordReader turns records into packets, and holds those not yet taken.
type recordReader struct {
	clock   clock
	pending []Packet
}

func (r *recordReader) take(p *Packet) bool {
	if len(r.pending) == 0 {
		return false
	}
	*p, r.pending = r.pending[0], r.pending[1:]
	return true
}

// add takes the frame's own bytes where it can, then its TCP segment, and only then Wireshark's reading.
func (r *recordReader) add(t *text, rec record) error {
	p := r.describe(rec)
	protocols := rec.last("frame.protocols").value
	isSegment := p.Transport == "tcp" && p.Src.IsValid() && rec.has("tcp.seq") && rec.has("tcp.flags")
	switch {
	case rec.has("websocket.opcode") && (strings.Contains(protocols, ":tls:") || !isSegment && !rec.has("frame_raw")):
		p.Transport = "ws"
		err := r.addEach(p, rec, "data.data", textField)
		if len(r.pending) < rec.messagesEnded() {
			t.note("left out WebSocket messages that are empty, or that Wireshark read as another protocol and not as data")
		}
		return err
	case rec.has("frame_raw"):
		p.Level = Frame
		return r.addValue(p, rec[slices.IndexFunc(rec, func(f field) bool { return f.name == "frame_raw" })])
	case protocols != "" && !carriesPayload(protocols):
		return nil
	case isSegment:
		p.Segment = &dissect.Segment{Seq: rec.number("tcp.seq"), Ack: rec.number("tcp.ack"), Flags: byte(rec.number("tcp.flags")), Size: int(rec.number("tcp.len"))}
		return r.addValue(p, rec.last("tcp.payload"))
	}
	payload := rec.last("udp.payload", "tcp.payload")
	if payload.name == "" && rec.number("udp.length") != udpHeader {
		return r.addEach(p, rec, "data.data", textField)
	}
	if p.Transport == "" {
		p.Transport, _, _ = strings.Cut(payload.name, ".")
	}
	err := r.addValue(p, payload)
	if err == nil && p.Transport == "udp" {
		added := &r.pending[len(r.pending)-1]
		added.Missing = max(0, int(rec.number("udp.length"))-udpHeader-len(added.Data))
	}
	return err
}

const udpHeader = 8

// carriesPayload is false of a datagram quoted by ICMP, and of a tunnel that holds neither UDP nor TCP.
func carriesPayload(protocols string) bool {
	transport := max(strings.LastIndex(protocols, ":udp"), strings.LastIndex(protocols, ":tcp"))
	return transport >= 0 && !strings.Contains(protocols, ":icmp") && !strings.Contains(protocols[transport:], ":eth")
}

func (r *recordReader) describe(rec record) Packet {
	p := Packet{Level: Payload}
	p.Frame = int(rec.number("frame.number"))
	if since, err := parseSeconds(rec.last("frame.time_relative").value); err == nil {
		p.Time, p.Timed = float64(since)/1e9, true
	} else {
		p.Time, p.Timed = r.clock.parse(rec.last("frame.time_epoch").value)
	}
	from, to := rec.last("udp.srcport", "tcp.srcport"), rec.last("udp.dstport", "tcp.dstport")
	p.Transport, _, _ = strings.Cut(max(from.name, to.name), ".")
	src, dst := rec.last("ip.src", "ipv6.src").value, rec.last("ip.dst", "ipv6.dst").value
	if src+dst+from.value+to.value != "" {
		p.Src, p.Dst = addressOf(src, from.value), addressOf(dst, to.value)
	}
	return p
}

func (r *recordReader) addEach(p Packet, rec record, names ...string) error {
	for _, f := range rec {
		if slices.Contains(names, f.name) {
			p.Binary = p.Transport == "ws" && f.name != textField
			if err := r.addValue(p, f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *recordReader) addValue(p Packet, f field) (err error) {
	if f.name == textField {
		p.Data = []byte(f.value)
	} else if p.Data, err = appendHex(make([]byte, 0, len(f.value)/2), f.value); err != nil {
		return fmt.Errorf("in %s, %w", f.name, err)
	}
	if len(p.Data) > MaxPacket {
		return errPacketLimit
	}
	r.pending = append(r.pending, p)
	return nil
}

// A wiresharkParser reads what Wireshark exports as JSON, and tshark's -T json, jsonraw and ek.
type wiresharkParser struct {
	*document
	records recordReader
}

func (w *wiresharkParser) next(p *Packet) bool {
	var rec record
	for size := 0; !w.records.take(p); {
		if !w.document.next() {
			return false
		}
		var err error
		switch name := fieldNames[w.key(0)]; {
		case w.closed && w.key(0) == "layers":
			err = w.records.add(w.text, rec)
			rec, size = rec[:0], 0
		case w.closed, name == "":
		case len(rec) == maxRecordFields, size > maxLine:
			w.fail(errRecordLimit)
		default:
			if err = w.checkText(w.value); err == nil {
				rec, size = append(rec, field{name, w.value}), size+len(w.value)
			}
		}
		if err != nil {
			w.text.fault(w.line, err)
		}
	}
	return true
}

// addressOf leaves as 0 what it cannot read.
func addressOf(ip, port string) netip.AddrPort {
	addr, err := netip.ParseAddr(strings.Trim(ip, "[]"))
	if err != nil {
		addr = netip.IPv4Unspecified()
	}
	number, _ := strconv.ParseUint(port, 10, 16)
	return withoutZone(netip.AddrPortFrom(addr, uint16(number)))
}

// A clock counts seconds from the first time that it is given.
type clock struct {
	origin  time.Duration
	started bool
}

func (c *clock) since(at time.Duration) float64 {
	if !c.started {
		c.origin, c.started = at, true
	}
	return float64(at-c.origin) / 1e9
}

// parseSeconds keeps the nanoseconds of a time since the Unix epoch, which a float would round.
func parseSeconds(s string) (time.Duration, error) {
	if strings.ContainsAny(s, "eE") {
		if seconds, err := strconv.ParseFloat(s, 64); err == nil {
			s = strconv.FormatFloat(seconds, 'f', 9, 64)
		}
	}
	return time.ParseDuration(s + "s")
}

func (c *clock) parse(seconds string) (float64, bool) {
	at, err := parseSeconds(seconds)
	if err != nil {
		return 0, false
	}
	return c.since(at), true
}
