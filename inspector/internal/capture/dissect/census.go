package dissect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bitlens/inspector/internal/describe"
)

const (
	maxTallied = 4096 // distinct names in one tally
	maxListed  = 8    // names shown of one tally
)

// An incident is something that cost messages of a TCP stream, or put them in doubt.
type incident int

const (
	incidentJoined incident = iota
	incidentGap
	incidentSkipped
	incidentBadFrame
	incidentNoInflate
	incidentUnfinished
	incidentTooBig
	incidentEvicted
	incidentKinds
)

var incidentText = [incidentKinds]string{
	incidentJoined:     "a TCP stream was captured without its start, so the first message was found by its length fields",
	incidentGap:        "TCP data is missing from the capture, and the messages it touched are left out",
	incidentSkipped:    "TCP data was skipped while looking for the start of a message",
	incidentBadFrame:   "a message's header makes no sense",
	incidentNoInflate:  "a deflated WebSocket message is left out, being damaged or built on messages that were not captured",
	incidentUnfinished: "a TCP stream ends inside a message, which is left out",
	incidentTooBig:     fmt.Sprintf("a message is over the limit of %d MiB and is left out", MaxMessage>>20),
	incidentEvicted: fmt.Sprintf("a TCP stream was dropped at the limit of %d streams or %d MiB of reassembly buffers (narrow the capture with --port)",
		maxStreams, maxBuffered>>20),
}

type occurrence struct {
	count int
	route route // of the first
	frame int
}

// A census counts what a capture holds, to explain what was not shown.
type census struct {
	frames, udp int
	onPort      int // UDP and TCP frames that passed the port filter
	unreadable  int
	kinds       tally[string]
	otherPorts  tally[uint16]
	plainTCP    tally[route] // segments of streams that we cannot split
	encrypted   tally[route]
	incidents   [incidentKinds]occurrence
}

func (c *census) addUnreadable() {
	c.unreadable++
	c.kinds.add("with cut or broken headers")
}

func (c *census) addOtherPorts(from, to uint16) {
	c.otherPorts.add(from)
	if to != from {
		c.otherPorts.add(to)
	}
}

func (c *census) report(kind incident, r route, frame int) {
	if c.incidents[kind].count == 0 {
		c.incidents[kind] = occurrence{route: r, frame: frame}
	}
	c.incidents[kind].count++
}

func (c *census) describe(kind incident) string {
	o := c.incidents[kind]
	text := fmt.Sprintf("frame %d, %s: %s", o.frame, o.route, incidentText[kind])
	if o.count > 1 {
		text += fmt.Sprintf(" (%d times in all)", o.count)
	}
	return text
}

// Notes says what was left out so far, and why.
func (d *Dissector) Notes() []string {
	c := &d.census
	var notes []string
	if c.unreadable > 0 {
		notes = append(notes, fmt.Sprintf("left out %s with cut or broken headers; if the snap length cut them, capture again with -s 0", describe.Count(c.unreadable, "frame")))
	}
	if d.fragments.dropped > 0 {
		note := fmt.Sprintf("left out %s with IP fragments missing", describe.Count(d.fragments.dropped, "datagram"))
		if d.fragments.evicted > 0 {
			note += fmt.Sprintf(", %d of them at the limit of %d incomplete at once", d.fragments.evicted, maxPartialDatagrams)
		}
		notes = append(notes, note)
	}
	for kind := range incidentTooBig {
		if c.incidents[kind].count > 0 {
			notes = append(notes, c.describe(kind))
		}
	}
	if len(c.plainTCP) > 0 {
		notes = append(notes, fmt.Sprintf("left out TCP that is not WebSocket (%s); if its messages start with their length, try --prefix u16be, u32le or the like",
			c.plainTCP.list(3, route.label)))
	}
	if len(c.encrypted) > 0 {
		notes = append(notes, fmt.Sprintf("left out TCP encrypted with TLS (%s); capture ws:// and not wss://, or behind the proxy that ends TLS",
			c.encrypted.list(3, route.label)))
	}
	return notes
}

// Err reports the limits that cost messages, if any did.
func (d *Dissector) Err() error {
	var errs []error
	for kind := incidentTooBig; kind < incidentKinds; kind++ {
		if d.census.incidents[kind].count > 0 {
			errs = append(errs, errors.New(d.census.describe(kind)))
		}
	}
	return errors.Join(errs...)
}

// Contents says what the frames held, for when they gave no payload.
func (d *Dissector) Contents() string {
	c := &d.census
	if c.frames == 0 {
		return "no frames"
	}
	kinds := tally[string]{}
	maps.Copy(kinds, c.kinds)
	if c.udp > 0 {
		kinds["UDP"] = c.udp
	}
	parts := []string{describe.Count(c.frames, "frame") + ": " + kinds.list(maxListed, func(kind string, n int) string {
		return strconv.Itoa(n) + " " + kind
	})}
	if c.onPort == 0 && len(c.otherPorts) > 0 {
		parts = append(parts, fmt.Sprintf("none is on port %d, and the ports present are %s", d.port,
			c.otherPorts.list(maxListed, func(port uint16, n int) string { return fmt.Sprintf("%d (%s)", port, describe.Count(n, "frame")) })))
	}
	return strings.Join(append(parts, d.Notes()...), "; ")
}

// A tally counts by name. Names past maxTallied are not counted.
type tally[K comparable] map[K]int

func (t *tally[K]) add(name K) {
	if *t == nil {
		*t = tally[K]{}
	}
	if _, known := (*t)[name]; known || len(*t) < maxTallied {
		(*t)[name]++
	}
}

// list labels the commonest names.
func (t tally[K]) list(most int, label func(K, int) string) string {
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
