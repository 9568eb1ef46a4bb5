package capture

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// A result is all that a Reader gave. Its err is nil after a clean end.
type result struct {
	packets []Packet
	notes   string
	err     error
}

func read(input []byte, o Options) result { return readFrom(bytes.NewReader(input), o) }

func readFrom(in io.Reader, o Options) (got result) {
	r, err := NewReader(in, o)
	if err != nil {
		return result{err: err}
	}
	defer r.Close()
	for {
		var p Packet
		if err := r.Next(&p); err != nil {
			if !errors.Is(err, io.EOF) {
				got.err = err
			}
			got.notes = strings.Join(r.Notes(), "\n")
			return got
		}
		p.Data = bytes.Clone(p.Data)
		got.packets = append(got.packets, p)
	}
}

func (r result) hex() []string {
	var lines []string
	for _, p := range r.packets {
		lines = append(lines, hex.EncodeToString(p.Data))
	}
	return lines
}

func (r result) wantHex(t *testing.T, want ...string) {
	t.Helper()
	if r.err != nil || !slices.Equal(r.hex(), want) {
		t.Errorf("got %.200q, error %v, notes %q\nwant %.200q", r.hex(), r.err, r.notes, want)
	}
}

func (r result) wantText(t *testing.T, want ...string) {
	t.Helper()
	r.wantHex(t, hexOf(want...)...)
}

func (r result) wantNote(t *testing.T, part string) {
	t.Helper()
	if !strings.Contains(r.notes, part) {
		t.Errorf("notes %q lack %q", r.notes, part)
	}
}

func (r result) wantError(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if r.err == nil || !strings.Contains(r.err.Error(), part) {
			t.Errorf("error %v lacks %q; packets %.100q", r.err, part, r.hex())
		}
	}
}

func (r result) isDamaged() bool {
	var damage *DamageError
	return errors.As(r.err, &damage) && damage.Packets == len(r.packets)
}

func hexOf(texts ...string) []string {
	var lines []string
	for _, text := range texts {
		lines = append(lines, hex.EncodeToString([]byte(text)))
	}
	return lines
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func readLines(t *testing.T, path string) []string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(string(readFile(t, path))) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadOptionsAreRefusedWithTheChoices(t *testing.T) {
	read([]byte("01"), Options{Format: "hexx"}).wantError(t, "--input", "hex-lines")
	read([]byte("01"), Options{Format: "raw,dump"}).wantError(t, "--input")
	read([]byte("01"), Options{Prefix: "u17"}).wantError(t, "--prefix", "u16be", "+self")
	read([]byte("01"), Options{Port: 70000}).wantError(t, "--port", "65535")
	read([]byte("0102030405"), Options{Format: "pcap"}).wantError(t, "not a pcap")
}

func TestBinaryIsOneRawPacket(t *testing.T) {
	for _, raw := range []string{"\x01\xfcH\x87\n", "\xff\xfe\x91\x22\x07\x99\xa0\x31", "\xff", "A\x00B\x00"} {
		got := read([]byte(raw), Options{})
		got.wantText(t, raw)
		got.wantNote(t, "raw packet")
	}
	read([]byte("cafe\n"), Options{Format: "raw"}).wantText(t, "cafe\n")
	read([]byte(gzipMagic), Options{Format: "raw"}).wantText(t, gzipMagic)
	read([]byte("PK\x03\x04\x14\x00"), Options{}).wantError(t, "zip", "unpack")
	read(nil, Options{}).wantError(t, "empty")
}

func TestIsCaptureTellsBinaryFromText(t *testing.T) {
	for head, want := range map[string]bool{
		"\xd4\xc3\xb2\xa1": true, "\n\r\r\n": true, gzipMagic: true, zstdMagic: true, "\x01\xfc\x48": true,
		"t,id,x\n0,1,2\n": false, "\xef\xbb\xbft,id\n": false, "\xff\xfet\x00,\x00x\x00": false,
	} {
		if got := IsCapture([]byte(head)); got != want {
			t.Errorf("IsCapture(%q) = %v", head, got)
		}
	}
}

func TestPacketOnAPipeIsReturnedBeforeMoreArrives(t *testing.T) {
	for name, input := range map[string][]byte{
		"pcap":   record(t, Pcap, "one"),
		"pcapng": record(t, Pcapng, "one"),
		"hex":    []byte("6f6e65\n"),
		"crlf":   []byte("6f6e65\r\n"),
		"json":   []byte(`{"hex":"6f6e65"}` + "\n"),
		"array":  []byte("<Buffer 6f 6e 65>\n"),
		"python": []byte("b'one'\n"),
	} {
		t.Run(name, func(t *testing.T) {
			r, err := NewReader(io.MultiReader(bytes.NewReader(input), stalledPipe{t}), Options{})
			must(t, err)
			var p Packet
			if must(t, r.Next(&p)); string(p.Data) != "one" {
				t.Errorf("got %q", p.Data)
			}
		})
	}
}

type stalledPipe struct{ t *testing.T }

func (s stalledPipe) Read([]byte) (int, error) {
	s.t.Error("waited for input that the packet does not need")
	return 0, io.EOF
}
