package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/examples/kart"
	"github.com/slipstream/slipstream/gametest"
	"github.com/slipstream/slipstream/predict"
)

func TestKartIsDeterministic(t *testing.T) {
	game := must(kart.NewGame())
	require.NoError(t, gametest.CheckExact(game.Rules, 1200,
		func(server *predict.Server) error { spawnRace(game, server); return nil },
		func(client *predict.Client) { setBotInput(game, client) }))
}

func Example() {
	main()
	// Output:
	// the race starts in 2 s; speed: 0 m/s
	// speed while stunned: 0 m/s
	// laps: 2 and 3; boost effects: 3; the remote kart drafted: true; divergences: 0
}
