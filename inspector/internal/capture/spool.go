package capture

import (
	"fmt"
	"os"
	"runtime"
)

const (
	spoolMemory  = 4 << 20 // bytes held before they move to the file
	spoolBlock   = 16 << 10
	cachedBlocks = 61 // a prime, so that strided reads do not share one slot

	maxSpoolOnDisk   int64 = 16 << 30
	maxSpoolInMemory int64 = 512 << 20
)

// A spool is an append-only run of bytes whose older part is in a temporary
// file. The file grows by whole blocks, so a cached block never goes stale.
type spool struct {
	file    *os.File
	linked  bool  // the file still has a name: Windows cannot unlink an open file
	spilled int64 // bytes in the file
	tail    []byte
	cache   [cachedBlocks]cachedBlock
}

type cachedBlock struct {
	end  int64 // offset just past the block; 0 for an empty slot
	data []byte
}

// append adds header and body, or neither, and returns where they start.
func (s *spool) append(header, body []byte) (int64, error) {
	hasDisk, limit := true, maxSpoolOnDisk
	if runtime.GOOS == "js" {
		hasDisk, limit = false, maxSpoolInMemory
	}
	offset := s.spilled + int64(len(s.tail))
	if offset+int64(len(body)) > limit {
		return 0, fmt.Errorf("reached the limit of %d MiB of packets held at once; narrow the capture with --port", limit>>20)
	}
	if hasDisk && len(s.tail) >= spoolMemory {
		if err := s.spill(); err != nil {
			return 0, fmt.Errorf("cannot keep more packets in the temporary folder: %w", err)
		}
	}
	s.tail = append(append(s.tail, header...), body...)
	return offset, nil
}

func (s *spool) spill() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "bitlens-*.packets")
		if err != nil {
			return err
		}
		s.file, s.linked = file, os.Remove(file.Name()) != nil
	}
	whole := len(s.tail) / spoolBlock * spoolBlock
	if _, err := s.file.WriteAt(s.tail[:whole], s.spilled); err != nil {
		return err
	}
	s.spilled += int64(whole)
	s.tail = append(s.tail[:0], s.tail[whole:]...)
	return nil
}

func (s *spool) readAt(dst []byte, offset int64) error {
	for len(dst) > 0 && offset < s.spilled {
		block, err := s.block(offset / spoolBlock)
		if err != nil {
			return fmt.Errorf("cannot read a packet back from the temporary folder: %w", err)
		}
		n := copy(dst, block[offset%spoolBlock:])
		dst, offset = dst[n:], offset+int64(n)
	}
	if len(dst) > 0 {
		copy(dst, s.tail[offset-s.spilled:])
	}
	return nil
}

func (s *spool) block(number int64) ([]byte, error) {
	slot, end := &s.cache[number%cachedBlocks], (number+1)*spoolBlock
	if slot.end == end {
		return slot.data, nil
	}
	if slot.data == nil {
		slot.data = make([]byte, spoolBlock)
	}
	slot.end = 0
	if _, err := s.file.ReadAt(slot.data, number*spoolBlock); err != nil {
		return nil, err
	}
	slot.end = end
	return slot.data, nil
}

func (s *spool) close() error {
	file, linked := s.file, s.linked
	*s = spool{}
	if file == nil {
		return nil
	}
	err := file.Close()
	if linked && err == nil {
		return os.Remove(file.Name())
	}
	return err
}
