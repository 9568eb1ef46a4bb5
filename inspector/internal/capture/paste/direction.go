package paste

import (
	"slices"
	"strings"
	"unicode"
)

// A direction is what a label says of who sent a packet.
type direction struct {
	known      bool
	fromServer bool
	assumed    bool // the label says only sent or received, which is taken to be the client's view
}

var (
	arrows = strings.NewReplacer(">", " to ", "→", " to ", "<", " from ", "←", " from ",
		"c2s", " to s ", "s2c", " to c ", "serverbound", " to s ", "clientbound", " to c ")
	servers  = []string{"server", "srv", "sv", "s"}
	clients  = []string{"client", "cli", "cl", "c"}
	sends    = []string{"send", "sent", "sending", "snd", "tx", "out", "outgoing", "outbound", "write"}
	receives = []string{"recv", "rcv", "receive", "received", "receiving", "rx", "in", "incoming", "inbound", "read"}
)

// directionOf reads labels such as "[S->C]", "from client", "Recv:" and "[server] sent".
func directionOf(label string) direction {
	words := strings.FieldsFunc(arrows.Replace(strings.ToLower(label)), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	if arrow := lastWord(label); len(words) > 0 && strings.Trim(arrow, "<>-=←→") == "" && !strings.ContainsFunc(label, unicode.IsLetter) {
		in, out := strings.ContainsAny(arrow, "<←"), strings.ContainsAny(arrow, ">→")
		return direction{in != out, in, true}
	}
	var verb, party string
	for i, word := range words {
		isServer := slices.Contains(servers, word)
		switch {
		case slices.Contains(sends, word), slices.Contains(receives, word):
			if verb == "" || len(verb) <= 3 && len(word) > 3 { // "in" and "out" may be prose
				verb = word
			}
		case !isServer && !slices.Contains(clients, word):
		case i > 0 && (words[i-1] == "to" || words[i-1] == "from"):
			return direction{true, isServer == (words[i-1] == "from"), false}
		case len(word) > 2 || len(words) == 1:
			party = word
		}
	}
	switch {
	case verb != "":
		return direction{true, slices.Contains(sends, verb) == slices.Contains(servers, party), party == ""}
	case party != "" && party == words[len(words)-1]:
		return direction{true, slices.Contains(servers, party), false}
	}
	return direction{}
}

func (t *text) direct(p *Packet, d direction) {
	if !d.known {
		return
	}
	p.FromServer, p.ServerKnown = d.fromServer, true
	if d.assumed && !t.assumedClient {
		t.assumedClient = true
		t.note("took what was received to be from the server; in a server's log, label the lines C->S and S->C")
	}
}
