// This program answers requests to exported Go, one a line. See exchange_test.go.
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"math"
	"os"
	"reflect"
	"strconv"
	"strings"
)

var tokens []string

func next() string {
	token := tokens[0]
	tokens = tokens[1:]
	return token
}

func optional(v reflect.Value) bool { return strings.HasPrefix(v.Type().Name(), "Optional[") }

func parse(v reflect.Value) {
	if optional(v) {
		v.Field(1).SetBool(true)
		v = v.Field(0)
	}
	switch token := next(); token[0] {
	case '{':
		for name := next(); name != "}"; name = next() {
			parse(v.FieldByName(name))
		}
	case '[':
		for i := 0; tokens[0] != "]"; i++ {
			if v.Kind() == reflect.Slice {
				v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			}
			parse(v.Index(i))
		}
		next()
	case 'n':
		bits, _ := strconv.ParseUint(token[1:], 16, 64)
		v.SetFloat(math.Float64frombits(bits))
	case 's', 'x':
		data, _ := hex.DecodeString(token[1:])
		v.Set(reflect.ValueOf(data).Convert(v.Type()))
	default:
		fmt.Sscan(token[1:], v.Addr().Interface())
	}
}

func show(v reflect.Value) string {
	var text string
	switch kind := v.Kind(); {
	case optional(v):
		return show(v.Field(0))
	case kind == reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			name, member := v.Type().Field(i).Name, v.Field(i)
			if !(optional(member) && !member.Field(1).Bool() || name == "Unresolved" && member.IsZero()) {
				text += name + " " + show(member) + " "
			}
		}
		return "{ " + text + "}"
	case kind == reflect.Slice || kind == reflect.Array:
		for i := 0; i < v.Len(); i++ {
			text += show(v.Index(i)) + " "
		}
		return "[ " + text + "]"
	case kind == reflect.String:
		return fmt.Sprintf("s%x", v.String())
	case kind == reflect.Bool:
		return fmt.Sprint("b", v.Bool())
	case kind == reflect.Float64 && math.IsNaN(v.Float()):
		return "n7ff8000000000000"
	case kind == reflect.Float64:
		return fmt.Sprintf("n%016x", math.Float64bits(v.Float()))
	}
	return fmt.Sprint("i", v.Interface())
}

func parsed(t reflect.Type) reflect.Value {
	v := reflect.New(t)
	parse(v.Elem())
	return v
}

var histories = map[string]reflect.Value{}

func call(flow string, method reflect.Value, data []byte) []reflect.Value {
	if method.Type().NumIn() == 1 {
		return method.Call([]reflect.Value{reflect.ValueOf(data)})
	}
	if !histories[flow].IsValid() {
		histories[flow] = reflect.New(method.Type().In(1).Elem())
	}
	return method.Call([]reflect.Value{reflect.ValueOf(data), histories[flow]})
}

func answer(layout, verb string) string {
	reused := reflect.ValueOf(packets[layout]) // so that anything stale would show
	switch verb {
	case "decode":
		data, _ := hex.DecodeString(next()[1:])
		if call(layout+verb, reused.MethodByName("Decode"), data)[0].IsNil() {
			return show(reused.Elem())
		}
	case "encode":
		results := call(layout+verb, parsed(reused.Type().Elem()).MethodByName("Encode"), []byte("before"))
		if results[1].IsNil() {
			return fmt.Sprintf("x%x", strings.TrimPrefix(string(results[0].Bytes()), "before"))
		}
	case "changes":
		entity := reflect.TypeOf(entities[layout])
		results := parsed(entity).MethodByName("Changes").CallSlice([]reflect.Value{parsed(reflect.SliceOf(entity)).Elem()})
		return show(results[0]) + " " + show(results[1])
	case "apply":
		held := parsed(reflect.TypeOf(entities[layout]))
		held.MethodByName("Apply").Call([]reflect.Value{parsed(held.Type().Elem())})
		return show(held.Elem())
	}
	return "error"
}

func main() {
	in, out := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
	in.Buffer(nil, 1<<24)
	for in.Scan() {
		tokens = strings.Fields(in.Text())
		fmt.Fprintln(out, answer(next(), next()))
	}
	out.Flush()
}
