package track

import (
	"strings"

	"github.com/slipstream/slipstream/internal/textfile"
	"github.com/slipstream/slipstream/physics"
)

var surfaceConstructors = map[string]func() physics.Surface{
	"kerb": physics.Kerb, "curb": physics.Kerb, "grass": physics.Grass, "gravel": physics.Gravel, "sand": physics.Gravel,
	"ice": physics.Ice, "wall": physics.Wall, "barrier": physics.Wall,
}

// SurfaceNamed returns the surface for a material name, by the first of these words in it:
// kerb or curb; grass; gravel or sand; ice; wall or barrier. The default is tarmac. The
// surface's Name is name.
func SurfaceNamed(name string) physics.Surface {
	surface := physics.Tarmac()
	for _, word := range textfile.SplitWords(name) {
		newSurface := surfaceConstructors[word]
		if newSurface == nil {
			newSurface = surfaceConstructors[strings.TrimSuffix(word, "s")]
		}
		if newSurface != nil {
			surface = newSurface()
			break
		}
	}
	surface.Name = name
	return surface
}
