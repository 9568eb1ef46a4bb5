package window

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/capture"
	"bitlens/inspector/internal/document"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

func init() {
	register(func(f *frame) panel { return &sourcePanel{frame: f} }, kind{
		name: "reading", label: "Source", hint: "How the file is read, or the scene is made.", slot: controlsSlot, order: 4,
		applies: func(t *workspace.Tab) bool { return t.Motion != nil || captured(t) },
	})
}

// sourcePanel has a control for each flag that says how to read a source.
type sourcePanel struct {
	*frame
	scroll ui.Scroll
}

// A flagControl is a dropdown if it has options, and otherwise a box to type in.
type flagControl struct {
	name, hint string
	unset      string // what no value means
	options    func() []string
}

var (
	captureFlags = []flagControl{
		{"input", "The form of the file or the paste.", "by its content", capture.Formats},
		{"prefix", "Split plain TCP into messages at length fields of this kind.", "none", capture.Prefixes},
		{"port", "Keep only packets from or to this port.", "every port", nil},
		{"server", "Which end is the server: ADDRESS, ADDRESS:PORT or :PORT.", "by handshake or port", nil},
	}
	traceFlags = []flagControl{
		{"map", "The trace's column for a role, or for time, frame or id, as in x=pos_x,id=player.", "by their names", nil},
		{"fps", "Frames a second, for a trace that has only frame numbers.", "from its times", nil},
		{"ground", "The two axes that are drawn.", "by the motion", func() []string { return []string{"xy", "xz", "yz"} }},
		{"duration", "Take only the start, such as 30s.", "all of it", nil},
	}
	sceneFlags = []flagControl{
		{"duration", "The length of the run, such as 10s.", "20s", nil},
		{"seed", "Another seed gives other motion, and other losses.", "0", nil},
		{"fps", "Frames a second.", "60", nil},
	}
)

func showFlags(form *ui.Form, controls []flagControl, values map[string]string, set func(name, value string)) {
	for _, c := range controls {
		if c.options == nil {
			if text, ok := form.TextBox(c.name, c.hint, values[c.name], c.unset); ok {
				set(c.name, text)
			}
		} else if picked, ok := form.Dropdown(c.name, c.hint, cmp.Or(values[c.name], c.unset), append([]string{c.unset}, c.options()...)); ok {
			set(c.name, strings.TrimPrefix(picked, c.unset))
		}
	}
}

func (p *sourcePanel) show(_, body ui.Box) {
	p.ScrollForm("source", &p.scroll, body, func(form *ui.Form) {
		controls := traceFlags
		switch {
		case p.IsScene:
			controls = sceneFlags
		case p.Capture != nil && p.Capture.Rereadable():
			controls = captureFlags
		case p.Capture != nil || p.Captured != nil:
			controls = nil
		}
		showFlags(form, controls, p.Flags(), func(name, value string) { p.do(workspace.Set{name: value}) })
		if p.Capture != nil {
			p.layers(form)
		}
		if flags := p.Flags(); len(flags) > 0 {
			form.Heading("As flags")
			form.Note(ui.Muted, document.Spell(flags))
		}
	})
}

// layers has the controls for the flags that change the schema.
func (p *sourcePanel) layers(form *ui.Form) {
	s, over := p.Doc.Schema, ""
	if s != nil && s.Over() != nil {
		over = s.Over().Name
	}
	transport := flagControl{"over", "The transport under the schema. With no schema, its messages are shown as bytes.", "nothing", document.Transports}
	showFlags(form, []flagControl{transport}, map[string]string{"over": over}, func(_, name string) { p.do(workspace.Over(name)) })
	if s == nil || !slices.ContainsFunc(s.Fields, (*schema.Field).SelfDescribing) {
		return
	}
	if text, ok := form.TextBox("map", "Which names in the messages are an entity's id and position, as in id=uid,x=px,y=py.", p.Doc.Map(), "by their names"); ok {
		p.do(workspace.MapNames(text))
	}
}

// askHowToRead offers the same controls for a file that could not be opened without them.
func (f *frame) askHowToRead(r workspace.Request) {
	controls, flags := captureFlags, map[string]string{}
	if maps.Copy(flags, r.Flags); r.IsTrace {
		controls = traceFlags
	}
	f.open(&dialog{
		title: "Read another way", text: f.Error, rows: len(controls),
		form: func(form *ui.Form) {
			showFlags(form, controls, flags, func(name, value string) { flags[name] = value })
		},
		buttons: []item{{name: "Try again", run: func() {
			r.Flags = flags
			f.do(workspace.Dismiss{})
			f.do(r)
		}}},
	})
}
