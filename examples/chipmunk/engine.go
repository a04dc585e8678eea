//go:build chipmunk

package chipmunk

/*
#cgo CFLAGS: -DNDEBUG
#cgo LDFLAGS: -lchipmunk -lm
#include <chipmunk/chipmunk.h>
*/
import "C"

import (
	"math"
	"runtime"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// Chipmunk's x and y are the world's Z and X, so that its angles are those about +Y.
func toChipmunk(v mgl64.Vec3) C.cpVect { return C.cpVect{x: C.cpFloat(v[2]), y: C.cpFloat(v[0])} }

func fromChipmunk(v C.cpVect) mgl64.Vec3 { return mgl64.Vec3{float64(v.y), 0, float64(v.x)} }

// engine implements predict.Engine. It wraps space so that a cleanup can free the C memory.
type engine struct{ *space }

// space owns the C memory. Each body has one shape.
type space struct {
	c      *C.cpSpace
	shapes map[predict.EntityID]*C.cpShape
}

func newEngine() (predict.Engine, error) {
	e := &engine{&space{C.cpSpaceNew(), map[predict.EntityID]*C.cpShape{}}}
	C.cpSpaceSetCollisionSlop(e.c, 0.01) // In metres. Chipmunk's default assumes pixels.
	runtime.AddCleanup(e, (*space).free, e.space)
	return e, nil
}

func (s *space) free() {
	for id := range s.shapes {
		s.Remove(id)
	}
	C.cpSpaceFree(s.c)
}

func (s *space) Add(id predict.EntityID, def physics.BodyDef) error {
	body := C.cpSpaceAddBody(s.c, C.cpBodyNew(C.cpFloat(def.Mass), C.cpFloat(def.Shape.Inertia(def.Mass)[1])))
	size := toChipmunk(def.Shape.Size())
	shape := C.cpSpaceAddShape(s.c, C.cpBoxShapeNew(body, size.x, size.y, 0))
	C.cpShapeSetFriction(shape, C.cpFloat(def.Friction))
	C.cpShapeSetElasticity(shape, C.cpFloat(def.Restitution))
	s.shapes[id] = shape
	return nil
}

func (s *space) Remove(id predict.EntityID) {
	shape := s.shapes[id]
	body := C.cpShapeGetBody(shape)
	C.cpSpaceRemoveShape(s.c, shape)
	C.cpSpaceRemoveBody(s.c, body)
	C.cpShapeFree(shape)
	C.cpBodyFree(body)
	delete(s.shapes, id)
}

func (s *space) Write(id predict.EntityID, state physics.State) {
	body, forward := C.cpShapeGetBody(s.shapes[id]), state.Forward()
	C.cpBodySetAngle(body, C.cpFloat(math.Atan2(forward[0], forward[2])))
	C.cpBodySetPosition(body, toChipmunk(state.Position))
	C.cpBodySetVelocity(body, toChipmunk(state.Velocity))
	C.cpBodySetAngularVelocity(body, C.cpFloat(state.Spin[1]))
}

func (s *space) Step(seconds float64) { C.cpSpaceStep(s.c, C.cpFloat(seconds)) }

func (s *space) Read(id predict.EntityID) physics.State {
	body := C.cpShapeGetBody(s.shapes[id])
	return physics.State{
		Position: fromChipmunk(C.cpBodyGetPosition(body)), Rotation: mgl64.QuatRotate(float64(C.cpBodyGetAngle(body)), mgl64.Vec3{0, 1, 0}),
		Velocity: fromChipmunk(C.cpBodyGetVelocity(body)), Spin: mgl64.Vec3{0, float64(C.cpBodyGetAngularVelocity(body)), 0},
	}
}
