package inspector

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"net/netip"
	"strings"
	"time"

	"bitlens/inspector/internal/capture"
)

// A packetSink is a file of packets that bitlens has made.
type packetSink interface {
	add(p capture.Packet) error
	Flush() error
}

// maxCaptureTime is the last second that a pcap file can hold.
const maxCaptureTime uint32 = math.MaxUint32

// What a capture says of packets that came with no addresses or times.
var (
	madeUpServer = netip.MustParseAddrPort("10.0.0.1:7777")
	madeUpClient = netip.MustParseAddrPort("10.0.0.2:5000")
)

type hexSink struct{ *bufio.Writer }

func (s hexSink) add(p capture.Packet) error {
	_, err := fmt.Fprintf(s, "%x\n", p.Data)
	return err
}

type captureSink struct{ *capture.Recorder }

// newCaptureSink writes pcap, or pcapng if the file is so named.
func newCaptureSink(w io.Writer, path string) (captureSink, error) {
	format := capture.Pcap
	if strings.HasSuffix(path, ".pcapng") {
		format = capture.Pcapng
	}
	recorder, err := capture.NewRecorder(w, format)
	return captureSink{recorder}, err
}

func (s captureSink) add(p capture.Packet) error {
	if p.Time < 0 || p.Time > float64(maxCaptureTime) {
		return fmt.Errorf("time is %g, past a capture's limit of 0 to %d seconds", p.Time, maxCaptureTime)
	}
	at := time.Unix(0, 0).Add(time.Duration(math.Round(p.Time * 1e9)))
	return s.Write(at, cmp.Or(p.Src, madeUpServer), cmp.Or(p.Dst, madeUpClient), p.Data)
}
