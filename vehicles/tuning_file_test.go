package vehicles_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/vehicles"
)

func parseTuning(file string) (vehicles.Tuning, error) {
	return vehicles.ReadTuning(strings.NewReader(file))
}

func TestTuningFileRoundTrip(t *testing.T) {
	forEachPreset(t, func(t *testing.T, tuning vehicles.Tuning) {
		var file strings.Builder
		require.NoError(t, tuning.Write(&file))
		require.Equal(t, tuning, must.Get(parseTuning(file.String())))
	})
}

func TestOmittedKeysComeFromBase(t *testing.T) {
	require.Equal(t, vehicles.Hatchback(), must.Get(parseTuning("")))
	expected := vehicles.GT()
	expected.Chassis.Mass, expected.Gearbox.Ratios = 1400, []float64{3, 2}
	expected.Engine.Torque = []vehicles.TorquePoint{{RPM: 1000, Torque: 200}, {RPM: 7000, Torque: 300}}
	require.Equal(t, expected, must.Get(parseTuning("\ufeffbase = 'GT'\r\n[chassis]\r\nMass_kg = 1400\r\n[gearbox]\r\nratios = [3, 2]\r\n"+
		"[engine]\r\ntorque = [{rpm = 1000, nm = 200}, {rpm = 7000, nm = 300}]\r\n")))
}

func TestFormat1IsReadable(t *testing.T) {
	tuning := must.Get(parseTuning(string(must.Get(os.ReadFile("testdata/format1.toml")))))
	var rewritten strings.Builder
	require.NoError(t, tuning.Write(&rewritten))
	for line := range strings.Lines(string(must.Get(os.ReadFile("testdata/format1.toml")))) {
		require.Contains(t, rewritten.String(), line)
	}
}

func TestReadTuningErrorsNameTheCause(t *testing.T) {
	for file, expected := range map[string]string{
		"[chassis]\n\nmas_kg = 900":                                           `line 3: unknown key "chassis.mas_kg"; the nearest is chassis.mass_kg`,
		"[front]\nspring = 1":                                                 "the nearest is front.spring_n_per_m",
		"[gearbx]\nefficiency = 1":                                            "the nearest is gearbox",
		"[chassis]\nmass_kg = -3":                                             "chassis.mass_kg is -3; it must be from 20",
		"[chassis]\nmass_kg = nan":                                            "chassis.mass_kg is NaN",
		"[chassis]\nmass_kg = 'heavy'":                                        "line 2",
		"[chassis]\nmass_kg = 1200,5":                                         "line 2",
		"[gearbox]\nratios = [1, 2]":                                          "gearbox.ratios[1] is 2; it must be below",
		"[gearbox]\ncentre_lock = 0.5":                                        "needs all-wheel drive",
		"[engine]\ntorque = [{rpm = 900, nm = 9}]":                            "engine.torque has 1 points",
		"[rear]\nspring_n_per_m = 900000":                                     "too stiff",
		"[rear]\nspring_n_per_m = 200":                                        "rear.spring_n_per_m is too soft",
		"[engine]\ntorque = [{rpm = 900, nm = 9}, {rpm = 5000}]":              "engine.torque[1] must have both rpm and nm",
		"[[engine.torque]]\nnm = 90\n[[engine.torque]]\nrpm = 5000\nnm = 200": "engine.torque[0] must have both",
		"[engine]\ntorque = []":                                               "engine.torque has 0 points",
		"[engine]\ntorque = [{rpm = 900, lbft = 9}]":                          `line 2: unknown key "engine.torque.lbft"`,
		"[chassis]\nmass_kg = 900\nMass_kg = 1900":                            "line 3: key chassis.Mass_kg is already defined",
		"'chassis.mass_kg' = 900":                                             "unknown key",
		"format = 2\n[trailer]":                                               "format is 2",
		strings.Repeat("[[engine.torque]]\n", 5000):                           "more than 1000 keys",
		"base = 'bus'":                                                        `no preset "bus"`,
		"format = 2":                                                          "reads format 1",
		strings.Repeat("# padding\n", 200000):                                 "larger than the limit",
	} {
		_, err := parseTuning(file)
		require.ErrorContains(t, err, expected)
	}
}

// The decoder allocates for each unknown key, so a constant count shows that it was not reached.
func TestReadTuningStopsAtFirstUnknownKey(t *testing.T) {
	var file strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&file, "key%d = 1\n", i)
	}
	var err error
	allocationCount := testing.AllocsPerRun(1, func() { _, err = parseTuning(file.String()) })
	require.ErrorContains(t, err, `line 1: unknown key "key0"`)
	require.Less(t, allocationCount, 200.0)
}

func TestReadTuningChecksEachTorquePoint(t *testing.T) {
	for file, expected := range map[string]string{
		"[[engine.torque]]\nrpm = 1000\nnm = 1\nNM = 200":   "engine.torque.NM is already defined",
		"engine.torque = [{ rpm = 1000, RPM = 9, nm = 1 }]": "engine.torque.RPM is already defined",
		"engine.torque = [[1000, 100], [7000, 120]]":        "must be a table, as in { rpm",
		"engine.torque = 250":                               "line 1: cannot decode TOML integer as the value of this key",
	} {
		_, err := vehicles.ReadTuning(strings.NewReader(file))
		require.ErrorContains(t, err, expected, file)
	}
	for _, file := range []string{
		"engine.torque = [{ rpm = 1000, nm = 100 }, { RPM = 7000, Nm = 120 }]",
		"[[engine.torque]]\nrpm = 1000\nnm = 100\n[[engine.torque]]\nRPM = 7000\nNm = 120",
	} {
		tuning, err := vehicles.ReadTuning(strings.NewReader(file))
		require.NoError(t, err, file)
		require.Len(t, tuning.Engine.Torque, 2, file)
	}
}
