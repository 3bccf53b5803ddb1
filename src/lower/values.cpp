// Expressions that name, select or assemble values.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/buffer.hpp"
#include "base/leaves.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {

using ir::Op;

namespace {

Id is_inside(ir::Builder& b, const Ids& indices, const Ids& shape) {
  Id all = b.boolean(true);
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    all = b.both(all, b.apply(Op::in_range, {indices[axis], shape[axis]}));
  return all;
}

}  // namespace

Parts Lowering::view(const Term& term) {
  const Within within(*this, term.where);
  switch (term.kind) {
    case Kind::constant: return constant(term);
    case Kind::variable: return frame_->variables[term.number];
    case Kind::field: {
      const Parts record = view(term[0]);
      if (term[0].type.is_complex())
        return {part_of(record[0], builder_.constant(Scalar::i64, term.number))};
      auto first = record.begin();
      for (std::size_t i = 0; i < term.number; ++i)
        first += std::ssize(leaf_types(term[0].type.fields[i]));
      return {first, first + std::ssize(leaf_types(term.type))};
    }
    case Kind::index: return indexed(term);
    case Kind::transpose: {
      Parts parts = view(term[0]);
      const auto exchange = [](Ids ids) {
        std::swap(ids[0], ids[1]);
        return ids;
      };
      for (Tensor& leaf : parts) leaf = remapped(leaf, exchange(leaf.shape), exchange);
      return parts;
    }
    case Kind::reshape: return reshaped(term);
    case Kind::primitive:
    case Kind::complex:
    case Kind::mapped_call: return elementwise(term);
    case Kind::repack: return {repacked(term)};
    case Kind::foreign:
    case Kind::is_provided: return foreign(term);
    case Kind::call: return call(term);
    case Kind::captures: {
      Parts parts;
      for (const Term& variable : term.operands) {
        for (Tensor& leaf : view(variable)) parts.push_back(std::move(leaf));
      }
      return parts;
    }
    case Kind::record: {
      Parts parts;
      for (const Parts& field : values(term.operands))
        parts.insert(parts.end(), field.begin(), field.end());
      return parts;
    }
    case Kind::array: return array(term);
    case Kind::conditional: return conditional(term);
    case Kind::block: return block(term);
    case Kind::reduce: return reduction(term);
    case Kind::fold: return fold(term);
    case Kind::extent: return {scalar_tensor(Scalar::i64, view(term[0])[0].shape[term.number])};
    case Kind::device:
      if (term.op == ir::Op::host_threads) return host_threads(term);
      return {scalar_tensor(term.type.scalar, builder_.pure(term.op, term.type.scalar, {}))};
    case Kind::atomic:
    case Kind::exchange: return {scalar_tensor(term.type.scalar, atomic(term))};
    case Kind::zeros: {
      Parts parts = allocate(term.type, shapes(term.type, term[0]), "");
      // A vector is read whole when it is passed, and its zeros cost nothing.
      for (const Tensor& leaf : parts)
        function_[leaf.storage].is_undefined =
            term.is_unfilled && !is_vector(function_, leaf.shape);
      return parts;
    }
    case Kind::conform: {
      const std::vector<Ids> wanted = shapes(term.type, term[1]);
      Parts parts = view(term[0]);
      conform(parts, wanted, "this array", term[1]);
      return parts;
    }
    default: throw std::logic_error("a statement stands where a value is needed");
  }
}

Parts Lowering::value(const Term& term) {
  Parts parts = view(term);
  const Within within(*this, term.where);
  for (Tensor& leaf : parts) leaf = settled(builder_, leaf);
  return parts;
}

std::vector<Parts> Lowering::values(std::span<const Term> terms) {
  std::size_t safe_from = terms.size();
  while (safe_from > 1 && !check::may_assign(terms[safe_from - 1])) --safe_from;
  std::vector<Parts> results;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    results.push_back(value(terms[i]));
    for (Tensor& leaf : results.back()) {
      if (i + 1 < safe_from && leaf.may_change) leaf = kept(leaf);
    }
  }
  return results;
}

Parts Lowering::constant(const Term& term) {
  Parts parts;
  for (const Value& leaf : leaves_of(term.value)) {
    Ids shape;
    for (const std::int64_t extent : leaf.shape()) shape.push_back(builder_.i64(extent));
    const auto bits = [&](std::size_t i) { return read_element(leaf.scalar(), leaf.bytes(), i); };
    if (is_vector(function_, shape)) {
      Ids elements;
      for (std::size_t i = 0; i < leaf.count(); ++i)
        elements.push_back(builder_.constant(leaf.scalar(), bits(i)));
      parts.push_back(listed(builder_, leaf.scalar(), shape, std::move(elements)));
      continue;
    }
    Id& table = tables_[leaf.buffer().get()];
    if (table == Id::none) {
      table = function_.add({.op = Op::table,
                             .type = leaf.scalar(),
                             .operands = shape,
                             .number = function_.tables.size()});
      std::vector<Bits>& elements = function_.tables.emplace_back();
      for (std::size_t i = 0; i < leaf.count(); ++i) elements.push_back(bits(i));
    }
    parts.push_back(whole_of(function_, table, false));
  }
  return parts;
}

Parts Lowering::indexed(const Term& term) {
  Parts parts = view(term[0]);
  const Ids shape(parts[0].shape.begin(), parts[0].shape.begin() + std::ssize(term[0].type.shape));
  Ids offsets;
  Ids lengths;  // none where the axis is dropped
  for (std::size_t axis = 0; axis + 1 < term.operands.size(); ++axis) {
    const Term& subscript = term[axis + 1];
    Text text;
    Id fits;
    if (subscript.kind == Kind::slice) {
      const Id begin = subscript[0] ? scalar(subscript[0]) : builder_.i64(0);
      const Id last = subscript[1] ? scalar(subscript[1]) : shape[axis];
      const Id end = builder_.add(last, builder_.i64(subscript.is_inclusive ? 1 : 0));
      fits = builder_.both(
          builder_.less_equal(builder_.i64(0), begin),
          builder_.both(builder_.less_equal(begin, end), builder_.less_equal(end, shape[axis])));
      offsets.push_back(begin);
      // The term's type may hold an extent that is wanted and not yet checked, so it is no guide.
      const Id length = builder_.subtract(end, begin);
      lengths.push_back(function_.integer(length).value_or(0) < 0 ? builder_.i64(0) : length);
      add(text, "the slice ");
      add(text, begin);
      add(text, subscript.is_inclusive ? "..=" : "..");
      add(text, last);
    } else {
      const Id index = scalar(subscript);
      offsets.push_back(builder_.convert(Scalar::i64, index));
      lengths.push_back(Id::none);
      fits = builder_.apply(Op::in_range, {offsets.back(), shape[axis]});
      add(text, "the index ");
      add(text, index);
    }
    add(text, fmt::format(" is out of bounds for {}`{:.40}`, of shape ",
                          shape.size() > 1 ? fmt::format("axis {} of ", axis) : "",
                          term[0].where.text()));
    add(text, shape);
    require_in_bounds(fits, std::move(text));
  }
  const auto map = [this, offsets, lengths](const Ids& indices) {
    Ids inner = offsets;
    auto next = indices.begin();
    for (std::size_t axis = 0; axis < inner.size(); ++axis) {
      if (lengths[axis] != Id::none) inner[axis] = builder_.add(*next++, inner[axis]);
    }
    inner.insert(inner.end(), next, indices.end());
    return inner;
  };
  for (Tensor& leaf : parts) {
    Ids remaining = lengths;
    std::erase(remaining, Id::none);
    remaining.insert(remaining.end(), leaf.shape.begin() + std::ssize(lengths), leaf.shape.end());
    const bool is_front = leaf.is_whole_or_front() && offsets == Ids{builder_.i64(0)};
    const bool is_block =
        (leaf.is_whole() || leaf.is_block) && remaining.size() == leaf.shape.size();
    leaf = remapped(leaf, std::move(remaining), map);
    leaf.is_block = is_block;
    leaf.is_front = is_front;
  }
  return parts;
}

Parts Lowering::reshaped(const Term& term) {
  Parts parts = view(term[0]);
  const Ids from(parts[0].shape.begin(), parts[0].shape.begin() + std::ssize(term[0].type.shape));
  Ids to;
  for (std::size_t i = 1; i < term.operands.size(); ++i) to.push_back(scalar(term[i]));
  require_possible(to);
  require(builder_.equal(builder_.product(from), builder_.product(to)), "an array of shape ", from,
          " cannot take the shape ", to);
  const bool is_part = is_from_outside_the_loop(parts[0]) && !parts[0].is_whole();
  const bool is_writable = parts[0].is_view() && parts[0].may_change;
  const auto map = [this, from, to, is_part, is_writable](const Ids& indices) {
    Ids inner =
        builder_.delinearise(builder_.linearise(std::span(indices).first(to.size()), to), from);
    if (is_part) {
      // That it stays in the part takes products of sizes to show, so the race prover is told.
      assume(builder_.either(builder_.invert(is_inside(builder_, indices, to)),
                             is_inside(builder_, inner, from)));
    } else if (is_writable && parallel_depth_ > 0) {
      // The same goes for the divisors: an array that has an element has no empty axis.
      for (const Id extent : std::span(from).subspan(1)) {
        if (function_.integer(extent)) continue;
        assume(builder_.either(builder_.invert(is_inside(builder_, indices, to)),
                               builder_.less(builder_.i64(0), extent)));
      }
    }
    inner.insert(inner.end(), indices.begin() + std::ssize(to), indices.end());
    return inner;
  };
  for (Tensor& leaf : parts) {
    Ids shape = to;
    shape.insert(shape.end(), leaf.shape.begin() + std::ssize(from), leaf.shape.end());
    const bool is_front = leaf.is_whole_or_front();
    leaf = remapped(leaf, std::move(shape), map);
    leaf.is_front = is_front;
    leaf.is_reshaped = true;
  }
  return parts;
}

Parts Lowering::array(const Term& term) {
  const std::vector<Parts> rows = values(term.operands);
  Parts parts;
  for (std::size_t leaf = 0; leaf < rows[0].size(); ++leaf) {
    const Tensor& first = rows[0][leaf];
    Ids shape = first.shape;
    shape.insert(shape.begin(), builder_.i64(std::ssize(rows)));
    if (is_vector(function_, shape)) {
      Ids elements;
      for (const Parts& row : rows) {
        each_position(builder_, first.shape, [&](const Ids& indices) {
          elements.push_back(element(builder_, row[leaf], indices));
        });
      }
      parts.push_back(listed(builder_, first.type, shape, std::move(elements)));
      continue;
    }
    parts.push_back(allocate(first.type, shape, ""));
    for (std::int64_t i = 0; i < std::ssize(rows); ++i) {
      write(item_of(parts.back(), {builder_.i64(i)}), rows[i][leaf]);
    }
  }
  return parts;
}

Parts Lowering::conditional(const Term& term) {
  const std::vector<Ids> result_shapes = shapes(term.type, {});
  const auto arm = [&](const Term& chosen) {
    Parts parts = value(chosen);
    conform(parts, result_shapes, "this array", {});
    return parts;
  };
  const Id condition = scalar(term[0]);
  if (const auto known = function_.constant_bits(condition)) return arm(term[*known != 0 ? 1 : 2]);
  const Junction junction = open_junction(term.type, result_shapes, "");
  builder_.branch(
      condition, [&] { arrive(junction, arm(term[1])); }, [&] { arrive(junction, arm(term[2])); });
  return close_junction(junction);
}

}  // namespace treadle::lower
