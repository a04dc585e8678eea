// Package island partitions bodies into islands, and decides which islands sleep. An island is a connected
// component of the graph whose nodes are dynamic bodies and whose edges are constraints. Static and
// kinematic bodies connect nothing.
package island

import (
	"github.com/slipstream/slipstream/internal/aligned"
	"github.com/slipstream/slipstream/internal/unionfind"
	"github.com/slipstream/slipstream/physics/internal/compiled"
	"github.com/slipstream/slipstream/physics/internal/data"
	"github.com/slipstream/slipstream/physics/internal/proxy"
)

// Islands holds the memory for finding islands. The zero Islands is ready to use.
type Islands struct {
	forest         unionfind.Forest // of proxy rows
	contactIslands []int32

	contactCounts []int32 // by row
	isAwake       []bool  // by island
}

// Reserve allocates memory for the given numbers of proxy rows and contacts.
func (is *Islands) Reserve(rowCount, contactCount int) {
	is.forest.Reserve(rowCount)
	aligned.Reserve(&is.contactIslands, contactCount)
	aligned.Reserve(&is.contactCounts, rowCount)
	aligned.Reserve(&is.isAwake, rowCount)
}

// Find returns the island of each contact, which must have a dynamic body. An island is identified by the
// row of one of its bodies. The next call reuses the slice.
func (is *Islands) Find(contacts []data.Contact, proxies []compiled.ProxyRow) []int32 {
	is.forest.Reset(len(proxies))
	islands := aligned.Resize(is.contactIslands, len(contacts))
	for i := range contacts {
		islands[i] = is.addEdge(contacts[i].A, contacts[i].B, proxies)
	}
	for i, row := range islands {
		islands[i] = is.forest.Find(row)
	}
	is.contactIslands = islands
	return islands
}

// addEdge connects rows a and b if both are dynamic, and returns one that is dynamic.
func (is *Islands) addEdge(a, b int32, proxies []compiled.ProxyRow) (dynamicRow int32) {
	if !proxy.IsDynamic(&proxies[a]) {
		return b
	}
	if proxy.IsDynamic(&proxies[b]) {
		is.forest.Union(a, b)
	}
	return a
}
