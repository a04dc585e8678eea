package fingerprint_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/slipstream/slipstream/internal/fingerprint"
	"github.com/slipstream/slipstream/internal/fingerprint/fingerprinttest"
)

type hasher = fingerprint.Hasher

func computeHash(addFields func(*hasher)) uint64 {
	h := fingerprint.New("test")
	addFields(h)
	return h.Sum64()
}

func TestEncodingIsFrozen(t *testing.T) {
	const padding = "\x00\x00\x00\x00\x00\x00\x00"
	expected := "\x01" + "\x04" + padding + "test" +
		"\x08" + "\x01" + padding + "g" + "\x02" + "\x01" + padding + "n" + "\x07" + padding + "\x09"
	require.Equal(t, xxh3.HashString(expected), computeHash(func(h *hasher) {
		h.Group("g", func() { h.Int("n", 7, 0) })
	}))
}

func TestNewFieldsAtTheirDefaultsDoNotChangeTheHash(t *testing.T) {
	before := computeHash(func(h *hasher) {
		h.List("bodies", 2, func(i int) { h.Int("mass", i, 0) })
	})
	after := computeHash(func(h *hasher) {
		h.Bool("enabled", true, true)
		h.List("bodies", 2, func(i int) {
			h.Float("friction", 0.5, 0.5)
			h.Int("mass", i, 0)
			h.Group("joint", func() { h.Vec3("axis", [3]float64{0, 1, 0}, [3]float64{0, 1, 0}) })
		})
		h.Uint("mask", 0xffff, 0xffff)
		h.String("surface", "tarmac", "tarmac")
		h.Words("vertices", 0, nil)
		h.List("children", 0, nil)
	})
	require.Equal(t, before, after)
}

func TestDifferentFieldSequencesHaveDifferentHashes(t *testing.T) {
	addA, addB := func(h *hasher) { h.Int("a", 1, 0) }, func(h *hasher) { h.Int("b", 1, 0) }
	cases := map[string]func(*hasher){
		"empty":                     func(*hasher) {},
		"int":                       addA,
		"other key":                 addB,
		"uint":                      func(h *hasher) { h.Uint("a", 1, 0) },
		"true":                      func(h *hasher) { h.Bool("a", true, false) },
		"false":                     func(h *hasher) { h.Bool("a", false, true) },
		"zero, default nonzero":     func(h *hasher) { h.Float("a", 0, 1) },
		"negative zero":             func(h *hasher) { h.Float("a", math.Copysign(0, -1), 0) },
		"key ab, value c":           func(h *hasher) { h.String("ab", "c", "") },
		"key a, value bc":           func(h *hasher) { h.String("a", "bc", "") },
		"second field in group":     func(h *hasher) { h.Group("g", func() { addA(h); addB(h) }) },
		"second field after group":  func(h *hasher) { h.Group("g", func() { addA(h) }); addB(h) },
		"nested group":              func(h *hasher) { h.Group("g", func() { h.Group("g", func() { addA(h) }); addB(h) }) },
		"one default element":       func(h *hasher) { h.List("l", 1, func(int) {}) },
		"two default elements":      func(h *hasher) { h.List("l", 2, func(int) {}) },
		"first element not default": func(h *hasher) { h.List("l", 2, func(i int) { h.Bool("a", i == 0, false) }) },
		"last element not default":  func(h *hasher) { h.List("l", 2, func(i int) { h.Bool("a", i == 1, false) }) },
		"words":                     func(h *hasher) { h.Words("w", 2000, func(int) uint64 { return 0 }) },
		"first word differs":        func(h *hasher) { h.Words("w", 2000, func(i int) uint64 { return uint64(max(1-i, 0)) }) },
	}
	nameByHash := map[uint64]string{fingerprint.New("other").Sum64(): "other domain"}
	for name, addFields := range cases {
		hash := computeHash(addFields)
		require.NotContains(t, nameByHash, hash, name)
		nameByHash[hash] = name
	}
}

func TestUnhashedFieldsReportsOmittedFields(t *testing.T) {
	value := struct {
		Mass, Friction float64
		Gears          []int
		Empty          []int
		inner          struct{ hashed, omitted bool }
	}{Gears: []int{3, 2}}
	unhashed := fingerprinttest.UnhashedFields(&value, func() uint64 {
		return computeHash(func(h *hasher) {
			h.Float("mass", value.Mass, 0)
			h.Int("first_gear", value.Gears[0], 0)
			h.Bool("hashed", value.inner.hashed, false)
		})
	})
	require.Equal(t, []string{"Friction", "Gears[1]", "len(Gears)", "Empty", "inner.omitted"}, unhashed)
	require.Equal(t, []int{3, 2}, value.Gears)
}
