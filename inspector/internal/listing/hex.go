package listing

import "encoding/hex"

type hexFormat struct{}

func (hexFormat) print(out *output, p *packet) {
	out.buf = append(hex.AppendEncode(out.buf, p.Data), '\n')
}
