// `treadle raytrace`: checks the options, places the camera, and starts the stages.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "raytrace/tracing.hpp"

namespace treadle::raytrace {
namespace {

using harness::UsageError;

constexpr std::size_t max_obj_bytes = std::size_t{16} << 30;
constexpr double degree = std::numbers::pi / 180;

Triple triple_of(const std::vector<double>& three) { return {three[0], three[1], three[2]}; }

/// As in raytrace.View.
struct Camera {
  Triple target{};
  double azimuth = 0;
  double elevation = 0;
  double distance = 0;
};

class Raytrace : public harness::Renderer {
 public:
  std::string summary() const override {
    return "Path tracing of OBJ meshes, with shadows, bounces, mirrors and glass";
  }

  void run() override {
    check_options();
    const Scene scene(wants_demo()
                          ? sample_mesh()
                          : parse_obj(formats::read_unpacked(input_, max_obj_bytes), input_),
                      !is_z_up_, has_floor_);
    for (const std::string& warning : scene.mesh().warnings) harness::note("warning: " + warning);
    std::vector<std::string> inputs = scene.mesh().libraries;
    inputs.insert(inputs.end(), {input_, rays_});
    if (!rays_.empty()) return write_hits(scene, inputs);

    const Camera camera = camera_for(scene);
    // A scene that has lamps is lit by them alone, unless the user says otherwise.
    const bool has_lamps = scene.has_lamps();
    if (!sun_) sun_ = has_lamps ? 0 : 0.9;
    if (sky_.empty()) sky_ = has_lamps ? std::vector<double>(3) : std::vector{0.33, 0.41, 0.55};
    if (sun_at_.empty()) sun_at_ = {camera.azimuth - 55, 45};
    Film film{.paths = shots_.checked_paths(inputs),
              .width = shots_.width(),
              .height = shots_.height(),
              .samples = samples(),
              .uses_queues = !is_one_loop_,
              .is_one_batch = wants_tuning(),
              .view_of = [&](std::size_t frame) { return view_of(camera, frame); }};
    if (!shots_.wants_numbers()) film.exposure = exposure_.value_or(1);

    harness::WorkQueue queue = open_work_queue();
    Tracing tracing(queue, scene, film);
    finish(queue, film.paths, [&](nlohmann::ordered_json& report) {
      tracing.erase_progress();
      report["triangles"] = scene.mesh().triangles.size();
      for (std::size_t i = 0; i < queue.members().size(); ++i) {
        report["shares"].push_back(
            {{"device", queue.members()[i].name()}, {"pixels", tracing.pixels_of(i)}});
      }
      return fmt::format("{} triangles, {} x {} pixels of {} paths", scene.mesh().triangles.size(),
                         film.width, film.height, film.samples);
    });
  }

 private:
  void declare_own(harness::Options& options) override {
    constexpr double far = 1e30;
    options.text("MESH", "", "A Wavefront .obj file, with its .mtl files beside it", input_);
    shots_.declare(options);
    options.numbers("--eye", "X,Y,Z", "Where the camera is, in place of its angles and zoom", eye_,
                    -far, far, 3);
    options.numbers("--target", "X,Y,Z", "What it looks at (default: the mesh's centre)", target_,
                    -far, far, 3);
    options.flag("--z-up", "The mesh's z axis points up, and not its y axis", is_z_up_);
    options.flag("--floor", "Stand the mesh on a grey floor", has_floor_);
    options.whole_number("--samples", "Paths for each pixel (default: 16)", samples_, 1, 1 << 20);
    options.whole_number("--bounces", "The most bounces after the first hit (default: 6)", bounces_,
                         0, 254);
    options.whole_number("--seed", "Chooses the random numbers (default: 0)", seed_);
    options.number("--sun",
                   "The radiance of white that faces the sun (default: 0.9, or 0 with lamps)", sun_,
                   0, 1e9);
    options.numbers("--sun-at", "AZIMUTH,ELEVATION",
                    "Where the sun is (default: above the camera's left)", sun_at_, -360, 360, 2);
    options.numbers("--sky", "R,G,B",
                    "The sky's radiance (default: pale blue, or black with lamps)", sky_, 0, 1e9,
                    3);
    options.number("--exposure", "Multiplies the radiance in an image (default: 1)", exposure_, 0,
                   1e9);
    options.flag("--one-loop", "Follow each path in one plain loop, without queues", is_one_loop_);
    options.text("--rays", "FILE",
                 "Write the first hits of these rows of origin and direction, as .csv or .json",
                 rays_);
  }

  void check_options() {
    if (wants_demo() != input_.empty() || (!wants_demo() && shots_.output.empty())) {
      throw UsageError(
          "give either a mesh and an output, as in `treadle raytrace MESH.obj -o OUT.png`, or "
          "--demo");
    }
    if (!wants_demo() && !formats::lower_case(formats::without_gz(input_)).ends_with(".obj")) {
      throw Error(input_ + ": the name must end in .obj");
    }
    harness::require_colours(shots_.output);
    if (!eye_.empty() && (shots_.azimuth || shots_.elevation || shots_.zoom)) {
      throw UsageError("--eye takes the place of --azimuth, --elevation and --zoom");
    }
    if (shots_.field.value_or(1) < 0.01) throw UsageError("--field must be at least 0.01");
    if (!rays_.empty() && (shots_.has_camera() || !eye_.empty() || has_floor_)) {
      throw UsageError("--rays has no camera and no floor");
    }
    if (!wants_demo() || !rays_.empty()) return;
    has_floor_ = true;
    if (shots_.output.empty()) shots_.output = "raytrace-demo.png";
    if (!shots_.zoom) shots_.zoom = 1.35;
  }

  std::int32_t samples() const { return static_cast<std::int32_t>(samples_.value_or(16)); }
  double field() const { return shots_.field.value_or(30); }

  Camera camera_for(const Scene& scene) const {
    const double narrowing = std::min(1.0, 1.0 * shots_.width() / shots_.height());
    const double half_angle = std::atan(narrowing * std::tan(field() * degree / 2));
    Camera camera{target_.empty() ? Triple{} : scene.point(triple_of(target_)),
                  shots_.azimuth.value_or(30), shots_.elevation.value_or(20),
                  1 / std::sin(half_angle) / shots_.zoom.value_or(1)};
    if (eye_.empty()) return camera;
    Triple way = scene.point(triple_of(eye_));
    for (std::size_t i = 0; i < 3; ++i) way[i] -= camera.target[i];
    camera.distance = std::hypot(way[0], way[1], way[2]);
    if (camera.distance == 0) throw UsageError("--eye is at the target; give another --target");
    const double level = std::hypot(way[0], way[1]);
    camera.azimuth = level == 0 ? 0 : std::atan2(way[0], -way[1]) / degree;
    camera.elevation = std::atan2(way[2], level) / degree;
    return camera;
  }

  Value view_of(const Camera& camera, std::size_t frame) const {
    return harness::record_of(
        {{"target", Value::array(std::vector(camera.target.begin(), camera.target.end()))},
         {"azimuth", Value::of(camera.azimuth + shots_.turn(frame))},
         {"elevation", Value::of(camera.elevation)},
         {"distance", Value::of(camera.distance)},
         {"field", Value::of(field())},
         {"height", Value::of(shots_.height())},
         {"width", Value::of(shots_.width())},
         {"samples", Value::of(samples())},
         {"bounces", Value::of(static_cast<std::int32_t>(bounces_.value_or(6)))},
         {"seed", Value::of(seed_.value_or(0))},
         {"sun_azimuth", Value::of(sun_at_[0])},
         {"sun_elevation", Value::of(sun_at_[1])},
         {"sun", Value::of(static_cast<float>(sun_.value_or(0)))},
         {"sky", Value::array(std::vector<float>(sky_.begin(), sky_.end()))}});
  }

  void write_hits(const Scene& scene, const std::vector<std::string>& inputs) {
    const Type type{.shape = {any_size},
                    .name = "Hit",
                    .field_names = {"face", "distance"},
                    .fields = {Type::of(Scalar::i32), Type::of(Scalar::f64)}};
    const formats::Format* format = formats::find_format(shots_.output);
    if (format == nullptr || !format->holds(type)) {
      throw UsageError("--rays needs an output that ends in " + formats::extensions_for(type));
    }
    harness::require_outputs({shots_.output}, inputs);
    const Value hits = cast_rays(scene, rays_, [&] { return open_device(); });
    formats::save(*format, shots_.output, hits, type);
    const std::span faces = hits["face"].elements<std::int32_t>();
    const std::int64_t found = std::ssize(faces) - std::ranges::count(faces, -1);
    harness::print(wants_json() ? fmt::format("{{\"rays\":{},\"hits\":{}}}\n", faces.size(), found)
                                : fmt::format("{}: {} of {} rays hit the mesh\n", shots_.output,
                                              found, faces.size()));
  }

  std::string input_;
  std::string rays_;
  std::vector<double> eye_;
  std::vector<double> target_;
  std::vector<double> sun_at_;
  std::vector<double> sky_;
  std::optional<double> sun_;
  std::optional<double> exposure_;
  std::optional<std::uint64_t> samples_;
  std::optional<std::uint64_t> bounces_;
  std::optional<std::uint64_t> seed_;
  bool is_z_up_ = false;
  bool has_floor_ = false;
  bool is_one_loop_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Raytrace>(); }

}  // namespace treadle::raytrace
