// Giving values storage, and assigning to it.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/buffer.hpp"
#include "base/leaves.hpp"
#include "ir/traverse.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

void add_leaf_names(const Type& type, const std::string& name, std::vector<std::string>& names) {
  if (type.kind != Type::Kind::record) names.push_back(name);
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const std::string field = type.field_names.empty() ? std::to_string(i) : type.field_names[i];
    add_leaf_names(type.fields[i], name.empty() ? field : name + "." + field, names);
  }
}

}  // namespace

std::vector<std::string> leaf_names(const Type& type, const std::string& name) {
  std::vector<std::string> names;
  add_leaf_names(type, name, names);
  return names;
}

std::vector<Ids> Lowering::shapes(const Type& type, const Term& sizes) {
  const bool has_sizes = !sizes.operands.empty();
  Ids own;
  for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
    own.push_back(has_sizes && sizes[axis] && sizes[axis].kind != Kind::new_size
                      ? scalar(sizes[axis])
                  : type.shape[axis] != any_size ? builder_.i64(type.shape[axis])
                                                 : Id::none);
  }
  if (type.is_complex()) own.push_back(builder_.i64(2));
  if (type.kind != Type::Kind::record) return {own};
  std::vector<Ids> leaves;
  static const Term absent;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    for (Ids& shape : shapes(type.fields[i], has_sizes && !type.is_array() ? sizes[i] : absent)) {
      shape.insert(shape.begin(), own.begin(), own.end());
      leaves.push_back(std::move(shape));
    }
  }
  return leaves;
}

void Lowering::conform(Parts& parts, const std::vector<Ids>& shapes, std::string_view title,
                       const Term& sizes) {
  for (std::size_t leaf = 0; leaf < parts.size(); ++leaf) {
    Ids& shape = parts[leaf].shape;
    Ids wanted = shapes[leaf];
    Id agrees = builder_.boolean(true);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (wanted[axis] == Id::none) wanted[axis] = shape[axis];
      if (!same_sum(function_, shape[axis], wanted[axis])) {
        agrees = builder_.both(agrees, builder_.equal(shape[axis], wanted[axis]));
      }
    }
    require(agrees, title, " has the shape ", shape, ", but ",
            sizes ? fmt::format("`{:.40}`", sizes.where.text()) : "its place", " needs ", wanted);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (!function_.integer(shape[axis])) shape[axis] = wanted[axis];
    }
  }
}

void Lowering::require_possible(const Ids& shape) {
  Id fits = builder_.boolean(true);
  Id count = builder_.number(Scalar::f32, 1);
  for (const Id extent : shape) {
    fits =
        builder_.both(fits, builder_.apply(Op::in_range, {extent, builder_.i64(max_elements + 1)}));
    if (shape.size() > 1) count = builder_.multiply(count, builder_.convert(Scalar::f32, extent));
  }
  require(
      builder_.both(fits, builder_.less_equal(count, builder_.number(Scalar::f32, max_elements))),
      "an array cannot have the shape ", shape);
}

Tensor Lowering::allocate(Scalar type, const Ids& shape, const std::string& name) {
  const Id storage =
      shape.empty()
          ? builder_.variable(builder_.constant(type, 0), name)
          : builder_.append({.op = Op::array, .type = type, .operands = shape, .name = name});
  storage_depth_[storage] = parallel_depth_;
  return whole_of(function_, storage, false);
}

Parts Lowering::allocate(const Type& type, const std::vector<Ids>& shapes,
                         const std::string& name) {
  const std::vector<Type> leaves = leaf_types(type);
  const std::vector<std::string> names = leaf_names(type, name);
  Parts parts;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (i == 0 || shapes[i] != shapes[i - 1]) require_possible(shapes[i]);
    parts.push_back(allocate(leaves[i].scalar, shapes[i], names[i]));
  }
  return parts;
}

Tensor Lowering::stored(const Tensor& tensor, const std::string& name) {
  if (tensor.shape.empty()) {
    const Id storage = builder_.variable(element(builder_, tensor), name);
    storage_depth_[storage] = parallel_depth_;
    return whole_of(function_, storage, false);
  }
  Tensor copy = allocate(tensor.type, tensor.shape, name);
  write(copy, tensor);
  return copy;
}

Tensor Lowering::kept(const Tensor& tensor, const std::string& name) {
  if (is_vector(function_, tensor.shape)) return settled(builder_, tensor);
  return tensor.is_view() && !tensor.may_change ? tensor : stored(tensor, name);
}

bool Lowering::is_from_outside_the_loop(const Tensor& tensor) const {
  return tensor.is_view() && !tensor.shape.empty() && !open_loops_.empty() &&
         open_loops_.back()->is_outside(tensor.storage);
}

void Lowering::write(const Tensor& place, const Tensor& source) {
  if (parallel_depth_ == 0 && place.is_whole() && source.is_whole_or_front() &&
      !is_vector(function_, place.shape) && function_[source.storage].op != Op::table) {
    if (place.storage == source.storage) return;
    builder_.append({.op = Op::copy,
                     .operands = {place.storage, source.storage},
                     .is_lossless = source.is_whole()});
    return;
  }
  Tensor values = source;
  values.shape = place.shape;
  each_value(values, [&](const Ids& indices, Id value) {
    builder_.store(place.storage, value, place.located(indices));
  });
}

/// Whether writing `places` could change an element of `source` before it is read.
bool Lowering::overlaps(const Tensor& source, const Parts& places, std::size_t own) {
  const auto is_source = [&](const Tensor& place) { return source.reads(place.storage); };
  if (!source.may_change || std::none_of(places.begin(), places.end(), is_source)) return false;
  ir::Region trial;
  std::array<Ids, 2> written;  // by one iteration
  builder_.inside(trial, [&] {
    each_value(source, [&](const Ids& indices, Id) {
      const Ids at = places[own].located(indices);
      written = {source.compute_pair ? written[1] : at, at};
    });
  });
  return ir::contains(function_, trial, [&](const ir::Node& node) {
    for (std::size_t i = 0; node.op == Op::load && i < places.size(); ++i) {
      if (node.operands[0] != places[i].storage) continue;
      const auto same = [&](Id a, Id b) { return same_expression(function_, a, b); };
      const auto is_read = [&](const Ids& at) {
        return std::equal(at.begin(), at.end(), node.subscripts().begin(), same);
      };
      if (i != own || std::none_of(written.begin(), written.end(), is_read)) return true;
    }
    return false;
  });
}

/// The place and the value of an assignment, the value finished first and of the place's shape.
std::pair<Parts, Parts> Lowering::sides(const Term& term) {
  Parts sources = value(term[1]);
  if (check::may_assign(term[0])) {
    for (Tensor& source : sources) source = kept(source);
  }
  Parts places = view(term[0]);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::size_t element_axes = places[i].shape.size() - term[0].type.shape.size();
    const Tensor source = fitted(sources[i], places[i].shape, element_axes);
    sources[i] = overlaps(source, places, i)
                     ? fitted(kept(sources[i]), places[i].shape, element_axes)
                     : source;
  }
  return {std::move(places), std::move(sources)};
}

/// `region` computes `sources`, which then replace all of `place`. If the last thing that it does
/// with the old value is to copy it, as `x = f(x)` may, it can take it.
void Lowering::move_last_copy(const ir::Region& region, const Tensor& place, const Parts& sources) {
  const auto reads_it = [&](const Tensor& source) { return source.reads(place.storage); };
  if (!place.is_whole() || std::any_of(sources.begin(), sources.end(), reads_it)) return;
  const auto may_need_it = [&](const ir::Node& node) {
    return (node.op == Op::exit && node.target() < region.front()) ||
           std::count(node.operands.begin(), node.operands.end(), place.storage) > 0;
  };
  const auto last = std::find_if(region.rbegin(), region.rend(),
                                 [&](Id id) { return ir::contains(function_, {id}, may_need_it); });
  if (last == region.rend()) return;
  ir::Node& node = function_[*last];
  if (node.op == Op::copy && node.is_lossless && node.operands[1] == place.storage)
    node.op = Op::swap;
}

void Lowering::assign(const Term& term) {
  ir::Region region;
  Parts places;
  Parts sources;
  builder_.inside(region, [&] { std::tie(places, sources) = sides(term); });
  for (const Id id : region) builder_.place(id);
  for (const Tensor& place : places) move_last_copy(region, place, sources);
  for (std::size_t i = 0; i < places.size(); ++i) write(places[i], sources[i]);
}

void Lowering::update(const Term& term) {
  const auto [places, sources] = sides(term);
  const Tensor& place = places[0];
  Tensor source = sources[0];
  source.shape = place.shape;
  const bool may_accumulate = (term.op == Op::subtract || check::commutes(term.op)) &&
                              storage_depth_[place.storage] < parallel_depth_;
  each_value(source, [&](const Ids& indices, Id value) {
    const Ids at = place.located(indices);
    if (!may_accumulate) {
      builder_.store(place.storage,
                     operate(term.op, place.type, {builder_.load(place.storage, at), value}), at);
    } else if (term.op == Op::subtract) {
      builder_.update(Op::add, place.storage, builder_.apply(Op::negate, {value}), at);
    } else {
      builder_.update(term.op, place.storage, value, at);
    }
  });
}

void Lowering::swap(const Term& term) {
  const Parts firsts = view(term[0]);
  const Parts seconds = view(term[1]);
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const Tensor& a = firsts[i];
    const Tensor& b = seconds[i];
    for (std::size_t axis = 0; axis < a.shape.size(); ++axis) {
      if (same_sum(function_, a.shape[axis], b.shape[axis])) continue;
      require(builder_.equal(a.shape[axis], b.shape[axis]), "arrays of shapes ", a.shape, " and ",
              b.shape, " cannot be swapped");
    }
    if (parallel_depth_ == 0 && a.is_whole() && b.is_whole() && !is_vector(function_, a.shape)) {
      if (a.storage != b.storage)
        builder_.append({.op = Op::swap, .operands = {a.storage, b.storage}});
    } else if (a.storage == b.storage) {
      const Tensor old_a = kept(a);
      const Tensor old_b = kept(b);
      write(a, old_b);
      write(b, old_a);
    } else {
      each_element(a.shape, [&](const Ids& indices) {
        const Id old_a = element(builder_, a, indices);
        builder_.store(a.storage, element(builder_, b, indices), a.located(indices));
        builder_.store(b.storage, old_a, b.located(indices));
      });
    }
  }
}

}  // namespace treadle::lower
