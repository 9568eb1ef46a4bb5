package window

import "bitlens/codec/schema"

// A colour is red, green, blue and alpha from 0 to 1, not premultiplied.
type colour [4]float32

func rgb(hex uint32) colour {
	return colour{float32(hex>>16) / 255, float32(hex>>8&255) / 255, float32(hex&255) / 255, 1}
}

func (c colour) alpha(a float64) colour {
	c[3] *= float32(a)
	return c
}

// The greys sit beside debugui's, which cannot be changed. The hues are from
// Paul Tol's light scheme, which stays distinct under colour blindness. Nothing
// is told by colour alone: true is a ring, received a disc, clamped a square.
var (
	background = rgb(0x17191d)
	raised     = rgb(0x22252b)
	button     = rgb(0x343841)
	rule       = rgb(0x3a3e46)
	ink        = rgb(0xe8eaed)
	muted      = rgb(0xa0a6b0)
	faint      = rgb(0x6f7580)
	black      = rgb(0x101114)

	trueColour     = rgb(0xf2f4f7)
	receivedColour = rgb(0xffb84d)
	pinnedColour   = rgb(0xb9a3f0)
	accent         = rgb(0x7cc4ff)
	warning        = rgb(0xff8a70)
	good           = rgb(0x5fd3ae)

	blue, mint, violet, orange = rgb(0x77aadd), rgb(0x44bb99), rgb(0xb9a3f0), rgb(0xee8866)
	pear, pink, cyan, yellow   = rgb(0xbbcc33), rgb(0xffaabb), rgb(0x99ddff), rgb(0xeedd88)

	// Fields with a role keep their colour from schema to schema. Others take turns.
	roleColours = map[string]colour{
		"id": pink, "seq": violet, "x": blue, "y": mint, "z": violet, "vx": orange, "vy": pear, "vz": cyan,
		"speed": orange, "heading": pear, "rotation": orange, "qx": orange, "qy": pear, "qz": cyan, "qw": pink,
		"sx": yellow, "sy": blue, "sz": mint,
	}
	fieldColours    = []colour{cyan, yellow, mint, orange, blue, pear, violet, pink}
	structureColour = rgb(0x9aa3b2)
)

// fieldColour is the same for a field in every panel.
func fieldColour(f *schema.Field) colour {
	switch {
	case f == nil || f.Shape == schema.Align:
		return faint
	case f.Type == "mask" || f.Shape == schema.Group:
		return structureColour
	}
	if c, ok := roleColours[f.Role]; ok {
		return c
	}
	return fieldColours[f.Index%len(fieldColours)]
}
