package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/internal/yamldoc"
)

// An Edit sets one key of a schema. Its Path is a field and a key, as in x.bits
// or entities.x.relative.bits, or a top-level key alone. Its Value is YAML on
// one line; an empty one removes the key. The path fields.add appends a field,
// and GROUP.fields.add appends one to a group. FIELD.before inserts one,
// FIELD.remove takes one out, and FIELD.comment writes above one.
type Edit struct {
	Path, Value string
}

// ParseEdit reads an Edit written as x.bits=10.
func ParseEdit(text string) (Edit, error) {
	path, value, ok := strings.Cut(text, "=")
	if !ok || strings.TrimSpace(path) == "" {
		return Edit{}, fmt.Errorf("%q is not a setting; write FIELD.KEY=VALUE, as in x.bits=10", text)
	}
	return Edit{strings.TrimSpace(path), strings.TrimSpace(value)}, nil
}

// String returns the form that ParseEdit reads.
func (e Edit) String() string { return e.Path + "=" + e.Value }

// Set returns the Edit that gives a number to one of a field's keys.
func (s *Schema) Set(f *Field, key string, value float64) Edit {
	return Edit{s.ShortName(f) + "." + key, formatNumber(value)}
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Apply returns the schema with the edits made in its text. The comments and
// all other lines stay as they are. Only the result of them all need be valid,
// and that of each which inserts or removes a field.
func (s *Schema) Apply(edits ...Edit) (*Schema, error) {
	if len(edits) == 0 {
		return s, nil
	}
	// The edits after one that moves fields must find them where they then are.
	moves := func(e Edit) bool { return strings.HasSuffix(e.Path, ".before") || strings.HasSuffix(e.Path, ".remove") }
	if next := slices.IndexFunc(edits, moves) + 1; next > 0 && next < len(edits) {
		moved, err := s.Apply(edits[:next]...)
		if err != nil {
			return nil, err
		}
		return moved.Apply(edits[next:]...)
	}
	doc := new(s.doc)
	var made []string
	for _, edit := range edits {
		if err := s.apply(doc, edit); err != nil {
			return nil, fmt.Errorf("setting %s: %w", edit, err)
		}
		made = append(made, edit.String())
	}
	raw, err := doc.Bytes()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	edited, err := (&library{read: s.read}).compile(s.file, raw, *doc)
	if err != nil {
		return nil, fmt.Errorf("setting %s: %w", strings.Join(made, ", "), err)
	}
	return edited, nil
}

func (s *Schema) apply(doc *yamldoc.Document, edit Edit) error {
	if strings.ContainsAny(edit.Value, "\r\n") {
		return errors.New("a value must be on one line")
	}
	if edit.Path == "fields.add" {
		return doc.AppendField(nil, edit.Value)
	}
	if name, ok := strings.CutSuffix(edit.Path, ".fields.add"); ok {
		route, err := s.route(name)
		if err != nil {
			return err
		}
		return doc.AppendField(route, edit.Value)
	}
	dot := strings.LastIndex(edit.Path, ".")
	key := edit.Path[dot+1:]
	if key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") != "" {
		return fmt.Errorf("%q is not a key; write FIELD.KEY=VALUE, as in x.bits=10", key)
	}
	if dot < 0 {
		return s.setTop(doc, key, edit.Value)
	}
	name, inRelative := strings.CutSuffix(edit.Path[:dot], ".relative")
	route, err := s.route(name)
	if err != nil {
		return err
	}
	switch {
	case inRelative:
		return doc.Set(append(route, "relative"), key, edit.Value)
	case key == "before":
		return doc.InsertBefore(route, edit.Value)
	case key == "comment":
		return doc.Comment(route, edit.Value)
	case key == "remove" && edit.Value == "true":
		return doc.Remove(route)
	case key == "remove":
		return fmt.Errorf("write %s=true", edit.Path)
	}
	if err := doc.Set(route, key, edit.Value); err != nil || edit.Value == "" {
		return err
	}
	return displace(doc, route, key)
}

// setTop sets a top-level key, or a variable.
func (s *Schema) setTop(doc *yamldoc.Document, key, value string) error {
	if slices.Contains(topKeys, key) {
		return doc.Set(nil, key, value)
	}
	if s.variable(key) == nil {
		return fmt.Errorf("there is no top-level key %q%s (a field's key is FIELD.KEY, as in x.bits)", key, suggest(key, topKeys))
	}
	if _, err := doc.Mapping([]string{"variables"}); err != nil {
		return doc.Set(nil, "variables", "{"+key+": "+value+"}")
	}
	return doc.Set([]string{"variables"}, key, value)
}

// route returns the keys and indexes that lead to a field's text.
func (s *Schema) route(name string) ([]string, error) {
	f, err := s.Find(name)
	if err != nil {
		return nil, err
	}
	if route, ok := s.Root.node.RouteTo(f.node); ok {
		return route, nil
	}
	return nil, fmt.Errorf("%s belongs to an imported type; copy that under types to change it", f.Path)
}

// displace removes the keys that say the same thing as a new one in another
// way, and keeps the other bound when a range becomes min and max.
func displace(d *yamldoc.Document, route []string, key string) error {
	field, err := d.Mapping(route)
	if err != nil {
		return err
	}
	k := &keys{node: field}
	t := descriptors[k.text("type")]
	var stale []string
	switch key {
	case "type":
		if t != nil {
			for _, p := range field.Pairs {
				if !slices.Contains(t.keys, p.Key.Text) && !slices.Contains(fieldKeys, p.Key.Text) {
					stale = append(stale, p.Key.Text)
				}
			}
		}
	case "range":
		stale = []string{"min", "max"}
	case "min", "max":
		if stale = []string{"range"}; k.has("range") {
			other, bound := "max", k.number("range")
			if key == "max" {
				other, bound = "min", -bound
			}
			err = d.Set(route, other, formatNumber(bound))
		}
	case "bits":
		if stale = []string{"resolution", "varint", "steps"}; t == nil || !slices.Contains(t.keys, "range") {
			stale = append(stale, "min", "max")
		}
	case "steps":
		stale = []string{"bits", "dialect"}
	case "resolution", "varint":
		stale = []string{"bits", "exact_zero", "divisor"}
	}
	for _, key := range stale {
		if err == nil && k.has(key) {
			err = d.Set(route, key, "")
		}
	}
	return err
}
