package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/alecthomas/kong"

	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/race"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/physics/track"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// newFlagDefaults returns the values of the ${name} variables in the flags' tags, from race.DefaultConfig.
func newFlagDefaults() kong.Vars {
	config := race.DefaultConfig()
	return kong.Vars{
		"cars":         fmt.Sprint(config.Cars),
		"tickRate":     fmt.Sprint(config.TickRate),
		"raceDuration": fmt.Sprintf("%gs", config.Duration.Seconds()),
		"raceSeed":     fmt.Sprint(config.Seed),
		"rtt":          config.Link.RoundTrip.String(),
		"jitter":       config.Link.Jitter.String(),
		"loss":         fmt.Sprint(config.Link.Loss),
	}
}

// setupFlags select the vehicles and the course.
type setupFlags struct {
	Cars      int          `default:"${cars}" help:"The number of vehicles in a race."`
	Track     string       `placeholder:"FILE" help:"A centre line, as CSV. Default: the built-in circuit."`
	TrackUnit track.Unit   `placeholder:"UNIT" help:"The unit of the columns of --track whose names state none: m, km, cm, mm, in, ft, yd or mi. Default: m."`
	TrackUp   track.UpAxis `placeholder:"AXIS" help:"The up axis of --track: y or z. Default: z, unless it has columns x and z and no y."`
	OpenWorld bool         `help:"Vehicles drive on open terrain, 30 m apart on average, and only nearby ones are replicated to each player."`
	Vehicle   string       `default:"car" help:"car (a GT), hatchback, van, craft, or a tuning file."`
	Ghosts    bool         `help:"Disable collisions between vehicles."`
	TickRate  int          `default:"${tickRate}" help:"Ticks per second."`
}

func (f *setupFlags) loadSetup() (setup game.Setup, err error) {
	setup = game.Setup{Cars: f.Cars, Line: track.BuiltIn(), OpenWorld: f.OpenWorld, Ghosts: f.Ghosts, TickRate: f.TickRate}
	if f.OpenWorld && f.Track != "" {
		return setup, errors.New("--open-world cannot be combined with --track")
	}
	options := track.ReadOptions{Unit: f.TrackUnit, Up: f.TrackUp}
	if f.Track == "" && options != (track.ReadOptions{}) {
		return setup, errors.New("--track-unit and --track-up require --track")
	}
	if setup.Craft = f.Vehicle == "craft"; !setup.Craft {
		setup.Tuning, err = findTuning(f.Vehicle)
	}
	if err == nil && f.Track != "" {
		setup.Line, err = loadGeometry("--track", f.Track, options, track.ReadLineWith)
	}
	if err == nil {
		err = setup.Validate()
	}
	return setup, err
}

// inputPaths returns the files that the flags may name.
func (f *setupFlags) inputPaths() []flagPath {
	paths := []flagPath{{"--track", f.Track}}
	if _, isBuiltIn := findBuiltInTuning(f.Vehicle); !isBuiltIn && f.Vehicle != "craft" {
		paths = append(paths, flagPath{"--vehicle", f.Vehicle})
	}
	return paths
}

// meshFlags replace the generated road with an OBJ file.
type meshFlags struct {
	Mesh     string       `placeholder:"FILE" help:"A Wavefront OBJ that replaces the generated road and walls. The bots follow --track."`
	MeshUnit track.Unit   `placeholder:"UNIT" help:"The unit of --mesh. Default: the one that its comments state, or m."`
	MeshUp   track.UpAxis `placeholder:"AXIS" help:"The up axis of --mesh: y or z. Default: y."`
}

// loadMesh returns nil if there is no --mesh.
func (f *meshFlags) loadMesh() (*physics.Mesh, error) {
	options := track.ReadOptions{Unit: f.MeshUnit, Up: f.MeshUp}
	switch {
	case f.Mesh != "":
		mesh, err := loadGeometry("--mesh", f.Mesh, options, track.ReadOBJWith)
		return &mesh, err
	case options != track.ReadOptions{}:
		return nil, errors.New("--mesh-unit and --mesh-up require --mesh")
	}
	return nil, nil
}

// loadGeometry reads the file that flag names. An error names the flag that would resolve it, if any.
func loadGeometry[T any](flag, path string, options track.ReadOptions, read func(io.Reader, track.ReadOptions) (T, error)) (T, error) {
	value, err := readFile(path, func(r io.Reader) (T, error) { return read(r, options) })
	switch {
	case errors.Is(err, track.ErrUnitRequired):
		err = fmt.Errorf("%w with %s-unit", err, flag)
	case errors.Is(err, track.ErrUpAxisRequired):
		err = fmt.Errorf("%w with %s-up y", err, flag)
	}
	return value, err
}

// linkFlags configure a simulated network link. The defaults are those of a race, unless a command overrides them.
type linkFlags struct {
	RTT        time.Duration `default:"${rtt}" help:"The simulated round-trip time."`
	Jitter     time.Duration `default:"${jitter}" help:"The maximum random delay that is added to each packet."`
	Loss       float64       `default:"${loss}" help:"The fraction of packets that are lost, in each direction."`
	Duplicates float64       `default:"0" help:"The fraction of packets that are duplicated."`
	Trace      string        `placeholder:"FILE" help:"A CSV of time_ms,rtt_ms, which replaces --rtt, --jitter and --loss."`
}

// jitterAllowance is how far jitter may take single round trips above predict.MaxRoundTrip, so
// that --rtt can be at that limit with the default --jitter.
const jitterAllowance = 20 * time.Millisecond

func (f *linkFlags) loadConditions() (conditions transport.Conditions, err error) {
	conditions = transport.Conditions{RoundTrip: f.RTT, Jitter: f.Jitter, Loss: f.Loss, Duplicates: f.Duplicates}
	if f.RTT > predict.MaxRoundTrip {
		return conditions, fmt.Errorf("--rtt is %v; the limit is %v", f.RTT, predict.MaxRoundTrip)
	}
	if maxJitter := (predict.MaxRoundTrip + jitterAllowance - max(f.RTT, 0)) / 2; f.Jitter > maxJitter {
		return conditions, fmt.Errorf("--jitter is %v; with --rtt %v it must be at most %v, since it applies each way and the limit on a round trip is %v",
			f.Jitter, f.RTT, maxJitter, predict.MaxRoundTrip)
	}
	if err = conditions.Validate(); err != nil || f.Trace == "" {
		return conditions, err
	}
	// Real traces have short spikes above the limit, which a client treats as outages.
	if conditions.Trace, err = readFile(f.Trace, transport.ReadTrace); err == nil && conditions.Trace.MedianRoundTrip() > predict.MaxRoundTrip {
		err = fmt.Errorf("--trace %s has a median round trip of %v; the limit is %v", f.Trace, conditions.Trace.MedianRoundTrip(), predict.MaxRoundTrip)
	}
	return conditions, err
}
