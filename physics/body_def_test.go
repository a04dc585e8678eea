package physics_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/physics"
)

func TestShapeProperties(t *testing.T) {
	box, sphere := physics.Box(vec{2, 2, 2}), physics.Sphere(1)
	require.False(t, box.IsSphere())
	require.True(t, sphere.IsSphere())
	require.Equal(t, box.Size(), sphere.Size(), "only IsSphere distinguishes these two")
	require.Equal(t, vec{20, 20, 20}, box.Inertia(30))
	require.Equal(t, vec{12, 12, 12}, sphere.Inertia(30))
}
