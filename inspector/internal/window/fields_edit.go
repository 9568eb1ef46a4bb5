package window

import (
	"fmt"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/browse"
	"bitlens/inspector/internal/describe"
	"bitlens/inspector/internal/ui"
	"bitlens/inspector/internal/workspace"
)

// editField takes the foot of the panel, for changing the selected field.
func (p *fieldsPanel) editField(rest *ui.Box) {
	b := rest.CutBottom(3*(p.RowHeight()+4) + 10)
	p.Fill(b, ui.Raised)
	f := p.SelectedField()
	if f == nil || !p.Doc.Owns(f) {
		p.Notice(b, ui.Muted, "Select one of this schema's own fields.")
		return
	}
	p.Form("edit field", new(b.Inset(ui.Pad, 7)), func(form *ui.Form) {
		if name, ok := form.TextBox("name", "The field's name. One named x, y, z or id is drawn in the world.", f.Name, ""); ok && name != f.Name {
			p.do(workspace.Rename(name))
		}
		if f.Shape == schema.Group {
			p.Text(form.Labelled("type", ""), ui.Body, ui.Muted, "a group")
		} else if to, ok := form.Dropdown("type", "Read the same bits as another type. The sliders under Layout change its width.", f.Type, schema.TypeNames()); ok {
			p.do(workspace.Retype(to))
		}
		form.Row(-1, -1, -1)
		if form.Button(ui.Button{Label: "Earlier", Hint: "Swap it with the field before."}) {
			p.do(workspace.Move(-1))
		}
		if form.Button(ui.Button{Label: "Later", Hint: "Swap it with the field after."}) {
			p.do(workspace.Move(1))
		}
		if form.Button(ui.Button{Label: "Delete", Hint: "Remove it. The fields after it then start that much sooner."}) {
			p.do(workspace.Delete())
		}
	})
}

// readings takes the place of the tree while some bits are dragged over.
func (p *fieldsPanel) readings(title, rest ui.Box) {
	r := p.Capture.Range
	if p.ButtonRight(&title, ui.Button{Label: "Close", Hint: "Let go of these bits. (Esc)", Quiet: true}) {
		p.do(workspace.SelectRange{})
	}
	p.Text(title, ui.Strong, ui.Ink, fmt.Sprintf("%s from bit %d", describe.Count(r.Width, "bit"), r.Start))
	p.ScrollForm("readings", &p.rangeScroll, rest, func(form *ui.Form) {
		box := ui.TextBox{ID: "field name", Value: p.name, Placeholder: fmt.Sprint("field_", r.Start)}
		fields := r.Fields(&p.View)
		if len(fields) > 1 {
			box.Placeholder = "records"
		}
		if text, ok := p.TextBox(form.Labelled("name", "What to call it."), box); ok {
			p.name = text
		}
		if len(fields) > 1 {
			p.makeRecord(form, fields)
		}
		p.makeField(form, r, len(fields) < 2)
	})
}

func (p *fieldsPanel) makeRecord(form *ui.Form, fields []*schema.Field) {
	counts := []string{"end"}
	for _, f := range p.View.Schema.Fields {
		if f.Index < fields[0].Index && f.Holds == schema.Integers {
			counts = append(counts, f.Name)
		}
	}
	if count, ok := form.Dropdown("repeat", "How often the record comes: up to the packet's end, or as an earlier field says.", p.count, counts); ok {
		p.count = count
	}
	form.Row(-1)
	hint := fmt.Sprintf("Make the fields from %s to %s one record, which is repeated.", fields[0].Name, fields[len(fields)-1].Name)
	if form.Button(ui.Button{Label: "Make a record", Hint: hint, Primary: true}) {
		p.do(workspace.Repeat{Name: p.name, Count: p.count})
		p.name = ""
	}
}

func (p *fieldsPanel) makeField(form *ui.Form, r browse.BitRange, free bool) {
	for _, reading := range r.Readings(&p.View, p.bound) {
		row := form.Labelled(reading.Name, "")
		if free && p.ButtonRight(&row, ui.Button{Label: "Add", Hint: "Add these bits to the schema as a field of this kind."}) {
			p.do(workspace.AddField{Name: p.name, Keys: reading.Keys})
			p.name = ""
		}
		p.Places["Add "+reading.Name] = p.Places["Add"]
		p.TextRight(row.Inset(4, 0), ui.Body, ui.Ink, reading.Value)
	}
	if r.Width <= 32 {
		bound := ui.Slider{ID: "bound", Label: "range ±", Hint: "The range to try these bits as quantized over.", Value: p.bound, Lo: 0.1, Hi: 1e4, Log: true}
		if v, ok := form.Slider(bound); ok && v > 0 {
			p.bound = v
		}
	}
	p.bitOrder(form, "order", "Which end of each byte comes first. This is the schema's bit_order.")
}
