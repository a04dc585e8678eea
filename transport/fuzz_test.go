package transport_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/transport"
)

func FuzzReadTrace(f *testing.F) {
	testkit.FuzzReader(f, transport.ReadTrace, func(t *testing.T, trace *transport.Trace) {
		roundTrip, _ := trace.At(time.Hour)
		require.True(t, roundTrip >= 0 && roundTrip <= time.Minute)
	}, "time_ms,rtt_ms\n0,100\n4000,\n6500,1e2\n", "0\t20,5\r\n10\t30\r\n")
}
