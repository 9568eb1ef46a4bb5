// Package document is the schema being worked on: its text, the edits that
// sliders and the bit view make to that, and its file.
package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/input"
)

// A Document is a schema's text. Every change makes a new text, so a copy of a
// Document is a revision to go back to. The zero value is no schema.
type Document struct {
	// Schema is that of the last text that was valid, or nil.
	Schema *schema.Schema
	// Broken says what is wrong with the text, if anything is.
	Broken error

	text     []byte
	origin   *origin
	edits    []schema.Edit // since it was opened, the last of each path, for links
	unlinked map[string]bool
}

// origin is where a schema came from. Its revisions share it.
type origin struct {
	name   string
	isFile bool
	saved  []byte // the text as it was loaded or last saved
	// read gives the files that it names. A link, a lesson or a paste has none, and may name only presets.
	read func(path string) ([]byte, error)
}

// Open loads a preset or a file. A broken file comes back with its error, so that it can be mended.
func Open(name string) (Document, error) {
	text, isFile, err := input.SchemaText(name)
	if err != nil {
		return Document{}, err
	}
	return load(&origin{name, isFile, text, input.ReadFile})
}

func load(from *origin) (Document, error) {
	d := Document{origin: from, unlinked: map[string]bool{}}
	d.SetText(from.saved)
	return d, d.Broken
}

// Parse loads a text that has no file, with settings such as x.bits=10, which count as saved.
func Parse(name string, text []byte, sets ...string) (Document, error) {
	d, broken := load(&origin{name: name, saved: text})
	edits, err := input.Edits(sets)
	if err = cmp.Or(broken, err); err == nil {
		err = d.Apply(edits...)
	}
	d.origin.saved = d.text
	return d, err
}

// FromProto returns a schema that reads messages with a .proto file that has no path.
func FromProto(name string, proto []byte) (Document, error) {
	return load(&origin{name: name, saved: input.ForProto(name), read: func(path string) ([]byte, error) {
		if path != name {
			return nil, fs.ErrNotExist
		}
		return proto, nil
	}})
}

// Fork returns a document with the same text and file, to be saved on its own.
func (d *Document) Fork() Document {
	fork := *d
	if d.origin != nil {
		fork.origin, fork.unlinked = new(*d.origin), maps.Clone(d.unlinked)
	}
	return fork
}

// Detach makes it a schema of some name that has never been saved.
func (d *Document) Detach(name string) { d.origin, d.unlinked = &origin{name: name}, map[string]bool{} }

// Text returns the text, valid or not. Do not change it.
func (d *Document) Text() []byte { return d.text }

// Name returns the preset or the path that the schema came from, or "".
func (d *Document) Name() string {
	if d.origin == nil {
		return ""
	}
	return d.origin.name
}

// IsFile tells whether the schema has a file of its own.
func (d *Document) IsFile() bool { return d.origin != nil && d.origin.isFile }

// Unsaved tells whether the text differs from where it came from.
func (d *Document) Unsaved() bool { return d.origin != nil && !bytes.Equal(d.text, d.origin.saved) }

// RevisionOf tells whether two documents came from the same opening.
func (d *Document) RevisionOf(other *Document) bool { return d.origin == other.origin }

// Edits returns the edits made since it was opened. They leave out what was typed.
func (d *Document) Edits() []schema.Edit { return d.edits }

// SetText replaces the text. If that is broken, Schema stays as it was.
func (d *Document) SetText(text []byte) {
	if d.origin == nil {
		d.Detach(draftName + ".yaml")
	} else if d.text != nil && bytes.Equal(text, d.text) {
		return
	}
	s, err := schema.Load(d.origin.name, text, d.origin.read)
	if d.text, d.Broken = text, err; err == nil {
		d.Schema = s
	}
}

func (d *Document) editable() error {
	switch {
	case d.Broken != nil:
		return fmt.Errorf("mend the schema's text first, or undo: %w", d.Broken)
	case d.Schema == nil:
		return errors.New("there is no schema to change; pick one first")
	}
	return nil
}

// Apply makes edits: all of them, or none.
func (d *Document) Apply(edits ...schema.Edit) error {
	if len(edits) == 0 {
		return nil
	} else if err := d.editable(); err != nil {
		return err
	}
	s, err := d.Schema.Apply(edits...)
	if err != nil || bytes.Equal(s.Text(), d.text) {
		return err
	}
	d.Schema, d.text = s, s.Text()
	d.edits = append(slices.DeleteFunc(slices.Clone(d.edits), func(old schema.Edit) bool {
		return slices.ContainsFunc(edits, func(e schema.Edit) bool { return e.Path == old.Path })
	}), edits...)
	return nil
}

// Reload takes in an outside edit of the file, and tells whether there was one.
func (d *Document) Reload() bool {
	if !d.IsFile() {
		return false
	}
	text, err := input.ReadFile(d.origin.name)
	if err != nil || bytes.Equal(text, d.origin.saved) { // an editor may be halfway through replacing it
		return false
	}
	d.origin.saved = text
	d.SetText(text)
	return true
}

// SavePath returns the schema's file, or a path for a new one. That of a .proto file's is beside it.
func (d *Document) SavePath() string {
	if d.IsFile() {
		return d.origin.name
	}
	folder, name := filepath.Split(d.Name())
	if !strings.EqualFold(filepath.Ext(name), ".proto") {
		folder = ""
	}
	return folder + strings.ReplaceAll(strings.TrimSuffix(name, filepath.Ext(name)), ":", "-") + ".yaml"
}

// Save writes the text, as [SaveFile] does, and makes that its file.
func (d *Document) Save(path string, overwrite bool) (where string, err error) {
	if d.origin == nil {
		return "", errors.New("there is no schema to save; drag over some bits to start one")
	}
	if d.IsFile() && path == d.origin.name && !overwrite {
		now, _ := input.ReadFile(path) // SaveFile meets the same error
		overwrite = bytes.Equal(now, d.origin.saved)
	}
	if where, err = SaveFile(path, d.text, overwrite); err == nil {
		if !host.Browser {
			d.origin.read = input.ReadFile
		}
		d.origin.name, d.origin.isFile, d.origin.saved = path, !host.Browser, d.text // earlier revisions keep to the new file
	}
	return where, err
}

// ErrOverwrite is a save that would replace a file which bitlens has not read as it now is.
var ErrOverwrite = errors.New("the file has changes that are not in the window")

// SaveFile writes a file. Unless told to overwrite, it returns [ErrOverwrite] rather than replace other contents.
func SaveFile(path string, data []byte, overwrite bool) (where string, err error) {
	if info, err := os.Stat(path); !overwrite && !host.Browser && err == nil && info.Mode().IsRegular() {
		if now, _ := input.ReadFile(path); !bytes.Equal(now, data) {
			return "", ErrOverwrite
		}
	}
	return host.Save(path, data)
}

// Faults returns what is wrong with the text, each with its place.
func (d *Document) Faults() schema.Errors {
	if list, ok := errors.AsType[schema.Errors](d.Broken); ok || d.Broken == nil {
		return list
	} else if one, ok := errors.AsType[*schema.Error](d.Broken); ok {
		return schema.Errors{one}
	}
	return schema.Errors{{Line: 1, Column: 1, Message: d.Broken.Error()}}
}
