package predict

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/simulation"
)

// Draw computes where to draw every entity at now. Call it after Advance, for each frame that is rendered. It
// changes nothing that is simulated. From inside a tick, the call is deferred.
func (c *Client) Draw(now time.Duration) {
	if !c.sim.Callbacks.Current().IsBetweenTicks() {
		c.deferred.needsDraw, c.deferred.drawTime = true, now
	} else if c.Joined() || c.sim.Role == simulation.Playback {
		now = c.conn.FromCallerTime(now)
		c.smoother.Draw(now, c.computeTickFraction(now))
	}
}

// RenderTickFraction returns how far the last Draw was from the previous tick to the present one, from 0 to 1.
func (c *Client) RenderTickFraction() float64 { return c.smoother.TickFraction() }

// Pose is where to draw an entity, in world space.
type Pose struct {
	ID       EntityID
	Position mgl64.Vec3
	Rotation mgl64.Quat
}

func (c *Client) drawnPose(e entity.Ref) Pose {
	position, rotation := c.smoother.DrawnPose(e)
	return Pose{e.ID(), position, rotation}
}

// DrawnPoses appends the pose of every entity that has a body, as of the last Draw.
func (c *Client) DrawnPoses(poses []Pose) []Pose {
	for e := range c.sim.Entities.All() {
		if !e.Kind().Movement.IsBodiless {
			poses = append(poses, c.drawnPose(e))
		}
	}
	return poses
}

// DrawnPosition returns an entity's position as of the last Draw. For one that has not been drawn yet, as in
// OnEnter, that is the simulated position.
func (c *Client) DrawnPosition(id EntityID) (mgl64.Vec3, error) {
	pose, err := queryEntity(&c.peer, id, c.drawnPose)
	return pose.Position, err
}

// DrawnRotation is DrawnPosition for the rotation.
func (c *Client) DrawnRotation(id EntityID) (mgl64.Quat, error) {
	pose, err := queryEntity(&c.peer, id, c.drawnPose)
	return pose.Rotation, err
}

// CorrectionOffset returns an entity's visual error offset: the vector from its simulated position to its
// drawn one, in its own reference frame.
func (c *Client) CorrectionOffset(id EntityID) (mgl64.Vec3, error) {
	return queryEntity(&c.peer, id, func(e entity.Ref) mgl64.Vec3 { offset, _ := c.smoother.Offset(e); return offset })
}

// CorrectionRotationOffset is CorrectionOffset for the rotation.
func (c *Client) CorrectionRotationOffset(id EntityID) (mgl64.Quat, error) {
	return queryEntity(&c.peer, id, func(e entity.Ref) mgl64.Quat { _, offset := c.smoother.Offset(e); return offset })
}

// CorrectionOffsetMeters returns the length of CorrectionOffset.
func (c *Client) CorrectionOffsetMeters(id EntityID) (float64, error) {
	offset, err := c.CorrectionOffset(id)
	return exact.Len(offset), err
}

// CorrectionOffsetDegrees returns the angle of CorrectionRotationOffset.
func (c *Client) CorrectionOffsetDegrees(id EntityID) (float64, error) {
	offset, err := c.CorrectionRotationOffset(id)
	return exact.Atan2(exact.Len(offset.V), math.Abs(offset.W)) * (360 / math.Pi), err
}

// ClearCorrectionOffset has an entity drawn where it is simulated, as after a camera cut.
func (c *Client) ClearCorrectionOffset(id EntityID) error {
	e, err := c.sim.Entities.Find(id)
	if err == nil {
		c.smoother.ClearOffset(e)
	}
	return err
}
