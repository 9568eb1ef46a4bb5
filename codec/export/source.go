package export

import (
	"slices"
	"strconv"
	"strings"
)

// A source is lines of code being written in one language.
type source struct {
	language
	spell   backend
	runtime *runtime
	lines   []string
	depth   int
}

// take returns the lines so far, and starts afresh.
func (s *source) take() string {
	text := strings.Join(s.lines, "\n")
	s.lines, s.depth = nil, 0
	return text
}

// line writes text as it is, at the current depth.
func (s *source) line(text string) {
	for part := range strings.SplitSeq(text, "\n") {
		if part != "" {
			part = strings.Repeat(s.indent, s.depth) + part
		}
		s.lines = append(s.lines, part)
	}
}

// do writes a statement, unless it is empty.
func (s *source) do(statement string) {
	if statement != "" {
		s.line(statement + s.ending)
	}
}

// indented writes a header, and a body one level in.
func (s *source) indented(header string, body func()) {
	s.line(header)
	s.depth++
	body()
	s.depth--
}

func (s *source) block(header string, body func()) {
	s.indented(header, body)
	s.line(s.spell.end())
}

// when writes body under a condition, where an empty one always holds.
func (s *source) when(condition string, body func()) {
	if condition == "" || condition == "true" {
		body()
	} else if condition != "false" {
		s.block(s.spell.ifThen(condition), body)
	}
}

func (s *source) either(condition string, then, otherwise func()) {
	if condition == "false" { // TypeScript forgets, in dead code, what it knows to be present
		otherwise()
		return
	}
	s.indented(s.spell.ifThen(condition), then)
	s.block(s.spell.orElse(), otherwise)
}

// op spells an operation that cannot fail.
func (s *source) op(x, op, y string, n size) string {
	return s.spell.binary(operation{op: op, size: n, x: x, y: y})
}

func (s *source) not(condition string) string {
	if condition == "true" || condition == "false" {
		return strconv.FormatBool(condition == "false")
	}
	return s.spell.unary("!", small, condition)
}

// join puts && or || between the conditions that are not empty.
func (s *source) join(op string, conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), empty)
	if len(conditions) < 2 {
		return strings.Join(conditions, "")
	}
	return "(" + strings.Join(conditions, strings.Trim(s.op("", op, "", small), "()")) + ")"
}

func empty(text string) bool { return text == "" }

// provides tells whether the runtime has a piece for a function.
func (s *source) provides(name string) bool {
	return s.runtime.pieces[strings.TrimPrefix(s.spell.callee(name), "history.")]
}

func (s *source) call(name string, arguments ...string) string {
	return apply(s.spell.callee(name), arguments...)
}

// sized calls a function on integers, or for big ones its variant ending in Big, if there is one.
func (s *source) sized(n size, name string, arguments ...string) string {
	return s.call(name+only(n == big && s.provides(name+"Big"), "Big"), arguments...)
}

// resized converts an integer from one size to another.
func (s *source) resized(value string, from, to size) string {
	switch {
	case from == big && to != big:
		return s.spell.narrow(value)
	case from != big && to == big:
		return s.spell.widen(value)
	}
	return value
}

// bare removes brackets that enclose a whole expression.
func bare(expression string) string {
	if !strings.HasPrefix(expression, "(") {
		return expression
	}
	depth, all := 0, tokens(expression)
	for _, token := range all[:len(all)-1] {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return expression
		}
	}
	return expression[1 : len(expression)-1]
}
