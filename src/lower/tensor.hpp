// A scalar or an array while it is being lowered: a recipe for its elements.
#pragma once

#include <array>
#include <set>

#include "ir/builder.hpp"

namespace treadle::lower {

using ir::Id;
using ir::Ids;

/// An array of at most this many elements, and of constant shape, is a vector: its operations are
/// unrolled. A last axis of two, as complex numbers have, does not count.
inline constexpr std::int64_t max_vector_elements = 16;

/// The two parts of a complex number.
using Pair = std::array<Id, 2>;

/// Either a view of `storage`, or computed by `compute`. A scalar has no axes.
struct Tensor {
  Scalar type = Scalar::boolean;
  Ids shape;
  Id storage = Id::none;
  std::function<Ids(const Ids&)> locate;  ///< indices in the storage; empty for all of it, as it is
  std::function<Id(const Ids&)> compute;
  /// For computed complex numbers: both elements of the last axis, at the indices of the others.
  std::function<Pair(const Ids&)> compute_pair;
  std::set<Id> sources;      ///< the storage that `compute` reads
  int depth = 0;             ///< of the chain of operations in `compute`
  bool is_deferred = false;  ///< it is computed from a named value that got no memory
  bool may_change = false;   ///< a later statement could assign to what it reads
  bool is_reshaped = false;
  bool is_front = false;  ///< a view of the first elements of its storage, in their order
  bool is_block = false;  ///< a view of a range of each axis of its storage

  bool is_view() const { return storage != Id::none; }
  bool is_whole() const { return is_view() && !locate; }
  bool is_whole_or_front() const { return is_whole() || is_front; }
  bool reads(Id other) const { return storage == other || sources.contains(other); }
  Ids located(const Ids& indices) const { return locate ? locate(indices) : indices; }
};

/// The leaves of a value. An array of records has one for each field.
using Parts = std::vector<Tensor>;

Tensor scalar_tensor(Scalar type, Id value);
Tensor whole_of(const ir::Function& function, Id storage, bool may_change);
/// The array of `shape` with these elements. A run-time index chooses among them by selection.
Tensor listed(ir::Builder& builder, Scalar type, Ids shape, Ids elements);
/// The elements of `source` at `map` of the indices in `shape`.
Tensor remapped(const Tensor& source, Ids shape, const std::function<Ids(const Ids&)>& map);
/// What is left of `source` once its first axes are fixed at `indices`.
Tensor item_of(const Tensor& source, const Ids& indices);
/// The elements of `source` whose last index is `last`.
Tensor part_of(const Tensor& source, Id last);
/// Makes `result` complex numbers that `compute` gives. Its shape gains their axis.
void compute_in_pairs(ir::Builder& builder, Tensor& result,
                      const std::function<Pair(const Ids&)>& compute);
/// Notes that `result` is computed from `operand`.
void depend_on(Tensor& result, const Tensor& operand);

Ids appended(Ids indices, Id last);
Pair pair_at(ir::Builder& builder, const Tensor& tensor, const Ids& indices);
Id element(ir::Builder& builder, const Tensor& tensor, const Ids& indices = {});
bool is_vector(const ir::Function& function, const Ids& shape);
/// Calls `visit` for each position of a constant shape, in index order.
void each_position(ir::Builder& builder, const Ids& shape,
                   const std::function<void(const Ids&)>& visit);
/// Reads a scalar or a vector now. Larger arrays stay recipes.
Tensor settled(ir::Builder& builder, const Tensor& tensor);

/// Whether two values are the same pure operations on the same nodes.
bool same_expression(const ir::Function& function, Id a, Id b);
/// Whether two integers are equal as sums of the same terms.
bool same_sum(const ir::Function& function, Id a, Id b);

}  // namespace treadle::lower
