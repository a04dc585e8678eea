// Command gen compiles the smoothing kernels.
package main

import (
	"log"

	"github.com/slipstream/slipstream/predict/internal/smoothing/kernels"
	"github.com/slipstream/slipstream/simd/kernel/generate"
)

func main() {
	err := generate.Write("compiled",
		generate.Kernel("SavePreReplayPose", kernels.SavePreReplayPose),
		generate.Kernel("AccumulateErrorOffset", kernels.AccumulateErrorOffset),
		generate.Kernel("Draw", kernels.Draw),
	)
	if err != nil {
		log.Fatal(err)
	}
}
