package paste

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// How far to look for the first data line, past captions and prose.
const (
	maxPreambleLines = 200
	maxPreambleBytes = 1 << 20
)

type detection struct {
	form     string
	labelled bool // each line starts with a log's text
}

// detect finds the form of the first data line and leaves the text ready to be parsed.
func detect(t *text, forced string) (detection, error) {
	var seen []line
	var found detection
	firstUnknown := -1
	for size := 0; found.form == "" && len(seen) < maxPreambleLines && size < maxPreambleBytes; {
		l, ok := t.next()
		switch {
		case !ok:
			size = maxPreambleBytes
		case l.fence && t.inFence && firstUnknown >= 0:
			seen, firstUnknown, t.onlyCode = nil, -1, true
			t.noteProse()
		case l.text != "" || len(seen) > 0:
			size += len(l.text)
			seen = append(seen, l)
			if found = formOf(t, l, firstUnknown >= 0); found.form == "" && firstUnknown < 0 {
				firstUnknown = len(seen) - 1
			}
			if forced != "" && found.form == "" && !t.inFence && isBase64(l.text) {
				found.form = forced
			}
		}
	}
	t.putBack(seen...)
	switch {
	case forced != "":
		found.labelled = found.labelled && (forced == HexLines || forced == Base64Lines && !isBase64(seen[len(seen)-1].text))
		found.form = forced
	case found.form != "":
	case firstUnknown >= 0:
		return found, errUnknown(seen[firstUnknown])
	default:
		return found, cmp.Or(t.readErr(), errors.New("the input holds no packets, only blank lines, comments or prompts"))
	}
	return found, nil
}

func errUnknown(l line) error {
	if _, err := appendHex(nil, l.text); isNearlyHex(l.text) || errors.Is(err, errOddDigits) {
		return fmt.Errorf("line %d: %w", l.number, err)
	}
	return fmt.Errorf("line %d: %s is not hex, base64, a hex dump, an array of bytes or a known export; "+
		"name the form with --input, or give --input raw if the text itself is the packet", l.number, excerpt(l.text))
}

// PowerShell heads its columns with this, after a caption.
const ruler = "00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F"

func formOf(t *text, l line, afterCaption bool) detection {
	s := l.text
	if s == "" || s == ruler && afterCaption {
		return detection{}
	}
	if form := documentForm(t, l); form != "" {
		return detection{form: form}
	}
	switch {
	case startsDump(s), startsCaptions(s):
		return detection{form: Dump}
	case strings.Contains(s, `"hex":`), s[0] == '{' && strings.Contains(s, `"hex"`):
		return detection{form: JSON}
	case separatorOf(l) != "":
		return detection{form: Fields}
	case hexCode.holds(s):
		return detection{form: HexLines}
	}
	hex, hasHex := hexCode.split(s)
	switch {
	case hasHex && !hex.isWeak() && directionOf(hex.label).known:
		return detection{form: HexLines, labelled: true}
	case startsArray(s), !afterCaption && startsBareList(s): // under a header, such lists are CSV
		return detection{form: Array}
	case looksLikeBase64(s):
		return detection{form: Base64Lines}
	}
	if len(hex.bytes) >= minLabelled && !hex.isWeak() {
		return detection{form: HexLines, labelled: true}
	}
	if l, _ := base64Code.split(s); strings.HasSuffix(l.bytes, "=") && len(l.bytes) >= minLabelled {
		return detection{form: Base64Lines, labelled: true}
	}
	return detection{}
}

// isNearlyHex reports whether s is more likely mistyped hex than anything else.
func isNearlyHex(s string) bool {
	others := 0
	for i := range len(s) {
		if hexValue[s[i]] == notHex && s[i] != ' ' {
			others++
		}
	}
	return others <= max(2, len(s)/10) && others*2 <= len(s) && strings.ContainsAny(s, "0123456789")
}

var word = regexp.MustCompile(`^([A-Z]?[a-z_/-]+|[A-Z][a-z]{2,}([A-Z][a-z]+)+|[a-z0-9_/-]+|[_/+-]+)$`)

// looksLikeBase64 is wary, since any word and most mistyped hex are valid base64.
func looksLikeBase64(s string) bool {
	return isBase64(s) && (strings.HasSuffix(s, "=") || len(s) >= 4 && !isNearlyHex(s) && !word.MatchString(s))
}
