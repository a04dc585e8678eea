//go:build cgo

package clib

// #define SLIPSTREAM_TYPES_ONLY
// #include "include/slipstream.h"
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/vehicles"
)

// These functions copy the world's state to C. Those that return a count return 0 if no world is loaded.

//export slipstream_get_status
func slipstream_get_status(handle C.slipstream_client, status *C.slipstream_status) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		_, err := sliceFromC(status, 1)
		if err == nil {
			*status = c.status()
		}
		return 0, err
	})
}

//export slipstream_driving
func slipstream_driving(handle C.slipstream_client, entities *C.slipstream_entity, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		output, err := sliceFromC((*predict.EntityID)(unsafe.Pointer(entities)), capacity)
		if err != nil || c.world == nil {
			return 0, err
		}
		c.ids = c.world.Driving(c.ids[:0])
		copy(output, c.ids)
		return len(c.ids), nil
	})
}

//export slipstream_poses
func slipstream_poses(handle C.slipstream_client, poses *C.slipstream_pose, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		output, err := sliceFromC(poses, capacity)
		if err != nil || c.world == nil {
			return 0, err
		}
		c.poses = c.world.DrawnPoses(c.poses[:0])
		for i := range min(len(output), len(c.poses)) {
			source, pose := &c.poses[i], &output[i]
			pose.entity, pose.rotation[3] = C.slipstream_entity(source.ID), C.float(source.Rotation.W)
			for axis := range 3 {
				pose.position[axis], pose.rotation[axis] = C.double(source.Position[axis]), C.float(source.Rotation.V[axis])
			}
		}
		return len(c.poses), nil
	})
}

//export slipstream_cars
func slipstream_cars(handle C.slipstream_client, cars *C.slipstream_car, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (count int, err error) {
		output, err := sliceFromC(cars, capacity)
		if err != nil || c.world == nil {
			return 0, err
		}
		for body := range c.world.World().Bodies() {
			if car, err := vehicles.CarOf(body); err == nil {
				if count < len(output) {
					writeCar(&output[count], car)
				}
				count++
			}
		}
		return count, nil
	})
}

func writeCar(output *C.slipstream_car, car vehicles.Car) {
	telemetry, _ := car.Telemetry() // The car has just been listed, so this cannot fail.
	output.entity, output.speed, output.rpm, output.steering, output.gear = C.slipstream_entity(car.ID()), C.float(car.Speed()), C.float(telemetry.RPM), C.float(telemetry.Steering), C.int32_t(telemetry.Gear)
	for i := range telemetry.Wheels {
		source, wheel := &telemetry.Wheels[i], &output.wheels[i]
		wheel.centre[0], wheel.centre[1], wheel.centre[2] = C.float(source.Centre[0]), C.float(source.Centre[1]), C.float(source.Centre[2])
		wheel.angle, wheel.spin, wheel.load, wheel.slip = C.float(source.Angle), C.float(source.Spin), C.float(source.Load), C.float(source.Slip)
	}
}

//export slipstream_states
func slipstream_states(handle C.slipstream_client, kind C.int32_t, entities *C.slipstream_entity, states unsafe.Pointer, size, capacity C.int32_t) C.int32_t {
	return callWithRecover(handle, func(c *client) (int, error) {
		if kind < 0 || int(kind) >= len(registeredGame.Kinds) || uintptr(size) != registeredGame.Kinds[kind].state.Size() {
			return 0, fmt.Errorf("%w: there is no kind %d with a state of %d bytes", errBadArgument, kind, size)
		}
		output, err := sliceFromC((*predict.EntityID)(unsafe.Pointer(entities)), capacity)
		_, statesErr := sliceFromC((*byte)(states), min(capacity, size))
		if err = cmp.Or(err, statesErr); err != nil || c.world == nil || c.world.kinds[kind] == nil {
			return 0, err
		}
		c.ids = c.world.kinds[kind].entities(c.world.Client, c.ids[:0])
		c.world.kinds[kind].readStates(c.world.Client, c.ids[:copy(output, c.ids)], states)
		return len(c.ids), nil
	})
}
