package textfile

import (
	"slices"
	"strings"
)

// FindNearest returns the candidate that is most similar to a misspelt word: the shortest that
// has word as a prefix, or else the one that shares the most bigrams relative to its length.
func FindNearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	computeScore := func(candidate string) int {
		const maxBigramScore = 1000
		if strings.HasPrefix(candidate, word) {
			return 2*maxBigramScore - len(candidate)
		}
		sharedBigramCount := 0
		for i := range len(candidate) - 1 {
			if strings.Contains(word, candidate[i:i+2]) {
				sharedBigramCount++
			}
		}
		return maxBigramScore * sharedBigramCount / (len(candidate) + len(word))
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return computeScore(a) - computeScore(b) })
}
