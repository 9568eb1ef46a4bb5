package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"path"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A member is a file in an archive.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

// stamp is every member's time, so that the same source gives the same archive.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func packTar(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	w := tar.NewWriter(z)
	for _, m := range members {
		header := tar.Header{Name: path.Join(folder, m.name), Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: stamp}
		if err := w.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), z.Close())
	return out.Bytes(), err
}

func packZip(folder string, members []member) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		header := zip.FileHeader{Name: path.Join(folder, m.name), Method: zip.Deflate, Modified: stamp}
		header.SetMode(m.mode)
		file, err := w.CreateHeader(&header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
