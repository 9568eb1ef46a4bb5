package main

import (
	"math"
	"testing"
)

func TestEveryPackerGivesTheSameBytesAndValues(t *testing.T) {
	trips, err := contenders()
	if err != nil {
		t.Fatal(err)
	}
	for _, trip := range trips {
		trip.run()
		trip.run() // on reused buffers
	}
	if err := agree(trips...); err != nil {
		t.Fatal(err)
	}
	first := trips[0]
	if len(first.data) != 128*52/8 {
		t.Errorf("128 records of 52 bits took %d bytes", len(first.data))
	}
	for i, sent := range first.sent {
		if got := first.received[i]; got.id != sent.id || math.Abs(got.x-sent.x) > 1000.0/4095 || math.Abs(got.vy-sent.vy) > 20.0/1023 {
			t.Errorf("sent %v, received %v", sent, got)
		}
	}
}

// BenchmarkTrip is for profiling one packer at a time.
func BenchmarkTrip(b *testing.B) {
	trips, err := contenders()
	if err != nil {
		b.Fatal(err)
	}
	for i, name := range []string{"codec", "rows", "packet", "bitio", "kanzi"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				trips[i].run()
			}
		})
	}
}
