package workspace

import (
	"context"
	"slices"

	"bitlens/inspector/internal/job"
)

// A Task is slow work that the user is waiting for, and may cancel.
type Task struct {
	Name string // empty when there is none
	*job.Progress
	work job.Job[func() error]
}

// startTask runs work in the background, and then what that returns, on the workspace's goroutine.
func (w *Workspace) startTask(name string, work func(context.Context, *job.Progress) (finish func() error, err error)) {
	progress := &job.Progress{}
	w.Task.Name, w.Task.Progress = name, progress
	w.Task.work.Start(func(ctx context.Context, publish func(*func() error)) {
		finish, err := work(ctx, progress)
		if err != nil {
			finish = func() error { return err }
		}
		publish(&finish)
	})
}

func (w *Workspace) finishTask() {
	if finish := w.Task.work.Result(); finish != nil {
		w.Task.work.Stop()
		w.Task.Name = ""
		w.Failed((*finish)())
	}
	for w.Task.Name == "" && len(w.waiting) > 0 {
		next := w.waiting[0]
		w.waiting = w.waiting[1:]
		w.Do(next)
	}
}

// deferred is the end of a task.
type deferred func() error

func (a deferred) apply(*Workspace) error { return a() }

// Cancel gives up the task, and any files that were waiting for it.
type Cancel struct{}

func (Cancel) apply(w *Workspace) error {
	w.Task.work.Stop()
	w.Task.Name, w.waiting = "", nil
	return nil
}

// inTab returns the end of a task that changes a tab, which may no longer be the one on show, or open.
func (w *Workspace) inTab(t *Tab, change func()) func() error {
	return func() error {
		if slices.Contains(w.Tabs, t) {
			w.Tab = t
			w.Do(deferred(func() error {
				change()
				return nil
			}))
		}
		return nil
	}
}
