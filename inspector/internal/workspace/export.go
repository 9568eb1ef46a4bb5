package workspace

import (
	"errors"

	"bitlens/codec/export"
)

// Export returns the schema as code in a language, and a name for its file.
func (w *Workspace) Export(language string) (name string, code []byte, err error) {
	if w.Doc.Schema == nil {
		return "", nil, errors.New("there is no schema to export; pick one first")
	}
	var options export.Options
	if b := w.Capture; b != nil && language == "lua" {
		if raw := &b.at.last; raw.Src.IsValid() {
			options.Port = int(min(raw.Src.Port(), raw.Dst.Port())) // servers have the lower port
		}
	}
	code, err = export.Generate(w.Doc.Schema, language, options)
	return export.FileName(w.Doc.Schema, language), code, err
}

// SaveFile saves something that the window made. Unless told to overwrite, it
// returns [ErrOverwrite] rather than replace another file.
func (w *Workspace) SaveFile(path string, data []byte, overwrite bool) error {
	where, err := saveOver(path, data, nil, overwrite)
	if err == nil {
		w.Sayf("Saved %s", where)
	}
	return err
}
