package transform

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gopacket/gopacket/pcapgo"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"bitlens/assets/prereq"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var plain = []byte(strings.Repeat("player moves north, ", 40) + "and stops")

// samples gives plain as each method compresses it.
func samples() map[string][]byte {
	all := map[string][]byte{}
	for method, open := range map[string]func(io.Writer) io.WriteCloser{
		"zlib":      func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"deflate":   func(w io.Writer) io.WriteCloser { return must(flate.NewWriter(w, 6)) },
		"gzip":      func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"zstd":      func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) },
		"lz4-frame": func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) },
	} {
		var b bytes.Buffer
		w := open(&b)
		must(w.Write(plain))
		w.Close()
		all[method] = b.Bytes()
	}
	block := make([]byte, 1000)
	all["lz4"] = block[:must(lz4.CompressBlock(plain, block, nil))]
	all["fastlz"] = []byte("\x33player moves north, \xe0\xff\xff\xff\x06\x13\x08and stops")
	all["enet"] = must(os.ReadFile("testdata/plain.enet"))
	return all
}

func TestEachMethodAppendsAndIsStrict(t *testing.T) {
	all := samples()
	for _, method := range Methods() {
		src := all[method]
		if got, err := Decompress(method, []byte("kept"), src, len(plain)); err != nil || string(got) != "kept"+string(plain) {
			t.Errorf("%s: got %q, %v", method, got, err)
		}
		if got, err := Decompress(method, []byte("kept"), src, len(plain)-1); !errors.Is(err, ErrLimit) || string(got) != "kept" {
			t.Errorf("%s over the limit: got %q, %v", method, got, err)
		}
		for n := 1; n < 10; n++ {
			if _, err := Decompress(method, nil, append(slices.Clip(src), bytes.Repeat([]byte{0x5a}, n)...), 1<<20); err == nil {
				t.Errorf("%s took %d trailing bytes", method, n)
			}
		}
		for n := range len(src) {
			// The two block formats have no end mark, so some cuts are whole blocks.
			got, err := Decompress(method, nil, src[:n], 1<<20)
			if err == nil && (method != "lz4" && method != "fastlz" || !bytes.HasPrefix(plain, got)) {
				t.Errorf("%s took the first %d of %d bytes", method, n, len(src))
			}
		}
		for other, src := range all {
			if _, err := Decompress(method, nil, src, 1<<20); err == nil && other != method {
				t.Errorf("%s took %s data", method, other)
			}
		}
	}
	if _, err := Decompress("brotli", nil, plain, 1); err == nil || !strings.Contains(err.Error(), "zlib, deflate") {
		t.Errorf("an unknown method gave %v", err)
	}
}

func TestBadChecksumsAreRefused(t *testing.T) {
	all := samples()
	for _, method := range []string{"zlib", "gzip", "zstd", "lz4-frame"} {
		all[method][len(all[method])-1] ^= 1
		if _, err := Decompress(method, nil, all[method], 1<<20); err == nil {
			t.Errorf("%s took a bad checksum", method)
		}
	}
}

func TestDecompressFromSeveralGoroutines(t *testing.T) {
	all := samples()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 20 {
				for method, src := range all {
					if got, err := Decompress(method, nil, src, 4096); !bytes.Equal(got, plain) {
						t.Errorf("%s: %v", method, err)
					}
				}
			}
		})
	}
	group.Wait()
}

func TestFastLZLevel2ReachesFarBack(t *testing.T) {
	// "abc", 8,189 more of c, then 3 bytes from 8,192 back.
	src := slices.Concat([]byte("\x22abc\xe0"), bytes.Repeat([]byte{255}, 32), []byte{20, 0, 0x3f, 255, 0, 0})
	if got, err := Decompress("fastlz", nil, src, 1<<20); string(got) != "ab"+strings.Repeat("c", 8190)+"abc" {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

// The files are the output of ENet's own enet_range_coder_compress. The long
// one halves counts in each kind of context and fills the model several times.
func TestENetHalvesAndStartsAfresh(t *testing.T) {
	want := bytes.Repeat([]byte("ab"), 300)
	for i := range 400 {
		want = append(want, 7, 9, byte(i), byte(i*7))
	}
	for i, state := 0, uint32(1); i < 4000; i++ {
		state = state*1664525 + 1013904223
		want = append(want, byte(state>>24))
	}
	if got, err := Decompress("enet", nil, must(os.ReadFile("testdata/long.enet")), 1<<20); !bytes.Equal(got, want) {
		t.Errorf("got %d bytes of %d, %v", len(got), len(want), err)
	}
}

func TestENetRefusesNoise(t *testing.T) {
	noise, src := rand.NewChaCha8([32]byte{}), make([]byte, 60)
	for range 2000 {
		must(noise.Read(src))
		if _, err := Decompress("enet", nil, src, 4096); err == nil {
			t.Fatalf("took %x", src)
		}
	}
}

// datagrams returns the UDP payloads of a shared capture of IPv4 over Ethernet.
func datagrams(t *testing.T, name string) (all [][]byte) {
	r := must(pcapgo.NewReader(bytes.NewReader(must(os.ReadFile(prereq.Corpus(t, "engines/"+name))))))
	for frame, _, err := r.ReadPacketData(); err == nil; frame, _, err = r.ReadPacketData() {
		all = append(all, frame[14+20+8:])
	}
	return all
}

func TestGodotsCompressionModes(t *testing.T) {
	for mode, method := range map[string]string{"fastlz": "fastlz", "range-coder": "enet", "zlib": "zlib", "zstd": "zstd"} {
		var all []byte
		for _, d := range datagrams(t, "godot3-enet/capture-"+mode+".pcap") {
			body := d[2+2*(d[0]>>7):]
			if d[0]&0x40 == 0 {
				all = append(all, body...)
				continue
			}
			all = must(Decompress(method, all, body, 4096))
			for _, other := range []string{"fastlz", "enet", "zlib", "zstd"} {
				if _, err := Decompress(other, nil, body, 4096); err == nil && other != method {
					t.Errorf("%s took %s data: %x", other, mode, body)
				}
			}
		}
		for _, line := range strings.Fields(string(must(os.ReadFile(prereq.Corpus(t, "engines/godot3-enet/messages-"+mode+".txt"))))) {
			message := must(hex.DecodeString(line))
			if first := message[:min(len(message), 1300)]; !bytes.Contains(all, first) { // the rest is in other fragments
				t.Errorf("%s lacks %x", mode, first)
			}
		}
	}
}

func TestDDNetsHuffmanTable(t *testing.T) {
	var codes []string
	for line := range strings.Lines(string(must(os.ReadFile(prereq.Corpus(t, "engines/ddnet/huffman.txt"))))) {
		codes = append(codes, strings.Fields(line)[1])
	}
	h, tokens := must(NewHuffman(codes)), map[uint32]int{}
	for _, d := range datagrams(t, "ddnet/capture.pcap") {
		if d[0]&0xa0 == 0x80 {
			got := must(h.Decode(nil, d[3:], 1400))
			tokens[binary.BigEndian.Uint32(got[len(got)-4:])]++
		}
	}
	if len(tokens) != 1 { // both clients are at one address, and so have one token
		t.Errorf("the packets end with these tokens: %v", tokens)
	}
}

func TestHuffman(t *testing.T) {
	open := []string{"0", "10", "", "110000000001"}
	ended := slices.Concat(open, make([]string, 252), []string{"111"})
	for _, c := range []struct {
		codes     []string
		src, want string
	}{
		{open, "\x1a\xc0", "\x00\x01\x03"},
		{open, "\xff", "not valid Huffman data: the bits match no code in the table"},
		{open, "\x00", "Huffman: the output is over the limit of 7 bytes"},
		{ended, "\x3a\x00", "\x00\x01"},
		{ended, "\x55", "not valid Huffman data: the data ends early"},
	} {
		got, err := must(NewHuffman(c.codes)).Decode(nil, []byte(c.src), 7)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != c.want {
			t.Errorf("%x: got %q, want %q", c.src, got, c.want)
		}
	}
	for _, codes := range [][]string{nil, {"0", "01"}, {"01", "0"}, {"1", "1"}, {"020"}, {strings.Repeat("0", 33)}, make([]string, 258)} {
		if _, err := NewHuffman(codes); err == nil {
			t.Errorf("took the table %q", codes)
		}
	}
}

func FuzzDecompress(f *testing.F) {
	for _, src := range samples() {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		for _, method := range Methods() {
			got, err := Decompress(method, []byte{1}, src, 4096)
			if got[0] != 1 || len(got) > 4097 || err != nil && len(got) != 1 {
				t.Fatalf("%s: %d bytes, %v", method, len(got), err)
			}
		}
	})
}

func FuzzHuffman(f *testing.F) {
	f.Add("0 10 110000000001", []byte{0x1a, 0xc0})
	f.Fuzz(func(t *testing.T, table string, src []byte) {
		if h, err := NewHuffman(strings.Split(table, " ")); err == nil {
			if got, _ := h.Decode(nil, src, 64); len(got) > 64 {
				t.Fatalf("%d bytes", len(got))
			}
		}
	})
}
