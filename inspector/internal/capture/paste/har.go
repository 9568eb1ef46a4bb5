package paste

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"bitlens/inspector/internal/capture/dissect"
)

const (
	// A HAR file lists connection after connection, so its messages are held to be put in order of time.
	maxHARBytes     = 256 << 20
	maxHARMessages  = 1_000_000
	harMessagesName = "_webSocketMessages"
)

// A harParser reads the WebSocket messages and Engine.IO polls that a browser saved.
type harParser struct {
	*document
	polling  bool
	read     bool
	messages []harMessage
	size     int
	clients  map[uint64]uint16 // the made-up port of each Engine.IO session
	lastPort uint16
	clock    clock
}

type harMessage struct {
	at             time.Duration // since the Unix epoch, or 0 if unknown
	data           []byte
	client, server netip.AddrPort
	session        uint64
	polled         bool
	binary         bool
	fromServer     bool
}

// harFields are the values of an entry that are kept, by their key and the one above it.
var harFields = []string{
	"request.method", "request.url", "postData.text", "response.status", "content.text", "content.encoding",
	"entries.serverIPAddress", "entries.startedDateTime", "entries.time",
}

func (h *harParser) next(p *Packet) bool {
	if !h.read {
		h.read = true
		h.readAll()
	}
	if len(h.messages) == 0 {
		return false
	}
	m := h.messages[0]
	h.messages[0], h.messages = harMessage{}, h.messages[1:]
	p.Level, p.Packet = Payload, dissect.Packet{
		Data: m.data, Src: m.client, Dst: m.server, Transport: "ws",
		Binary: m.binary, FromServer: m.fromServer, ServerKnown: true, Session: m.session,
	}
	if m.fromServer {
		p.Src, p.Dst = p.Dst, p.Src
	}
	if m.polled {
		p.Transport = "http"
	}
	if m.at != 0 {
		p.Time, p.Timed = h.clock.since(m.at), true
	}
	return true
}

func (h *harParser) readAll() {
	entry, message, first := map[string]string{}, map[string]string{}, 0
	for h.document.next() {
		var err error
		switch name := h.key(1) + "." + h.key(0); {
		case h.closed && h.key(0) == harMessagesName:
			err = h.addMessage(message)
			clear(message)
		case h.closed && name == "log.entries":
			err = h.endEntry(entry, first)
			first = len(h.messages)
			clear(entry)
		case h.key(1) == harMessagesName && slices.Contains([]string{"type", "time", "opcode", "data"}, h.key(0)):
			message[h.key(0)] = h.value
		case slices.Contains(harFields, name):
			entry[name] = h.value
		}
		if err != nil {
			h.text.fault(h.line, err)
		}
	}
	if first < len(h.messages) { // of an entry that was cut short
		h.address(h.messages[first:], entry, dissect.SessionOf(entry["request.url"]))
	}
	if len(h.messages) == 0 && h.text.faults == 0 {
		h.text.fault(h.line, errors.New("the HAR file holds no WebSocket messages; save it from Chrome or Edge, with the Network panel open before the game connects"))
	}
	slices.SortStableFunc(h.messages, func(a, b harMessage) int { return cmp.Compare(a.at, b.at) })
}

func (h *harParser) addMessage(fields map[string]string) (err error) {
	const opText, opBinary, opClose, opPing, opPong = "1", "2", "8", "9", "10"
	m := harMessage{fromServer: fields["type"] == "receive", binary: fields["opcode"] == opBinary}
	if m.at, err = parseSeconds(cmp.Or(fields["time"], "0")); err != nil {
		return fmt.Errorf(`a message's "time" is %s; it takes seconds since 1970`, excerpt(fields["time"]))
	}
	switch opcode := cmp.Or(fields["opcode"], opText); {
	case fields["type"] == "error", opcode == opClose, opcode == opPing, opcode == opPong:
		return nil
	case opcode != opText && opcode != opBinary:
		return fmt.Errorf(`a message's "opcode" is %s; it takes 1 for text or 2 for binary`, excerpt(opcode))
	case !m.fromServer && fields["type"] != "send":
		return fmt.Errorf(`a message's "type" is %s; it takes send or receive`, excerpt(fields["type"]))
	case m.binary:
		m.data, err = appendBase64(nil, fields["data"])
	default:
		m.data, err = []byte(fields["data"]), h.checkText(fields["data"])
	}
	if err != nil {
		return err
	}
	return h.add(m)
}

func (h *harParser) add(m harMessage) error {
	switch h.size += len(m.data); {
	case len(m.data) > MaxPacket:
		return errPacketLimit
	case h.size > maxHARBytes, len(h.messages) == maxHARMessages:
		h.failed = true
		return fmt.Errorf("the HAR file is over the limit of %d messages or %d MiB of them, and the rest is not read", maxHARMessages, maxHARBytes>>20)
	}
	h.messages = append(h.messages, m)
	return nil
}

// endEntry completes the messages from first on, which may have come before the entry's URL.
func (h *harParser) endEntry(entry map[string]string, first int) (err error) {
	session := dissect.SessionOf(entry["request.url"])
	if h.polling && dissect.IsPoll(entry["request.url"]) {
		session, err = h.addPoll(entry, session)
	}
	h.address(h.messages[first:], entry, session)
	return err
}

func (h *harParser) addPoll(entry map[string]string, session uint64) (_ uint64, err error) {
	m := harMessage{polled: true, fromServer: entry["request.method"] == "GET"}
	if started, err := time.Parse(time.RFC3339, entry["entries.startedDateTime"]); err == nil {
		m.at = time.Duration(started.UnixNano())
	}
	body := []byte(entry["postData.text"])
	if m.fromServer && entry["response.status"] == "200" {
		waited, _ := time.ParseDuration(entry["entries.time"] + "ms") // without it, the poll is only early
		if m.at, body = m.at+waited, []byte(entry["content.text"]); entry["content.encoding"] == "base64" {
			if body, err = appendBase64(nil, string(body)); err != nil {
				return session, err
			}
		}
	}
	if entry["content.encoding"] != "base64" || !m.fromServer {
		if err := h.checkText(string(body)); err != nil {
			return session, err
		}
	}
	for packet, err := range dissect.Polled(entry["request.url"], body) {
		if err == nil {
			m.data, m.binary, session = packet.Data, packet.Binary, packet.Session
			err = h.add(m)
		}
		if err != nil {
			return session, err
		}
	}
	return session, nil
}

// address makes up the client's address, which the file lacks, so that each connection is a flow.
func (h *harParser) address(messages []harMessage, entry map[string]string, session uint64) {
	if len(messages) == 0 {
		return
	}
	port := h.clients[session]
	if port == 0 {
		h.lastPort++
		if port = h.lastPort; session != 0 {
			h.clients[session] = port
		}
	}
	var server netip.AddrPort
	if u, err := url.Parse(entry["request.url"]); err == nil {
		usual := map[string]string{"wss": "443", "https": "443"}[u.Scheme]
		server = addressOf(cmp.Or(entry["entries.serverIPAddress"], u.Hostname()), cmp.Or(u.Port(), usual, "80"))
	}
	for i := range messages {
		messages[i].client, messages[i].server, messages[i].session = netip.AddrPortFrom(netip.IPv4Unspecified(), port), server, session
	}
}
