package codec_test

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"testing"

	"bitlens/codec"
)

func TestQuantizerMatchesAnotherPacker(t *testing.T) {
	for _, v := range vectors[struct {
		Value, Range, Decoded float64
		Bits                  int
		Code                  uint64
	}](t, "quantized.jsonl") {
		q := codec.Quantize(-v.Range, v.Range, v.Bits)
		if code, _ := q.Encode(v.Value); code != v.Code || q.Decode(code) != v.Decoded {
			t.Errorf("%+v: got %d, %v", v, code, q.Decode(code))
		}
	}
}

func TestErrorIsAtMostHalfAStepAtEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for bits := 1; bits <= 32; bits++ {
		for range 200 {
			lo := rng.NormFloat64() * 100
			hi := lo + 1 + rng.Float64()*1000
			q := codec.Quantize(lo, hi, bits)
			v := lo + rng.Float64()*(hi-lo)
			code, clamped := q.Encode(v)
			if clamped || code>>bits != 0 || math.Abs(q.Decode(code)-v) > q.Step()/2+1e-12 {
				t.Fatalf("%v in %+v came back as %v", v, q, q.Decode(code))
			}
			a, degrees := codec.Angle{Bits: bits}, rng.NormFloat64()*500
			code, _ = a.Encode(degrees)
			if off := math.Abs(math.Remainder(a.Decode(code)-degrees, 360)); off > math.Ldexp(180, -bits)+1e-12 {
				t.Fatalf("%v degrees in %d bits is off by %v", degrees, bits, off)
			}
			f := codec.Fixed{Step: 0.25, Bits: bits + 1}
			v = (rng.Float64() - 0.5) * math.Ldexp(0.25, bits)
			if code, _ = f.Encode(v); math.Abs(f.Decode(code)-v) > 0.125 {
				t.Fatalf("%v in %+v came back as %v", v, f, f.Decode(code))
			}
		}
	}
}

func TestKnownCodes(t *testing.T) {
	down, even := codec.Quantize(0, 3, 2), codec.Quantize(0, 4, 2).PowerOfTwo()
	down.Rounding, even.Rounding = codec.Down, codec.Even
	serialize := codec.QuantizeByResolution(0, 10, 0.01)
	for i, c := range []struct {
		coding interface {
			Encode(float64) (uint64, bool)
		}
		v       float64
		code    uint64
		clamped bool
	}{
		{codec.Quantize(-1, 1, 8), 5, 255, true},
		{codec.Quantize(-1, 1, 8), math.NaN(), 0, true},
		{codec.Quantize(-20, 20, 10).ExactZero(), 0, 511, false},
		{codec.Quantize(0, 1, 32), 1, math.MaxUint32, false},
		{down, 1.9, 1, false},
		{even, 2.5, 2, false}, {even, 1.5, 2, false}, {even, 4, 3, false},
		{serialize, 0.005, 1, false}, {serialize, 0.025, 3, false}, {serialize, 0.105, 11, false},
		{serialize, 9.995, 1000, false}, {serialize, 2.5, 250, false},
		{codec.Fixed{Step: 0.1, Bits: 64}, 10.5, 105, false},
		{codec.Fixed{Step: 0.1, Bits: 16}, -100.5, 0x10000 - 1005, false},
		{codec.Fixed{Step: 1, Bits: 8}, 200, 127, true},
		{codec.Fixed{Step: 1, Bits: 64}, -1e30, 1 << 63, true},
		{codec.Angle{Bits: 8}, 359.9, 0, false}, {codec.Angle{Bits: 8}, -90, 192, false},
		{codec.SplitDecimal{}, -127.5, 0x8032, false}, {codec.SplitDecimal{}, 128, 0x7f64, false},
		{codec.SignedDecimal{Wrap: 360}, -180, 0x00b4, false}, {codec.SignedDecimal{}, -300, 0x80ff, true},
		{codec.Float{Bits: 16}, 1, 0x3c00, false}, {codec.Float{Bits: 16}, 1 + 0x1p-11, 0x3c00, false},
		{codec.Float{Bits: 16}, -1e6, 0xfbff, true}, {codec.Float{Bits: 32}, 1e300, 0x7f7fffff, true},
	} {
		if code, clamped := c.coding.Encode(c.v); code != c.code || clamped != c.clamped {
			t.Errorf("%d: %v gave %#x, clamped %v; want %#x, %v", i, c.v, code, clamped, c.code, c.clamped)
		}
	}
	if got := math.Float32bits(float32(codec.QuantizeByResolution(-100, 100, 0.01).Decode(384))); got != 0xC2C051EC {
		t.Errorf("serialize's code 384 is %#x", got)
	}
	if got := codec.Quantize(-20, 20, 10).ExactZero().Decode(511); got != 0 {
		t.Errorf("exact zero is %v", got)
	}
}

func TestEveryHalfFloatRoundTrips(t *testing.T) {
	half := codec.Float{Bits: 16}
	for code := range uint64(1 << 16) {
		v := half.Decode(code)
		if got, _ := half.Encode(v); got != code && !math.IsNaN(v) {
			t.Fatalf("%#x came back as %#x", code, got)
		}
	}
}

func TestQuaternionsPackAsTheEnginesDo(t *testing.T) {
	n := math.Sqrt(30)
	identity, tilted := [4]float64{0, 0, 0, 1}, [4]float64{1 / n, 3 / n, 4 / n, 2 / n}
	for _, c := range []struct {
		unity bool
		q     [4]float64
		code  uint64
	}{
		{false, identity, 0xDFF7FDFF}, {false, tilted, 0xA83E2F07},
		{true, identity, 0xC0000000}, {true, tilted, 0x88463108},
	} {
		p := codec.Quaternion{Bits: 10, Unity: c.unity}
		if code, _ := p.Encode(c.q); code != c.code {
			t.Errorf("%+v: got %#x", c, code)
		}
		code, _ := p.Encode([4]float64{-c.q[0], -c.q[1], -c.q[2], -c.q[3]})
		for i, got := range p.Decode(code) {
			if math.Abs(got-c.q[i]) > 0.003 {
				t.Errorf("%+v negated came back as %v", c, p.Decode(code))
			}
		}
		if w := p.Decode(math.MaxUint32)[3]; w != 0 {
			t.Errorf("squares over 1 gave a fourth of %v", w)
		}
	}
}

func TestUnityCountsZeroAsPositive(t *testing.T) {
	p, negativeZero := codec.Quaternion{Bits: 10, Unity: true}, math.Copysign(0, -1)
	for q, want := range map[[4]float64]uint64{
		{0, 0, 0, -1}: 0xE0080200, {0, 0.49816, 0, -0.86709}: 0xE00DA200, {-0.86709, 0, -0.49816, 0}: 0x2005A200,
		{negativeZero, 0, 0, 1}: 0xC0000000, {negativeZero, 0, -1, 0}: 0xA0080200,
	} {
		if code, _ := p.Encode(q); code != want {
			t.Errorf("%v: got %#x, want %#x", q, code, want)
		}
	}
}

func TestVarints(t *testing.T) {
	for _, c := range []struct {
		d   codec.Varint
		v   int64
		hex string
	}{
		{codec.LEB128, 300, "ac02"}, {codec.ZigZag, -2, "03"}, {codec.Mirror, 240, "f0"},
		{codec.Mirror, 2287, "f8ff"}, {codec.Mirror, 13998, "f92dbe"}, {codec.Mirror, 67824, "faf00801"},
		{codec.MirrorSigned, -1, "01"}, {codec.Teeworlds, -1, "40"}, {codec.Teeworlds, 64, "8001"},
		{codec.Teeworlds, -65, "c001"},
	} {
		var w codec.Writer
		w.Varint(c.d, uint64(c.v))
		if got := hex.EncodeToString(w.Bytes()); got != c.hex {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	for d := codec.LEB128; d <= codec.Teeworlds; d++ {
		for shift := range 64 {
			for _, v := range []uint64{1 << shift, 1<<shift - 1, -(1 << shift)} {
				w := codec.NewWriter(orders[shift%2])
				w.Uint(0, 3)
				w.Varint(d, v)
				r := codec.NewReader(w.Bytes(), orders[shift%2])
				r.Skip(3)
				if got := r.Varint(d); got != v || r.Err() != nil {
					t.Fatalf("dialect %d: %#x came back as %#x (%v)", d, v, got, r.Err())
				}
			}
		}
	}
	r := codec.NewReader(unhex(t, "ffffffffffffffffffff01"), codec.LSB)
	if r.Varint(codec.LEB128); r.Err() == nil {
		t.Error("an 11-byte varint was accepted")
	}
}
