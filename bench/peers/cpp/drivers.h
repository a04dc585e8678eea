// The controllers that drive the cars. internal/benchscene/drivers.go implements the same ones; change both together.
#pragma once

#include <algorithm>
#include <cmath>

#include "scene.h"

// The part of the state of a car that a controller reads.
struct CarState {
  Vector3 position, velocity;
  float yaw_rate, up_axis_y;
};

struct CarInput {
  float throttle;    // Negative for reverse.
  float brake;       // From 0 to 1.
  float steer_angle; // Of the front wheels, in rad. Positive is left.
};

// Drivers has value semantics, so a copy is a snapshot of its state.
class Drivers {
public:
  Drivers() = default;
  explicit Drivers(const Scene &scene) : scene_(&scene), stuck_timers_(scene.cars.size()), route_followers_(scene.route_followers) {}

  template <class World> void SetInputs(World &world) {
    const int car_count = int(scene_->cars.size());
    if (scene_->IsRace()) {
      for (int i = 0; i < car_count; i++) world.SetInput(i, ComputeRouteInput(route_followers_[i], world.GetCarState(i)));
    } else if (scene_->driver_mode == "random") {
      for (int i = 0; i < car_count; i++) world.SetInput(i, ComputeRandomInput(i, world.GetSpeedSquared(i)));
    } else {
      for (int i = 0; i < car_count; i++) world.SetInput(i, {0.5f, 0, car::kMaxSteerAngle});
    }
    tick_++;
  }

private:
  struct StuckTimer {
    int stuck_ticks = 0, reverse_ticks_left = 0;
  };

  // Returns a pseudorandom number in [-1, 1), identical to hashNoise in internal/benchscene.
  static float HashNoise(uint32_t car_index, uint32_t sample_index) {
    uint32_t hash = car_index * 0x9E3779B1u + sample_index * 0x85EBCA77u + 12345;
    hash = (hash ^ hash >> 16) * 0x7feb352du;
    hash = (hash ^ hash >> 15) * 0x846ca68bu;
    return float((hash ^ hash >> 16) >> 8) * 0x1p-23f - 1;
  }

  CarInput ComputeRandomInput(int car_index, float speed_squared) {
    StuckTimer &timer = stuck_timers_[car_index];
    const bool is_reversing = timer.reverse_ticks_left > 0;
    if (is_reversing) timer.reverse_ticks_left--;
    else if (speed_squared >= 1) timer.stuck_ticks = 0;
    else if (++timer.stuck_ticks >= 45) timer = {0, 90};
    return {is_reversing ? -1.0f : 1.0f, 0, car::kMaxSteerAngle * HashNoise(car_index, tick_ / 30)};
  }

  // A pure pursuit controller.
  CarInput ComputeRouteInput(Scene::RouteFollower &follower, const CarState &state) const {
    constexpr float wheelbase = 2.8f, yaw_rate_gain = 0.06f;
    const float vx = state.velocity[0], vz = state.velocity[2], speed = std::sqrt(vx * vx + vz * vz), lookahead = 5 + 0.4f * speed;
    float dx, dz;
    for (;; follower.waypoint_index++) {
      if (follower.waypoint_index == scene_->route.size()) follower.waypoint_index = 0;
      dx = scene_->route[follower.waypoint_index].x + follower.origin_x - state.position[0];
      dz = scene_->route[follower.waypoint_index].z + follower.origin_z - state.position[2];
      if (dx * dx + dz * dz > lookahead * lookahead) break;
    }
    const float curvature = 2 * (vz * dx - vx * dz) / ((dx * dx + dz * dz) * (speed + 0.1f));
    const float steer_angle = curvature * wheelbase + yaw_rate_gain * (curvature * speed - state.yaw_rate);
    const float throttle = 0.3f * (scene_->route[follower.waypoint_index].target_speed - speed);
    return {std::clamp(throttle, 0.0f, 1.0f), std::clamp(-throttle, 0.0f, 1.0f), std::clamp(steer_angle, -car::kMaxSteerAngle, car::kMaxSteerAngle)};
  }

  const Scene *scene_ = nullptr;
  uint32_t tick_ = 0;
  std::vector<StuckTimer> stuck_timers_;
  std::vector<Scene::RouteFollower> route_followers_;
};
