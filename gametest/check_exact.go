package gametest

import (
	"errors"
	"fmt"
	"time"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport"
)

// CheckExact tests that a game's exact (input-replicated) kinds are deterministic under rollback. It calls
// setUp, which must spawn entities and assign some to clients 1 and 2, and then runs a match for tickCount
// ticks. Before each tick it calls setInputs for each client that has joined. Every tick is resimulated
// many times, with entities in different slots from the server's.
//
// This detects state outside the snapshot, dependence on map order or on the clock, and replicated
// state that depends on local state or on IsReplay. Use [CheckArithmetic] to detect arithmetic
// that differs between CPUs.
func CheckExact(rules *predict.Rules, tickCount int, setUp func(*predict.Server) error, setInputs func(*predict.Client)) error {
	if rules == nil || setUp == nil || setInputs == nil {
		return errors.New("gametest: CheckExact: rules, setUp and setInputs must not be nil")
	}
	match, err := newTwoPlayerMatch(rules, setUp)
	if err != nil {
		return err
	}
	for range tickCount {
		for _, player := range match.Players {
			if !player.Joined() {
				continue
			}
			if divergence := player.Stats().LastDivergence; divergence.Entity != 0 {
				kindName, _, _ := player.KindOf(divergence.Entity)
				return fmt.Errorf("gametest: CheckExact: kind %q is not exact: field %s of entity %d diverged on client %d by tick %d",
					kindName, divergence.Field, divergence.Entity, player.Number, divergence.Tick)
			}
			setInputs(player.Client)
			player.ReplayNext()
		}
		if err := match.Run(1); err != nil {
			return err
		}
	}
	for _, player := range match.Players {
		switch stats := player.Stats(); {
		case stats.Divergences > 0:
			return fmt.Errorf("gametest: CheckExact: some kind is not exact: client %d diverged, but tickCount is %d, which is too low to identify the kind", player.Number, tickCount)
		case stats.Replays < 2:
			return fmt.Errorf("gametest: CheckExact: tickCount is %d; that is too few ticks for client %d to join and roll back twice", tickCount, player.Number)
		}
	}
	return nil
}

// newTwoPlayerMatch starts a match, calls setUp, and connects two players over links whose latency makes
// each rollback span many ticks.
func newTwoPlayerMatch(rules *predict.Rules, setUp func(*predict.Server) error) (*Match, error) {
	match, err := NewMatch(rules, rules.ServerSettings())
	if err != nil {
		return nil, err
	}
	if err := setUp(match.Server); err != nil {
		return nil, err
	}
	conditions := transport.Conditions{RoundTrip: 150 * time.Millisecond, Jitter: 20 * time.Millisecond}
	for range 2 {
		if _, err := match.Join(conditions, rules.ClientSettings()); err != nil {
			return nil, err
		}
	}
	return match, nil
}
