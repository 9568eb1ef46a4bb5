package tracefile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// choices are what the user has decided. Besides roles, --map takes a role with
// its unit, the order of Euler angles, and a receiver.
type choices struct {
	Mapping
	preferFrames bool
	// units is by role: time, heading or euler.
	units                map[string]string
	eulerOrder, receiver string
}

var unitRoles = []string{"time_s", "time_ms", "time_us", "time_ns", "heading_deg", "heading_rad", "euler_deg", "euler_rad"}

func newChoices(o Options) (c choices, err error) {
	c = choices{preferFrames: o.PreferFrames, units: map[string]string{}}
	columns := map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(o.Columns)) {
		key, value := strings.ToLower(strings.TrimSpace(given)), strings.TrimSpace(o.Columns[given])
		if slices.Contains(unitRoles, key) {
			role, unit, _ := strings.Cut(key, "_")
			key, c.units[role] = role, unit
		}
		switch key {
		case "dst":
			c.receiver = value
		case "euler":
			c.eulerOrder = strings.ToLower(value)
			if string(slices.Sorted(slices.Values([]byte(c.eulerOrder)))) != "xyz" {
				return c, fmt.Errorf("--map %s=%s: give the axes of yaw, pitch and roll in that order, such as zyx or yxz", given, value)
			}
		default:
			columns[key] = value
		}
	}
	c.Mapping, err = NewMapping(columns)
	return c, err
}
