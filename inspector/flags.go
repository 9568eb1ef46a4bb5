package inspector

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
)

// schemaFlags belong to every command that uses a layout.
type schemaFlags struct {
	Schema string   `placeholder:"NAME|FILE" help:"The layout: a preset or a YAML file. 'bitlens schemas' lists the presets."`
	Set    []string `sep:"none" placeholder:"x.bits=10" help:"Change one key of the schema, as a slider does. Repeatable."`
}

// load returns the schema, which is the default preset if none was named.
func (f schemaFlags) load() (*schema.Schema, error) { return input.Schema(f.Schema, f.Set) }

// loadIfGiven returns nil unless the flags ask for a schema.
func (f schemaFlags) loadIfGiven() (*schema.Schema, error) {
	if f.Schema == "" && len(f.Set) == 0 {
		return nil, nil
	}
	return f.load()
}

// captureFlags say how to get payloads out of an input.
type captureFlags struct {
	Port   int    `group:"Packets" placeholder:"N" help:"Keep only packets from or to this port."`
	Format string `group:"Packets" name:"input" placeholder:"FORMAT" help:"Read the input as this, whatever it looks like: ${formats}."`
	Prefix string `group:"Packets" placeholder:"KIND" help:"Split plain TCP at length prefixes of this kind: ${prefixes}."`
	Server string `group:"Packets" placeholder:"ADDR" help:"Which end is the server: ADDRESS, ADDRESS:PORT or :PORT. By default a handshake tells, or else the lower port."`
}

func (f captureFlags) options() (capture.Options, error) {
	return capture.Options{Format: f.Format, Port: f.Port, Prefix: f.Prefix, Server: f.Server}, checkPort(f.Port)
}

func checkPort(port int) error {
	if port < 0 || port > 65535 {
		return fmt.Errorf("--port is %d; a port is 1 to 65535", port)
	}
	return nil
}

// packetFlags say what to do with each payload.
type packetFlags struct {
	Skip   int    `group:"Packets" placeholder:"BYTES" help:"Drop this many bytes from the start of each packet."`
	Filter string `group:"Packets" placeholder:"EXPR" help:"Keep only packets for which this holds, such as 'id == 3 && x > 100'. It also knows n, time, len, src, dst and transport."`
}

func (f packetFlags) options(s *schema.Schema) flow.Options {
	return flow.Options{Layout: flow.Layout{Schema: s, Skip: f.Skip}, Filter: f.Filter}
}
