package flow

import (
	"cmp"
	"fmt"

	"bitlens/inspector/internal/english"
)

// A Summary counts messages, and what was wrong with those that match the filter.
type Summary struct {
	Read, Matched int
	// With counts the messages that fit, and those with each trouble.
	With  [Failed + 1]int
	first [Failed + 1]string
	// Losses counts the messages that follow reliable data which is not in the capture.
	Losses, firstLoss int
	// Incomplete is [Decoder.Incomplete], and Payloads how many were decoded. [Decoder.Each] counts these.
	Incomplete, Payloads int
	Notes                []string // further warnings
}

// Add counts the next message.
func (s *Summary) Add(m *Message) {
	if m.Values.Context.AfterLoss {
		s.Losses, s.firstLoss = s.Losses+1, cmp.Or(s.firstLoss, m.N)
	}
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
	s.Losses, s.firstLoss = s.Losses+later.Losses, cmp.Or(s.firstLoss, later.firstLoss)
	s.Incomplete, s.Payloads = s.Incomplete+later.Incomplete, s.Payloads+later.Payloads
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
			lines = append(lines, fmt.Sprintf("%s (and %s)", s.first[trouble], english.Count(n-1, "more packet")))
		}
	}
	if s.Losses > 0 {
		lines = append(lines, fmt.Sprintf("reliable data is missing from the capture in %s, first before packet %d; what builds on it is left unresolved",
			english.Count(s.Losses, "place"), s.firstLoss))
	}
	if s.Incomplete > 0 {
		lines = append(lines, english.Count(s.Incomplete, "message")+" could not be put together, as not all fragments are in the capture")
	}
	return append(lines, s.Notes...)
}

// Failure describes the messages that did not fit the schema, or is nil.
func (s *Summary) Failure() error {
	if s.With[Failed] == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s failed; the first is %s", s.With[Failed], english.Count(s.Matched, "packet"), s.first[Failed])
}
