// Package samples makes small captures of an imaginary game, each with a fault
// to find. The same sample always has the same bytes.
package samples

import (
	"bytes"
	_ "embed" // for the schemas
	"net/netip"
	"time"

	"bitlens/inspector/internal/capture"
)

// A Sample is a capture, and the schema that the game's client reads it with.
type Sample struct {
	// About gives the symptom and keeps the cause to itself.
	Name, About string
	Schema      []byte
	Pcap        func() []byte
}

var (
	//go:embed sample.yaml
	widthSchema string
	//go:embed mask.yaml
	maskSchema string
	//go:embed quaternion.yaml
	quaternionSchema string
)

// List returns the samples. The first is the one to start with.
func List() []Sample {
	return []Sample{
		{"sample", "Players scatter, and no packet fits its schema.", []byte(widthSchema), recorded(narrowX)},
		{"sample-mask", "Packets fail whenever a player moves sideways.", []byte(maskSchema), recorded(decimalMask)},
		{"sample-quaternion", "Every packet fits, but nobody ever turns.", []byte(quaternionSchema), recorded(castRotation)},
		{"sample-quaternion-fixed", "The same motion, from a sender that has been mended.", []byte(quaternionSchema), recorded(quantizedRotation)},
	}
}

// Find returns the sample with a name.
func Find(name string) (Sample, bool) {
	for _, s := range List() {
		if s.Name == name {
			return s, true
		}
	}
	return Sample{}, false
}

// The addresses are from the blocks set aside for documentation.
var (
	server = netip.MustParseAddrPort("192.0.2.1:7777")
	client = netip.MustParseAddrPort("198.51.100.2:50000")
	start  = time.Date(2024, time.January, 1, 12, 0, 0, 0, time.UTC)
)

// A datagram is a payload and when it arrives.
type datagram struct {
	at   time.Duration
	data []byte
}

func recorded(send func() []datagram) func() []byte {
	return func() []byte {
		file, err := record(send())
		if err != nil {
			panic(err) // small, fixed payloads are written to memory
		}
		return file
	}
}

func record(datagrams []datagram) ([]byte, error) {
	var file bytes.Buffer
	r, err := capture.NewRecorder(&file, capture.Pcap)
	if err != nil {
		return nil, err
	}
	for _, d := range datagrams {
		if err := r.Write(start.Add(d.at), server, client, d.data); err != nil {
			return nil, err
		}
	}
	err = r.Flush()
	return file.Bytes(), err
}
