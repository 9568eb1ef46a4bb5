package scenes_test

import (
	"fmt"
	"log"
	"strings"

	"bitlens/scenes"
)

func ExampleNew() {
	source, err := scenes.New("swarm", scenes.Options{Entities: 100})
	if err != nil {
		log.Fatal(err)
	}
	info := source.Info()
	state := scenes.NewState(info.Entities, len(info.Extra))
	source.Frame(90, state)
	fmt.Println(len(state.Columns[scenes.X]), "entities at second", source.Time(90), "with", info.Extra)
	// Output: 100 entities at second 1.5 with [health animation]
}

func ExampleReadTrace() {
	const trace = `time,entity,position
0.0,hero,(1.00, 0.00, 4.00)
0.5,hero,(2.50, 0.00, 6.00)
`
	source, err := scenes.ReadTrace(strings.NewReader(trace), scenes.TraceOptions{})
	if err != nil {
		log.Fatal(err)
	}
	state := scenes.NewState(1, 0)
	source.Frame(1, state)
	fmt.Println(source.Info().IDs, "on", source.Info().Ground, "at speed", state.Columns[scenes.Speed][0])
	// Output: [hero] on [x z] at speed 5
}

func ExampleRecording() {
	r := scenes.Recording{Changes: true}
	r.Add(0, "crate", "x", 3)
	r.Tick(1)
	r.Remove(2, "crate")
	source, err := r.Source()
	if err != nil {
		log.Fatal(err)
	}
	state := scenes.NewState(1, 0)
	for frame := range source.Info().Frames {
		source.Frame(frame, state)
		fmt.Println(state.Live[0], state.Columns[scenes.X][0])
	}
	// Output:
	// true 3
	// true 3
	// false 3
}
