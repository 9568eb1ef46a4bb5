//go:build unix

package inspector

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets/prereq"
)

// enterReleaseFolder moves to a folder in which the rows' files have the same
// names on every machine, since reports quote them. It returns testdata/release.
func enterReleaseFolder(t *testing.T) string {
	dir, err := filepath.Abs("testdata/release")
	must(t, err)
	corpus, err := filepath.Abs(os.Getenv("BITLENS_CORPUS"))
	must(t, err)
	t.Chdir(t.TempDir())
	t.Setenv("DISPLAY", "") // so that the window's commands print
	must(t, errors.Join(os.Symlink(filepath.Join(dir, "layouts"), "layouts"), os.Symlink(corpus, "corpus")))
	return dir
}

// A program runs one command line on three files, and returns its exit status.
type program func(t *testing.T, args []string, stdin, stdout, stderr *os.File) int

// runHere does without a process, which would take longer to start than most rows take to run.
func runHere(_ *testing.T, args []string, stdin, stdout, stderr *os.File) int {
	c := newConsole()
	c.stdin, c.stdout, c.stderr = stdin, stdout, stderr
	return c.status(dispatch(c, args))
}

func runRelease(t *testing.T, args []string, stdin, stdout, stderr *os.File) int {
	cmd := exec.CommandContext(t.Context(), *releaseFlag, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	status, err := exitStatus(cmd.Run())
	must(t, err)
	return status
}

func (p program) capture(t *testing.T, args []string, input []byte) (status int, stdout, stderr []byte) {
	var files [3]*os.File
	for i := range files {
		f, err := os.CreateTemp(".", "stream")
		must(t, err)
		defer os.Remove(f.Name())
		defer f.Close()
		files[i] = f
	}
	_, err := files[0].WriteAt(input, 0)
	must(t, err)
	status = p(t, args, files[0], files[1], files[2])
	return status, []byte(readFile(t, files[1].Name())), []byte(readFile(t, files[2].Name()))
}

// An outcome is what a row gives. The messages are standard error and the
// sentences within JSON, kept apart so that a rewording cannot hide a new result.
type outcome struct {
	status           string // of each bitlens command in the row
	output, messages []byte
}

func (o outcome) digests() digests { return digests{o.status, digest(o.output), digest(o.messages)} }

func digest(text []byte) string {
	if len(text) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(text))
}

// A keyFilter reports whether the release's command printed a dotted key.
type keyFilter func(command, key string) bool

// runRow runs a row as a shell would. The head of outputs.txt gives the syntax.
func runRow(t *testing.T, p program, command string, known keyFilter) (o outcome) {
	if strings.Contains(command, "corpus/") {
		prereq.Corpus(t, "the public captures and traces")
	}
	saved := "out-" + digest([]byte(command)) // rows run at the same time
	var statuses []string
	for pipeline := range strings.SplitSeq(strings.ReplaceAll(command, " out.", " "+saved+"."), " ; ") {
		var piped, said []byte
		var args []string
		for stage := range strings.SplitSeq(pipeline, " | ") {
			args = strings.Fields(stage)
			if filter, ok := shellFilters[args[0]]; ok {
				piped = filter(t, args[len(args)-1], piped)
				continue
			}
			var status int
			status, piped, said = p.capture(t, args, piped)
			statuses, o.messages = append(statuses, strconv.Itoa(status)), append(o.messages, progressLine.ReplaceAll(said, nil)...)
		}
		if slices.Contains(args, "--json") || strings.Contains(strings.Join(args, " "), "--format json") {
			o.addJSON(t, piped, func(key string) bool { return known(args[0], key) })
		} else {
			o.output = append(o.output, piped...)
		}
	}
	files, _ := filepath.Glob(saved + ".*")
	for _, file := range files {
		o.output = append(o.output, readFile(t, file)...)
		must(t, os.Remove(file))
	}
	o.status = strings.Join(statuses, ",")
	return o
}

// shellFilters are the other programs that a row may name. Each is given its last argument.
var shellFilters = map[string]func(t *testing.T, arg string, input []byte) []byte{
	"cat": func(t *testing.T, path string, _ []byte) []byte { return []byte(readFile(t, path)) },
	"gunzip": func(t *testing.T, _ string, input []byte) []byte {
		r, err := gzip.NewReader(bytes.NewReader(input))
		must(t, err)
		text, err := io.ReadAll(r)
		must(t, err)
		return text
	},
	"head": func(t *testing.T, count string, input []byte) []byte {
		n, err := strconv.Atoi(count)
		must(t, err)
		lines := bytes.SplitAfterN(input, []byte("\n"), n+1)
		return bytes.Join(lines[:min(n, len(lines))], nil)
	},
}

var (
	sentenceKeys = []string{"message", "reason", "verdict", "notes"}
	namedByUsers = []string{"values", "settings"} // so their members are not the program's keys
)

// addJSON adds a line for each value under a known key, so that other keys may come and go.
func (o *outcome) addJSON(t *testing.T, text []byte, known func(key string) bool) {
	var walk func(path, name string, value json.RawMessage)
	walk = func(path, name string, value json.RawMessage) {
		var items []json.RawMessage
		var members map[string]json.RawMessage
		switch {
		case slices.Contains(sentenceKeys, name):
			o.messages = fmt.Appendf(o.messages, "%s %s\n", path, value)
		case value[0] == '[':
			must(t, json.Unmarshal(value, &items))
			o.output = fmt.Appendf(o.output, "%s has %d\n", path, len(items))
			for _, item := range items {
				walk(path, name, item)
			}
		case value[0] == '{' && !slices.Contains(namedByUsers, name):
			must(t, json.Unmarshal(value, &members))
			for _, name := range slices.Sorted(maps.Keys(members)) {
				if key := path + "." + name; known(key) {
					walk(key, name, members[name])
				}
			}
		default:
			o.output = fmt.Appendf(o.output, "%s %s\n", path, value)
		}
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var value json.RawMessage
		must(t, decoder.Decode(&value))
		walk("", "", value)
	}
}

func TestJSONIsJudgedByTheReleasesKeys(t *testing.T) {
	judge := func(text string) (o outcome) {
		o.addJSON(t, []byte(text), func(key string) bool { return !strings.HasSuffix(key, ".new") })
		return o
	}
	released := judge(`{"n":1,"fields":[{"bits":2}],"values":{"x":1},"verdict":"fits"}`).digests()
	for text, want := range map[string][2]bool{ // whether the output and the messages stay the same
		`{"new":0,"fields":[{"bits":2,"new":0}],"n":1,"values":{"x":1},"verdict":"fits"}`: {true, true},
		`{"n":1,"fields":[{"bits":2}],"values":{"x":1},"verdict":"it fits"}`:              {true, false},
		`{"fields":[{"bits":2}],"values":{"x":1},"verdict":"fits"}`:                       {false, true},
		`{"n":1,"fields":[{"bits":3}],"values":{"x":1},"verdict":"fits"}`:                 {false, true},
		`{"n":1,"fields":[{"bits":2},{"new":0}],"values":{"x":1},"verdict":"fits"}`:       {false, true},
		`{"n":1,"fields":[{"bits":2}],"values":{"x":1,"new":0},"verdict":"fits"}`:         {false, true},
	} {
		now := judge(text).digests()
		if got := [2]bool{now.output == released.output, now.messages == released.messages}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

// progressLine comes by the clock, so it is no part of an outcome.
var progressLine = regexp.MustCompile(`(?m)^bitlens: searching: .*\n`)
