package capture

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gopacket/gopacket/layers"
)

// checkInvariants holds for any input at all.
func checkInvariants(t *testing.T, got result) {
	t.Helper()
	if len(got.packets) == 0 && got.err == nil {
		t.Error("no packets and no error")
	}
	for i, p := range got.packets {
		if p.N != i+1 || p.Missing < 0 || len(p.Data) > MaxPayload {
			t.Errorf("packet %d has N %d, Missing %d and %d bytes", i+1, p.N, p.Missing, len(p.Data))
		}
	}
	said := got.notes
	if got.err != nil {
		said += got.err.Error()
	}
	if bytes.ContainsAny([]byte(said), "\x1b\x07\r") {
		t.Errorf("control characters reach the terminal in %q", said)
	}
}

func FuzzCaptureFile(f *testing.F) {
	f.Add(record(f, Pcap, "one", "two"))
	f.Add(record(f, Pcapng, "one", "two"))
	f.Add(gzipped(f, record(f, Pcapng, "one")))
	f.Add(pcapOf(f, layers.LinkTypeRaw, fragments6(f, 1, states(1)[0])...))
	f.Add(pcapOf(f, layers.LinkTypeRaw, wsSession(f, deflateAll(f, true, states(2)...)...)...))
	f.Fuzz(func(t *testing.T, file []byte) { checkInvariants(t, read(file, Options{})) })
}

func FuzzPaste(f *testing.F) {
	for _, path := range dumpPaths(f) {
		f.Add(readFile(f, path), uint8(0))
	}
	f.Add([]byte(`{"hex":"01","time":1,"src":"10.0.0.1:1"}`), uint8(0))
	formats := append([]string{""}, Formats()...)
	f.Fuzz(func(t *testing.T, text []byte, format uint8) {
		checkInvariants(t, read(text, Options{Format: formats[int(format)%len(formats)]}))
	})
}

// FuzzTCPStream sends a stream as WebSocket or under a length prefix. Each byte
// of script gives a segment's size and whether it is lost, snapped or sent early.
func FuzzTCPStream(f *testing.F) {
	f.Add(slices.Concat(wsMessages(states(2)...)...), []byte{0x10, 0x51, 0x92, 0xd3}, uint8(0), true)
	f.Add(slices.Concat(deflateAll(f, true, states(3)...)...), []byte{0x3f}, uint8(0), false)
	f.Add(slices.Concat(prefixed(states(3)...)...), []byte{0x05, 0xc5}, uint8(2), false)
	prefixes := append([]string{""}, Prefixes()...)
	f.Fuzz(func(t *testing.T, stream, script []byte, kind uint8, fromStart bool) {
		s, prefix := newSender(t, client, server), prefixes[int(kind)%len(prefixes)]
		var packets [][]byte
		if fromStart {
			packets = append(packets, s.syn())
		}
		if fromStart && prefix == "" {
			packets = append(packets, s.send([]byte(upgradeRequest))...)
		}
		for i := 0; len(stream) > 0 && len(script) > 0; i++ {
			step := script[i%len(script)]
			size := min(1+int(step&0x3f), len(stream))
			packet := s.send(stream[:size])[0]
			stream = stream[size:]
			switch step >> 6 {
			case 0:
				packets = append(packets, packet)
			case 1:
				packets = slices.Insert(packets, max(0, len(packets)-1), packet)
			case 2:
				packets = append(packets, packet[:len(packet)-(size+1)/2])
			}
		}
		checkInvariants(t, readPackets(t, Options{Prefix: prefix}, packets...))
	})
}
