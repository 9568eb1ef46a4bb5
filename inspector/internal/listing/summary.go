package listing

import (
	"cmp"
	"fmt"

	"bitlens/inspector/internal/workspace"
)

// A Summary counts what was wrong with the packets that were listed.
type Summary struct {
	Read    int // packets, before the filter
	Matched int

	failed, unread, cut, unresolved tally
}

// A tally counts the packets with one kind of trouble, and describes the first.
type tally struct {
	packets int
	first   string
}

func (t *tally) add(p *packet, describe func(*packet) string) {
	if t.packets++; t.packets == 1 {
		t.first = fmt.Sprintf("packet %d: %s", p.N, describe(p))
	}
}

func (t *tally) merge(later tally) {
	t.packets, t.first = t.packets+later.packets, cmp.Or(t.first, later.first)
}

func (t tally) String() string {
	if t.packets > 1 {
		return fmt.Sprintf("%s (and %s)", t.first, workspace.Count(t.packets-1, "more packet"))
	}
	return t.first
}

func (s *Summary) add(p *packet) {
	s.Matched++
	if p.fault != nil {
		s.failed.add(p, (*packet).faultText)
	}
	if p.unread > 0 {
		s.unread.add(p, (*packet).unreadText)
	}
	if p.Missing > 0 {
		s.cut.add(p, (*packet).cutText)
	}
	if p.unresolved >= 0 {
		s.unresolved.add(p, (*packet).unresolvedText)
	}
}

func (s *Summary) merge(later *Summary) {
	s.Read += later.Read
	s.Matched += later.Matched
	s.failed.merge(later.failed)
	s.unread.merge(later.unread)
	s.cut.merge(later.cut)
	s.unresolved.merge(later.unresolved)
}

// Warnings returns a line for each kind of trouble that is no failure.
func (s *Summary) Warnings() []string {
	var lines []string
	for _, t := range []tally{s.cut, s.unread, s.unresolved} {
		if t.packets > 0 {
			lines = append(lines, t.String())
		}
	}
	return lines
}

// Failure describes the packets that did not fit the schema, or is nil.
func (s *Summary) Failure() error {
	if s.failed.packets == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s failed; the first is %s", s.failed.packets, workspace.Count(s.Matched, "packet"), s.failed.first)
}

func (p *packet) faultText() string { return p.fault.Error() }

func (p *packet) unreadText() string { return workspace.Count(p.unread, "byte") + " left unread" }

func (p *packet) cutText() string {
	return "cut short, with " + workspace.Count(p.Missing, "byte") + " not captured"
}

func (p *packet) unresolvedText() string {
	delta, _ := p.values.Delta(p.unresolved)
	return fmt.Sprintf("%s is unresolved: its baseline, seq %d, is not in the capture", p.values.Path(p.unresolved), delta.Baseline)
}
