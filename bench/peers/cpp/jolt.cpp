// The scenes on Jolt, tuned for speed: one thread and no locks, four velocity steps and one position
// step, wheel rays that test only static bodies, and snapshots into a plain buffer.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>
#include <Jolt/RegisterTypes.h>

#include <cstring>
#include <utility>

#include "measure.h"

namespace {

using namespace JPH;

Vec3 ToJolt(const Vector3 &v) { return {v[0], v[1], v[2]}; }
Vector3 FromJolt(Vec3 v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

enum Layer : ObjectLayer { kStatic, kCar, kWheelRay };

// The broad phase has a tree for the static bodies, and one for the cars.
struct BroadPhaseLayers final : BroadPhaseLayerInterface {
  uint GetNumBroadPhaseLayers() const override { return 2; }
  BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override { return BroadPhaseLayer(layer == kStatic ? kStatic : kCar); }
};

bool LayersCollide(ObjectLayer a, ObjectLayer b) { return a == kWheelRay ? b == kStatic : a == kCar || b == kCar; }

struct BroadPhaseFilter final : ObjectVsBroadPhaseLayerFilter {
  bool ShouldCollide(ObjectLayer layer, BroadPhaseLayer broad_phase_layer) const override { return LayersCollide(layer, broad_phase_layer.GetValue()); }
};

struct PairFilter final : ObjectLayerPairFilter {
  bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override { return LayersCollide(a, b); }
};

class World {
public:
  // Jolt's StateRecorderImpl uses a string stream, which is much slower than this buffer.
  class Snapshot final : public StateRecorder {
  public:
    void WriteBytes(const void *data, size_t size) override {
      if (write_offset_ + size > bytes_.size()) bytes_.resize(2 * (write_offset_ + size));
      std::memcpy(&bytes_[std::exchange(write_offset_, write_offset_ + size)], data, size);
    }
    void ReadBytes(void *data, size_t size) override { std::memcpy(data, &bytes_[std::exchange(read_offset_, read_offset_ + size)], size); }
    bool IsEOF() const override { return read_offset_ > write_offset_; }
    bool IsFailed() const override { return false; }
    bool operator==(const Snapshot &other) const { return write_offset_ == other.write_offset_ && std::memcmp(bytes_.data(), other.bytes_.data(), write_offset_) == 0; }

  private:
    friend World;
    std::vector<char> bytes_;
    size_t write_offset_ = 0, read_offset_ = 0;
  };

  explicit World(const Scene &scene) : is_race_(scene.IsRace()), has_walls_(!scene.walls.empty()) {
    const uint car_count = uint(scene.cars.size()), max_contacts = 64 + car_count * (has_walls_ ? 4 : 1), mutex_count = 1;
    system_.Init(car_count + uint(scene.walls.size() + scene.mesh_origins.size()) + 8, mutex_count, 2 * max_contacts, max_contacts, broad_phase_layers_, broad_phase_filter_, pair_filter_);
    PhysicsSettings settings;
    settings.mNumVelocitySteps = 4;
    settings.mNumPositionSteps = 1;
    settings.mAllowSleeping = false;
    system_.SetPhysicsSettings(settings);

    const RefConst<Shape> ground = CreateGroundShape(scene);
    for (const Vector3 &origin : scene.mesh_origins.empty() ? std::vector<Vector3>{{}} : scene.mesh_origins) AddStatic(ground, origin, 1);
    for (const Scene::Wall &wall : scene.walls) AddStatic(new BoxShape(ToJolt(wall.half_extents)), wall.centre, car::kFriction);
    AddCars(scene);
    system_.OptimizeBroadPhase();
  }

  void SetInput(int car_index, CarInput input) {
    static_cast<WheeledVehicleController *>(cars_[car_index]->GetController())->SetDriverInput(input.throttle, -input.steer_angle / car::kMaxSteerAngle, input.brake, 0);
  }

  static std::string GetVersion() { return std::to_string(JPH_VERSION_MAJOR) + "." + std::to_string(JPH_VERSION_MINOR) + "." + std::to_string(JPH_VERSION_PATCH); }

  void Step() {
    if (system_.Update(kTickSeconds, 1, &temp_allocator_, &job_system_) != EPhysicsUpdateError::None) throw std::runtime_error("PhysicsSystem::Update exceeded a body pair or contact limit");
  }

  float GetSpeedSquared(int car_index) const { return GetBody(car_index).GetLinearVelocity().LengthSq(); }

  CarState GetCarState(int car_index) const {
    const Body &body = GetBody(car_index);
    return {FromJolt(body.GetCenterOfMassPosition()), FromJolt(body.GetLinearVelocity()), body.GetAngularVelocity().GetY(), body.GetRotation().RotateAxisY().GetY()};
  }

  // Only cars in the same group of 32 can collide.
  int CountTouchingPairs() const {
    int pair_count = 0;
    for (int a = 0; a < int(cars_.size()); a++)
      for (int b = a / 32 * 32; b < a; b++) pair_count += system_.WereBodiesInContact(GetBody(a).GetID(), GetBody(b).GetID());
    return pair_count;
  }

  void Save(Snapshot &snapshot) const {
    snapshot.write_offset_ = 0;
    system_.SaveState(snapshot);
  }

  void Restore(Snapshot &snapshot) {
    snapshot.read_offset_ = 0;
    if (!system_.RestoreState(snapshot)) throw std::runtime_error("PhysicsSystem::RestoreState failed");
  }

private:
  static RefConst<Shape> CreateGroundShape(const Scene &scene) {
    if (scene.heightfield_width > 0) {
      const float spacing = scene.heightfield_spacing, min_coordinate = spacing * float(1 - scene.heightfield_width) / 2;
      HeightFieldShapeSettings heightfield(scene.heights.data(), Vec3(min_coordinate, 0, min_coordinate), Vec3(spacing, 1, spacing), scene.heightfield_width);
      heightfield.mBlockSize = 2;
      return heightfield.Create().Get();
    }
    if (scene.triangles.empty()) return new PlaneShape(Plane(Vec3::sAxisY(), 0), nullptr, scene.half_extent + 20);
    TriangleList triangles;
    for (const auto &corners : scene.triangles) triangles.emplace_back(ToJolt(scene.vertices[corners[0]]), ToJolt(scene.vertices[corners[1]]), ToJolt(scene.vertices[corners[2]]));
    return MeshShapeSettings(triangles).Create().Get();
  }

  void AddStatic(const Shape *shape, const Vector3 &position, float friction) {
    BodyCreationSettings body(shape, ToJolt(position), Quat::sIdentity(), EMotionType::Static, kStatic);
    body.mFriction = friction;
    system_.GetBodyInterfaceNoLock().CreateAndAddBody(body, EActivation::DontActivate);
  }

  VehicleConstraintSettings CreateVehicleSettings() const {
    VehicleConstraintSettings vehicle;
    for (int wheel_index = 0; wheel_index < 4; wheel_index++) {
      auto *wheel = new WheelSettingsWV;
      wheel->mPosition = ToJolt(car::GetWheelMount(wheel_index));
      wheel->mRadius = car::kWheelRadius;
      wheel->mWidth = 0.2f;
      wheel->mSuspensionMinLength = 0.1f;
      wheel->mSuspensionMaxLength = car::kSpringLength;
      wheel->mSuspensionSpring = SpringSettings(ESpringMode::StiffnessAndDamping, 33000, 3750);
      wheel->mMaxSteerAngle = wheel_index < 2 ? car::kMaxSteerAngle : 0;
      for (LinearCurve *friction_curve : {&wheel->mLongitudinalFriction, &wheel->mLateralFriction})
        for (LinearCurve::Point &point : friction_curve->mPoints) point.mY *= is_race_ ? 2 * car::kRaceTyreFriction : 1; // Jolt uses the geometric mean of the tyre and ground friction.
      vehicle.mWheels.push_back(wheel);
    }
    auto *controller = new WheeledVehicleControllerSettings;
    controller->mEngine.mMaxTorque = is_race_ ? 1100 : 290;
    controller->mTransmission.mSwitchTime = controller->mTransmission.mClutchReleaseTime = controller->mTransmission.mSwitchLatency = 0.1f;
    VehicleDifferentialSettings &front_differential = controller->mDifferentials.emplace_back();
    front_differential.mLeftWheel = 0;
    front_differential.mRightWheel = 1;
    vehicle.mController = controller;
    return vehicle;
  }

  void AddCars(const Scene &scene) {
    const RefConst<Shape> chassis = new OffsetCenterOfMassShape(new BoxShape(ToJolt(car::kHalfExtents)), Vec3(0, -0.3f, 0));
    const VehicleConstraintSettings vehicle_settings = CreateVehicleSettings();
    const Ref<VehicleCollisionTester> collision_tester = new VehicleCollisionTesterRay(kWheelRay);
    BodyInterface &bodies = system_.GetBodyInterfaceNoLock();
    std::vector<BodyID> ids;
    for (const Scene::InitialState &state : scene.cars) {
      const Quat rotation(state.rotation[0], state.rotation[1], state.rotation[2], state.rotation[3]);
      BodyCreationSettings body(chassis, ToJolt(state.position) + Vec3(0, is_race_ ? car::kRaceSpawnOffset : 0, 0), rotation.Normalized(), EMotionType::Dynamic, kCar);
      body.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
      body.mMassPropertiesOverride.mMass = car::kMass;
      body.mLinearVelocity = ToJolt(state.velocity);
      body.mLinearDamping = is_race_ ? 0 : car::kDamping;
      body.mFriction = car::kFriction;
      body.mAllowSleeping = false;
      cars_.push_back(new VehicleConstraint(*bodies.CreateBody(body), vehicle_settings));
      cars_.back()->SetVehicleCollisionTester(collision_tester);
      ids.push_back(cars_.back()->GetVehicleBody()->GetID());
    }
    bodies.AddBodiesFinalize(ids.data(), int(ids.size()), bodies.AddBodiesPrepare(ids.data(), int(ids.size())), EActivation::Activate);
    for (VehicleConstraint *vehicle : cars_) {
      system_.AddConstraint(vehicle);
      system_.AddStepListener(vehicle);
    }
  }

  const Body &GetBody(int car_index) const { return *cars_[car_index]->GetVehicleBody(); }

  const bool is_race_, has_walls_;
  BroadPhaseLayers broad_phase_layers_;
  BroadPhaseFilter broad_phase_filter_;
  PairFilter pair_filter_;
  PhysicsSystem system_;
  TempAllocatorImpl temp_allocator_{64 << 20};
  JobSystemSingleThreaded job_system_{cMaxPhysicsJobs};
  std::vector<VehicleConstraint *> cars_;
};

} // namespace

int main(int argc, char **argv) {
  RegisterDefaultAllocator();
  Factory::sInstance = new Factory;
  RegisterTypes();
  return RunBenchmark<World>(argc, argv);
}
