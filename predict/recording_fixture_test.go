package predict_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/predict/recorded"
	"github.com/slipstream/slipstream/vehicles"
)

// The first release recorded the match of recordScriptedMatch as testdata/format1.rec, and
// testdata/format1.poses.json has its server's poses after each fully simulated tick. The first
// writer of format 2 recorded the same motion as testdata/format2.rec. These files are never replaced.

// These are the entities of the scripted match, in spawn order.
const (
	scriptedDrivenCar predict.EntityID = iota + 1
	scriptedParkedCar
	scriptedCraft
	scriptedCrate
	scriptedDrone
	scriptedScoreboard
	scriptedContainedDrone
	scriptedSecondCraft
)

const scriptedSeed = 1<<63 + 12345

// The field names of these types are stored in the frozen recordings, and must not change.
type (
	scriptedCarInput struct {
		Horn  bool
		Drive vehicles.Input
		Aim   float32 `slipstream:"min=-2,max=2,bits=8"`
	}
	scriptedCarState struct {
		Fuel   float32
		Health int16
		Driver uint8 // The engine has a field with the same name.
	}
	scriptedDroneInput struct {
		Speed int16 `slipstream:"min=-100,max=100"`
	}
	scriptedHit struct {
		Damage   int16
		Critical bool
		Force    float32
	}
	scriptedScore struct{ Points int32 }
)

type scriptedGame struct {
	rules       *predict.Rules
	hitEvents   *predict.EventType[scriptedHit]
	cars        *predict.Kind[scriptedCarInput, scriptedCarState]
	crafts      *predict.Kind[vehicles.CraftInput, predict.None]
	crates      *predict.Kind[predict.None, predict.None]
	drones      *predict.Kind[scriptedDroneInput, predict.None]
	scoreboards *predict.Kind[predict.None, scriptedScore]
}

func newScriptedGame() *scriptedGame {
	rules := predict.NewRules(physics.DefaultSettings(must.Get(physics.NewScenery(physics.Plane{}))))
	game := &scriptedGame{rules: rules, hitEvents: must.Get(predict.RegisterEvent[scriptedHit](rules, "hit"))}
	carDef := must.Get(vehicles.DefineCar[scriptedCarInput, scriptedCarState](rules, "car",
		func(input *scriptedCarInput) *vehicles.Input { return &input.Drive }, vehicles.GT(), vehicles.Hatchback()))
	carDef.Exact, carDef.Passengers = true, 2
	carDef.Simulate = func(step *predict.Step, _ scriptedCarInput, state *scriptedCarState) {
		if event, found := game.hitEvents.TryGetServerEvent(step, 0); found {
			state.Health -= event.Damage
		}
	}
	game.cars = must.Get(carDef.Register())
	game.crafts = must.Get(vehicles.RegisterCraft(rules, vehicles.Racer()))
	game.crates = must.Get(predict.Define[predict.None, predict.None](rules, "crate", predict.PhysicsStepped{}).Register())
	droneDef := predict.Define[scriptedDroneInput, predict.None](rules, "drone", predict.Pure{StepSkippedServerTicks: true})
	droneDef.Exact = true
	droneDef.Simulate = func(step *predict.Step, input scriptedDroneInput, _ *predict.None) {
		motion := step.Motion()
		motion.Velocity[0] = float64(input.Speed)
		motion.Position[0] += float64(input.Speed) / 60
		if step.Tick() == 1201 { // This discontinuity is recorded as a teleport.
			motion.Position[2] += 500
		}
		must.Do(step.Move(motion))
	}
	game.drones = must.Get(droneDef.Register())
	scoreboardDef := predict.Define[predict.None, scriptedScore](rules, "scoreboard", predict.Bodiless{})
	scoreboardDef.Exact = true
	game.scoreboards = must.Get(scoreboardDef.Register())
	must.Do(rules.AddContainer(predict.Container{Room: 1, Size: mgl64.Vec3{10, 10, 10}}, mgl64.Vec3{-300, 50, 0}, mgl64.QuatIdent()))
	return game
}

// posesByTick holds the position (X, Y, Z) and the rotation (W, X, Y, Z) of each entity that has a body.
type posesByTick map[predict.Tick]map[predict.EntityID][7]float64

// recordScriptedMatch records ticks 1000 to 1233. The cars collide on tick 1034. The server skips
// ticks 1100 to 1125, except that it steps the drone on tick 1100. It returns the server's poses
// and hash after each fully simulated tick.
func recordScriptedMatch() (file []byte, poses posesByTick, hashes map[predict.Tick]uint64) {
	game := newScriptedGame()
	poses, hashes = posesByTick{}, map[predict.Tick]uint64{}
	var server *predict.Server
	settings := game.rules.ServerSettings()
	settings.FirstTick, settings.Seed = 1000, scriptedSeed
	settings.BeforeTick = func(tick predict.Tick) { game.runScript(server, tick) }
	settings.AfterTick = func(tick predict.Tick) {
		hashes[tick], poses[tick] = server.Hash(), map[predict.EntityID][7]float64{}
		for id := scriptedDrivenCar; id <= scriptedSecondCraft; id++ {
			if state, err := server.WorldState(id); err == nil && id != scriptedScoreboard {
				position, rotation := state.Position, state.Rotation
				poses[tick][id] = [7]float64{position[0], position[1], position[2], rotation.W, rotation.V[0], rotation.V[1], rotation.V[2]}
			}
		}
	}
	server = must.Get(predict.NewServer(game.rules, settings))
	must.Get(game.cars.SpawnWith(server, 0, physics.State{Position: mgl64.Vec3{0, 0.42, 0}, Velocity: mgl64.Vec3{0, 0, 10}},
		scriptedCarState{Fuel: 40.5, Health: 100, Driver: 3}))
	must.Get(game.cars.SpawnWith(server, 1, physics.State{Position: mgl64.Vec3{0.5, 0.52, 12}}, scriptedCarState{Fuel: 20, Health: -20}))
	must.Get(game.crafts.Spawn(server, physics.State{Position: mgl64.Vec3{40, 1, 0}}))
	must.Get(game.crates.Spawn(server, physics.State{Position: mgl64.Vec3{-20, 3, 0}, Spin: mgl64.Vec3{0, 3, 0}}))
	must.Get(game.drones.Spawn(server, physics.State{Position: mgl64.Vec3{0, 20, 0}}))
	must.Get(game.scoreboards.Spawn(server, physics.State{}))
	must.Do(server.SetDriver(scriptedDrivenCar, 7))
	must.Do(server.SetDriver(scriptedCraft, 8))
	must.Do(server.SetDriver(scriptedDrone, 9))

	var buffer bytes.Buffer
	recorder := must.Get(server.Record(&buffer, map[string][]byte{"note": []byte("<hello>"), "binary": {0, 255}}))
	for elapsedTicks := 0; elapsedTicks <= 233; elapsedTicks++ {
		if elapsedTicks == 100 {
			must.Do(game.drones.OfferInput(server, scriptedDrone, scriptedDroneInput{30}))
			elapsedTicks += 40 // The server stalls.
		}
		must.Do(server.Advance(time.Duration(elapsedTicks)*time.Second/60, func(predict.ClientID, []byte) {}))
	}
	must.Do(recorder.Close())
	return buffer.Bytes(), poses, hashes
}

// runScript applies the scripted inputs, events and edits of tick.
func (game *scriptedGame) runScript(server *predict.Server, tick predict.Tick) {
	input := scriptedCarInput{Horn: tick == 1010, Drive: vehicles.Input{Throttle: 1}, Aim: -2}
	if tick >= 1150 {
		input.Drive.Steer = -1
	}
	must.Do(game.cars.OfferInput(server, scriptedDrivenCar, input))
	must.Do(game.crafts.OfferInput(server, game.crafts.Entities(server, nil)[0], vehicles.CraftInput{Throttle: 1}))
	must.Do(game.drones.OfferInput(server, scriptedDrone, scriptedDroneInput{30}))
	switch tick {
	case 1020:
		must.Do(game.hitEvents.PostServerEvent(server, scriptedParkedCar, scriptedHit{-7, true, 2.5}))
	case 1033:
		must.Do(game.cars.Edit(server, scriptedParkedCar, func(state *scriptedCarState) { state.Fuel = 12.25 }))
		must.Do(game.scoreboards.Edit(server, scriptedScoreboard, func(score *scriptedScore) { score.Points = -3 }))
	case 1045:
		must.Get(game.drones.Spawn(server, physics.State{Position: mgl64.Vec3{-299, 51, 2}}))
	case 1160:
		must.Do(server.Body(scriptedParkedCar).Teleport(physics.State{Position: mgl64.Vec3{200, 0.52, -100}}))
	case 1173:
		must.Do(server.Despawn(scriptedCrate))
	case 1185:
		must.Do(server.Despawn(scriptedCraft))
		must.Get(game.crafts.Spawn(server, physics.State{Position: mgl64.Vec3{80, 1, 0}, Velocity: mgl64.Vec3{0, 0, 20}}))
		must.Do(server.SetDriver(scriptedSecondCraft, 8))
	}
}

func readFrozenRecording(name string) []byte {
	return must.Get(os.ReadFile("testdata/" + name + ".rec"))
}

func readFrozenPoses() (poses posesByTick) {
	must.Do(json.Unmarshal(must.Get(os.ReadFile("testdata/format1.poses.json")), &poses))
	return poses
}

func playRecording(file []byte, rules *predict.Rules, playback predict.Playback) (predict.Replay, error) {
	recording, err := predict.OpenRecording(bytes.NewReader(file))
	if err != nil {
		return predict.Replay{}, err
	}
	return recording.Play(rules, playback)
}

const recordingMagic = "Slipstream recording\n"

func decompressRecording(file []byte) (format byte, records []byte) {
	return file[len(recordingMagic)], must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(file[len(recordingMagic)+1:])))))
}

func compressRecording(format byte, records []byte) []byte {
	buffer := bytes.NewBuffer(slices.Concat([]byte(recordingMagic), []byte{format}))
	compressor := must.Get(gzip.NewWriterLevel(buffer, gzip.HuffmanOnly))
	must.Get(compressor.Write(records))
	must.Do(compressor.Close())
	return buffer.Bytes()
}

// newNoOpPlayback returns a Playback whose empty callbacks enable record decoding and pose interpolation.
func newNoOpPlayback() predict.Playback {
	return predict.Playback{OnRecord: func(*recorded.Tick) {}, OnRenderFrame: func(predict.RenderFrame) {}}
}
