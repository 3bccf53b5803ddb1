// The iterations of a kernel's loop, numbered row-major by one position.
#pragma once

#include "ir/traverse.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

class Space {
 public:
  /// `builder` stands before the loop, and is given the parameters that bound the positions.
  Space(ir::Builder& builder, ir::Id loop, Variant variant);

  /// All the iterations of a team's inner loop.
  static Space of_inner(ir::Builder& builder, ir::Id loop);

  /// How far along each range `position` is, if only the first `ranges` are numbered.
  ir::Ids offsets_at(ir::Builder& builder, ir::Id position, std::size_t ranges = SIZE_MAX) const;
  /// The value of the index of range `axis` at `offset`.
  ir::Id index_at(ir::Builder& builder, std::size_t axis, ir::Id offset) const;
  /// The values of the loop's indices at `position`.
  ir::Substitution indices_at(ir::Builder& builder, ir::Id position) const;
  ir::Substitution indices_at(ir::Builder& builder, const ir::Ids& offsets) const;

  Scalar type;  ///< of positions, offsets and extents
  ir::Id begin;
  ir::Id end;
  ir::Ids indices;
  ir::Ids firsts;
  ir::Ids extents;

 private:
  Space() = default;
};

/// Visits every `spacing`th position in tiles of `depth`, which start at `first` and are `step`
/// apart. A whole tile is straight code, so its loads are in flight together. Once a tile is cut
/// short by `end`, there must be no other.
void each_in_tiles(ir::Builder& builder, ir::Id first, ir::Id end, ir::Id step,
                   std::int64_t spacing, int depth,
                   const std::function<void(ir::Id position)>& visit);

struct Surroundings {
  ir::Region before;
  ir::Region after;
};
/// Empties the function's body, and gives what stood around the loop.
Surroundings take_apart(Kernel& kernel);

}  // namespace treadle::passes
