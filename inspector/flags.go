package inspector

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
	"bitlens/inspector/internal/input"
)

// schemaFlags belong to every command that uses a layout.
type schemaFlags struct {
	Schema string   `placeholder:"NAME|FILE" help:"The layout: a preset, a YAML file, a .proto file, or for a capture auto. 'bitlens schemas' lists the presets."`
	Set    []string `sep:"none" placeholder:"x.bits=10" help:"Change one key of the schema, as a slider does. Repeatable."`
}

// load returns the schema, which is the default preset if none was named.
func (f schemaFlags) load() (*schema.Schema, error) { return input.Schema(f.Schema, f.Set) }

// given tells whether the flags ask for a schema.
func (f schemaFlags) given() bool { return f.Schema != "" || len(f.Set) > 0 }

// captureFlags say how to get payloads out of an input.
type captureFlags struct {
	Port   int    `group:"Packets" placeholder:"N" help:"Keep only packets from or to this port."`
	Format string `group:"Packets" name:"input" placeholder:"FORMAT" help:"Read the input as this, whatever it looks like: ${formats}."`
	Prefix string `group:"Packets" placeholder:"KIND" help:"Split plain TCP at length prefixes of this kind: ${prefixes}."`
	Server string `group:"Packets" placeholder:"ADDR" help:"Which end is the server: ADDRESS, ADDRESS:PORT or :PORT. By default a handshake tells, or else the lower port."`
}

func (f captureFlags) options() (capture.Options, error) {
	return capture.Options{Format: f.Format, Port: f.Port, Prefix: f.Prefix, Server: f.Server}, capture.CheckPort(f.Port)
}

// packetFlags say what to do with each payload.
type packetFlags struct {
	Skip    int    `group:"Packets" placeholder:"BYTES" help:"Drop this many bytes from the start of each packet."`
	Over    string `group:"Packets" placeholder:"NAME|FILE" help:"The transport under the schema, such as enet, litenetlib, kcp2k or mirror. With no --schema, its messages are shown as bytes."`
	Message string `group:"Packets" placeholder:"TYPE[,TYPE]" help:"With a .proto file, the type of the server's messages, then of the client's. By default, the ones that fit."`
	Filter  string `group:"Packets" placeholder:"EXPR" help:"Keep only packets for which this holds, such as 'id == 3 && x > 100'. It also knows n, time, len, src, dst and transport."`
}

// layer returns the schema's flags with what these, and the pairs of --map, add to it.
func (f packetFlags) layer(layout schemaFlags, names map[string]string) (schemaFlags, error) {
	if layout.Schema == flow.Auto && f.Over != "" {
		return layout, errors.New("--schema auto finds the transport itself; remove it or --over")
	}
	layout.Schema, layout.Set = input.Over(f.Over, layout.Schema, slices.Clone(layout.Set))
	if f.Message != "" && !strings.HasSuffix(strings.ToLower(layout.Schema), ".proto") {
		return layout, errors.New("--message chooses among the types of a .proto file; give that as --schema")
	} else if server, client, both := strings.Cut(f.Message, ","); both {
		layout.Set = append(layout.Set, "message.message="+server, "message.client_message="+client)
	} else if server != "" {
		layout.Set = append(layout.Set, "message.message="+server)
	}
	if len(names) > 0 {
		pairs, _ := json.Marshal(names) // strings always marshal, and JSON is YAML
		layout.Set = append(layout.Set, "map="+string(pairs))
	}
	return layout, nil
}

// reading returns how to decode, having found any fault in the flags before input is awaited.
// Under --schema auto it has no schema yet; see [console.recognize].
func (f packetFlags) reading(layout schemaFlags, names map[string]string) (reading, error) {
	layout, err := f.layer(layout, names)
	if err != nil {
		return reading{}, err
	}
	r := reading{Options: flow.Options{Layout: flow.Layout{Skip: f.Skip}, Filter: f.Filter}}
	if r.auto = layout.Schema == flow.Auto; r.auto {
		r.edits, err = input.Edits(layout.Set)
		return r, err
	}
	if layout.given() {
		if r.Schema, err = layout.load(); err != nil {
			return r, err
		}
	}
	_, err = flow.NewDecoder(r.Options)
	return r, err
}

// orAuto asks for the protocol to be recognised, unless the flags name a layout or a transport.
func (f packetFlags) orAuto(layout schemaFlags) schemaFlags {
	if !layout.given() && f.Over == "" {
		layout.Schema = flow.Auto
	}
	return layout
}
