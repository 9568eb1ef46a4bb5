package tracefile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// hasJSONRecords looks for an object with motion, or with enough numbers that
// --map might find some.
func hasJSONRecords(head []string, m Mapping) bool {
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

var jsonKey = regexp.MustCompile(`"(\w+)"\s*:`)

// isJSONDocument reports whether text is motion as a JSON array, or as indented JSON.
func isJSONDocument(text string) bool {
	start := strings.TrimSpace(text[:min(len(text), 4096)])
	if !strings.HasPrefix(start, "[") && !strings.HasPrefix(start, "{") {
		return false
	}
	return slices.ContainsFunc(jsonKey.FindAllStringSubmatch(start, -1), func(key []string) bool { return Mapping(nil).isMotion(key[1]) })
}

// A jsonReader fills a sheet with a row for each record.
type jsonReader struct {
	sheet
	mapping Mapping
	byName  map[string]*column
	// roles caches what names mean.
	roles map[string]string
	// list is the path of the array whose records are the entities.
	list       string
	otherLists map[string]bool
	// unknown says that no name means motion.
	unknown bool
}

func readJSONLines(text string, m Mapping) (*sheet, error) {
	r := &jsonReader{mapping: m, byName: map[string]*column{}, roles: map[string]string{}, otherLists: map[string]bool{}}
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

func (r *jsonReader) hasRole(fields []field, roles ...string) bool {
	return slices.ContainsFunc(fields, func(f field) bool {
		role, known := r.roles[f.name]
		if !known {
			if found, ok := r.mapping.headerRole(f.name); ok {
				role = found.Role
			}
			if len(r.roles) < maxColumns {
				r.roles[f.name] = role
			}
		}
		return slices.Contains(roles, role)
	})
}

func (r *jsonReader) hasMotion(fields []field) bool { return r.hasRole(fields, motionRoles...) }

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
	return r.hasMotion(d.fields) || r.hasRole(d.fields, "id") && r.hasRole(d.fields, "time", "frame")
}

func (r *jsonReader) add(d *document, line int32) error {
	records := d.lists[r.list]
	for _, name := range slices.Sorted(maps.Keys(d.lists)) {
		others := d.lists[name]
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
