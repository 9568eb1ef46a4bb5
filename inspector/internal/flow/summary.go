package flow

import (
	"cmp"
	"fmt"

	"bitlens/inspector/internal/describe"
)

// A Summary counts messages, and what was wrong with those that match the filter.
type Summary struct {
	Read, Matched int
	// With counts the messages that fit, and those with each trouble.
	With  [Failed + 1]int
	first [Failed + 1]string
}

// Add counts the next message.
func (s *Summary) Add(m *Message) {
	if s.Read++; !m.Matches {
		return
	}
	if s.Matched++; m.Status() == Fits {
		s.With[Fits]++
		return
	}
	for trouble := Cut; trouble <= Failed; trouble++ {
		if m.Has(trouble) {
			if s.With[trouble]++; s.With[trouble] == 1 {
				s.first[trouble] = fmt.Sprintf("packet %d: %s", m.N, m.Explain(trouble))
			}
		}
	}
}

// Merge adds the summary of the messages that came next.
func (s *Summary) Merge(later *Summary) {
	s.Read += later.Read
	s.Matched += later.Matched
	for status := range s.With {
		s.With[status] += later.With[status]
		s.first[status] = cmp.Or(s.first[status], later.first[status])
	}
}

// Warnings returns a line for each trouble that is no failure.
func (s *Summary) Warnings() (lines []string) {
	for trouble := Cut; trouble < Failed; trouble++ {
		if n := s.With[trouble]; n == 1 {
			lines = append(lines, s.first[trouble])
		} else if n > 1 {
			lines = append(lines, fmt.Sprintf("%s (and %s)", s.first[trouble], describe.Count(n-1, "more packet")))
		}
	}
	return lines
}

// Failure describes the messages that did not fit the schema, or is nil.
func (s *Summary) Failure() error {
	if s.With[Failed] == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s failed; the first is %s", s.With[Failed], describe.Count(s.Matched, "packet"), s.first[Failed])
}
