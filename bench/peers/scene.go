package main

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/physics"
)

// boundsMargin is the distance in m that a car may travel beyond the outermost initial position.
const boundsMargin = 25

// encodeScene returns the scene of run in the text format that cpp/scene.h parses.
func encodeScene(run benchscene.Run) ([]byte, error) {
	layout, err := benchscene.NewLayout(run.Scene, run.CarCount)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	writeLine := func(keyword string, values ...float64) {
		text.WriteString(keyword)
		for _, value := range values {
			text.WriteString(" " + strconv.FormatFloat(value, 'f', -1, 32))
		}
		text.WriteString("\n")
	}
	fmt.Fprintln(&text, "driver_mode", layout.DriverMode)
	halfExtent := 0.0
	for _, state := range layout.InitialStates {
		position, rotation, velocity := state.Position, state.Rotation, state.Velocity
		writeLine("car", position[0], position[1], position[2], rotation.V[0], rotation.V[1], rotation.V[2], rotation.W, velocity[0], velocity[1], velocity[2])
		halfExtent = max(halfExtent, math.Abs(position[0])+boundsMargin, math.Abs(position[2])+boundsMargin)
	}
	isMeshWritten := false
	for _, piece := range layout.Pieces {
		switch piece := piece.(type) {
		case physics.Block:
			writeLine("wall", piece.Centre[0], piece.Centre[1], piece.Centre[2], piece.Size[0]/2, piece.Size[1]/2, piece.Size[2]/2)
		case physics.Heightfield:
			writeLine("heightfield", float64(piece.Width), piece.Spacing)
			for _, height := range piece.Heights {
				writeLine("height", float64(height))
			}
		case physics.Mesh:
			writeLine("mesh_origin", piece.Origin[:]...)
			if isMeshWritten { // All meshes of a scene are instances of the first.
				continue
			}
			for _, vertex := range piece.Vertices {
				writeLine("vertex", vertex[:]...)
			}
			for _, triangle := range piece.Triangles {
				fmt.Fprintln(&text, "triangle", triangle.Corners[0], triangle.Corners[1], triangle.Corners[2])
			}
			isMeshWritten = true
		}
	}
	for _, waypoint := range layout.Route {
		writeLine("waypoint", waypoint.X, waypoint.Z, waypoint.TargetSpeed)
	}
	for _, follower := range layout.RouteFollowers {
		writeLine("route_follower", follower.OriginX, follower.OriginZ, float64(follower.WaypointIndex))
	}
	writeLine("half_extent", halfExtent)
	return text.Bytes(), nil
}
