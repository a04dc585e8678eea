package physics

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/slipstream/slipstream/internal/hashing"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics/internal/bvh"
	"github.com/slipstream/slipstream/physics/internal/static"
)

// Scenery is the static geometry of a world. It is immutable, and any number of worlds and goroutines can
// share one.
type Scenery struct {
	geometry static.Geometry
	surfaces []Surface // by material index
	gates    []Gate
	gateTree bvh.Tree
	hash     uint64
}

// NewScenery builds scenery from pieces. Their order affects no result. It copies the data that it needs.
func NewScenery(pieces ...Piece) (*Scenery, error) {
	var hasher pieceHasher
	prepared, err := appendPrepared(nil, &hasher, pieces, 0)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(prepared, func(a, b preparedPiece) int { return cmp.Compare(a.hash, b.hash) })

	scenery := &Scenery{}
	b := sceneryBuilder{scenery: scenery, materialIndices: map[materialKey]int32{}}
	for _, piece := range prepared {
		b.room = piece.room
		piece.add(&b)
		scenery.hash = hashing.Mix(scenery.hash, piece.hash)
	}
	if len(scenery.surfaces) > maxMaterials {
		return nil, fmt.Errorf("scenery has %d different surfaces; the limit is %d", len(scenery.surfaces), maxMaterials)
	}
	scenery.geometry.Mesh = static.NewMesh(b.triangles)
	b.buildStaticBoxes()
	scenery.gateTree = sortAndBuildTree(scenery.gates, Gate.computeAABB)
	return scenery, nil
}

// Hash returns a hash of the pieces that is the same on every machine. That of nil or empty scenery is 0.
func (s *Scenery) Hash() uint64 {
	if s == nil {
		return 0
	}
	return s.hash
}

// addFunc adds one valid piece to the scenery under construction.
type addFunc func(*sceneryBuilder)

type preparedPiece struct {
	hash uint64
	room int
	add  addFunc
}

// appendPrepared validates and hashes pieces, which are in the interior with number room, or in none if it is 0.
func appendPrepared(prepared []preparedPiece, hasher *pieceHasher, pieces []Piece, room int) (_ []preparedPiece, err error) {
	for i, piece := range pieces {
		if interior, ok := piece.(Interior); ok && room == 0 {
			if err = validate.Range("Room", float64(interior.Room), 1, MaxRoom); err == nil {
				prepared, err = appendPrepared(prepared, hasher, interior.Pieces, interior.Room)
			}
		} else if value := reflect.ValueOf(piece); piece == nil || value.Kind() == reflect.Pointer && value.IsNil() {
			err = errors.New("the piece is nil")
		} else {
			hasher.beginPiece(room)
			var add addFunc
			add, err = piece.prepare(hasher)
			prepared = append(prepared, preparedPiece{hasher.endPiece(), room, add})
		}
		if err != nil {
			return nil, fmt.Errorf("scenery piece %d (%T): %w", i, piece, err)
		}
	}
	return prepared, nil
}
