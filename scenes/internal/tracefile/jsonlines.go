package tracefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// hasJSONRecords looks for an object with motion, or with enough numbers that
// --map might find some.
func hasJSONRecords(head []string, m mapping) bool {
	for _, line := range head {
		d, _ := parseDocument(line)
		if d == nil {
			continue
		}
		for _, record := range append(slices.Concat(slices.Collect(maps.Values(d.lists))...), d.fields) {
			numbers := 0
			for _, f := range record {
				if m.isMotion(f.name) {
					return true
				}
				if isNumber(f.text) && !strings.HasPrefix(f.name, "data.") && !isNumber(f.name) {
					numbers++
				}
			}
			if numbers >= 3 && d.packet == nil {
				return true
			}
		}
	}
	return false
}

// A jsonReader fills a sheet with a row for each record.
type jsonReader struct {
	sheet
	mapping mapping
	byName  map[string]*column
	// moves caches which names are motion.
	moves map[string]bool
	// list is the path of the array whose records are the entities.
	list       string
	otherLists map[string]bool
	// unknown says that no name means motion.
	unknown bool
}

func readJSONLines(text string, m mapping) (*sheet, error) {
	r := &jsonReader{mapping: m, byName: map[string]*column{}, moves: map[string]bool{}, otherLists: map[string]bool{}}
	r.chooseList(preamble(text))
	var skipped tally
	last := int32(strings.Count(strings.TrimSpace(text), "\n") + 1)
	for number, line := range lines(text) {
		d, err := parseDocument(line)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) && number >= last:
			r.note("skipped line %d: the file ends in the middle of it", number)
		case err != nil && strings.HasPrefix(strings.TrimSpace(line), "{"):
			return nil, fmt.Errorf("line %d is not one JSON object (%w); mend the line or delete it", number, err)
		case d != nil && d.tooDeep:
			return nil, fmt.Errorf("line %d is nested past the limit of %d levels", number, maxDepth)
		case d != nil && r.wants(d):
			if err := r.add(d, number); err != nil {
				return nil, err
			}
		case strings.Trim(line, "[], \t") != "":
			skipped.add(number)
		}
	}
	r.noteSkipped(skipped, "not a record of motion")
	if len(r.otherLists) > 0 {
		r.note("read the records of %q, and left out those of %s", r.list, listNames(slices.Sorted(maps.Keys(r.otherLists))))
	}
	return &r.sheet, nil
}

func (r *jsonReader) hasMotion(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool {
		moves, known := r.moves[f.name]
		if !known {
			moves = r.mapping.isMotion(f.name)
			if len(r.moves) < maxColumns {
				r.moves[f.name] = moves
			}
		}
		return moves
	})
}

// chooseList takes the array that has the most records with motion.
func (r *jsonReader) chooseList(head []string) {
	counts := map[string]int{}
	for _, line := range head {
		d, _ := parseDocument(line)
		if d == nil {
			continue
		}
		if r.hasMotion(d.fields) {
			counts[""]++
		}
		for name, records := range d.lists {
			for _, record := range records {
				if r.hasMotion(record) {
					counts[name]++
				}
			}
		}
	}
	r.unknown = len(counts) == 0
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > counts[r.list] || r.list == "" {
			r.list = name
		}
	}
	r.nested = r.list != ""
}

// wants tells the lines of the trace from other JSON in the same log.
func (r *jsonReader) wants(d *document) bool {
	switch {
	case d.packet != nil || r.unknown || len(d.removed) > 0:
		return true
	case r.nested:
		return len(d.lists[r.list]) > 0
	}
	return r.hasMotion(d.fields) || slices.Contains(d.fields, field{"removed", "true"})
}

func (r *jsonReader) add(d *document, line int32) error {
	records := d.lists[r.list]
	for name, others := range d.lists {
		if r.unknown { // gather the names, for the error that asks for --map
			records = append(records, others...)
		} else if name != r.list && slices.ContainsFunc(others, r.hasMotion) && len(r.otherLists) < maxColumns {
			r.otherLists[name] = true
		}
	}
	if len(records) == 0 && (d.packet != nil || r.unknown || !r.nested && (len(d.removed) == 0 || r.hasMotion(d.fields))) {
		records = [][]field{nil}
	}
	for _, record := range records {
		if err := r.addRecord(d, record, line); err != nil {
			return err
		}
	}
	for _, id := range d.removed {
		r.removals = append(r.removals, removal{len(r.lines), id})
		if err := r.addRecord(d, nil, line); err != nil {
			return err
		}
	}
	return nil
}

// addRecord gives a record the fields of its line too, under a path that makes
// them yield to its own.
func (r *jsonReader) addRecord(d *document, record []field, line int32) error {
	row := len(r.lines)
	r.lines = append(r.lines, line)
	prefix := ""
	if r.nested {
		prefix = "line."
	}
	for i, f := range slices.Concat(d.fields, record) {
		if i < len(d.fields) {
			f.name = prefix + f.name
		}
		c := r.byName[f.name]
		if c == nil {
			c = &column{name: f.name}
			r.byName[f.name], r.columns = c, append(r.columns, c)
		}
		if err := r.checkSize(line); err != nil {
			return err
		}
		c.set(row, f.text)
	}
	if d.packet != nil {
		if r.packets == nil {
			r.packets = &envelope{&column{name: "n"}, &column{name: "time"}, &column{name: "src"}, &column{name: "dst"}, &column{name: "error"}}
		}
		for _, c := range r.packets.columns() {
			c.set(row, d.packet[c.name])
		}
	}
	return r.checkSize(line)
}
