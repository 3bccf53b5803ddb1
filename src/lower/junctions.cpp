// Values that come by several paths: the result of an `if`, or of a function that returns early.
#include <algorithm>

#include "lower/lowering.hpp"

namespace treadle::lower {

using ir::Op;

Lowering::Junction Lowering::open_junction(const Type& type, std::vector<Ids> shapes,
                                           const std::string& name) {
  Junction junction{name, shapes};
  for (Ids& shape : shapes) {
    Ids& extents = junction.extents.emplace_back();
    if (std::count(shape.begin(), shape.end(), Id::none) == 0) continue;
    if (parallel_depth_ > 0) {
      throw Diagnostic(
          "bad-size", builder_.where,
          "inside a `parallel`, the size of this value cannot depend on the path taken",
          "name its sizes in the type, or find the length first and slice once");
    }
    for (Id& extent : shape) {
      extents.push_back(extent == Id::none ? builder_.variable(builder_.i64(0), name + ".size")
                                           : Id::none);
      extent = builder_.i64(0);
    }
  }
  junction.places = allocate(type, shapes, name);
  junction.first_inside = static_cast<Id>(function_.size());
  return junction;
}

/// A path hands over the memory of an array that it made, and so may give it any size.
void Lowering::arrive(const Junction& junction, Parts parts) {
  std::map<Id, Id> handed_over;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Tensor& leaf = parts[i];
    const Ids& extents = junction.extents[i];
    const bool is_own =
        parallel_depth_ == 0 && leaf.is_whole() && function_[leaf.storage].op == Op::array &&
        leaf.storage >= junction.first_inside && !handed_over.contains(leaf.storage);
    if (extents.empty() && !is_own) {
      write(junction.places[i], leaf);
      continue;
    }
    if (!is_own) leaf = stored(leaf, junction.name);
    handed_over[leaf.storage] = junction.places[i].storage;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      if (extents[axis] != Id::none) builder_.store(extents[axis], leaf.shape[axis]);
    }
  }
  for (const auto& [array, place] : handed_over)
    builder_.append({.op = Op::swap, .operands = {place, array}});
}

Parts Lowering::close_junction(const Junction& junction) {
  Parts parts = junction.places;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (junction.extents[i].empty()) continue;
    Ids shape = junction.shapes[i];
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == Id::none) shape[axis] = builder_.load(junction.extents[i][axis]);
    }
    require_possible(shape);
    const Id holder = parts[i].storage;
    parts[i] = allocate(parts[i].type, shape, function_[holder].name);
    builder_.append({.op = Op::swap, .operands = {parts[i].storage, holder}});
  }
  for (Tensor& leaf : parts) leaf = settled(builder_, leaf);
  return parts;
}

}  // namespace treadle::lower
