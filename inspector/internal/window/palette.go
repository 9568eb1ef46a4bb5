package window

import (
	"cmp"
	"hash/crc32"

	"bitlens/codec/schema"
	"bitlens/inspector/internal/ui"
)

// The hues are from Paul Tol's light scheme, which stays distinct under colour blindness.
// Nothing is told by colour alone: true is a ring, received a disc, clamped a square.
var (
	trueColour     = ui.RGB(0xf2f4f7)
	receivedColour = ui.RGB(0xffb84d)
	pinnedColour   = ui.RGB(0xb9a3f0)

	blue, mint, violet, orange = ui.RGB(0x77aadd), ui.RGB(0x44bb99), ui.RGB(0xb9a3f0), ui.RGB(0xee8866)
	pear, pink, cyan, yellow   = ui.RGB(0xbbcc33), ui.RGB(0xffaabb), ui.RGB(0x99ddff), ui.RGB(0xeedd88)

	// Fields with a role keep their colour from schema to schema. Others take turns.
	roleColours = map[string]ui.Colour{
		"id": pink, "seq": violet, "x": blue, "y": mint, "z": violet, "vx": orange, "vy": pear, "vz": cyan,
		"speed": orange, "heading": pear, "rotation": orange, "qx": orange, "qy": pear, "qz": cyan, "qw": pink,
		"sx": yellow, "sy": blue, "sz": mint,
	}
	fieldColours    = []ui.Colour{cyan, yellow, mint, orange, blue, pear, violet, pink}
	structureColour = ui.RGB(0x9aa3b2)
)

// fieldColour is the same for a field in every panel.
func fieldColour(f *schema.Field) ui.Colour {
	switch {
	case f == nil || f.Shape == schema.Align:
		return ui.Faint
	case f.Holds == schema.Flags || f.Shape == schema.Group:
		return structureColour
	}
	if c, ok := roleColours[cmp.Or(f.Role, f.Name)]; ok && (f.Role != "" || f.Node != nil) {
		return c
	} else if f.Node != nil { // these all have the Index of the field that they are in
		return fieldColours[crc32.ChecksumIEEE([]byte(f.Name))%uint32(len(fieldColours))]
	}
	return fieldColours[f.Index%len(fieldColours)]
}
