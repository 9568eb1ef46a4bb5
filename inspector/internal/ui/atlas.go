package ui

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"github.com/hajimehoshi/bitmapfont/v4"
	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// An atlas is one texture with every glyph and shape that has been drawn, so
// that a panel is one draw call however many bits or entities it shows.
type atlas struct {
	image  *ebiten.Image
	scale  float64 // pixels to a layout unit
	faces  [styles]func() font.Face
	ascii  [styles][128]*Sprite
	others map[spriteKey]*Sprite
	pen    image.Point
	shelf  int // height of the row being filled
	full   bool
	fresh  bool // nothing has been drawn from it yet
}

type spriteKey struct {
	style Style
	r     rune
	// A shape has r = -1, and these in quarter pixels.
	outer, inner int
}

// A Sprite is a glyph or a shape, ready to be drawn many times.
type Sprite struct {
	source  Box   // in the texture, in pixels
	offset  Point // from the pen, in layout units, like the next two
	size    Point
	advance float64
}

const atlasSide = 1024

// prepare starts the atlas afresh if the scale has changed or it has filled up.
func (a *atlas) prepare(scale float64) {
	if a.image != nil && a.scale == scale && !a.full {
		return
	}
	if a.image != nil {
		a.image.Deallocate()
	}
	side := atlasSide * min(int(scale), 2)
	*a = atlas{image: ebiten.NewImage(side, side), scale: scale, fresh: true, others: map[spriteKey]*Sprite{}}
	for s, t := range typefaces {
		a.faces[s] = sync.OnceValue(func() font.Face {
			parsed, _ := opentype.Parse(t.ttf) // the Go fonts are valid
			face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: t.size * scale, DPI: 72, Hinting: font.HintingFull})
			return face
		})
	}
	a.add(image.NewUniform(color.Opaque), image.Point{}, image.Pt(solidSide, solidSide))
}

// The first sprite is an opaque square, with its corner at 1, 1.
const solidSide = 8

// add copies a mask into the texture, with a clear pixel around it.
func (a *atlas) add(mask image.Image, from, size image.Point) Box {
	if a.pen.X+size.X+2 > a.image.Bounds().Dx() {
		a.pen, a.shelf = image.Pt(0, a.pen.Y+a.shelf), 0
	}
	at := image.Rectangle{a.pen, a.pen.Add(size)}.Add(image.Pt(1, 1))
	if a.full = a.full || !at.Inset(-1).In(a.image.Bounds()); a.full || at.Empty() {
		return Box{}
	}
	a.pen.X, a.shelf = at.Max.X+1, max(a.shelf, size.Y+2)
	pixels := image.NewRGBA(at)
	draw.DrawMask(pixels, at, image.White, image.Point{}, mask, from, draw.Src)
	a.image.SubImage(at).(*ebiten.Image).WritePixels(pixels.Pix)
	return boxOf(at)
}

func (a *atlas) glyph(s Style, r rune) *Sprite {
	if r >= 0 && r < 128 && a.ascii[s][r] != nil {
		return a.ascii[s][r]
	}
	key := spriteKey{style: s, r: r}
	g := a.others[key]
	if g == nil {
		g = a.rasterize(s, r)
		if a.others[key] = g; r >= 0 && r < 128 {
			a.ascii[s][r] = g
		}
	}
	return g
}

// rasterize falls back on a bitmap face, which has Chinese, Japanese and Korean.
func (a *atlas) rasterize(s Style, r rune) *Sprite {
	face, unit := a.faces[s](), 1/a.scale
	enlarge := 1
	if _, ok := face.GlyphAdvance(r); !ok {
		face, enlarge = bitmapfont.Face, int(a.scale)
	}
	bounds, mask, from, advance, _ := face.Glyph(fixed.Point26_6{}, r)
	if mask == nil {
		return &Sprite{}
	}
	if enlarge > 1 {
		large := image.NewAlpha(image.Rectangle{Max: bounds.Size().Mul(enlarge)})
		for i := range large.Pix {
			_, _, _, alpha := mask.At(from.X+i%large.Stride/enlarge, from.Y+i/large.Stride/enlarge).RGBA()
			large.Pix[i] = uint8(alpha >> 8)
		}
		mask, from, bounds = large, image.Point{}, image.Rectangle{bounds.Min.Mul(enlarge), bounds.Max.Mul(enlarge)}
	}
	b := boxOf(bounds)
	return &Sprite{
		source: a.add(mask, from, bounds.Size()),
		offset: Pt(b.X, b.Y).Times(unit), size: Pt(b.W, b.H).Times(unit),
		advance: float64(advance.Round()*enlarge) * unit,
	}
}

// ring returns a smooth ring, or a disc if inner is 0.
func (a *atlas) ring(outer, inner float64) *Sprite {
	key := spriteKey{r: -1, outer: int(outer * a.scale * 4), inner: int(inner * a.scale * 4)}
	if s := a.others[key]; s != nil {
		return s
	}
	half := key.outer/4 + 2
	mask := image.NewAlpha(image.Rect(0, 0, 2*half, 2*half))
	for i := range mask.Pix {
		d := math.Hypot(float64(i%mask.Stride-half)+0.5, float64(i/mask.Stride-half)+0.5)
		cover := Clamp(float64(key.outer)/4-d+0.5, 0, 1)
		if key.inner > 0 {
			cover *= Clamp(d-float64(key.inner)/4+0.5, 0, 1)
		}
		mask.Pix[i] = uint8(cover * 255)
	}
	side := float64(2*half) / a.scale
	s := &Sprite{source: a.add(mask, image.Point{}, mask.Rect.Size()), offset: Pt(-side/2, -side/2), size: Pt(side, side)}
	a.others[key] = s
	return s
}
