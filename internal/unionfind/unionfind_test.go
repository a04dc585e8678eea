package unionfind_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/unionfind"
)

func TestForestMatchesRelabellingReference(t *testing.T) {
	const elementCount = 40
	random := exact.Random(1)
	var forest unionfind.Forest
	for range 3 { // Later rounds reuse the memory of earlier ones.
		forest.Reset(elementCount - 1)
		require.EqualValues(t, elementCount-1, forest.Add())
		require.Equal(t, elementCount, forest.Len())
		var labels [elementCount]int32
		for i := range labels {
			labels[i] = int32(i)
		}
		for range elementCount {
			a, b := int32(random.Uint64()%elementCount), int32(random.Uint64()%elementCount)
			forest.Union(a, b)
			oldLabel, newLabel := labels[a], labels[b]
			for i := range labels {
				if labels[i] == oldLabel {
					labels[i] = newLabel
				}
				require.Equal(t, labels[i], forest.Find(int32(i)))
			}
		}
	}
}
