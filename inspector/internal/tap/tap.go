// Package tap relays live UDP between a game's clients and its server, shows
// what passes, and can record it.
package tap

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"bitlens/inspector/internal/capture"
)

// Limits of a Tap.
const (
	MaxClients  = 1000
	IdleTimeout = 5 * time.Minute
)

const (
	maxDatagram  = 1 << 16
	socketBuffer = 4 << 20 // asked of the system, which may grant less
)

// Options says where a Tap listens and relays. An address is HOST:PORT,
// :PORT or PORT; without a host it is on loopback.
type Options struct {
	Listen string // empty means port 7778
	To     string // the game's server
	Record string // path of a pcapng file to write, or empty

	maxClients  int // zero means MaxClients
	idleTimeout time.Duration
}

// Stats counts what a Tap has done so far.
type Stats struct {
	Packets    int // datagrams seen, in both directions
	Bytes      int // their payload bytes
	Clients    int // clients now being relayed
	Unseen     int // relayed, but left out of Packets because its consumer lagged
	Unrecorded int // relayed, but left out of the recording because the disk lagged or failed
	Refused    int // datagrams from new clients past the client limit
	Failed     int // failed sends, and reports that nothing listens at the server's port
}

// A Tap relays UDP between a game's clients and its server. Each client gets
// its own socket towards the server, so the server can tell them apart.
type Tap struct {
	listener    *net.UDPConn
	server      netip.AddrPort
	maxClients  int
	idleTimeout time.Duration
	relays      sync.WaitGroup
	recording   *recording   // nil when not recording
	close       func() error // stop, but only once

	mu      sync.Mutex // never held across a wait for the network, the disk or the consumer
	clients map[netip.AddrPort]*session
	view    *backlog
	start   time.Time
	stats   Stats
	closed  bool
}

// A session is one client's socket towards the server.
type session struct {
	upstream *net.UDPConn
	lastSent time.Time // guarded by Tap.mu
}

// Listen starts relaying. The caller must close the tap.
func Listen(o Options) (*Tap, error) {
	listen, server, err := addresses(o)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(listen))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s; choose another --listen address: %w", listen, err)
	}
	_ = listener.SetReadBuffer(socketBuffer) // the default size works, with less room for bursts
	t := &Tap{
		listener: listener, server: server,
		maxClients:  cmp.Or(o.maxClients, MaxClients),
		idleTimeout: cmp.Or(o.idleTimeout, IdleTimeout),
		clients:     map[netip.AddrPort]*session{},
		view:        newBacklog(),
	}
	if o.Record != "" {
		if t.recording, err = startRecording(o.Record, server); err != nil {
			listener.Close()
			return nil, err
		}
	}
	t.close = sync.OnceValue(t.stop)
	t.relays.Go(t.relayToServer)
	return t, nil
}

// Addr returns the address that clients should connect to.
func (t *Tap) Addr() netip.AddrPort {
	return unmapped(t.listener.LocalAddr().(*net.UDPAddr).AddrPort())
}

// Packets delivers a copy of each datagram, addressed as if client and server
// spoke directly. N counts every datagram, so it jumps over those that a slow
// consumer missed. Close closes the channel.
func (t *Tap) Packets() <-chan capture.Packet { return t.view.packets }

// Stats returns the counts so far. It may be called after Close.
func (t *Tap) Stats() Stats {
	t.mu.Lock()
	defer t.mu.Unlock()
	stats := t.stats
	stats.Clients = len(t.clients)
	if t.recording != nil {
		stats.Unrecorded += int(t.recording.lost.Load())
	}
	return stats
}

// Close stops relaying and finishes the recording. Its error is the recording's.
func (t *Tap) Close() error { return t.close() }

func (t *Tap) stop() error {
	t.mu.Lock()
	t.closed = true
	for _, client := range t.clients {
		client.upstream.Close()
	}
	t.mu.Unlock()
	t.listener.Close()
	t.relays.Wait()
	close(t.view.packets)
	if t.recording == nil {
		return nil
	}
	return t.recording.finish()
}

func (t *Tap) relayToServer() {
	buf := make([]byte, maxDatagram)
	for {
		n, from, err := t.listener.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			t.countFailure(err)
			continue
		}
		from = unmapped(from)
		upstream := t.upstreamFor(from)
		if upstream == nil {
			continue
		}
		t.observe(from, t.server, buf[:n])
		if _, err := upstream.Write(buf[:n]); err != nil {
			// The error may belong to an earlier datagram, sent while the server was down.
			t.countFailure(err)
			_, _ = upstream.Write(buf[:n])
		}
	}
}

// upstreamFor returns the client's socket to the server, or nil if it cannot have one.
func (t *Tap) upstreamFor(addr netip.AddrPort) *net.UDPConn {
	t.mu.Lock()
	defer t.mu.Unlock()
	if client := t.clients[addr]; client != nil {
		client.lastSent = time.Now()
		return client.upstream
	}
	if t.closed {
		return nil
	}
	if len(t.clients) >= t.maxClients {
		t.stats.Refused++
		return nil
	}
	upstream, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(t.server))
	if err != nil {
		t.stats.Failed++
		return nil
	}
	_ = upstream.SetReadBuffer(socketBuffer)
	client := &session{upstream, time.Now()}
	t.clients[addr] = client
	t.relays.Go(func() { t.relayToClient(addr, client) })
	return upstream
}

func (t *Tap) relayToClient(addr netip.AddrPort, client *session) {
	buf := make([]byte, maxDatagram)
	for {
		_ = client.upstream.SetReadDeadline(time.Now().Add(t.idleTimeout)) // fails only once closed, as Read then does
		n, err := client.upstream.Read(buf)
		switch {
		case err == nil:
			t.observe(t.server, addr, buf[:n])
			_, err = t.listener.WriteToUDPAddrPort(buf[:n], addr)
			t.countFailure(err)
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, os.ErrDeadlineExceeded):
			if t.expire(addr, client) {
				return
			}
		default:
			t.countFailure(err)
		}
	}
}

// expire forgets a client to which the server has been silent, if it has been silent too.
func (t *Tap) expire(addr netip.AddrPort, client *session) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(client.lastSent) < t.idleTimeout {
		return false
	}
	delete(t.clients, addr)
	client.upstream.Close()
	return true
}

func (t *Tap) countFailure(err error) {
	if err == nil || errors.Is(err, net.ErrClosed) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stats.Failed++
}

// observe runs before a datagram is sent on, so that its reply is never seen first.
func (t *Tap) observe(src, dst netip.AddrPort, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if t.stats.Packets == 0 {
		t.start = now
		if t.recording != nil {
			t.recording.start = now
		}
	}
	t.stats.Packets++
	t.stats.Bytes += len(data)
	p := capture.Packet{
		N: t.stats.Packets, Time: now.Sub(t.start).Seconds(), Timed: true,
		Src: src, Dst: dst, Transport: "udp", Data: data,
		FromServer: src == t.server, ServerKnown: true,
	}
	if !t.view.offer(p) {
		t.stats.Unseen++
	}
	if t.recording != nil && !t.recording.queue.offer(p) {
		t.stats.Unrecorded++
	}
}
