// Command gen compiles the random kernels.
package main

import (
	"fmt"
	"log"

	"github.com/slipstream/slipstream/simd/kernel/generate"
	"github.com/slipstream/slipstream/simd/kernel/internal/random"
)

func main() {
	var kernels []generate.Definition
	for seed := range random.ProgramCount {
		kernels = append(kernels, generate.Kernel(fmt.Sprint("Program", seed), random.NewKernel(seed)))
	}
	if err := generate.Write("compiled", kernels...); err != nil {
		log.Fatal(err)
	}
}
