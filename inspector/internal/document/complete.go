package document

import (
	"regexp"
	"slices"
	"strings"

	"bitlens/assets"
	"bitlens/codec"
	"bitlens/codec/schema"
)

var (
	lastWord = regexp.MustCompile(`(?:(\w+): +)?([\w-]*)$`)
	typeKey  = regexp.MustCompile(`\btype: *(\w+)`)
	nameKey  = regexp.MustCompile(`\bname: *"?(\w+)`)
)

// Complete returns the keys, types, presets or earlier fields that could finish
// the last word of a text, and how much of them is typed.
func Complete(before string) (words []string, typed int) {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	m := lastWord.FindStringSubmatch(line)
	key, word := m[1], m[2]
	switch start := strings.TrimRight(strings.TrimSuffix(line, word), " "); {
	case strings.Contains(line, "#"):
	case key == "type":
		words = schema.TypeNames()
	case key == "over":
		words = Transports()
	case key == "import":
		words = assets.Presets()
	case key == "bit_order":
		words = []string{codec.LSB.String(), codec.MSB.String()}
	case key != "" && key != "bits" && expressionKeys.MatchString(key+":"):
		for _, name := range nameKey.FindAllStringSubmatch(before[max(0, strings.Index(before, "fields:")):], -1) {
			words = append(words, name[1])
		}
		words = append(words, "end")
	case line == word:
		words = withColons(schema.Keys(""))
	case start == "" || strings.ContainsAny(start[len(start)-1:], "{,-"):
		typeName := "?" // which has every key
		if m := typeKey.FindStringSubmatch(before[strings.LastIndex(before, "- ")+1:]); m != nil {
			typeName = m[1]
		}
		words = withColons(schema.Keys(typeName))
	}
	words = slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == word || !strings.HasPrefix(w, word) })
	slices.Sort(words)
	return slices.Compact(words), len(word)
}

func withColons(keys []string) (words []string) {
	for _, key := range keys {
		words = append(words, key+": ")
	}
	return words
}
