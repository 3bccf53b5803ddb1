// A command that takes pictures of a scene from a camera that circles it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/application.hpp"
#include "harness/work_queue.hpp"

namespace treadle::harness {

using PictureSize = std::pair<std::int32_t, std::int32_t>;  ///< width and height

/// `--size WxH`, with the default that the help states.
Option size_option(const std::string& usual, std::optional<PictureSize>& target);

/// Refuses a format that has only grey.
void require_colours(const std::string& output);

/// What the command line says of the pictures. Angles are in degrees, as for `geometry.orbit`.
struct Shots {
  std::string output;
  std::optional<PictureSize> size;
  std::optional<double> azimuth;
  std::optional<double> elevation;
  std::optional<double> field;
  std::optional<double> zoom;
  std::optional<std::uint64_t> frames;

  void declare(Options& options);
  bool has_camera() const { return size || azimuth || elevation || field || zoom || frames; }
  std::int32_t width() const { return size ? size->first : 960; }
  std::int32_t height() const { return size ? size->second : 720; }
  /// How far the camera has turned by this frame.
  double turn(std::size_t frame) const;
  /// One for each frame. Throws unless each can be written and is none of `inputs`.
  std::vector<std::string> checked_paths(const std::vector<std::string>& inputs) const;
  /// Whether the output takes floats as they were computed, and not a picture of 8 bits.
  bool wants_numbers() const;
};

class Renderer : public Application {
 protected:
  /// With a member for each device, unless the run is tuned or profiled.
  WorkQueue open_work_queue();
  /// Runs the queue, and prints `report` with the outputs and the times, or else a line that ends
  /// in `details`.
  void finish(WorkQueue& queue, const std::vector<std::string>& paths,
              const std::function<std::string(nlohmann::ordered_json& report)>& details) const;

  Shots shots_;
};

/// Has the host write a frame's file, while the devices go on.
void push_output(WorkQueue& queue, const std::string& path, const Value& picture);

/// A struct's value from its fields.
Value record_of(const std::vector<std::pair<std::string, Value>>& fields);

/// An array of this shape, with elements of its own.
template <class T>
Value array_of(const std::vector<T>& elements, const Shape& shape) {
  Value array = Value::zeros(scalar_of<T>(), shape);
  std::ranges::copy(elements, array.mutable_elements<T>().begin());
  return array;
}

}  // namespace treadle::harness
