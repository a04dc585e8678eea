package predict

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/slipstream/slipstream/predict/internal/callback"
	"github.com/slipstream/slipstream/predict/internal/recording"
	"github.com/slipstream/slipstream/predict/internal/replicate"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// Recorder writes a server's match to a file: the initial states, then each tick's inputs,
// events, edits and checksum, and every pose ten times a second.
type Recorder struct {
	server   *Server
	writer   *recording.Writer
	output   *recordingOutput
	view     replicate.View
	checksum uint64 // It is the ExactHash after the last tick.
}

// Record starts a recording from the next tick. Put in attachments whatever the game needs
// to build the same rules again, such as its track and tuning.
//
// Advance writes to out ten times a second, so out should not block; see
// ServerSettings.RecordingWriter. If a write fails, the match continues and
// [Recorder.Close] returns the error.
func (s *Server) Record(out io.Writer, attachments map[string][]byte) (*Recorder, error) {
	if err := s.sim.Callbacks.RequireBetweenTicks("Server.Record"); err != nil {
		return nil, err
	}
	if out == nil {
		return nil, newNilError("Server.Record", "out")
	}
	if s.recorder != nil {
		return nil, errors.New("predict: Server.Record: the server is already recording")
	}
	fingerprint, output := s.rules.set.RecordingFingerprint(), s.newRecordingOutput(out)
	writer, err := recording.NewWriter(output, recording.Header{
		SimulationVersion: SimulationVersion, TickRate: s.rules.TickRate(), Seed: s.sim.Seed,
		SceneryHash: fingerprint[wire.Scenery], KindsHash: fingerprint[wire.Kinds], TuningHash: fingerprint[wire.Tuning],
		Schema: recording.WithUniqueNames(s.rules.set.Schema), Attachments: attachments,
	})
	if err != nil {
		return nil, fmt.Errorf("predict: Server.Record: %w", errors.Join(err, output.Close()))
	}
	s.recorder = &Recorder{server: s, writer: writer, output: output, view: replicate.NewFullView()}
	return s.recorder, nil
}

// endTick completes the tick that has just been stepped with the resulting poses.
func (r *Recorder) endTick() {
	sim := r.server.sim
	for e := range sim.Entities.All() {
		if !e.Kind().Movement.IsBodiless {
			motion := sim.Containers.WorldMotion(e)
			r.writer.AddBody(recording.BodyMotion{
				Pose: recording.Pose{ID: e.ID(), Position: motion.Position, Rotation: motion.Rotation}, Velocity: motion.Velocity, TeleportCount: e.TeleportCount(),
			})
		}
	}
	r.checksum = sim.ExactHash()
	r.writer.EndTick()
}

// Close ends the recording. It does not close the writer that was given to [Server.Record].
func (r *Recorder) Close() error {
	if err := r.server.sim.Callbacks.RequireBetweenTicks("Recorder.Close"); err != nil {
		return err
	}
	if r.server.recorder != r {
		return errors.New("predict: Recorder.Close: the recording has already ended")
	}
	r.server.recorder = nil
	r.server.replication.ResetView(&r.view)
	return cmp.Or(r.writer.Close(uint32(r.checksum)), r.output.Close())
}

// recordingOutput calls the game's writer as a callback, since it runs in the middle of a tick.
type recordingOutput struct {
	callbacks *callback.Stack
	writer    io.Writer
	wrapper   io.Closer // It is nil without ServerSettings.RecordingWriter.
}

func (s *Server) newRecordingOutput(out io.Writer) *recordingOutput {
	defer s.sim.Callbacks.Exit(s.sim.Callbacks.Enter(callback.RecordingWriter))
	if wrap := s.settings.RecordingWriter; wrap != nil {
		if wrapper := wrap(out); wrapper != nil {
			return &recordingOutput{&s.sim.Callbacks, wrapper, wrapper}
		}
	}
	return &recordingOutput{callbacks: &s.sim.Callbacks, writer: out}
}

func (o *recordingOutput) Write(data []byte) (int, error) {
	defer o.callbacks.Exit(o.callbacks.Enter(callback.RecordingWriter))
	return o.writer.Write(data)
}

func (o *recordingOutput) Close() error {
	if o.wrapper == nil {
		return nil
	}
	defer o.callbacks.Exit(o.callbacks.Enter(callback.RecordingWriter))
	return o.wrapper.Close()
}
