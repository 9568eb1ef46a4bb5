package browse

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/flow"
)

// Options say how to read a capture. The zero value tells everything by content, and lists it all.
type Options struct {
	Format, Prefix, Server string
	Port                   int
	Skip                   int
	Filter                 string
	Flow                   int // the one flow that is listed, counted from 1
}

// reading returns the options that take packets out of a file, for a schema that may be nil.
func (o *Options) reading(s *schema.Schema) capture.Options {
	r := flow.Layout{Schema: s}.Capture(capture.Options{Format: o.Format, Port: o.Port, Prefix: o.Prefix, Server: o.Server})
	r.Polling = r.Polling || s == nil // or Socket.IO could not be recognised
	return r
}

func (o *Options) texts() map[string]*string {
	return map[string]*string{"input": &o.Format, "prefix": &o.Prefix, "server": &o.Server, "filter": &o.Filter}
}

func (o *Options) numbers() map[string]*int {
	return map[string]*int{"port": &o.Port, "skip": &o.Skip, "flow": &o.Flow}
}

// Set changes the option that a flag names, if it is one of these.
func (o *Options) Set(name, value string) (known bool, err error) {
	value = strings.TrimSpace(value)
	if at := o.texts()[name]; at != nil {
		*at = value
		return true, nil
	}
	at, most := o.numbers()[name], 1<<24
	if at == nil {
		return false, nil
	} else if name == "port" {
		most = math.MaxUint16
	}
	if *at, err = strconv.Atoi(cmp.Or(value, "0")); err != nil || *at < 0 || *at > most {
		return true, fmt.Errorf("%s cannot be %.40q; write a whole number from 0 to %d", name, value, most)
	}
	return true, nil
}

// IsOption tells whether a flag's name is that of one of the Options.
func IsOption(name string) bool {
	known, _ := new(Options).Set(name, "")
	return known
}

// Changed returns the options that are not at their defaults, by name.
func (o *Options) Changed() map[string]string {
	changed := map[string]string{}
	for name, at := range o.texts() {
		changed[name] = *at
	}
	for name, at := range o.numbers() {
		if *at != 0 {
			changed[name] = strconv.Itoa(*at)
		}
	}
	maps.DeleteFunc(changed, func(_, value string) bool { return value == "" })
	return changed
}
