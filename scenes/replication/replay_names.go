package replication

import (
	"regexp"
	"slices"
	"strings"

	"bitlens/scenes/internal/tracefile"
)

// This file reads the names that games give their events, lists and members.

// A term is what the words of a name say.
type term struct {
	// noun is the kind of thing that it is about, such as "player" for
	// playerMoved, newPlayer and players. It is empty for state or data.
	noun    string
	removal bool // it says that something has gone
	changes bool // it says that a list holds only what has changed
	id      bool // it ends in id
}

var (
	wordPattern  = regexp.MustCompile(`[A-Z]+\b|[A-Z]?[a-z]+|[^\x00-\x7f]+`)
	removalWords = strings.Fields("remove removed left leave disconnect disconnected delete deleted destroy destroyed despawn despawned")
	changeWords  = strings.Fields("updates updated delta deltas diff changes changed moved moves dirty")
	// The x and y of these nouns are no entity's position.
	controlNouns = strings.Fields("input direction dir aim look target mouse joystick")
	// plainWords name no kind of thing. All are without a final s, as nouns are compared.
	plainWords = strings.Fields(`move moved movement moving update updated state sync snapshot position po transform location teleport
		spawn spawned join joined connected new add added create created init initial welcome current existing other all full delta diff dirty
		change changed tick frame game world room data payload body message msg packed list item entity entitie object obj net network`)
	// eventNames are the members that say which event an object is.
	eventNames = strings.Fields("type event op kind action cmd")
	// people are who an event is about if it does not say.
	people = strings.Fields("player user client character avatar socket session")
)

// vocabulary remembers the meanings of names, which are slow to work out.
type vocabulary struct {
	mapping  tracefile.Mapping
	meanings map[fieldName]tracefile.Meaning
	terms    map[string]term
}

// A fieldName is a name within the object of another, which is empty for the entity's own.
type fieldName struct{ outer, name string }

func (v *vocabulary) term(name string) term {
	t, ok := v.terms[name]
	if ok {
		return t
	}
	for _, word := range wordPattern.FindAllString(name[:min(len(name), 64)], -1) {
		t.changes = t.changes || slices.Contains(changeWords, strings.ToLower(word))
		word = strings.TrimSuffix(strings.ToLower(word), "s")
		if t.id = word == "id"; slices.Contains(removalWords, word) {
			t.removal = true
		} else if !t.id && len(word) > 1 && !slices.Contains(plainWords, word) {
			t.noun += word
		}
	}
	if slices.Contains(people, t.noun) {
		t.noun = people[0]
	}
	put(&v.terms, name, t)
	return t
}

func (v *vocabulary) meaning(outer, name string) tracefile.Meaning {
	found, ok := v.meanings[fieldName{outer, name}]
	if !ok {
		path := name
		if outer != "" {
			path = outer + "." + name
		}
		if found, _ = v.mapping.Meaning(path); found.Role == "" && (v.term(name).id || strings.EqualFold(name, "username")) {
			found = tracefile.Meaning{Role: "id", Rank: guessedRank}
		}
		put(&v.meanings, fieldName{outer, name}, found)
	}
	return found
}

// guessedRank is worse than that of any name that traces use.
const guessedRank = 1 << 20

// isVector tells whether a name is a word for a position, a velocity or the like.
func (v *vocabulary) isVector(name string) bool {
	return v.meaning(name, "x").Rank < v.meaning("any", "x").Rank
}
