package export_test

import (
	"fmt"
	"log"
	"strings"

	"bitlens/codec/export"
	"bitlens/codec/schema"
)

func ExampleGenerate() {
	s, err := schema.Parse("game.yaml", []byte(`{name: game, fields: [{name: x, type: quantized, bits: 8, range: 100}]}`))
	if err != nil {
		log.Fatal(err)
	}
	source, err := export.Generate(s, "ts", export.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(export.FileName(s, "ts"))
	for line := range strings.Lines(string(source)) {
		if strings.HasPrefix(line, "export function") {
			fmt.Print(line)
		}
	}
	// Output:
	// game.ts
	// export function encode(p: Packet): Uint8Array {
	// export function decode(data: Uint8Array): Packet {
}
