package track_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics/track"
)

func TestHeightmapRejectsIncompleteRelief(t *testing.T) {
	file := encodePNG(image.NewGray16(image.Rect(0, 0, 2, 2)))
	for expected, relief := range map[string]track.Relief{"Relief.Spacing is 0": {White: 9}, "two different heights": {Spacing: 1}} {
		_, err := track.ReadHeightmap(bytes.NewReader(file), relief)
		require.ErrorContains(t, err, expected)
	}
}

func encodePNG(pixels image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, pixels); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func TestReadHeightmapKeeps16BitPrecision(t *testing.T) {
	pixels, relief := image.NewGray16(image.Rect(0, 0, 3, 5)), track.Relief{Spacing: 10, Black: -10, White: 55.535}
	pixels.SetGray16(1, 1, color.Gray16{Y: 12345})
	heightfield := must.Get(track.ReadHeightmap(bytes.NewReader(encodePNG(pixels)), relief))
	require.InDelta(t, 2.345, castRayDown(heightfield, 0, -10).Point[1], 1e-4)
	require.InDelta(t, -10, castRayDown(heightfield, 0, 10).Point[1], 1e-4)
}

func TestReadHeightmapRejectsColourAndOversizedImages(t *testing.T) {
	relief := track.Relief{Spacing: 1, White: 1}
	coloured := image.NewRGBA(image.Rect(0, 0, 2, 2))
	coloured.Set(0, 0, color.RGBA{R: 9, A: 255})
	_, err := track.ReadHeightmap(bytes.NewReader(encodePNG(coloured)), relief)
	require.ErrorContains(t, err, "pixel (0, 0) is coloured")

	oversized := resizePNGHeader(encodePNG(coloured), 200_000)
	_, err = track.ReadHeightmap(bytes.NewReader(oversized), relief)
	require.ErrorContains(t, err, "200000 by 200000")
}

// resizePNGHeader sets the width and height in the IHDR chunk of file, without adding pixels.
func resizePNGHeader(file []byte, size uint64) []byte {
	binary.BigEndian.PutUint64(file[16:], size<<32|size)
	binary.BigEndian.PutUint32(file[29:], crc32.ChecksumIEEE(file[12:29]))
	return file
}
