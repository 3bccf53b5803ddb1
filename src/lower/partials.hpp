// Accumulating by any associative function. The loop is cut into chunks, each of which joins its
// values in order into a partial result, and these are joined in order too. A flag tells which are
// still empty, so the function needs no identity.
#pragma once

#include "lower/tensor.hpp"

namespace treadle::lower {

/// Where one number is kept.
struct Cell {
  Id storage = Id::none;
  Ids at;
};

/// The numbers of one value.
struct Total {
  std::vector<Cell> cells;
  bool may_be_empty = false;  ///< the last cell is then a flag that is set once it has a value
};

struct Join {
  std::function<Ids(const Ids& earlier, const Ids& later)> apply;
  std::pair<const void*, bool> function;  ///< and whether its arguments are exchanged
  bool is_commutative = false;
};

/// Joins `later` into `total`, with plain loads and stores.
void join_into(ir::Builder& builder, const Total& total, const Ids& later, const Join& join);

/// Cutting a loop hides its indices behind divisions, so the race prover is given it uncut: with
/// one partial result that is promised not to race. That form is not for running.
enum class Chunks { uncut, cut };

/// A parallel loop under construction, and the totals from outside that it joins into.
class ChunkedLoop {
 public:
  /// To be made just before the loop's first node. It is nested if it stands in another.
  ChunkedLoop(ir::Builder& builder, bool is_nested);

  const Location& where() const { return where_; }
  bool has_totals() const { return !partials_.empty(); }
  bool is_outside(Id storage) const { return storage < chunk_; }
  /// Whether the iterations reach `total` by different subscripts.
  bool varies(const Total& total) const { return !varying_axes(total.cells[0]).empty(); }

  /// What the body joins into in place of `total`. The axes whose subscripts vary are added to
  /// `chosen_by`, so that every site has the same bins.
  Total partial_of(const Total& total, const Join& join, std::set<std::size_t>& chosen_by);
  /// Appends `loop`, which stands in no region yet, and the code that gathers its partial results.
  /// Throws a Diagnostic if the body has another use for one of the totals.
  void finish(Id loop, Chunks chunks);

 private:
  struct Partials {
    Total target;
    std::vector<std::size_t> bin_axes;  ///< of the target's storage, which the iterations choose by
    Join join;
    Location where;
    Ids arrays;   ///< by chunk and bin: one for each number, and the flags
    Ids running;  ///< without bins, the variables that hold a chunk's result until it ends
  };
  struct Split {
    Id chunks;
    Id length;    ///< of a chunk
    Id capacity;  ///< the extent of the arrays
  };

  // partials.cpp
  bool is_invariant(Id value) const;
  Id recomputed(Id invariant);
  std::vector<std::size_t> varying_axes(const Cell& cell) const;
  std::vector<std::size_t> common_axes(const Total& total) const;
  Partials* partials_for(const Total& total, const std::vector<std::size_t>& bin_axes,
                         const Join& join);
  [[noreturn]] void refuse(const Partials& partials, const Location& other,
                           std::string_view use) const;
  Ids bins_of(const Partials& partials) const;
  static Total slot(const Partials& partials, Id chunk, const Ids& bin);

  // chunks.cpp
  void place_uncut(Id loop);
  void store_running(const Partials& partials);
  Split split(Id count, bool is_interleaved);
  void cut(ir::Node& loop, const Ids& extents, const Split& split, bool is_interleaved);
  void join_slot(const Total& total, const Partials& partials, Id chunk, const Ids& bin);
  void merge_by_tree(const Partials& partials, Id chunks);
  void deliver(const Partials& partials, Id chunks);

  ir::Builder& b_;
  bool is_nested_;
  Location where_;
  Id chunk_;  ///< the index of the chunks, and the first node of the loop
  std::deque<Partials> partials_;
};

}  // namespace treadle::lower
