package transform

import (
	"bytes"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// An inflater is the reader of the flate and zlib packages.
type inflater interface {
	io.Reader
	Reset(source io.Reader, dictionary []byte) error
}

func resetInflater(r inflater, source *bytes.Reader) error { return r.Reset(source, nil) }

var deflateReaders = streamPool[inflater]{
	create: func() inflater { return flate.NewReader(bytes.NewReader(nil)).(inflater) },
	reset:  resetInflater,
}

var zlibReaders = streamPool[inflater]{
	create: func() inflater {
		r, _ := zlib.NewReader(bytes.NewReader([]byte{0x78, 0x9c})) // it takes a valid header to make one
		return r.(inflater)
	},
	reset: resetInflater,
}

var gzipReaders = streamPool[*gzip.Reader]{
	create: func() *gzip.Reader { return new(gzip.Reader) },
	reset: func(r *gzip.Reader, source *bytes.Reader) error {
		err := r.Reset(source)
		r.Multistream(false)
		return err
	},
}
