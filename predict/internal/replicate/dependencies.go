package replicate

import (
	"cmp"
	"slices"

	"github.com/slipstream/slipstream/internal/access"
	"github.com/slipstream/slipstream/internal/unionfind"
	"github.com/slipstream/slipstream/predict/internal/entity"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// A client reproduces an exact entity from its inputs alone, provided that it can also reproduce
// everything that the entity depended on. The dependency graph says what that was in the last tick.
// Contacts and container crossings are undirected edges, which form islands. Reads are directed edges.

// noNode is the node of every entity that has no edge.
const noNode = 0

// dependencyGraph is built once a tick, and then each view looks up only its own entities.
type dependencyGraph struct {
	nodes  []dependencyNode // Node 0 is unused.
	reads  []readEdge       // sorted by reader
	forest unionfind.Forest
}

type dependencyNode struct {
	entity               entity.Ref
	root                 int32 // of its island
	islandSize           int32 // valid at a root
	firstRead, readCount int32
}

type readEdge struct{ reader, target int32 }

func (g *dependencyGraph) isEmpty() bool { return len(g.nodes) <= 1 }

func (g *dependencyGraph) clear(s *Shared) {
	for i := 1; i < len(g.nodes); i++ {
		e := g.nodes[i].entity
		s.tables[e.Kind().Index].nodes[e.Slot] = noNode
	}
	g.nodes, g.reads = g.nodes[:0], g.reads[:0]
}

// addNode returns the node of an entity, or noNode if it does not exist.
func (g *dependencyGraph) addNode(s *Shared, id entity.ID) int32 {
	e, err := s.sim.Entities.Find(id)
	if err != nil {
		return noNode
	}
	node := &s.tables[e.Kind().Index].nodes[e.Slot]
	if *node == noNode {
		*node = g.forest.Add()
		g.nodes = append(g.nodes, dependencyNode{entity: e})
	}
	return *node
}

func (g *dependencyGraph) build(s *Shared) {
	world := s.sim.Entities.World
	capacity := min(world.Len(), wire.MaxInView) + 1
	g.nodes = append(slices.Grow(g.nodes, capacity), dependencyNode{})
	g.forest.Reset(1)
	g.forest.Reserve(capacity)
	for _, pairs := range [2][][2]entity.ID{access.Internal(world).ContactPairs(), s.sim.Containers.CarrierPairs()} {
		for _, pair := range pairs {
			g.forest.Union(g.addNode(s, pair[0]), g.addNode(s, pair[1]))
		}
	}
	for _, read := range s.sim.Reads() {
		if target := g.addNode(s, read[1]); target != noNode { // No client has an entity that does not exist.
			g.reads = append(g.reads, readEdge{g.addNode(s, read[0]), target})
		}
	}
	for i := range g.nodes {
		g.nodes[i].root = g.forest.Find(int32(i))
		g.nodes[g.nodes[i].root].islandSize++
	}
	slices.SortFunc(g.reads, func(a, b readEdge) int { return cmp.Compare(a.reader, b.reader) })
	for i, read := range slices.Backward(g.reads) {
		g.nodes[read.reader].firstRead = int32(i)
		g.nodes[read.reader].readCount++
	}
}

// findIsland returns the root of the entity's island, or noNode if it touched nothing.
func (s *Shared) findIsland(e entity.Ref) int32 {
	g := &s.dependencies
	if node := s.tables[e.Kind().Index].nodes[e.Slot]; node != noNode && g.nodes[g.nodes[node].root].islandSize > 1 {
		return g.nodes[node].root
	}
	return noNode
}

// dependencyScratch is a worker's state for checking one view at a time against the graph.
type dependencyScratch struct {
	viewNumber  uint32      // It counts the views that have been checked.
	states      []nodeState // by node
	nodesInView []int32
}

type nodeState struct {
	// These are valid if viewNumber is the current one.
	viewNumber     uint32
	viewIndex      int32
	isReproducible bool // The client had the entity's exact state at the start of the tick.

	// These are valid at a root, if countedViewNumber is the current one.
	countedViewNumber              uint32
	inViewCount, reproducibleCount int32
	// lastInsideUpdate is the last relevancy update that found a member within the view radius.
	lastInsideUpdate uint32
}

// markUnpredictableDirty marks each exact entity in a view as dirty if its last tick touched or read an
// entity that is outside the view, not exact, or already dirty.
func (d *dependencyScratch) markUnpredictableDirty(s *Shared, v *View) {
	g := &s.dependencies
	if g.isEmpty() {
		return
	}
	d.viewNumber++
	d.states, d.nodesInView = entity.Extend(d.states, cap(g.nodes)), d.nodesInView[:0]
	for viewIndex, entry := range v.replicated.entries {
		if node := s.tables[entry.kind].nodes[entry.slot]; node != noNode {
			state := &d.states[node]
			state.viewNumber, state.viewIndex, state.isReproducible = d.viewNumber, int32(viewIndex), g.nodes[node].entity.Kind().IsExact && !entry.isDirty
			d.nodesInView = append(d.nodesInView, node)
		}
	}
	d.countReproducible(g)
	for _, node := range d.nodesInView {
		root := g.nodes[node].root
		island, size := &d.states[root], g.nodes[root].islandSize
		if g.nodes[node].entity.Kind().IsExact && island.reproducibleCount < size {
			viewIndex := int(d.states[node].viewIndex)
			v.replicated.markDirty(viewIndex, wire.Update, s.frameNumber)
			v.replicated.details[viewIndex].island, v.replicated.details[viewIndex].islandFrame = root, s.frameNumber
			v.isRelevancyDue = v.isRelevancyDue || s.config.ViewRadius > 0 && island.inViewCount < size
		}
	}
}

// countReproducible counts, for each island, its members in the view and those that the client can step as the server did.
func (d *dependencyScratch) countReproducible(g *dependencyGraph) {
	isUnpredictable := func(read readEdge) bool {
		return d.states[read.target].viewNumber != d.viewNumber || !d.states[read.target].isReproducible
	}
	for _, index := range d.nodesInView {
		node := &g.nodes[index]
		island := &d.states[node.root]
		if island.countedViewNumber != d.viewNumber {
			island.countedViewNumber, island.inViewCount, island.reproducibleCount = d.viewNumber, 0, 0
		}
		island.inViewCount++
		if d.states[index].isReproducible && !slices.ContainsFunc(g.reads[node.firstRead:][:node.readCount], isUnpredictable) {
			island.reproducibleCount++
		}
	}
}
