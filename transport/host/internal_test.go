package host

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/token"
)

func TestSeedIsRandomUnlessSet(t *testing.T) {
	adaptSeed := func(seed uint64) uint64 {
		return new(Room).adaptServerSettings(nil, predict.ServerSettings{Seed: seed}).Seed
	}
	require.NotEqual(t, adaptSeed(0), adaptSeed(0))
	require.EqualValues(t, 7, adaptSeed(7))
}

func TestExpiredRevocationsArePruned(t *testing.T) {
	var list revocationList
	start, first := time.Now(), token.Pass{Player: "first", Room: "red"}
	list.revoke(first, tokenTimes{}, start)
	list.revoke(token.Pass{Player: "second", Room: "red"}, tokenTimes{}, start.Add(token.MaxLife))
	require.Contains(t, list.entries, first)
	list.revoke(token.Pass{Player: "third", Room: "red"}, tokenTimes{}, start.Add(token.MaxLife+2*time.Minute))
	require.NotContains(t, list.entries, first)
}

func TestStatelessResetKeyDependsOnKeyAndAddress(t *testing.T) {
	derive := func(key *token.Key, port int) [32]byte {
		return *must.Get(deriveStatelessResetKey(key, &net.UDPAddr{Port: port}))
	}
	key := token.NewKey()
	require.Equal(t, derive(key, 1), derive(key, 1))
	require.NotEqual(t, derive(key, 1), derive(key, 2))
	require.NotEqual(t, derive(key, 1), derive(token.NewKey(), 1))
}
