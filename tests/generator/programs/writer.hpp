// The state of the generator, shared by the files that implement it.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <set>

#include "generator/programs/draft.hpp"
#include "generator/programs/generate.hpp"
#include "treadle/scalar.hpp"

namespace treadle::generator {

using Text = std::string;
/// Each is a number, a name, `n + 2` or `2 * n + 1`. Only `n`, `m`, `length` and the names
/// that start with `found` can be zero.
using Extents = std::vector<Text>;

/// A variable, a field, or the part of an array that an iteration owns.
struct Place {
  Text text;
  Scalar type;
  Extents extents;
  bool is_writable = false;
  Text accumulator;  ///< if set, the only use that the place allows; sharing.cpp has them all

  bool is_readable() const { return accumulator.empty(); }
  bool is_complex_part() const { return text.starts_with('z'); }
};

/// A loop variable that lies in `0..extent`.
struct Counter {
  Text name;
  Text extent;
  Text tile;  ///< if set, the name of how many elements from there on the iteration takes
};

/// What a parallel loop does with the variables from outside it.
struct Sharing {
  Text before;
  Text directives;
  Text after;
  std::map<Text, Text> accumulators;  ///< of the variables that are declared for this loop
  std::vector<Place> outputs;
  std::vector<Place> prefixes;
  std::vector<Place> singles;  ///< scalars that one iteration writes
};

struct Helper {
  enum class Kind { plain, with_inout, with_array, with_struct, with_loops };

  Text name;
  Kind kind;
  Scalar result;
  std::vector<Scalar> parameters;  ///< the kind says how the first is passed
};

/// What the statement being written may use.
struct Scope {
  std::vector<Place> places;
  std::vector<Text> structs;  ///< whose fields are all among the places, and writable
  std::vector<Counter> counters;
  std::optional<Scalar> result;  ///< inside a helper
  Extents team;                  ///< what most parallel loops here run over
  std::vector<Place> members;    ///< arrays of that shape whose elements no iterations share
  std::size_t first_local = 0;   ///< the first of the places from inside a parallel loop
  bool may_fork = true;
  bool may_break = false;
  bool may_continue = false;
  int parallel_depth = 0;
  int depth = 0;
  double runs = 1;  ///< an estimate of how often the statement runs
};

Text name(Scalar type);
Text joined(const std::vector<Text>& parts);
Text spelling(Scalar type, const Extents& extents);
/// The extent that loops run over to index an axis of `extent`.
Text base_of(const Text& extent);
double typical_count(const Extents& extents);
/// The variable that a place is part of.
Text root_of(const Place& place);
Text complex_name(Scalar part);
/// Loops on the host over every element of `array`; in `action`, $0 is the element and $1 its
/// indices.
Text each_element(const Place& array, const Text& action);
/// The source of a function that `Writer::defined` knows.
const Text& definition_of(const Text& function);

class Writer {
 public:
  Writer(std::uint64_t seed, int size) : random_(seed), size_(size) {}

  Sample sample();

 private:
  /// Keeps the interpreter's time for one call well under a second.
  static constexpr double max_runs = 20000;

  /// Restores the scope at the end of a block.
  class Nested {
   public:
    explicit Nested(Scope& scope) : scope_(scope), outer_(scope) { ++scope.depth; }
    Nested(const Nested&) = delete;
    ~Nested() { scope_ = std::move(outer_); }

   private:
    Scope& scope_;
    Scope outer_;
  };
  using Filter = std::function<bool(const Place&)>;
  /// Writes statements in the scope that it is called in.
  using Body = std::function<Text()>;

  // choices.cpp
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool percent(int chance) { return below(100) < chance; }
  template <class T>
  T one_of(const std::vector<T>& options) {
    return options[below(options.size())];
  }
  Text word(const std::vector<Text>& options) { return one_of(options); }
  Text number(int least, int most) { return std::to_string(least + below(most - least + 1)); }
  Text fresh(const Text& stem) { return stem + std::to_string(++names_); }
  Scalar any_type();
  Scalar integer_type();
  Text any_extent();
  /// A place that passes the filter, more often a recent one.
  std::optional<Place> place(const Filter& filter);
  bool can_afford(const Extents& extents) const;
  /// Whether to leave out the guard that keeps an operation from failing.
  bool dares() { return may_fail_ && percent(4); }
  /// Starts a helper or a kernel, which takes the shortest way out once its values are spent.
  void allow_values(int count) { values_left_ = count * size_; }
  bool is_spent() const { return values_left_ <= 0; }

  // expressions.cpp
  /// A scalar, or an array that broadcasts to `extents`.
  Text value(Scalar type, int depth = 2, const Extents& extents = {});
  Text condition() { return value(Scalar::boolean, 1 + below(2)); }
  Text literal(Scalar type);
  Text leaf(Scalar type, int depth, const Extents& extents);
  Text integer_operation(Scalar type, int depth, const Extents& extents);
  Text float_operation(Scalar type, int depth, const Extents& extents);
  Text logical_operation(int depth, const Extents& extents);
  Text division(Scalar type, int depth, const Extents& extents);
  std::optional<Text> pure_call(Scalar type, int depth, const Extents& extents);
  Text call(const Helper& helper, const Text& first, int depth, const Extents& extents = {});
  /// An i64 in `0..limit`.
  Text small(const Text& limit, int depth = 1);

  // words.cpp
  std::optional<Text> packed_operation(Scalar type, int depth, const Extents& extents);
  Text wide_operation(Scalar type, int depth, const Extents& extents);

  // complex.cpp
  std::optional<Place> complex_variable(const Filter& filter);
  Text complex_value(Scalar part, int depth, const Extents& extents = {});
  Text part_of_complex(Scalar type, int depth, const Extents& extents);
  void declare_complex(const Place& whole);
  Text complex_statement();
  Text complex_kernel();

  // functions.cpp
  /// Adds a function of the generator's own library to the program, and gives its name.
  Text defined(const Text& function);
  Text lambda(Scalar parameter, Scalar result, int depth);
  Text call_with_lambda(Scalar type, int depth);
  Text named_lambda();
  Text joining_function(Scalar type);
  std::optional<Text> found_array();
  std::optional<Text> foreign_call();

  // arrays.cpp
  bool has_elements(const Text& extent) const;
  bool can_index(const Place& place) const;
  Text index(const Text& extent, int depth);
  Text element(const Place& place, int depth);
  /// A view of `place` with exactly these extents.
  std::optional<Text> view(const Place& place, const Extents& extents);
  std::optional<Text> array_leaf(Scalar type, const Extents& extents);
  std::optional<Text> reduction(Scalar type, int depth);
  std::optional<Text> array_statement();
  std::optional<Text> exchange();

  // statements.cpp
  Text statements(int count);
  Text block(int count);
  std::optional<Text> statement();
  Text scalar_declaration(bool is_writable);
  Text array_declaration();
  Text struct_declaration();
  void declare_struct(const Text& variable);
  Text assignment(const Text& target, Scalar type, const Extents& extents = {});
  std::optional<Text> effectful_call();
  std::optional<Text> jump();
  std::optional<Text> message();
  /// A value that depends on several of the places from number `first` on.
  Text digest(Scalar type, std::size_t first);

  // loops.cpp
  Text ranges(const Extents& extents);
  Text tiles(const Extents& extents);
  Text for_loop(const Body& body);
  Text while_loop(const Body& body);
  Body some_statements(int count) {
    return [this, count] { return statements(count); };
  }
  std::optional<Text> parallel_loop();
  Text parallel_over(const Extents& extents, const Text& target, const Body& body,
                     bool is_tiled = false);
  Text parallel_body();
  Text schedule_directive();

  // sharing.cpp
  void declare_shared(Sharing& sharing);
  std::optional<Place> owned_part(const Place& whole, const std::vector<Counter>& counters);
  std::optional<Place> promised_part(const Place& whole, const Counter& counter, Sharing& sharing);
  Text any_accumulator(const Place& place);
  void share_out(const Text& target, const std::vector<Counter>& counters, Sharing& sharing);
  Text accumulation(const Place& target, const Text& addend);
  Text prefix_sums(const std::vector<Place>& targets);
  Text write_outputs(const Sharing& sharing, const std::vector<Counter>& counters);

  // teams.cpp
  Extents team_extents();
  Text team_kernel();
  Text team_body(const Extents& extents, const Text& last_target = "");
  Text team_array();
  Text phases(int count);
  std::optional<Text> phase();
  std::optional<Text> member_loop(const Text& target);
  std::optional<Text> call_with_loops();

  // stencils.cpp
  Text stencil_kernel();
  std::optional<Text> neighbourhood();

  // kernels.cpp
  Text input_array(const Extents& extents);
  Text output_array(Scalar type, const Extents& extents);
  Text rounds();
  Text hand_over();
  Text transposing_kernel();
  Text kernel();

  // generate.cpp
  Text constants();
  Text helper();
  Text main_function();

  std::mt19937_64 random_;
  int size_;
  int values_left_ = 0;
  Scope scope_;
  std::vector<Scalar> favourites_;
  std::vector<Place> fields_;  ///< of the program's one struct
  std::vector<Place> constants_;
  std::vector<Helper> helpers_;
  std::set<Text> library_;
  std::map<Text, Text> tile_limits_;  ///< the most that each tile's size can be
  bool has_prefix_ = false;
  bool may_fail_ = false;
  int kernels_left_ = 0;
  int names_ = 0;
};

}  // namespace treadle::generator
