package schema

// A fieldType is one value of the `type` key. Each lives in a type_*.go file.
type fieldType struct {
	// keys are the ones it takes besides those of every field.
	keys []string
	// read fills in the field from its keys.
	read func(k *keys, f *Field)
}

var fieldTypes = map[string]fieldType{
	"uint":           integerType,
	"int":            integerType,
	"bool":           boolType,
	"mask":           maskType,
	"varint":         varintType,
	"float":          floatType,
	"quantized":      quantizedType,
	"fixed":          fixedType,
	"angle":          angleType,
	"split_decimal":  splitDecimalType,
	"signed_decimal": signedDecimalType,
	"quaternion":     quaternionType,
	"bytes":          bytesType,
	"string":         stringType,
	"align":          alignType,
	"computed":       computedType,
}

// setBits gives a field a fixed width in which every code is valid.
func (f *Field) setBits(bits int) { f.Bits, f.Top = bits, ones(bits) }

// readBits takes the width from the `bits` key, and offers it to a slider.
func (f *Field) readBits(k *keys, most int64) {
	f.setBits(int(k.whole("bits", 1, most)))
	f.Params = append(f.Params, Param{
		Key: "bits", Value: float64(f.Bits), Min: 1, Max: float64(min(most, 32)), Whole: true,
	})
}

// setGrid describes evenly spaced values that are rounded to the nearest.
func (f *Field) setGrid(lo, hi, step float64) {
	f.Min, f.Max, f.Step, f.WorstError = lo, hi, step, step/2
}

func ones(bits int) uint64 { return 1<<uint(bits) - 1 }
