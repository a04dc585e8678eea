// Package validate checks the numeric arguments and settings that callers pass.
package validate

import "fmt"

// Range returns an error that contains name, value and both bounds if value is NaN or outside the
// closed interval [minimum, maximum].
func Range[N ~int | ~int64 | ~float64](name string, value, minimum, maximum N) error {
	if value >= minimum && value <= maximum {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be from %v to %v", name, value, minimum, maximum)
}
