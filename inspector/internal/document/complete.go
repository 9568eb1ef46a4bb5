package document

import (
	"errors"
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

// Faults returns what is wrong with the text, each with its place.
func (d *Document) Faults() schema.Errors {
	if list, ok := errors.AsType[schema.Errors](d.Broken); ok || d.Broken == nil {
		return list
	} else if one, ok := errors.AsType[*schema.Error](d.Broken); ok {
		return schema.Errors{one}
	}
	return schema.Errors{{Line: 1, Column: 1, Message: d.Broken.Error()}}
}

var firstKey = regexp.MustCompile(`(?m)^([ \t]+)(fields|pages) *:`)

// Unindent takes off the margin that a schema or a lesson brings along from
// source code or a chat. Any other text stays as it is.
func Unindent(text string) string {
	margins := firstKey.FindAllStringSubmatch(text, -1)
	if margins == nil || regexp.MustCompile(`(?m)^(fields|pages) *:`).MatchString(text) {
		return text
	}
	margin := slices.MinFunc(margins, func(a, b []string) int { return len(a[1]) - len(b[1]) })[1]
	return regexp.MustCompile(`(?m)^`+margin).ReplaceAllString(text, "")
}
