package browse

import (
	"context"
	"sort"
	"time"

	"bitlens/inspector/internal/breakdown"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/job"
	"bitlens/inspector/internal/truth"
	"bitlens/scenes"
)

// An Audit is what measure says of a whole capture, whatever the filter. It
// starts once it is asked for, or has a log.
type Audit struct {
	// Log is the game's own record of the motion, or nil.
	Log scenes.Source

	wanted   bool
	of       auditKey
	payloads int
	started  time.Time
	work     job.Job[Findings]
	shown    *Findings
	messages *flow.Stored
	logged   *scenes.State
}

type auditKey struct {
	store  *capture.Store
	layout flow.Layout
	log    scenes.Source
}

// Findings are an Audit's results so far. Each is nil until it is known.
type Findings struct {
	Bytes *breakdown.Result
	// Truth stays nil without a log, and with a TruthErr.
	Truth    *truth.Comparison
	TruthErr error
	Saving   *breakdown.Saving
}

// Findings returns what is known. Of a capture that grows, that is a moment old.
func (a *Audit) Findings() Findings {
	if a.wanted = true; a.shown == nil {
		return Findings{}
	}
	return *a.shown
}

func (a *Audit) busy() bool {
	return a.work.Busy() || a.work.Result() != a.shown || (a.wanted || a.Log != nil) && a.started.IsZero()
}

func (a *Audit) update(store *capture.Store, messages *flow.Stored, settled bool) {
	const pause = 2 * time.Second // between runs, while packets keep coming
	key, payloads := auditKey{store, messages.Layout, a.Log}, store.Len()
	if a.messages = messages; key != a.of {
		a.work.Stop()
		a.of, a.payloads, a.shown, a.logged, a.started = key, -1, nil, nil, time.Time{}
	}
	if latest := a.work.Result(); latest != nil && (a.shown == nil || !a.work.Busy()) {
		a.shown = latest
	}
	due := payloads != a.payloads && !a.work.Busy() && (store.Ended() || time.Since(a.started) > pause)
	if settled && due && (a.wanted || a.Log != nil) {
		a.payloads, a.started = payloads, time.Now()
		a.work.Start(func(ctx context.Context, publish func(*Findings)) { audit(ctx, key, payloads, publish) })
	}
}

func audit(ctx context.Context, of auditKey, payloads int, publish func(*Findings)) {
	tally, err := breakdown.New(flow.Options{Layout: of.layout})
	if err != nil { // the list has the same layout, and says why
		return
	}
	var positions truth.Collector
	visit := func(*flow.Message) {}
	if of.log != nil {
		visit = positions.Add
	}
	var p capture.Packet
	for i := range payloads {
		if i%256 == 0 && ctx.Err() != nil || of.store.At(i, &p) != nil {
			return
		}
		tally.Add(&p, visit)
	}
	var found Findings
	if found.Bytes, _ = tally.Finish(visit); of.log != nil {
		found.Truth, found.TruthErr = truth.Compare(ctx, of.log, positions.Updates())
	}
	publish(new(found))
	found.Saving, _ = tally.Redesign(ctx) // a motion that cannot be redesigned has no saving to show
	publish(&found)
}

// Logged returns the log's entities at a time of the capture, with the
// comparison that pairs them, or nil if that is not known. The State is reused.
func (a *Audit) Logged(time float64) (*scenes.State, *truth.Comparison) {
	if a.shown == nil || a.shown.Truth == nil {
		return nil, nil
	}
	c := a.shown.Truth
	frame, ok := c.FrameAt(time)
	if !ok {
		return nil, nil
	}
	if info := c.Log.Info(); a.logged == nil {
		a.logged = scenes.NewState(info.Entities, len(info.Extra))
	}
	scenes.Only(c.Log, scenes.X, scenes.Y, scenes.Z).Frame(frame, a.logged)
	return a.logged, c
}

// MessageAt returns the last message that came no later than a time.
func (a *Audit) MessageAt(time float64) int {
	return max(0, sort.Search(a.messages.Len(), func(i int) bool { return a.messages.TimeOf(i) > time })-1)
}
