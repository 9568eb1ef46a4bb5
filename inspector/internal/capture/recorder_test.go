package capture

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bitlens/assets/prereq"
)

func tsharkFields(t *testing.T, path string, fields ...string) string {
	t.Helper()
	args := []string{"-n", "-r", path, "-o", "udp.check_checksum:TRUE", "-o", "ip.check_checksum:TRUE", "-T", "fields", "-E", "separator=,"}
	for _, field := range fields {
		args = append(args, "-e", field)
	}
	out, err := exec.Command(prereq.Program(t, "tshark"), args...).Output()
	must(t, err)
	return strings.ReplaceAll(string(out), "\r", "")
}

func TestTsharkReadsARecordingAndFindsItsChecksumsGood(t *testing.T) {
	const want = "1700000000.000000000,192.0.2.1,,7777,1,1,6f6464\n" +
		"1700000001.500000000,,2001:db8::2,50000,,1,6576656e\n" +
		"1700000002.000000000,,::ffff:192.0.2.1,7777,,1,21\n"
	for _, format := range []FileFormat{Pcap, Pcapng} {
		var file bytes.Buffer
		r, err := NewRecorder(&file, format)
		must(t, err)
		must(t, r.Write(epoch, client, server, []byte("odd")))
		must(t, r.Write(epoch.Add(1500*time.Millisecond), server6, client6, []byte("even")))
		must(t, r.Write(epoch.Add(2*time.Second), client, server6, []byte("!")))
		must(t, r.Flush())
		path := filepath.Join(t.TempDir(), "out")
		must(t, os.WriteFile(path, file.Bytes(), 0o600))
		got := tsharkFields(t, path, "frame.time_epoch", "ip.src", "ipv6.src", "udp.dstport", "ip.checksum.status", "udp.checksum.status", "udp.payload")
		if got != want {
			t.Errorf("%s: got\n%swant\n%s", format, got, want)
		}
	}
}

func TestRecorderTakesTheLargestDatagramAndNoMore(t *testing.T) {
	largest := strings.Repeat("x", 65507)
	read(record(t, Pcapng, largest), Options{}).wantText(t, largest)
	r, err := NewRecorder(io.Discard, Pcap)
	must(t, err)
	if err := r.Write(epoch, client, server, make([]byte, 65508)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
