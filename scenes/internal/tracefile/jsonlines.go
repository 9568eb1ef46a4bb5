package tracefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// each parses the lines that hold an object, one after another.
func (d *document) each(lines []string) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		for _, line := range lines {
			if !strings.Contains(line, "{") {
				continue
			}
			// A line that is too deep counts, so that it is refused by name.
			if err := d.parse([]byte(line)); (err == nil || errors.Is(err, errTooDeep)) && !yield(d) {
				return
			}
		}
	}
}

// surveyJSON looks for an object with motion, and for one with enough numbers
// that --map might find some.
func surveyJSON(head []string, m Mapping) (motion, numbers bool) {
	for d := range newDocument(m).each(head) {
		for _, r := range append(d.records, record{fields: d.fields}) {
			if hasMotion(r.fields) {
				return true, true
			}
			count := 0
			for _, f := range r.fields {
				if isNumber(string(f.text)) && !strings.HasPrefix(f.name, "data.") && !isNumber(f.name) {
					count++
				}
			}
			numbers = numbers || count >= 3 && !d.isPacket
		}
	}
	return false, numbers
}

var jsonKey = regexp.MustCompile(`"(\w+)"\s*:`)

// isJSONDocument reports whether text is motion as a JSON array, or as indented JSON.
func isJSONDocument(head []string) bool {
	start := strings.TrimSpace(strings.Join(head, "\n"))
	if !strings.HasPrefix(start, "[") && !strings.HasPrefix(start, "{") {
		return false
	}
	keys := jsonKey.FindAllStringSubmatch(start[:min(len(start), 4096)], -1)
	return slices.ContainsFunc(keys, func(key []string) bool { return Mapping(nil).isMotion(key[1]) })
}

func hasMotion(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return f.isMotion })
}

func hasRole(fields []field, roles ...string) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return slices.Contains(roles, f.role) })
}

// A jsonReader fills a sheet with a row for each record.
type jsonReader struct {
	sheet
	*document
	// nested says that the entities are the records of list, and not the lines.
	nested     bool
	list       string
	otherLists map[string]bool
	// unknown says that no name means motion.
	unknown bool
	// place counts the rows of the current line.
	place int
}

func readJSONLines(t *text, head []string, m Mapping) (*sheet, error) {
	r := &jsonReader{sheet: sheet{mark: '.'}, document: newDocument(m), otherLists: map[string]bool{}}
	r.findKeyed(head)
	r.chooseList(head)
	var skipped tally
	for line, ok := t.next(); ok; line, ok = t.next() {
		err := r.parse(line)
		switch {
		case err == nil && r.wants():
			if err := r.add(t.number); err != nil {
				return nil, err
			}
		case errors.Is(err, errTooDeep):
			return nil, fmt.Errorf("line %d is nested past the limit of %d levels", t.number, maxDepth)
		case errors.Is(err, io.ErrUnexpectedEOF) && strings.TrimSpace(strings.Join(t.peek(3), "")) == "":
			r.noteUnfinished(t.number)
		case err != nil && !errors.Is(err, errNoObject) && bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")):
			return nil, fmt.Errorf("line %d is not one JSON object (%w); mend the line or delete it", t.number, err)
		case err != nil && !errors.Is(err, errNoObject) || len(bytes.Trim(line, "[], \t")) > 0:
			skipped.add(t.number)
		}
	}
	r.noteSkipped(skipped, "not a record of motion")
	if len(r.otherLists) > 0 {
		r.note("read the records of %q, and left out those of %s", r.list, listNames(slices.Sorted(maps.Keys(r.otherLists))))
	}
	return &r.sheet, nil
}

// findKeyed marks the object whose keys are ids: of those with several members
// that have a position, the one with the most. Lines that are entities have none.
func (r *jsonReader) findKeyed(head []string) {
	members, ids := map[*path]map[string]bool{}, map[string]bool{}
	positionWords := vectors["position"].words
	for d := range r.each(head) {
		for _, f := range d.fields {
			if f.role == "id" && f.parent == r.root {
				ids[string(f.text)] = true
			}
			if found, _ := r.mapping.Meaning(f.name); found.Role != "x" || found.Rank != mappedRank && r.mapping["x"]+r.mapping["position"] != "" {
				continue
			}
			owner := f.parent
			if slices.Contains(positionWords, squeeze(owner.key)) {
				owner = owner.parent
			}
			if owner == r.root {
				return
			}
			for ; owner.parent != nil; owner = owner.parent {
				if members[owner.parent] == nil {
					members[owner.parent] = map[string]bool{}
				}
				members[owner.parent][owner.key] = true
			}
		}
	}
	if len(members) == 0 || len(ids) > 1 {
		return
	}
	keyed := slices.MaxFunc(slices.Collect(maps.Keys(members)), func(a, b *path) int {
		return cmp.Or(len(members[a])-len(members[b]), cmp.Compare(a.name, b.name))
	})
	if keyed.keyed = len(members[keyed]) > 1 && (keyed != r.root || len(ids) == 0); keyed.keyed {
		r.shape = shape{}
		maps.DeleteFunc(keyed.children, func(key string, _ *path) bool { return members[keyed][key] })
	}
}

// chooseList takes the list that has the most records with motion.
func (r *jsonReader) chooseList(head []string) {
	counts := map[string]int{}
	r.unknown = true
	for d := range r.each(head) {
		r.unknown = r.unknown && !hasMotion(d.fields)
		for _, record := range d.records {
			if hasMotion(record.fields) {
				counts[record.list.name]++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if !r.nested || counts[name] > counts[r.list] {
			r.list, r.nested, r.unknown = name, true, false
		}
	}
}

func (r *jsonReader) isListed(record record) bool { return r.nested && record.list.name == r.list }

// wants tells the lines of the trace from other JSON in the same log.
func (r *jsonReader) wants() bool {
	switch {
	case r.isPacket || r.unknown || len(r.removed) > 0:
		return true
	case r.nested:
		return slices.ContainsFunc(r.records, r.isListed)
	}
	return hasMotion(r.fields) || hasRole(r.fields, "id") && hasRole(r.fields, "time", "frame")
}

func (r *jsonReader) add(line int32) error {
	r.place = 0
	for _, record := range r.records {
		if r.isListed(record) || r.unknown { // gather all names, for the error that asks for --map
			if err := r.addRecord(record.fields, line); err != nil {
				return err
			}
		} else if hasMotion(record.fields) {
			r.leaveOut(record.list)
		}
	}
	for _, f := range r.fields {
		if r.nested && f.role == "x" && f.parent != r.root && !r.isPacket {
			r.leaveOut(f.parent)
		}
	}
	if r.place == 0 && (r.isPacket || r.unknown || !r.nested && (len(r.removed) == 0 || hasMotion(r.fields))) {
		if err := r.addRecord(nil, line); err != nil {
			return err
		}
	}
	for _, id := range r.removed {
		r.removals = append(r.removals, removal{r.rows, string(id)})
		if err := r.addRecord(nil, line); err != nil {
			return err
		}
	}
	return nil
}

func (r *jsonReader) leaveOut(p *path) {
	if len(r.otherLists) < maxColumns {
		r.otherLists[p.name] = true
	}
}

// addRecord gives a record the fields of its line too, under a path that makes
// them yield to its own.
func (r *jsonReader) addRecord(record []field, line int32) error {
	row, err := r.addRow(line)
	if r.place > 0 {
		r.places.Set(row, float64(r.place))
	}
	r.place++
	prefix := ""
	if r.nested {
		prefix = "line."
	}
	if r.isPacket {
		if r.packets == nil {
			named := func(i int) *column { return &column{name: envelopeKeys[i], mark: '.'} }
			r.packets = &envelope{n: named(0), time: named(1), src: named(2), dst: named(3), failure: named(4)}
		}
		for i, c := range r.packets.columns() {
			c.set(row, r.envelope[i])
		}
	}
	return cmp.Or(err, r.setFields(row, prefix, r.fields, line), r.setFields(row, "", record, line))
}

func (r *jsonReader) setFields(row int, prefix string, fields []field, line int32) (err error) {
	for _, f := range fields {
		if f.column == nil {
			if f.column, err = r.column(prefix+f.name, line); err != nil {
				return err
			}
		}
		f.column.set(row, f.text)
	}
	return nil
}
