// Package prereq finds what tests need from outside the repository. On a bare
// machine a test that lacks something is skipped with the reason. CI sets
// BITLENS_NO_SKIP, under which it fails.
package prereq

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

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
