package recording

import (
	"slices"
	"strings"

	"github.com/slipstream/slipstream/predict/recorded"
)

// format1Kind is a kind in a format 1 header, which has field names and no types. State lists the
// fields of the body, the kernel, the entity header, the passengers, the last input and the game.
type format1Kind struct {
	Name  string   `json:"name"`
	Input []string `json:"input"`
	State []string `json:"state"`
}

// These tables are the layouts of the only release that wrote format 1. They are frozen: they must
// not follow changes to the engine or the vehicles.
var (
	format1Body = slices.Concat(
		newFields(recorded.Field{Class: recorded.Signed, Bits: 32, Scale: 1.0 / 16384}, "Position.X Position.Y Position.Z"),
		newFields(float32Type, "Rotation.W Rotation.V.X Rotation.V.Y Rotation.V.Z Velocity.X Velocity.Y Velocity.Z Spin.X Spin.Y Spin.Z"),
		newFields(int32Type, "Teleports Filter Room Carrier[0] Carrier[1] Rest Asleep Supports"),
	)
	format1EntityHeader = slices.Concat(
		newFields(recorded.Field{Class: recorded.Unsigned, Bits: 64}, "Place.Carrier"),
		newFields(uint32Type, "Place.Epoch Place.Room Driver Tenure"),
	)
	format1Vehicles = [...]struct{ kernel, input []recorded.Field }{
		{ // The car.
			kernel: slices.Concat(
				newFields(float32Type, "Controls.Steer Controls.Throttle Controls.Brake"), newFields(int32Type, "Controls.Buttons"),
				newFields(float32Type, "Factors.Grip Factors.Drag Factors.Power Steering"), newFields(int32Type, "Gearbox.Gear"),
				newFields(float32Type, `Gearbox.Shifting
					Wheels[0].Spin Wheels[0].Flex.Along Wheels[0].Flex.Across Wheels[1].Spin Wheels[1].Flex.Along Wheels[1].Flex.Across
					Wheels[2].Spin Wheels[2].Flex.Along Wheels[2].Flex.Across Wheels[3].Spin Wheels[3].Flex.Along Wheels[3].Flex.Across`),
			),
			input: slices.Concat(
				newQuantizedFields(-1, 254, "Steer"), newQuantizedFields(0, 63, "Throttle Brake"),
				newFields(recorded.Field{Class: recorded.Bool, Bits: 1}, "Handbrake Reverse ShiftUp ShiftDown"),
			),
		},
		{ // The craft.
			kernel: newFields(float32Type, "Steer Pitch Roll Throttle Brake"),
			input: slices.Concat(
				newQuantizedFields(-1, 254, "Steer"), newQuantizedFields(-1, 126, "Throttle"),
				newQuantizedFields(0, 63, "Brake"), newQuantizedFields(-1, 254, "Pitch Roll"),
			),
		},
	}

	float32Type = recorded.Field{Class: recorded.Float, Bits: 32}
	int32Type   = recorded.Field{Class: recorded.Signed, Bits: 32}
	uint32Type  = recorded.Field{Class: recorded.Unsigned, Bits: 32}
)

// newFields returns a field of type template for each of the space-separated names.
func newFields(template recorded.Field, names string) (fields []recorded.Field) {
	for template.Name = range strings.FieldsSeq(names) {
		fields = append(fields, template)
	}
	return fields
}

// newQuantizedFields returns float32 inputs with the range [minimum, 1].
func newQuantizedFields(minimum float64, steps uint64, names string) []recorded.Field {
	return newFields(recorded.Field{Class: recorded.Float, Bits: 32, Min: minimum, Max: 1, Steps: steps}, names)
}

// migrateFormat1 builds a schema from field names. A field takes its type from the frozen tables,
// or else is inferred from the field with the same name in current, or else stays raw.
func migrateFormat1(kinds []format1Kind, current recorded.Schema) recorded.Schema {
	currentKinds := map[string]recorded.Kind{}
	for _, kind := range current.Kinds {
		currentKinds[kind.Name] = kind
	}
	var schema recorded.Schema
	for _, kind := range kinds {
		schema.Kinds = append(schema.Kinds, migrateFormat1Kind(kind, currentKinds[kind.Name]))
	}
	schema = WithUniqueNames(schema)
	for _, kind := range schema.Kinds {
		source := currentKinds[kind.Name]
		inferTypes(kind.Input, source.Input)
		inferTypes(kind.Engine, source.Engine)
		inferTypes(kind.LastInput, source.LastInput)
		inferTypes(kind.Game, source.Game)
	}
	for _, event := range current.Events {
		event.Fields = slices.Clone(event.Fields)
		for i := range event.Fields {
			event.Fields[i].Inferred = true
		}
		schema.Events = append(schema.Events, event)
	}
	return schema
}

// migrateFormat1Kind splits a kind's state into sections, and applies the frozen tables.
func migrateFormat1Kind(stored format1Kind, current recorded.Kind) recorded.Kind {
	state := newRawFields(stored.State)
	kind := recorded.Kind{Name: stored.Name, Input: newRawFields(stored.Input), Engine: state}
	if !hasNames(state, format1Body, "") {
		return kind
	}
	kernelEnd := len(format1Body)
	for kernelEnd < len(state) && !hasNames(state[kernelEnd:], format1EntityHeader, "") {
		kernelEnd++
	}
	headerEnd := kernelEnd + len(format1EntityHeader)
	if headerEnd+len(stored.Input) > len(state) {
		return kind
	}
	copy(state, format1Body)
	copy(state[kernelEnd:], format1EntityHeader)

	passengerCount := countPassengers(stored.State[headerEnd:], stored.Input, current)
	engineEnd := headerEnd + passengerCount
	inputEnd := engineEnd + len(stored.Input)
	kind.Engine, kind.LastInput, kind.Game = state[:engineEnd], state[engineEnd:inputEnd], state[inputEnd:]
	for i := headerEnd; i < engineEnd; i++ {
		state[i] = uint32Type
	}
	namePassengers(kind.Engine, passengerCount)

	kernel := state[len(format1Body):kernelEnd]
	for _, vehicle := range format1Vehicles {
		if hasNames(kernel, vehicle.kernel, "") && applyVehicleInput(&kind, vehicle.input) {
			copy(kernel, vehicle.kernel)
		}
	}
	return kind
}

// countPassengers counts the passenger seats at the start of names, the state fields after the entity
// header. A seat has an empty name, but so has an input or a game state that is a single scalar.
func countPassengers(names, inputNames []string, current recorded.Kind) int {
	unnamedCount := slices.IndexFunc(names, func(name string) bool { return name != "" })
	if unnamedCount < 0 {
		unnamedCount = len(names)
		// The last field is a seat or a scalar game state. It counts as a seat only if the rules say so.
		if current.Name == "" || len(current.Game) > 0 {
			unnamedCount--
		}
	}
	if slices.Equal(inputNames, []string{""}) {
		unnamedCount--
	}
	return max(min(unnamedCount, len(names)-len(inputNames)), 0)
}

// applyVehicleInput types each occurrence of a built-in vehicle's input struct in the input of
// kind, at any depth. It reports whether there is one.
func applyVehicleInput(kind *recorded.Kind, vehicleInput []recorded.Field) bool {
	typesByName := map[string]recorded.Field{}
	for start := range kind.LastInput {
		prefix, isCandidate := strings.CutSuffix(kind.LastInput[start].Name, vehicleInput[0].Name)
		if !isCandidate || prefix != "" && !strings.HasSuffix(prefix, ".") || !hasNames(kind.LastInput[start:], vehicleInput, prefix) {
			continue
		}
		for i, field := range vehicleInput {
			field.Name = prefix + field.Name
			typesByName[field.Name] = field
			kind.LastInput[start+i] = recorded.Field{Name: field.Name, Class: field.Class, Bits: field.Bits}
		}
	}
	for i := range kind.Input {
		if field, found := typesByName[kind.Input[i].Name]; found {
			kind.Input[i] = field
		}
	}
	return len(typesByName) > 0
}

// inferTypes gives each raw field the type of the field with the same name in current.
func inferTypes(fields, current []recorded.Field) {
	if len(fields) == 0 {
		return
	}
	typesByName := map[string]recorded.Field{}
	for _, field := range current {
		field.Inferred = true
		typesByName[field.Name] = field
	}
	for i := range fields {
		if field, found := typesByName[fields[i].Name]; found && fields[i].Class == recorded.Raw {
			fields[i] = field
		}
	}
}

func newRawFields(names []string) []recorded.Field {
	fields := make([]recorded.Field, len(names))
	for i, name := range names {
		fields[i] = recorded.Field{Name: name, Class: recorded.Raw}
	}
	return fields
}

// hasNames reports whether fields starts with the names of expected, each preceded by prefix.
func hasNames(fields, expected []recorded.Field, prefix string) bool {
	return len(fields) >= len(expected) && slices.EqualFunc(fields[:len(expected)], expected, func(field, expected recorded.Field) bool {
		name, hasPrefix := strings.CutPrefix(field.Name, prefix)
		return hasPrefix && name == expected.Name
	})
}
