// Package assets holds the files that are built into bitlens: the preset
// schemas, the lessons and the web page.
package assets

import (
	"embed"
	"slices"
	"strings"
)

//go:embed presets/*.yaml
var presets embed.FS

// DefaultPreset is the schema used when none is named.
const DefaultPreset = "delta"

// Presets returns the names of the built-in schemas, in alphabetical order.
func Presets() []string {
	files, _ := presets.ReadDir("presets") // the compiler has checked that it is there
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// Preset returns the text of a built-in schema.
func Preset(name string) (text []byte, ok bool) {
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	return text, err == nil
}
