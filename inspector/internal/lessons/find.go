package lessons

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bitlens/assets"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/input"
)

// All returns the built-in lessons, then any that came with the web page. They are shared: do not change them.
var All = sync.OnceValues(func() ([]*Lesson, error) {
	all, err := builtin()
	given := host.Lessons()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		l, parseErr := Parse(name, given[name])
		if err = cmp.Or(err, parseErr); parseErr == nil {
			all = append(all, l)
		}
	}
	return all, err
})

// Find returns a lesson by its number, its name or the path of its file.
func Find(name string) (*Lesson, error) {
	if l, err := Listed(name); l != nil || err != nil {
		return l, err
	}
	text, err := input.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || host.Browser {
		return nil, fmt.Errorf("%.80s is neither a lesson nor a file; `bitlens learn --list` names the lessons", name)
	} else if err != nil {
		return nil, err
	}
	return Parse(name, text)
}

// Listed returns one of [All] by its number or its name, or nil.
func Listed(name string) (*Lesson, error) {
	all, err := All()
	for _, l := range slices.Backward(all) { // a teacher's own come first
		if l.Name == name || l.Number > 0 && strconv.Itoa(l.Number) == name {
			return l, nil
		}
	}
	return nil, err
}

// builtin returns the lessons that come with bitlens, in order. Their files are named NUMBER-NAME.yaml.
func builtin() ([]*Lesson, error) {
	files, err := fs.ReadDir(assets.Lessons(), ".")
	if err != nil {
		return nil, err
	}
	var all []*Lesson
	for _, file := range files {
		text, err := fs.ReadFile(assets.Lessons(), file.Name())
		if err != nil {
			return nil, err
		}
		l, err := Parse(file.Name(), text)
		if err != nil {
			return nil, err
		}
		number, name, _ := strings.Cut(l.Name, "-")
		l.Number, _ = strconv.Atoi(number)
		l.Name, all = name, append(all, l)
	}
	return all, nil
}
