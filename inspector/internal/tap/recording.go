package tap

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"bitlens/inspector/internal/capture"
)

const (
	recordingBatch = 256 << 10              // bytes written at once when packets are waiting
	pipeGrace      = 500 * time.Millisecond // how long finishing waits for a pipe's reader
)

// recordingFile is the part of *os.File that a recording uses.
type recordingFile interface {
	io.WriteCloser
	Name() string
	Truncate(size int64) error
	Sync() error
	SetWriteDeadline(time.Time) error
}

// A recording writes a tap's packets on its own goroutine. Each write is a
// run of whole pcapng blocks, so the file is valid however the process ends.
type recording struct {
	queue *backlog
	start time.Time // of the first packet; set before that is queued
	done  chan struct{}
	lost  atomic.Int64 // packets that were queued and did not reach the file

	file     recordingFile
	replaces string // an earlier file, left alone until the recording has succeeded
	encoder  *capture.Recorder
	batch    bytes.Buffer
	size     int64 // bytes of whole blocks in the file
	packets  int
	err      error // of the write that stopped it
}

func startRecording(path string, server netip.AddrPort) (*recording, error) {
	file, replaces, err := createRecordingFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot record to %s: %w", path, err)
	}
	return recordTo(file, replaces, server)
}

// createRecordingFile opens path, or a new file beside it if path is an earlier file.
func createRecordingFile(path string) (file *os.File, replaces string, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return file, "", err
	case !info.Mode().IsRegular():
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return file, "", err
	case info.Mode().Perm()&0o200 == 0:
		return nil, "", errors.New("the file is read-only")
	}
	if replaces, err = filepath.EvalSymlinks(path); err != nil {
		return nil, "", err
	}
	ext := filepath.Ext(replaces)
	file, err = os.CreateTemp(filepath.Dir(replaces), strings.TrimSuffix(filepath.Base(replaces), ext)+".new-*"+ext)
	if err == nil {
		_ = file.Chmod(info.Mode().Perm()) // not every file system has modes
	}
	return file, replaces, err
}

func recordTo(file recordingFile, replaces string, server netip.AddrPort) (*recording, error) {
	r := &recording{queue: newBacklog(), done: make(chan struct{}), file: file, replaces: replaces}
	var err error
	if r.encoder, err = capture.NewServerRecorder(&r.batch, server); err == nil {
		_, err = r.writeBatch()
	}
	if err != nil {
		file.Close()
		if isRegular(file.Name()) {
			os.Remove(file.Name())
		}
		return nil, fmt.Errorf("cannot start the recording: %w", err)
	}
	go r.run()
	return r, nil
}

func (r *recording) run() {
	defer close(r.done)
	batched := 0
	for p := range r.queue.packets {
		at := r.start.Add(time.Duration(p.Time * float64(time.Second)))
		if r.err == nil && r.encoder.Write(at, p.Src, p.Dst, p.Data) == nil {
			batched++
		} else {
			r.lost.Add(1)
		}
		if r.err == nil && (len(r.queue.packets) == 0 || r.batch.Len() >= recordingBatch) {
			written, err := r.writeBatch()
			r.lost.Add(int64(batched - written))
			r.packets, batched, r.err = r.packets+written, 0, err
		}
	}
}

// writeBatch returns how many whole blocks reached the file. After a failed
// write it cuts the file back to the last of them.
func (r *recording) writeBatch() (blocks int, err error) {
	defer r.batch.Reset()
	if err := r.encoder.Flush(); err != nil {
		return 0, err
	}
	n, err := r.file.Write(r.batch.Bytes())
	for rest := r.batch.Bytes()[:n]; len(rest) >= 8; blocks++ {
		length := int(binary.LittleEndian.Uint32(rest[4:]))
		if length > len(rest) {
			break
		}
		r.size += int64(length)
		rest = rest[length:]
	}
	if err != nil {
		_ = r.file.Truncate(r.size) // a pipe cannot be cut, and the write's error says more
	}
	return blocks, err
}

// finish writes what is queued and closes the file. Nothing may be offered after it.
func (r *recording) finish() error {
	close(r.queue.packets)
	_ = r.file.SetWriteDeadline(time.Now().Add(pipeGrace)) // only pipes have deadlines
	<-r.done
	if isRegular(r.file.Name()) {
		r.err = cmp.Or(r.err, r.file.Sync())
	}
	err := cmp.Or(r.err, r.file.Close())
	if err != nil {
		err = fmt.Errorf("the recording stopped early, and %s holds its first %d packets: %w", r.file.Name(), r.packets, err)
	}
	switch {
	case r.replaces == "":
		return err
	case err != nil:
		return fmt.Errorf("%w; the earlier %s is unchanged", err, r.replaces)
	case r.packets == 0:
		return os.Remove(r.file.Name())
	}
	if err := os.Rename(r.file.Name(), r.replaces); err != nil {
		return fmt.Errorf("the recording is whole but still named %s: %w", r.file.Name(), err)
	}
	return nil
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
