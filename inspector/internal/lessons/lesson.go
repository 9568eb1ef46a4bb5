// Package lessons reads lesson files. A lesson is data: pages that each set up
// the inspector, say something, and may pose a challenge as conditions on
// figures. Package workspace runs them.
package lessons

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"bitlens/inspector/internal/input"
)

// A Lesson is one file.
type Lesson struct {
	// Name is what commands and links call it, and Number its place among the built-in ones, or 0.
	Name   string `yaml:"-"`
	Number int    `yaml:"-"`
	// File is the whole text, decoded and with line feeds.
	File string `yaml:"-"`

	Version string `yaml:"version"`
	Title   string `yaml:"title"`
	// Class marks the lessons that together fill one class.
	Class bool `yaml:"class"`
	// Setup is what every page starts from, unless it says otherwise.
	Setup `yaml:",inline"`
	Pages []Page `yaml:"pages"`
}

// Setup is a state of the inspector.
type Setup struct {
	// Source is a scene or a sample capture. Values, one JSON object a packet, replace it.
	Source string   `yaml:"source"`
	Values []string `yaml:"values"`
	// Schema is a preset's name, or a schema's text.
	Schema   string            `yaml:"schema"`
	Set      []string          `yaml:"set"`
	Settings map[string]string `yaml:"settings"`
	Stage    string            `yaml:"stage"`
	Select   string            `yaml:"select"`
	// Pause stops a scene at a time, such as 2s.
	Pause   string `yaml:"pause"`
	Predict bool   `yaml:"predict"`
}

// A Page is a few sentences, and perhaps a challenge.
type Page struct {
	Setup `yaml:",inline"`
	// Text may hold figures in braces, such as {kbps}, which are filled in live.
	Text      string   `yaml:"text"`
	Highlight []string `yaml:"highlight"`
	// Facts hold when the page opens. They let a test check what Text states.
	Facts []Condition `yaml:"facts"`

	Challenge string `yaml:"challenge"`
	// Check is the goal. Keep rules out short cuts, and is shown only when broken.
	Check    []Condition `yaml:"check"`
	Keep     []Condition `yaml:"keep"`
	Hint     string      `yaml:"hint"`
	Solution Solution    `yaml:"solution"`
}

// A Solution meets a challenge from the page's start.
type Solution struct {
	// Text is shown once the challenge is met, by the student or by the button.
	Text string `yaml:"text"`
	// Facts hold after the solution.
	Facts    []Condition       `yaml:"facts"`
	Preset   string            `yaml:"preset"`
	Set      []string          `yaml:"set"`
	Settings map[string]string `yaml:"settings"`
	// Packet turns to a packet, counted from 1.
	Packet int      `yaml:"packet"`
	Answer string   `yaml:"answer"`
	Codes  []string `yaml:"codes"`
	Bytes  string   `yaml:"bytes"`
}

// Limits of a lesson file.
const (
	maxText    = 64 << 10 // the YAML parser's cost can grow with the square of this
	maxNesting = 32
	maxKey     = 64
	maxPages   = 100
)

// Parse reads a lesson's text.
func Parse(file string, raw []byte) (*Lesson, error) {
	if len(raw) > maxText {
		return nil, fmt.Errorf("%s: the lesson is past the size limit of %d KiB", file, maxText>>10)
	}
	if raw = input.TextOf(raw); bytes.IndexByte(raw, 0) >= 0 {
		return nil, fmt.Errorf("%s: %w", file, input.ErrZeros)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(raw))
	l := &Lesson{Name: strings.TrimSuffix(file[strings.LastIndexAny(file, `/\`)+1:], ".yaml"), File: text}
	err := unmarshal(text, l)
	if err == nil {
		err = l.check()
	}
	var located yaml.Error
	if errors.As(err, &located) && located.GetToken() != nil {
		return nil, fmt.Errorf("%s:%d: %s; docs/lessons.md has the keys of a lesson", file, located.GetToken().Position.Line, located.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return l, nil
}

func unmarshal(text string, l *Lesson) (err error) {
	defer func() {
		if recover() != nil { // the library panics on some malformed input
			err = errors.New("this is not valid YAML")
		}
	}()
	depth := 0
	for _, t := range lexer.Tokenize(text) {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(0, depth-1)
		case token.MappingValueType:
			if t.Prev != nil && t.Prev.Value == "fields" && t.Prev.Position.Column == 1 {
				return fmt.Errorf("line %d: this is a schema, and a lesson has a title and pages; see docs/lessons.md", t.Position.Line)
			}
			if t.Prev != nil && len(t.Prev.Value) > maxKey {
				return fmt.Errorf("line %d: a key is past the limit of %d bytes; quote any text that holds a colon", t.Position.Line, maxKey)
			}
		case token.AliasType, token.TagType:
			return fmt.Errorf("line %d: YAML gives * and ! a meaning that lessons do not use; quote this text", t.Position.Line)
		}
		if depth > maxNesting || t.Type == token.SequenceEntryType && t.Position.Column > 4*maxNesting {
			return fmt.Errorf("line %d: the nesting is past the limit of %d levels", t.Position.Line, maxNesting)
		}
	}
	return yaml.UnmarshalWithOptions([]byte(text), l, yaml.DisallowUnknownField())
}

func (l *Lesson) check() error {
	switch {
	case l.Version != "1":
		return fmt.Errorf("version is %q; this bitlens reads lessons of version: 1", l.Version)
	case l.Title == "" || len(l.Pages) == 0:
		return errors.New("a lesson needs a title, and pages with at least one page")
	case len(l.Pages) > maxPages:
		return fmt.Errorf("the lesson is past the limit of %d pages", maxPages)
	}
	for i, p := range l.Pages {
		switch {
		case p.Text == "":
			return fmt.Errorf("page %d has no text", i+1)
		case (p.Challenge == "") != (len(p.Check) == 0):
			return fmt.Errorf("page %d needs both challenge and check, or neither", i+1)
		}
	}
	return nil
}
