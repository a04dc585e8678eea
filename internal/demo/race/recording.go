package race

import (
	"fmt"
	"io"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/predict"
)

// startRecording starts a recording if Config.Record is set, and returns the function that ends it.
func (r *race) startRecording() (stop func() error, err error) {
	if r.config.Record == nil {
		return func() error { return nil }, nil
	}
	attachments, err := r.config.EncodeAttachments()
	if err != nil {
		return nil, err
	}
	recorder, err := r.match.Server.Record(r.config.Record, attachments)
	return recorder.Close, err
}

// Replay plays a recording of a race, and also returns the simulation version that recorded it.
func Replay(in io.Reader, playback predict.Playback) (replay predict.Replay, version int, err error) {
	recording, err := predict.OpenRecording(in)
	if err != nil {
		return replay, 0, err
	}
	rules, err := BuildRules(recording)
	if err != nil {
		return replay, 0, err
	}
	replay, err = recording.Play(rules, playback)
	return replay, recording.SimulationVersion(), err
}

// BuildRules builds the rules of a recorded race from its attachments. A recording of another
// simulation version plays without rules, so if this release rejects its attachments the result is nil.
func BuildRules(recording *predict.Recording) (*predict.Rules, error) {
	var g *game.Game
	setup, err := game.ReadRecordedSetup(recording)
	if err == nil {
		g, err = game.New(setup)
	}
	switch {
	case err == nil:
		return g.Rules, nil
	case recording.SimulationVersion() != predict.SimulationVersion:
		return nil, nil
	}
	return nil, fmt.Errorf("the recording's track and tuning: %w", err)
}
