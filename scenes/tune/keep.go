package tune

import (
	"fmt"
	"slices"
	"strings"

	"bitlens/codec/schema"
)

// kept is a set of the things about a field that must not change.
type kept uint8

const (
	keptRange kept = 1 << iota
	keptBits
	keptStep
	keptThreshold
	keptType
	keptDifference
	keptGrid  = keptRange | keptBits | keptStep | keptType
	keptWhole = keptGrid | keptThreshold | keptDifference
)

// keepKeys has relative.bits before bits, which is its end.
var keepKeys = []struct {
	key  string
	kept kept
}{
	{"relative.bits", keptDifference}, {"bits", keptBits}, {"threshold", keptThreshold}, {"type", keptType},
	{"range", keptRange}, {"min", keptRange}, {"max", keptRange}, {"step", keptStep}, {"resolution", keptStep},
}

// readKeep returns what is kept of each field, by Field.Index.
func readKeep(s *schema.Schema, goal Goal) ([]kept, error) {
	all := make([]kept, len(s.Fields))
	for _, name := range goal.Keep {
		if goal.Redesign && slices.Contains(techniqueNames(), name) {
			continue
		}
		group, what, err := findKept(s, name)
		if err != nil {
			return nil, fmt.Errorf("--keep %s: %w (keep a field, or its range, bits, threshold, step, type or relative.bits, as in x.range; or with --redesign one of %s)",
				name, err, strings.Join(techniqueNames(), ", "))
		}
		for _, f := range s.Fields {
			if f.Within(group) {
				all[f.Index] |= what
			}
		}
	}
	return all, nil
}

func findKept(s *schema.Schema, name string) (*schema.Field, kept, error) {
	f, err := s.Find(name)
	if err == nil {
		return f, keptWhole, nil
	}
	for _, k := range keepKeys {
		if name == k.key {
			return s.Root, k.kept, nil
		}
		if field, ok := strings.CutSuffix(name, "."+k.key); ok {
			f, err = s.Find(field)
			return f, k.kept, err
		}
	}
	return nil, 0, err
}
