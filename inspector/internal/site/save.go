package site

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bitlens/inspector/internal/host"
)

// mark is in the page, and tells a folder that an earlier Save wrote.
var mark = []byte(`<meta name="generator" content="bitlens">`)

// Save writes the site into a folder. It replaces an earlier site's files, and
// no others. Nothing is replaced until every file has been written.
func (f Files) Save(dir string) error {
	names := slices.Sorted(maps.Keys(f))
	slices.Reverse(names) // the page first: with it in place, a Save that was cut short can be run again
	if err := checkFree(dir, names); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var written []*host.File
	for _, name := range names {
		file, err := host.Create(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer file.Abort()
		if _, err := file.Write(f[name]); err != nil {
			return err
		}
		written = append(written, file)
	}
	for _, file := range written {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func checkFree(dir string, names []string) error {
	if page, err := os.ReadFile(filepath.Join(dir, pageFile)); err == nil && bytes.Contains(page, mark) {
		return nil
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s is not from a bitlens site, and would be lost; choose another folder, such as %s", path, filepath.Join(dir, "inspector"))
		}
	}
	return nil
}
