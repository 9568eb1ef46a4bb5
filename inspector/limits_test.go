//go:build unix

package inspector

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"bitlens/assets/prereq"
)

const (
	capSeconds = 10  // of CPU time
	capMiB     = 384 // of writable mappings, touched or not, much of it the runtime's
)

// An excess is a command that goes past one limit.
type excess struct {
	line   string // with schema, it is given --schema
	schema string
	stdin  io.Reader
	status int
	says   string
	mib    int // in place of capMiB
}

// capped runs the program under setrlimit, by way of the shell's ulimit. It
// returns the status, which is -1 if the cap killed it, and all that was said.
func (e excess) capped(t *testing.T, program string) (status int, said string) {
	t.Helper()
	script := fmt.Sprintf(`ulimit -t %d && ulimit -d %d && exec "$@"`, capSeconds, e.mib<<10)
	args := append([]string{"-c", script, "sh", program}, strings.Fields(e.line)...)
	if e.schema != "" {
		path := filepath.Join(t.TempDir(), "game.yaml")
		must(t, os.WriteFile(path, []byte(e.schema), 0o600))
		args = append(args, "--schema", path)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "sh", args...)
	// Each thread's stack counts towards the cap.
	cmd.Stdin, cmd.Stderr, cmd.Env = e.stdin, &stderr, append(os.Environ(), "GOMAXPROCS=2")
	status, err := exitStatus(cmd.Run())
	must(t, err)
	t.Logf("%v of CPU", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	return status, stderr.String()
}

func TestEachLimitRefusesWithinACapOnMemoryAndTime(t *testing.T) {
	// The test binary will not do, as the race detector needs more than any cap.
	program := filepath.Join(t.TempDir(), "bitlens")
	// go run keeps what it links, where go build would link it every time.
	build := exec.CommandContext(t.Context(), "go", "run", "-exec", "cp", "..", program)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, group := range []map[string]excess{schemaExcesses(), packetExcesses(), captureExcesses(t), traceExcesses()} {
		for name, e := range group {
			t.Run(name, func(t *testing.T) {
				if slices.Contains([]string{"trace cells", "trace rows", "reassembly buffers"}, name) {
					prereq.LongOnly(t, "takes seconds to reach its limit")
				}
				e.mib = max(e.mib, capMiB)
				status, said := e.capped(t, program)
				if status != e.status || !strings.Contains(said, "limit") || !strings.Contains(said, e.says) {
					t.Errorf("the status is %d, want %d and %q; it said:\n%.600s", status, e.status, e.says, said)
				}
			})
		}
	}
	t.Run("the cap is real", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("only Linux counts mapped memory towards the cap")
		}
		prereq.LongOnly(t, "takes seconds to reach its limit")
		e := traceExcesses()["trace cells"]
		e.mib = capMiB
		if _, said := e.capped(t, program); !strings.Contains(said, "fatal error") || !strings.Contains(said, "memory") {
			t.Errorf("50 million cells fitted in %d; it said:\n%.600s", capMiB, said)
		}
	})
}

// numbered repeats a format, which is given each of 1 to n and the number before it.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func schemaExcesses() map[string]excess {
	refused := func(schema, says string) excess {
		return excess{line: "decode -", schema: schema, stdin: strings.NewReader(onePacket), status: 2, says: says}
	}
	computed := func(value string) string { return "fields: [{name: c, type: computed, value: " + value + "}]" }
	nested := func(depth int) string { return strings.Repeat("(", depth) + "1" + strings.Repeat(")", depth) }
	var indented strings.Builder
	for depth := range 700 {
		fmt.Fprintf(&indented, "%*sa:\n", depth, "")
	}
	return map[string]excess{
		"schema size":       {line: "decode - --schema /dev/zero", status: 2, says: "size limit of 256 KiB"},
		"schema brackets":   refused(strings.Repeat("[", 250_000), "limit of 64 levels"),
		"schema dashes":     refused(strings.Repeat("- ", 125_000), "limit of 64 levels"),
		"schema indents":    refused(indented.String(), "limit of 64 levels"),
		"schema fields":     refused("fields:\n"+numbered("- {name: f%[1]d, type: bool}\n", 9000), "limit of 4096 fields"),
		"schema keys":       refused(numbered("k%[1]x:\n", 36_000), "limit of 4096 keys"),
		"schema flow keys":  refused("{"+strings.Repeat("a,", 125_000)+"}", "limit of 4096 keys"),
		"schema bare keys":  refused("["+strings.Repeat("{"+strings.Repeat("a,", 3000)+"},", 40)+"]", "limit of 4096 keys without a value"),
		"schema key length": refused(strings.Repeat("a", 100_000)+": ["+strings.Repeat("a,", 70_000)+"]", "limit of 1024 bytes"),
		"schema values":     refused("["+strings.Repeat("a,", 125_000)+"]", "limit of 100000 values"),
		"alias expansion":   refused("a0: &a0 [x, x]\n"+numbered("a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n", 60), "limit of 100000 values"),
		"merge expansion":   refused("a0: &a0 {x: 1}\n"+numbered("a%[1]d: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}\n", 30), "limit of 100000 values"),
		"expression size":   refused(computed(nested(100_000)), "limit of 1024 bytes"),
		"expression depth":  refused(computed(nested(500)), "depth limit of 64"),
		"filter depth":      {line: "decode - --filter " + nested(500), status: 2, says: "depth limit of 64"},
	}
}

func packetExcesses() map[string]excess {
	const count = "fields:\n- {name: n, type: uint, bits: 62}\n"
	ones := func(bytes int) io.Reader { return strings.NewReader(strings.Repeat("ff", bytes) + "\n") }
	return map[string]excess{
		"records a packet": {
			line: "decode - --format hex", schema: count + "- {name: flags, type: bool, repeat: n}",
			stdin: ones(1 << 20), status: 1, says: "limit of 1048576 values", mib: 640,
		},
		"plain records a packet": {
			line: "decode - --format hex", schema: count + "- {name: rows, repeat: n, fields: [{name: on, type: bool}]}",
			stdin: ones(1 << 20), status: 1, says: "limit of 1048576 values",
		},
		"records of no width": {
			line: "decode - --format hex", schema: count + "- {name: a, repeat: n, fields: [{name: b, repeat: n, fields: [{name: c, type: computed, value: 1}]}]}",
			stdin: ones(8), status: 1, says: "limit of 4096 records of no width",
		},
		"paste size":  {line: "decode -", stdin: ones(16<<20 + 1), status: 2, says: "limit of 16 MiB"},
		"paste line":  {line: "decode -", stdin: endless("ab"), status: 2, says: "limit of 49 MiB"},
		"paste dump":  {line: "decode -", stdin: strings.NewReader("00000000  01 02\n*\n7fffffff00\n"), status: 2, says: "limit of 16 MiB"},
		"raw packet":  {line: "decode /dev/zero", status: 2, says: "limit of 16 MiB"},
		"values line": {line: "encode -", stdin: endless("{"), status: 2, says: "limit of 16 MiB"},
	}
}

func captureExcesses(t *testing.T) map[string]excess {
	const (
		upgrade  = "GET / HTTP/1.1\r\nHost: game\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Extensions: permessage-deflate\r\n\r\n"
		prefixed = "decode - --prefix u32be"
	)
	// A frame of 1 MiB that would inflate to a gibibyte. Each flushed block stands alone.
	var block bytes.Buffer
	w, err := flate.NewWriter(&block, flate.BestCompression)
	must(t, err)
	_, err = w.Write(make([]byte, 1<<20))
	must(t, errors.Join(err, w.Flush()))
	bomb := bytes.Repeat(block.Bytes(), 1024)
	n := len(bomb)
	frame := append([]byte{0xc2, 127, 0, 0, 0, 0, 0, byte(n >> 16), byte(n >> 8), byte(n)}, bomb...)
	unfinished := append([]byte{0, 0xff, 0, 0}, make([]byte, 4<<20)...)
	return map[string]excess{
		"message size":       {line: prefixed, stdin: tcpCapture(t, 1, []byte("\xff\xff\xff\xffa")), status: 2, says: "limit of 16 MiB"},
		"websocket size":     {line: "decode -", stdin: tcpCapture(t, 1, []byte(upgrade+"\x82\x7f\x00\x00\x01\x00\x00\x00\x00\x00")), status: 2, says: "limit of 16 MiB"},
		"inflated size":      {line: "decode -", stdin: tcpCapture(t, 1, append([]byte(upgrade), frame...)), status: 2, says: "limit of 16 MiB"},
		"zstd window":        {line: "decode -", stdin: strings.NewReader("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a"), status: 2, says: "limit of 128 MiB"},
		"reassembly buffers": {line: prefixed, stdin: tcpCapture(t, 128, unfinished), status: 2, says: "64 MiB of reassembly buffers"},
		"reassembly streams": {line: prefixed, stdin: tcpCapture(t, 50_000, unfinished[:8]), status: 2, says: "limit of 16384 streams"},
	}
}

// tcpCapture streams a pcap in which each of some clients connects and sends the same bytes.
func tcpCapture(t *testing.T, clients int, sent []byte) io.Reader {
	r, w := io.Pipe()
	t.Cleanup(func() { r.Close() })
	go func() {
		file, frame := pcapgo.NewWriter(w), gopacket.NewSerializeBuffer()
		err := file.WriteFileHeader(65535, layers.LinkTypeRaw)
		ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolTCP, SrcIP: net.IP{10, 0, 0, 2}, DstIP: net.IP{10, 0, 0, 1}}
		send := func(tcp *layers.TCP, data []byte) {
			if err == nil {
				err = gopacket.SerializeLayers(frame, gopacket.SerializeOptions{FixLengths: true}, ip, tcp, gopacket.Payload(data))
			}
			if size := len(frame.Bytes()); err == nil {
				err = file.WritePacket(gopacket.CaptureInfo{CaptureLength: size, Length: size}, frame.Bytes())
			}
		}
		for client := range clients {
			tcp := &layers.TCP{SrcPort: layers.TCPPort(10_000 + client), DstPort: 7777, SYN: true}
			send(tcp, nil)
			tcp.SYN, tcp.Seq = false, 1
			for segment := range slices.Chunk(sent, 60_000) {
				send(tcp, segment)
				tcp.Seq += uint32(len(segment))
			}
		}
		w.CloseWithError(err)
	}()
	return r
}

func traceExcesses() map[string]excess {
	const header = "time,id,x,y"
	trace := func(text, says string) excess {
		return excess{line: "measure -", stdin: strings.NewReader(text), status: 2, says: says}
	}
	return map[string]excess{
		"trace size": {
			line: "measure -", stdin: io.MultiReader(strings.NewReader(header+"\n"), endless("0,1,2,3"+strings.Repeat(" ", 1000)+"\n")),
			status: 2, says: "limit of 512 MiB",
		},
		"trace line":    trace(header+"\n0,1,2,3\n"+strings.Repeat("1", 17<<20), "limit of 16 MiB a line"),
		"trace columns": trace(header+numbered(",c%[1]d", 5000)+"\n0,1,2,3"+strings.Repeat(",4", 5000), "limit of 1000 columns"),
		"trace rows":    trace(header+"\n"+strings.Repeat("0,1,2,3\n", 6_000_001), "limit of 6000000 rows"),
		"trace cells": {
			line: "measure -", stdin: strings.NewReader(header + numbered(",c%[1]d", 96) + "\n" + strings.Repeat("0,1,2,3"+strings.Repeat(",4", 96)+"\n", 500_001)),
			status: 2, says: "limit of 50000000 cells", mib: 896,
		},
		"trace entities": trace(header+"\n"+numbered("0,%[1]d,2,3\n", 100_001), "limit of 100000 entities"),
		"trace nesting":  trace(`{"t":0,"x":1,"y":2}`+"\n"+strings.Repeat(`{"a":`, 5000)+"1"+strings.Repeat("}", 5000), "limit of 32 levels"),
	}
}
