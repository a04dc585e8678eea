package simd

import "fmt"

// owner is the physics group that a store belongs to. It keeps indices of the store's entities, which
// a direct change to the store would invalidate.
type owner interface {
	// CheckStructuralChange returns an error if the public call with that name is not allowed now.
	CheckStructuralChange(call string) error
	// OnPartAdded reports that the store's layout has changed.
	OnPartAdded()
}

// checkOwner returns an error if the store has an owner that refuses call.
func (d *Data) checkOwner(call string) error {
	if d.owner == nil {
		return nil
	}
	return d.owner.CheckStructuralChange(call)
}

// checkStandalone returns an error if the store has an owner. The owner's own error takes precedence.
func (s *Store) checkStandalone(call string) error {
	if err := s.checkOwner(call); err != nil || s.owner == nil {
		return err
	}
	return fmt.Errorf("simd: %s: the store belongs to a physics.Group; use Group.Spawn, Body.Despawn or World.Restore", call)
}
