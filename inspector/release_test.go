//go:build unix

package inspector

import (
	"cmp"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"bitlens/assets/prereq"
)

var (
	releaseFlag = flag.String("release", "", "the absolute `path` of a release's program: show how a failing row differs from it")
	recordFlag  = flag.Bool("record", false, "write testdata/release again from the program that -release names")
	rowsFlag    = flag.String("rows", "", "run the rows of testdata/release/outputs.txt that match this `regexp`, in place of a sample")
	acceptFlag  = flag.String("accept", "", "hold the rows that differ to what they give now, for this `reason`")
)

// sampledOneIn is the share of the rows that a plain run takes.
const sampledOneIn = 10

// A row is a command line and what it gives. A line of the table that is no
// row, such as a heading, has only its text.
type row struct {
	text, command string
	digests       digests
}

// The digests of an outcome, as the table's columns hold them.
type digests struct{ status, output, messages string }

func (r row) String() string {
	if r.command == "" {
		return r.text
	}
	return fmt.Sprintf("%-3s %-8s %-8s %s", r.digests.status, r.digests.output, r.digests.messages, r.command)
}

func readRows(t *testing.T, path string) (rows []row) {
	for line := range strings.Lines(readFile(t, path)) {
		r, words := row{text: strings.TrimSpace(line)}, strings.Fields(line)
		if len(words) > 0 && !strings.HasPrefix(r.text, "#") {
			if len(words) < 4 {
				t.Fatalf("%s: %q is not a status, two digests and a command", path, r.text)
			}
			r.digests, r.command = digests{words[0], words[1], words[2]}, strings.Join(words[3:], " ")
		}
		rows = append(rows, r)
	}
	return rows
}

func writeRows(t *testing.T, path string, rows []row) {
	var text strings.Builder
	for _, r := range rows {
		fmt.Fprintln(&text, r)
	}
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text.String()), 0o644))
}

// A table is the release's rows, and those changed on purpose since. Each
// reason has a file of its own, so that two branches can both add one.
type table struct {
	dir      string
	released []row
	changed  map[string][]row // by file
}

func readTable(t *testing.T, dir string) table {
	tb := table{dir, readRows(t, filepath.Join(dir, "outputs.txt")), map[string][]row{}}
	files, _ := filepath.Glob(filepath.Join(dir, "changed", "*.txt"))
	for _, file := range files {
		tb.changed[file] = readRows(t, file)
		if rows := tb.changed[file]; len(rows) == 0 || !strings.HasPrefix(rows[0].text, "# ") {
			t.Errorf("%s must open with its reason, as a comment", file)
		}
	}
	return tb
}

// wanted returns what each command may give: the release's digests, unless a
// change replaces them. A row has two only after a merge of two changes to it.
func (tb table) wanted() map[string][]digests {
	wanted := map[string][]digests{}
	for _, rows := range tb.changed {
		for _, r := range rows {
			wanted[r.command] = append(wanted[r.command], r.digests)
		}
	}
	for _, r := range tb.released {
		if wanted[r.command] == nil {
			wanted[r.command] = []digests{r.digests}
		}
	}
	return wanted
}

// accept files some new digests under a reason, and takes their rows from any earlier one.
func (tb table) accept(t *testing.T, reason string, now map[string]digests) {
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(reason), 6)
	own := filepath.Join(tb.dir, "changed", strings.Join(words, "-")+".txt")
	if tb.changed[own] == nil {
		tb.changed[own] = []row{{text: "# " + reason}}
	}
	for file, rows := range tb.changed {
		rows = slices.DeleteFunc(rows, func(r row) bool { return now[r.command] != digests{} })
		for _, r := range tb.released {
			if d, ok := now[r.command]; ok && file == own && d != r.digests {
				rows = append(rows, row{command: r.command, digests: d})
			}
		}
		if writeRows(t, file, rows); !slices.ContainsFunc(rows, func(r row) bool { return r.command != "" }) {
			must(t, os.Remove(file))
		}
	}
}

// record replaces the release's digests, and with that the changes made since the last.
func (tb table) record(t *testing.T, now map[string]digests) {
	for i, r := range tb.released {
		tb.released[i].digests = now[r.command]
	}
	writeRows(t, filepath.Join(tb.dir, "outputs.txt"), tb.released)
	must(t, os.RemoveAll(filepath.Join(tb.dir, "changed")))
}

// chosen returns the commands that the flags and the switch ask for.
func (tb table) chosen(t *testing.T) (commands []string) {
	pattern, err := regexp.Compile(*rowsFlag)
	must(t, err)
	all := prereq.Long() || *rowsFlag != "" || *acceptFlag != ""
	for _, r := range tb.released {
		sampled := crc32.ChecksumIEEE([]byte(r.command))%sampledOneIn == 0
		if r.command != "" && (*recordFlag || (all || sampled) && pattern.MatchString(r.command)) {
			commands = append(commands, r.command)
		}
	}
	if len(commands) == 0 {
		t.Fatalf("no row matches %q", *rowsFlag)
	}
	return commands
}

func TestReleaseOutputs(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("needs amd64: other processors fuse multiplications, which changes the last digits")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // most rows keep little, and would collect all the time
	dir := enterReleaseFolder(t)
	tb, keys := readTable(t, dir), readLists(t, filepath.Join(dir, "keys.txtar"))
	wanted, commands := tb.wanted(), tb.chosen(t)
	differing, mutex := map[string]digests{}, sync.Mutex{}
	known := func(command, key string) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if *recordFlag && !slices.Contains(keys[command], key) {
			keys[command] = append(keys[command], key)
		}
		return slices.Contains(keys[command], key)
	}
	t.Run("row", func(t *testing.T) {
		for _, command := range commands {
			t.Run(strings.Fields(command)[0], func(t *testing.T) {
				t.Parallel()
				got := runRow(t, subject(t), command, known)
				if !*recordFlag && slices.Contains(wanted[command], got.digests()) {
					return
				}
				if !*recordFlag {
					reportRow(t, command, wanted[command][0], got, known)
				}
				mutex.Lock()
				defer mutex.Unlock()
				differing[command] = got.digests()
			})
		}
	})
	switch {
	case *recordFlag && len(differing) < len(commands):
		t.Fatalf("only %d of %d rows ran, so nothing is recorded; is BITLENS_CORPUS set?", len(differing), len(commands))
	case *recordFlag:
		tb.record(t, differing)
		writeLists(t, filepath.Join(dir, "keys.txtar"), "The JSON keys that each command of the release printed.", keys)
	case *acceptFlag != "":
		tb.accept(t, *acceptFlag, differing)
		t.Logf("accepted %d rows:\n%s", len(differing), strings.Join(slices.Sorted(maps.Keys(differing)), "\n"))
	case len(differing) > 0:
		t.Errorf("%d of %d rows differ. Add -release PROGRAM to see how, and -rows REGEXP to run only some. "+
			"If the change is meant, add -accept 'REASON'. See Promises in docs/architecture.md.", len(differing), len(commands))
	}
}

// subject returns the program under test: this one, or the release while it is recorded.
func subject(t *testing.T) program {
	if !*recordFlag {
		return runHere
	}
	if *releaseFlag == "" {
		t.Fatal("-record needs -release")
	}
	return runRelease
}

func reportRow(t *testing.T, command string, want digests, got outcome, known keyFilter) {
	report := t.Errorf
	if *acceptFlag != "" {
		report = t.Logf
	}
	var parts []string
	if got.status != want.status {
		parts = append(parts, fmt.Sprintf("the status (%s, was %s)", got.status, want.status))
	}
	if got.digests().output != want.output {
		parts = append(parts, "the output")
	}
	if got.digests().messages != want.messages {
		parts = append(parts, "the messages")
	}
	report("%s\ndiffers in %s", command, strings.Join(parts, " and "))
	if *releaseFlag != "" {
		old := runRow(t, runRelease, command, known)
		changes := diff.Diff("release", slices.Concat(old.messages, old.output), "now", slices.Concat(got.messages, got.output))
		report("%.4000s", cmp.Or(string(changes), "it prints what that program prints"))
	}
}
