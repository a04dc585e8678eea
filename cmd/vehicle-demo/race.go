package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/internal/demo/report"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

type raceCommand struct {
	setupFlags
	meshFlags
	Players  *int          `placeholder:"N" help:"The number of vehicles that have a player; the server drives the rest. Default: all."`
	Duration time.Duration `default:"${raceDuration}" help:"The length of the race, in virtual time."`
	Seed     uint64        `default:"${raceSeed}" help:"The random seed of the bots and the links."`

	linkFlags
	Stall time.Duration `default:"0" help:"Stall the server once for this long, half-way through the race."`

	Record string `placeholder:"FILE" help:"Write a recording, which the replay command reads."`
	reportFlag
}

func (r *raceCommand) loadConfig() (race.Config, error) {
	setup, setupErr := r.loadSetup()
	link, linkErr := r.loadConditions()
	var meshErr error
	if setup.Mesh, meshErr = r.loadMesh(); r.OpenWorld && r.Mesh != "" {
		meshErr = errors.New("--open-world cannot be combined with --mesh")
	}
	config := race.Config{Setup: setup, Players: *cmp.Or(r.Players, &r.Cars), Duration: r.Duration, Seed: r.Seed, Stall: r.Stall, Link: link, CountAllocations: true}
	if err := cmp.Or(setupErr, meshErr, linkErr); err != nil {
		return config, err
	}
	return config, config.Validate()
}

func isRecording(r io.Reader) bool {
	_, err := predict.OpenRecording(r)
	return err == nil
}

func (r *raceCommand) Run(out *output) error {
	config, err := r.loadConfig()
	recording := outputFile{flagPath{"--record", r.Record}, "a recording", isRecording}
	inputs := append(r.inputPaths(), flagPath{"--mesh", r.Mesh}, flagPath{"--trace", r.Trace})
	if err = cmp.Or(err, out.checkOutputFiles(inputs, recording, r.reportFile())); err != nil {
		return err
	}
	var result race.Result
	runRace := func(recordingWriter io.Writer) (err error) {
		var finish func()
		config.Record = recordingWriter
		config.Progress, finish = out.startProgressBar("racing", r.Duration)
		defer finish()
		result, err = race.Run(config)
		return err
	}
	if r.Record == "" {
		err = runRace(nil)
	} else {
		err = recording.write(runRace)
	}
	if err != nil {
		return err
	}
	summary := formatRaceSummary(config, result)
	return cmp.Or(printResult(out, result, summary), r.writeReport(out, report.Run{Title: "Race", Summary: summary, Course: result.Course, Metrics: result.Summary, Timeline: result.Timeline}))
}

func formatCourse(s game.Setup) string {
	if s.OpenWorld {
		return "in an open world"
	}
	return fmt.Sprintf("on a circuit of %.0f m", s.Line.Length())
}

// formatMeshSize gives the size of the bounding box, in which a wrong unit or up axis is easy to see.
func formatMeshSize(mesh *physics.Mesh) string {
	var size [3]float64
	for axis := range size {
		compare := func(a, b mgl64.Vec3) int { return cmp.Compare(a[axis], b[axis]) }
		size[axis] = slices.MaxFunc(mesh.Vertices, compare)[axis] - slices.MinFunc(mesh.Vertices, compare)[axis]
	}
	return fmt.Sprintf("%d triangles, %.5g by %.5g m, %.5g m high", len(mesh.Triangles), size[0], size[2], size[1])
}

func formatRaceSummary(config race.Config, r race.Result) string {
	var s summaryBuilder
	fmt.Fprintf(&s.Builder, "%d vehicles raced for %v %s, on %s. %d of %d players joined.\n\n", config.Cars, config.Duration, formatCourse(config.Setup), r.SIMD, r.PlayersJoined, config.Players)
	if config.Mesh != nil {
		s.addLine("mesh", formatMeshSize(config.Mesh))
	}
	s.addLine("distance", fmt.Sprintf("minimum %.0f m, median %.0f m", r.DistanceMin, r.DistanceMedian))
	s.addLine("incidents", fmt.Sprintf("%d contact ticks, %d resets", r.Contacts, r.Resets))
	for i, standing := range r.Standings[:min(3, len(r.Standings))] {
		bestLap := ""
		if standing.Laps > 0 {
			bestLap = fmt.Sprintf(", best lap %.3f s", standing.BestLap)
		}
		s.addLine([]string{"first", "second", "third"}[i], fmt.Sprintf("vehicle %d, laps: %d%s", standing.Vehicle, standing.Laps, bestLap))
	}
	s.WriteString("\n")
	s.addFigures(r.Summary)
	if r.SkippedTicks > 0 {
		s.addLine("skipped", fmt.Sprintf("%d ticks; %d entity steps were simulated for them", r.SkippedTicks, r.SkippedTicksStepped))
	}
	s.addLine("state hash", r.StateHash)
	return s.String()
}
