package capture

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// serverComment starts the pcapng comment in which a recording names its server.
const serverComment = "game server: "

// An endpoint matches addresses. A zero address or port matches any.
type endpoint struct {
	addr netip.Addr
	port uint16
}

func parseEndpoint(s string) (endpoint, error) {
	if port, err := strconv.ParseUint(strings.TrimPrefix(s, ":"), 10, 16); err == nil && port > 0 {
		return endpoint{port: uint16(port)}, nil
	}
	if a, err := netip.ParseAddrPort(s); err == nil && a.Port() > 0 {
		return endpoint{a.Addr().Unmap().WithZone(""), a.Port()}, nil
	}
	if a, err := netip.ParseAddr(strings.Trim(s, "[]")); err == nil {
		return endpoint{addr: a.Unmap().WithZone("")}, nil
	}
	return endpoint{}, fmt.Errorf("--server %q: write an IP address, ADDRESS:PORT or :PORT, such as 192.0.2.1:7777", s)
}

func (e endpoint) matches(a netip.AddrPort) bool {
	return (!e.addr.IsValid() || e.addr == a.Addr().Unmap()) && (e.port == 0 || e.port == a.Port())
}

// markServer takes e for p's server, if it matches just one of p's ends.
func (e endpoint) markServer(p *Packet) bool {
	if e == (endpoint{}) || e.matches(p.Src) == e.matches(p.Dst) {
		return false
	}
	p.FromServer, p.ServerKnown = e.matches(p.Src), true
	return true
}

// guessServer takes the lower port for the server, and between equal ports the lower address.
func guessServer(p *Packet) {
	if from, to := p.Src.Port(), p.Dst.Port(); !p.ServerKnown {
		p.FromServer = from < to || from == to && p.Src.Addr().Less(p.Dst.Addr())
	}
}
