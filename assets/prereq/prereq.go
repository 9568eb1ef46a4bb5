// Package prereq finds what tests need from outside the repository. On a bare
// machine a test that lacks something is skipped with the reason. CI sets
// BITLENS_NO_SKIP, under which it fails. It also holds the one switch for
// tests that take long.
package prereq

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Long reports whether BITLENS_LONG=1 asks for the long run, as CI does. A
// sweep takes a small seeded sample without it and all its cases with it.
func Long() bool {
	return os.Getenv("BITLENS_LONG") == "1"
}

// LongOnly skips a test outside the long run. The reason says what takes the
// time, as in "builds every release archive".
func LongOnly(t testing.TB, reason string) {
	t.Helper()
	if !Long() {
		t.Skip(reason + ": set BITLENS_LONG=1 to run it")
	}
}

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "needs "+name+", which is not on PATH")
	}
	return path
}

// Corpus returns the path of a file among the public captures and traces,
// which are other people's and so live outside the repository.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("BITLENS_CORPUS")
	if root == "" {
		missing(t, "needs BITLENS_CORPUS, the folder that holds "+name)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

func missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("BITLENS_NO_SKIP") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
