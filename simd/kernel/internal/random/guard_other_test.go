//go:build !linux

package random_test

import "testing"

func allocateGuarded[T any](_ *testing.T, count int) []T { return make([]T, count) }
