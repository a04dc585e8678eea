package handover

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyTheLatestExportOrANewerRecordCanBeImported(t *testing.T) {
	table := NewEpochTable(60)
	getSuperseded := func() (isSuperseded [3]bool) {
		for i := range isSuperseded {
			isSuperseded[i] = table.IsSuperseded(&Record{ID: 1, Epoch: uint32(i + 1)})
		}
		return isSuperseded
	}
	table.Add(Entry{ID: 1, Epoch: 2, IsExport: true})
	require.Equal(t, [3]bool{true, false, false}, getSuperseded())
	table.Add(Entry{ID: 1, Epoch: 2})
	require.Equal(t, [3]bool{true, true, false}, getSuperseded())
}

func TestExportIsFoundByItsDriverUntilItExpires(t *testing.T) {
	table, sender := NewEpochTable(60), Driver{Client: 7, InputToken: 9}
	export := Entry{ID: 1, Epoch: 1, IsExport: true, Driver: sender}
	table.Add(export)
	table.Add(Entry{ID: 2, Epoch: 1, Tick: 60 * RetentionSeconds})
	found, _ := table.FindExport(sender)
	require.Equal(t, export, found)

	table.Add(Entry{ID: 3, Epoch: 1, Tick: 60*RetentionSeconds + 1})
	_, exists := table.FindExport(sender)
	require.False(t, exists)
	require.Zero(t, table.Latest(1))
}
