package dissect

import (
	"bytes"
	"math/bits"
	"slices"
)

const (
	kindWifiOther     = "802.11 without data"
	kindWifiEncrypted = "encrypted 802.11"

	// What a radiotap header's flags say of the frame.
	radioPadded = 0x20
	radioBadFCS = 0x40
)

func isWifi(link int) bool {
	return link == linkWifi || link == linkRadiotap || link == linkPrism || link == linkAVS
}

// A wifiFrame is an 802.11 data frame.
type wifiFrame struct {
	id        wifiID
	retry     bool
	aggregate bool // body holds several packets
	body      []byte
}

// A wifiID is the same for each try at sending one frame.
type wifiID struct {
	addresses [12]byte // of the receiver and the transmitter
	sequence  uint16
	priority  byte
}

// stripRadio removes what the capturing card put before an 802.11 frame.
func stripRadio(link int, b []byte) (frame []byte, flags byte) {
	const avsMagic = "\x80\x21\x10"
	switch {
	case link == linkWifi:
		return b, 0
	case len(b) < 8:
		return nil, 0
	case link == linkRadiotap:
		size := int(le.Uint16(b[2:]))
		return after(b, size), radiotapFlags(b[:min(size, len(b))])
	case bytes.HasPrefix(b, []byte(avsMagic)):
		return after(b, int(be.Uint16(b[6:]))), 0
	}
	const prismHeader = 144
	return after(b, prismHeader), 0
}

func radiotapFlags(header []byte) byte {
	const hasTimer, hasFlags = 1, 2
	at := 8 // past the bitmaps, each of which says whether another follows
	for at <= len(header) && header[at-1]&0x80 != 0 {
		at += 4
	}
	if at >= len(header) || header[4]&hasFlags == 0 {
		return 0
	}
	if header[4]&hasTimer != 0 {
		at = (at+7)&^7 + 8
	}
	if at >= len(header) {
		return 0
	}
	return header[at]
}

// parse is like stripLink: it names a frame that holds no packet.
func (f *wifiFrame) parse(link int, captured []byte) (other string) {
	const (
		typeMask, typeData, subtypeEmpty, subtypeQoS          = 0x0f, 0x08, 0x40, 0x80
		bothSystems, moreFragments, retry, protected, ordered = 0x03, 0x04, 0x08, 0x40, 0x80
	)
	b, radio := stripRadio(link, captured)
	switch {
	case radio&radioBadFCS != 0:
		return "802.11 damaged in the air"
	case len(b) > 0 && b[0]&(typeMask|subtypeEmpty) != typeData:
		return kindWifiOther
	case len(b) < 32:
		return ""
	case b[1]&moreFragments != 0 || b[22]&0xf != 0:
		return "802.11 fragments, which bitlens cannot join"
	}
	f.id, f.retry = wifiID{addresses: [12]byte(b[4:]), sequence: le.Uint16(b[22:])}, b[1]&retry != 0
	header := 24
	if b[1]&bothSystems == bothSystems {
		header += 6
	}
	if b[0]&subtypeQoS != 0 {
		f.id.priority, f.aggregate = b[header]&0xf, b[header]&0x80 != 0
		header += 2 + 4*bits.OnesCount8(b[1]&ordered)
	}
	if radio&radioPadded != 0 {
		header = (header + 3) &^ 3
	}
	f.body = after(b, header)
	// Some drivers decrypt a frame and leave its flag set.
	if first, _ := f.cut(f.body); b[1]&protected != 0 && !startsSNAP(first) {
		return kindWifiEncrypted
	}
	return ""
}

// cut returns the first packet of a body with its LLC header, and the rest of an aggregate.
func (f *wifiFrame) cut(body []byte) (first, rest []byte) {
	if !f.aggregate || len(body) < ethernetHeader {
		return body, nil
	}
	end := ethernetHeader + int(be.Uint16(body[12:]))
	if rest = after(body, (end+3)&^3); len(rest) < ethernetHeader { // the FCS
		rest = nil
	}
	return body[ethernetHeader:min(end, len(body))], rest
}

func startsSNAP(b []byte) bool { return len(b) >= 8 && string(b[:5]) == "\xaa\xaa\x03\x00\x00" }

func stripSNAP(b []byte) (packet []byte, other string) {
	switch {
	case len(b) < 8:
		return nil, ""
	case !startsSNAP(b):
		return nil, kindOtherLink
	}
	return stripEtherType(b, 6, 8)
}

// recentWifi remembers more frames than a sender may have awaiting acknowledgement.
type recentWifi struct {
	ids  [1024]wifiID
	next int
}

// repeats reports whether f is another try at a frame that was captured already.
func (r *recentWifi) repeats(f *wifiFrame) bool {
	if f.retry && slices.Contains(r.ids[:], f.id) {
		return true
	}
	r.ids[r.next], r.next = f.id, (r.next+1)%len(r.ids)
	return false
}

func (d *Dissector) addWifi(link int, captured []byte) {
	var f wifiFrame
	other := f.parse(link, captured)
	if other == "" && f.body != nil && d.wifi.repeats(&f) {
		other = "802.11 retries"
	}
	if other != "" {
		d.summary.kinds.add(other)
		return
	}
	for first, rest := f.cut(f.body); ; first, rest = f.cut(rest) {
		if d.addIP(stripSNAP(first)); rest == nil {
			return
		}
	}
}
