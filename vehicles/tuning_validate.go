package vehicles

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/slipstream/slipstream/exact"
	"github.com/slipstream/slipstream/internal/validate"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/vehicles/internal/kernels"
)

// Validate returns an error that names the first invalid field by its key in a tuning file.
func (t Tuning) Validate() error {
	if err := validateRanges(reflect.ValueOf(t), "", ""); err != nil {
		return err
	}
	switch points, ratios, gearbox := t.Engine.Torque, t.Gearbox.Ratios, t.Gearbox; {
	case len(points) < 2 || len(points) > kernels.MaxTorquePoints:
		return fmt.Errorf("engine.torque has %d points; it needs 2 to %d", len(points), kernels.MaxTorquePoints)
	case len(ratios) < 1 || len(ratios) > kernels.MaxGears:
		return fmt.Errorf("gearbox.ratios has %d gears; it needs 1 to %d", len(ratios), kernels.MaxGears)
	case gearbox.CentreLock > 0 && (gearbox.FrontShare == 0 || gearbox.FrontShare == 1):
		return errors.New("gearbox.centre_lock needs all-wheel drive: set it to 0, or gearbox.front_share between 0 and 1")
	}
	for i, point := range t.Engine.Torque[1:] {
		if point.RPM < t.Engine.Torque[i].RPM+1 {
			return fmt.Errorf("engine.torque[%d].rpm is %g; it must be above that of the previous point", i+1, point.RPM)
		}
	}
	for i, ratio := range t.Gearbox.Ratios[1:] {
		if ratio >= t.Gearbox.Ratios[i] {
			return fmt.Errorf("gearbox.ratios[%d] is %g; it must be below that of the previous gear", i+1, ratio)
		}
	}
	return t.validateSuspension()
}

// validateRanges checks every float64 in value against its `range` tag. key is the path of value,
// with a leading dot, and rangeTag is the tag of the enclosing field.
func validateRanges(value reflect.Value, key, rangeTag string) error {
	switch value.Kind() {
	case reflect.Struct:
		for field, fieldValue := range value.Fields() {
			if err := validateRanges(fieldValue, key+"."+cmp.Or(field.Tag.Get("toml"), field.Name), field.Tag.Get("range")); err != nil {
				return err
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			if err := validateRanges(value.Index(i), key+"["+strconv.Itoa(i)+"]", rangeTag); err != nil {
				return err
			}
		}
	case reflect.Float64:
		minText, maxText, _ := strings.Cut(rangeTag, " ")
		minimum, minErr := strconv.ParseFloat(minText, 64)
		maximum, maxErr := strconv.ParseFloat(maxText, 64)
		if err := validate.Range(key[1:], value.Float(), minimum, maximum); err != nil {
			return errors.Join(err, minErr, maxErr)
		}
	default:
	}
	return nil
}

// validateSuspension rejects springs that are too soft to carry the car, and suspension that is
// numerically unstable in heave, pitch or roll at the longest time step.
func (t Tuning) validateSuspension() error {
	const maxStaticSag = 1 // m
	// A mode is stable while (frequency * step)^2 + 2 * damping * step is below 4. The margin
	// is for the tyres, which act on the same modes.
	const stabilityLimit = 3
	// Each of these is that expression times the mode's mass or inertia.
	var heave, pitch, roll float64
	for i, axle := range t.axles() {
		if sag := t.staticLoad(i) / axle.Spring; sag > maxStaticSag {
			return fmt.Errorf("%s.spring_n_per_m is too soft for chassis.mass_kg: it would sag %.1f m", [2]string{"front", "rear"}[i], sag)
		}
		const step = 1.0 / physics.MinStepRate
		axleTerm := exact.Mul(axle.Spring, 2*(1+kernels.BumpStopStiffness)*step*step) + exact.Mul(axle.Damper, 4*step)
		heave += axleTerm
		pitch += exact.Mul(axleTerm, exact.Mul(axle.Distance, axle.Distance))
		roll += exact.Mul(axleTerm+exact.Mul(axle.AntiRoll, 4*step*step), exact.Mul(exact.Mul(axle.Track, axle.Track), 0.25))
	}
	inertia := t.inertia()
	for _, mode := range []struct {
		key                    string
		stabilityTerm, inertia float64
	}{{"mass_kg", heave, t.Chassis.Mass}, {"pitch_inertia_kg_m2", pitch, inertia[0]}, {"roll_inertia_kg_m2", roll, inertia[2]}} {
		if minInertia := mode.stabilityTerm / stabilityLimit; mode.inertia < minInertia {
			return fmt.Errorf("the springs, dampers and anti-roll bars are too stiff to simulate with chassis.%s at %.4g: soften them, or raise it to %.4g",
				mode.key, mode.inertia, minInertia)
		}
	}
	return nil
}
