// Package kart is an arcade kart racer, written as deterministic plain Go. It has a countdown,
// a boost pad, drafting, laps and a stun event. The command in directory demo runs a race.
package kart

import (
	"errors"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
)

// Input is what a player sends.
type Input struct {
	Steer    float32 `slipstream:"min=-1,max=1,bits=7"` // 1 is full right.
	Throttle bool
}

// Kart is a kart's game state.
type Kart struct {
	Speed        float64 // m/s
	Boost, Stun  int     // Remaining ticks.
	Laps         int     `slipstream:"history"`
	PastHalfWay  bool
	Drafted      int     // Ticks spent drafting.
	WheelsTurned float64 `slipstream:"local"` // Distance in m, for the wheel animation.
}

// Race is the state of the whole match. The server writes it.
type Race struct{ Start predict.Tick }

// Stun is an event that stops a kart for Ticks ticks.
type Stun struct{ Ticks int }

// Boost is the effect that a kart emits when it crosses the boost pad.
type Boost struct{ Speed float32 } // m/s

// Radius is the radius in metres of the track, a circle around the origin with three gates (trigger planes).
const Radius = 40

const (
	finishLine = iota
	halfWay
	boostPad
)

// Game holds the rules and the handles of their kinds, events and effects.
type Game struct {
	Rules  *predict.Rules
	Karts  *predict.Kind[Input, Kart]
	Races  *predict.Kind[predict.None, Race]
	Stuns  *predict.EventType[Stun]
	Boosts *predict.EffectType[Boost]
}

// OnRing returns the pose on the centre line at angle, in radians, facing the direction of travel.
func OnRing(angle float64) physics.State {
	rotation := exact.Yaw(angle)
	return physics.State{Position: exact.Rotate(rotation, mgl64.Vec3{-Radius, 0, 0}), Rotation: rotation}
}

// NewGame builds the rules. Server and clients each call it.
func NewGame() (*Game, error) {
	newGate := func(number int, angle float64) physics.Gate {
		return physics.Gate{Number: number, Centre: OnRing(angle).Position, Rotation: OnRing(angle).Rotation, Width: 16, Height: 4}
	}
	scenery, err := physics.NewScenery(newGate(finishLine, 0), newGate(boostPad, 1.5), newGate(halfWay, 3))
	if err != nil {
		return nil, err
	}
	g := &Game{Rules: predict.NewRules(physics.DefaultSettings(scenery))}
	race := predict.Define[predict.None, Race](g.Rules, "race", predict.Bodiless{})
	kart := predict.Define[Input, Kart](g.Rules, "kart", predict.Pure{})
	race.Exact, kart.Exact, kart.RenderBetweenTicks = true, true, true
	kart.Simulate, kart.AfterStep = g.simulateKart, g.handleGateCrossings

	var errs [4]error
	g.Races, errs[0] = race.Register()
	g.Karts, errs[1] = kart.Register()
	g.Stuns, errs[2] = predict.RegisterEvent[Stun](g.Rules, "stun")
	g.Boosts, errs[3] = predict.RegisterEffect[Boost](g.Rules, "boost")
	return g, errors.Join(errs[:]...)
}

func (g *Game) simulateKart(step *predict.Step, in Input, state *Kart) {
	if race, err := g.Races.First(step); err != nil || step.Tick() < race.Start {
		return
	}
	if stun, isPosted := g.Stuns.TryGetServerEvent(step, 0); isPosted {
		state.Stun = stun.Ticks
	}
	motion := step.Motion()
	targetSpeed := 20.0 // m/s
	switch {
	case state.Stun > 0 || !in.Throttle:
		targetSpeed = 0
	case state.Boost > 0:
		targetSpeed = 32
	case isDrafting(step, motion):
		targetSpeed = 23
		state.Drafted++
	}
	state.Stun, state.Boost = max(state.Stun-1, 0), max(state.Boost-1, 0)
	state.Speed = exact.Lerp(state.Speed, targetSpeed, exact.Mul(2, step.Seconds()))

	const maxCurvature = 0.08 // rad/m
	distance := exact.Mul(state.Speed, step.Seconds())
	motion.Rotation = exact.Compose(exact.Yaw(exact.Mul(float64(-in.Steer)*maxCurvature, distance)), motion.Rotation)
	motion.Velocity = exact.Scale(motion.Forward(), state.Speed)
	motion.Position = exact.AddScaled(motion.Position, motion.Forward(), distance)
	if step.Move(motion) != nil { // Move fails outside the world's bounds.
		state.Speed = 0
	}
	state.WheelsTurned += distance
}

// isDrafting reports whether another entity is directly ahead, within 10 m.
func isDrafting(step *predict.Step, own physics.State) bool {
	for _, other := range step.Nearby(10) {
		if exact.Dot(exact.Normalize(other.Position.Sub(own.Position)), own.Forward()) > 0.95 {
			return true
		}
	}
	return false
}

func (g *Game) handleGateCrossings(step *predict.Step, state *Kart) {
	for _, crossing := range step.Crossings() {
		switch {
		case !crossing.Forward:
		case crossing.Gate == boostPad:
			state.Boost = 45
			g.Boosts.Emit(step, Boost{Speed: float32(state.Speed)})
		case crossing.Gate == halfWay:
			state.PastHalfWay = true
		case state.PastHalfWay:
			state.Laps, state.PastHalfWay = state.Laps+1, false
		}
	}
}
