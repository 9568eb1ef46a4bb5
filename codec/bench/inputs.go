package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"bitlens/codec"
)

const (
	capturePackets = 200_000
	packetRecords  = 16

	layeredPackets  = 100_000
	layeredEntities = 12
)

// input returns the path of a file of a given size, which it writes the first time.
func (w *scratch) input(kind string, size int, write func(io.Writer, int) error) (string, error) {
	path := filepath.Join(w.dir, fmt.Sprintf("%d.%s", size, kind))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	out := bufio.NewWriter(file)
	return path, errors.Join(write(out, size), out.Flush(), file.Sync(), file.Close())
}

// writeCapture writes a pcap of snapshot packets. Their values are random, so
// that every code occurs.
func writeCapture(out io.Writer, packets int) error {
	rng := rand.New(rand.NewPCG(3, 4))
	records, sender := make([]record, packetRecords), codecPacker{order: codec.LSB}
	return writeDatagrams(out, packets, func(int) ([]byte, error) {
		randomize(records, rng)
		return sender.write(records)
	})
}

// writeLayered writes a pcap for docs/examples/litenetlib.yaml. Each datagram
// merges a snapshot of entities that wander with a reliable line of chat.
func writeLayered(out io.Writer, packets int) error {
	rng, le := rand.New(rand.NewPCG(5, 6)), binary.LittleEndian
	var places [layeredEntities][4]float32
	return writeDatagrams(out, packets, func(i int) ([]byte, error) {
		snapshot := append(le.AppendUint32([]byte{0, 4}, uint32(i)), layeredEntities)
		for id := range places {
			snapshot = le.AppendUint16(snapshot, uint16(id))
			for axis := range places[id] {
				places[id][axis] += rng.Float32() - 0.5
				snapshot = le.AppendUint32(snapshot, math.Float32bits(places[id][axis]))
			}
			snapshot = append(snapshot, 100)
		}
		chat := append(le.AppendUint16([]byte{1}, uint16(i%32768)), "\x02\x05\x01\x00\x03\x00gg"...)
		merged := append(le.AppendUint16([]byte{12}, uint16(len(snapshot))), snapshot...)
		return append(le.AppendUint16(merged, uint16(len(chat))), chat...), nil
	})
}

func writeDatagrams(out io.Writer, packets int, payloadOf func(i int) ([]byte, error)) error {
	file := pcapgo.NewWriter(out)
	if err := file.WriteFileHeader(65535, layers.LinkTypeEthernet); err != nil {
		return err
	}
	ethernet := &layers.Ethernet{SrcMAC: make(net.HardwareAddr, 6), DstMAC: make(net.HardwareAddr, 6), EthernetType: layers.EthernetTypeIPv4}
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP, SrcIP: net.IP{10, 0, 0, 1}, DstIP: net.IP{10, 0, 0, 2}}
	udp := &layers.UDP{SrcPort: 7777, DstPort: 50000}
	frame := gopacket.NewSerializeBuffer()
	for i := range packets {
		payload, err := payloadOf(i)
		if err != nil {
			return err
		}
		if err := gopacket.SerializeLayers(frame, gopacket.SerializeOptions{FixLengths: true}, ethernet, ip, udp, gopacket.Payload(payload)); err != nil {
			return err
		}
		size, at := len(frame.Bytes()), time.UnixMilli(1e12+50*int64(i))
		if err := file.WritePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: size, Length: size}, frame.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

// writeTrace writes a CSV log of 50 entities that go round in circles.
func writeTrace(out io.Writer, frames int) error {
	_, err := fmt.Fprintln(out, "time,id,x,y")
	for frame := 0; frame < frames && err == nil; frame++ {
		seconds := float64(frame) / 60
		for id := 0; id < 50 && err == nil; id++ {
			y, x := math.Sincos(seconds/10 + float64(id))
			_, err = fmt.Fprintf(out, "%.4f,%d,%.4f,%.4f\n", seconds, id, 100*x, 100*y)
		}
	}
	return err
}
