package dissect

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"
)

const (
	deflateWindow = 32 << 10
	// The sync marker that RFC 7692 has senders strip, then an empty final block.
	deflateTail = "\x00\x00\xff\xff\x01\x00\x00\xff\xff"
	// Each final block in a message costs a copy of the window.
	maxFinalBlocks = 1024
)

// A websocket is the framing of one direction of a WebSocket connection.
type websocket struct {
	inflater   *inflater
	message    []byte
	unfinished bool // more frames of message are due
	deflated   bool
	binary     bool
	masked     bool
	// The end of the inflated messages so far. It is kept whatever the handshake
	// agreed: a sender without context takeover never refers to it.
	history []byte
	reader  bytes.Reader
	scratch [ws.MaxHeaderSize]byte
}

// header returns a size of 0 if b is too short.
func (w *websocket) header(b []byte) (h ws.Header, size int, err error) {
	w.reader.Reset(b)
	h, err = ws.ReadHeaderBuffer(&w.reader, w.scratch[:])
	size = len(b) - w.reader.Len()
	w.reader.Reset(nil)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return h, 0, nil
	case err != nil, h.Rsv2(), h.Rsv3(), h.OpCode.IsReserved(),
		h.OpCode.IsControl() && (!h.Fin || h.Length > ws.MaxControlFramePayloadSize):
		return h, 0, errBadFrame
	case h.Length > MaxMessage:
		return h, 0, errTooBig
	}
	return h, size, nil
}

func (w *websocket) measure(b []byte) (int, error) {
	h, size, err := w.header(b)
	if size == 0 {
		return 0, err
	}
	return size + int(h.Length), nil
}

// canStart wants a final frame. A first byte of 0, 1 or 2 is a valid header
// too, but it starts a great many other protocols' messages.
func (w *websocket) canStart(unit []byte) bool {
	h, size, _ := w.header(unit)
	if h.OpCode == ws.OpText && !h.Masked && !h.Rsv1() && !utf8.Valid(unit[size:]) {
		return false
	}
	return h.Fin && h.OpCode != ws.OpContinuation
}

func (w *websocket) open(unit []byte, missing int, p *Packet) (bool, error) {
	h, size, _ := w.header(unit)
	switch {
	case h.OpCode.IsControl(), h.OpCode == ws.OpContinuation && !w.unfinished:
		return false, nil
	case h.OpCode != ws.OpContinuation:
		w.message, w.deflated, w.binary, w.masked = w.message[:0], h.Rsv1(), h.OpCode == ws.OpBinary, h.Masked
	}
	start := len(w.message)
	if start+int(h.Length) > MaxMessage {
		w.interrupt()
		return false, errTooBig
	}
	w.message = append(w.message, unit[size:]...)
	if h.Masked {
		ws.Cipher(w.message[start:], h.Mask, 0)
	}
	if w.unfinished = !h.Fin && missing == 0; w.unfinished {
		return false, nil
	}
	p.Transport, p.Data, p.Missing, p.Binary = "ws", w.message, missing, w.binary
	if cap(w.message) > keptBuffer {
		w.message = nil
	}
	if !w.deflated {
		return true, nil
	}
	err := w.inflate(p)
	return err == nil, err
}

func (w *websocket) inflate(p *Packet) (err error) {
	if p.Missing > 0 {
		return errNoInflate
	}
	if p.Data, err = w.inflater.inflate(append(p.Data, deflateTail...), w.history); err != nil {
		w.interrupt()
		return err
	}
	w.history = append(w.history, lastWindow(p.Data)...)
	if len(w.history) > 2*deflateWindow {
		w.history = append(w.history[:0], lastWindow(w.history)...)
	}
	return nil
}

// interrupt drops the history too: a message that needs lost bytes then fails
// to inflate, where it would otherwise come out wrong.
func (w *websocket) interrupt() { w.unfinished, w.history = false, nil }

func lastWindow(b []byte) []byte { return b[max(0, len(b)-deflateWindow):] }

// An inflater is shared by all streams, since its tables are large.
type inflater struct {
	flate  io.ReadCloser
	in     bytes.Reader
	out    bytes.Buffer
	window []byte
}

// inflate returns bytes that are valid until its next call. A message may go on
// after a final block, with the same window (RFC 7692, section 7.2.3.4).
func (f *inflater) inflate(deflated, history []byte) ([]byte, error) {
	if f.flate == nil {
		f.flate = flate.NewReader(&f.in)
	}
	f.in.Reset(deflated)
	f.out.Reset()
	for finals := 0; f.in.Len() > len(deflateTail); finals++ {
		window := lastWindow(history)
		if finals > 0 {
			f.window = append(append(f.window[:0], window...), lastWindow(f.out.Bytes())...)
			window = lastWindow(f.window)
		}
		err := f.flate.(flate.Resetter).Reset(&f.in, window)
		if err == nil {
			_, err = f.out.ReadFrom(io.LimitReader(f.flate, int64(MaxMessage+1-f.out.Len())))
		}
		switch {
		case f.out.Len() > MaxMessage:
			return nil, errTooBig
		case err != nil, finals > maxFinalBlocks:
			return nil, errNoInflate
		}
	}
	return f.out.Bytes(), nil
}
