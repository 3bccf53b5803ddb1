// The iterations of a kernel's loop, numbered row-major by one position.
#pragma once

#include "ir/traverse.hpp"
#include "passes/kernel.hpp"

namespace treadle::passes {

class Space {
 public:
  /// `builder` stands before the loop, and is given the parameters that bound the positions.
  Space(ir::Builder& builder, ir::Id loop, Variant variant);

  /// How far along each range `position` is.
  ir::Ids offsets_at(ir::Builder& builder, ir::Id position) const;
  /// The value of the index of range `axis` at `offset`.
  ir::Id index_at(ir::Builder& builder, std::size_t axis, ir::Id offset) const;
  /// The values of the loop's indices at `position`.
  ir::Substitution indices_at(ir::Builder& builder, ir::Id position) const;

  Scalar type;  ///< of positions, offsets and extents
  ir::Id begin;
  ir::Id end;
  ir::Ids indices;
  ir::Ids firsts;
  ir::Ids extents;
};

struct Surroundings {
  ir::Region before;
  ir::Region after;
};
/// Empties the function's body, and gives what stood around the loop.
Surroundings take_apart(Kernel& kernel);

}  // namespace treadle::passes
