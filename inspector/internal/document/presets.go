package document

import (
	"slices"
	"sync"

	"bitlens/assets"
	"bitlens/codec/schema"
	"bitlens/inspector/internal/input"
)

// This file holds the schemas that there are to start from.

// MotionPresets returns the presets that can carry a scene, the default first.
var MotionPresets = sync.OnceValue(func() []string {
	names := []string{assets.DefaultPreset}
	for _, name := range assets.Presets() {
		if s, err := input.Schema(name, nil); err == nil && CarriesMotion(s) && !s.Connected() && name != names[0] {
			names = append(names, name)
		}
	}
	return names
})

// Transports returns the presets that a schema can be put over.
var Transports = sync.OnceValue(func() []string {
	return slices.DeleteFunc(assets.Presets(), func(name string) bool {
		_, err := schema.Parse(name, input.Bare(name))
		return err != nil
	})
})

// Plain returns a layout that sends some roles of motion finely, and only on change, for a search to start from.
func Plain(roles []string) (Document, error) {
	text := `version: 1
name: motion
about: The captured motion, sent plainly. The search under Tune makes it smaller.
fields:
  - {name: seq, type: uint, bits: 16}
  - {name: count, type: uint, bits: 8}
  - name: entities
    repeat: count
    fields:
      - {name: id, type: uint, bits: 8}
      - {name: removed, type: bool}
`
	for _, role := range roles {
		field := role + ", type: float"
		if role == "qw" {
			field = "rotation, type: quaternion, bits: 15"
		}
		text += "      - {name: " + field + ", optional: true}\n"
	}
	return Parse("motion", []byte(text))
}
