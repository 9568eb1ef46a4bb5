package transform

import (
	"bytes"

	"github.com/klauspost/compress/zstd"
)

// maxWindow bounds the history that a zstd frame can ask for. Levels up to 20 fit.
const maxWindow = 32 << 20

var zstdReaders = streamPool[*zstd.Decoder]{
	create: func() *zstd.Decoder {
		// The options are valid, and with a concurrency of 1 there is no goroutine to close.
		r, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
		return r
	},
	reset: func(r *zstd.Decoder, source *bytes.Reader) error { return r.Reset(source) },
}
