// Package site is the inspector as a static web site: it builds the
// WebAssembly, adds a teacher's lessons, and serves or saves the files.
package site

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"time"

	"bitlens/assets"
)

// Every name but the page's starts with bitlens, so a site can share a folder.
const (
	pageFile     = "index.html"
	contentsFile = "bitlens.json"
	programFile  = "bitlens.wasm.gz"
	runtimeFile  = "bitlens-go.js"
	noticesFile  = "bitlens-notices.txt"
)

// Files are a site's files by name. It has no folders.
type Files map[string][]byte

var errNoWebBuild = errors.New("this binary has no web build inside. Run `bitlens serve` from a checkout of bitlens with Go installed, " +
	"and it builds one; or use a release binary, which has it built in (`go run ./inspector/internal/release` in a checkout makes them)")

// Load returns the site inside a release binary. Any other binary builds it
// from the checkout that holds dir, and calls building first.
func Load(dir string, building func()) (Files, error) {
	if _, err := fs.Stat(assets.Web(), programFile); err == nil {
		return readFolder(assets.Web())
	}
	checkout, ok := FindCheckout(dir)
	if !ok {
		return nil, errNoWebBuild
	}
	building()
	return checkout.Site()
}

func readFolder(folder fs.FS) (Files, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, entry := range entries {
		if name := entry.Name(); name == pageFile || strings.HasPrefix(name, "bitlens") {
			if files[name], err = fs.ReadFile(folder, name); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// contents is what the page reads first. The sizes are the program's, in bytes,
// for a progress bar that needs no header from the host.
type contents struct {
	Packed   int               `json:"packed"`
	Unpacked uint32            `json:"unpacked"`
	Lessons  map[string]string `json:"lessons"`
}

// With returns the finished site, which offers these lessons' texts by name.
func (f Files) With(lessons map[string]string) Files {
	program := f[programFile]
	c := contents{Packed: len(program), Lessons: map[string]string{}}
	c.Unpacked = binary.LittleEndian.Uint32(program[len(program)-4:]) // gzip's trailer
	maps.Copy(c.Lessons, lessons)
	finished := maps.Clone(f)
	finished[contentsFile], _ = json.Marshal(c) // numbers and strings cannot fail
	return finished
}

// ServeHTTP implements [http.Handler].
func (f Files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = pageFile
	}
	switch data, ok := f[name]; {
	case !ok:
		http.NotFound(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this site is read-only", http.StatusMethodNotAllowed)
	default:
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fingerprint(data))
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
	}
}

// fingerprint lets a browser keep the program between visits, but not between builds.
func fingerprint(data []byte) string {
	return fmt.Sprintf(`"%x-%x"`, len(data), crc32.ChecksumIEEE(data))
}
