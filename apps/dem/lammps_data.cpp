#include "dem/lammps_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/words.hpp"

namespace treadle::dem {
namespace {

constexpr std::size_t most_data_bytes = std::size_t{16} << 30;

class DataReader {
 public:
  DataReader(std::string_view text, const std::string& path) : lines_(text, path), path_(path) {}

  Spheres read() && {
    // The first line is a title, whatever it holds.
    advance();
    if (lines_.line() == 1) advance();
    for (; is_in_section(); advance()) read_header_line();
    if (count_ == 0) {
      throw Error(fmt::format(
          "{} has no line such as `100 atoms` below its title, so it is no LAMMPS data file",
          path_));
    }
    if (!std::ranges::all_of(has_bounds_, std::identity()))
      throw Error(fmt::format("{} lacks one of `xlo xhi`, `ylo yhi` and `zlo zhi`", path_));
    while (has_line_) read_section();
    if (spheres_.all.empty()) throw Error(fmt::format("{} has no section `Atoms`", path_));
    return std::move(spheres_);
  }

 private:
  void advance() { has_line_ = lines_.next(); }

  bool is_in_section() const {
    return has_line_ && std::isalpha(static_cast<unsigned char>(lines_.words()[0][0])) == 0;
  }

  void read_header_line() {
    const auto& words = lines_.words();
    const std::string_view last = words.back();
    if (words.size() == 2 && last == "atoms") {
      count_ = lines_.whole(0, "number of atoms", 1, most_spheres);
    } else if (words.size() == 3 && words[1] == "atom" && last == "types") {
      spheres_.types = lines_.whole(0, "number of types", 1, INT32_MAX);
    } else if (words.size() == 4 && (last == "xhi" || last == "yhi" || last == "zhi")) {
      const int axis = last[0] - 'x';
      spheres_.box.low[axis] = lines_.number(0, "lower bound");
      spheres_.box.high[axis] = lines_.number(1, "upper bound");
      if (spheres_.box.low[axis] >= spheres_.box.high[axis])
        lines_.fail("the lower bound must be under the upper one");
      has_bounds_[axis] = true;
    } else if (words.size() == 6 && last == "yz") {
      for (std::size_t i = 0; i < 3; ++i) {
        if (lines_.number(i, "tilt") != 0) lines_.fail("a tilted box is not supported");
      }
    } else if (words[0] != "0") {
      lines_.fail(fmt::format("{} is no header line of a file of plain spheres", lines_.quoted()));
    }
  }

  void read_section() {
    const auto& words = lines_.words();
    if (words[0] == "Atoms" && spheres_.all.empty()) return read_atoms();
    if (words[0] == "Velocities" && !spheres_.all.empty() && !has_velocities_)
      return read_velocities();
    // The scenario has the material, and a sphere's mass comes from its density.
    if (words[0] != "Masses" && words[0] != "Pair" && words[0] != "PairIJ") {
      lines_.fail(fmt::format("expected one section `Atoms` and then perhaps `Velocities`, not {}",
                              lines_.quoted()));
    }
    for (advance(); is_in_section(); advance()) continue;
  }

  template <class Read>
  void read_rows(std::string_view section, Read read_row) {
    std::int64_t rows = 0;
    for (advance(); is_in_section(); advance()) {
      if (++rows > count_)
        lines_.fail(fmt::format("`{}` has more rows than the header's {} atoms", section, count_));
      read_row();
    }
    if (rows < count_) {
      lines_.fail(fmt::format("`{}` ends after {} rows, but the header has {} atoms", section, rows,
                              count_));
    }
  }

  Vector vector_at(std::size_t word, std::string_view what) const {
    return {lines_.number(word, what), lines_.number(word + 1, what),
            lines_.number(word + 2, what)};
  }

  void read_atoms() {
    const std::string_view style = lines_.comment();
    for (const char* other : {"atomic", "full", "molecular", "charge", "ellipsoid", "peri"}) {
      if (style.find(other) != std::string_view::npos)
        lines_.fail(fmt::format("the atom style is `{}`, and must be `sphere`", other));
    }
    read_rows("Atoms", [&] {
      if (lines_.words().size() != 7 && lines_.words().size() != 10) {
        lines_.fail(fmt::format(
            "expected `id type diameter density x y z` and perhaps three image flags, not {}",
            lines_.quoted()));
      }
      const Sphere sphere{.id = lines_.whole(0, "id", 1, INT32_MAX),
                          .type = lines_.whole(1, "type", 1, spheres_.types),
                          .diameter = lines_.number(2, "diameter"),
                          .density = lines_.number(3, "density"),
                          .position = vector_at(4, "position")};
      for (std::size_t word = 7; word < lines_.words().size(); ++word)
        lines_.whole(word, "image flag", INT32_MIN, INT32_MAX);
      if (sphere.diameter <= 0 || sphere.density <= 0)
        lines_.fail("the diameter and the density must be positive");
      spheres_.all.push_back(sphere);
    });
    std::ranges::sort(spheres_.all, {}, &Sphere::id);
    const auto twin = std::ranges::adjacent_find(spheres_.all, {}, &Sphere::id);
    if (twin != spheres_.all.end())
      throw Error(fmt::format("{} has two atoms with the id {}", path_, twin->id));
  }

  void read_velocities() {
    has_velocities_ = true;
    std::vector<bool> is_given(spheres_.all.size());
    read_rows("Velocities", [&] {
      if (lines_.words().size() != 7)
        lines_.fail(fmt::format("expected `id vx vy vz wx wy wz`, not {}", lines_.quoted()));
      const std::int64_t id = lines_.whole(0, "id", 1, INT32_MAX);
      const auto sphere = std::ranges::lower_bound(spheres_.all, id, {}, &Sphere::id);
      if (sphere == spheres_.all.end() || sphere->id != id)
        lines_.fail(fmt::format("no atom has the id {}", id));
      auto given = is_given[sphere - spheres_.all.begin()];
      if (given) lines_.fail(fmt::format("atom {} has a velocity already", id));
      given = true;
      sphere->velocity = vector_at(1, "velocity");
      sphere->spin = vector_at(4, "angular velocity");
    });
  }

  harness::WordLines lines_;
  const std::string& path_;
  bool has_line_ = false;
  bool has_velocities_ = false;
  std::array<bool, 3> has_bounds_{};
  std::int64_t count_ = 0;
  Spheres spheres_;
};

}  // namespace

Spheres read_lammps_data(const std::string& path) {
  const std::string text = formats::read_unpacked(path, most_data_bytes);
  return DataReader(text, path).read();
}

}  // namespace treadle::dem
