package transform

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
)

// A streamPool reuses a library's decompressing readers, whose tables and
// windows cost far more to make than a packet does to decode.
type streamPool[R io.Reader] struct {
	create func() R
	reset  func(R, *bytes.Reader) error
	idle   sync.Pool
}

type stream[R io.Reader] struct {
	source bytes.Reader
	reader R
}

func (p *streamPool[R]) decode(dst, src []byte, limit int) ([]byte, error) {
	s, ok := p.idle.Get().(*stream[R])
	if !ok {
		s = &stream[R]{reader: p.create()}
	}
	defer p.idle.Put(s)
	s.source.Reset(src)
	if err := p.reset(s.reader, &s.source); err != nil {
		return dst, err
	}
	for start := len(dst); ; {
		if len(dst) == cap(dst) {
			dst = slices.Grow(dst, 512)
		}
		n, err := s.reader.Read(dst[len(dst):cap(dst)])
		dst = dst[:len(dst)+n]
		switch {
		case len(dst)-start > limit:
			return dst, ErrLimit
		case errors.Is(err, io.EOF) && s.source.Len() > 0:
			return dst, errTrailing
		case errors.Is(err, io.EOF):
			return dst, nil
		case err != nil:
			return dst, err
		}
	}
}
