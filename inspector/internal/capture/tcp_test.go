package capture

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
)

const (
	upgradeRequest  = "GET /game HTTP/1.1\r\nHost: game.test\r\nUpgrade: WebSocket\r\nConnection: Upgrade\r\n\r\n"
	upgradeResponse = "HTTP/1.1 101 Switching Protocols\r\nupgrade: websocket\r\n\r\n"
)

func wsFrame(op ws.OpCode, fin, deflated bool, payload []byte) []byte {
	frame := ws.NewFrame(op, fin, payload)
	frame.Header.Rsv = ws.Rsv(deflated, false, false)
	return ws.MustCompileFrame(ws.MaskFrameWith(frame, [4]byte{0x11, 0x22, 0x33, 0x44}))
}

func wsMessages(texts ...string) (frames [][]byte) {
	for _, text := range texts {
		frames = append(frames, wsFrame(ws.OpBinary, true, false, []byte(text)))
	}
	return frames
}

// deflateAll compresses messages as RFC 7692 has it.
func deflateAll(t testing.TB, takeover bool, texts ...string) (frames [][]byte) {
	t.Helper()
	var out bytes.Buffer
	w, err := flate.NewWriter(&out, flate.BestCompression)
	must(t, err)
	for _, text := range texts {
		if out.Reset(); !takeover {
			w.Reset(&out)
		}
		_, err := w.Write([]byte(text))
		must(t, err)
		must(t, w.Flush())
		frames = append(frames, wsFrame(ws.OpBinary, true, true, out.Bytes()[:out.Len()-4]))
	}
	return frames
}

// wsSession returns a SYN, an upgrade, and a packet for each segment.
func wsSession(t testing.TB, segments ...[]byte) [][]byte {
	s := newSender(t, client, server)
	return slices.Concat([][]byte{s.syn()}, s.send([]byte(upgradeRequest)), s.send(segments...))
}

func states(n int) (texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprintf("tick %d: the quick brown fox is at 100, 200 and heading north", i))
	}
	return texts
}

func chunks(stream []byte, size int) [][]byte { return slices.Collect(slices.Chunk(stream, size)) }

func TestWebSocketSurvivesAnySegmentationOrderAndRepeats(t *testing.T) {
	long := strings.Repeat("long", 100)
	stream := slices.Concat([]byte(upgradeRequest),
		wsFrame(ws.OpText, false, false, []byte("frag")), wsFrame(ws.OpPing, true, false, []byte("ping")),
		wsFrame(ws.OpContinuation, true, false, []byte("ment")), slices.Concat(wsMessages("", long)...))
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 60; size++ {
		s := newSender(t, client, server)
		syn, packets := s.syn(), s.send(chunks(stream, size)...)
		packets = append(packets, packets[:len(packets)/2]...)
		random.Shuffle(len(packets), func(i, j int) { packets[i], packets[j] = packets[j], packets[i] })
		got := readPackets(t, Options{}, append([][]byte{syn}, packets...)...)
		if got.wantText(t, "fragment", "", long); got.notes != "" || got.packets[0].Transport != "ws" {
			t.Fatalf("segments of %d: notes %q, packet %+v", size, got.notes, got.packets[0])
		}
	}
}

func TestDeflatedWebSocket(t *testing.T) {
	texts := states(1500) // more than two deflate windows
	for _, takeover := range []bool{true, false} {
		readPackets(t, Options{}, wsSession(t, deflateAll(t, takeover, texts...)...)...).wantText(t, texts...)
	}
}

func TestDeflatedMessageThatNeedsLostContextIsLeftOut(t *testing.T) {
	texts := states(4)
	got := readPackets(t, Options{}, slices.Delete(wsSession(t, deflateAll(t, true, texts...)...), 3, 4)...)
	got.wantText(t, texts[0])
	got.wantNote(t, "deflated")
}

func TestWebSocketJoinedWithoutItsStart(t *testing.T) {
	texts := states(6)
	frames := wsMessages(texts...)
	got := readPackets(t, Options{}, newSender(t, client, server).send(frames...)...)
	got.wantText(t, texts...)
	got.wantNote(t, "without its start")

	frames[0] = frames[0][20:]
	readPackets(t, Options{}, newSender(t, client, server).send(frames...)...).wantText(t, texts[1:]...)
	readPackets(t, Options{}, newSender(t, client, server).send(deflateAll(t, false, texts...)...)...).wantText(t, texts...)
	readPackets(t, Options{}, newSender(t, server, client).send([]byte(upgradeResponse+"\x82\x02hi"))...).wantText(t, "hi")
}

func TestUpgradeAfterOrdinaryHTTPOnOneConnection(t *testing.T) {
	s := newSender(t, server, client)
	packets := append([][]byte{s.syn()}, s.send([]byte("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n\x82\x02no"), []byte(upgradeResponse), []byte("\x82\x02hi"))...)
	readPackets(t, Options{}, packets...).wantText(t, "hi")
}

func TestLostSegmentCostsOnlyTheMessagesItTouches(t *testing.T) {
	texts := states(4)
	frames := wsMessages(texts...)
	got := readPackets(t, Options{}, slices.Delete(wsSession(t, frames...), 3, 4)...)
	got.wantText(t, texts[0], texts[2], texts[3])
	got.wantNote(t, "missing from the capture")
	if got.packets[1].Frame != 4 {
		t.Errorf("the message after the gap is in frame %d", got.packets[1].Frame)
	}

	// Segments of 20 bytes: the fifth lies inside the second message.
	readPackets(t, Options{}, slices.Delete(wsSession(t, chunks(slices.Concat(frames...), 20)...), 6, 7)...).
		wantText(t, texts[0], texts[2], texts[3])
}

func TestSnappedWebSocketMessageIsMarked(t *testing.T) {
	packets := wsSession(t, wsMessages("0123456789", "next")...)
	packets[2] = packets[2][:len(packets[2])-6]
	got := readPackets(t, Options{}, packets...)
	if got.wantText(t, "0123", "next"); got.packets[0].Missing != 6 {
		t.Errorf("Missing = %d", got.packets[0].Missing)
	}
}

func TestEveryLengthPrefix(t *testing.T) {
	body := strings.Repeat("m", 200)
	headers := map[string]string{
		"u8": "\xc8", "u16be": "\x00\xc8", "u16le": "\xc8\x00", "u24be": "\x00\x00\xc8", "u24le": "\xc8\x00\x00",
		"u32be": "\x00\x00\x00\xc8", "u32le": "\xc8\x00\x00\x00", "varint": "\xc8\x01",
		"u8+self": "\xc9", "u16be+self": "\x00\xca", "u16le+self": "\xca\x00", "u24be+self": "\x00\x00\xcb", "u24le+self": "\xcb\x00\x00",
		"u32be+self": "\x00\x00\x00\xcc", "u32le+self": "\xcc\x00\x00\x00", "varint+self": "\xca\x01",
	}
	for _, prefix := range Prefixes() {
		for _, size := range []int{1, 7, 1000} {
			s := newSender(t, client, server)
			packets := append([][]byte{s.syn()}, s.send(chunks(bytes.Repeat([]byte(headers[prefix]+body), 3), size)...)...)
			readPackets(t, Options{Prefix: prefix}, packets...).wantText(t, body, body, body)
			readPackets(t, Options{Prefix: prefix}, packets[1:]...).wantText(t, body, body, body)
		}
	}
}

func prefixed(texts ...string) (messages [][]byte) {
	for _, text := range texts {
		messages = append(messages, append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...))
	}
	return messages
}

func TestPrefixedStreamJoinedInsideAMessage(t *testing.T) {
	for _, n := range []int{3, 10} {
		texts := states(n)
		messages := prefixed(texts...)
		messages[0] = messages[0][20:]
		got := readPackets(t, Options{Prefix: "u16be"}, newSender(t, client, server).send(messages...)...)
		got.wantText(t, texts[1:]...)
		got.wantNote(t, "skipped")
		if p := got.packets[0]; p.Frame != 2 || p.Transport != "tcp" {
			t.Errorf("got %+v", p)
		}
	}
}

func TestSamePortsCarryANewConnection(t *testing.T) {
	old, renewed := newSender(t, client, server), newSender(t, client, server)
	renewed.seq = 5000
	packets := slices.Concat([][]byte{old.syn()}, old.send([]byte("\x00\x01a\x00\x09unfin")), [][]byte{renewed.syn()}, renewed.send(prefixed("b")...))
	got := readPackets(t, Options{Prefix: "u16be"}, packets...)
	got.wantText(t, "a", "b")
	got.wantNote(t, "ends inside a message")
}

func TestUnreadTCPSuggestsWhatToDo(t *testing.T) {
	s := newSender(t, client, server)
	packets := append([][]byte{s.syn()}, s.send(prefixed(states(3)...)...)...)
	readPackets(t, Options{}, packets...).wantError(t, "4 TCP", "192.0.2.1:50000 > 192.0.2.2:7777", "--prefix")
	readPackets(t, Options{}, packets[1:]...).wantError(t, "--prefix")
	readPackets(t, Options{Prefix: "u16le"}, packets...).wantError(t, "ends inside a message")
	readPackets(t, Options{}, newSender(t, client, server).send([]byte("\x16\x03\x01\x00\x04\x01\x00\x00\x00"))...).wantError(t, "TLS")
}
