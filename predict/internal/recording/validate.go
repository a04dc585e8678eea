package recording

import (
	"fmt"

	"github.com/slipstream/slipstream/predict/internal/entity"

	"github.com/slipstream/slipstream/driver"
	"github.com/slipstream/slipstream/predict/internal/wire"
)

// ValidateFrame checks that a client can apply a frame from a file, as the wire decoder does for a
// frame from a server. entities are those that the client already has.
func ValidateFrame(frame *wire.Frame, layout *wire.Layout, entities *entity.Registry) error {
	kindIndexByID := map[uint64]int{}
	for _, state := range frame.States {
		if !layout.IsValidEntity(state.ID, state.Kind, state.Variant, frame.ValuesAt(state.Values)) {
			return fmt.Errorf("%w: tick %d: the state of entity %d is invalid", ErrCorrupt, frame.Tick, state.ID)
		}
		kindIndexByID[state.ID] = state.Kind
	}
	for _, input := range frame.Inputs {
		kindIndex, exists := kindIndexByID[input.ID]
		if e, err := entities.Find(entity.ID(input.ID)); !exists && err == nil {
			kindIndex, exists = e.Kind().Index, true
		}
		values := frame.ValuesAt(input.Values)
		if isOmitted := input.Source == driver.NotStepped && len(values) == 0; !exists || !isOmitted && !layout.Kinds[kindIndex].Input.IsValid(values) {
			return fmt.Errorf("%w: tick %d: the input of entity %d is invalid", ErrCorrupt, frame.Tick, input.ID)
		}
	}
	return nil
}

// CheckFingerprint returns a wire.Mismatch if the recording was made under other rules than those of current.
func (h *Header) CheckFingerprint(current wire.Fingerprint) error {
	stored := current
	stored[wire.TickRate], stored[wire.Scenery], stored[wire.Kinds], stored[wire.Tuning] = uint32(h.TickRate), h.SceneryHash, h.KindsHash, h.TuningHash
	if part, differs := stored.Compare(current); differs {
		return part
	}
	return nil
}
