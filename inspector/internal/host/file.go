// Package host is what the inspector needs from the machine around it: files
// that are saved whole or not at all, and the clipboard.
package host

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A File is being saved. Until Commit, whatever was at its path is untouched.
// Devices and pipes cannot be replaced, so they get each Write at once.
type File struct {
	path   string // as the user spelled it
	target string // what Commit replaces; empty for a device or a pipe
	out    *os.File
	shared bool // out is a standard stream, which stays open
	err    error
}

// unfinished holds the temporary files that AbortAll must remove.
var unfinished = struct {
	sync.Mutex
	files map[*File]struct{}
}{files: map[*File]struct{}{}}

// WriteFile saves data at path, whole or not at all.
func WriteFile(path string, data []byte) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	_, _ = f.Write(data) // Commit reports a failed write
	return f.Commit()
}

// Create starts saving a file, which the caller must Commit or Abort. An
// earlier file keeps its mode, and a symbolic link keeps pointing where it did.
func Create(path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.failure(err)
	}
	return f, nil
}

func (f *File) open() error {
	earlier, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.openTemporary(nil)
	}
	if err != nil {
		return err
	}
	if f.out = standardStream(earlier); f.out != nil {
		f.shared = true
		return nil
	}
	// Opening also proves that the user may write here: a rename would not ask.
	if f.out, err = os.OpenFile(f.path, os.O_WRONLY, 0); err != nil || !earlier.Mode().IsRegular() {
		return err
	}
	f.out.Close()
	return f.openTemporary(earlier)
}

// standardStream returns the stream that already writes to a file. /dev/stdout
// leads to a regular file under a shell's >>, and that must not be replaced.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

func (f *File) openTemporary(earlier fs.FileInfo) (err error) {
	if f.target, err = followLinks(f.path); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	name := filepath.Join(filepath.Dir(f.target), ".bitlens-"+rand.Text()+".tmp")

	unfinished.Lock()
	defer unfinished.Unlock()
	if f.out, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return err
	}
	unfinished.files[f] = struct{}{}
	if earlier != nil {
		_ = f.out.Chmod(mode) // undoes the umask; FAT and some shares have no modes
	}
	return nil
}

// followLinks is [filepath.EvalSymlinks] for a file that need not exist yet.
// The caller's Stat has ruled out a loop.
func followLinks(path string) (string, error) {
	dir, name := filepath.Split(path)
	dir, err := filepath.EvalSymlinks(dir + ".")
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	if link, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(link) {
			link = dir + string(filepath.Separator) + link
		}
		return followLinks(link)
	}
	return path, nil
}

// Write implements [io.Writer]. After one failure, every Write and Commit fails.
func (f *File) Write(data []byte) (int, error) {
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.out.Write(data)
	f.err = f.failure(err)
	return n, f.err
}

// Commit puts the file in place. If it fails, the earlier file is still there.
func (f *File) Commit() error {
	defer f.Abort()
	switch {
	case f.err != nil || f.shared:
		return f.err
	case f.target == "":
		return f.failure(f.out.Close())
	}
	if err := f.out.Sync(); err != nil {
		return f.failure(err)
	}
	if err := f.out.Close(); err != nil {
		return f.failure(err)
	}
	return f.failure(os.Rename(f.out.Name(), f.target))
}

// Abort drops what was written. After Commit it does nothing, so it can be deferred.
func (f *File) Abort() {
	unfinished.Lock()
	defer unfinished.Unlock()
	f.discard()
}

// AbortAll drops every unfinished file, then calls exit before another can be
// started. It is for a process that has been interrupted.
func AbortAll(exit func()) {
	unfinished.Lock()
	defer unfinished.Unlock()
	for f := range unfinished.files {
		f.discard()
	}
	exit()
}

func (f *File) discard() {
	if !f.shared {
		f.out.Close()
	}
	if _, ok := unfinished.files[f]; ok {
		os.Remove(f.out.Name())
		delete(unfinished.files, f)
	}
}

// failure names the user's path in place of the temporary one.
func (f *File) failure(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
