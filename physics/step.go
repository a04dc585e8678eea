package physics

// Step advances the world by one tick. An error is a *[Faults], unless the call was refused: from a [Model],
// or in the world of a predict server or client.
func (w *World) Step() error {
	if err := w.checkStructuralChange("World.Step"); err != nil {
		return err
	}
	return w.stepTick(nil, w.partitions[:])
}

// stepTick calls simulate, unless it is nil, and then runs every substep of partitions.
func (w *World) stepTick(simulate func(), partitions []partition) error {
	w.clearTickResults()
	w.beginGatePaths()
	if simulate != nil {
		simulate()
	}
	if w.nonEmptyIsStale {
		w.listNonEmptyGroups()
	}
	w.stepping = true
	defer func() { w.stepping = false }() // A Model can panic.
	for range w.substepCount {
		w.collectContacts() // The next substep overwrites those of the previous one.
		for i := range partitions {
			partitions[i].step()
		}
	}
	w.findCrossings()
	return w.faults.asError()
}

func (p *partition) step() {
	if len(p.sets) == 0 {
		return
	}
	p.pipeline.Step(p.sets)
	p.contactsPending = true
	for _, g := range p.groups {
		g.queries.current.Invalidate()
		g.collectFaults()
	}
}

func (w *World) clearTickResults() {
	w.faults, w.contacts, w.contactPairs, w.crossings = w.faults[:0], w.contacts[:0], w.contactPairs[:0], w.crossings[:0]
	for i := range w.partitions {
		w.partitions[i].contactsPending = false
	}
}
