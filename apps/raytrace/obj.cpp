#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "formats/gzip.hpp"
#include "formats/numbers.hpp"
#include "harness/words.hpp"
#include "raytrace/mesh.hpp"
#include "treadle/error.hpp"

namespace treadle::raytrace {
namespace {

using harness::WordLines;

constexpr std::size_t max_library_bytes = std::size_t{64} << 20;
constexpr std::size_t max_triangles = std::size_t{1} << 28;
constexpr std::size_t max_corners = 4096;
constexpr double max_coordinate = 1e30;

/// All that follows the first word, for a name that may have spaces. Editors write names such as
/// `Material #25`, so here only a `#` between blanks starts a comment.
std::string name_on(const WordLines& lines) {
  std::string rest = std::string(lines.words()[0].end(), lines.comment().end()) + ' ';
  std::ranges::replace(rest, '\t', ' ');
  rest.resize(std::min(rest.find(" # "), rest.size()));
  rest.erase(rest.find_last_not_of(' ') + 1);
  return rest.erase(0, rest.find_first_not_of(' '));
}

Triple triple_on(const WordLines& lines, std::string_view what, double least, double most,
                 bool may_be_grey = false) {
  const std::size_t count = lines.words().size() - 1;
  const bool is_grey = may_be_grey && count == 1;
  if (count < 3 && !is_grey) lines.fail(fmt::format("{} needs three numbers", lines.quoted()));
  Triple triple{};
  for (std::size_t i = 0; i < 3; ++i) {
    triple[i] = lines.number(is_grey ? 1 : i + 1, what);
    if (triple[i] < least || triple[i] > most) {
      lines.fail(
          fmt::format("{} must be from {:g} to {:g}, not {:g}", what, least, most, triple[i]));
    }
  }
  return triple;
}

/// Editors write NaN, in several spellings, for a face without area. Zeros stand for no normal.
Triple normal_on(const WordLines& lines) {
  for (const std::string_view word : lines.words()) {
    if (formats::lower_case(word).find("nan") != std::string::npos) return {};
  }
  return triple_on(lines, "a normal", -max_coordinate, max_coordinate);
}

class ObjReader {
 public:
  explicit ObjReader(std::string path) : path_(std::move(path)) {}

  Mesh read(std::string_view text) && {
    static const std::set<std::string> without_effect{
        "vt",    "vp",       "o",        "g",      "s",      "mg",         "lod",
        "bevel", "c_interp", "d_interp", "usemap", "maplib", "shadow_obj", "trace_obj"};
    static const std::set<std::string> without_area{
        "p",    "l",    "cstype", "deg",  "bmat", "step", "curv", "curv2", "surf",
        "parm", "trim", "hole",   "scrv", "sp",   "end",  "con",  "ctech", "stech"};
    for (WordLines lines(text, path_); lines.next();) {
      const std::string keyword = formats::lower_case(lines.words()[0]);
      if (keyword == "v") {
        mesh_.vertices.push_back(triple_on(lines, "a coordinate", -max_coordinate, max_coordinate));
      } else if (keyword == "vn") {
        mesh_.normals.push_back(normal_on(lines));
      } else if (keyword == "f") {
        add_face(lines);
      } else if (keyword == "usemtl") {
        material_ = number_of(name_on(lines));
      } else if (keyword == "mtllib") {
        read_libraries(lines);
      } else if (without_area.contains(keyword)) {
        warnings_.insert(path_ + ": its points, lines and free-form surfaces are not drawn");
      } else if (!without_effect.contains(keyword)) {
        lines.fail(fmt::format("{} is no statement of an OBJ file", lines.quoted()));
      }
      while (lines.words().back() == "\\" && lines.next()) {
      }
    }
    if (mesh_.triangles.empty()) throw Error(path_ + ": it has no faces");
    for (const auto& entry : numbers_) {
      if (defined_.contains(entry.first) || lacks_library_) continue;
      warnings_.insert(fmt::format("{}: no library has the material {}, so it is grey", path_,
                                   formats::quote(entry.first)));
    }
    mesh_.warnings.assign(warnings_.begin(), warnings_.end());
    return std::move(mesh_);
  }

 private:
  /// From 1 at the first, or from -1 at the latest.
  static std::int32_t index_in(const WordLines& lines, std::string_view text, std::size_t count,
                               std::string_view what) {
    const std::optional<Bits> bits = formats::try_number(text, Scalar::i64);
    const auto number = static_cast<std::int64_t>(bits.value_or(0));
    const auto known = static_cast<std::int64_t>(std::min<std::size_t>(count, INT32_MAX));
    if (number == 0 || number > known || number < -known) {
      lines.fail(fmt::format("{} is none of the {} {} so far, which count from 1",
                             formats::quote(text), count, what));
    }
    return static_cast<std::int32_t>(number > 0 ? number - 1 : known + number);
  }

  void add_face(WordLines& lines) {
    std::vector<std::int32_t> vertices;
    std::vector<std::int32_t> normals;
    for (std::size_t i = 1; i < lines.words().size(); ++i) {
      if (lines.words()[i] == "\\" && i + 1 == lines.words().size()) {
        if (!lines.next()) throw Error(path_ + ": the file ends inside a face");
        i = 0;
      }
      const std::string_view corner = lines.words()[i];
      vertices.push_back(
          index_in(lines, corner.substr(0, corner.find('/')), mesh_.vertices.size(), "vertices"));
      const bool has_normal = std::ranges::count(corner, '/') >= 2 && !corner.ends_with('/');
      normals.push_back(has_normal ? index_in(lines, corner.substr(corner.rfind('/') + 1),
                                              mesh_.normals.size(), "normals")
                                   : -1);
    }
    if (vertices.size() < 3 || vertices.size() > max_corners) {
      lines.fail(
          fmt::format("a face has from 3 to {} corners, not {}", max_corners, vertices.size()));
    }
    std::vector<Triple> polygon;
    polygon.reserve(vertices.size());
    for (const std::int32_t vertex : vertices) polygon.push_back(mesh_.vertices[vertex]);
    for (const auto [a, b, c] : triangulate(polygon)) {
      mesh_.triangles.push_back({{vertices[a], vertices[b], vertices[c]},
                                 {normals[a], normals[b], normals[c]},
                                 material_,
                                 faces_});
    }
    if (mesh_.triangles.size() > max_triangles) lines.fail("a mesh may have 2^28 triangles");
    ++faces_;
  }

  std::int32_t number_of(const std::string& name) {
    const auto [entry, is_new] = numbers_.emplace(name, mesh_.materials.size());
    if (is_new) mesh_.materials.emplace_back();
    return entry->second;
  }

  /// The line is one name, perhaps with spaces, or several.
  void read_libraries(const WordLines& lines) {
    const auto beside = [&](std::string name) {
      std::ranges::replace(name, '\\', '/');
      std::erase(name, '"');
      return (std::filesystem::path(path_).parent_path() / name).string();
    };
    std::error_code absent;
    std::vector<std::string> paths{beside(name_on(lines))};
    if (lines.words().size() > 2 && formats::lower_case(lines.words()[1]).ends_with(".mtl")) {
      paths.clear();
      for (std::size_t i = 1; i < lines.words().size(); ++i)
        paths.push_back(beside(std::string(lines.words()[i])));
    }
    for (const std::string& path : paths) {
      if (!std::filesystem::is_regular_file(path, absent)) {
        warnings_.insert(fmt::format("{}: there is no library {}, so its materials are grey", path_,
                                     formats::quote(path)));
        lacks_library_ = true;
      } else if (std::ranges::count(mesh_.libraries, path) == 0) {
        mesh_.libraries.push_back(path);
        read_library(path);
      }
    }
  }

  void read_library(const std::string& path) {
    const std::string text = formats::read_unpacked(path, max_library_bytes);
    WordLines lines(text, path);
    for (bool has_more = lines.next(); has_more;) {
      if (formats::lower_case(lines.words()[0]) != "newmtl") {
        lines.fail(fmt::format("{} comes before any `newmtl`", lines.quoted()));
      }
      const std::int32_t number = number_of(*defined_.insert(name_on(lines)).first);
      has_more = read_material(lines, path, mesh_.materials[number]);
    }
  }

  /// Gives whether another follows.
  bool read_material(WordLines& lines, const std::string& path, Material& material) {
    std::optional<Triple> specular;
    std::int64_t model = 2;
    bool has_more = false;
    material = {};
    while (!has_more && lines.next()) {
      const std::string keyword = formats::lower_case(lines.words()[0]);
      has_more = keyword == "newmtl";
      if (keyword == "kd") material.colour = triple_on(lines, "a colour", 0, 1, true);
      if (keyword == "ke") material.glow = triple_on(lines, "a glow", 0, 1e9, true);
      if (keyword == "ks") specular = triple_on(lines, "a colour", 0, max_coordinate, true);
      if (keyword == "ni")
        material.index = std::clamp(triple_on(lines, "an index", 0, 1e3, true)[0], 1.0, 10.0);
      if (keyword == "illum") model = lines.whole(1, "model of `illum`", 0, 255);
      if (keyword.starts_with("map_")) warnings_.insert(path + ": its textures are not drawn");
    }
    const double gleam = specular ? std::ranges::max(*specular) : 0;
    if (model == 6 || model == 7) {
      material.kind = Material::Kind::glass;
      material.colour = {1, 1, 1};
    } else if ((model == 3 || model == 5) && gleam > std::ranges::max(material.colour)) {
      material.kind = Material::Kind::mirror;
      for (std::size_t i = 0; i < 3; ++i) material.colour[i] = std::min(specular.value()[i], 1.0);
    }
    return has_more;
  }

  std::string path_;
  Mesh mesh_;
  std::map<std::string, std::int32_t> numbers_;
  std::set<std::string> defined_;
  std::set<std::string> warnings_;
  bool lacks_library_ = false;
  std::int32_t material_ = 0;
  std::int32_t faces_ = 0;
};

}  // namespace

Mesh parse_obj(std::string_view text, const std::string& path) {
  return ObjReader(path).read(text);
}

}  // namespace treadle::raytrace
