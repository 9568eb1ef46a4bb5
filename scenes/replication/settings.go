package replication

import "time"

// Settings say how a run sends and shows its motion. The zero value is 20
// packets a second to one player on a perfect link, with no smoothing.
type Settings struct {
	Rate    float64 // send ticks a second
	Players int     // clients that the server sends to
	Seed    uint64  // of the link
	Link    Link

	Baseline Baseline
	Keyframe time.Duration // how often everything is sent; 0 for never

	Smoothing Smoothing
	// Delay is how far behind the newest packet interpolation draws. 0 picks
	// one that suits the rate and the jitter.
	Delay time.Duration
}

// A Link is what the network does to packets, in both directions.
type Link struct {
	Loss    float64 // percent of packets
	Burst   float64 // mean packets lost in a row; up to 1 means independent losses
	Latency time.Duration
	Jitter  time.Duration // the delay is Latency plus or minus up to this
}

// A NamedLink is a typical network.
type NamedLink struct {
	Name string
	Link Link
}

// Links returns typical networks, from the best to the worst.
func Links() []NamedLink {
	const ms = time.Millisecond
	return []NamedLink{
		{"perfect", Link{}},
		{"lan", Link{Latency: ms, Jitter: ms / 2}},
		{"broadband", Link{Loss: 0.5, Latency: 20 * ms, Jitter: 4 * ms}},
		{"wifi", Link{Loss: 2, Burst: 2, Latency: 30 * ms, Jitter: 15 * ms}},
		{"mobile", Link{Loss: 4, Burst: 3, Latency: 60 * ms, Jitter: 30 * ms}},
		{"bad-mobile", Link{Loss: 15, Burst: 5, Latency: 150 * ms, Jitter: 80 * ms}},
	}
}

// Baseline is what the sender takes the receiver to hold.
type Baseline string

// The baselines. Empty means Sent.
const (
	Sent  Baseline = "sent"  // the last value sent
	Acked Baseline = "acked" // the newest acknowledged value, or any sent since
)

// Smoothing is how the receiver draws between packets.
type Smoothing string

// The ways to smooth. Empty means None.
const (
	None        Smoothing = "none"
	Interpolate Smoothing = "interpolate"
	Extrapolate Smoothing = "extrapolate"
)
