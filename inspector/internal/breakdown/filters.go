package breakdown

import (
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

// equals is the filter for packets that have an entry's value.
func equals(m *flow.Message, i int) string {
	e := &m.Values.Entries[i]
	name := filterName(m.Schema, e.Field)
	if name == "" {
		return ""
	} else if label := e.Field.Label(e.Code); label != "" {
		return fmt.Sprintf("%s == %q", name, label)
	}
	return fmt.Sprintf("%s == %s", name, m.Values.AppendValue(nil, e))
}

// presence is the filter for packets that have a field, since nothing equals one that is absent.
func presence(s *schema.Schema, f *schema.Field) string {
	if name := filterName(s, f); name != "" {
		return name + " == " + name
	}
	return ""
}

// filterName is as much of the end of a field's path as a filter takes, which
// stops short of a case's number. It is empty if the filter takes none.
func filterName(s *schema.Schema, f *schema.Field) string {
	name := f.Name
	if f.Node == nil {
		name = s.ShortName(f)
	}
	for more := true; more; _, name, more = strings.Cut(name, ".") {
		if slices.Contains([]string{"n", "time", "len", "src", "dst", "transport"}, name) {
			return "values." + name
		} else if _, err := schema.NewFilter(s, name); err == nil {
			return name
		}
	}
	return ""
}
