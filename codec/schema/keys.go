package schema

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"bitlens/codec/internal/yamldoc"
)

// keys reads the keys of one mapping. The first fault sticks, so a field type
// reads all that it needs and its caller checks once.
type keys struct {
	node  *yamldoc.Node
	owner string // such as "a quantized field", for messages
	err   error
	// file reads a file that a key names, or that such a file names in turn.
	file func(first, name string) ([]byte, error)
}

func (k *keys) has(key string) bool { return k.node.Get(key) != nil }

// failf records a fault at a key, or at the mapping if it lacks the key.
func (k *keys) failf(key, format string, args ...any) {
	at := k.node
	for _, p := range k.node.Pairs {
		if p.Key.Text == key {
			at = p.Key
		}
	}
	k.keep(at.Errorf(format, args...))
}

func (k *keys) keep(err error) {
	if k.err == nil {
		k.err = err
	}
}

// allow refuses every key but the known ones.
func (k *keys) allow(known ...string) {
	for _, p := range k.node.Pairs {
		if key := p.Key.Text; !slices.Contains(known, key) {
			k.failf(key, "%s has no key %q%s", k.owner, key, suggest(key, known))
		}
	}
}

// text returns a scalar, or "" if the key is absent.
func (k *keys) text(key string) string {
	n := k.node.Get(key)
	if n == nil {
		return ""
	}
	if n.Kind != yamldoc.Scalar {
		k.failf(key, "%s needs one value after its colon", key)
	}
	return n.Text
}

// list returns the values under a key, which may be just one.
func (k *keys) list(key string) []*yamldoc.Node {
	n := k.node.Get(key)
	if n == nil {
		return nil
	}
	items := scalars(n)
	if len(items) == 0 || slices.ContainsFunc(items, func(item *yamldoc.Node) bool { return item.Kind != yamldoc.Scalar }) {
		k.failf(key, "%s needs a value or a list of values", key)
		return nil
	}
	return items
}

// scalars returns a list's items, or a lone value as a list.
func scalars(n *yamldoc.Node) []*yamldoc.Node {
	if n.Kind == yamldoc.Scalar {
		return []*yamldoc.Node{n}
	}
	return n.Items
}

func texts(nodes []*yamldoc.Node) (all []string) {
	for _, n := range nodes {
		all = append(all, n.Text)
	}
	return all
}

// pairs returns those of the mapping under a key, and fails with form if it is something else.
func (k *keys) pairs(key, form string) []yamldoc.Pair {
	n := k.node.Get(key)
	if n == nil {
		return nil
	} else if n.Kind != yamldoc.Mapping {
		k.failf(key, "%s", form)
	}
	return n.Pairs
}

// whole returns a required integer within bounds. After a fault it returns lo,
// so that the caller's arithmetic stays safe.
func (k *keys) whole(key string, lo, hi int64) int64 {
	if !k.has(key) {
		k.failf(key, "%s is missing; %s takes %d to %d", key, k.owner, lo, hi)
		return lo
	}
	text := k.text(key)
	v, ok := parseWhole(text)
	if !ok || v < lo || v > hi {
		kind := ""
		if !ok {
			kind = "a whole number from "
		}
		k.failf(key, "%s is %s; %s takes %s%d to %d", key, text, k.owner, kind, lo, hi)
		return lo
	}
	return v
}

func (k *keys) wholeOr(key string, otherwise, lo, hi int64) int64 {
	if !k.has(key) {
		return otherwise
	}
	return k.whole(key, lo, hi)
}

// largestNumber keeps every sum and product of a schema's numbers finite.
const largestNumber = 1e30

// number returns a required finite number, or 1 after a fault.
func (k *keys) number(key string) float64 {
	if !k.has(key) {
		k.failf(key, "%s is missing; %s needs it", key, k.owner)
		return 1
	}
	text := k.text(key)
	if v, ok := parseWhole(text); ok {
		return float64(v)
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || !(math.Abs(v) <= largestNumber) {
		k.failf(key, "%s is %s; write a number such as 0.5 or 1e-3, within ±%g", key, text, largestNumber)
		return 1
	}
	return v
}

func (k *keys) positive(key string) float64 {
	v := k.number(key)
	if v < 1/largestNumber {
		k.failf(key, "%s is %s; it must be above 0", key, k.text(key))
		return 1
	}
	return v
}

func (k *keys) flag(key string) bool { return k.choice(key, "false", "true") == 1 }

// choice returns which of the words the key holds; the first is the default.
func (k *keys) choice(key string, words ...string) int {
	if !k.has(key) {
		return 0
	}
	text := k.text(key)
	i := slices.Index(words, strings.ToLower(text))
	if i < 0 {
		k.failf(key, "%s is %q; use one of %s", key, text, strings.Join(words, ", "))
	}
	return max(i, 0)
}

// exclusive refuses a key beside any of the others.
func (k *keys) exclusive(key string, others ...string) {
	for _, other := range others {
		if k.has(key) && k.has(other) {
			k.failf(other, "%s and %s cannot be used together; remove one", key, other)
		}
	}
}

// parseWhole reads decimal, 0x and 0b integers. A leading zero is not octal.
func parseWhole(text string) (int64, bool) {
	text, base := strings.ReplaceAll(text, "_", ""), 0
	if digits := strings.TrimLeft(text, "+-"); len(digits) > 1 && digits[1] <= '9' {
		base = 10
	}
	v, err := strconv.ParseInt(text, base, 64)
	return v, err == nil
}

func article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeio") {
		return "an " + noun
	}
	return "a " + noun
}
