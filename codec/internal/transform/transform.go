// Package transform undoes the compression that games and their transports
// put around a message.
package transform

import (
	"errors"

	"bitlens/codec"
)

var errUnbuilt = errors.New("this method is not read yet")

// Methods lists the names that Decompress takes.
func Methods() []string {
	return []string{"zlib", "deflate", "gzip", "zstd", "lz4", "lz4-frame", "fastlz", "enet"}
}

// Decompress appends the plain form of src to dst.
func Decompress(method string, dst, src []byte, limit int) ([]byte, error) { return dst, errUnbuilt }

// Huffman is a prefix code over bytes.
type Huffman struct{}

// NewHuffman builds a decoder from each symbol's bits.
func NewHuffman(codes []string) (*Huffman, error) { return &Huffman{}, nil }

// Decode appends the plain form of src to dst.
func (*Huffman) Decode(dst, src []byte, order codec.Order, limit int) ([]byte, error) {
	return dst, errUnbuilt
}
