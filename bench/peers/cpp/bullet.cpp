// The scenes on Bullet, tuned for speed: sweep and prune, four solver iterations, AABB updates only for
// active bodies, and wheel rays that bypass the broad phase and test only the car's ground body.
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletDynamicsCommon.h>

#include <cstring>

#include "measure.h"

namespace {

btVector3 ToBullet(const Vector3 &v) { return {v[0], v[1], v[2]}; }
Vector3 FromBullet(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }

class GroundRaycaster : public btVehicleRaycaster {
public:
  explicit GroundRaycaster(btRigidBody *ground) : ground_(ground) {}

  void *castRay(const btVector3 &ray_start, const btVector3 &ray_end, btVehicleRaycasterResult &result) override {
    btCollisionWorld::ClosestRayResultCallback closest_hit(ray_start, ray_end);
    const btMatrix3x3 &identity = btMatrix3x3::getIdentity();
    btCollisionWorld::rayTestSingle(btTransform(identity, ray_start), btTransform(identity, ray_end), ground_, ground_->getCollisionShape(), ground_->getWorldTransform(), closest_hit);
    if (!closest_hit.hasHit()) return nullptr;
    result.m_distFraction = closest_hit.m_closestHitFraction;
    result.m_hitPointInWorld = closest_hit.m_hitPointWorld;
    result.m_hitNormalInWorld = closest_hit.m_hitNormalWorld.normalized();
    return ground_;
  }

private:
  btRigidBody *ground_;
};

class World {
public:
  // Bullet has no snapshot API. This is the part of a car's state that a game can save through its public API.
  struct CarSnapshot {
    std::array<Vector3, 3> basis;
    Vector3 position, velocity, angular_velocity;
    std::array<Vector3, 4> wheels;
    bool operator==(const CarSnapshot &other) const { return std::memcmp(this, &other, sizeof other) == 0; }
  };
  using Snapshot = std::vector<CarSnapshot>;

  explicit World(const Scene &scene) : is_race_(scene.IsRace()) {
    const int car_count = int(scene.cars.size()), static_body_count = int(scene.walls.size() + scene.mesh_origins.size()) + 1;
    btDefaultCollisionConstructionInfo pool_settings;
    pool_settings.m_defaultMaxPersistentManifoldPoolSize = pool_settings.m_defaultMaxCollisionAlgorithmPoolSize = 64 + car_count * (scene.walls.empty() ? 1 : 4);
    auto *configuration = new btDefaultCollisionConfiguration(pool_settings);
    const btVector3 world_max(scene.half_extent + 20, 50, scene.half_extent + 20);
    const bool disable_raycast_accelerator = true;
    world_ = new btDiscreteDynamicsWorld(new btCollisionDispatcher(configuration), new btAxisSweep3(-world_max, world_max, car_count + static_body_count + 8, nullptr, disable_raycast_accelerator),
                                         new btSequentialImpulseConstraintSolver, configuration);
    world_->setGravity({0, -9.81f, 0});
    world_->setForceUpdateAllAabbs(false);
    world_->getSolverInfo().m_numIterations = 4;

    std::vector<GroundRaycaster *> raycasters;
    btCollisionShape *ground = CreateGroundShape(scene);
    for (const Vector3 &origin : scene.mesh_origins.empty() ? std::vector<Vector3>{{}} : scene.mesh_origins) raycasters.push_back(new GroundRaycaster(AddStatic(ground, origin)));
    for (const Scene::Wall &wall : scene.walls) AddStatic(new btBoxShape(ToBullet(wall.half_extents)), wall.centre);
    auto *chassis = new btBoxShape(ToBullet(car::kHalfExtents));
    for (int i = 0; i < car_count; i++) AddCar(chassis, scene.cars[i], raycasters[is_race_ ? i / 32 : 0]);
  }

  void SetInput(int car_index, CarInput input) {
    btRaycastVehicle &vehicle = *cars_[car_index];
    for (int front_wheel = 0; front_wheel < 2; front_wheel++) {
      vehicle.setSteeringValue(input.steer_angle, front_wheel);
      vehicle.applyEngineForce(input.throttle * (is_race_ ? 4500 : 3000), front_wheel); // In N.
    }
    for (int wheel = 0; is_race_ && wheel < 4; wheel++) vehicle.setBrake(input.brake * 5000 * kTickSeconds, wheel);
  }

  static std::string GetVersion() { return std::to_string(btGetVersion() / 100) + "." + std::to_string(btGetVersion() % 100); }

  void Step() { world_->stepSimulation(kTickSeconds, 0); }

  float GetSpeedSquared(int car_index) const { return cars_[car_index]->getRigidBody()->getLinearVelocity().length2(); }

  CarState GetCarState(int car_index) const {
    const btRigidBody &body = *cars_[car_index]->getRigidBody();
    return {FromBullet(body.getWorldTransform().getOrigin()), FromBullet(body.getLinearVelocity()), body.getAngularVelocity().y(), body.getWorldTransform().getBasis()[1][1]};
  }

  int CountTouchingPairs() const {
    int pair_count = 0;
    ForEachManifold([&](btPersistentManifold &manifold) {
      bool is_touching = false;
      for (int i = 0; i < manifold.getNumContacts(); i++) is_touching |= manifold.getContactPoint(i).getDistance() < 0.02f;
      pair_count += is_touching && !manifold.getBody0()->isStaticObject() && !manifold.getBody1()->isStaticObject();
    });
    return pair_count;
  }

  void Save(Snapshot &snapshot) const {
    snapshot.resize(cars_.size());
    for (size_t i = 0; i < cars_.size(); i++) {
      const btRigidBody &body = *cars_[i]->getRigidBody();
      CarSnapshot &saved = snapshot[i];
      for (int row = 0; row < 3; row++) saved.basis[row] = FromBullet(body.getWorldTransform().getBasis()[row]);
      saved.position = FromBullet(body.getWorldTransform().getOrigin());
      saved.velocity = FromBullet(body.getLinearVelocity());
      saved.angular_velocity = FromBullet(body.getAngularVelocity());
      for (int wheel_index = 0; wheel_index < 4; wheel_index++) {
        const btWheelInfo &wheel = cars_[i]->m_wheelInfo[wheel_index];
        saved.wheels[wheel_index] = {wheel.m_rotation, wheel.m_deltaRotation, wheel.m_raycastInfo.m_suspensionLength};
      }
    }
  }

  void Restore(const Snapshot &snapshot) {
    for (size_t i = 0; i < cars_.size(); i++) {
      btRigidBody &body = *cars_[i]->getRigidBody();
      const CarSnapshot &saved = snapshot[i];
      btMatrix3x3 basis;
      for (int row = 0; row < 3; row++) basis[row] = ToBullet(saved.basis[row]);
      body.setLinearVelocity(ToBullet(saved.velocity));
      body.setAngularVelocity(ToBullet(saved.angular_velocity));
      body.setCenterOfMassTransform(btTransform(basis, ToBullet(saved.position)));
      for (int wheel_index = 0; wheel_index < 4; wheel_index++) {
        btWheelInfo &wheel = cars_[i]->m_wheelInfo[wheel_index];
        wheel.m_rotation = saved.wheels[wheel_index][0];
        wheel.m_deltaRotation = saved.wheels[wheel_index][1];
        wheel.m_raycastInfo.m_suspensionLength = saved.wheels[wheel_index][2];
      }
    }
    ForEachManifold([](btPersistentManifold &manifold) { manifold.clearManifold(); }); // The cached contacts belong to ticks that were rolled back.
  }

private:
  static btCollisionShape *CreateGroundShape(const Scene &scene) {
    if (scene.heightfield_width > 0) {
      const int up_axis = 1;
      auto *heightfield = new btHeightfieldTerrainShape(scene.heightfield_width, scene.heightfield_width, scene.heights.data(), -0.5f, 0.5f, up_axis, false);
      heightfield->setLocalScaling({scene.heightfield_spacing, 1, scene.heightfield_spacing});
      return heightfield;
    }
    if (scene.triangles.empty()) return new btStaticPlaneShape({0, 1, 0}, 0);
    auto *mesh = new btTriangleMesh;
    for (const auto &corners : scene.triangles)
      mesh->addTriangle(ToBullet(scene.vertices[corners[0]]), ToBullet(scene.vertices[corners[1]]), ToBullet(scene.vertices[corners[2]]));
    const bool quantised = true;
    return new btBvhTriangleMeshShape(mesh, quantised);
  }

  btRigidBody *AddBody(float mass, btCollisionShape *shape, const btTransform &pose) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape->calculateLocalInertia(mass, inertia);
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape, inertia);
    info.m_startWorldTransform = pose;
    info.m_friction = std::sqrt(car::kFriction); // Bullet multiplies the friction coefficients of the two bodies.
    auto *body = new btRigidBody(info);
    world_->addRigidBody(body);
    return body;
  }

  btRigidBody *AddStatic(btCollisionShape *shape, const Vector3 &position) { return AddBody(0, shape, btTransform(btMatrix3x3::getIdentity(), ToBullet(position))); }

  void AddCar(btCollisionShape *chassis, const Scene::InitialState &state, GroundRaycaster *raycaster) {
    const btQuaternion rotation(state.rotation[0], state.rotation[1], state.rotation[2], state.rotation[3]);
    btRigidBody *body = AddBody(car::kMass, chassis, btTransform(rotation, ToBullet(state.position) + btVector3(0, is_race_ ? car::kRaceSpawnOffset : 0, 0)));
    body->setLinearVelocity(ToBullet(state.velocity));
    body->setDamping(is_race_ ? 0 : 1 - std::exp(-car::kDamping), 0.05f);
    body->setActivationState(DISABLE_DEACTIVATION);

    btRaycastVehicle::btVehicleTuning tuning; // Stiffness and damping are per kilogram of chassis mass.
    tuning.m_suspensionStiffness = 22;
    tuning.m_suspensionCompression = 2.3f;
    tuning.m_suspensionDamping = 2.8f;
    tuning.m_maxSuspensionTravelCm = 35;
    tuning.m_maxSuspensionForce = 30000;
    tuning.m_frictionSlip = is_race_ ? car::kRaceTyreFriction : 1.2f;
    auto *vehicle = new btRaycastVehicle(tuning, body, raycaster);
    vehicle->setCoordinateSystem(0, 1, 2);
    for (int wheel = 0; wheel < 4; wheel++) vehicle->addWheel(ToBullet(car::GetWheelMount(wheel)), {0, -1, 0}, {-1, 0, 0}, car::kSpringLength, car::kWheelRadius, tuning, wheel < 2);
    world_->addAction(vehicle);
    cars_.push_back(vehicle);
  }

  template <class Visitor> void ForEachManifold(Visitor visit) const {
    btDispatcher &dispatcher = *world_->getDispatcher();
    for (int i = 0; i < dispatcher.getNumManifolds(); i++) visit(*dispatcher.getManifoldByIndexInternal(i));
  }

  const bool is_race_;
  btDiscreteDynamicsWorld *world_;
  std::vector<btRaycastVehicle *> cars_;
};

} // namespace

int main(int argc, char **argv) { return RunBenchmark<World>(argc, argv); }
