package listing

import (
	"encoding/hex"
	"encoding/json"
	"strconv"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/flow"
)

type jsonFormat struct {
	spans bool
}

func (f jsonFormat) print(out *output, p *flow.Message) {
	b := appendEnvelope(out.buf, p)
	if p.Schema != nil {
		b = p.Values.AppendJSON(append(b, `,"values":`...))
	}
	if out.buf = b; f.spans {
		f.printSpans(out, p)
	}
	out.buf = append(appendTrouble(out.buf, p), "}\n"...)
}

func appendEnvelope(b []byte, p *flow.Message) []byte {
	b = appendInt(b, `{"n":`, p.N)
	if p.Frame > 0 {
		b = appendInt(b, `,"frame":`, p.Frame)
	}
	if p.Timed {
		b = appendTime(append(b, `,"time":`...), p.Time)
	}
	if p.Src.IsValid() {
		b = p.Src.AppendTo(append(b, `,"src":"`...))
		b = append(p.Dst.AppendTo(append(b, `","dst":"`...)), '"')
	}
	if p.Transport != "" {
		b = strconv.AppendQuote(append(b, `,"transport":`...), p.Transport)
	}
	if route := p.Route(); route != "" {
		b = strconv.AppendQuote(append(b, `,"path":`...), route)
	}
	return append(hex.AppendEncode(append(b, `,"hex":"`...), p.Data), '"')
}

func (f jsonFormat) printSpans(out *output, p *flow.Message) {
	out.buf = append(out.buf, `,"spans":[`...)
	if p.Schema == nil && len(p.Data) > 0 {
		out.buf = append(appendInt(out.buf, `{"path":"(unread)","bit":0,"width":`, 8*len(p.Data)), '}')
	}
	comma := ""
	for i := range p.Values.Entries {
		if p.Values.Entries[i].IsSpan() {
			out.buf, comma = appendSpan(append(out.buf, comma...), &p.Values, i), ","
			out.spill()
		}
	}
	out.buf = append(out.buf, ']')
}

func appendSpan(b []byte, values *schema.Packet, i int) []byte {
	e := &values.Entries[i]
	b = appendString(b, `{"path":`, values.Path(i))
	b = appendInt(appendInt(b, `,"bit":`, e.Bit), `,"width":`, e.Width)
	if hasCode(e) {
		b = strconv.AppendUint(append(b, `,"code":`...), e.Code, 10)
	}
	if delta, ok := values.Delta(i); ok {
		b = strconv.AppendInt(append(b, `,"difference":`...), delta.Difference, 10)
		b = appendBaseline(b, e, delta)
	}
	return append(b, '}')
}

func appendBaseline(b []byte, e *schema.Entry, delta schema.Delta) []byte {
	if e.Field.Relative.Last() {
		return b
	}
	return strconv.AppendUint(append(b, `,"baseline":`...), delta.Baseline, 10)
}

// hasCode tells whether a span's Code is a number that the wire stands for.
func hasCode(e *schema.Entry) bool {
	switch e.Kind {
	case schema.Unresolved, schema.Framing:
		return false
	case schema.Padding, schema.Unread:
		return e.Width <= 64
	case schema.Value:
		return e.Field.Shape != schema.Data
	}
	return true
}

func appendTrouble(b []byte, p *flow.Message) []byte {
	if p.Missing > 0 {
		b = appendInt(b, `,"missing":`, p.Missing)
	}
	if p.Unread > 0 {
		b = appendInt(b, `,"unread":`, p.Unread)
	}
	if p.Unresolved >= 0 {
		delta, _ := p.Values.Delta(p.Unresolved)
		b = appendString(b, `,"unresolved":{"path":`, p.Values.Path(p.Unresolved))
		b = append(appendBaseline(b, &p.Values.Entries[p.Unresolved], delta), '}')
	}
	if p.Values.Context.AfterLoss {
		b = append(b, `,"after_loss":true`...)
	}
	if p.Values.Context.Late {
		b = append(b, `,"late":true`...)
	}
	if p.Fault != nil {
		b = appendInt(appendString(b, `,"error":{"path":`, p.Fault.Path), `,"bit":`, p.Fault.Bit)
		b = append(appendString(b, `,"message":`, p.Fault.Message), '}')
	}
	return b
}

func appendInt(b []byte, key string, n int) []byte {
	return strconv.AppendInt(append(b, key...), int64(n), 10)
}

func appendString(b []byte, key, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(append(b, key...), quoted...)
}

func appendTime(b []byte, seconds float64) []byte {
	return strconv.AppendFloat(b, seconds, 'f', -1, 64)
}
