package replication

import (
	"fmt"

	"bitlens/codec/schema"
)

// checkSupported refuses a layout that can be decoded, but that the sender cannot fill from motion.
func checkSupported(s *schema.Schema) error {
	for _, f := range s.Fields {
		var why string
		switch moves := motionColumn(f) != unbound; {
		case f.Opened() && f.Fields != nil:
			why = "is opened"
		case f.Relative != nil && (f.Relative.Last() || f.Relative.FromZero):
			why = "is relative to a last value or to zero"
		case f.List() != nil && f.List().Op == schema.OpUntil:
			why = "repeats until a condition"
		case moves && f.Entity() != nil:
			why = "is marked by an entity key"
		case moves && f.Shape == schema.Computed && f.Holds == schema.Reals:
			why = "is computed"
		case moves && f.Radians:
			why = "is in radians"
		default:
			continue
		}
		return fmt.Errorf("%s %s, which bitlens decodes but does not simulate; to tune on this game, take its motion with decode --format entities and use a plain layout", s.ShortName(f), why)
	}
	return nil
}
