package browse

import (
	"context"
	"time"

	"bitlens/inspector/internal/flow"
)

// Recognized returns the capture's protocol, or nil while that is being worked
// out. The first call starts on it. A live capture is tried again as it grows.
func (b *Capture) Recognized() *flow.Protocol {
	if b.recognizing {
		return b.recognition.Result()
	}
	b.recognizing = true
	store, skip, live := b.store, b.options.Skip, b.Live()
	b.recognition.Start(func(ctx context.Context, publish func(*flow.Protocol)) {
		const most = 20_000 // packets to wait for
		enough := most
		if live {
			enough = 25
		}
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			if ended := store.Ended(); ended || store.Len() >= enough {
				p := flow.RecognizeStore(store, skip)
				if publish(&p); ended || enough >= most || p.Name != "" && !p.Transport {
					return
				}
				enough = 2 * store.Len()
			}
		}
	})
	return nil
}

// Recognizing tells whether Recognized may still change.
func (b *Capture) Recognizing() bool { return !b.recognizing || b.recognition.Busy() }
