package doctor

import (
	"fmt"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/score"
)

// reason gives the evidence for a fix, from how many packets fit without it and with it.
func (t *trial) reason(before *score.Score, was, now, packets int) string {
	fit := fmt.Sprintf("%d of %d packets fit, against %d now", now, packets, was)
	if now == was {
		fit = fmt.Sprintf("%d of %d packets fit, as they do now", now, packets)
	}
	evidence := t.evidence
	if evidence == "" {
		evidence = smoother(before, t.score)
	}
	return fmt.Sprintf("It looks as if %s. Then %s, and %s.", t.claim, fit, evidence)
}

func smoother(before, after *score.Score) string {
	was, now := before.MeanStep(), after.MeanStep()
	if now > 0 && was >= 1.5*now {
		return fmt.Sprintf("values move %s times more smoothly (a mean step of %s%% of their range, against %s%%)",
			rounded(was/now), rounded(100*now), rounded(100*was))
	}
	if gain, of := after.GainOver(before); gain > 0 && after.Fitting <= before.Fitting {
		return fmt.Sprintf("the fields it affects move more smoothly: their steps take %.0f%% fewer bits to describe", 100*gain/of)
	}
	if now > was*1.5 {
		return "the fit is the only evidence, since values move no more smoothly"
	}
	return "values move about as smoothly"
}

func rounded(v float64) string {
	if v >= 10 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.2g", v)
}

func verdict(d Diagnosis, fixes []*trial, s *search) string {
	if d.Packets == 0 {
		return "There are no packets to examine."
	}
	fit := fmt.Sprintf("%d of %d packets fit", d.Fitting, d.Packets)
	tried := "the usual mistakes"
	if s.cutShort {
		tried = "the mistakes tried within the search limit"
	}
	switch rough := s.before.Roughest(); {
	case len(fixes) > 0:
		return fmt.Sprintf("%s, and it looks as if %s.", fit, fixes[0].claim)
	case d.Packets < score.FewPackets:
		return fit + ", which is too few to tell one layout from another; capture more."
	case d.Fitting < d.Packets:
		return fmt.Sprintf("%s, and none of %s explains the rest; look at the first that fails.", fit, tried)
	case rough != nil:
		return fmt.Sprintf("%s, but %s jumps about, and none of %s explains that.", fit, s.now.Schema.ShortName(rough), tried)
	}
	return fmt.Sprintf("%s, and none of %s would explain them better.", fit, tried)
}

// subject names fields with their verb, as in "x is" or "x, y and z are".
func subject(s *schema.Schema, fields []*schema.Field) string {
	if len(fields) == 1 {
		return names(s, fields) + " is"
	}
	return names(s, fields) + " are"
}

func names(s *schema.Schema, fields []*schema.Field) string {
	var list []string
	for _, f := range fields {
		list = append(list, s.ShortName(f))
	}
	last := len(list) - 1
	if last == 0 {
		return list[0]
	}
	return strings.Join(list[:last], ", ") + " and " + list[last]
}
