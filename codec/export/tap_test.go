//go:build unix

package export

import (
	"bufio"
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bitlens/assets/prereq"
)

// The client sends three packets, each once the last has been answered. The
// second and third are differences from the first.
const tapClient = `
const { encode, History } = require("./shooter.js");
const socket = require("dgram").createSocket("udp4"), history = new History();
let seq = 0;
function send() {
  const position = { x: [10, 13, 11.5][seq], y: -20, z: 0 };
  const entities = [{ id: 7, removed: false, state: { position } }];
  const packet = { kind: 0, seq, ack: 0, ackBits: 0, message: { baselineAge: seq, entities } };
  socket.send(encode(packet, history), Number(process.argv[2]), "127.0.0.1");
}
socket.on("message", () => (++seq < 3 ? send() : process.exit(0)));
socket.bind(0, "127.0.0.1", send);
setTimeout(() => process.exit(1), 60000);
`

const tapServer = `package main

import (
	"fmt"
	"net"
)

func main() {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Println(conn.LocalAddr())
	var history History
	for buffer, i := make([]byte, 1500), 0; i < 3; i++ {
		n, from, _ := conn.ReadFrom(buffer)
		var p Packet
		if err := p.Decode(buffer[:n], &history); err != nil {
			panic(err)
		}
		fmt.Printf("%d bytes, x %.1f\n", n, p.Message.Entities.Value[0].State.Value.Position.Value.X.Value)
		reply, _ := (&Packet{Kind: KindGoodbye, Ack: p.Seq}).Encode(nil, nil)
		conn.WriteTo(reply, from)
	}
}
`

// listening starts a program, and returns the loopback port that it first names and the rest of its output.
func listening(t *testing.T, cmd *exec.Cmd, pipe func() (io.ReadCloser, error)) (port string, rest io.Reader) {
	t.Helper()
	output, err := pipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it by now
	lines := bufio.NewReader(output)
	line, _ := lines.ReadString('\n')
	match := regexp.MustCompile(`127\.0\.0\.1:(\d+)`).FindStringSubmatch(line)
	if match == nil {
		t.Fatalf("%s said %q", cmd.Path, line)
	}
	return match[1], lines
}

func TestTypeScriptReachesGoThroughTheTap(t *testing.T) {
	prereq.LongOnly(t, "it builds the program")
	t.Parallel()
	w, s := newProject(t), preset(t, "shooter")
	bitlens := filepath.Join(w.dir, "bitlens")
	project{t, "../.."}.run("", "go", "run", "-exec", "cp", ".", bitlens) // unlike go build, it keeps what it links
	w.export("shooter.ts", s, "ts", Options{})
	w.export("shooter.go", s, "go", Options{Package: "main"})
	w.write("client.js", []byte(tapClient))
	w.write("server.go", []byte(tapServer))
	w.write("go.mod", []byte(goModule))
	w.tsc(append([]string{"shooter.ts"}, tscFlags...)...)
	w.run("", "go", "build", "-trimpath", "-buildvcs=false", "-o", "server", ".")

	server := w.command(filepath.Join(w.dir, "server"))
	serverPort, received := listening(t, server, server.StdoutPipe)
	tap := w.command(bitlens, "tap", "--no-window", "--listen", "127.0.0.1:0", "--to", "127.0.0.1:"+serverPort, "--schema", "shooter", "--record", "tap.pcapng")
	tapPort, notes := listening(t, tap, tap.StderrPipe)
	w.run("", "node", "client.js", tapPort)

	// 97 bits around the position, which takes 3 × 14 bits whole and 3 × 9 as differences.
	if got, _ := io.ReadAll(received); string(got) != "18 bytes, x 10.0\n16 bytes, x 13.0\n16 bytes, x 11.5\n" {
		t.Errorf("the server got:\n%s", got)
	}
	if err := tap.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	said, _ := io.ReadAll(notes)
	if err := tap.Wait(); err != nil {
		t.Fatalf("the tap: %v\n%s", err, said)
	}
	checkRecording(t, w.run("", bitlens, "decode", "tap.pcapng", "--schema", "shooter", "--format", "json"))
}

func checkRecording(t *testing.T, decoded string) {
	lines := strings.Split(strings.TrimSpace(decoded), "\n")
	if len(lines) != 6 {
		t.Fatalf("want three packets and their answers, got:\n%s", decoded)
	}
	for i, x := range []float64{10, 13, 11.5} {
		var sent, answer struct {
			Values struct {
				Kind, Ack int
				Message   struct {
					Entities []struct {
						State struct{ Position struct{ X float64 } }
					}
				}
			}
		}
		if json.Unmarshal([]byte(lines[2*i]), &sent) != nil || json.Unmarshal([]byte(lines[2*i+1]), &answer) != nil ||
			len(sent.Values.Message.Entities) != 1 || math.Abs(sent.Values.Message.Entities[0].State.Position.X-x) > 128.0/8191 ||
			answer.Values.Kind != 3 || answer.Values.Ack != i {
			t.Errorf("want x %g and its answer, got:\n%s\n%s", x, lines[2*i], lines[2*i+1])
		}
	}
}
