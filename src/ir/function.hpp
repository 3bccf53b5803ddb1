// The IR.
//
// A function is a tree of regions, each a list of nodes. A node computes at most one scalar, once
// each time its region runs, and is in scope from there to the end of that region. What changes
// lives in storage: a `variable` or an array, reached only by loads and stores that name it. There
// are no calls, records or pointers, so two accesses touch the same memory only if they name the
// same storage. Control is structured, and an `exit` leaves any block or loop around it.
//
// In the value stage arrays have several axes, start as zeros and are copied whole; this is what
// the interpreter runs and the race rules judge. In the memory stage each array is one run of
// elements, and copies, fills and lifetimes are settled.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "base/routine.hpp"
#include "base/source.hpp"
#include "ir/op.hpp"

namespace treadle::ir {

enum class Id : std::uint32_t { none = 0 };
using Ids = std::vector<Id>;
using Region = Ids;

/// What directives or a tuning have fixed about one loop.
struct Pins {
  bool serial = false;
  bool unroll = false;
  bool progress = false;
  bool lanes = false;
  bool unstaged = false;     ///< it keeps no tiles or tallies on chip
  bool keeps_order = false;  ///< of its ranges
  int team = 0;
  int rounds_at_once = 0;  ///< for the vendor's compiler to unroll
  Ids disjoint;            ///< storage that the author promises no two iterations share
};

struct Node {
  Op op = Op::constant;
  Scalar type = Scalar::boolean;  ///< of the result, or of the storage's elements
  Ids operands;
  Bits number = 0;
  Op combine = Op::add;
  bool is_vector = false;     ///< one value a SIMD lane
  bool is_fast = false;       ///< under `@fast`
  bool is_unchecked = false;  ///< a check that only the interpreter makes
  bool is_generated = false;  ///< an array expression's loop, or the row stride of a position
  bool is_extent = false;     ///< a parameter that is the extent of an array
  bool is_lossless = false;   ///< a conversion, sum, product or copy whose true value always fits
  bool is_undefined = false;  ///< an array that is written before it is read
  bool is_small = false;      ///< a kernel's parameter that the launch finds under `small_limit`
  bool is_private = false;    ///< an array of which each thread or lane has its own
  bool is_scratch = false;    ///< an array parameter that the runtime provides for one launch
  bool is_team_wide = false;  ///< an update that only the inner loop around it accumulates
  Pins pins;
  Region body;
  Region otherwise;
  Location where;
  std::string name;

  Effect effect() const { return info(op).effect; }
  bool is_loop() const { return op == Op::loop || op == Op::counted || op == Op::parallel; }
  bool is_array() const {
    return op == Op::array || op == Op::array_parameter || op == Op::table ||
           op == Op::on_chip_array || op == Op::on_chip_part;
  }
  bool is_atomic() const { return op == Op::atomic || op == Op::atomic_swap_if; }
  /// An atomic by which the first warp of a team adds up the values of all the teams before it.
  bool is_look_back() const { return op == Op::atomic && combine == Op::prefix; }
  bool is_access() const { return op >= Op::load && op <= Op::atomic_swap_if; }
  bool has_value() const {
    return effect() <= Effect::reads || op == Op::ticket || op == Op::prefix || is_atomic() ||
           op == Op::scatter_atomic || op == Op::has_failed || op == Op::poll ||
           op == Op::any_in_step || op == Op::count_in_step || op == Op::barrier_vote ||
           op == Op::shuffle || op == Op::is_provided || op == Op::host_threads || op == Op::leads;
  }
  Id target() const { return static_cast<Id>(number); }
  /// The indices of an access.
  std::span<const Id> subscripts() const {
    return std::span(operands).subspan(op == Op::load ? 1 : op == Op::atomic_swap_if ? 3 : 2);
  }
  /// The index nodes of a counted or parallel loop.
  std::span<const Id> indices() const {
    return std::span(body).first(op == Op::parallel ? number : op == Op::counted ? 1 : 0);
  }
  /// The body without them.
  std::span<const Id> statements() const { return std::span(body).subspan(indices().size()); }
};

/// A `@profile` region, or a call into another file, that nodes have come from. Only the profiler
/// reads these, so a region cannot change the code.
struct Origin {
  Location where;  ///< whose own origin is the one around this
  std::string name;
  bool is_region = false;
};

/// A fact about each node, kept outside the function.
template <class T>
class SideTable {
 public:
  T& operator[](Id id) {
    const auto place = static_cast<std::size_t>(id);
    if (place >= facts_.size()) facts_.resize(place + 1);
    return facts_[place];
  }

 private:
  std::deque<T> facts_;
};

class Function {
 public:
  enum class Stage { values, memory };

  /// References to nodes stay valid as others are added.
  Node& operator[](Id id) { return nodes_[static_cast<std::size_t>(id)]; }
  const Node& operator[](Id id) const { return nodes_[static_cast<std::size_t>(id)]; }
  std::size_t size() const { return nodes_.size(); }

  /// Adds a node that stands in no region yet.
  Id add(Node node);
  Id constant(Scalar type, Bits bits);
  std::optional<Bits> constant_bits(Id id) const;
  /// The value of an integer constant, if an i64 holds it.
  std::optional<std::int64_t> integer(Id id) const;
  /// The element count of an array whose extents are all constant.
  std::optional<std::int64_t> constant_count(Id array) const;
  bool has_vector_operand(const Node& node) const;
  Bits add_message(Message message);

  std::string name;
  Stage stage = Stage::values;
  Region body;
  std::vector<Message> messages;
  std::vector<std::vector<Bits>> tables;
  std::vector<Routine> routines;
  std::vector<Origin> origins{1};  ///< the function itself is number 1

 private:
  std::deque<Node> nodes_{1};
  std::map<std::pair<Scalar, Bits>, Id> constants_;
};

}  // namespace treadle::ir
