package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/benchscene"
	"github.com/slipstream/slipstream/internal/testkit"
)

func BenchmarkScene(b *testing.B) {
	for _, sceneName := range []string{"hills", "flat", "pack", "track"} {
		for _, carCount := range []int{1, 17, 32, 1024, 10000} {
			b.Run(fmt.Sprintf("%s/%d", sceneName, carCount), func(b *testing.B) {
				testkit.ForEachInstructionSet(b, func(b *testing.B) {
					scene, err := benchscene.New(sceneName, carCount, 1)
					require.NoError(b, err)
					for range 120 {
						require.NoError(b, scene.Step())
					}
					b.ReportAllocs()
					for b.Loop() {
						if err := scene.Step(); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*carCount), "ns/car")
				})
			})
		}
	}
}
