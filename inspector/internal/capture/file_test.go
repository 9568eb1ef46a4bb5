package capture

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"bitlens/assets/prereq"
)

func TestPublicCapturesGiveTheirPayloads(t *testing.T) {
	paths, err := filepath.Glob(prereq.Corpus(t, "captures/*.pcap*"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no captures", err)
	}
	for _, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		t.Run(name, func(t *testing.T) {
			expected := filepath.Join(filepath.Dir(path), "expected", name)
			want := readLines(t, expected+".udp.txt")
			if _, err := os.Stat(expected + ".ws.txt"); err == nil {
				want = append(want, readLines(t, expected+".ws.txt")...)
			}
			got := readFrom(iotest.HalfReader(bytes.NewReader(readFile(t, path))), Options{})
			if len(want) == 0 {
				got.wantError(t, "6 frames: 4 ICMP, 2 ARP")
				return
			}
			got.wantHex(t, want...)
		})
	}
}

func TestSnappedPacketsAreMarked(t *testing.T) {
	whole := read(readFile(t, prereq.Corpus(t, "captures/raknet.pcap")), Options{})
	snapped := read(readFile(t, prereq.Corpus(t, "captures/raknet-snap64.pcap")), Options{})
	snapped.wantNote(t, "cut 29 of")
	for i, p := range snapped.packets {
		if want := len(whole.packets[i].Data); len(p.Data)+p.Missing != want {
			t.Errorf("packet %d: %d bytes and %d missing, want %d in all", p.N, len(p.Data), p.Missing, want)
		}
	}
}

func TestFrameNumbersAreWiresharks(t *testing.T) {
	var frames []int
	for _, p := range read(readFile(t, prereq.Corpus(t, "captures/sections.pcapng")), Options{}).packets {
		frames = append(frames, p.Frame)
	}
	if want := []int{2, 3, 4, 5, 6, 8, 9, 11}; !slices.Equal(frames, want) {
		t.Errorf("got %v, want %v", frames, want)
	}
}

func TestPacketsCarryTheirTimeAndAddresses(t *testing.T) {
	for _, format := range []FileFormat{Pcap, Pcapng} {
		got := read(record(t, format, "a", "", "c"), Options{})
		got.wantText(t, "a", "", "c")
		if p := got.packets[2]; p.N != 3 || p.Frame != 3 || p.Time != 0.5 || !p.Timed || p.Flow().String() != "192.0.2.1:50000 > 192.0.2.2:7777 udp" {
			t.Errorf("%s: got %+v", format, p)
		}
	}
}

func TestCaptureCutAtAnyLengthGivesItsWholePacketsAndSaysSo(t *testing.T) {
	payloads := []string{"first", "second", "third"}
	for _, format := range []FileFormat{Pcap, Pcapng} {
		file := record(t, format, payloads...)
		for size := range len(file) {
			whole := len(payloads)
			for whole > 0 && len(record(t, format, payloads[:whole]...)) > size {
				whole--
			}
			got := read(file[:size], Options{Format: string(format)})
			clean := whole > 0 && len(record(t, format, payloads[:whole]...)) == size
			if !slices.Equal(got.hex(), hexOf(payloads[:whole]...)) || clean != (got.err == nil) {
				t.Fatalf("%s cut at %d: got %q, %v", format, size, got.hex(), got.err)
			}
			if whole > 0 && !clean {
				if got.wantError(t, fmt.Sprintf("cut short at byte %d", size), fmt.Sprintf("frame %d", whole)); !got.isDamaged() {
					t.Fatalf("%s cut at %d: %v is no DamageError", format, size, got.err)
				}
			}
		}
	}
}

func TestACaptureThatWentThroughTextIsNotTakenForOnePacket(t *testing.T) {
	for _, format := range []FileFormat{Pcap, Pcapng} {
		file := record(t, format, "first", "second")
		powerShell := []byte{0xff, 0xfe}
		for _, c := range file {
			powerShell = append(powerShell, c, 0)
		}
		mangled := [][]byte{powerShell, append([]byte("tcpdump: listening on eth0\n"), file...), append([]byte("\ufeff"), file...)}
		if format == Pcapng { // its magic number is line ends
			mangled = append(mangled, bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n")))
		}
		for _, input := range mangled {
			read(input, Options{}).wantError(t, "is a capture that", "-w FILE")
			read(input, Options{Format: "raw"}).wantText(t, string(input))
			if !IsCapture(input) {
				t.Errorf("%.40q is not known for a capture", input)
			}
		}
		read(fmt.Appendf(nil, "%x", file), Options{}).wantNote(t, "a whole capture file")
	}
}

func gzipped(t testing.TB, data []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	must(t, err)
	must(t, w.Close())
	return out.Bytes()
}

func TestCutGzipNeverEndsCleanlyOrGivesPartOfAPacket(t *testing.T) {
	for _, plain := range [][]byte{record(t, Pcapng, "first", "second"), []byte("6669727374\n7365636f6e64\n")} {
		file, want := gzipped(t, plain), hexOf("first", "second")
		read(file, Options{}).wantHex(t, want...)
		for size := len(gzipMagic); size < len(file); size++ {
			if got := read(file[:size], Options{}); got.err == nil || !slices.Equal(got.hex(), want[:len(got.packets)]) {
				t.Fatalf("cut at %d: got %q, %v", size, got.hex(), got.err)
			}
		}
	}
}

func TestReadingGoesOnAfterABadLength(t *testing.T) {
	for format, lengthAt := range map[FileFormat]int{Pcap: 8, Pcapng: 4} {
		for _, length := range []uint32{0xfffffff0, 5000, 101} {
			file, start := record(t, format, "a", "b", "c", "d"), len(record(t, format, "a"))
			binary.LittleEndian.PutUint32(file[start+lengthAt:], length)
			got := read(file, Options{})
			got.wantError(t, fmt.Sprintf("damaged at byte %d, after frame 1", start))
			if !got.isDamaged() || !slices.Equal(got.hex(), hexOf("a", "c", "d")) || got.packets[1].Frame != 3 {
				t.Errorf("%s with length %d: got %+v", format, length, got.packets)
			}
		}
	}
}

func TestOddFilesThatWiresharkOpens(t *testing.T) {
	version12 := record(t, Pcapng, "a")
	version12[14] = 2
	read(version12, Options{}).wantText(t, "a")

	overCaptured := record(t, Pcap, "a", "b")
	binary.LittleEndian.PutUint32(overCaptured[24+12:], 10)
	read(overCaptured, Options{}).wantText(t, "a", "b")

	for _, format := range []FileFormat{Pcap, Pcapng} {
		read(append(record(t, format, "a"), record(t, format, "b")...), Options{}).wantText(t, "a", "b")
	}
}

func TestLinkTypes(t *testing.T) {
	const macs = "\x02\x00\x00\x00\x00\x01\x02\x00\x00\x00\x00\x02"
	for _, link := range []struct {
		kind   layers.LinkType
		header string
	}{
		{0, "\x02\x00\x00\x00"}, {108, "\x00\x00\x00\x02"}, {101, ""}, {228, ""},
		{1, macs + "\x88\xa8\x00\x05\x81\x00\x00\x06\x08\x00"},
		{1, macs + "\x88\x64\x11\x00\x00\x01\x00\x22\x00\x21"},
		{113, "\x00\x00\x03\x04\x00\x06\x00\x00\x00\x00\x00\x00\x00\x00\x08\x00"},
		{258, "\x10\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00en0\x00" + macs + "\x08\x00"},
	} {
		frame := slices.Concat([]byte(link.header), udpPacket(t, "game"), []byte("padding"))
		read(pcapOf(t, link.kind, frame), Options{}).wantText(t, "game")
	}
	read(pcapOf(t, 201, []byte("radio")), Options{}).wantError(t, "link type 201")
}

func TestEmptyResultSaysWhatTheFileHolds(t *testing.T) {
	file := record(t, Pcap, "a", "b")
	read(file, Options{Port: 7777}).wantText(t, "a", "b")
	read(file, Options{Port: 9}).wantError(t, "2 UDP", "port 9", "7777 (2 frames)")
	read(record(t, Pcapng), Options{}).wantError(t, "no frames")
	readPackets(t, Options{}, udpPacket(t, "game")[:24]).wantError(t, "snap length")
}

func fragments6(t testing.TB, id uint32, payload string) (packets [][]byte) {
	t.Helper()
	datagram := udpDatagram(t, payload)
	for offset := 0; offset < len(datagram); offset += 48 {
		end := min(offset+48, len(datagram))
		ip := &layers.IPv6{Version: 6, NextHeader: layers.IPProtocolIPv6Fragment, SrcIP: client6.Addr().AsSlice(), DstIP: server6.Addr().AsSlice()}
		fragment := &layers.IPv6Fragment{NextHeader: layers.IPProtocolUDP, FragmentOffset: uint16(offset / 8), MoreFragments: end < len(datagram), Identification: id}
		packets = append(packets, serialize(t, ip, fragment, gopacket.Payload(datagram[offset:end])))
	}
	return packets
}

func TestIPv6FragmentsJoinInAnyOrder(t *testing.T) {
	one, two := strings.Repeat("0123456789", 11), strings.Repeat("abcdefghij", 11)
	a, b := fragments6(t, 1, one), fragments6(t, 2, two)
	got := readPackets(t, Options{}, a[2], b[0], a[0], a[0], b[2], b[1], a[1])
	if got.wantText(t, two, one); got.packets[0].Src != client6 || got.packets[0].Frame != 6 {
		t.Errorf("got %+v", got.packets[0])
	}

	reused := fragments6(t, 1, two)
	got = readPackets(t, Options{}, a[0], a[2], reused[0], reused[1], reused[2])
	got.wantText(t, two)
	got.wantNote(t, "1 datagram with IP fragments missing")

	got = readPackets(t, Options{}, a[0], a[1][:len(a[1])-8], a[2])
	if got.wantText(t, one[:80]); got.packets[0].Missing != 30 {
		t.Errorf("Missing = %d", got.packets[0].Missing)
	}
}

// repeatedCapture is a file of n datagrams of 104 bytes.
func repeatedCapture(t testing.TB, format FileFormat, n int) []byte {
	t.Helper()
	header, one := record(t, format), record(t, format, strings.Repeat("x", 104))
	return append(header, bytes.Repeat(one[len(header):], n)...)
}

func TestUDPPacketsCostNoAllocation(t *testing.T) {
	for _, format := range []FileFormat{Pcap, Pcapng} {
		r, err := NewReader(bytes.NewReader(repeatedCapture(t, format, 11_000)), Options{Port: 7777})
		must(t, err)
		var p Packet
		allocations := testing.AllocsPerRun(1, func() {
			for range 5000 {
				must(t, r.Next(&p))
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations in 5000 packets", format, allocations)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const packets = 200_000
	for name, file := range map[string][]byte{
		"pcap":      repeatedCapture(b, Pcap, packets),
		"pcapng":    repeatedCapture(b, Pcapng, packets),
		"hex-lines": bytes.Repeat([]byte(strings.Repeat("5a", 104)+"\n"), packets),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				r, err := NewReader(bytes.NewReader(file), Options{})
				must(b, err)
				var p Packet
				for err == nil {
					err = r.Next(&p)
				}
				if err != io.EOF || p.N != packets { //nolint:errorlint // the end is never wrapped
					b.Fatal(p.N, err)
				}
			}
		})
	}
}
