package capture

import (
	"bytes"
	"compress/flate"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
)

// conversation sends texts in turn from the client and the server, in segments of size bytes.
func conversation(t testing.TB, from netip.AddrPort, size int, texts ...string) [][]byte {
	ends := []*tcpSender{newSender(t, from, server), newSender(t, server, from)}
	packets := [][]byte{ends[0].syn(), ends[1].synAck()}
	for i, text := range texts {
		packets = append(packets, ends[i%2].send(chunks([]byte(text), size)...)...)
	}
	return packets
}

// marks spells each packet with its flags: Server or Client (in lower case if guessed), binary, gap and run.
func (r result) marks() string {
	var lines []string
	for _, p := range r.packets {
		mark := map[bool]string{false: "c", true: "s"}[p.FromServer]
		if p.ServerKnown {
			mark = strings.ToUpper(mark)
		}
		for i, set := range []bool{p.Binary, p.Gap, p.Stream} {
			if set {
				mark += "bgr"[i : i+1]
			}
		}
		lines = append(lines, mark+":"+string(p.Data))
	}
	return strings.Join(lines, " ")
}

func (r result) wantMarks(t *testing.T, want string) {
	t.Helper()
	if got := r.marks(); got != want || r.err != nil {
		t.Errorf("got  %q\nwant %q\nerror %v, notes %q", got, want, r.err, r.notes)
	}
}

func TestEveryWebSocketHandshake(t *testing.T) {
	const refusal = "HTTP/1.1 401 Unauthorized\r\n"
	for name, texts := range map[string][]string{
		"plain":    {upgradeRequest, upgradeResponse},
		"list":     {"GET / HTTP/1.1\r\nUpgrade: h2c, WebSocket/13\r\n\r\n", "HTTP/1.1 101\r\nUpgrade:websocket\r\n\r\n"},
		"repeated": {"GET ws://game.test/ HTTP/1.1\r\nUpgrade: h2c\r\nUpgrade: websocket\r\n\r\n", upgradeResponse},
		"folded":   {"GET / HTTP/1.1\r\nUpgrade:\r\n\twebsocket\r\n\r\n", upgradeResponse},
		"bare LF":  {strings.ReplaceAll(upgradeRequest, "\r", ""), strings.ReplaceAll(upgradeResponse, "\r", "")},
		"interim":  {upgradeRequest, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + upgradeResponse},
		"refused":  {upgradeRequest, refusal + "Content-Length: 4\r\n\r\n\x82\x02no", upgradeRequest, upgradeResponse},
		"chunked":  {upgradeRequest, refusal + "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\nno\r\n0\r\nA: b\r\n\r\n", upgradeRequest, upgradeResponse},
		"proxy":    {"CONNECT game.test:80 HTTP/1.1\r\n\r\n", "HTTP/1.1 200 Connected\r\n\r\n", upgradeRequest, upgradeResponse},
		"head":     {"HEAD / HTTP/1.1\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n", upgradeRequest, upgradeResponse},
	} {
		t.Run(name, func(t *testing.T) {
			texts[len(texts)-1] += "\x81\x04down"
			texts = append(texts, string(wsMessages("up")[0]))
			for _, size := range []int{1, 5, 1000} {
				for _, o := range []Options{{}, {Stream: true, Polling: true}} {
					readPackets(t, o, conversation(t, client, size, texts...)...).wantMarks(t, "S:down Cb:up")
				}
			}
		})
	}
}

func TestDeflatedMessageGoesOnAfterAFinalBlock(t *testing.T) {
	var window []byte
	final := func(text string) []byte {
		var out bytes.Buffer
		w, err := flate.NewWriterDict(&out, flate.BestCompression, window)
		must(t, err)
		_, err = w.Write([]byte(text))
		must(t, err)
		must(t, w.Close())
		window = append(window, text...)
		return out.Bytes()
	}
	texts := states(4)
	message := func(parts ...[]byte) []byte { return wsFrame(ws.OpBinary, true, true, slices.Concat(parts...)) }
	readPackets(t, Options{}, wsSession(t,
		message(final(texts[0]), final(texts[1]), []byte{0}), message(final(texts[2])), message([]byte{0}), message(), message(final(texts[3]), []byte{0}),
	)...).wantText(t, texts[0]+texts[1], texts[2], "", "", texts[3])
}

func TestServerIsToldByFlagThenHandshakeThenPort(t *testing.T) {
	low := netip.MustParseAddrPort("192.0.2.1:80")
	packets := conversation(t, low, 100, "\x01a", "\x01b")
	readPackets(t, Options{Prefix: "u8"}, packets...).wantMarks(t, "C:a S:b")
	readPackets(t, Options{Prefix: "u8"}, packets[1:]...).wantMarks(t, "Cg:a S:b")
	readPackets(t, Options{Prefix: "u8"}, packets[2:]...).wantMarks(t, "sg:a cg:b")
	for _, address := range []string{"192.0.2.1", "192.0.2.1:80", ":80", "80", "[::ffff:192.0.2.1]"} {
		readPackets(t, Options{Prefix: "u8", Server: address}, packets...).wantMarks(t, "S:a C:b")
	}
	readPackets(t, Options{}, newSender(t, low, server).send(wsMessages("masked")...)...).wantMarks(t, "Cbg:masked")

	datagram := record(t, Pcap, "a")
	read(datagram, Options{}).wantMarks(t, "c:a")
	read(datagram, Options{Server: ":9"}).wantNote(t, "--server has no effect")
	read(datagram, Options{Server: "game.test"}).wantError(t, "--server", "ADDRESS:PORT")

	var file bytes.Buffer
	r, err := NewServerRecorder(&file, client)
	must(t, err)
	must(t, r.Write(epoch, client, server, []byte("a")))
	must(t, r.Flush())
	read(file.Bytes(), Options{}).wantMarks(t, "S:a")
	read(file.Bytes(), Options{Server: ":7777"}).wantMarks(t, "C:a")
}

func TestGapMarksTheMessageAfterALoss(t *testing.T) {
	packets := wsSession(t, wsMessages("a", "b", "c", "d")...)
	readPackets(t, Options{}, slices.Delete(slices.Clone(packets), 3, 4)...).wantMarks(t, "Cb:a Cbg:c Cb:d")
	readPackets(t, Options{}, slices.Delete(slices.Clone(packets), 2, 3)...).wantMarks(t, "Cbg:b Cb:c Cb:d")
	readPackets(t, Options{}, packets[1:]...).wantMarks(t, "Cb:a Cb:b Cb:c Cb:d")
}

func TestPlainTCPComesAsRuns(t *testing.T) {
	o := Options{Stream: true}
	packets := conversation(t, client, 2, "abcdefgh")
	readPackets(t, o, packets...).wantMarks(t, "Cr:ab Cr:cd Cr:ef Cr:gh")
	readPackets(t, o, packets[0], packets[3], packets[2], packets[2], packets[5]).wantMarks(t, "Cr:ab Cr:cd Cgr:gh")
	readPackets(t, o, packets[0], packets[3], packets[4]).wantMarks(t, "Cgr:cd Cr:ef")
	readPackets(t, o, packets[3:]...).wantMarks(t, "cgr:cd cr:ef cr:gh")

	texts := states(20)
	joined := readPackets(t, o, newSender(t, client, server).send(chunks([]byte(strings.Join(texts[10:], "")), len(texts[10]))...)...)
	joined.wantText(t, texts[10:]...)
	for i, p := range joined.packets {
		if p.Frame != i+1 || p.Transport != "tcp" {
			t.Errorf("run %d is %+v", i+1, p)
		}
	}
	frames := wsMessages(texts...)
	frames[0] = frames[0][20:]
	readPackets(t, o, newSender(t, client, server).send(frames...)...).wantText(t, texts[1:]...)
	readPackets(t, o, conversation(t, client, 100, "GET / HTTP/1.1\r\n\r\n", "HTTP/1.0 200 OK\r\n\r\nhello")...).wantError(t, "no packets")
	readPackets(t, o, conversation(t, client, 100, "\x16\x03\x01\x00\x04\x01\x00\x00\x00")...).wantError(t, "TLS")
}

func httpMessage(start, body string) string {
	return fmt.Sprintf("%s\r\nContent-Type: text/plain; charset=UTF-8\r\nContent-Length: %d\r\n\r\n%s", start, len(body), body)
}

func poll(version int) string {
	return fmt.Sprintf("GET /socket.io/?EIO=%d&transport=polling&sid=x HTTP/1.1\r\n\r\n", version)
}

func TestPolledPacketsLookLikeWebSocketMessages(t *testing.T) {
	const ok = "HTTP/1.1 200 OK"
	zipped := string(gzipped(t, []byte("42[1]\x1e2")))
	for _, c := range []struct{ request, response, want string }{
		{poll(4), httpMessage(ok, "42[1]\x1ebAQI=\x1e412:3"), "S:42[1] Sb:\x01\x02 S:412:3"},
		{poll(4), fmt.Sprintf(ok+"\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", zipped[:3], len(zipped)-3, zipped[3:]), "S:42[1] S:2"},
		{poll(4), "HTTP/1.0 200 OK\r\n\r\n40", "S:40"},
		{httpMessage("POST /?EIO=4&transport=polling HTTP/1.1", "40\x1e3"), httpMessage(ok, "ok"), "C:40 C:3"},
		{poll(3), httpMessage(ok, "4:4é😀6:b4AQI=1:6"), "S:4é😀 Sb:\x04\x01\x02 S:6"},
		{poll(3), httpMessage(ok, "3:4é1:6"), "S:4é S:6"},
		{poll(3), httpMessage(ok, "\x00\x01\x00\xff4123456789\x01\x02\xff\x04\xff"), "S:4123456789 Sb:\x04\xff"},
		{"", httpMessage(ok, `42["a"]`), `S:42["a"]`},
		{"", httpMessage(ok, "\x00\x07\xff"+`42["a"]`), `S:42["a"]`},
	} {
		for _, size := range []int{1, 1000} {
			packets := conversation(t, client, size, c.request, c.response)
			got := readPackets(t, Options{Polling: true}, packets...)
			if got.wantMarks(t, c.want); got.notes != "" || len(got.packets) > 0 && got.packets[0].Transport != "http" {
				t.Errorf("notes %q for %+v", got.notes, got.packets)
			}
			readPackets(t, Options{}, packets...).wantError(t, "no packets")
		}
	}
	for _, request := range []string{"", "GET /answer HTTP/1.1\r\n\r\n"} {
		readPackets(t, Options{Polling: true}, conversation(t, client, 100, request, httpMessage(ok, "42"))...).wantError(t, "no packets")
	}
	got := readPackets(t, Options{Polling: true}, conversation(t, client, 100, poll(4), httpMessage(ok, "2\x1eb!"), poll(4), httpMessage(ok, "6"))...)
	got.wantMarks(t, "S:2 Sg:6")
	got.wantNote(t, "polling body")
}

func TestSessionTiesPollsToTheirWebSocket(t *testing.T) {
	port := func(n uint16) netip.AddrPort { return netip.AddrPortFrom(client.Addr(), n) }
	open := func(sid string) []string {
		return []string{"GET /?EIO=4&transport=polling HTTP/1.1\r\n\r\n", httpMessage("HTTP/1.1 200 OK", `0{"sid":"`+sid+`"}`)}
	}
	got := readPackets(t, Options{Polling: true}, slices.Concat(
		conversation(t, port(1), 100, open("x")...),
		conversation(t, port(2), 100, poll(4), httpMessage("HTTP/1.1 200 OK", "40")),
		conversation(t, port(3), 100, strings.Replace(upgradeRequest, "game", "?EIO=4&transport=websocket&sid=x", 1), upgradeResponse+"\x81\x012"),
		conversation(t, port(4), 100, open("y")...))...)
	if p := got.packets; len(p) != 4 || p[0].Session == 0 || p[1].Session != p[0].Session || p[2].Session != p[0].Session || p[3].Session == p[0].Session {
		t.Errorf("got %+v", p)
	}
}

func TestWireCountsEveryIPByteOfADirection(t *testing.T) {
	s := newSender(t, client, server)
	session := slices.Concat([][]byte{s.syn()}, s.send([]byte(upgradeRequest), nil, slices.Concat(wsMessages("a", "b")...), nil))
	session = append(append(session, session[3]), s.send(wsMessages("c")...)...)
	for _, packets := range [][][]byte{session, {udpPacket(t, "game")}, fragments6(t, 1, strings.Repeat("x", 100))} {
		wire := 0
		for _, p := range readPackets(t, Options{}, packets...).packets {
			wire += p.Wire
		}
		if want := len(slices.Concat(packets...)); wire != want {
			t.Errorf("got %d bytes, want %d", wire, want)
		}
	}
}

func TestStoreKeepsEveryFlag(t *testing.T) {
	store := NewStore()
	defer store.Close()
	for i, want := range []Packet{{Timed: true}, {Binary: true}, {Stream: true}, {Gap: true}, {FromServer: true}, {ServerKnown: true}, {Session: 1 << 60}, {Wire: 70}} {
		var got Packet
		must(t, store.Add(&want))
		must(t, store.At(i, &got))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("stored %+v and got %+v", want, got)
		}
	}
}

func FuzzHTTP(f *testing.F) {
	f.Add(poll(4), httpMessage("HTTP/1.1 200 OK", "42[1]\x1ebAQI="), uint8(9), uint8(200))
	f.Add(poll(3), httpMessage("HTTP/1.1 200 OK", "2:40\x00\x01\xff6"), uint8(50), uint8(200))
	f.Add(poll(4), "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n6\r\n0\r\n\r\n", uint8(20), uint8(7))
	f.Add(upgradeRequest, upgradeResponse+"\x81\x012", uint8(30), uint8(0))
	f.Fuzz(func(t *testing.T, up, down string, size, lost uint8) {
		packets := conversation(t, client, 1+int(size), up, down)
		if int(lost) < len(packets) {
			packets = slices.Delete(packets, int(lost), int(lost)+1)
		}
		checkInvariants(t, readPackets(t, Options{Stream: true, Polling: true}, packets...))
	})
}
