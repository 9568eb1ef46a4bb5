package tracefile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A Meaning is what a column's name suggests. Of the columns that suggest a
// role, the one of lowest rank takes it.
type Meaning struct {
	// Role is time, frame, id, removed, or a motion role such as x, vx or qw.
	Role string
	Rank int
}

const mappedRank = -1

// vectors gives, for each quantity with axes, the prefix of its roles and the
// words that logs use for it.
var vectors = map[string]struct {
	prefix string
	words  []string
}{
	"position": {"", []string{"position", "pos", "worldposition", "worldpos", "globalposition", "location", "loc", "translation", "origin", "localposition", "coord", "coords", "p"}},
	"velocity": {"v", []string{"velocity", "vel", "linearvelocity", "linvel", "v"}},
	"rotation": {"q", []string{"rotation", "rot", "quaternion", "quat", "orientation", "q"}},
	"scale":    {"s", []string{"scale", "localscale", "s"}},
}

// MotionRoles names the columns of motion, in the order of scenes.Column.
var MotionRoles = []string{"x", "y", "z", "vx", "vy", "vz", "speed", "heading", "qx", "qy", "qz", "qw", "sx", "sy", "sz"}

var meanings = buildMeanings()

func buildMeanings() map[string]Meaning {
	all := map[string]Meaning{}
	add := func(role string, names ...string) {
		for rank, name := range names {
			if _, taken := all[name]; !taken {
				all[name] = Meaning{role, rank}
			}
		}
	}
	for _, role := range MotionRoles {
		add(role, role)
	}
	for _, word := range []string{"time", "t", "timestamp", "ts", "elapsed", "elapsedtime", "gametime", "simtime", "servertime", "datetime"} {
		all[word] = Meaning{"time", len(all)}
		for unit := range perSecond {
			all[word+unit] = all[word]
		}
	}
	for _, unit := range []string{"seconds", "secs", "sec", "ms", "msec", "millis", "milliseconds"} {
		all[unit] = Meaning{"time", len(all)}
	}
	add("frame", "frame", "tick", "frameid", "framenumber", "framenum", "frameno", "frameindex", "framecount", "tickid", "ticks", "step", "seq", "n")
	add("id", "id", "entityid", "entity", "netid", "networkid", "objectid", "instanceid", "playerid", "player", "actorid", "actor",
		"agentid", "agent", "unitid", "trackid", "eid", "uid", "uuid", "guid", "object", "obj", "body", "node", "unit", "playername", "name")
	add("removed", "removed")
	for _, v := range vectors {
		for _, axis := range axisNames {
			if role := v.prefix + axis; slices.Contains(MotionRoles, role) {
				names := []string{role}
				for _, word := range v.words {
					names = append(names, word+axis, axis+word)
				}
				add(role, names...)
			}
		}
	}
	return all
}

// squeeze keeps only the letters and digits of a name, in lower case.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// A Mapping holds the user's choice of column for some roles. Nil is no choice.
type Mapping map[string]string

// NewMapping checks the pairs of --map, from role to column.
func NewMapping(columns map[string]string) (Mapping, error) {
	roles := slices.Concat([]string{"time", "frame", "id", "removed"}, MotionRoles, slices.Sorted(maps.Keys(vectors)))
	m := Mapping{}
	for _, key := range slices.Sorted(maps.Keys(columns)) {
		role, name := strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(columns[key])
		if !slices.Contains(roles, role) {
			return nil, fmt.Errorf("--map %s=%s: there is no role %q; the roles are %s", key, name, key, strings.Join(roles, ", "))
		}
		for other, taken := range m {
			if strings.EqualFold(taken, name) {
				return nil, fmt.Errorf("--map gives the column %q to both %s and %s", name, other, role)
			}
		}
		m[role] = name
	}
	return m, nil
}

// Meaning reads a name. A dotted path means what its end does, at a worse rank,
// and a name that the user chose outranks all others.
func (m Mapping) Meaning(name string) (Meaning, bool) {
	if role, ok := m.chosen(name); ok {
		return Meaning{role, mappedRank}, true
	}
	name, _ = cutUnit(name)
	for depth := range maxDepth {
		if found, ok := meanings[squeeze(name)]; ok {
			return Meaning{found.Role, found.Rank + 1000*depth}, true
		}
		var nested bool
		if _, name, nested = strings.Cut(name, "."); !nested {
			break
		}
	}
	return Meaning{}, false
}

func (m Mapping) chosen(name string) (role string, ok bool) {
	if len(m) == 0 {
		return "", false
	}
	name = strings.ToLower(name)
	longest := 0
	for candidate, want := range m {
		want = strings.ToLower(want)
		v, isVector := vectors[candidate]
		suffixes := []string{""}
		if isVector {
			suffixes = []string{".x", ".y", ".z", ".w"}
		}
		for _, suffix := range suffixes {
			path := want + suffix
			if len(path) > longest && (name == path || strings.HasSuffix(name, "."+path)) {
				role, longest = candidate, len(path)
				if isVector {
					role = v.prefix + suffix[1:]
				}
			}
		}
	}
	return role, longest > 0
}

// headerRole is the role of a column whose vectors are not yet split: that of
// their first axis.
func (m Mapping) headerRole(name string) (Meaning, bool) {
	if found, ok := m.Meaning(name); ok {
		return found, true
	}
	found, ok := m.Meaning(name + ".x")
	return found, ok && (found.Rank == mappedRank || isVectorName(name))
}

func isVectorName(name string) bool {
	word, _ := cutUnit(pathEnd(name))
	word = squeeze(word)
	for _, v := range vectors {
		if len(word) > 1 && slices.Contains(v.words, word) {
			return true
		}
	}
	return false
}

func (m Mapping) isMotion(name string) bool {
	found, ok := m.headerRole(name)
	return ok && slices.Contains(MotionRoles, found.Role)
}

// assign gives each role its column.
func (m Mapping) assign(s *sheet) (map[string]*column, error) {
	roles, ranks, rivals := map[string]*column{}, map[string]int{}, map[string]*column{}
	for _, c := range s.columns {
		found, ok := m.Meaning(c.name)
		if !ok || found.Rank != mappedRank && c.blank() {
			continue
		}
		switch best, taken := ranks[found.Role]; {
		case !taken || found.Rank < best:
			roles[found.Role], ranks[found.Role] = c, found.Rank
			delete(rivals, found.Role)
		case found.Rank == best && !s.sameCells(c, roles[found.Role]):
			rivals[found.Role] = c
		}
	}
	for _, role := range slices.Sorted(maps.Keys(m)) {
		first := role
		if v, isVector := vectors[role]; isVector {
			first = v.prefix + "x"
		}
		if ranks[first] != mappedRank {
			return nil, fmt.Errorf("--map %s=%s: no such column; the columns are %s", role, m[role], listNames(s.columnNames()))
		}
	}
	if roles["qw"] == nil && s.packets == nil { // three rotations alone are Euler angles
		maps.DeleteFunc(roles, func(role string, _ *column) bool { return role[0] == 'q' && ranks[role] > 0 })
	}
	for _, role := range slices.Sorted(maps.Keys(rivals)) {
		if roles[role] != nil {
			return nil, fmt.Errorf("both %q and %q could be %s; choose with --map %[3]s=COLUMN, or rename one", roles[role].name, rivals[role].name, role)
		}
	}
	return roles, nil
}

func (s *sheet) sameCells(a, b *column) bool {
	for row := range s.rows {
		if a.cell(row) != b.cell(row) {
			return false
		}
	}
	return true
}

func listNames(names []string) string {
	const most = 30
	if len(names) > most {
		return strings.Join(names[:most], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// A roleCache remembers headerRole, for syntaxes that repeat names on every line.
type roleCache struct {
	mapping Mapping
	roles   map[string]string
}

func newRoleCache(m Mapping) roleCache { return roleCache{m, map[string]string{}} }

func (c roleCache) of(name string) string {
	role, known := c.roles[name]
	if !known {
		if found, ok := c.mapping.headerRole(name); ok {
			role = found.Role
		}
		if len(c.roles) < maxColumns {
			c.roles[strings.Clone(name)] = role
		}
	}
	return role
}
