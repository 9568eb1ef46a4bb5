package tracefile

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxDepth bounds the nesting of a JSON line.
const maxDepth = 32

// A field is one value of a JSON line, named by its dotted path.
type field struct{ name, text string }

// A document is a JSON line, flattened.
type document struct {
	fields []field
	// lists holds the records of each array of objects, by path.
	lists map[string][][]field
	// removed holds the ids in an array of that name.
	removed []string
	// packet holds what decode prints around the values, and is otherwise nil.
	packet  map[string]string
	tooDeep bool
}

// parseDocument reads the object on a line, after any words of the logger's.
// It returns nil and no error for a line without one.
func parseDocument(line string) (*document, error) {
	start := strings.IndexByte(line, '{')
	if start < 0 || !strings.HasPrefix(strings.TrimSpace(line[start+1:]), `"`) {
		return nil, nil
	}
	line = line[:start] + keepBytes(line[start:])
	decoder := json.NewDecoder(strings.NewReader(line[start:]))
	decoder.UseNumber()
	var object map[string]any
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	if rest := strings.TrimLeft(line[start+int(decoder.InputOffset()):], ", \t"); strings.HasPrefix(rest, "{") {
		return nil, errTwoObjects
	}
	d := &document{}
	values, hasValues := object["values"].(map[string]any)
	if object["n"] != nil && (hasValues || object["hex"] != nil) {
		d.packet = map[string]string{}
		for _, key := range []string{"n", "time", "src", "dst"} {
			d.packet[key] = scalar(object[key])
		}
		if object["error"] != nil {
			d.packet["error"] = "failed"
		}
		object = values
	}
	d.fields = d.flatten(nil, "", object, 0)
	return d, nil
}

// keepBytes makes each byte that is not UTF-8 the character of its number. The
// JSON decoder would make them all one character, and so merge ids.
func keepBytes(object string) string {
	if utf8.ValidString(object) {
		return object
	}
	var kept []rune
	for i, r := range object {
		if !strings.HasPrefix(object[i:], string(r)) {
			r = rune(object[i])
		}
		kept = append(kept, r)
	}
	return string(kept)
}

var errTwoObjects = errors.New("a second object follows the first")

func scalar(value any) string {
	switch v := value.(type) {
	case json.Number:
		return string(v)
	case string:
		return strings.TrimSpace(v)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

func (d *document) flatten(fields []field, prefix string, object map[string]any, depth int) []field {
	if depth > maxDepth {
		d.tooDeep = true
		return fields
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		name := prefix + strings.ToLower(strings.TrimSpace(key))
		switch v := object[key].(type) {
		case map[string]any:
			fields = d.flatten(fields, name+".", v, depth+1)
		case []any:
			fields = d.flattenArray(fields, name, v, depth+1)
		default:
			fields = append(fields, field{name, scalar(v)})
		}
	}
	return fields
}

func (d *document) flattenArray(fields []field, name string, items []any, depth int) []field {
	removals := name == "removed" || strings.HasSuffix(name, ".removed")
	for i, item := range items {
		record, isRecord := item.(map[string]any)
		switch {
		case removals && isRecord:
			d.removed = append(d.removed, scalar(record["id"]))
		case removals:
			d.removed = append(d.removed, scalar(item))
		case isRecord:
			if d.lists == nil {
				d.lists = map[string][][]field{}
			}
			flat := d.flatten(nil, "", record, depth)
			d.lists[name] = append(d.lists[name], flat)
		case len(items) >= 2 && len(items) <= len(axisNames):
			fields = append(fields, field{name + "." + axisNames[i], scalar(item)})
		}
	}
	return fields
}
