package tap

import "bitlens/inspector/internal/capture"

const (
	maxBacklogPackets = 32768
	maxBacklogBytes   = 16 << 20
)

// A backlog is a channel of packets bounded in bytes as well as in number.
// Offers must not overlap; receiving needs no care.
type backlog struct {
	packets chan capture.Packet
	sent    int
	bytes   int64                    // in all packets ever sent
	before  [maxBacklogPackets]int64 // a ring: the value of bytes before each send
}

func newBacklog() *backlog {
	return &backlog{packets: make(chan capture.Packet, maxBacklogPackets)}
}

// offer queues a copy of p if there is room. It never waits.
func (b *backlog) offer(p capture.Packet) bool {
	if waiting := len(b.packets); waiting > 0 {
		queued := b.bytes - b.before[(b.sent-waiting)%maxBacklogPackets]
		if waiting == maxBacklogPackets || queued+int64(len(p.Data)) > maxBacklogBytes {
			return false
		}
	}
	b.before[b.sent%maxBacklogPackets] = b.bytes
	b.sent++
	b.bytes += int64(len(p.Data))
	b.packets <- p.Clone()
	return true
}
