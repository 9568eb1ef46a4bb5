package lessons

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

// A Condition compares a figure with a number, as in "kbps < 20".
type Condition struct {
	Figure, Op string
	Value      float64
	// Words, in brackets after the number, are shown in its place, so as not to give it away.
	Words string
}

var conditionForm = regexp.MustCompile(`^\s*([^\s<>=!~]+)\s*(<=|>=|==|!=|<|>|~)\s*([^\s(]+)\s*(?:\((.+)\)\s*)?$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Condition) UnmarshalText(text []byte) (err error) {
	parts := conditionForm.FindSubmatch(text)
	if parts != nil {
		c.Figure, c.Op, c.Words = string(parts[1]), string(parts[2]), string(parts[4])
		c.Value, err = strconv.ParseFloat(string(parts[3]), 64)
	}
	if parts == nil || err != nil {
		return fmt.Errorf("%.60q is not a condition; write a figure, one of < <= == != >= > ~, and a number, as in kbps < 20", text)
	}
	return nil
}

// Holds tells whether a figure's value meets the condition. ~ means within 1%.
func (c Condition) Holds(v float64) bool {
	switch c.Op {
	case "<":
		return v < c.Value
	case "<=":
		return v <= c.Value
	case ">":
		return v > c.Value
	case ">=":
		return v >= c.Value
	case "!=":
		return v != c.Value
	case "~":
		return math.Abs(v-c.Value) <= math.Abs(c.Value)/100
	}
	return v == c.Value
}

// Goal puts the comparison into words.
func (c Condition) Goal() string {
	words := map[string]string{"<": "under ", "<=": "at most ", ">": "over ", ">=": "at least ", "!=": "not ", "~": "about "}
	return words[c.Op] + strconv.FormatFloat(c.Value, 'f', -1, 64)
}

var figureInText = regexp.MustCompile(`\{[a-z][\w.-]*\}`)

// Fill replaces each figure in braces with what value returns for its name.
func Fill(text string, value func(figure string) string) string {
	return figureInText.ReplaceAllStringFunc(text, func(m string) string { return value(m[1 : len(m)-1]) })
}
