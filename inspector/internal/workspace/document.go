package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/host"
	"bitlens/inspector/internal/input"
)

// A Document is the schema being worked on, with its undo history. The text is
// the document: every change makes a new text, and a new Schema from it.
type Document struct {
	revision
	// Broken says why the file on disk is not in use, while it is not.
	Broken error

	undo, redo []revision
	dragging   bool // edits now join the last undo step
}

type revision struct {
	// Schema is nil when a capture is read without one.
	Schema *schema.Schema
	origin *origin
	edits  []schema.Edit // since it was opened, the last of each path, for links
}

// origin is where a schema came from. Its revisions share it.
type origin struct {
	name   string
	isFile bool
	saved  []byte // the text as it was loaded or last saved
	seen   []byte // the file as it was last read, valid or not
}

const maxUndo = 500

// ErrOverwrite is a save that would replace a file which bitlens has not read as it now is.
var ErrOverwrite = errors.New("the file has changes that are not in the window")

// Name returns the preset or the path that the schema came from, or "".
func (d *Document) Name() string {
	if d.origin == nil {
		return ""
	}
	return d.origin.name
}

// IsFile tells whether the schema has a file of its own.
func (d *Document) IsFile() bool { return d.origin != nil && d.origin.isFile }

// Unsaved tells whether the schema differs from where it came from.
func (d *Document) Unsaved() bool {
	return d.Schema != nil && !bytes.Equal(d.Schema.Text(), d.origin.saved)
}

// Abandoned returns the name of a file that was left with unsaved changes when
// another schema was opened, or "". Undo still leads back to them.
func (d *Document) Abandoned() string {
	seen := map[*origin]bool{d.origin: true, nil: true}
	for _, r := range slices.Backward(d.undo) {
		if !seen[r.origin] && r.origin.isFile && !bytes.Equal(r.Schema.Text(), r.origin.saved) {
			return r.origin.name
		}
		seen[r.origin] = true
	}
	return ""
}

// open loads a preset or a file. A broken file is adopted all the same, with
// the schema in use kept running, so that it loads once it is mended.
func (d *Document) open(name string) error {
	text, isFile, err := input.SchemaText(name)
	if err != nil {
		return err
	}
	s, err := schema.Parse(name, text)
	if err != nil && isFile && d.Schema != nil {
		d.push(revision{Schema: d.Schema, origin: &origin{name: name, isFile: true, saved: d.Schema.Text(), seen: text}})
		d.Broken = err
	} else if err == nil {
		d.push(revision{Schema: s, origin: &origin{name: name, isFile: isFile, saved: text, seen: text}})
	}
	return err
}

// openText loads a schema that has no file.
func (d *Document) openText(name string, text []byte) error { return d.openEdited(name, text, nil) }

// openEdited also applies settings, which then count as saved.
func (d *Document) openEdited(name string, text []byte, sets []string) error {
	edits, err := input.Edits(sets)
	if err != nil {
		return err
	}
	s, err := schema.Parse(name, text)
	if err != nil {
		return err
	}
	if s, err = s.Apply(edits...); err == nil {
		d.push(revision{s, &origin{name: name, saved: s.Text()}, edits})
	}
	return err
}

// note records the edits that led to the current revision.
func (d *Document) note(edits []schema.Edit) {
	d.edits = append(slices.DeleteFunc(slices.Clone(d.edits), func(old schema.Edit) bool {
		return slices.ContainsFunc(edits, func(e schema.Edit) bool { return e.Path == old.Path })
	}), edits...)
}

func (d *Document) push(next revision) {
	if !d.dragging && (d.origin != nil || next.origin != nil) {
		d.undo = append(d.undo[max(0, len(d.undo)-maxUndo):], d.revision)
	}
	if next.origin != d.origin {
		d.Broken = nil
	}
	d.revision, d.redo = next, nil
}

// replace makes an edited schema the current one. While a drag goes on, all of it is one undo step.
func (d *Document) replace(s *schema.Schema, drag bool) {
	if bytes.Equal(s.Text(), d.Schema.Text()) {
		return
	}
	d.dragging = d.dragging && drag
	d.push(revision{s, d.origin, d.edits})
	d.dragging = drag
}

func (d *Document) travel(from, to *[]revision) {
	if n := len(*from); n > 0 {
		*to = append(*to, d.revision)
		if (*from)[n-1].origin != d.origin {
			d.Broken = nil
		}
		d.revision, *from, d.dragging = (*from)[n-1], (*from)[:n-1], false
	}
}

// reload takes in an outside edit of the file, and tells whether there was one.
func (d *Document) reload() bool {
	if !d.IsFile() {
		return false
	}
	text, err := input.ReadFile(d.origin.name)
	if err != nil || bytes.Equal(text, d.origin.seen) { // an editor may be halfway through replacing it
		return false
	}
	d.origin.seen = text
	s, err := schema.Parse(d.origin.name, text)
	if d.Broken = err; err == nil {
		d.replace(s, false)
		d.origin.saved = text
	}
	return true
}

// SavePath returns the schema's file, or a name for a new one.
func (d *Document) SavePath() string {
	if d.IsFile() {
		return d.origin.name
	}
	name := filepath.Base(d.Name())
	return name[:len(name)-len(filepath.Ext(name))] + ".yaml"
}

func (d *Document) save(path string, overwrite bool) (where string, err error) {
	text := d.Schema.Text()
	var known []byte
	if d.IsFile() && path == d.origin.name && d.Broken == nil {
		known = d.origin.saved
	}
	if where, err = saveOver(path, text, known, overwrite); err != nil {
		return "", err
	}
	// Earlier revisions share the origin, so undo keeps to the new file.
	*d.origin = origin{name: path, isFile: !host.Browser, saved: text, seen: text}
	d.Broken = nil
	return where, nil
}

// saveOver saves a file, unless that would replace other contents than the known ones.
func saveOver(path string, data, known []byte, overwrite bool) (where string, err error) {
	if info, err := os.Stat(path); !overwrite && !host.Browser && err == nil && info.Mode().IsRegular() {
		if now, err := input.ReadFile(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(now, data) && (known == nil || !bytes.Equal(now, known)) {
			return "", ErrOverwrite
		}
	}
	return host.Save(path, data)
}
