package tune_test

import (
	"context"
	"fmt"
	"log"

	"bitlens/codec/schema"
	"bitlens/scenes"
	"bitlens/scenes/replication"
	"bitlens/scenes/tune"
)

func ExampleSearch() {
	var lift scenes.Recording
	for frame := range 101 {
		lift.Add(float64(frame)/20, "lift", "y", float64(frame)*0.3)
	}
	motion, err := lift.Source()
	if err != nil {
		log.Fatal(err)
	}
	layout, err := schema.Parse("lift.yaml", []byte("version: 1\nfields:\n  - {name: y, type: float}\n"))
	if err != nil {
		log.Fatal(err)
	}
	goal := tune.Goal{MaxError: map[string]float64{"": 0.06}}
	result, err := tune.Search(context.Background(), motion, layout, replication.Settings{}, goal)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Edits)
	fmt.Println(result.Before.PayloadBytes, "bytes become", result.After.PayloadBytes)
	// Output:
	// [y.type=quantized y.bits=8 y.min=0 y.max=30]
	// 404 bytes become 101
}
