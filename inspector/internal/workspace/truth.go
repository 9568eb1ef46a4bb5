package workspace

// UseAsTruth sets the trace of another tab beside the capture on show, as the
// game's own log. With no Tab it takes the log away.
type UseAsTruth struct{ Tab *Tab }

func (a UseAsTruth) apply(w *Workspace) error {
	if w.Capture.Audit.Log = nil; a.Tab != nil {
		w.Capture.Audit.Log = a.Tab.motion
		w.show(SideBySide)
	}
	return nil
}
