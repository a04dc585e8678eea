package physics

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/zeebo/xxh3"
)

// pieceHasher computes the XXH3 hash of each piece. Recordings store the scenery's hash, and pieces are
// sorted by theirs, so the encoding is a stored format and the golden hashes depend on it.
//
// A piece is its interior's number, followed by its type tag and its fields in the order in which prepare
// writes them. A number is a little-endian float64, and a string is its length and its bytes. To add a
// field without changing any existing hash, write its name and its value after the other fields, and only
// if it is not at its default. Any other change needs a new tag, such as "mesh2".
type pieceHasher struct {
	xxh3          xxh3.Hasher
	buffer        []byte
	triangleCount int // in all the pieces so far
}

func (h *pieceHasher) beginPiece(room int) {
	h.xxh3.Reset()
	h.writeFloats(float64(room))
}

func (h *pieceHasher) endPiece() uint64 {
	h.flush()
	return h.xxh3.Sum64()
}

func (h *pieceHasher) flush() {
	_, _ = h.xxh3.Write(h.buffer) // A hash's Write cannot fail.
	h.buffer = h.buffer[:0]
}

func (h *pieceHasher) writeFloats(values ...float64) {
	const flushSize = 4096
	for _, value := range values {
		h.buffer = binary.LittleEndian.AppendUint64(h.buffer, math.Float64bits(value))
	}
	if len(h.buffer) > flushSize {
		h.flush()
	}
}

func (h *pieceHasher) writeString(s string) {
	h.writeFloats(float64(len(s)))
	h.buffer = append(h.buffer, s...)
}

func (h *pieceHasher) writePose(position mgl64.Vec3, q mgl64.Quat) {
	h.writeFloats(position[0], position[1], position[2], q.W, q.V[0], q.V[1], q.V[2])
}

func (h *pieceHasher) writeMaterial(s Surface, layers Layers) {
	s = cmp.Or(s, Tarmac())
	h.writeString(s.Name)
	h.writeFloats(s.Grip, s.RollingResistance, s.Friction, s.Restitution, float64(cmp.Or(layers, SceneryLayer)))
}
