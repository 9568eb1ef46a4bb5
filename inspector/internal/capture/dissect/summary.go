package dissect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bitlens/inspector/internal/english"
)

const (
	maxCounted = 4096 // distinct names in one counter
	maxListed  = 8    // names shown of one counter
)

// A problem is something that cost messages of a TCP stream, or put them in doubt.
type problem int

const (
	problemJoined problem = iota
	problemGap
	problemSkipped
	problemBadFrame
	problemNoInflate
	problemBadPolling
	problemUnfinished
	problemTooBig
	problemEvicted
	problemKinds
)

var problemText = [problemKinds]string{
	problemJoined:     "a TCP stream was captured without its start, so the first message was found by its length fields",
	problemGap:        "TCP data is missing from the capture, and the messages it touched are left out",
	problemSkipped:    "TCP data was skipped while looking for the start of a message",
	problemBadFrame:   "a message's header makes no sense",
	problemNoInflate:  "a deflated WebSocket message is left out, being damaged or built on messages that were not captured",
	problemBadPolling: "the rest of an Engine.IO polling body is left out, being damaged or compressed by neither gzip nor deflate",
	problemUnfinished: "a TCP stream ends inside a message, which is left out",
	problemTooBig:     fmt.Sprintf("a message is over the limit of %d MiB and is left out", MaxMessage>>20),
	problemEvicted: fmt.Sprintf("a TCP stream was dropped at the limit of %d streams or %d MiB of reassembly buffers (narrow the capture with --port)",
		maxStreams, maxBuffered>>20),
}

type occurrence struct {
	count int
	route route // of the first
	frame int
}

type encryptedRoute struct {
	protocol string
	route    route
}

func (e encryptedRoute) label(int) string { return e.protocol + " " + e.route.String() }

// A summary counts what a capture holds, to explain what was not shown.
type summary struct {
	frames, udp  int
	onPort       int // UDP and TCP frames that passed the port filter
	unreadable   int
	kinds        counter[string]
	otherPorts   counter[uint16]
	plainTCP     counter[route] // segments of streams that we cannot split
	encrypted    counter[route]
	encryptedUDP counter[encryptedRoute]
	decrypted    bool
	problems     [problemKinds]occurrence
}

func (c *summary) addUnreadable() {
	c.unreadable++
	c.kinds.add("with cut or broken headers")
}

func (c *summary) addOtherPorts(from, to uint16) {
	c.otherPorts.add(from)
	if to != from {
		c.otherPorts.add(to)
	}
}

func (c *summary) report(kind problem, r route, frame int) {
	if c.problems[kind].count == 0 {
		c.problems[kind] = occurrence{route: r, frame: frame}
	}
	c.problems[kind].count++
}

func (c *summary) text(kind problem) string {
	o := c.problems[kind]
	text := fmt.Sprintf("frame %d, %s: %s", o.frame, o.route, problemText[kind])
	if o.count > 1 {
		text += fmt.Sprintf(" (%d times in all)", o.count)
	}
	return text
}

// Notes says what was left out so far, and why.
func (d *Dissector) Notes() []string {
	c := &d.summary
	var notes []string
	if c.unreadable > 0 {
		notes = append(notes, fmt.Sprintf("left out %s with cut or broken headers; if the snap length cut them, capture again with -s 0", english.Count(c.unreadable, "frame")))
	}
	if d.fragments.dropped > 0 {
		note := fmt.Sprintf("left out %s with IP fragments missing", english.Count(d.fragments.dropped, "datagram"))
		if d.fragments.evicted > 0 {
			note += fmt.Sprintf(", %d of them at the limit of %d incomplete at once", d.fragments.evicted, maxPartialDatagrams)
		}
		notes = append(notes, note)
	}
	for kind := range problemTooBig {
		if c.problems[kind].count > 0 {
			notes = append(notes, c.text(kind))
		}
	}
	if len(c.plainTCP) > 0 {
		notes = append(notes, fmt.Sprintf("left out TCP that is not WebSocket (%s); if its messages start with their length, try --prefix u16be, u32le or the like",
			c.plainTCP.list(3, route.label)))
	}
	if len(c.encrypted) > 0 && !c.decrypted {
		notes = append(notes, fmt.Sprintf("left out TCP encrypted with TLS (%s); save a HAR file from the browser's Network panel, "+
			"give Wireshark the keys from SSLKEYLOGFILE and export its JSON, or capture ws:// and not wss://, as behind the proxy that ends TLS",
			c.encrypted.list(3, route.label)))
	}
	if len(c.encryptedUDP) > 0 {
		notes = append(notes, fmt.Sprintf("some UDP is encrypted (%s), and no schema can read it; turn encryption off in a test build, or log the payloads in the game",
			c.encryptedUDP.list(3, encryptedRoute.label)))
	}
	if n := c.kinds[kindWifiEncrypted]; n > 0 {
		notes = append(notes, fmt.Sprintf("left out %s of encrypted Wi-Fi; capture on the game's own machine, or decrypt the file with airdecap-ng", english.Count(n, "frame")))
	}
	if n := c.kinds[kindDeepTunnel]; n > 0 {
		notes = append(notes, fmt.Sprintf("left out %s over the limit of %d nested tunnels", english.Count(n, "frame"), maxTunnels))
	}
	return notes
}

// Decrypted says that TLS needs no note, as another program has read what is in it.
func (d *Dissector) Decrypted() { d.summary.decrypted = true }

// Err reports the limits that cost messages, if any did.
func (d *Dissector) Err() error {
	var errs []error
	for kind := problemTooBig; kind < problemKinds; kind++ {
		if d.summary.problems[kind].count > 0 {
			errs = append(errs, errors.New(d.summary.text(kind)))
		}
	}
	return errors.Join(errs...)
}

// Contents says what the frames held, for when they gave no payload.
func (d *Dissector) Contents() string {
	c := &d.summary
	if c.frames == 0 {
		return "no frames"
	}
	kinds := counter[string]{}
	maps.Copy(kinds, c.kinds)
	if c.udp > 0 {
		kinds["UDP"] = c.udp
	}
	parts := []string{english.Count(c.frames, "frame") + ": " + kinds.list(maxListed, func(kind string, n int) string {
		return strconv.Itoa(n) + " " + kind
	})}
	if c.onPort == 0 && len(c.otherPorts) > 0 {
		parts = append(parts, fmt.Sprintf("none is on port %d, and the ports present are %s", d.port,
			c.otherPorts.list(maxListed, func(port uint16, n int) string { return fmt.Sprintf("%d (%s)", port, english.Count(n, "frame")) })))
	}
	return strings.Join(append(parts, d.Notes()...), "; ")
}

// A counter counts by name. Names past maxCounted are not counted.
type counter[K comparable] map[K]int

func (t *counter[K]) add(name K) {
	if *t == nil {
		*t = counter[K]{}
	}
	if _, known := (*t)[name]; known || len(*t) < maxCounted {
		(*t)[name]++
	}
}

// list labels the commonest names.
func (t counter[K]) list(most int, label func(K, int) string) string {
	names := slices.SortedFunc(maps.Keys(t), func(a, b K) int {
		if t[a] != t[b] {
			return t[b] - t[a]
		}
		return cmp.Compare(label(a, t[a]), label(b, t[b]))
	})
	var labels []string
	for _, name := range names[:min(most, len(names))] {
		labels = append(labels, label(name, t[name]))
	}
	if len(names) > most {
		labels = append(labels, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(labels, ", ")
}
