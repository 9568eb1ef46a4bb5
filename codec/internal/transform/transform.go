// Package transform undoes the compression that games and their transports
// put around a message.
//
// Decoding is strict, so that a caller can find the method by trying each:
// input that is empty, is cut short, fails its checksum or goes on after the
// end of the stream is an error. Everything here is safe for concurrent use.
package transform

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrLimit is wrapped by the error for output that would pass the caller's limit.
var ErrLimit = errors.New("the output is over the limit")

var (
	errShort    = errors.New("the data ends early")
	errTrailing = errors.New("bytes follow the end of the data")
)

// Each decoder appends at most limit bytes to dst. src is not empty.
var methods = []struct {
	name   string
	decode func(dst, src []byte, limit int) ([]byte, error)
}{
	{"zlib", zlibReaders.decode},
	{"deflate", deflateReaders.decode},
	{"gzip", gzipReaders.decode},
	{"zstd", zstdReaders.decode},
	{"lz4", decodeLZ4Block},
	{"lz4-frame", decodeLZ4Frame},
	{"fastlz", decodeFastLZ},
	{"enet", decodeENet},
}

// Methods lists the names that Decompress takes.
func Methods() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

// Decompress appends the plain form of src, at most limit bytes, to dst.
// With an error it returns dst at its old length.
func Decompress(method string, dst, src []byte, limit int) ([]byte, error) {
	for _, m := range methods {
		if m.name != method {
			continue
		}
		if len(src) == 0 {
			return dst, explain(method, errShort, limit)
		}
		out, err := m.decode(dst, src, max(limit, 0))
		if err != nil {
			return out[:len(dst)], explain(method, err, limit)
		}
		return out, nil
	}
	return dst, fmt.Errorf("%q is not a compression method; use one of %s", method, strings.Join(Methods(), ", "))
}

func explain(method string, err error, limit int) error {
	switch {
	case errors.Is(err, ErrLimit):
		return fmt.Errorf("%s: %w of %d bytes", method, err, limit)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errShort
	}
	return fmt.Errorf("not valid %s data: %w", method, err)
}
