package schema

import (
	"maps"
	"slices"
)

// A trial finds what the wire does not say, such as a compression method or
// which side is the server, by reading datagrams in every way that could be.
type trial struct {
	guesses []guess
	best    int
	ceiling int // the highest layer that has a say
	seen    int
	failed  bool // a message has not fitted since the last comparison
	// tied is set while another guess is close to the best, and tiedOnLayout if it differs in more than a compression method.
	tied, tiedOnLayout bool
}

type guess struct {
	variables map[string]int64
	swapped   bool
	score     int
}

const (
	// Every guess is tried on this many datagrams, and later only on those that the best one fails.
	trialDatagrams = 64
	// A guess gains 1 for each value that it reads, and loses this for a message that does not fit.
	misfit = 1000
)

// newTrial returns nil if there is nothing to find.
func newTrial(layers []*Schema, sure bool) *trial {
	t := &trial{guesses: []guess{{variables: map[string]int64{}}}}
	for _, v := range layers[len(layers)-1].variables {
		if len(v.choices) == 1 {
			continue
		}
		t.ceiling = max(t.ceiling, slices.IndexFunc(layers, func(s *Schema) bool { return s.variable(v.name) != nil }))
		var more []guess
		for _, g := range t.guesses {
			for _, choice := range v.choices {
				more = append(more, guess{variables: maps.Clone(g.variables)})
				more[len(more)-1].variables[v.name] = choice
			}
		}
		t.guesses = more
	}
	for layer, s := range slices.Backward(layers) {
		if s.handshake && !sure {
			t.ceiling = max(t.ceiling, layer)
			for _, g := range t.guesses {
				t.guesses = append(t.guesses, guess{g.variables, true, -misfit / 2})
			}
			break
		}
	}
	if len(t.guesses) == 1 {
		return nil
	}
	return t
}

// add takes a datagram as evidence, if that is still needed. t may be nil.
func (t *trial) add(d *Direction, datagram Datagram) {
	if t == nil || datagram.Cut {
		return
	}
	switch t.seen++; {
	case t.seen <= trialDatagrams || t.failed || t.tiedOnLayout:
		t.compare(d, datagram)
	case t.tied: // as all methods are, for as long as nothing is compressed
		d.deferred = datagram
	}
}

// compare scores the guesses on a datagram, and gives the connection the best.
func (t *trial) compare(d *Direction, datagram Datagram) {
	score := func(g *guess) int {
		d.assume(g)
		return d.probe(t.ceiling, func(trying *Direction) { trying.enter(piece{Datagram: datagram}) })
	}
	leader := t.guesses[t.best]
	gain := score(&leader)
	if t.failed = false; t.seen > trialDatagrams && gain >= 0 {
		return
	}
	best := 0
	for i := range t.guesses {
		switch g := &t.guesses[i]; {
		case i == t.best:
			g.score += gain
		case gain < 0 || g.score > leader.score-2*misfit: // while the best fits, one far behind is not worth trying
			g.score += score(g)
		}
		if t.guesses[i].score > t.guesses[best].score {
			best = i
		}
	}
	t.best = best
	d.assume(&t.guesses[best])
	t.findTies(d.layers[len(d.layers)-1].variables)
}

func (c *connection) assume(g *guess) {
	maps.Copy(c.variables, g.variables)
	c.swapped = g.swapped
}

func (t *trial) findTies(variables []variable) {
	best := t.guesses[t.best]
	t.tied, t.tiedOnLayout = false, false
	for i, g := range t.guesses {
		if i != t.best && g.score > best.score-misfit/2 {
			t.tied = true
			t.tiedOnLayout = t.tiedOnLayout || g.swapped != best.swapped ||
				slices.ContainsFunc(variables, func(v variable) bool { return v.read && g.variables[v.name] != best.variables[v.name] })
		}
	}
}

// fail notes that a layer could not read a message. t may be nil.
func (t *trial) fail(layer int) {
	if t != nil && layer <= t.ceiling {
		t.failed = true
	}
}

// A prober reads messages only to see whether they fit. It is made once for a connection.
type prober struct {
	Direction
	failed bool
	values int
}

// probe scores what a function reads, up to a layer, and delivers none of it.
func (d *Direction) probe(ceiling int, read func(*Direction)) (score int) {
	if d.prober == nil {
		p := &prober{Direction: Direction{connection: d.connection, probing: true}}
		p.visit = func(m *Message) {
			p.failed = p.failed || m.Err != nil || m.Values.Unread() > 0
			p.values += len(m.Values.Entries)
		}
		d.prober = p
	}
	p := d.prober
	p.client, p.ceiling, p.budget, p.failed, p.values = d.client, ceiling, maxOpened, false, 0
	if read(&p.Direction); p.failed {
		return -misfit
	}
	return min(p.values, misfit/trialDatagrams)
}

// fits tells whether a piece, past its remaining passages, fits the layers that carry others.
func (d *Direction) fits(p piece) bool {
	return d.probe(max(p.layer, len(d.layers)-2), func(trying *Direction) { trying.pass(p) }) >= 0
}
