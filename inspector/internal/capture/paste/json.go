package paste

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"bitlens/inspector/internal/capture/dissect"
)

var errNotJSONLines = errors.New("JSON must have one whole object on each line; jq -c prints it so")

// A jsonParser reads the lines that decode --format json prints.
type jsonParser struct {
	text *text
	data []byte
}

func (r *jsonParser) next(p *Packet) bool {
	for {
		l, ok := r.text.nextWithText()
		if !ok {
			return false
		}
		err := r.parse(l.text, p)
		if err == nil {
			return true
		}
		r.text.fault(l.number, err)
	}
}

func (r *jsonParser) parse(s string, p *Packet) error {
	var object struct {
		Hex                 *string
		Time                *float64
		Src, Dst            netip.AddrPort
		Transport           string
		Frame, Missing      uint32
		Binary, Stream, Gap bool
		FromServer          *bool `json:"from_server"`
	}
	err := json.Unmarshal([]byte(s), &object)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrongType.Field != "" {
		return fmt.Errorf("%q has a value of the wrong kind (%s)", strings.ToLower(wrongType.Field), wrongType.Value)
	}
	switch {
	case s[0] != '{' || len(s) == 1:
		return errNotJSONLines
	case err != nil:
		return fmt.Errorf("not a packet as decode --format json prints it: %w", err)
	case object.Hex == nil:
		return errors.New(`the object has no "hex"`)
	case len(*object.Hex) > 2*MaxPacket:
		return errPacketLimit
	}
	switch object.Transport {
	case "", "udp", "ws", "tcp", "http":
	default:
		return fmt.Errorf(`"transport" is %s; it takes udp, ws, tcp or http`, excerpt(object.Transport))
	}
	if r.data, err = appendHex(r.data[:0], *object.Hex); err != nil {
		return fmt.Errorf(`in "hex", %w`, err)
	}
	p.Level, p.Packet = Payload, dissect.Packet{
		Data: r.data, Missing: int(object.Missing), Frame: int(object.Frame),
		Src: withoutZone(object.Src), Dst: withoutZone(object.Dst), Transport: object.Transport,
		Binary: object.Binary, Stream: object.Stream, Gap: object.Gap,
	}
	if object.FromServer != nil {
		p.FromServer, p.ServerKnown = *object.FromServer, true
	}
	if object.Time != nil {
		p.Time, p.Timed = *object.Time, true
	}
	return nil
}

// withoutZone drops an IPv6 zone, which could carry any text to the terminal.
func withoutZone(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().WithZone(""), a.Port())
}
