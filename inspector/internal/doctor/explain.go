package doctor

import (
	"fmt"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/english"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/score"
)

// reason gives the evidence for a fix, from how many packets fit without it and with it.
func (t *trial) reason(before *score.Score, was, now, packets int, unit string) string {
	of := strconv.Itoa(packets)
	if packets == MaxPackets {
		of = "the first " + of
	}
	fit := fmt.Sprintf("%d of %s %s fit, against %d now", now, of, unit, was)
	if now == was {
		fit = fmt.Sprintf("%d of %s %s fit, as they do now", now, of, unit)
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

// finding words the cause of the trouble, to follow the count of packets that fit. It is empty if none is known.
func (s *search) finding(fixes []*trial, noise score.Noise) string {
	name := s.now.Schema.ShortName
	switch {
	case len(fixes) > 0 && fixes[0].swap != 0:
		return "and it looks as if " + fixes[0].claim + ". Exchange the two in the schema"
	case len(fixes) > 0:
		return "and it looks as if " + fixes[0].claim
	case noise.Found() && !accountsFor(s.before):
		return fmt.Sprintf("but %s, so no width will explain them. %s", noise, noise.Advice())
	case !faultless(s.before):
		return ""
	}
	if f, times := s.wrapping(); f != nil {
		return fmt.Sprintf("but %s wraps: it runs off one end of its range and comes back at the other, %s. "+
			"Unless the world wraps too, the sender needs more bits or a coarser step for it", name(f), english.Count(times, "time"))
	}
	if f := s.inRadians(); f != nil {
		return fmt.Sprintf("but %s stays within 2π degrees, so it looks as if the sender gives it radians", name(f))
	}
	return ""
}

// Over returns the diagnosis with the counts of a whole input, of which it examined the start.
func (d Diagnosis) Over(all *flow.Summary) Diagnosis {
	d.Packets, d.Fitting = all.Matched, all.With[flow.Fits]
	fit := fmt.Sprintf("%d of %d %s fit", d.Fitting, d.Packets, d.unit)
	tried := "the usual mistakes"
	if d.cutShort {
		tried = "the mistakes tried within the search limit"
	}
	switch faults := all.With[flow.Failed] + all.With[flow.LeftOver]; {
	case d.Packets == 0:
		d.Verdict = "There are no packets to examine."
	case d.finding != "":
		d.Verdict = fmt.Sprintf("%s, %s.", fit, d.finding)
	case d.Packets < score.FewPackets:
		d.Verdict = fit + ", which is too few to tell one layout from another; capture more."
	case d.Fitting < d.Packets && all.With[flow.Cut] == d.Packets-d.Fitting:
		d.Verdict = fit + ", and the capture cut the rest short; take it again with a larger snapshot length."
	case d.Fitting < d.Packets && faults == 0:
		d.Verdict = fit + ", and the rest lack a baseline or some bytes that the capture missed, which is no fault of the schema."
	case d.Fitting < d.Packets:
		d.Verdict = fmt.Sprintf("%s, and none of %s explains the rest; look at the first that fails.", fit, tried)
	case d.rough != "":
		d.Verdict = fmt.Sprintf("%s, but %s jumps about, and none of %s explains that.", fit, d.rough, tried)
	default:
		d.Verdict = fmt.Sprintf("%s, and none of %s would explain them better.", fit, tried)
	}
	return d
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
