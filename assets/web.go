package assets

import (
	"embed"
	"io/fs"
)

//go:embed web
var web embed.FS

// Web returns the files of the web page. Only in a release do they include the
// WebAssembly build, which is laid over this folder as the binary is compiled.
func Web() fs.FS {
	folder, _ := fs.Sub(web, "web") // fails only on a malformed name
	return folder
}
