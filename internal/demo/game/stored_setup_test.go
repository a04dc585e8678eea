package game

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
)

func FuzzDecodeSetup(f *testing.F) {
	decode := func(r io.Reader) (Setup, error) {
		setupJSON := must.Get(io.ReadAll(r))
		return decodeAttachments(func(name string) []byte { return map[string][]byte{setupAttachment: setupJSON}[name] }, storedSetup{})
	}
	testkit.FuzzReader(f, decode, func(t *testing.T, setup Setup) {
		description := must.Get(setup.EncodeDescription())
		require.Equal(t, description, must.Get(must.Get(decodeDescription(description)).EncodeDescription()))
	}, `{"cars":2,"tick_rate":60,"track":[[0,0,0,5,5,0],[90,0,0,5,5,0],[0,0,90,5,5,0]]}`, `{"cars":9,"tick_rate":30,"craft":true,"open_world":true}`,
		`{"cars":1,"tick_rate":60,"track":[[0,0,0,5,5,0],[90,0,0,5,5,0],[0,0,90,5,5,0]],"mesh":{"materials":["ice"],"vertices":[[0,0,0],[9,0,0],[0,0,9]],"triangles":[[0,1,2,0]]}}`)
}
