// Package infer drafts a schema from packets alone.
//
// The best layout is the one under which the packets are cheapest to describe,
// as package score prices them: they tell of things that move smoothly, so the
// right fields are easy to predict. The search goes from the outside in: the tag
// (tags.go), the width of a record and the header (width.go, header.go) or its
// mask (lengths.go, masks.go), its id (id.go), the cuts between its fields
// (cuts.go, prices.go), and their types and names (names.go, axes.go). A game's
// log then gives units (units.go), and can also find positions in records that
// have none of these shapes (anchors.go, rules.go).
package infer

import (
	"context"
	"fmt"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/score"
	"bitlens/scenes"
)

// MinPackets is the fewest that a layout is drawn from.
const MinPackets = 20

// A Packet is one message of the flow.
type Packet struct {
	Data []byte
	// Time is in seconds. It is not used unless Timed is set.
	Time  float64
	Timed bool
}

// Options add what is known besides the packets.
type Options struct {
	// Over names the transport that the packets came out of, if any.
	Over string
	// Truth is the game's own log of the same match, or nil.
	Truth scenes.Source
}

// A Draft is a schema, and the reasons for it.
type Draft struct {
	// Text has each field's evidence and runner-up as comments above it.
	Text string `json:"schema"`
	// Flow is the one that a [Sample] chose, if it has addresses.
	Flow string `json:"flow"`
	// Summary is a sentence or two for people.
	Summary  string `json:"summary"`
	BitOrder string `json:"bit_order"`
	// RecordBits is 0 if there are no records, or their width varies.
	RecordBits int `json:"record_bits"`
	// Packets were examined, and the schema reads Fitting of them to the end.
	Packets int     `json:"packets"`
	Fitting int     `json:"fitting"`
	Fields  []Field `json:"fields"`
	// ClockOffset, added to a time of the capture, gives that of the log.
	ClockOffset *float64 `json:"clock_offset,omitempty"`
	// Warnings say what was asked for and not found.
	Warnings []string `json:"warnings"`
}

// A Field is one of a Draft's, in the order of its text.
type Field struct {
	Name string `json:"name"` // no other has it
	// Bits is 0 if its width varies.
	Bits     int    `json:"bits"`
	Evidence string `json:"evidence"`
	// RunnerUp is the next best reading of its bits, or empty.
	RunnerUp string `json:"runner_up"`
}

// A Refusal says why some packets give no layout.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Infer drafts a schema for the packets of one flow, in order. The same input
// gives the same result. The error is a [Refusal], or that of ctx.
func Infer(ctx context.Context, packets []Packet, o Options) (*Draft, error) {
	if len(packets) < MinPackets {
		return nil, Refusal(fmt.Sprintf("the busiest flow has %s, too few to find a layout in; capture %d at the least, and some hundreds if you can",
			english.Count(len(packets), "packet"), MinPackets))
	}
	var log *gameLog
	if o.Truth != nil {
		var err error
		if log, err = readLog(o.Truth, loggedColumns(o.Truth.Info())...); err != nil {
			return nil, err
		}
	}
	payloads, orders := prepare(packets, log)
	if noise := score.FindNoise(payloads); noise.Found() {
		return nil, Refusal(fmt.Sprintf("%s, so they have no layout to find. %s", noise, noise.Advice()))
	}
	if isText(payloads) {
		return nil, Refusal("the packets are text, which has no bit layout to find; for JSON, use --schema json")
	}
	d := &Draft{Packets: len(packets), Warnings: []string{}}
	found, err := d.search(ctx, orders, log)
	if err == nil {
		err = d.write(found, payloads, o.Over)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// prepare returns the packets as bytes, and as bits in each order. Without times on
// both sides, a packet is taken to be one frame of the log.
func prepare(packets []Packet, log *gameLog) (payloads []score.Packet, orders [][]message) {
	orders = make([][]message, 2)
	for i, p := range packets {
		if log != nil && (log.Untimed || !p.Timed) {
			p.Time = float64(i) / log.FPS
		} else if !p.Timed {
			p.Time = float64(i) / flow.UntimedRate
		}
		payloads = append(payloads, score.Packet{Data: p.Data})
		orders[0], orders[1] = append(orders[0], newMessage(p.Data, p.Time, false)), append(orders[1], newMessage(p.Data, p.Time, true))
	}
	return payloads, orders
}

func isText(payloads []score.Packet) bool {
	all, printable := 0, 0
	for _, p := range payloads {
		for _, b := range p.Data {
			if all++; ' ' <= b && b <= '~' || b == '\n' {
				printable++
			}
		}
	}
	return all > 0 && 50*printable >= 49*all
}

// A result is what is to be written.
type result struct {
	nodes   []node
	msb     bool
	padTo   int
	summary string
}

func (d *Draft) search(ctx context.Context, orders [][]message, log *gameLog) (*result, error) {
	p := bestPlan(ctx, orders)
	l := p.main()
	if log != nil {
		offset, err := 0.0, errNoMatch
		if l != nil {
			offset, err = l.takeUnits(ctx, log)
		}
		if err == nil {
			d.ClockOffset = new(offset + log.Start)
		} else if r, offset := followAnchors(ctx, orders[0], log); r != nil {
			d.ClockOffset = new(offset + log.Start)
			return r, nil
		} else {
			d.Warnings = append(d.Warnings, err.Error()+"; check that it is of the same match")
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	} else if l == nil {
		advice := "if the game can log positions, give those with --truth"
		if log != nil {
			advice = "the log's positions were not found in them either"
		}
		return nil, Refusal("no header and records, of a fixed width or behind a mask, make these packets easier to predict. " +
			"If they have a transport, name it with --over; " + advice)
	}
	if l.positions == nil {
		d.Warnings = append(d.Warnings, "no two fields move as a position does, so the world view will be empty")
	}
	if l.mask != nil {
		d.Warnings = append(d.Warnings, "masks are harder to find than fixed widths, so check in the window that the world moves as it should")
	}
	if n := l.uncountedRecords(); n > 0 {
		d.Warnings = append(d.Warnings, fmt.Sprintf("every packet has %s, with no id and no count, so they may be the fields of one entity", english.Count(n, "record")))
	}
	d.RecordBits = l.width
	return &result{p.nodes(), l.msb, l.padTo, p.summary()}, nil
}

func (p *plan) summary() (text string) {
	l := p.main()
	if p.tag.bits > 0 {
		text = fmt.Sprintf("A tag tells %d types of packet apart. Type %d has ", len(p.classes), p.classes[0].value)
	} else {
		text = "Each packet has "
	}
	switch {
	case l.record == nil:
		return text + english.Count(len(l.header.fields), "field") + " and no list."
	case l.mask != nil:
		return text + fmt.Sprintf("a header of %s, then records with a mask of %s.", english.Count(l.header.width, "bit"), english.Count(l.mask.bits, "bit"))
	}
	return text + fmt.Sprintf("a header of %s, then records of %d bits.", english.Count(l.header.width, "bit"), l.width)
}

// write makes the text, and reads the packets with it.
func (d *Draft) write(r *result, payloads []score.Packet, over string) error {
	d.BitOrder, d.Summary = r.order(), r.summary
	w := r.write()
	head := fmt.Sprintf("# Inferred from %s. Bits that never change may belong to either neighbour.\nversion: 1\nname: inferred\n", english.Count(d.Packets, "packet"))
	s, err := schema.Parse("the inferred schema", []byte(head+w.String()))
	if err != nil {
		return Refusal("the best layout cannot be written as a schema: " + err.Error())
	}
	if over != "" {
		head += "over: " + strconv.Quote(over) + "\n"
	}
	d.Text, d.Fields = head+w.String(), w.fields
	d.Fitting = new(score.Scorer).Measure(flow.Layout{Schema: s}, [][]score.Packet{payloads}).Fitting
	return nil
}
