//go:build unix

package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func earlierFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.yaml")
	must(t, os.WriteFile(path, []byte("earlier"), 0o600))
	return path
}

func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("the file holds %q (%v), want %q", got, err, content)
	}
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 {
		t.Errorf("the folder holds %v, want one file", files)
	}
}

func TestSavingKeepsTheMode(t *testing.T) {
	path := earlierFile(t)
	must(t, os.Chmod(path, 0o662))
	must(t, WriteFile(path, []byte("new")))
	wantAlone(t, path, "new")
	if info, _ := os.Stat(path); info.Mode() != 0o662 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestSavingFollowsLinksEvenToNewFiles(t *testing.T) {
	for _, target := range []string{earlierFile(t), filepath.Join(t.TempDir(), "new.yaml")} {
		link := filepath.Join(t.TempDir(), "link")
		relative, err := filepath.Rel(filepath.Dir(link), target)
		must(t, err)
		must(t, os.Symlink(relative, link))
		must(t, WriteFile(link, []byte("new")))
		wantAlone(t, target, "new")
		if to, _ := os.Readlink(link); to != relative {
			t.Errorf("the link points to %q", to)
		}
	}
}

func TestUnfinishedFileLeavesTheEarlierOne(t *testing.T) {
	for name, stop := range map[string]func(*File){
		"abort":     (*File).Abort,
		"interrupt": func(*File) { AbortAll(func() {}) },
		"failed write": func(f *File) {
			f.out.Close()
			_, _ = f.Write([]byte("more"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := earlierFile(t)
			f, err := Create(path)
			must(t, err)
			_, err = f.Write([]byte("half"))
			must(t, err)
			stop(f)
			if f.Commit() == nil {
				t.Error("Commit succeeded")
			}
			wantAlone(t, path, "earlier")
		})
	}
}

func TestDeviceIsWrittenNotReplaced(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	if err := WriteFile("/dev/full", []byte("x")); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want a full disk", err)
	}
}

func TestErrorNamesTheUsersPath(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "missing", "out"), t.TempDir()} {
		err := WriteFile(path, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
			t.Errorf("got %v", err)
		}
	}
}
