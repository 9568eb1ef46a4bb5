package tap

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/capture"
)

// patience bounds a wait for something that should happen at once.
const patience = 20 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// recorded returns the payloads of a recording, which must be whole if it has any.
func recorded(t *testing.T, path string) (payloads []string) {
	t.Helper()
	r, err := capture.NewReader(bytes.NewReader(readFile(t, path)), capture.Options{})
	must(t, err)
	defer r.Close()
	err = capture.Source(r.Next).Each(func(p *capture.Packet) error {
		payloads = append(payloads, string(p.Data))
		return nil
	})
	if len(payloads) > 0 {
		must(t, err)
	}
	return payloads
}

func wantRecorded(t *testing.T, path string, want ...string) {
	t.Helper()
	if got := recorded(t, path); !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// echoServer answers each datagram with "re:" and the same bytes.
func echoServer(t *testing.T, address string) *net.UDPConn {
	t.Helper()
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	go func() {
		buf := append([]byte("re:"), make([]byte, maxDatagram)...)
		for {
			n, from, err := conn.ReadFromUDP(buf[3:])
			if err != nil {
				return
			}
			_, _ = conn.WriteToUDP(buf[:3+n], from)
		}
	}()
	return conn
}

// startTap relays to a new echo server unless o names one.
func startTap(t *testing.T, o Options) *Tap {
	t.Helper()
	if o.Listen = ":0"; o.To == "" {
		o.To = echoServer(t, "127.0.0.1:0").LocalAddr().String()
	}
	tap, err := Listen(o)
	must(t, err)
	t.Cleanup(func() { tap.Close() })
	return tap
}

func dial(t *testing.T, tap *Tap) *net.UDPConn {
	t.Helper()
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(tap.Addr()))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func send(t *testing.T, conn *net.UDPConn, text string) {
	t.Helper()
	if _, err := conn.Write([]byte(text)); err != nil {
		t.Error(err)
	}
}

func exchange(t *testing.T, conn *net.UDPConn, text string) {
	t.Helper()
	send(t, conn, text)
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	buf := make([]byte, len(text)+10)
	if n, err := conn.Read(buf); err != nil || string(buf[:n]) != "re:"+text {
		t.Errorf("sent %.20q and got %.20q, %v", text, buf[:n], err)
	}
}

func eventually(t *testing.T, tap *Tap, holds func(Stats) bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(tap.Stats()); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting, at %+v", tap.Stats())
		}
	}
}

func TestTapShowsBothDirectionsAndTsharkReadsItsRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.pcapng")
	tap := startTap(t, Options{Record: path})
	conn := dial(t, tap)
	exchange(t, conn, "hi")
	must(t, tap.Close())

	from := conn.LocalAddr().(*net.UDPAddr).AddrPort()
	request, reply := <-tap.Packets(), <-tap.Packets()
	if string(request.Data) != "hi" || request.Flow() != (capture.Flow{Src: from, Dst: tap.server, Transport: "udp"}) ||
		string(reply.Data) != "re:hi" || reply.Flow() != (capture.Flow{Src: tap.server, Dst: from, Transport: "udp"}) || reply.N != 2 ||
		request.FromServer || !reply.FromServer || !request.ServerKnown {
		t.Errorf("got %+v, then %+v", request, reply)
	}
	if _, open := <-tap.Packets(); open || !tap.Addr().Addr().IsLoopback() {
		t.Errorf("channel open after Close: %v; listening on %s", open, tap.Addr())
	}
	want := fmt.Sprintf("%d,%d,6869\n%[2]d,%[1]d,72653a6869\n", from.Port(), tap.server.Port())
	out, err := exec.Command(prereq.Program(t, "tshark"), "-n", "-r", path, "-T", "fields", "-E", "separator=,",
		"-e", "udp.srcport", "-e", "udp.dstport", "-e", "udp.payload").Output()
	must(t, err)
	if got := strings.ReplaceAll(string(out), "\r", ""); got != want {
		t.Errorf("tshark read\n%swant\n%s", got, want)
	}
}

func TestTapKeepsManyClientsApart(t *testing.T) {
	tap := startTap(t, Options{})
	var clients sync.WaitGroup
	for id := range 40 {
		conn := dial(t, tap)
		clients.Go(func() {
			for i := range 10 {
				exchange(t, conn, fmt.Sprint(id, "/", i))
			}
		})
	}
	clients.Wait()
	if stats := tap.Stats(); stats.Clients != 40 || stats.Packets != 800 {
		t.Errorf("got %+v", stats)
	}
}

func TestStalledConsumerLosesOnlyItsView(t *testing.T) {
	tap := startTap(t, Options{})
	conn := dial(t, tap)
	for i := 0; i < 1200 && !t.Failed(); i++ {
		exchange(t, conn, strings.Repeat("x", 8000))
	}
	stats, held := tap.Stats(), len(tap.Packets())
	if stats.Unseen == 0 || stats.Unseen+held != 2400 || held*8000 > maxBacklogBytes {
		t.Errorf("%d packets are held, with %+v", held, stats)
	}
}

func TestClientPastTheLimitIsRefusedUntilAnotherGoesIdle(t *testing.T) {
	tap := startTap(t, Options{maxClients: 1})
	exchange(t, dial(t, tap), "first")
	send(t, dial(t, tap), "second")
	eventually(t, tap, func(s Stats) bool { return s.Refused == 1 })

	tap = startTap(t, Options{maxClients: 1, idleTimeout: 200 * time.Millisecond})
	exchange(t, dial(t, tap), "first")
	eventually(t, tap, func(s Stats) bool { return s.Clients == 0 })
	exchange(t, dial(t, tap), "second")
}

func TestTapSurvivesTheServerBeingDown(t *testing.T) {
	down := echoServer(t, "127.0.0.1:0")
	address := down.LocalAddr().String()
	tap := startTap(t, Options{To: address})
	conn := dial(t, tap)
	down.Close()
	send(t, conn, "anyone?")
	eventually(t, tap, func(s Stats) bool { return s.Failed > 0 })
	echoServer(t, address)
	exchange(t, conn, "back")
}

func TestTapAddresses(t *testing.T) {
	for _, listen := range []string{"", "7778", ":7778"} {
		got, to, err := addresses(Options{Listen: listen, To: "7777"})
		if err != nil || got.String() != "127.0.0.1:7778" || to.String() != "127.0.0.1:7777" {
			t.Errorf("--listen %q gave %s to %s, %v", listen, got, to, err)
		}
	}
	for o, want := range map[Options]string{
		{Listen: "7777", To: "127.0.0.1:7777"}:  "itself",
		{Listen: "0.0.0.0:7777", To: ":7777"}:   "itself",
		{Listen: "[::]:7777", To: "[::1]:7777"}: "itself",
		{}:                                      "--to",
		{To: "127.0.0.1"}:                       "HOST:PORT",
		{To: ":0"}:                              "cannot be 0",
		{Listen: "70000", To: "7777"}:           "--listen",
	} {
		if _, _, err := addresses(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %q", o, err, want)
		}
	}
}

func TestRecordingIsWholeWhileTheTapRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.pcapng")
	tap := startTap(t, Options{Record: path})
	exchange(t, dial(t, tap), "hi")
	eventually(t, tap, func(Stats) bool { return len(recorded(t, path)) == 2 })
	wantRecorded(t, path, "hi", "re:hi")
}

func earlierFile(t *testing.T) (path string, isIntact func() bool) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "game.pcapng")
	must(t, os.WriteFile(path, []byte("earlier"), 0o600))
	return path, func() bool { return string(readFile(t, path)) == "earlier" }
}

func TestEarlierFileIsReplacedOnlyByAFinishedRecording(t *testing.T) {
	path, isIntact := earlierFile(t)
	must(t, startTap(t, Options{Record: path}).Close())
	tap := startTap(t, Options{Record: path})
	exchange(t, dial(t, tap), "hi")
	if !isIntact() {
		t.Error("the earlier file was lost to an empty or unfinished recording")
	}
	must(t, tap.Close())
	wantRecorded(t, path, "hi", "re:hi")
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("left %v", files)
	}
}

var errDiskFull = errors.New("no space left on device")

// A smallDisk takes room bytes, and part of the write that passes them.
type smallDisk struct {
	*os.File
	room int
}

func (d *smallDisk) Write(b []byte) (int, error) {
	n, err := d.File.Write(b[:min(len(b), d.room)])
	if d.room -= n; err == nil && n < len(b) {
		err = errDiskFull
	}
	return n, err
}

func TestFullDiskLeavesAWholeRecordingAndTheEarlierFile(t *testing.T) {
	path, isIntact := earlierFile(t)
	file, replaces, err := createRecordingFile(path)
	must(t, err)
	client, server := netip.MustParseAddrPort("192.0.2.1:50000"), netip.MustParseAddrPort("192.0.2.2:7777")
	var two bytes.Buffer
	recorder, err := capture.NewServerRecorder(&two, server)
	must(t, err)
	must(t, errors.Join(recorder.Write(time.Now(), client, server, []byte("a")), recorder.Write(time.Now(), client, server, []byte("b")), recorder.Flush()))
	r, err := recordTo(&smallDisk{file, two.Len() + 30}, replaces, server)
	must(t, err)
	for _, text := range []string{"a", "b", "c", "d"} {
		r.queue.offer(capture.Packet{Src: client, Dst: server, Data: []byte(text)})
	}
	err = r.finish()
	if lost := r.lost.Load(); !errors.Is(err, errDiskFull) || !strings.Contains(err.Error(), file.Name()) || lost != 2 || !isIntact() {
		t.Errorf("got %v with %d lost; earlier file intact: %v", err, lost, isIntact())
	}
	wantRecorded(t, file.Name(), "a", "b")
}

func TestUnwritableRecordingIsRefusedAtOnce(t *testing.T) {
	to := echoServer(t, "127.0.0.1:0").LocalAddr().String()
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent", "game.pcapng")} {
		if _, err := Listen(Options{Listen: ":0", To: to, Record: path}); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v", err)
		}
	}
}
