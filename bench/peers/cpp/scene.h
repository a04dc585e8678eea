// Parses the scene that bench/peers writes to standard input: one keyword and its values per line, in metres, with Y up.
#pragma once

#include <array>
#include <cstdint>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

using Vector3 = std::array<float, 3>;

constexpr float kTickSeconds = 1.0f / 60;

// Every scene uses a front-wheel-drive box with four raycast wheels. In a race, it has no linear damping,
// and enough torque and tyre friction to reach the route's target speeds.
namespace car {
constexpr float kMass = 1500, kFriction = 0.3f, kDamping = 0.3f, kMaxSteerAngle = 0.5f;
constexpr Vector3 kHalfExtents = {0.9f, 0.3f, 2.1f};
constexpr float kWheelRadius = 0.3f, kSpringLength = 0.45f;
constexpr float kRaceTyreFriction = 2.2f, kRaceSpawnOffset = 0.3f; // The offset raises the initial positions, which are for the lower GT car.

// Wheels 0 and 1 are at the front.
constexpr Vector3 GetWheelMount(int wheel) { return {wheel % 2 ? -0.85f : 0.85f, -0.1f, wheel < 2 ? 1.4f : -1.4f}; }
} // namespace car

struct Scene {
  struct InitialState {
    Vector3 position;
    std::array<float, 4> rotation; // X, Y, Z, W
    Vector3 velocity;
  };
  struct Wall {
    Vector3 centre, half_extents;
  };
  struct Waypoint {
    float x, z, target_speed;
  };
  struct RouteFollower {
    float origin_x, origin_z;
    size_t waypoint_index;
  };

  std::string driver_mode; // "circle", "random" or "route"; see benchscene.DriverMode.
  std::vector<InitialState> cars;
  std::vector<Wall> walls;
  float half_extent = 0; // Bounds the cars on the X and Z axes, from the origin.

  // The ground is a square heightfield that is centred on the origin, instances of one mesh, or a plane.
  int heightfield_width = 0;
  float heightfield_spacing = 0;
  std::vector<float> heights;
  std::vector<Vector3> vertices, mesh_origins;
  std::vector<std::array<int, 3>> triangles;

  std::vector<Waypoint> route;
  std::vector<RouteFollower> route_followers;

  bool IsRace() const { return driver_mode == "route"; }
};

template <class T, size_t N> std::istream &operator>>(std::istream &in, std::array<T, N> &values) {
  for (T &value : values) in >> value;
  return in;
}
inline std::istream &operator>>(std::istream &in, Scene::InitialState &s) { return in >> s.position >> s.rotation >> s.velocity; }
inline std::istream &operator>>(std::istream &in, Scene::Wall &w) { return in >> w.centre >> w.half_extents; }
inline std::istream &operator>>(std::istream &in, Scene::Waypoint &w) { return in >> w.x >> w.z >> w.target_speed; }
inline std::istream &operator>>(std::istream &in, Scene::RouteFollower &r) { return in >> r.origin_x >> r.origin_z >> r.waypoint_index; }

template <class T> void ReadElement(std::istream &in, std::vector<T> &elements) { in >> elements.emplace_back(); }

inline Scene ReadScene(std::istream &in) {
  Scene scene;
  for (std::string keyword; in >> keyword;) {
    if (keyword == "driver_mode") in >> scene.driver_mode;
    else if (keyword == "half_extent") in >> scene.half_extent;
    else if (keyword == "car") ReadElement(in, scene.cars);
    else if (keyword == "wall") ReadElement(in, scene.walls);
    else if (keyword == "heightfield") in >> scene.heightfield_width >> scene.heightfield_spacing;
    else if (keyword == "height") ReadElement(in, scene.heights);
    else if (keyword == "vertex") ReadElement(in, scene.vertices);
    else if (keyword == "triangle") ReadElement(in, scene.triangles);
    else if (keyword == "mesh_origin") ReadElement(in, scene.mesh_origins);
    else if (keyword == "waypoint") ReadElement(in, scene.route);
    else if (keyword == "route_follower") ReadElement(in, scene.route_followers);
    else throw std::runtime_error("ReadScene: unknown keyword " + keyword);
  }
  if (!in.eof() || scene.cars.empty()) throw std::runtime_error("ReadScene: the input has a malformed value or no cars");
  return scene;
}
