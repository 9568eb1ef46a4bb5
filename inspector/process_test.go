//go:build unix

package inspector

import (
	"bufio"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	onePacket = "0132fe00\n"
	itsValues = `{"entities":[{"vx":1.5,"vy":-2}]}` + "\n"
)

// endless repeats a line for ever.
type endless string

func (e endless) Read(buf []byte) (int, error) {
	return copy(buf, strings.Repeat(string(e), len(buf)/len(e))), nil
}

func TestFullDiskIsReported(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip("needs /dev/full")
	}
	defer full.Close()
	for line, stdin := range map[string]string{
		"decode -":                         onePacket,
		"encode - --schema velocity-split": itsValues,
		"encode - --schema velocity-split -o /dev/full --format pcap": itsValues,
		"measure --duration 1s":                    "",
		"measure --duration 1s --record /dev/full": "",
		"schemas": "",
		"--help":  "",
	} {
		cmd, stderr := bitlens(t, strings.Fields(line)...)
		cmd.Stdin, cmd.Stdout = strings.NewReader(stdin), full
		wantStatus(t, cmd.Run(), 2, stderr)
		if !strings.Contains(stderr.String(), "no space left") {
			t.Errorf("%s said %q", line, stderr)
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	for command, stdin := range map[string]endless{"decode": onePacket, "encode": itsValues} {
		cmd, stderr := bitlens(t, command, "-", "--schema", "velocity-split")
		cmd.Stdin = stdin
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = stdout.Read(make([]byte, 1))
		must(t, errors.Join(err, stdout.Close()))
		wantStatus(t, cmd.Wait(), 0, stderr)
		if stderr.Len() > 0 {
			t.Errorf("%s said %q", command, stderr)
		}
	}
}

func TestClosedPipeDoesNotOpenTheGate(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, errors.Join(err, r.Close()))
	defer w.Close()
	cmd, stderr := bitlens(t, "measure", "--duration", "1s", "--max-kbps", "0.1", "--json")
	cmd.Stdout = w
	wantStatus(t, cmd.Run(), 1, stderr)
}

func TestPacketsAppearWhileThePipeIsOpen(t *testing.T) {
	pcap := output(t, 0, itsValues, "encode", "-", "--schema", "velocity-split", "--format", "pcap")
	for line, input := range map[string]string{"decode - --format hex": pcap, "encode - --schema velocity-split": itsValues} {
		cmd, stderr := bitlens(t, strings.Fields(line)...)
		stdin, err := cmd.StdinPipe()
		must(t, err)
		stdout, err := cmd.StdoutPipe()
		must(t, errors.Join(err, cmd.Start()))
		_, err = io.WriteString(stdin, input)
		must(t, err)
		if got, _ := bufio.NewReader(stdout).ReadString('\n'); got != onePacket {
			t.Errorf("%s printed %q", line, got)
		}
		stdin.Close()
		wantStatus(t, cmd.Wait(), 0, stderr)
	}
}

func TestInterruptKeepsTheEarlierFile(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		dir := t.TempDir()
		path := filepath.Join(dir, "packets.hex")
		must(t, os.WriteFile(path, []byte("earlier"), 0o600))
		cmd, stderr := bitlens(t, "encode", "-", "--schema", "velocity-split", "-o", path)
		stdin, err := cmd.StdinPipe()
		must(t, errors.Join(err, cmd.Start()))
		// More than a pipe holds, so that the command is at work once this returns.
		_, err = io.WriteString(stdin, strings.Repeat(itsValues, 10_000))
		must(t, errors.Join(err, cmd.Process.Signal(signal)))
		wantStatus(t, cmd.Wait(), status, stderr)
		if files, _ := os.ReadDir(dir); len(files) != 1 || readFile(t, path) != "earlier" {
			t.Errorf("after %v the folder holds %v", signal, files)
		}
	}
}

func TestTapPrintsBothWaysAndEndsWithAWholeRecording(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		server, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(t, err)
		defer server.Close()
		path := filepath.Join(t.TempDir(), "session.pcapng")
		cmd, stderr := bitlens(t, "tap", "--listen", "127.0.0.1:0", "--to", server.LocalAddr().String(),
			"--record", path, "--no-window", "--schema", "velocity-split", "--format", "json")
		cmd.Stderr = nil
		notes, err := cmd.StderrPipe()
		must(t, err)
		stdout, err := cmd.StdoutPipe()
		must(t, errors.Join(err, cmd.Start()))
		greeting, err := bufio.NewReader(notes).ReadString('\n')
		must(t, err)
		converse(t, regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(greeting), server)

		lines := bufio.NewReader(stdout)
		for _, want := range []string{`{"vx":1.5,"vy":-2}`, `{"vx":3,"vy":4}`} {
			if line, _ := lines.ReadString('\n'); !strings.Contains(line, want) {
				t.Errorf("printed %q, want %s", line, want)
			}
		}
		must(t, cmd.Process.Signal(signal))
		wantStatus(t, cmd.Wait(), 0, stderr)
		if got := output(t, 0, "", "decode", path, "--format", "hex"); got != onePacket+"03000400\n" {
			t.Errorf("after %v the recording holds %q", signal, got)
		}
	}
}

func TestTapEndsOnAnInterruptThoughItsOutputIsStalled(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	path := filepath.Join(t.TempDir(), "session.pcapng")
	cmd, stderr := bitlens(t, "tap", "--listen", "127.0.0.1:0", "--to", server.LocalAddr().String(), "--record", path, "--no-window", "--format", "hex")
	cmd.Stderr = nil
	notes, err := cmd.StderrPipe()
	must(t, err)
	_, err = cmd.StdoutPipe() // never read
	must(t, errors.Join(err, cmd.Start()))
	lines := bufio.NewReader(notes)
	greeting, err := lines.ReadString('\n')
	must(t, err)
	client, err := net.Dial("udp", regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(greeting))
	must(t, errors.Join(err, server.SetDeadline(time.Now().Add(time.Minute))))
	defer client.Close()
	const packets = 400
	for range packets {
		_, err := client.Write(make([]byte, 1000))
		must(t, err)
		_, _, err = server.ReadFrom(make([]byte, 1000))
		must(t, err)
	}
	must(t, cmd.Process.Signal(syscall.SIGINT))
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	if said, _ := io.ReadAll(lines); !strings.Contains(string(said), "not written") || !strings.Contains(string(said), "relayed 400 packets") {
		t.Errorf("said %q", said)
	}
	wantStatus(t, cmd.Wait(), 0, stderr)
	if got := strings.Count(output(t, 0, "", "decode", path, "--format", "hex"), "\n"); got != packets {
		t.Errorf("the recording holds %d packets", got)
	}
}

// converse sends one datagram through a tap, and one back.
func converse(t *testing.T, tap string, server net.PacketConn) {
	t.Helper()
	client, err := net.Dial("udp", tap)
	must(t, err)
	defer client.Close()
	deadline, buf := time.Now().Add(time.Minute), make([]byte, 16)
	_, err = client.Write([]byte{1, 50, 0xfe, 0})
	must(t, errors.Join(err, client.SetDeadline(deadline), server.SetDeadline(deadline)))
	_, from, err := server.ReadFrom(buf)
	must(t, err)
	_, err = server.WriteTo([]byte{3, 0, 4, 0}, from)
	must(t, err)
	_, err = client.Read(buf)
	must(t, err)
}

func TestAnInterruptedSearchSavesItsBestSoFar(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "tuned.yaml")
	// The given layout meets this goal, and a fit to so much motion takes many seconds.
	cmd, _ := bitlens(t, "tune", "swarm", "--entities", "300", "--schema", "transform", "--max-error", "50", "--max-error", "qx=90", "--headroom", "0", "-o", saved)
	cmd.Stderr = nil
	progress, err := cmd.StderrPipe()
	must(t, errors.Join(err, cmd.Start()))
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ctrl+C") {
			break
		}
	}
	must(t, cmd.Process.Signal(syscall.SIGINT))
	said, err := io.ReadAll(progress)
	if must(t, errors.Join(err, cmd.Wait())); !strings.Contains(string(said), "best layout so far") || !strings.Contains(readFile(t, saved), "name: transform") {
		t.Errorf("it said %q", said)
	}
}
