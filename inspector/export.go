package inspector

import (
	"errors"

	"bitlens/codec/export"
	"bitlens/inspector/internal/capture"
)

var exportCommand = command{
	name:    "export",
	summary: "Write a layout as Go, TypeScript, C#, C++ or a Wireshark dissector.",
	examples: `
bitlens export --schema game.yaml --lang ts -o packet.ts
bitlens export --schema game.yaml --lang cs --package Game.Net -o Packet.cs
bitlens export --schema game.yaml --lang cpp --replication -o packet.h
bitlens export --schema game.yaml --lang lua --port 7777 -o game.lua`,
	flags: func() runner { return &exportFlags{} },
}

type exportFlags struct {
	Lang        string      `required:"" enum:"${languages}" placeholder:"LANG" help:"One of ${enum}."`
	Layout      schemaFlags `embed:""`
	Port        int         `placeholder:"N" help:"The UDP port that a dissector claims. Without one, use Decode As."`
	Package     string      `placeholder:"NAME" help:"The Go package or the C# or C++ namespace. By default it comes from the schema's name."`
	Replication bool        `help:"Add a Sender and a Receiver, which write and read what measure does with --baseline acked."`
	Target      string      `enum:"es2020,es2015" default:"es2020" placeholder:"ES" help:"For TypeScript: es2020, or es2015, in which a varint is a number."`
	Output      string      `short:"o" placeholder:"FILE" help:"Write here in place of standard output."`
}

func (f *exportFlags) run(c *console) error {
	if f.Port != 0 && f.Lang != "lua" {
		return errors.New("--port is only for --lang lua")
	}
	if f.Target == "es2015" && f.Lang != "ts" {
		return errors.New("--target is only for --lang ts")
	}
	if err := errors.Join(capture.CheckPort(f.Port), checkOutput(f.Output, f.Layout.Schema)); err != nil {
		return err
	}
	s, err := f.Layout.load()
	if err != nil {
		return err
	}
	code, err := export.Generate(s, f.Lang, export.Options{Port: f.Port, Package: f.Package, Replication: f.Replication, ES2015: f.Target == "es2015"})
	if err != nil {
		return err
	}
	return c.saveText(f.Output, code)
}
