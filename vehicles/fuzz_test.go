package vehicles_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/vehicles"
)

func FuzzReadTuning(f *testing.F) {
	var completeFile bytes.Buffer
	must.Do(vehicles.GT().Write(&completeFile))
	testkit.FuzzReader(f, vehicles.ReadTuning, func(t *testing.T, tuning vehicles.Tuning) {
		var file bytes.Buffer
		require.NoError(t, tuning.Write(&file))
		require.Equal(t, tuning, must.Get(vehicles.ReadTuning(&file)))
	}, completeFile.String(), "base = 'van'\n[chassis]\nmass_kg = 2000\n[engine]\ntorque = [{ rpm = 1200, nm = 300 }, { rpm = 6000, nm = 400 }]\n")
}
