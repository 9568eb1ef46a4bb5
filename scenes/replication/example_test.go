package replication_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

func ExampleMeasure() {
	motion, err := scenes.ReadTrace(strings.NewReader("t,id,x,y\n0,1,0,0\n0.05,1,5,0\n"), scenes.TraceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	layout, err := schema.Parse("game.yaml", []byte(`
version: 1
name: game
fields:
  - {name: x, type: quantized, bits: 8, range: 1}
`))
	if err != nil {
		log.Fatal(err)
	}
	report, err := replication.Measure(context.Background(), motion, layout, replication.Settings{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.PayloadBytes, "bytes, off by up to", report.Error.Max)
	for _, f := range report.Findings {
		fmt.Println(f.Kind, f.Set)
	}
	// Output:
	// 2 bytes, off by up to 4
	// clamped [x.range=5]
}
