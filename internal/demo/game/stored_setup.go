package game

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// The names of the attachments that store a Setup. A craft race has no tuning attachment.
const (
	setupAttachment  = "race.json"
	tuningAttachment = "tuning.toml"
)

var errOtherGame = errors.New("it was not created by vehicle-demo")

// storedSetup is the JSON form of a Setup. Recordings contain it, so its keys must not change.
type storedSetup struct {
	Cars          int  `json:"cars"`
	TickRate      int  `json:"tick_rate"`
	Craft         bool `json:"craft"`
	Ghosts        bool `json:"ghosts"`
	OpenWorld     bool `json:"open_world"`
	DebugCommands bool `json:"pranks"`
	// Track has X, Y, Z, left width, right width and bank angle for each point of the centre line.
	Track [][6]float64 `json:"track"`
	Mesh  *storedMesh  `json:"mesh,omitempty"`
}

// EncodeAttachments encodes the setup as recording attachments, keyed by name.
func (s Setup) EncodeAttachments() (map[string][]byte, error) {
	stored := storedSetup{
		Cars: s.Cars, TickRate: s.TickRate, Craft: s.Craft, Ghosts: s.Ghosts, OpenWorld: s.OpenWorld,
		DebugCommands: s.DebugCommands, Mesh: newStoredMesh(s.Mesh),
	}
	if !s.OpenWorld {
		for _, point := range s.Line.Points() {
			stored.Track = append(stored.Track, [6]float64{point.Position[0], point.Position[1], point.Position[2], point.Left, point.Right, point.Bank})
		}
	}
	setupJSON, err := json.Marshal(stored)
	attachments := map[string][]byte{setupAttachment: setupJSON}
	if err == nil && !s.Craft {
		var tuningTOML bytes.Buffer
		err = s.Tuning.Write(&tuningTOML)
		attachments[tuningAttachment] = tuningTOML.Bytes()
	}
	return attachments, err
}

// ReadRecordedSetup decodes the setup of a recorded race from its attachments.
func ReadRecordedSetup(recording *predict.Recording) (Setup, error) {
	return decodeAttachments(recording.Attachment, storedSetup{Cars: 1, TickRate: recording.TickRate()})
}

// EncodeDescription encodes the setup as the world description that a room sends to its clients.
func (s Setup) EncodeDescription() ([]byte, error) {
	attachments, err := s.EncodeAttachments()
	if err != nil {
		return nil, err
	}
	return json.Marshal(attachments)
}

func decodeDescription(description []byte) (Setup, error) {
	var attachments map[string][]byte
	if json.Unmarshal(description, &attachments) != nil {
		return Setup{}, fmt.Errorf("the world description is not a JSON object of attachments: %w", errOtherGame)
	}
	return decodeAttachments(func(name string) []byte { return attachments[name] }, storedSetup{})
}

// decodeAttachments decodes and validates a Setup. A key that the JSON omits takes its value from defaults.
func decodeAttachments(findAttachment func(name string) []byte, defaults storedSetup) (Setup, error) {
	setupJSON := findAttachment(setupAttachment)
	if setupJSON == nil {
		return Setup{}, fmt.Errorf("attachment %s is missing: %w", setupAttachment, errOtherGame)
	}
	stored := defaults
	err := json.Unmarshal(setupJSON, &stored)
	setup := Setup{
		Cars: stored.Cars, TickRate: stored.TickRate, Craft: stored.Craft, Ghosts: stored.Ghosts, OpenWorld: stored.OpenWorld,
		DebugCommands: stored.DebugCommands, Mesh: stored.Mesh.toMesh(),
	}
	if err == nil && !setup.OpenWorld {
		points := make([]track.Point, len(stored.Track))
		for i, row := range stored.Track {
			points[i] = track.Point{Position: [3]float64(row[:3]), Left: row[3], Right: row[4], Bank: row[5]}
		}
		setup.Line, err = track.NewLine(points)
	}
	if err == nil && !setup.Craft {
		setup.Tuning, err = vehicles.ReadTuning(bytes.NewReader(findAttachment(tuningAttachment)))
	}
	if err != nil {
		return Setup{}, err
	}
	return setup, setup.Validate()
}
