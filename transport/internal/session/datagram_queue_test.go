package session

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDatagramQueueKeepsOnlyNewestBatch(t *testing.T) {
	queue := datagramQueue{flushed: newSignal()}
	queue.enqueue(1, []byte("a"))
	queue.enqueue(1, []byte("b"))
	require.Zero(t, queue.flush())
	queue.enqueue(2, []byte("c"))
	require.Equal(t, 2, queue.flush())
	require.Zero(t, queue.flush(), "an empty batch must not replace the pending one")
	var batch datagramBatch
	queue.takeBatch(&batch)
	require.Equal(t, datagramBatch{data: []byte("\x02c"), endOffsets: []int{2}}, batch)
}
