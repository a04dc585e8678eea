// Times a scene on one engine, as internal/benchscene/measure.go does, and prints the result as JSON with the same keys.
//
// A World is constructed from a Scene. It provides SetInput, GetCarState, GetSpeedSquared, Step,
// CountTouchingPairs, GetVersion, and Save and Restore for its Snapshot type, which has operator==.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "drivers.h"

template <class World> class Measurement {
public:
  explicit Measurement(const Scene &scene) : car_count_(int(scene.cars.size())), world_(scene), drivers_(scene) {
    for (int tick = 0; tick < kWarmUpTicks; tick++) Step();
  }

  void TimeTicks(int tick_count) {
    for (int first_tick = 0; first_tick < tick_count; first_tick += kSampleIntervalTicks) {
      const int batch_ticks = std::min(kSampleIntervalTicks, tick_count - first_tick);
      TimeCall(batch_ticks, [&] { for (int tick = 0; tick < batch_ticks; tick++) Step(); });
      SampleCars();
    }
  }

  // Each rollback restores a snapshot and resimulates 12 ticks, saving a snapshot after each.
  void TimeRollbacks(int tick_count) {
    std::array<SceneSnapshot, kRollbackTicks + 1> original, resimulated;
    for (SceneSnapshot &snapshot : resimulated) Save(snapshot); // Allocates the buffers before timing starts.
    auto simulate_ticks = [&](auto &snapshots) {
      for (int tick = 1; tick <= kRollbackTicks; tick++) Step(), Save(snapshots[tick]);
    };
    for (; (rollback_count_ + 1) * kRollbackTicks <= tick_count; rollback_count_++) {
      Save(original[0]);
      simulate_ticks(original);
      TimeCall(kRollbackTicks, [&] {
        world_.Restore(original[0].world);
        drivers_ = original[0].drivers;
        simulate_ticks(resimulated);
      });
      identical_count_ += std::equal(original.begin() + 1, original.end(), resimulated.begin() + 1, [](auto &a, auto &b) { return a.world == b.world; });
      SampleCars();
    }
  }

  void PrintResult() const {
    std::printf(R"({"ns_per_car_tick": %f, "mean_speed_mps": %f, "upright_share": %f, "touching_pairs_per_car": %f)",
                nanoseconds_ / timed_tick_count_ / car_count_, speed_sum_ / sample_count_, upright_count_ / sample_count_, touching_pair_count_ / sample_count_);
    if (rollback_count_ > 0) std::printf(R"(, "ns_per_replay": %f, "replays": %d, "replays_identical": %d)", nanoseconds_ / rollback_count_, rollback_count_, identical_count_);
    std::printf(R"(, "version": "%s"})" "\n", World::GetVersion().c_str());
  }

private:
  static constexpr int kWarmUpTicks = 120, kSampleIntervalTicks = 30, kRollbackTicks = 12;

  struct SceneSnapshot {
    typename World::Snapshot world;
    Drivers drivers;
  };

  void Step() {
    drivers_.SetInputs(world_);
    world_.Step();
  }

  void Save(SceneSnapshot &snapshot) {
    world_.Save(snapshot.world);
    snapshot.drivers = drivers_;
  }

  template <class Callable> void TimeCall(int tick_count, Callable call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    nanoseconds_ += std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
    timed_tick_count_ += tick_count;
  }

  void SampleCars() {
    for (int i = 0; i < car_count_; i++, sample_count_++) {
      speed_sum_ += std::sqrt(world_.GetSpeedSquared(i));
      upright_count_ += world_.GetCarState(i).up_axis_y > 0.7f;
    }
    touching_pair_count_ += world_.CountTouchingPairs();
  }

  const int car_count_;
  World world_;
  Drivers drivers_;
  double nanoseconds_ = 0, timed_tick_count_ = 0, sample_count_ = 0, speed_sum_ = 0, upright_count_ = 0, touching_pair_count_ = 0;
  int rollback_count_ = 0, identical_count_ = 0;
};

// argv holds the scene name and the number of ticks to time.
template <class World> int RunBenchmark(int argc, char **argv) {
  if (argc != 3) throw std::runtime_error("usage: PROGRAM SCENE_NAME TICK_COUNT <SCENE_FILE");
  std::ios::sync_with_stdio(false);
  const Scene scene = ReadScene(std::cin);
  auto *measurement = new Measurement<World>(scene); // Freed at process exit.
  if (argv[1] == std::string("rollback")) measurement->TimeRollbacks(std::atoi(argv[2]));
  else measurement->TimeTicks(std::atoi(argv[2]));
  measurement->PrintResult();
  return 0;
}
