#include "raytrace/tracing.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/format.hpp"

namespace treadle::raytrace {
namespace {

/// Finishing a frame frees its memory, and lets the host start on its file.
enum Priority { tracing, developing };

constexpr double batch_seconds = 0.25;
constexpr std::int64_t least_batch_paths = 1 << 14;

}  // namespace

Tracing::Tracing(harness::WorkQueue& queue, const Scene& scene, const Film& film)
    : queue_(queue),
      scene_(scene),
      film_(film),
      frame_pixels_(std::int64_t{film.width} * film.height),
      all_pixels_(frame_pixels_ * std::ssize(film.paths)),
      tracers_(queue.members().size()),
      bar_("pixels", all_pixels_) {
  for (std::size_t i = 0; i < tracers_.size(); ++i) push_tracing();
}

void Tracing::push_tracing() {
  queue_.push("trace", tracing, [this](std::size_t member) { trace(member); });
}

/// Towards the end a device takes only its share of what is left, so that all end together.
std::int64_t Tracing::batch_for(const Tracer& tracer) const {
  const std::int64_t rest_of_frame = frame_pixels_ - claimed_ % frame_pixels_;
  if (film_.is_one_batch) return rest_of_frame;
  double all_a_second = 1e-9;
  for (const Tracer& each : tracers_) all_a_second += each.pixels_a_second;
  const double seconds =
      std::min(batch_seconds, static_cast<double>(all_pixels_ - claimed_) / all_a_second);
  const auto wanted = static_cast<std::int64_t>(std::ceil(tracer.pixels_a_second * seconds));
  return std::min(std::max(wanted, least_batch_paths / film_.samples + 1), rest_of_frame);
}

void Tracing::trace(std::size_t member) {
  Tracer& tracer = tracers_[member];
  const Device& device = queue_.members()[member];
  if (!tracer.scene) {
    Arguments arguments = scene_.arguments();
    tracer.scene = tracer.build.call(arguments, device);
  }
  std::unique_lock lock(mutex_);
  if (claimed_ == all_pixels_) return;
  const auto number = static_cast<std::size_t>(claimed_ / frame_pixels_);
  const std::int64_t first = claimed_ % frame_pixels_;
  const std::int64_t count = batch_for(tracer);
  claimed_ += count;
  lock.unlock();

  Arguments arguments{{"scene", *tracer.scene},
                      {"view", film_.view_of(number)},
                      {"first", Value::of(static_cast<std::int32_t>(first))},
                      {"count", Value::of(static_cast<std::int32_t>(count))},
                      {"uses_queues", Value::of(film_.uses_queues)}};
  const harness::Stopwatch stopwatch;
  const Value result = tracer.render.call(arguments, device);
  const std::span radiance = result.elements<float>();
  const double seconds = stopwatch.seconds();

  lock.lock();
  tracer.pixels += count;
  tracer.pixels_a_second = static_cast<double>(count) / std::max(seconds, 1e-6);
  if (const auto advance = bar_.callback()) advance(count, all_pixels_);
  Frame& frame = open_frames_[number];
  frame.radiance.resize(3 * frame_pixels_);
  std::ranges::copy(radiance, frame.radiance.begin() + 3 * first);
  frame.finished += count;
  if (frame.finished == frame_pixels_) {
    queue_.push("develop", developing,
                [this, number, whole = std::move(frame.radiance)](std::size_t taker) {
                  develop(taker, number, whole);
                });
    open_frames_.erase(number);
  }
  if (claimed_ < all_pixels_) push_tracing();
}

void Tracing::develop(std::size_t member, std::size_t frame, const std::vector<float>& radiance) {
  Value picture = harness::array_of(radiance, {film_.height, film_.width, 3});
  if (film_.exposure) {
    Arguments arguments{{"radiance", picture}, {"exposure", Value::of(*film_.exposure)}};
    picture = tracers_[member].develop.call(arguments, queue_.members()[member]);
  }
  harness::push_output(queue_, film_.paths[frame], picture);
}

Value cast_rays(const Scene& scene, const std::string& path, const std::function<Device()>& open) {
  constexpr double farthest = 1e6;
  const Value table = formats::load(path, Type::of(Scalar::f64, {any_size, 6}));
  const std::int64_t count = table.shape()[0];
  std::vector<float> rays;
  std::vector<double> leads;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::span row = table.elements<double>().subspan(6 * i, 6);
    const Triple origin = scene.point({row[0], row[1], row[2]});
    const Triple direction = scene.direction({row[3], row[4], row[5]});
    const double length = std::hypot(direction[0], direction[1], direction[2]);
    if (!(std::hypot(origin[0], origin[1], origin[2]) <= farthest && std::isnormal(length))) {
      throw Error(
          fmt::format("{}: ray {} needs a finite direction that is not zero, and an origin within "
                      "{:g} of the mesh",
                      path, i + 1, farthest * scene.radius()));
    }
    // The mesh lies in the unit ball. A ray starts near that, where `f32` does not spoil its aim.
    double to_nearest = 0;
    for (std::size_t k = 0; k < 3; ++k) to_nearest -= origin[k] * (direction[k] / length);
    const double lead = leads.emplace_back(std::max(to_nearest - 2, 0.0));
    for (std::size_t k = 0; k < 3; ++k)
      rays.push_back(static_cast<float>(origin[k] + lead * (direction[k] / length)));
    for (const double part : direction) rays.push_back(static_cast<float>(part / length));
  }
  const Device device = open();
  Arguments arguments = scene.arguments();
  const Value built = harness::OwnFunction("raytrace", "build").call(arguments, device);
  arguments = {{"nodes", built["nodes"]}, {"rays", harness::array_of(rays, {count, 2, 3})}};
  const Value hits = harness::OwnFunction("raytrace", "cast").call(arguments, device);

  std::vector<std::int32_t> faces;
  std::vector<double> distances;
  for (const std::int32_t triangle : hits["triangle"].elements<std::int32_t>()) {
    faces.push_back(triangle < 0 ? -1 : scene.mesh().triangles[triangle].face);
  }
  for (const float distance : hits["distance"].elements<float>())
    distances.push_back((leads[distances.size()] + distance) * scene.radius());
  return harness::record_of({{"face", Value::array(faces)}, {"distance", Value::array(distances)}});
}

}  // namespace treadle::raytrace
