package physics

import "fmt"

// guard restricts the public API of a world that package predict manages. A call that it refuses
// changes nothing. call is the name of the method, such as "Body.Despawn". With several workers, a
// [Model] can cause concurrent checks.
type guard interface {
	// CheckStructuralChange is consulted by each public call that would add or remove bodies, groups or
	// parts, change a body's frame or a group's model, overwrite raw state, step or restore.
	CheckStructuralChange(call string) error
	// CheckEdit is consulted by each public call that would edit the live body in slot of group.
	CheckEdit(call string, group *Group, slot int) error
}

// checkStructuralChange returns an error if the guard refuses call, or if a step is in progress.
func (w *World) checkStructuralChange(call string) error {
	if w.guard != nil {
		if err := w.guard.CheckStructuralChange(call); err != nil {
			return err
		}
	}
	if w.stepping {
		return fmt.Errorf("physics: %s called from a Model during World.Step; call it between steps", call)
	}
	return nil
}

// checkStructuralChange is that of the group's world. A detached group refuses every call.
func (g *Group) checkStructuralChange(call string) error {
	if g.detachedErr != nil {
		return fmt.Errorf("physics: %s called on a group that is not in its world: %w", call, g.detachedErr)
	}
	return g.world.checkStructuralChange(call)
}

// checkStructuralChange returns ErrNoBody, or the result of the group's check.
func (b Body) checkStructuralChange(call string) error {
	if !b.Exists() {
		return ErrNoBody
	}
	return b.group.checkStructuralChange(call)
}

// checkEdit returns ErrNoBody, or the guard's error if it refuses call.
func (b Body) checkEdit(call string) error {
	if !b.Exists() {
		return ErrNoBody
	}
	if guard := b.group.world.guard; guard != nil {
		return guard.CheckEdit(call, b.group, b.Slot())
	}
	return nil
}

// storeOwner is a group in its role as the owner of a store.
type storeOwner Group

func (o *storeOwner) CheckStructuralChange(call string) error {
	return (*Group)(o).checkStructuralChange(call)
}

func (o *storeOwner) OnPartAdded() { o.world.layoutHash = 0 }
