package schema_test

import (
	"fmt"
	"log"

	"bitlens/codec/schema"
)

func Example() {
	s, err := schema.Parse("player.yaml", []byte(`
fields:
  - {name: id, type: uint, bits: 8}
  - {name: x, type: quantized, bits: 12, range: 1000}`))
	if err != nil {
		log.Fatal(err)
	}
	var out, in schema.Packet
	out.Add(s.Fields[0], 1)
	out.Add(s.Fields[1], 123.4)
	data, err := s.Encode(&out, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", data)

	if err := s.Decode(&in, data); err != nil {
		log.Fatal(err)
	}
	for i, e := range in.Entries {
		fmt.Printf("%s: %d bits from bit %d, %.2f\n", in.Path(i), e.Width, e.Bit, e.Number)
	}
	// Output:
	// 01 fc 08
	// id: 8 bits from bit 0, 1.00
	// x: 12 bits from bit 8, 123.32
	// (padding): 4 bits from bit 20, 0.00
}
