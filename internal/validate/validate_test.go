package validate_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/validate"
)

func TestRangeIncludesBothBounds(t *testing.T) {
	require.NoError(t, validate.Range("Workers", 1, 1, 8))
	require.NoError(t, validate.Range("Workers", 8, 1, 8))
}

func TestRangeErrorContainsNameValueAndBounds(t *testing.T) {
	require.EqualError(t, validate.Range("Workers", 0, 1, 8), "Workers is 0; it must be from 1 to 8")
	require.EqualError(t, validate.Range("Timeout", time.Hour, 0, time.Minute), "Timeout is 1h0m0s; it must be from 0s to 1m0s")
	require.EqualError(t, validate.Range("Mass", math.NaN(), 0, 1), "Mass is NaN; it must be from 0 to 1")
}
