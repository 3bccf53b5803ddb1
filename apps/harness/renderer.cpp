#include "harness/renderer.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <thread>

#include "formats/format.hpp"
#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"

namespace treadle::harness {

Option size_option(const std::string& usual, std::optional<PictureSize>& target) {
  const auto take = [&target](const std::string& text) {
    constexpr Bits longest = 16384;
    const std::size_t cross = text.find_first_of("xX,");
    const auto side = [&](std::string_view digits) {
      const std::optional<Bits> number = formats::try_number(digits, Scalar::u64);
      if (cross == std::string::npos || !number || *number < 1 || *number > longest) {
        throw Error(fmt::format("{} is no size such as 1920x1080, with sides from 1 to {}",
                                formats::quote(text), longest));
      }
      return static_cast<std::int32_t>(*number);
    };
    target = {side(text.substr(0, cross)), side(text.substr(cross + 1))};
  };
  return {"--size", "WxH", fmt::format("The picture's size (default: {})", usual),
          Option::Count::optional, take};
}

void require_colours(const std::string& output) {
  if (formats::lower_case(formats::without_gz(output)).ends_with(".pgm"))
    throw UsageError("--output: a .pgm holds no colours; write a .png or a .ppm");
}

void Shots::declare(Options& options) {
  options.text("-o,--output", "PATH", "An image, or a .npy or .nrrd file for the numbers", output);
  options.add(size_option("960x720", size));
  options.number("--azimuth", "Degrees around from the front, to the right (default: 30)", azimuth,
                 -1e6, 1e6);
  options.number("--elevation", "Degrees above the level (default: 20)", elevation, -90, 90);
  options.number("--field", "The vertical angle of view, in degrees (default: 30)", field, 0, 170);
  options.number("--zoom", "How much nearer than where the whole scene fits (default: 1)", zoom,
                 0.01, 1000);
  options.whole_number("--frames", "Pictures in one turn, as OUTPUT_0000.png and so on", frames, 1,
                       10'000);
}

double Shots::turn(std::size_t frame) const {
  return 360.0 * static_cast<double>(frame) / static_cast<double>(frames.value_or(1));
}

std::vector<std::string> Shots::checked_paths(const std::vector<std::string>& inputs) const {
  const formats::Format* format = formats::find_format(output);
  if (format == nullptr || !format->is_typed) {
    throw UsageError(
        fmt::format("--output: {} must end as an image does, such as .png, or in .npy or .nrrd",
                    formats::quote(output)));
  }
  std::vector<std::string> paths;
  for (std::uint64_t frame = 0; frame < frames.value_or(1); ++frame) {
    paths.push_back(frames ? frame_path(output, frame, *frames) : output);
  }
  require_outputs(paths, inputs);
  return paths;
}

bool Shots::wants_numbers() const {
  const std::string_view extension = formats::find_format(output)->extension;
  return extension == ".npy" || extension == ".nrrd";
}

WorkQueue Renderer::open_work_queue() {
  const Device device = open_device();
  const bool is_watched = wants_tuning() || observe::is_profiled(device);
  return WorkQueue(is_watched ? std::vector{device} : device.members());
}

void push_output(WorkQueue& queue, const std::string& path, const Value& picture) {
  // Only the device's own thread may touch the device's memory.
  Value copy = Value::zeros_of(picture.type());
  std::memcpy(copy.mutable_bytes(), picture.bytes(), picture.count() * size_of(picture.scalar()));
  queue.push_for_host("write", 0, [path, copy] {
    formats::save(*formats::find_format(path), path, copy, copy.type());
  });
}

void Renderer::finish(WorkQueue& queue, const std::vector<std::string>& paths,
                      const std::function<std::string(nlohmann::ordered_json&)>& details) const {
  const std::size_t helpers = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, 16);
  const Stopwatch stopwatch;
  const WorkQueue::Times times = queue.run(std::min(helpers, paths.size() - 1));
  const double seconds = stopwatch.seconds();
  nlohmann::ordered_json report{{"outputs", paths}, {"seconds", seconds}, {"stage_seconds", times}};
  const std::string ending = details(report);
  if (wants_json()) {
    // A file's name need not be UTF-8, and JSON must be.
    print(report.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n');
  } else {
    const std::string last = paths.size() > 1 ? " to " + paths.back() : "";
    print(fmt::format("{}{} in {:.2f} s: {}\n", paths[0], last, seconds, ending));
  }
}

Value record_of(const std::vector<std::pair<std::string, Value>>& fields) {
  std::vector<std::string> names;
  std::vector<Value> values;
  for (const auto& [name, value] : fields) {
    names.push_back(name);
    values.push_back(value);
  }
  return Value::record(std::move(names), std::move(values));
}

}  // namespace treadle::harness
