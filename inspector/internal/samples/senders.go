package samples

import (
	"math"
	"slices"
	"time"

	"bitlens/codec"
)

// The senders are written by hand, as a game's would be, since no schema can make their mistakes.

const (
	ticks    = 200
	interval = 50 * time.Millisecond
	players  = 6
	reach    = 100
)

// What the network does to the first sample, by seq.
var lost = []int{40, 41, 97, 163}

const (
	late          = 70 // arrives after the next one
	damaged       = 120
	damagedPlayer = 3
)

// send writes the header of each tick's packet, and has each player's record written after its id.
func send(idBits int, record func(w *codec.Writer, player, tick int)) []datagram {
	datagrams := make([]datagram, ticks)
	for tick := range datagrams {
		w := codec.NewWriter(codec.LSB)
		w.Uint(uint64(tick), 16)
		w.Uint(players, 8)
		for player := 1; player <= players; player++ {
			w.Uint(uint64(player), idBits)
			record(w, player, tick)
		}
		datagrams[tick] = datagram{time.Duration(tick) * interval, w.Bytes()}
	}
	return datagrams
}

func code(q *codec.Quantizer, v float64) uint64 {
	c, _ := q.Encode(v) // the motion stays within range
	return c
}

// narrowX writes x in 11 bits, over a link that loses, delays and damages packets.
func narrowX() []datagram {
	qx, qy := codec.Quantize(-reach, reach, 11), codec.Quantize(-reach, reach, 12)
	// With a wider id, the six missing bits would hide in the last byte's padding.
	datagrams := send(5, func(w *codec.Writer, player, tick int) {
		x, y, _ := circling(player, tick)
		var flipped uint64
		if tick == damaged && player == damagedPlayer {
			flipped = 1 << (qy.Bits - 1)
		}
		w.Uint(code(qx, x), qx.Bits)
		w.Uint(code(qy, y)^flipped, qy.Bits)
	})
	datagrams[late].at += interval * 3 / 2
	datagrams[late], datagrams[late+1] = datagrams[late+1], datagrams[late]
	for _, tick := range slices.Backward(lost) {
		datagrams = slices.Delete(datagrams, tick, tick+1)
	}
	return datagrams
}

// decimalMask flags x with 200, which is bits 7, 6 and 3, where 0x200 was meant.
func decimalMask() []datagram {
	flags := [2]uint64{200, 0x100}
	return send(8, func(w *codec.Writer, player, tick int) {
		now, before := patrolling(player, tick), patrolling(player, tick-1)
		var mask uint64
		for axis, flag := range flags {
			if tick == 0 || now[axis] != before[axis] {
				mask |= flag
			}
		}
		w.Uint(mask, 16)
		for axis, flag := range flags {
			if mask&flag != 0 {
				w.Float32(now[axis])
			}
		}
	})
}

// castRotation casts each component to a byte, which drops its fraction: all but ±1 become 0.
func castRotation() []datagram {
	return sendRotations(func(c float64) uint64 { return uint64(uint8(int(c))) })
}

func quantizedRotation() []datagram {
	q := codec.Quantize(-1, 1, 8).ExactZero()
	return sendRotations(func(c float64) uint64 { return code(q, c) })
}

func sendRotations(component func(float64) uint64) []datagram {
	q := codec.Quantize(-reach, reach, 16)
	return send(8, func(w *codec.Writer, player, tick int) {
		x, y, heading := circling(player, tick)
		w.Uint(code(q, x), q.Bits)
		w.Uint(code(q, y), q.Bits)
		sin, cos := math.Sincos(heading / 2)
		for _, c := range [4]float64{0, 0, sin, cos} {
			w.Uint(component(c), 8)
		}
	})
}
