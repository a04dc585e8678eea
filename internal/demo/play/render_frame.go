package play

import (
	"cmp"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// renderFrame is the state that the page draws in one frame. Vehicles is empty until the client has joined.
type renderFrame struct {
	Vehicles []renderVehicle `json:"vehicles"`
	// OwnID is the vehicle that the camera follows. Speed, Gear and RPM describe it.
	OwnID     predict.EntityID `json:"ownId"`
	IsDriving bool             `json:"isDriving"`
	Speed     float64          `json:"speed"` // m/s
	Gear      int              `json:"gear"`  // It is 0 for a craft.
	RPM       float64          `json:"rpm"`
	Stats     *sessionStats    `json:"stats,omitempty"` // It is present once per statsPeriod.
}

type renderVehicle struct {
	ID            predict.EntityID `json:"id"`
	RenderPose    pose             `json:"renderPose"`
	ConfirmedPose pose             `json:"confirmedPose"` // It is the server's latest authoritative pose.
	Steering      float32          `json:"steering"`      // rad
}

// pose is a position's X, Y and Z, followed by a quaternion's W, X, Y and Z.
type pose [7]float32

func newPose(position mgl64.Vec3, rotation mgl64.Quat) pose {
	return pose{
		float32(position[0]), float32(position[1]), float32(position[2]),
		float32(rotation.W), float32(rotation.V[0]), float32(rotation.V[1]), float32(rotation.V[2]),
	}
}

func (s *session) buildRenderFrame(now time.Duration) *renderFrame {
	frame, client := &renderFrame{Vehicles: []renderVehicle{}}, s.conn.Client()
	if client == nil || !client.Joined() {
		return frame
	}
	if !s.smoothingEnabled {
		for _, id := range s.game.Vehicles.Entities(client, nil) {
			_ = client.ClearCorrectionOffset(id) // It cannot fail for a listed entity.
		}
	}
	client.Draw(now)
	frame.OwnID = cmp.Or(s.ownID, 1) // A spectator follows vehicle 1.
	frame.IsDriving = len(client.Driving(nil)) > 0
	frame.Speed = client.Body(frame.OwnID).Speed()
	for _, drawn := range client.DrawnPoses(nil) {
		vehicle := renderVehicle{ID: drawn.ID, RenderPose: newPose(drawn.Position, drawn.Rotation)}
		vehicle.ConfirmedPose = vehicle.RenderPose
		if confirmed, _, err := s.game.Vehicles.ConfirmedState(client, drawn.ID); err == nil {
			vehicle.ConfirmedPose = newPose(confirmed.Position, confirmed.Rotation)
		}
		if car, err := vehicles.CarOf(client.Body(drawn.ID)); err == nil {
			telemetry, _ := car.Telemetry() // CarOf has checked that the car exists.
			vehicle.Steering = float32(telemetry.Steering)
			if drawn.ID == frame.OwnID {
				frame.Gear, frame.RPM = telemetry.Gear, telemetry.RPM
			}
		}
		frame.Vehicles = append(frame.Vehicles, vehicle)
	}
	if now-s.statsInterval.startTime >= statsPeriod {
		frame.Stats = s.takeStats(now)
	}
	return frame
}
