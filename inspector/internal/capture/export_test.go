package capture

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"

	"bitlens/assets/prereq"
)

// summary spells all that a capture file says of each packet.
func (r result) summary() string {
	var text strings.Builder
	for _, p := range r.packets {
		fmt.Fprintf(&text, "%d %.6f %v %q\n", p.Frame, p.Time, p.Flow(), p.Data)
	}
	return text.String()
}

func TestTsharksExportsReadAsTheirCapture(t *testing.T) {
	datagrams := [][]byte{udpPacket(t, "one"), tunnels(t)["VXLAN"], udpPacket(t, strings.Repeat("a game's state ", 3))}
	mixed := slices.Concat([][]byte{tunnel(t, 253)}, datagrams,
		conversation(t, client, 40, upgradeRequest, upgradeResponse+"\x81\x04down", string(slices.Concat(deflateAll(t, true, states(3)...)...))))
	const fields = "-T fields -E header=y -e frame.number -e frame.time_epoch -e ip.src -e ip.dst -e udp.srcport -e udp.dstport -e udp.payload"
	for args, packets := range map[string][][]byte{
		"-P -V -x": mixed, "-T json": mixed, "-T ek -x": mixed,
		"-V": datagrams, fields + " -E separator=, -E quote=d": datagrams,
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			if args != "-P -V -x" && args != "-T json" {
				prereq.LongOnly(t, "tshark is slow to start")
			}
			file, path := pcapOf(t, layers.LinkTypeRaw, packets...), filepath.Join(t.TempDir(), "game.pcap")
			must(t, os.WriteFile(path, file, 0o600))
			text, err := exec.Command(prereq.Program(t, "tshark"), append([]string{"-n", "-r", path}, strings.Fields(args)...)...).Output()
			must(t, err)
			got, want := read(text, Options{}), read(file, Options{})
			if got.summary() != want.summary() || got.err != nil || got.notes != "" {
				t.Errorf("got\n%swant\n%serror %v, notes %q", got.summary(), want.summary(), got.err, got.notes)
			}
		})
	}
}

const (
	nettyLog = `23:59:59.900 [main] DEBUG LoggingHandler - [id: 0x0badf00d, L:/10.0.0.1:7777 - R:/10.0.0.2:5000] ACTIVE
23:59:59.950 [main] DEBUG LoggingHandler - [id: 0x0badf00d, L:/10.0.0.1:7777 - R:/10.0.0.2:5000] READ: 3B
         +-------------------------------------------------+
         |  0  1  2  3  4  5  6  7  8  9  a  b  c  d  e  f |
+--------+-------------------------------------------------+----------------+
|00000000| 61 7c 62                                        |a|b             |
+--------+-------------------------------------------------+----------------+
00:00:00.200 [main] DEBUG LoggingHandler - [id: 0x0badf00d, L:game/10.0.0.1:7777] WRITE: DatagramPacket(=> /10.0.0.3:6000, Buf(ridx: 0, widx: 17)), 17B
|00000000| 30 31 32 33 34 35 36 37 38 39 61 62 63 64 65 66 |0123456789abcdef|
|00000010| 21                                              |!               |
`
	harFile = `{"log": {"entries": [
{"_webSocketMessages": [
  {"type": "send", "time": 100.25, "opcode": 1, "data": "é\u00a0` + "\u00a0" + `"},
  {"type": "receive", "time": 100.5, "opcode": 9, "data": ""},
  {"type": "receive", "time": 101, "opcode": 2, "data": "AQI="}],
 "request": {"url": "wss://game.test/?EIO=4&transport=websocket&sid=x", "headers": [{"name": "url", "value": "no"}]}},
{"request": {"method": "GET", "url": "https://game.test/?EIO=4&transport=polling"}, "startedDateTime": "1970-01-01T00:01:39.900Z", "time": 100,
 "response": {"status": 200, "content": {"text": "0{\"sid\":\"x\"}\u001e40"}}},
{"request": {"url": "ws://[::1]:9000/"}, "_webSocketMessages": [{"type": "receive", "time": 100.75, "opcode": 1, "data": "chat"}]}]}}`
	decryptedJSON = `[{"_source": {"layers": {"frame": {"frame.number": "9", "frame.protocols": "eth:ip:tcp:tls:http:websocket"},
"ip": {"ip.src": "10.0.0.1", "ip.dst": "10.0.0.2"},
"tcp": {"tcp.srcport": "443", "tcp.dstport": "5000", "tcp.seq": "1", "tcp.flags": "0x0018", "tcp.payload": "17:03:03:00:01:00"},
"websocket": {"websocket.opcode": "2"}, "data": {"data.data": "61:62"},
"websocket": {"websocket.opcode": "1", "websocket.payload": {"websocket.payload.text": "hi"}}}}}]`
)

func (r result) wantSummary(t *testing.T, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n") + "\n"; r.summary() != want || r.err != nil {
		t.Errorf("got\n%swant\n%serror %v", r.summary(), want, r.err)
	}
}

func TestNettysTable(t *testing.T) {
	read([]byte(nettyLog), Options{}).wantSummary(t,
		`0 0.050000 10.0.0.2:5000 > 10.0.0.1:7777 "a|b"`, `0 0.300000 10.0.0.1:7777 > 10.0.0.3:6000 udp "0123456789abcdef!"`)
	read([]byte("|00000000| 61 62\t|ab|\n"), Options{}).wantText(t, "ab")
	_, bare, _ := strings.Cut(nettyLog, "3B\n")
	read([]byte(bare), Options{}).wantText(t, "a|b", "0123456789abcdef!")
	read([]byte(strings.Split(nettyLog, "|00000010")[0]), Options{}).wantError(t, "line 9", "16 bytes", "says 17")
}

func TestHARGivesItsMessagesInOrderOfTime(t *testing.T) {
	got := read([]byte(harFile), Options{})
	got.wantSummary(t, `0 0.000000 0.0.0.0:1 > 0.0.0.0:443 ws "é\u00a0\u00a0"`, `0 0.500000 [::1]:9000 > 0.0.0.0:2 ws "chat"`, `0 0.750000 0.0.0.0:443 > 0.0.0.0:1 ws "\x01\x02"`)
	got = read([]byte(harFile), Options{Polling: true, Port: 443})
	got.wantMarks(t, "S:0{\"sid\":\"x\"} S:40 C:é\u00a0\u00a0 Sb:\x01\x02")
	if p := got.packets; len(p) == 4 && (p[0].Session != p[3].Session || p[0].Dst != p[3].Dst || p[2].Time != 0.25) {
		t.Errorf("got %+v", p)
	}
	if got = read([]byte(strings.Split(harFile, "AQI")[0]), Options{}); len(got.packets) != 1 || !got.isDamaged() {
		t.Errorf("a cut file gave %q, %v", got.hex(), got.err)
	}
	read([]byte(strings.Replace(harFile, "é", "\xe9", 1)), Options{}).wantError(t, "line 3", "UTF-8")
	read([]byte(strings.Replace(harFile, "40", "42\xe9", 1)), Options{Polling: true}).wantError(t, "UTF-8")
	read([]byte(strings.Replace(harFile, "100.5", "1700000000000", 1)), Options{}).wantError(t, "line 4", "seconds")
	read([]byte(strings.Replace(harFile, "AQI=", "A!", 1)), Options{}).wantError(t, "line 5", "base64")
	read([]byte("{\n\"log\": {\"entries\": []}}"), Options{}).wantError(t, "no WebSocket messages", "Chrome")
	read([]byte(`{"log":{"a":`+strings.Repeat("[", 1000)), Options{}).wantError(t, "limit of 256")
}

func TestWiresharksDecryptedMessagesAreTaken(t *testing.T) {
	record := strings.ReplaceAll(decryptedJSON, `"websocket.opcode"`, `"other"`)
	got := read([]byte(record+decryptedJSON), Options{})
	if got.wantMarks(t, "sb:ab s:hi"); got.notes != "" {
		t.Errorf("notes %q", got.notes)
	}
	read([]byte(record), Options{}).wantError(t, "TLS")
	read([]byte(strings.NewReplacer(`"data.data"`, `"mqtt.msg"`, `"websocket.opcode"`, `"websocket.fin": "1", "websocket.opcode"`).Replace(decryptedJSON)), Options{}).
		wantNote(t, "another protocol")
	read([]byte("No.  Time  Source\n1 0.000000  a  b  UDP  60  info\n"), Options{}).wantError(t, `tick "Bytes"`)
}

var columnPastes = map[string]string{
	"9405\t0a0b\n9405\t1234\n":                       "0a0b 1234",
	"9405\t1234\t7777\n9405\t0a0b\t7777\n":           "1234 0a0b",
	"9405\t\n\t\n9405\t0a0b\n\t0c\n":                 "0a0b 0c",
	"\t0a0b\n9405\t0c0d\n":                           "0a0b 0c0d",
	"0a0b\t9405\n12\t9405\n":                         "0a0b 12",
	"1\t0.25\t10.0.0.1\t::1\t0x00ff\t0a:0b\n":        "0a0b",
	"02:00:00:00:00:01\t0a0b\n02:00:00:00:00:01\t\n": "0a0b",
	"1\t0a0b\t\n2\t\t0c0d\n":                         "0a0b 0c0d",
	"1\t0a0b,0c0d\n":                                 "0a0b 0c0d",
	"9405,0a0b0c0d\n9405,0e\n":                       "0a0b0c0d 0e",
	"t;hex\n\"0.5\";\"0a0b0c0d\"\n":                  "0a0b0c0d",
	"9405 0a0b0c0d0e0f1011\n80 0a\n":                 "0a0b0c0d0e0f1011 0a",
	"udp.payload\tudp.srcport\n1234\t7777\n\t\n":     "1234",
	"udp.payload\n0a0b\n":                            "0a0b",
	"01\tfc\t48\n":                                   "01fc48",
	"01 0002 deadbeef\n":                             "010002deadbeef",
}

func TestColumnsBesideThePayloadAreNoPartOfIt(t *testing.T) {
	for paste, want := range columnPastes {
		t.Run(paste, func(t *testing.T) { read([]byte(paste), Options{}).wantHex(t, strings.Fields(want)...) })
	}
	read([]byte("9405\t0a0b\n"), Options{}).wantNote(t, "column 2")
	read([]byte("9405\t0a0b\n"), Options{Format: "hex-lines"}).wantHex(t, "94050a0b")
	read([]byte("9405\t0a0b\n9405\t0a0\n"), Options{}).wantError(t, "line 2")
	for _, row := range []string{"n/a\t::1\t::2\t7\t9", "1\tgame\t::2\t7\t9", "1\t::1\t::2\t7.0\t9", "1\t::1\t::2\t7,777\t9", "#N/A\t::1\t::2\t7\t9"} {
		read([]byte("frame.time_relative\tipv6.src\tipv6.dst\tudp.srcport\tudp.dstport\tudp.payload\n"+row+"\t61\n"), Options{}).wantError(t, "line 2")
	}
	read([]byte("frame.time_relative;data\n0,25;61\n5E-01;62\n"), Options{}).wantSummary(t, `0 0.250000 no address "a"`, `0 0.500000 no address "b"`)
	read([]byte("ip.src\tudp.srcport\n10.0.0.1\t7777\n"), Options{}).wantError(t, "-e udp.payload")
	read([]byte("frame.time,udp.payload\nNov 14, 2023,0a0b\n"), Options{}).wantError(t, "line 2", "tabs")
	read([]byte("frame.time_epoch\tipv6.src\tudp.srcport\tipv6.dst\tudp.dstport\tudp.payload\n1700000000.1\t::1\t7\t::2\t9\t61\n1700000000.3\t::2\t9\t::1\t7\t62\n"), Options{}).
		wantSummary(t, `0 0.000000 [::1]:7 > [::2]:9 udp "a"`, `0 0.200000 [::2]:9 > [::1]:7 udp "b"`)
}

var labelledPastes = map[string]string{
	"[S->C] 61 62 63 64  <- spawn":               "S:abcd",
	"[C->S]61 62 (walking left)":                 "C:ab",
	"client <- server 61 62 [2 bytes]":           "S:ab",
	"S2C: 6162636a ; note":                       "S:abcj",
	"Recv: 61 62 // seq: 0a":                     "S:ab",
	"Send:61 62 63 - dead":                       "C:abc",
	"[server] received 61 62   then it fell":     "C:ab",
	"12:00:01 61 62 63":                          "c:abc",
	"2024-05-01 12:00:01 [net] tx: 61 62":        "C:ab",
	"1: 61 62 63\n2: 64":                         "c:abc c:d",
	"61 62 63 # first\n64 65 - face":             "c:abc c:de",
	"61 62 - 63 64":                              "c:abcd",
	"-> 61 62\n<- 63 64":                         "C:ab S:cd",
	"Server:\n61 62\n63\nClient:\n64":            "S:ab S:c C:d",
	"It sends this:\n61 62\nAny idea why?":       "c:ab",
	"from client\t61 62\nfrom server\t63 64":     "C:ab S:cd",
	"[S->C]\n0000  61 62\n[C->S]\n0000  63":      "S:ab C:c",
	">> 61 62\n<< 63 64":                         "C:ab S:cd",
	"1700000000 6162636a\n1700000000.5 6162636b": "c:abcj c:abck",
	"2024-05-01 61 62 63":                        "c:abc",
	"10.0.0.1:5000 -> 10.0.0.2:7777 61 62 63":    "c:abc",
	"Dec 27 10:44:53 rx (12) 61-62-63 | abc":     "S:abc",
	"00: 61 62\n02: 63":                          "c:abc",
	"recv: YWJjZA==\nsend: YWJj (a greeting)":    "S:abcd C:abc",
}

func TestLabelsGiveADirectionAndNotesAreLeftOut(t *testing.T) {
	for paste, want := range labelledPastes {
		t.Run(paste, func(t *testing.T) { read([]byte(paste), Options{}).wantMarks(t, want) })
	}
	read([]byte("Recv: "+strings.Repeat("61 ", 3000)+"// long"), Options{}).wantText(t, strings.Repeat("a", 3000))
	got := read([]byte("Recv: 01 02 (3 bytes)\nSend: 03 04\n"), Options{})
	got.wantNote(t, "note says 3")
	got.wantNote(t, "server's log")
	if a, b := got.packets[0].Flow(), got.packets[1].Flow(); a.String() != "server > client" || a == b {
		t.Errorf("the flows are %v and %v", a, b)
	}
	for _, line := range []string{"Recv: 01 zz 03 04 05", "01 zz 03 04 05", "Recv: 01 02 03 ...", "Recv: 01 02 0", "Recv: 01 02 03 be careful", "Recv: 01 02  03 zz", "Recv: 0z", "port: 7777",
		"Recv: 0a 00 (opcode) 01 02 03 04", "Recv: 0a (opcode) 01 02 03", "Recv: 0a 00 01 (length) 02", "Recv: 0a 00 01 [01 02]", "[C->S] 0a 00 [01 02] 03 04",
	} {
		got := read([]byte("Recv: 0a 0b\n"+line), Options{})
		if len(got.packets) != 1 || got.err == nil && !strings.Contains(got.notes, "left out") {
			t.Errorf("%q gave %q, %v", line, got.hex(), got.err)
		}
	}
}

func FuzzExport(f *testing.F) {
	for _, pastes := range []map[string]string{columnPastes, labelledPastes, {nettyLog: "", harFile: "", decryptedJSON: ""}} {
		for paste := range pastes {
			f.Add([]byte(paste))
		}
	}
	f.Add([]byte("Frame 1: 2 bytes on wire (16 bits), 2 bytes captured\nData (1 byte)\nFrame (2 bytes):\n0000  01 02\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		checkInvariants(t, readFrom(bytes.NewReader(text), Options{Polling: true, Stream: true}))
	})
}
