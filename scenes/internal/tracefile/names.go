package tracefile

import (
	"regexp"
	"slices"
	"strings"
)

// A word is a part of a name, and where it lies in it.
type word struct {
	text       string
	start, end int
}

var wordPattern = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\pN+`)

// words cuts a name at punctuation, at capitals and round digits.
func words(name string) []word {
	var found []word
	for _, span := range wordPattern.FindAllStringIndex(name, -1) {
		found = append(found, word{name[span[0]:span[1]], span[0], span[1]})
	}
	return found
}

// cutUnit splits "x (m)" into "x " and "m", and "pos [m].x" into "pos .x" and "m".
func cutUnit(name string) (bare, unit string) {
	open, shut := strings.IndexAny(name, "(["), strings.LastIndexAny(name, ")]")
	if open <= 0 || shut < open {
		return name, ""
	}
	return name[:open] + name[shut+1:], name[open+1 : shut]
}

var (
	angleUnit   = regexp.MustCompile(`(?i)(deg|rad)(?:s|rees|ians)?\PL*$`)
	eulerVector = regexp.MustCompile(`^(?:local|world|global)?(?:rot|rotation|euler|eulerangles|angles?|orientation|r)(deg|rad)?(?:rees|ians)?([xyz])$`)
	yawNames    = []string{"angle", "rotation", "rot", "facing", "orientation", "theta"}
)

// angleOf reads a name as an angle: see Column.Angle. Its unit is deg, rad or empty.
func angleOf(name string) (angle, unit string) {
	if strings.Contains(name, "°") {
		unit = "deg"
	}
	if at := angleUnit.FindStringSubmatchIndex(name); at != nil {
		name, unit = name[:at[0]], strings.ToLower(name[at[2]:at[3]])
	}
	for nested := true; nested; _, name, nested = strings.Cut(name, ".") {
		bare, _ := cutUnit(name)
		switch bare = squeeze(bare); {
		case bare == "heading", bare == "yaw", bare == "pitch", bare == "roll":
			return bare, unit
		case slices.Contains(yawNames, bare):
			return "yaw", unit
		case eulerVector.MatchString(bare):
			match := eulerVector.FindStringSubmatch(bare)
			if unit == "" {
				unit = match[1]
			}
			return match[2], unit
		}
	}
	return "", ""
}
