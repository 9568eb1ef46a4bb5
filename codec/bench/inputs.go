package main

import (
	"bufio"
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
	file := pcapgo.NewWriter(out)
	if err := file.WriteFileHeader(65535, layers.LinkTypeEthernet); err != nil {
		return err
	}
	ethernet := &layers.Ethernet{SrcMAC: make(net.HardwareAddr, 6), DstMAC: make(net.HardwareAddr, 6), EthernetType: layers.EthernetTypeIPv4}
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP, SrcIP: net.IP{10, 0, 0, 1}, DstIP: net.IP{10, 0, 0, 2}}
	udp := &layers.UDP{SrcPort: 7777, DstPort: 50000}
	frame, rng := gopacket.NewSerializeBuffer(), rand.New(rand.NewPCG(3, 4))
	records, sender := make([]record, packetRecords), codecPacker{order: codec.LSB}
	for i := range packets {
		randomize(records, rng)
		payload, err := sender.write(records)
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
