// The stages of a run, as jobs of a WorkQueue: trace a batch of pixels, develop a frame, write it.
#pragma once

#include <deque>

#include "harness/progress.hpp"
#include "harness/renderer.hpp"
#include "raytrace/scene.hpp"

namespace treadle::raytrace {

struct Film {
  std::vector<std::string> paths;
  std::int32_t width = 0;
  std::int32_t height = 0;
  std::int32_t samples = 0;
  std::optional<float> exposure;  ///< without one, the radiance is written
  bool uses_queues = true;
  bool is_one_batch = false;  ///< for tuning, which wants one size
  std::function<Value(std::size_t frame)> view_of;
};

/// Each device builds its own hierarchy, and takes batches that suit the speed that it has shown.
class Tracing {
 public:
  /// Pushes the first jobs. The arguments must outlive the queue's run.
  Tracing(harness::WorkQueue& queue, const Scene& scene, const Film& film);

  /// How many pixels a member has traced.
  std::int64_t pixels_of(std::size_t member) const { return tracers_[member].pixels; }
  void erase_progress() { bar_.erase(); }

 private:
  struct Tracer {
    harness::OwnFunction build{"raytrace", "build"};
    harness::OwnFunction render{"raytrace", "render"};
    harness::OwnFunction develop{"raytrace", "developed"};
    std::optional<Value> scene;
    std::int64_t pixels = 0;
    double pixels_a_second = 0;
  };
  struct Frame {
    std::vector<float> radiance;
    std::int64_t finished = 0;
  };

  std::int64_t batch_for(const Tracer& tracer) const;
  void push_tracing();
  void trace(std::size_t member);
  void develop(std::size_t member, std::size_t frame, const std::vector<float>& radiance);

  harness::WorkQueue& queue_;
  const Scene& scene_;
  const Film& film_;
  const std::int64_t frame_pixels_;
  const std::int64_t all_pixels_;
  std::deque<Tracer> tracers_;
  std::mutex mutex_;  ///< for the tracers' speeds and all below
  std::int64_t claimed_ = 0;
  std::map<std::size_t, Frame> open_frames_;
  harness::ProgressBar bar_;
};

/// For each ray of the file's rows, its origin and direction: the face that it hits first or -1,
/// and the distance.
Value cast_rays(const Scene& scene, const std::string& path, const std::function<Device()>& open);

}  // namespace treadle::raytrace
