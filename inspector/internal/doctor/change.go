package doctor

import (
	"slices"

	"bitlens/codec/schema"
)

// A change is one mistake, or two, and what undoes it.
type change struct {
	claim    string // completes "it looks as if"
	edits    []schema.Edit
	moreSkip int
	// swap is the Index of a field that changes places with the one before, or 0. No edit can say that.
	swap int
	// size orders changes from the smallest: by their edits, then by how far those go.
	size int
}

const editSize = 100

func (c change) and(d change) change {
	if c.claim == "" {
		return d
	}
	return change{c.claim + ", and " + d.claim, slices.Concat(c.edits, d.edits), c.moreSkip + d.moreSkip, max(c.swap, d.swap), c.size + d.size}
}

// overlaps tells whether two changes set the same thing.
func (c change) overlaps(d change) bool {
	return c.moreSkip != 0 && d.moreSkip != 0 || c.swap != 0 && d.swap != 0 || slices.ContainsFunc(c.edits, func(e schema.Edit) bool {
		return slices.ContainsFunc(d.edits, func(f schema.Edit) bool { return e.Path == f.Path })
	})
}

// includes tells whether c does all that d does.
func (c change) includes(d change) bool {
	return (d.moreSkip == 0 || c.moreSkip == d.moreSkip) && (d.swap == 0 || c.swap == d.swap) &&
		!slices.ContainsFunc(d.edits, func(e schema.Edit) bool { return !slices.Contains(c.edits, e) })
}
