package tracefile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A pair is one key=value of a log line.
type pair struct{ key, value string }

// splitPairs returns a line's pairs, and the logger's words before them. Unlike
// logfmt it keeps a vector in brackets whole, allows commas between pairs, and
// reads Unreal's pos=X=1 Y=2 as pos.X and pos.Y. A line with no = may have "x: 1".
func splitPairs(pairs []pair, line string) (_ []pair, prefix string) {
	if !strings.Contains(line, "=") && strings.Count(line, ": ") > 1 {
		line = colonPair.ReplaceAllString(line, "$1=$2")
	}
	outer := ""
	for rest := line; ; {
		before, after, found := strings.Cut(rest, "=")
		if !found {
			return pairs, prefix
		}
		before = strings.TrimRight(before, " ")
		start := strings.LastIndexAny(before, " \t,;:|([{") + 1
		if len(rest) == len(line) {
			prefix = before[:start]
		}
		key := before[start:]
		if len(key) > 1 {
			outer = ""
		}
		if inner := strings.TrimLeft(after, "({"); len(inner) > 1 && inner[1] == '=' {
			outer, rest = key+".", inner
			continue
		}
		var value string
		if value, rest = cutValue(after); key != "" {
			pairs = append(pairs, pair{outer + key, value})
		}
	}
}

func cutValue(text string) (value, rest string) {
	if spaced := strings.TrimLeft(text, " "); spaced != "" && strings.ContainsAny(spaced[:1], `-0123456789(["`) {
		text = spaced
	}
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		value, rest, _ = unquote(quoted)
		return value, rest
	}
	end := cellEnd(text, ' ')
	if next := strings.IndexByte(text[:end], '='); next >= 0 && components(text[:end]) == nil { // x=1,y=2
		if gap := strings.LastIndexAny(text[:next], ",;|&"); gap >= 0 {
			end = gap
		}
	}
	value = strings.TrimRight(text[:end], ",;|")
	if !strings.ContainsAny(value, "([{") {
		value = strings.TrimRight(value, ")]}")
	}
	return value, text[end:]
}

var (
	// stamp finds a logger's time: a time of day with any date, or a number that opens the line or fills brackets.
	stamp = regexp.MustCompile(`(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|^\s*\d+[.,]\d+|\[\s*\d+(?:[.,]\d+)?s?\s*\]`)
	// unrealStamp is 2024.01.31-12.30.05:250.
	unrealStamp = regexp.MustCompile(`^\[(\d{4})\.(\d\d)\.(\d\d)-(\d\d)\.(\d\d)\.(\d\d):(\d{3})\]\[ *\d+\]`)
	colonPair   = regexp.MustCompile(`(\pL[\w.]*): +([^\s:,]+(?:[, ]|$))`)
	hexBytes    = regexp.MustCompile(`(?:\b[[:xdigit:]]{2} ){4}|\b[[:xdigit:]]{12}`)
)

// A pairReader fills a sheet with a row for each line whose pairs hold motion.
type pairReader struct {
	sheet
	roles roleCache
	pairs []pair
}

func (r *pairReader) count(roles []string) (n int) {
	for _, p := range r.pairs {
		if slices.Contains(roles, r.roles.of(p.key)) {
			if n++; components(p.value) != nil {
				n++
			}
		}
	}
	return n
}

// hasPairs looks for lines with a position, other than notes beside pasted packets.
func hasPairs(head []string, m Mapping) bool {
	r, lines := pairReader{roles: newRoleCache(m)}, 0
	for _, line := range head {
		var prefix string
		if r.pairs, prefix = splitPairs(r.pairs[:0], line); r.count(axisNames) >= 2 && !hexBytes.MatchString(prefix) {
			if lines++; lines == 2 {
				return true
			}
		}
	}
	return false
}

func readPairs(t *text, m Mapping) (*sheet, error) {
	r := &pairReader{roles: newRoleCache(m)}
	var skipped tally
	for line, ok := t.next(); ok; line, ok = t.next() {
		var prefix string
		before := len(r.pairs)
		r.pairs, prefix = splitPairs(r.pairs[:0], string(line))
		switch {
		case t.unended() && len(r.pairs) > 0 && (len(r.pairs) < before || hasOpenBracket(string(line))):
			r.noteUnfinished(t.number)
		case r.count(MotionRoles) > 0 || r.count([]string{"id", "removed"}) > 1 && r.count([]string{"removed"}) > 0:
			if err := r.add(prefix, t); err != nil {
				return nil, err
			}
		case len(bytes.TrimSpace(line)) > 0:
			skipped.add(t.number)
		}
	}
	r.noteSkipped(skipped, "not a record of motion")
	return &r.sheet, nil
}

// Names for the parts of a logger's prefix. As paths, they yield to any pair of the same meaning.
const stampColumn, labelColumn = "log.time", "log.label"

func (r *pairReader) add(prefix string, t *text) error {
	last := r.pairs[len(r.pairs)-1]
	c, err := r.column(strings.ToLower(last.key), t.number)
	if err != nil || !r.endsWith(c, last.value, t) {
		return err
	}
	row, err := r.addRow(t.number)
	if err != nil {
		return err
	}
	pairs := r.pairs
	prefix = unrealStamp.ReplaceAllString(prefix, "$1-$2-$3 $4:$5:$6.$7")
	if at := stamp.FindStringIndex(prefix); at != nil && r.count([]string{"time", "frame"}) == 0 {
		pairs = append(pairs, pair{stampColumn, strings.Trim(prefix[at[0]:at[1]], "[ s]")})
		prefix = prefix[at[1]:]
	}
	if label := strings.Trim(prefix, " \t[]:|-"); label != "" {
		pairs = append(pairs, pair{labelColumn, label})
	}
	for _, p := range pairs {
		if c, err = r.column(strings.ToLower(p.key), t.number); err != nil {
			return err
		}
		if c.has(row) && r.roles.of(p.key) != "" {
			return fmt.Errorf("line %d has %s twice; log one entity a line", t.number, p.key)
		}
		c.set(row, []byte(p.value))
	}
	return nil
}
