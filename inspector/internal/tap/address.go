package tap

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

const defaultPort = "7778"

func addresses(o Options) (listen, server netip.AddrPort, err error) {
	if o.To == "" {
		return listen, server, errors.New("the tap needs the server's address, such as --to 127.0.0.1:7777")
	}
	if listen, err = resolve("--listen", cmp.Or(o.Listen, defaultPort)); err != nil {
		return listen, server, err
	}
	if server, err = resolve("--to", o.To); err != nil {
		return listen, server, err
	}
	switch {
	case server.Port() == 0:
		err = fmt.Errorf("--to %s: the server's port cannot be 0", o.To)
	case server.Addr().IsUnspecified():
		err = fmt.Errorf("--to %s: name the server's own address, such as 127.0.0.1:%d", o.To, server.Port())
	case receivesFor(listen, server):
		err = fmt.Errorf("the tap would relay to itself at %s; give --listen a port other than the server's", server)
	}
	return listen, server, err
}

func resolve(flag, address string) (netip.AddrPort, error) {
	hostPort := address
	if !strings.Contains(address, ":") {
		hostPort = ":" + address
	}
	host, port, err := net.SplitHostPort(hostPort)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%s %q: write HOST:PORT or PORT, with a port up to 65535, such as 127.0.0.1:7777", flag, address)
	}
	resolved, err := net.ResolveUDPAddr("udp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%s %s: %w", flag, address, err)
	}
	return unmapped(resolved.AddrPort()), nil
}

// receivesFor reports whether a socket bound to listen gets what is sent to target.
func receivesFor(listen, target netip.AddrPort) bool {
	if listen.Port() != target.Port() {
		return false
	}
	if !listen.Addr().IsUnspecified() {
		return listen.Addr() == target.Addr()
	}
	own, _ := net.InterfaceAddrs() // without the list, loopback is still caught
	for _, addr := range own {
		if subnet, ok := addr.(*net.IPNet); ok && subnet.IP.Equal(target.Addr().AsSlice()) {
			return true
		}
	}
	return target.Addr().IsLoopback()
}

func unmapped(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}
