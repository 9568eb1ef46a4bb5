package codec_test

import (
	"fmt"

	"bitlens/codec"
)

func Example() {
	position := codec.Quantize(-1000, 1000, 12)

	w := codec.NewWriter(codec.LSB)
	w.Uint(1, 8) // the entity's id
	code, _ := position.Encode(123.4)
	w.Uint(code, position.Bits)
	fmt.Printf("% x\n", w.Bytes())

	r := codec.NewReader(w.Bytes(), codec.LSB)
	id := r.Uint(8)
	x := position.Decode(r.Uint(position.Bits))
	fmt.Printf("id %d, x %.2f, error %v\n", id, x, r.Err())
	// Output:
	// 01 fc 08
	// id 1, x 123.32, error <nil>
}
