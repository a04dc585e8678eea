// Command gen compiles the vehicle kernels.
package main

import (
	"log"

	"github.com/slipstream/slipstream/simd/kernel/generate"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

func main() {
	err := generate.Write("internal/compiled",
		generate.Kernel("StepCar", kernels.StepCar),
		generate.Kernel("GatherTunings", kernels.GatherTunings),
		generate.Kernel("StepCraft", kernels.StepCraft),
	)
	if err != nil {
		log.Fatal(err)
	}
}
