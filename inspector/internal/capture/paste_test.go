package capture

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"bitlens/inspector/internal/input"
)

func dumpPaths(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/dumps/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no dumps", err)
	}
	return paths
}

func readDump(t *testing.T, name, format string) result {
	t.Helper()
	return read(readFile(t, "testdata/dumps/"+name+".txt"), Options{Format: format})
}

func TestEveryDumpGivesItsPayloadsHoweverItIsSaved(t *testing.T) {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	in := func(e encoding.Encoding) func(string) string {
		return func(s string) string {
			out, err := encoding.ReplaceUnsupported(e.NewEncoder()).String(crlf(s))
			must(t, err)
			return out
		}
	}
	between := func(before, after string) func(string) string {
		return func(s string) string { return before + strings.TrimSuffix(s, "\n") + after }
	}
	savings := map[string]func(string) string{
		"as is":        func(s string) string { return s },
		"crlf":         crlf,
		"cr":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"indented":     func(s string) string { return "    " + strings.ReplaceAll(s, "\n", " \n    ") },
		"hard spaces":  func(s string) string { return strings.ReplaceAll(s, "  ", "\u00a0 ") },
		"bom":          between("\ufeff", "\n"),
		"utf-16le":     in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"utf-16be":     in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"windows-1252": in(charmap.Windows1252),
		"sh":           between("$ xxd p.bin\n", "\n$ "),
		"bash":         between("dev@box:~/game$ cat p.txt\n", "\ndev@box:~/game$ \n"),
		"zsh":          between("dev@mac game % cat p.txt\n", "\ndev@mac game % "),
		"powershell":   between("PS C:\\caps> Format-Hex p.bin\n", "\nPS C:\\caps> "),
		"node":         between("> buf\n", "\n> "),
		"python":       between(">>> data[0:40]\n", "\n>>> "),
		"fence":        between("```text\n", "\n```\n"),
		"message":      between("Here is the packet:\n\n```\n$ cat p\n", "\n```\nAny idea?\n"),
	}
	for _, path := range dumpPaths(t) {
		text, want := string(readFile(t, path)), readLines(t, strings.TrimSuffix(path, ".txt")+".hex")
		for name, save := range savings {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				read([]byte(save(text)), Options{}).wantHex(t, want...)
			})
		}
		readFrom(iotest.OneByteReader(strings.NewReader(crlf(text))), Options{}).wantHex(t, want...)
		for _, wide := range []encoding.Encoding{
			unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		} {
			if _, err := NewReader(strings.NewReader(in(wide)(text)), Options{}); !errors.Is(err, input.ErrZeros) {
				t.Errorf("%s as %v: got %v", path, wide, err)
			}
		}
	}
}

func TestAmbiguousPasteSaysWhichReadingWasTaken(t *testing.T) {
	readDump(t, "xxd-p", "").wantNote(t, "--input hex-lines")
	readDump(t, "xxd-p", "hex-lines").wantHex(t, readLines(t, "testdata/dumps/xxd-p.txt")...)
	readDump(t, "base64-wrapped", "").wantNote(t, "--input base64-lines")
	if got := readDump(t, "base64-wrapped", "base64-lines"); len(got.packets) != 3 {
		t.Errorf("got %d packets from three lines", len(got.packets))
	}
	readDump(t, "hexdump-plain", "").wantNote(t, "little-endian")
	read([]byte("00000000: 00000000 01000000  ........\n"), Options{}).wantNote(t, "xxd -e")
	readDump(t, "tshark-x", "").wantNote(t, "--input payloads")
	if got := readDump(t, "tshark-x", "dump,payloads"); len(got.packets) != 2 || len(got.packets[0].Data) != 82 {
		t.Errorf("got %q, want two whole frames", got.hex())
	}

	full := strings.Repeat("ab", 30)
	even := []byte(full + "\n" + full + "\n")
	read(even, Options{}).wantHex(t, full, full)
	read(even, Options{}).wantNote(t, "--input hex-wrapped")
	read(even, Options{Format: "hex-wrapped"}).wantHex(t, full+full)
	read([]byte(full+"\n01\n\n"+full+"\n02\n"), Options{}).wantHex(t, full+"01", full+"02")
	read([]byte("AAAA\n"), Options{}).wantNote(t, "--input base64-lines")
	read([]byte("AAAA\n"), Options{Format: "base64-lines"}).wantHex(t, "000000")
	if notes := readDump(t, "hex-lines", "").notes; notes != "" {
		t.Errorf("plain hex lines got the note %q", notes)
	}
}

func TestElidedBytesAreCountedAndWarnedOf(t *testing.T) {
	got := readDump(t, "node-buffer-elided", "")
	got.wantNote(t, "70 bytes")
	if got.packets[0].Missing != 70 {
		t.Errorf("Missing = %d", got.packets[0].Missing)
	}
}

func TestOtherSpellingsOfBytes(t *testing.T) {
	for _, paste := range []string{
		"01:fc:48:87", "0x01 0xFC 0x48 0x87", "0x01fc4887", "'01fc4887'", "01fc 4887", "`01fc4887`", "> 01fc4887",
		"\x1b[32m01fc4887\x1b[0m", "# from the server\n01fc4887",
		"12:00:01.250 [net] recv: 01 fc 48 87", "2024-05-01 12:00:01 recv 01fc4887", "len=4 data=01fc4887", "payload: AfxIhw==",
		"[2024-05-01 12:00:01] [7] got <Buffer 01 fc 48 87>", "it's b'\\x01\\xfcH\\x87' again", "bytearray(b'\\x01\\xfcH\\x87')",
		`\x01\xfc\x48\x87`, "1,252,72,135", "  0x01, 0xfc,\n  0x48, 0x87", "[01, fc, 48, 87]", "vec![1u8, 252, 72, 135]",
		"[4]uint8{0x1, 0xfc, 0x48, 0x87}", "new byte[] { 1, (byte) 0xfc, 72, (byte) 0x87 };", "[\n  1,\n  252,\n  72,\n  135\n]",
		"Uint8Array(4) [1, 252, 72, 135, buffer: ArrayBuffer(4), byteLength: 4]",
		"00000000: 8748fc01                             ..H.", "00000000: 01 fc 48 87  ..H.", "00000100: 01fc 4887  ..H.",
		"0000000 fc01 8748\n0000004", "00000000  01 fc 48 87  |edit|",
	} {
		t.Run(paste, func(t *testing.T) { read([]byte(paste+"\n"), Options{}).wantHex(t, "01fc4887") })
	}
	read([]byte("0000 0001 0002\n"), Options{}).wantHex(t, "000000010002")
	read([]byte("[[1, 2], [3, 4]]\n[5]\n"), Options{}).wantHex(t, "0102", "0304", "05")
	read([]byte("0000000 07 07 07 07 07 07 07 07 07 07 07 07 07 07 07 07\n*\n0000060\n"), Options{}).wantHex(t, strings.Repeat("07", 48))
}

func TestUnreadableTextNamesItsLine(t *testing.T) {
	for paste, want := range map[string][]string{
		"hello world\n":                  {"line 1", "--input raw"},
		"hello\n":                        {"line 1"},
		"test\n":                         {"line 1"},
		"\n\nt,id,x\n":                   {"line 3"},
		"t,id,x\n0,1,2\n1,1,3\n":         {"line 1"},
		"01fc48zz\n":                     {"line 1", "'z' at column 7"},
		"01fc488\n":                      {"line 1", "left over"},
		"$ xxd p.bin\n":                  {"no packets"},
		"[1, 2, 300]":                    {"line 1", `"300"`},
		"[1, 2,\n3":                      {"line 1", "not closed"},
		"[1, 2, …]":                      {"left out"},
		"Uint16Array(2) [ 1, 2 ]":        {"wider than bytes"},
		"b'\\x01\\xf":                    {"not closed"},
		"0000000 176001 103510\n0000004": {"od -t x1"},
		"00000000: 0102 0304  ....\n00000008: 0506  ..\n": {"line 2", "missing"},
		"00000000  01 02 zz 04\n":                         {"line 1", "zz"},
		"00000000  01 02\n*\n":                            {"line 2", "length is unknown"},
		"00000000: 0102  ..\n0000000Z: 0304  ..\n":        {"line 2", "offset"},
		`[{"hex":"01"}]`:                                  {"one whole object on each line"},
		"[\n {\n  \"hex\": \"01\"\n }\n]":                 {"line 3", "one whole object on each line"},
		"bytes = [\n1O, 2, 3]":                            {"1O"},
		`{"hex":"0g"}`:                                    {"line 1", "hex"},
		`{"hex":"01","time":"now"}`:                       {"line 1", `"time"`},
	} {
		t.Run(paste, func(t *testing.T) {
			got := read([]byte(paste), Options{})
			if got.wantError(t, want...); len(got.packets) > 0 {
				t.Errorf("read %q from it", got.hex())
			}
		})
	}
}

func TestBadLineAmongHexLinesIsNamedAndTheRestAreRead(t *testing.T) {
	got := read([]byte("0102\n01zz\n0304\n050\n"), Options{})
	got.wantError(t, "line 2", "first of 2")
	if !got.isDamaged() || strings.Join(got.hex(), " ") != "0102 0304" {
		t.Errorf("got %q, %v", got.hex(), got.err)
	}
	read([]byte("01fc48zz\n0304\n"), Options{}).wantError(t, "line 1")
}

func TestDecodedJSONIsAnInput(t *testing.T) {
	lines := []byte(`{"n":1,"time":0.05,"src":"10.0.0.1:7777","dst":"[::1]:5000","hex":"01fc","values":{"a":[1,2]}}` + "\n" +
		`{"n":2,"src":"10.0.0.1:1","dst":"10.0.0.2:2","hex":""}` + "\n")
	got := read(lines, Options{})
	got.wantHex(t, "01fc", "")
	if p := got.packets[0]; !p.Timed || p.Time != 0.05 || p.Dst != netip.MustParseAddrPort("[::1]:5000") || got.packets[1].Timed {
		t.Errorf("got %+v", got.packets)
	}
	read(lines, Options{Port: 7777}).wantHex(t, "01fc")
	read(lines, Options{Port: 9}).wantError(t, "port 9", "10.0.0.1:1")
}

func TestFramesAreFoundInAnyForm(t *testing.T) {
	frame := udpFrame(t, "game")
	read([]byte(hexOf(string(frame))[0]), Options{}).wantText(t, "game")
	read(frame, Options{Format: "frames"}).wantText(t, "game")
	if got := read(frame, Options{}); len(got.packets) != 1 || !bytes.Equal(got.packets[0].Data, frame) {
		t.Errorf("raw bytes became %q", got.hex())
	}
}

func TestARawPacketThatStartsLikeWideTextStaysRaw(t *testing.T) {
	for _, data := range []string{"\xff\xfe\x31\x4e", "\xfe\xff\x00\x41\x9c\x12\x77\x40", "P\x00Q\x00R\x00S\x00", "a name of some length" + strings.Repeat("\x00", 20)} {
		read([]byte(data), Options{}).wantHex(t, fmt.Sprintf("%x", data))
	}
}
