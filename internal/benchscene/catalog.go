// Package benchscene defines the benchmark scenes, and runs and times them on Slipstream.
//
// A [Layout] describes a scene independently of any engine, so bench/peers builds the same scene on
// Bullet and Jolt. To add a scene, write a function that returns its Layout and list it in catalog.
package benchscene

import (
	"fmt"
	"strings"
)

// MaxCars is the largest car count of a scene. At this count, the scene hills has the largest supported heightfield.
const MaxCars = 250_000

// definition is one entry of catalog.
type definition struct {
	name         string
	newLayout    func(carCount int) (Layout, error)
	isRollback   bool // Measure times rollbacks instead of ticks.
	standardRuns []runSize
}

type runSize struct{ carCount, tickCount int }

// catalog lists every scene. Do not change a standard run: saved tables are compared by their state hashes.
var catalog = []definition{
	{name: "hills", newLayout: newHillsLayout, standardRuns: []runSize{{1, 30000}, {32, 6000}, {1024, 600}, {10000, 120}}},
	{name: "flat", newLayout: newFlatLayout, standardRuns: []runSize{{1024, 600}}},
	{name: "track", newLayout: newCircuitLayout, standardRuns: []runSize{{32, 3000}, {1024, 300}}},
	{name: "pack", newLayout: newArenaLayout, standardRuns: []runSize{{32, 3000}, {1024, 600}}},
	{name: "rollback", newLayout: newArenaLayout, isRollback: true, standardRuns: []runSize{{32, 1200}}},
}

func findDefinition(sceneName string) (definition, error) {
	var names []string
	for _, entry := range catalog {
		if entry.name == sceneName {
			return entry, nil
		}
		names = append(names, entry.name)
	}
	return definition{}, fmt.Errorf("unknown scene %q; the scenes are %s", sceneName, strings.Join(names, ", "))
}

// NewLayout returns the layout of the named scene with carCount cars.
func NewLayout(sceneName string, carCount int) (Layout, error) {
	entry, err := findDefinition(sceneName)
	if err != nil {
		return Layout{}, err
	}
	if carCount < 1 || carCount > MaxCars {
		return Layout{}, fmt.Errorf("scene %q: the car count is %d; it must be from 1 to %d", sceneName, carCount, MaxCars)
	}
	return entry.newLayout(carCount)
}

// StandardRuns returns the runs that vehicle-demo bench and bench/peers measure by default.
func StandardRuns() []Run {
	var runs []Run
	for _, entry := range catalog {
		for _, size := range entry.standardRuns {
			runs = append(runs, Run{Scene: entry.name, CarCount: size.carCount, TickCount: size.tickCount})
		}
	}
	return runs
}
