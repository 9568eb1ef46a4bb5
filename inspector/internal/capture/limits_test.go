package capture

import (
	"bytes"
	"io"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"
)

// endless repeats its bytes for ever, so only a limit can end a read of it.
type endless []byte

func (e endless) Read(b []byte) (int, error) {
	return copy(b, e[:min(len(b), len(e))]), nil
}

// allocated returns the mebibytes that f allocates in all.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20
}

func TestOversizedInputIsRefusedAtItsLimit(t *testing.T) {
	tcp := newSender(t, client, server)
	bomb := deflateAll(t, false, strings.Repeat("\x00", MaxPayload+1))[0]
	for name, c := range map[string]struct {
		input   io.Reader
		options Options
		mostMiB uint64
	}{
		"raw bytes":    {endless(make([]byte, 4096)), Options{}, 128},
		"one line":     {endless(bytes.Repeat([]byte("ab"), 2048)), Options{}, 160},
		"dump's star":  {strings.NewReader("00000000  01 02\n*\n7fffffff00\n"), Options{}, 1},
		"pcap record":  {bytes.NewReader(append(record(t, Pcap), bytes.Repeat([]byte{0x7f}, 64)...)), Options{}, 1},
		"pcapng block": {bytes.NewReader(append(record(t, Pcapng), 6, 0, 0, 0, 0, 0, 0, 0x70, 0, 0, 0, 0)), Options{}, 1},
		"zstd window":  {strings.NewReader(zstdMagic + "\x00\xa8\x09\x00\x00a"), Options{}, 1},
		"websocket frame": {bytes.NewReader(pcapOf(t, layers.LinkTypeRaw,
			wsSession(t, []byte("\x82\x7f\x00\x00\x01\x00\x00\x00\x00\x00"))...)), Options{}, 1},
		"deflate bomb": {bytes.NewReader(pcapOf(t, layers.LinkTypeRaw, wsSession(t, bomb)...)), Options{}, 160},
		"length prefix": {bytes.NewReader(pcapOf(t, layers.LinkTypeRaw,
			tcp.syn(), tcp.packet(false, []byte("\xff\xff\xff\xffa")))), Options{Prefix: "u32be"}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			if used := allocated(func() { readFrom(c.input, c.options).wantError(t, "limit") }); used > c.mostMiB {
				t.Errorf("allocated %d MiB, want at most %d", used, c.mostMiB)
			}
		})
	}
}

func TestIncompleteDatagramsAreLimited(t *testing.T) {
	var packets [][]byte
	for id := range uint32(600) {
		packets = append(packets, fragments6(t, id, strings.Repeat("x", 100))[0])
	}
	got := readPackets(t, Options{}, append(packets, udpPacket(t, "game"))...)
	got.wantText(t, "game")
	got.wantNote(t, "88 of them at the limit")
}

func TestOpenStreamsAreLimited(t *testing.T) {
	var packets [][]byte
	for port := range uint16(16400) {
		s := newSender(t, netip.AddrPortFrom(client.Addr(), 1+port), server)
		packets = append(packets, s.syn(), s.packet(false, []byte("\x00\x09half")))
	}
	readPackets(t, Options{Prefix: "u16be"}, packets...).wantError(t, "limit of 16384 streams")
}

func TestStreamStopsWaitingForALostSegment(t *testing.T) {
	texts := states(5000)
	file := pcapOf(t, layers.LinkTypeRaw, slices.Delete(wsSession(t, wsMessages(texts...)...), 2, 3)...)
	r, err := NewReader(io.MultiReader(bytes.NewReader(file), stalledPipe{t}), Options{})
	must(t, err)
	var p Packet
	if must(t, r.Next(&p)); string(p.Data) != texts[1] {
		t.Errorf("got %q", p.Data)
	}
}
