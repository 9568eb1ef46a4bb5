package assets

import (
	"embed"
	"io/fs"
)

//go:embed lessons/*.yaml
var lessons embed.FS

// Lessons returns the built-in lesson files, whose names sort in teaching order.
func Lessons() fs.FS {
	folder, _ := fs.Sub(lessons, "lessons") // fails only on a malformed name
	return folder
}
