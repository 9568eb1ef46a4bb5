package window

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/host"
)

// A picker is a dialog that walks folders. No system's own is open to a program built without cgo.
type picker struct {
	*frame
	title, about, button string
	name                 string // that the box starts with
	recent               bool   // it offers recent files, and takes the names of scenes and presets
	choose               func(path string)
}

const maxListed = 2000 // files of a folder; typing narrows them

func (p picker) show(folder string) {
	p.open(&dialog{
		title: p.title, text: strings.TrimSpace(p.about + "\n" + folder), value: p.name, placeholder: "a name or a path",
		list: func(typed string) []item { return p.items(folder, typed) }, buttons: []item{{name: p.button}},
		enter: func(typed string) {
			path := resolve(folder, typed)
			switch info, err := os.Stat(path); {
			case err == nil && info.IsDir():
				p.show(path)
			case err != nil && p.recent && filepath.Base(typed) == typed:
				p.choose(typed)
			default:
				p.choose(path)
			}
		},
	})
}

// resolve undoes what shells and file managers do to a path that is copied.
func resolve(folder, typed string) string {
	typed = strings.Trim(strings.TrimSpace(typed), `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(typed+"/", "~/") {
		return filepath.Join(home, typed[1:])
	} else if filepath.IsAbs(typed) {
		return typed
	}
	return filepath.Join(folder, typed)
}

// items lists a folder, or the one that is being typed, as far as the names hold what is typed.
func (p picker) items(folder, typed string) (items []item) {
	dir, part := filepath.Split(typed)
	folder, part = resolve(folder, dir), strings.ToLower(part)
	for _, path := range recall(recentFiles) {
		if p.recent && typed == "" && isFile(path) {
			items = append(items, item{name: filepath.Base(path), about: filepath.Dir(path), mark: "recent", run: func() { p.choose(path) }})
		}
	}
	if above := filepath.Dir(folder); part == "" && above != folder {
		items = append(items, item{name: "..", about: "the folder above", run: func() { p.show(above) }})
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return append(items, item{about: err.Error()})
	}
	var files []item
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(folder, entry.Name())
		if !strings.Contains(strings.ToLower(name), part) || name[0] == '.' && !strings.HasPrefix(part, ".") {
			continue
		} else if len(items)+len(files) == maxListed {
			files = append(files, item{about: "There are more. Type part of a name."})
			break
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			items = append(items, item{name: name + "/", run: func() { p.show(path) }})
		} else if err == nil {
			about := describe.Count(int(info.Size()), "byte") + info.ModTime().Format(", 2 Jan 2006 15:04")
			files = append(files, item{name: name, about: about, run: func() { p.choose(path) }})
		}
	}
	return append(items, files...)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// recall returns a list that is kept from one run to the next, newest first.
func recall(list string) []string {
	return strings.FieldsFunc(host.Recall(list), func(r rune) bool { return r == '\n' })
}

// remember puts a line first in such a list, which holds some most.
func remember(list, line string, most int) {
	lines := append([]string{line}, slices.DeleteFunc(recall(list), func(old string) bool { return old == line })...)
	host.Remember(list, strings.Join(lines[:min(len(lines), most)], "\n"))
}
