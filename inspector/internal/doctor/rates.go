package doctor

import "math/bits"

// MaxChangeBytes is the limit of bytes that ChangeRates follows, from the start of a packet.
const MaxChangeBytes = 4096

// ChangeRates measures how often each bit differs from the packet before, in
// one flow. Constants stay at 0, noise is near a half, and the bits of a
// counter or a coordinate fall off from its low end. The zero value is ready to use.
type ChangeRates struct {
	last     []byte
	compared []int // for each byte, the pairs of packets that both had it
	changed  []int // for each bit
}

// Add takes the flow's next packet.
func (c *ChangeRates) Add(data []byte) {
	data = data[:min(len(data), MaxChangeBytes)]
	if more := len(data) - len(c.compared); more > 0 {
		c.compared = append(c.compared, make([]int, more)...)
		c.changed = append(c.changed, make([]int, 8*more)...)
	}
	for i := range min(len(data), len(c.last)) {
		c.compared[i]++
		for diff := data[i] ^ c.last[i]; diff != 0; diff &= diff - 1 {
			c.changed[8*i+bits.TrailingZeros8(diff)]++
		}
	}
	c.last = append(c.last[:0], data...)
}

// Rates returns a share from 0 to 1 for each bit of the longest packet, at
// byte*8 + bit, where bit 0 is the least significant. A byte that no two
// packets in a row had is all 0.
func (c *ChangeRates) Rates() []float64 {
	rates := make([]float64, len(c.changed))
	for i, n := range c.changed {
		rates[i] = float64(n) / float64(max(1, c.compared[i/8]))
	}
	return rates
}
