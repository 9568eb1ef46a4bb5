package window

import (
	"bytes"
	"image"
	"image/png"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
)

// A picture is a screenshot on its way from Draw to a file.
type picture struct {
	wanted bool
	taken  *image.RGBA
}

func (pic *picture) take(screen *ebiten.Image) {
	if pic.wanted {
		pic.wanted, pic.taken = false, image.NewRGBA(screen.Bounds())
		screen.ReadPixels(pic.taken.Pix)
	}
}

func (w *window) savePicture() {
	if w.picture.taken == nil {
		return
	}
	var file bytes.Buffer
	if !w.Failed(png.Encode(&file, w.picture.taken)) {
		name := time.Now().Format("bitlens-20060102-150405.000.png")
		w.Failed(w.SaveFile(name, file.Bytes(), false))
	}
	w.picture.taken = nil
}
