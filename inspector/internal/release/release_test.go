package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/inspector/internal/site"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// output runs a program in dir, and returns its standard output.
func output(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

func wantMainJob(t *testing.T, bitlens string) {
	t.Helper()
	dir := t.TempDir()
	var measured struct {
		Packets      int `json:"packets"`
		PayloadBytes int `json:"payload_bytes"`
	}
	report := output(t, dir, bitlens, "measure", "--schema", "snapshot", "--entities", "2", "--duration", "1s", "--json", "--record", "run.pcap")
	must(t, json.Unmarshal([]byte(report), &measured))
	if measured.Packets == 0 || measured.PayloadBytes != 13*measured.Packets {
		t.Errorf("two records should be 13 bytes a packet: %+v", measured)
	}
	decoded := output(t, dir, bitlens, "decode", "run.pcap", "--schema", "snapshot", "--format", "json")
	if records := strings.Count(decoded, `"vx":`); records != 2*measured.Packets {
		t.Errorf("decoded %d records from %d packets of two", records, measured.Packets)
	}
}

func TestLinuxArchiveWorksOutsideTheCheckout(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	prereq.LongOnly(t, "builds a release")
	tar, sha256sum := prereq.Program(t, "tar"), prereq.Program(t, "sha256sum")
	dist, folder := t.TempDir(), "bitlens-v9.8.7-linux-"+runtime.GOARCH
	must(t, options{Version: "v9.8.7", Output: dist, Platform: []string{"linux/" + runtime.GOARCH}}.run(io.Discard))
	if _, err := os.Stat("../../../assets/web/bitlens.wasm.gz"); err == nil {
		t.Error("the web build was left in the checkout")
	}
	output(t, dist, sha256sum, "--check", "--strict", "SHA256SUMS")
	output(t, dist, tar, "-xzf", folder+".tar.gz")
	unpacked := filepath.Join(dist, folder)
	for name, words := range map[string]string{"README.md": "bitlens", "LICENSE": "Copyright", "docs/commands.md": "decode", "NOTICES.txt": "atotto/clipboard"} {
		if text, _ := os.ReadFile(filepath.Join(unpacked, name)); !bytes.Contains(text, []byte(words)) {
			t.Errorf("%s lacks %q", name, words)
		}
	}

	t.Setenv("PATH", "") // no Go from here on
	bitlens := filepath.Join(unpacked, "bitlens")
	if version := output(t, dist, bitlens, "--version"); version != "bitlens v9.8.7\n" {
		t.Errorf("the version is %q", version)
	}
	wantMainJob(t, bitlens)
	output(t, dist, bitlens, "serve", "-o", "site")
	saved, err := os.ReadFile(filepath.Join(dist, "site", "bitlens.wasm.gz"))
	must(t, err)
	wantWebAssembly(t, bytes.NewReader(saved))
	wantServing(t, bitlens)
}

func wantWebAssembly(t *testing.T, packed io.Reader) {
	t.Helper()
	z, err := gzip.NewReader(packed)
	must(t, err)
	if program, err := io.ReadAll(z); err != nil || !bytes.HasPrefix(program, []byte("\x00asm")) {
		t.Errorf("the program is not whole WebAssembly (%v)", err)
	}
}

func wantServing(t *testing.T, bitlens string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), bitlens, "serve", "--listen", "0")
	cmd.Dir = t.TempDir()
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	var page string
	if _, err := fmt.Fscanln(stdout, &page); err != nil || !strings.HasPrefix(page, "http://127.0.0.1:") {
		t.Fatalf("it serves at %q (%v), want loopback", page, err)
	}
	response, err := http.Get(page + "bitlens.wasm.gz")
	must(t, err)
	defer response.Body.Close()
	wantWebAssembly(t, response.Body)
	must(t, cmd.Process.Signal(os.Interrupt))
	must(t, cmd.Wait())
}

func TestCloneInstallsWithGo(t *testing.T) {
	prereq.LongOnly(t, "builds the program from a clone")
	git := prereq.Program(t, "git")
	checkout, _ := site.FindCheckout(".")
	if _, err := os.Stat(checkout.Path(".git")); err != nil {
		t.Skip("needs a git repository to clone")
	}
	dir := t.TempDir()
	output(t, dir, git, "clone", "--depth=1", "file://"+filepath.ToSlash(string(checkout)), "clone")
	t.Setenv("GOBIN", filepath.Join(dir, "bin"))
	output(t, filepath.Join(dir, "clone"), "go", "install", ".")
	bitlens := filepath.Join(dir, "bin", "bitlens")
	wantMainJob(t, bitlens)

	serve := exec.Command(bitlens, "serve", "-o", "site")
	serve.Dir = dir
	if said, _ := serve.CombinedOutput(); serve.ProcessState.ExitCode() != 2 || !bytes.Contains(said, []byte("from a checkout")) {
		t.Errorf("with no web build and no checkout, serve ended with %v and said %q", serve.ProcessState, said)
	}
}

func TestZipUnpacksIntoOneFolder(t *testing.T) {
	data, err := packZip("top", []member{{"docs/a.md", 0o644, []byte("text")}})
	must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	if text, err := fs.ReadFile(archive, "top/docs/a.md"); string(text) != "text" {
		t.Errorf("got %q (%v)", text, err)
	}
}

func TestMistakesAreRefusedBeforeBuilding(t *testing.T) {
	for words, o := range map[string]options{
		"no platform":    {Platform: []string{"plan9/386"}},
		"is not letters": {Version: "v1 beta/2"},
	} {
		if err := o.run(io.Discard); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
