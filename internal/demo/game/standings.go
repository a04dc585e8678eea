package game

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/slipstream/slipstream/predict"
)

// Standing is one row of the leaderboard.
type Standing struct {
	Vehicle predict.EntityID `json:"vehicle"`
	Laps    int              `json:"laps"`
	BestLap float32          `json:"best_lap_s"`
	racer   Racer
}

// MarshalJSON writes best_lap_s as null until the vehicle has completed a lap.
func (s Standing) MarshalJSON() ([]byte, error) {
	type standingFields Standing // The new type has no MarshalJSON method, which prevents recursion.
	object := struct {
		standingFields
		BestLap *float32 `json:"best_lap_s"`
	}{standingFields: standingFields(s)}
	if s.Laps > 0 {
		object.BestLap = &s.BestLap
	}
	return json.Marshal(object)
}

// ComputeStandings ranks the vehicles of peer by the number of gates crossed, and then by the time
// of the last crossing. In an open world the result is empty.
func (g *Game) ComputeStandings(peer predict.Peer) []Standing {
	standings := []Standing{}
	if g.OpenWorld {
		return standings
	}
	for _, id := range g.Vehicles.Entities(peer, nil) {
		if racer, err := g.Vehicles.State(peer, id); err == nil {
			lapCount := int(max(racer.Gates-1, 0) / g.gateCount())
			standings = append(standings, Standing{Vehicle: id, Laps: lapCount, BestLap: racer.BestLap, racer: racer})
		}
	}
	slices.SortFunc(standings, func(a, b Standing) int {
		return cmp.Or(cmp.Compare(b.racer.Gates, a.racer.Gates), cmp.Compare(a.racer.GateAt, b.racer.GateAt), cmp.Compare(a.Vehicle, b.Vehicle))
	})
	return standings
}
