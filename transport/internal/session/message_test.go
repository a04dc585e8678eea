package session

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/testkit"
)

func FuzzReadMessage(f *testing.F) {
	f.Add([]byte("\x05\x02\x00\x00\x00hi"))
	f.Add([]byte("\x03\x00\x00\x00\x01short"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		testkit.RequireBoundedAllocation(t, len(stream), func() {
			if message, err := ReadMessage(bufio.NewReader(bytes.NewReader(stream)), MaxHostMessageBytes); err == nil {
				require.True(t, bytes.HasPrefix(stream, append(message.encodeHeader(), message.Body...)))
			}
		})
	})
}
