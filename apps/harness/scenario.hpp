// A scenario: a JSON object, perhaps with comments, whose fields are asked for by name and checked.
//
//   Scenario scenario = Scenario::read(path);
//   const double step = scenario["step"].number(positive);
//   for (const Field& wall : scenario["walls"].items()) walls.push_back(wall["normal"].triple());
//   scenario.refuse_unknown();
//
// Each Error names the file and the place, as in `bed.json, at walls[2].normal: ...`.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::harness {

/// The numbers that a field may hold.
struct Range {
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::max();
  bool excludes_low = false;
};

inline constexpr Range positive{.low = 0, .excludes_low = true};
inline constexpr Range not_negative{.low = 0};
inline constexpr Range fraction{.low = 0, .high = 1};

struct ScenarioNode;

/// A place in a Scenario, which must outlive it. It may be absent: then a reader whose name ends in
/// `_or` gives its first argument, and the others fail.
class Field {
 public:
  Field operator[](std::string_view name) const;
  /// The elements of a list, and none if it is absent.
  std::vector<Field> items() const;

  bool is_given() const { return node_ != nullptr; }
  bool is_number() const;
  bool is_text() const;
  bool is_list() const;

  double number(Range range = {}) const;
  double number_or(double usual, Range range = {}) const;
  /// Read exactly, and also from a spelling such as `1e6`.
  std::int64_t whole(std::int64_t least, std::int64_t most) const;
  std::int64_t whole_or(std::int64_t usual, std::int64_t least, std::int64_t most) const;
  std::string text() const;
  std::string text_or(std::string usual) const;
  /// The index of the text among `names`, which are in lower case. The text may be in either.
  std::size_t choice(const std::vector<std::string_view>& names) const;
  std::size_t choice_or(std::size_t usual, const std::vector<std::string_view>& names) const;
  /// A list of exactly `count` numbers.
  std::vector<double> numbers(std::size_t count, Range range = {}) const;
  std::array<double, 3> triple(Range range = {}) const;
  std::array<double, 3> triple_or(std::array<double, 3> usual, Range range = {}) const;
  /// The path of a file, which the text gives from the scenario's folder.
  std::string file() const;

  /// Throws an Error that has this place.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  friend class Scenario;

  [[noreturn]] void expected(std::string_view what) const;
  void refuse_unknown() const;

  const std::string* origin_ = nullptr;
  const ScenarioNode* node_ = nullptr;
  const ScenarioNode* parent_ = nullptr;
  std::string place_;
};

/// Any scenario may have a `description`, and a `version`, which is 1.
class Scenario {
 public:
  /// The file may hold up to 64 MiB.
  static Scenario read(const std::string& path);
  /// `origin` names the text in messages.
  Scenario(std::string_view text, std::string origin);

  Field root() const;
  Field operator[](std::string_view name) const { return root()[name]; }
  /// Call last. Throws if the text has a field that nobody has asked for.
  void refuse_unknown() const { root().refuse_unknown(); }

 private:
  std::shared_ptr<const std::string> origin_;
  std::shared_ptr<const ScenarioNode> root_;
};

}  // namespace treadle::harness
