package simulate

import (
	"maps"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/describe"
	"bitlens/scenes/replication"
)

// Alike joins the findings of each kind into one, with a line of its Message
// for each field, so that one click mends every axis.
func Alike(findings []replication.Finding) (joined []replication.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(joined, func(g replication.Finding) bool { return g.Kind == f.Kind })
		if i < 0 || !maps.Equal(f.Settings, joined[i].Settings) || slices.ContainsFunc(f.Set, isAddition) {
			joined = append(joined, f)
			continue
		}
		joined[i].Field += ", " + f.Field
		joined[i].Message += "\n" + f.Message
		joined[i].Set = slices.Concat(joined[i].Set, f.Set)
	}
	return joined
}

// isAddition tells an edit that adds a field. Two such fixes may each want the same mask bit.
func isAddition(e schema.Edit) bool { return strings.HasSuffix(e.Path, "fields.add") }

// FixText returns the flags that apply a finding's fix, or "" if it has none.
func FixText(f replication.Finding) string {
	return strings.Join(describe.Flags(f.Set, f.Settings), " ")
}
