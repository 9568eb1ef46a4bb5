package site

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents)([.-](txt|md|mit|apache|bsd))?$`)

// fontNotices are where two modules give the terms of their fonts, under names
// that do not say so.
var fontNotices = map[string]string{
	"golang.org/x/image": "font/gofont/ttfs/README",
	bitmapFonts:          "README.md",
}

const bitmapFonts = "github.com/hajimehoshi/bitmapfont/v4"

// openFontLicence must go with four of the bitmap fonts, whose module only names it.
//
//go:embed ofl.txt
var openFontLicence []byte

// A dependency is a module, and the folders in it from which code is linked.
type dependency struct {
	path, version, dir string
	folders            map[string]bool // relative to dir, with slashes
}

// Notices returns the licences of bitlens, of Go, and of every module that is
// linked for any of the platforms. A module with no licence is an error.
func (c Checkout) Notices(platforms ...Platform) ([]byte, error) {
	var out bytes.Buffer
	section := func(title string, text []byte) {
		rule := strings.Repeat("=", 78)
		fmt.Fprintf(&out, "%s\n%s\n%s\n\n%s\n\n", rule, title, rule, bytes.TrimSpace(text))
	}
	own, err := os.ReadFile(c.Path("LICENSE"))
	if err != nil {
		return nil, err
	}
	section("bitlens: LICENSE", own)
	for _, name := range []string{"LICENSE", "PATENTS"} {
		text, err := c.toolchainFile(name)
		if errors.Is(err, fs.ErrNotExist) { // Linux distributions move them; Go's own modules have the same text
			text = []byte("The same as that of golang.org/x/text, below.")
		} else if err != nil {
			return nil, err
		}
		section("The Go runtime and standard library: "+name, text)
	}
	linked, err := c.dependencies(platforms)
	if err != nil {
		return nil, err
	}
	for _, module := range slices.Sorted(maps.Keys(linked)) {
		if err := linked[module].eachNotice(section); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func (c Checkout) dependencies(platforms []Platform) (map[string]dependency, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}\t{{$.ImportPath}}{{end}}{{end}}"
	linked := map[string]dependency{}
	for _, p := range platforms {
		list, err := c.runGo(p, "list", "-deps", "-f", format)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(list, "\n") {
			cells := strings.Split(line, "\t")
			if len(cells) != 4 {
				continue
			}
			d, ok := linked[cells[0]]
			if !ok {
				d = dependency{cells[0], cells[1], cells[2], map[string]bool{}}
				linked[d.path] = d
			}
			// A package is under the licences of its own folder and those above it.
			for folder := path.Clean("." + strings.TrimPrefix(cells[3], d.path)); !d.folders[folder]; folder = path.Dir(folder) {
				d.folders[folder] = true
			}
		}
	}
	return linked, nil
}

func (d dependency) eachNotice(visit func(title string, text []byte)) error {
	var names []string
	for _, folder := range slices.Sorted(maps.Keys(d.folders)) {
		entries, err := os.ReadDir(filepath.Join(d.dir, folder))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if !entry.IsDir() && licenceName.MatchString(entry.Name()) {
				names = append(names, path.Join(folder, entry.Name()))
			}
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("%s has no licence file in %s, so it cannot be passed on", d.path, d.dir)
	}
	if name, ok := fontNotices[d.path]; ok {
		names = append(names, name)
	}
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join(d.dir, name))
		if err != nil {
			return err
		}
		visit(fmt.Sprintf("%s %s: %s", d.path, d.version, name), text)
	}
	if d.path == bitmapFonts {
		visit(d.path+": the fonts under OFL-1.1", openFontLicence)
	}
	return nil
}
