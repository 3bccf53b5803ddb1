#include "dem/frames.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/options.hpp"
#include "harness/output.hpp"
#include "harness/output_files.hpp"
#include "harness/plot.hpp"

namespace treadle::dem {
namespace {

/// A frame on the host, beside what never changes.
struct View {
  View(const Setup& setup, const Frame& frame)
      : spheres(setup.spheres),
        summary(frame.summary),
        position(frame.spheres["position"].elements<double>()),
        velocity(frame.spheres["velocity"].elements<float>()),
        spin(frame.spheres["spin"].elements<float>()),
        force(frame.spheres["force"].elements<float>()),
        contacts(frame.spheres["contacts"].elements<std::int32_t>()) {}

  /// The box, grown to hold any sphere that has left it, so that LAMMPS can read the file.
  Bounds bounds() const {
    Bounds box = spheres.box;
    for (std::size_t i = 0; i < position.size(); ++i) {
      const double radius = spheres.all[i / 3].diameter / 2;
      if (position[i] <= box.low[i % 3]) box.low[i % 3] = position[i] - radius;
      if (position[i] >= box.high[i % 3]) box.high[i % 3] = position[i] + radius;
    }
    return box;
  }

  const Spheres& spheres;
  Summary summary;
  std::span<const double> position;
  std::span<const float> velocity;
  std::span<const float> spin;
  std::span<const float> force;
  std::span<const std::int32_t> contacts;
};

template <class T>
auto triple(std::span<const T> numbers, std::size_t i) {
  return fmt::join(numbers.subspan(3 * i, 3), " ");
}

std::string dump_of(const View& view) {
  const std::vector<Sphere>& all = view.spheres.all;
  std::string text =
      fmt::format("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS mm mm mm\n",
                  view.summary.step, all.size());
  const Bounds box = view.bounds();
  for (int axis = 0; axis < 3; ++axis)
    text += fmt::format("{} {}\n", box.low[axis], box.high[axis]);
  text += "ITEM: ATOMS id type radius x y z vx vy vz omegax omegay omegaz fx fy fz contacts\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {} {} {} {} {}\n", all[i].id, all[i].type,
                   all[i].diameter / 2, triple(view.position, i), triple(view.velocity, i),
                   triple(view.spin, i), triple(view.force, i), view.contacts[i]);
  }
  return text;
}

std::string data_of(const View& view) {
  const std::vector<Sphere>& all = view.spheres.all;
  std::string text =
      fmt::format("LAMMPS data file from treadle dem, at step {}\n\n{} atoms\n{} atom types\n\n",
                  view.summary.step, all.size(), view.spheres.types);
  const Bounds box = view.bounds();
  for (int axis = 0; axis < 3; ++axis)
    text += fmt::format("{0} {1} {2}lo {2}hi\n", box.low[axis], box.high[axis], "xyz"[axis]);
  text += "\nAtoms # sphere\n\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {} {}\n", all[i].id, all[i].type,
                   all[i].diameter, all[i].density, triple(view.position, i));
  }
  text += "\nVelocities\n\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{} {} {}\n", all[i].id, triple(view.velocity, i),
                   triple(view.spin, i));
  }
  return text;
}

/// VTK's legacy files are big-endian.
template <class T, class Get>
void append_block(std::string& bytes, const std::string& heading, std::size_t count, Get get) {
  bytes += heading + '\n';
  for (std::size_t i = 0; i < count; ++i) {
    const auto number = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(get(i)));
    bytes.append(number.rbegin(), number.rend());
  }
  bytes += '\n';
}

std::string vtk_of(const View& view) {
  const std::vector<Sphere>& all = view.spheres.all;
  const std::size_t n = all.size();
  std::string bytes =
      fmt::format("# vtk DataFile Version 3.0\ntreadle dem, step {}\nBINARY\nDATASET POLYDATA\n",
                  view.summary.step);
  append_block<double>(bytes, "FIELD FieldData 1\nTimeValue 1 1 double", 1,
                       [&](std::size_t) { return view.summary.time; });
  append_block<double>(bytes, fmt::format("POINTS {} double", n), 3 * n,
                       [&](std::size_t i) { return view.position[i]; });
  append_block<std::int32_t>(bytes, fmt::format("VERTICES {} {}", n, 2 * n), 2 * n,
                             [](std::size_t i) { return i % 2 == 0 ? 1 : i / 2; });
  bytes += fmt::format("POINT_DATA {}\nFIELD FieldData 7\n", n);
  append_block<std::int32_t>(bytes, fmt::format("id 1 {} int", n), n,
                             [&](std::size_t i) { return all[i].id; });
  append_block<std::int32_t>(bytes, fmt::format("type 1 {} int", n), n,
                             [&](std::size_t i) { return all[i].type; });
  append_block<std::int32_t>(bytes, fmt::format("contacts 1 {} int", n), n,
                             [&](std::size_t i) { return view.contacts[i]; });
  append_block<float>(bytes, fmt::format("radius 1 {} float", n), n,
                      [&](std::size_t i) { return all[i].diameter / 2; });
  for (const auto& field :
       {std::pair{"velocity", view.velocity}, {"omega", view.spin}, {"force", view.force}}) {
    append_block<float>(bytes, fmt::format("{} 3 {} float", field.first, n), 3 * n,
                        [&](std::size_t i) { return field.second[i]; });
  }
  return bytes;
}

/// Seen along y.
std::string picture_of(const View& view) {
  std::vector<std::size_t> far_first(view.spheres.all.size());
  std::iota(far_first.begin(), far_first.end(), 0);
  std::ranges::sort(far_first, std::greater(), [&](auto i) { return view.position[3 * i + 1]; });
  harness::DiscMap map{
      fmt::format("{} spheres at time {:.4g}", far_first.size(), view.summary.time),
      "x",
      "z",
      {"speed", 0, 1e-30},
      {}};
  for (const std::size_t i : far_first) {
    const auto* velocity = &view.velocity[3 * i];
    const double speed = std::hypot(velocity[0], velocity[1], velocity[2]);
    map.scale.high = std::max(map.scale.high, speed);
    map.discs.push_back({{view.position[3 * i], view.position[3 * i + 2]},
                         view.spheres.all[i].diameter / 2,
                         speed});
  }
  harness::Figure figure(1);
  figure.add(map);
  return figure.png();
}

using Encoder = std::string (*)(const View&);

Encoder encoder_for(const std::string& path) {
  const std::filesystem::path name = formats::lower_case(formats::without_gz(path));
  if (name.extension() == ".vtk") return vtk_of;
  if (name.extension() == ".dump" || name.extension() == ".lammpstrj") return dump_of;
  if (name.extension() == ".data") return data_of;
  if (name.extension() == ".png") return picture_of;
  throw harness::UsageError(fmt::format(
      "cannot write {}: its extension is none of .vtk, .dump, .lammpstrj, .data and .png", path));
}

}  // namespace

FrameWriter::FrameWriter(const Setup& setup, std::vector<std::string> patterns,
                         const std::vector<std::string>& inputs)
    : setup_(setup), patterns_(std::move(patterns)) {
  for (const std::string& pattern : patterns_) encoder_for(pattern);
  std::vector<std::string> paths;
  for (std::int64_t frame = 0; frame <= setup.frames; ++frame)
    std::ranges::move(paths_at(setup.step_of_frame(frame)), std::back_inserter(paths));
  harness::require_outputs(paths, inputs);
}

std::vector<std::string> FrameWriter::paths_at(std::int64_t step) const {
  const std::string number = fmt::format("{:0{}}", step, fmt::formatted_size("{}", setup_.steps));
  std::vector<std::string> paths;
  for (std::string path : patterns_) {
    const std::size_t star = path.rfind('*');
    if (star != std::string::npos) path.replace(star, 1, number);
    if (star != std::string::npos || step == setup_.steps) paths.push_back(path);
  }
  return paths;
}

void FrameWriter::write(Frame frame) {
  std::vector<std::string> paths = paths_at(frame.summary.step);
  if (paths.empty()) return;
  finish();
  // Only this thread uses the device, so the numbers come to the host here.
  const View view(setup_, frame);
  writing_ = std::async(std::launch::async, [view, paths = std::move(paths)] {
    harness::OutputFiles files;
    for (const std::string& path : paths) files.add(path, encoder_for(path)(view));
    files.commit();
  });
  held_ = std::move(frame.spheres);
}

void FrameWriter::finish() {
  if (writing_.valid()) writing_.get();
}

}  // namespace treadle::dem
