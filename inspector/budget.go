package inspector

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"bitlens/scenes"
	"bitlens/scenes/replication"
)

type budgetFlags struct {
	MaxError    []string `group:"Budget" sep:"none" placeholder:"[FIELD=]E" help:"The largest error of position, or of one field. Repeatable."`
	MaxKbps     *float64 `group:"Budget" placeholder:"K" help:"The most kilobits a second to one client, headers included."`
	MaxPeakKbps *float64 `group:"Budget" placeholder:"K" help:"The same, in the busiest second."`
}

// A budget is what a run must stay within.
type budget struct {
	maxError             map[string]float64 // by a field's short name, or "" for position
	maxKbps, maxPeakKbps float64            // 0 for no limit
}

// parse checks the limits against what a run sends or, if that is nil, takes them for a capture's.
func (f budgetFlags) parse(run *replication.Run) (budget, error) {
	b := budget{maxError: map[string]float64{}}
	if err := cmp.Or(parseKbps("--max-kbps", f.MaxKbps, &b.maxKbps), parseKbps("--max-peak-kbps", f.MaxPeakKbps, &b.maxPeakKbps)); err != nil {
		return b, err
	}
	for _, text := range f.MaxError {
		name, limit, err := parseLimit(text, run)
		if err != nil {
			return b, fmt.Errorf("--max-error %s: %w", text, err)
		}
		if earlier, ok := b.maxError[name]; ok {
			limit = min(limit, earlier)
		}
		b.maxError[name] = limit
	}
	return b, nil
}

func parseKbps(flag string, given, limit *float64) error {
	if given == nil {
		return nil
	}
	if *limit = *given; !(*limit > 0) || math.IsInf(*limit, 0) {
		return fmt.Errorf("%s is %g; give a number above 0", flag, *limit)
	}
	return nil
}

// positionColumns are the columns from which a receiver can work out a position.
var positionColumns = []scenes.Column{scenes.X, scenes.Y, scenes.Z, scenes.VX, scenes.VY, scenes.VZ, scenes.Speed, scenes.Heading}

// parseLimit refuses a limit on what is not measured, which would always be met.
func parseLimit(text string, run *replication.Run) (name string, limit float64, err error) {
	equals := strings.LastIndex(text, "=")
	limit, err = strconv.ParseFloat(text[equals+1:], 64)
	switch bad := err != nil || !(limit >= 0) || math.IsInf(limit, 0); {
	case run == nil && (bad || equals >= 0):
		return "", 0, errors.New("for a capture, write a distance from 0 up, as in 0.05")
	case bad:
		return "", 0, errors.New("write a number from 0 up, as in 0.05 or heading=2")
	case equals < 0 && run != nil && !slices.ContainsFunc(positionColumns, run.Sends):
		return "", 0, errors.New("the schema sends no position; name a field, as in rotation=2")
	case equals < 0:
		return "", limit, nil
	}
	field, err := run.Schema().Find(text[:equals])
	if err != nil {
		return "", 0, err
	}
	if _, measured := run.Column(field); !measured {
		return "", 0, fmt.Errorf("%s takes no value from the motion, so it has no error", field.Name)
	}
	return run.Schema().ShortName(field), limit, nil
}

// check returns a failure with a line for each limit that was missed.
func (b budget) check(r *replication.Report) error {
	var missed []error
	if limit, ok := b.maxError[""]; ok && r.Error.Max > limit {
		missed = append(missed, fmt.Errorf("over budget: the error reaches %.6g, and --max-error is %g", r.Error.Max, limit))
	}
	for _, f := range r.Fields {
		if limit, ok := b.maxError[f.Name]; ok && f.Error.Max > limit {
			missed = append(missed, fmt.Errorf("over budget: the error of %s reaches %.6g, and its --max-error is %g", f.Name, f.Error.Max, limit))
		}
	}
	if b.maxKbps > 0 && r.Kbps > b.maxKbps {
		missed = append(missed, fmt.Errorf("over budget: a client gets %.6g kbit/s, and --max-kbps is %g", r.Kbps, b.maxKbps))
	}
	if b.maxPeakKbps > 0 && r.PeakKbps > b.maxPeakKbps {
		missed = append(missed, fmt.Errorf("over budget: a client gets %.6g kbit in its busiest second, and --max-peak-kbps is %g", r.PeakKbps, b.maxPeakKbps))
	}
	if missed == nil {
		return nil
	}
	return failure{errors.Join(missed...)}
}
