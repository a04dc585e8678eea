package track

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
)

// Relief is the horizontal and vertical scale of a heightmap.
type Relief struct {
	Spacing      float64 // Metres between adjacent pixels.
	Black, White float64 // The heights in metres of black and white pixels.
}

// ReadHeightmap reads a greyscale PNG, preferably 16-bit, as a heightfield that is
// centred on the origin. The top of the image is north, which is -Z.
func ReadHeightmap(r io.Reader, relief Relief) (physics.Heightfield, error) {
	switch {
	case !exact.Finite(relief.Spacing) || relief.Spacing <= 0:
		return physics.Heightfield{}, fmt.Errorf("Relief.Spacing is %g; it must be the distance between pixels in metres, above 0", relief.Spacing)
	case !exact.Finite(relief.Black, relief.White) || relief.Black == relief.White:
		return physics.Heightfield{}, fmt.Errorf("Relief.Black is %g and Relief.White is %g; they must be two different heights in metres", relief.Black, relief.White)
	}
	var consumed bytes.Buffer
	config, err := png.DecodeConfig(io.TeeReader(r, &consumed))
	if err != nil {
		return physics.Heightfield{}, fmt.Errorf("a heightmap must be a greyscale PNG: %w", err)
	}
	if min(config.Width, config.Height) < 2 || config.Width > physics.MaxSamples/config.Height {
		return physics.Heightfield{}, fmt.Errorf("the image is %d by %d pixels; it must be at least 2 by 2, and have at most %d pixels", config.Width, config.Height, physics.MaxSamples)
	}
	// Deflate compresses at most 1032 to 1, and a pixel is at least 1 bit. Checking the file size
	// first stops a short file with large dimensions from causing a large allocation.
	const maxPixelsPerByte = 8 * 1032
	if _, err := io.CopyN(&consumed, r, int64(config.Width*config.Height/maxPixelsPerByte-consumed.Len())); err != nil {
		return physics.Heightfield{}, fmt.Errorf("the file is too short for %d by %d pixels: %w", config.Width, config.Height, err)
	}
	decoded, err := png.Decode(io.MultiReader(&consumed, r))
	if err != nil {
		return physics.Heightfield{}, err
	}
	pixels, ok := decoded.(image.RGBA64Image)
	if !ok {
		return physics.Heightfield{}, fmt.Errorf("pixels of type %T are not supported", decoded)
	}
	heightfield := physics.Heightfield{Spacing: relief.Spacing, Width: config.Width, Heights: make([]float32, 0, config.Width*config.Height)}
	heightfield.Origin[0], heightfield.Origin[2] = relief.Spacing*float64(1-config.Width)/2, relief.Spacing*float64(1-config.Height)/2
	for y := range config.Height {
		for x := range config.Width {
			pixel := pixels.RGBA64At(x, y)
			if pixel.R != pixel.G || pixel.R != pixel.B || pixel.A != math.MaxUint16 {
				return physics.Heightfield{}, fmt.Errorf("pixel (%d, %d) is coloured or transparent; a heightmap must be opaque greyscale", x, y)
			}
			heightfield.Heights = append(heightfield.Heights, float32(exact.Lerp(relief.Black, relief.White, float64(pixel.R)/math.MaxUint16)))
		}
	}
	return heightfield, nil
}
