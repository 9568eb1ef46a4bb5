package inspector

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata with what the commands print")

// TestMain puts this test binary on PATH as bitlens.
func TestMain(m *testing.M) {
	// Under the race detector, each command would otherwise sleep for a second as it exits.
	os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"bitlens": func() { os.Exit(Main(os.Args[1:])) }})
}

func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata",
		UpdateScripts: *update,
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a program and checks its status, as in: exits 2 bitlens decode.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := exitStatus(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", status, args[0])
	}
}

func exitStatus(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bitlens(t *testing.T, args ...string) (cmd *exec.Cmd, stderr *bytes.Buffer) {
	cmd, stderr = exec.CommandContext(t.Context(), "bitlens", args...), &bytes.Buffer{}
	cmd.Stderr = stderr
	return cmd, stderr
}

func wantStatus(t *testing.T, err error, want int, stderr *bytes.Buffer) {
	t.Helper()
	status, err := exitStatus(err)
	if err != nil || status != want {
		t.Fatalf("the exit status is %d (%v), want %d; it said:\n%s", status, err, want, stderr)
	}
}

// output returns what a command line prints, having checked its status.
func output(t *testing.T, status int, stdin string, args ...string) string {
	t.Helper()
	cmd, stderr := bitlens(t, args...)
	cmd.Stdin = strings.NewReader(stdin)
	stdout, err := cmd.Output()
	wantStatus(t, err, status, stderr)
	return string(stdout)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}
