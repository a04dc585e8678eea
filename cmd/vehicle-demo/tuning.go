package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/slipstream/slipstream/vehicles"
)

type tuningCommand struct {
	Vehicle string `arg:"" default:"hatchback" help:"hatchback, gt, van, or a tuning file to validate and complete."`
}

func (t *tuningCommand) Run(out *output) error {
	if out.json {
		return errors.New("tuning does not support --json; it prints TOML")
	}
	tuning, err := findTuning(t.Vehicle)
	if err != nil {
		return err
	}
	return tuning.Write(out.stdout)
}

func findBuiltInTuning(name string) (tuning vehicles.Tuning, found bool) {
	if name == "car" {
		return vehicles.GT(), true
	}
	tuning, err := vehicles.Preset(name)
	return tuning, err == nil
}

func findTuning(name string) (vehicles.Tuning, error) {
	if tuning, found := findBuiltInTuning(name); found {
		return tuning, nil
	}
	tuning, err := readFile(name, vehicles.ReadTuning)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%q is neither a built-in vehicle nor a file", name)
	}
	return tuning, err
}
