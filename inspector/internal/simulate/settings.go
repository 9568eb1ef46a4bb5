package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/input"
	"bitlens/scenes"
	"bitlens/scenes/replication"
)

// Settings are all that a run needs besides its motion and its schema. Flags,
// lessons and links spell them with the same names. Zero means the default.
type Settings struct {
	Entities int               `group:"Motion" placeholder:"N" help:"Entities in a scene, 1 to 10000."`
	Duration time.Duration     `group:"Motion" placeholder:"D" help:"Length of the run, such as 10s. A scene lasts 20s, a trace as long as it is."`
	Seed     uint64            `group:"Motion" placeholder:"N" help:"Seed of the scene and the link."`
	FPS      float64           `group:"Motion" name:"fps" placeholder:"HZ" help:"Frames a second of a scene (60), or of a trace that has only frame numbers."`
	Map      map[string]string `group:"Motion" mapsep:"," placeholder:"x=COLUMN" help:"The trace's column for a role, or for time, frame or id."`
	Ground   string            `group:"Motion" placeholder:"PLANE" help:"The trace's ground plane: xy, xz or yz."`

	Rate      float64       `group:"Sending" placeholder:"HZ" help:"Packets a second (20)."`
	Players   int           `group:"Sending" placeholder:"N" help:"Clients that the server sends to (1)."`
	Baseline  string        `group:"Sending" placeholder:"sent|acked" help:"What the sender compares with (sent)."`
	Keyframe  time.Duration `group:"Sending" placeholder:"D" help:"Send everything this often."`
	Smoothing string        `group:"Sending" placeholder:"HOW" help:"none, interpolate or extrapolate."`
	Delay     time.Duration `group:"Sending" placeholder:"D" help:"How far behind interpolation draws. By default it suits the rate and jitter."`

	Radius        float64 `group:"Sending" placeholder:"R" help:"Send only the entities within this distance of the viewer."`
	Viewer        string  `group:"Sending" placeholder:"ID" help:"The entity that --radius is around (the first)."`
	PacketBudget  int     `group:"Sending" placeholder:"BYTES" help:"Send one packet of at most this size a tick, filled by accumulated priority."`
	DeadReckoning bool    `group:"Sending" help:"Send a position only when the receiver's extrapolation is past its threshold."`

	Link    string         `group:"Link" placeholder:"NAME" help:"perfect, lan, broadband, wifi, mobile or bad-mobile. The flags below replace its parts."`
	Loss    *Percent       `group:"Link" placeholder:"PERCENT" help:"Packets lost."`
	Burst   *float64       `group:"Link" placeholder:"N" help:"Mean packets lost in a row."`
	Latency *time.Duration `group:"Link" placeholder:"D" help:"One-way delay, such as 80ms."`
	Jitter  *time.Duration `group:"Link" placeholder:"D" help:"The delay varies by up to this, either way."`
}

// Percent is a number that may be written with its sign, as in 5%.
type Percent float64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Percent) UnmarshalText(text []byte) error {
	v, err := strconv.ParseFloat(strings.TrimSuffix(string(text), "%"), 64)
	if err != nil {
		return fmt.Errorf("%q is not a percentage; write a number such as 5", text)
	}
	*p = Percent(v)
	return nil
}

// Scene returns the options of a built-in scene.
func (s Settings) Scene() scenes.Options {
	return scenes.Options{Entities: s.Entities, Seed: s.Seed, FPS: s.FPS, Duration: s.Duration}
}

// Replication returns the settings of the sender, link and receiver.
func (s Settings) Replication() (replication.Settings, error) {
	var names []string
	links := replication.Links()
	for _, named := range links {
		names = append(names, named.Name)
	}
	i := slices.Index(names, cmp.Or(s.Link, "perfect"))
	if i < 0 {
		return replication.Settings{}, fmt.Errorf("there is no link %q; use one of %s", s.Link, strings.Join(names, ", "))
	}
	link := links[i].Link
	return replication.Settings{
		Rate: s.Rate, Players: s.Players, Seed: s.Seed,
		Baseline: replication.Baseline(s.Baseline), Keyframe: s.Keyframe,
		Smoothing: replication.Smoothing(s.Smoothing), Delay: s.Delay,
		Radius: s.Radius, Viewer: s.Viewer, PacketBudget: s.PacketBudget, DeadReckoning: s.DeadReckoning,
		Link: replication.Link{
			Loss:    float64(*cmp.Or(s.Loss, new(Percent(link.Loss)))),
			Burst:   *cmp.Or(s.Burst, &link.Burst),
			Latency: *cmp.Or(s.Latency, &link.Latency),
			Jitter:  *cmp.Or(s.Jitter, &link.Jitter),
		},
	}, nil
}

// A setting reads and writes one of the Settings as text, which is empty for the default.
type setting struct {
	get func() string
	set func(text string) error
}

func plain[T comparable](at *T, parse func(string) (T, error)) setting {
	var zero T
	return setting{
		get: func() string {
			if *at == zero {
				return ""
			}
			return fmt.Sprint(*at)
		},
		set: func(text string) (err error) {
			if *at = zero; text != "" {
				*at, err = parse(text)
			}
			return err
		},
	}
}

func optional[T any](at **T, parse func(string) (T, error)) setting {
	s := plain(at, func(text string) (*T, error) {
		v, err := parse(text)
		return &v, err
	})
	s.get = func() string {
		if *at == nil {
			return ""
		}
		return fmt.Sprint(**at)
	}
	return s
}

func (s *Settings) table() map[string]setting {
	word := func(text string) (string, error) { return text, nil }
	number := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	return map[string]setting{
		"entities":  plain(&s.Entities, strconv.Atoi),
		"duration":  plain(&s.Duration, time.ParseDuration),
		"seed":      plain(&s.Seed, func(text string) (uint64, error) { return strconv.ParseUint(text, 10, 64) }),
		"fps":       plain(&s.FPS, number),
		"map":       {get: s.mapText, set: s.setMap},
		"ground":    plain(&s.Ground, word),
		"rate":      plain(&s.Rate, number),
		"players":   plain(&s.Players, strconv.Atoi),
		"baseline":  plain(&s.Baseline, word),
		"keyframe":  plain(&s.Keyframe, time.ParseDuration),
		"smoothing": plain(&s.Smoothing, word),
		"delay":     plain(&s.Delay, time.ParseDuration),
		"link":      plain(&s.Link, word),
		"loss": optional(&s.Loss, func(text string) (p Percent, err error) {
			err = p.UnmarshalText([]byte(text))
			return p, err
		}),
		"burst":   optional(&s.Burst, number),
		"latency": optional(&s.Latency, time.ParseDuration),
		"jitter":  optional(&s.Jitter, time.ParseDuration),

		"radius":         plain(&s.Radius, number),
		"viewer":         plain(&s.Viewer, word),
		"packet-budget":  plain(&s.PacketBudget, strconv.Atoi),
		"dead-reckoning": plain(&s.DeadReckoning, strconv.ParseBool),
	}
}

// With returns the settings with one changed, named as its flag is. Naming a
// link resets that link's parts.
func (s Settings) With(name, value string) (Settings, error) {
	table := s.table()
	entry, ok := table[name]
	if !ok {
		return s, fmt.Errorf("there is no setting %q; use one of %s", name, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	if entry.set(value) != nil {
		return s, fmt.Errorf("%s cannot be %.40q; write it as its flag takes it, such as 20, 80ms or x=pos_x", name, value)
	}
	if name == "link" {
		s.Loss, s.Burst, s.Latency, s.Jitter = nil, nil, nil, nil
	}
	return s, nil
}

// WithAll is With for several settings.
func (s Settings) WithAll(values map[string]string) (_ Settings, err error) {
	if link, ok := values["link"]; ok { // first, since it resets its parts
		s, err = s.With("link", link)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != "link" && err == nil {
			s, err = s.With(name, values[name])
		}
	}
	return s, err
}

// Changed returns the settings that are not at their defaults, by name.
func (s Settings) Changed() map[string]string {
	changed := map[string]string{}
	for name, entry := range s.table() {
		if value := entry.get(); value != "" {
			changed[name] = value
		}
	}
	return changed
}

// Source returns the scene that an input names, or reads its whole trace.
func (s Settings) Source(in *input.Input) (scenes.Source, error) {
	if in.Kind == input.Scene {
		return scenes.New(in.Name, s.Scene())
	}
	if in.Kind == input.Capture && capture.IsCapture(in.Head) {
		return nil, fmt.Errorf("%s holds packets, not motion; `bitlens decode --schema FILE --format entities` turns them into a trace", in.Name)
	}
	return scenes.ReadTrace(in, scenes.TraceOptions{Name: in.Name, FPS: s.FPS, Columns: s.Map, Ground: s.Ground, Duration: s.Duration, Rate: s.Rate})
}

func (s *Settings) mapText() string {
	var pairs []string
	for _, role := range slices.Sorted(maps.Keys(s.Map)) {
		pairs = append(pairs, role+"="+s.Map[role])
	}
	return strings.Join(pairs, ",")
}

func (s *Settings) setMap(text string) error {
	s.Map = nil
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		role, column, ok := strings.Cut(pair, "=")
		if !ok {
			return strconv.ErrSyntax
		} else if s.Map == nil {
			s.Map = map[string]string{}
		}
		s.Map[strings.TrimSpace(role)] = strings.TrimSpace(column)
	}
	return nil
}

// TraceFlags name the settings that say how a trace is read.
var TraceFlags = []string{"map", "fps", "ground", "duration"}
