package replication

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Settings say how a run sends and shows its motion. The zero value is 20
// packets a second to one player on a perfect link, with no smoothing.
type Settings struct {
	Rate    float64 // send ticks a second
	Players int     // clients that the server sends to
	Seed    uint64  // of the link
	Link    Link

	Baseline Baseline
	Keyframe time.Duration // how often everything is sent; 0 for never

	// Radius is how near to the Viewer an entity must be to be sent; 0 for any
	// distance. Viewer is an entity's id, or empty for the first.
	Radius float64
	Viewer string
	// PacketBudget keeps each tick to one packet of this many bytes of payload,
	// filled by accumulated priority; 0 for no limit.
	PacketBudget int
	// DeadReckoning sends a position only when the receiver's extrapolation of it
	// is past its threshold. It implies Extrapolate.
	DeadReckoning bool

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

// Limits on settings, all well above real use.
const (
	minRate    = 0.001
	maxRate    = 10_000
	maxPlayers = 1_000_000
	maxBurst   = 10_000
	maxDelay   = time.Minute
)

func (s Settings) withDefaults() Settings {
	s.Rate = cmp.Or(s.Rate, 20)
	s.Players = cmp.Or(s.Players, 1)
	s.Baseline = cmp.Or(s.Baseline, Sent)
	if s.Smoothing = cmp.Or(s.Smoothing, None); s.DeadReckoning && s.Smoothing == None {
		s.Smoothing = Extrapolate
	}
	return s
}

func (s Settings) check() error {
	switch {
	case !(s.Rate >= minRate && s.Rate <= maxRate):
		return fmt.Errorf("--rate is %g; the limit is %g to %d packets a second", s.Rate, minRate, maxRate)
	case s.Players < 1 || s.Players > maxPlayers:
		return fmt.Errorf("--players is %d; the limit is 1 to %d", s.Players, maxPlayers)
	case !(s.Link.Loss >= 0 && s.Link.Loss <= 100):
		return fmt.Errorf("--loss is %g; give a percentage from 0 to 100", s.Link.Loss)
	case !(s.Link.Burst >= 0 && s.Link.Burst <= maxBurst):
		return fmt.Errorf("--burst is %g; the limit is 0 to %d packets in a row", s.Link.Burst, maxBurst)
	case s.Keyframe < 0:
		return fmt.Errorf("--keyframe is %v; give an interval such as 1s, or 0 for never", s.Keyframe)
	case s.Baseline != Sent && s.Baseline != Acked:
		return fmt.Errorf("--baseline is %q; use sent or acked", s.Baseline)
	case s.Smoothing != None && s.Smoothing != Interpolate && s.Smoothing != Extrapolate:
		return fmt.Errorf("--smoothing is %q; use none, interpolate or extrapolate", s.Smoothing)
	case s.DeadReckoning && s.Smoothing == Interpolate:
		return errors.New("--dead-reckoning needs a receiver that extrapolates; leave out --smoothing interpolate")
	case !(s.Radius >= 0 && s.Radius <= largest):
		return fmt.Errorf("--radius is %g; give a distance, or 0 to send every entity", s.Radius)
	case s.Viewer != "" && s.Radius == 0:
		return errors.New("--viewer is the centre of a --radius; give that too")
	case s.PacketBudget < 0 || s.PacketBudget > maxPayload:
		return fmt.Errorf("--packet-budget is %d; the limit is 1 to %d bytes, or 0 for none", s.PacketBudget, maxPayload)
	}
	return cmp.Or(checkDelay("--latency", s.Link.Latency), checkDelay("--jitter", s.Link.Jitter), checkDelay("--delay", s.Delay))
}

func checkDelay(flag string, d time.Duration) error {
	if d < 0 || d > maxDelay {
		return fmt.Errorf("%s is %v; the limit is 0 to %gs", flag, d, maxDelay.Seconds())
	}
	return nil
}
