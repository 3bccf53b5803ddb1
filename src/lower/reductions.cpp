// Reductions of array expressions, and accumulation by a function.
#include <algorithm>

#include "base/leaves.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

/// The numbers of a value of constant size, leaf by leaf.
Ids numbers_of(ir::Builder& builder, const Parts& parts) {
  Ids numbers;
  for (const Tensor& leaf : parts) {
    const Tensor ready = settled(builder, leaf);
    each_position(builder, ready.shape,
                  [&](const Ids& indices) { numbers.push_back(element(builder, ready, indices)); });
  }
  return numbers;
}

Parts parts_of(ir::Builder& builder, const Type& type, const Ids& numbers) {
  Parts parts;
  auto next = numbers.begin();
  for (const Type& leaf : leaf_types(type)) {
    Ids shape;
    for (const std::int64_t extent : leaf.shape) shape.push_back(builder.i64(extent));
    const auto end = next + *builder.function.integer(builder.product(shape));
    parts.push_back(listed(builder, leaf.scalar, shape, {next, end}));
    next = end;
  }
  return parts;
}

Parts items_of(const Parts& parts, const Ids& indices) {
  Parts items;
  for (const Tensor& leaf : parts) items.push_back(item_of(leaf, indices));
  return items;
}

}  // namespace

Parts Lowering::reduction(const Term& term) {
  const bool has_first = term.operands.size() > 1;
  const std::vector<Parts> operands =
      has_first ? values(term.operands) : std::vector<Parts>{view(term[0])};
  const Tensor& source = operands[0][0];
  const bool is_complex = term.type.is_complex();
  const Ids shape(source.shape.begin(), source.shape.end() - (is_complex ? 1 : 0));
  const bool is_extreme = term.op == Op::min || term.op == Op::max;
  if (is_extreme && !has_first) {
    require(builder_.not_equal(builder_.product(shape), builder_.i64(0)), "an empty array has no ",
            term.op == Op::min ? "minimum" : "maximum");
  }
  const Id neutral = is_extreme && is_float(source.type)
                         ? builder_.constant(source.type, ~Bits{0} >> (65 - width_of(source.type)))
                         : builder_.constant(source.type, ir::identity(term.op, source.type));
  const Ids first = has_first ? numbers_of(builder_, operands[1]) : Ids();
  const auto item = [&](const Ids& indices) {
    if (!is_complex) return Ids{element(builder_, source, indices)};
    const auto [re, im] = pair_at(builder_, source, indices);
    return Ids{re, im};
  };
  Ids totals;
  for (std::size_t part = 0; part < (is_complex ? 2 : 1); ++part)
    totals.push_back(has_first ? first[part] : neutral);
  if (is_vector(function_, shape)) {
    std::vector<Ids> terms(totals.size());
    for (std::size_t part = 0; part < first.size(); ++part) terms[part] = {first[part]};
    each_position(builder_, shape, [&](const Ids& indices) {
      const Ids next = item(indices);
      for (std::size_t part = 0; part < next.size(); ++part) terms[part].push_back(next[part]);
    });
    for (std::size_t part = 0; part < totals.size() && !terms[part].empty(); ++part) {
      const Ids rest = term.op == Op::add ? with_byte_dots(builder_, terms[part]) : terms[part];
      totals[part] = rest[0];
      for (const Id next : std::span(rest).subspan(1))
        totals[part] = builder_.apply(term.op, {totals[part], next});
    }
    return parts_of(builder_, term.type, totals);
  }
  for (Id& total : totals) total = builder_.variable(total, "total");
  each_element(shape, [&](const Ids& indices) {
    const Ids next = item(indices);
    for (std::size_t part = 0; part < next.size(); ++part)
      builder_.update(term.op, totals[part], next[part]);
  });
  for (Id& total : totals) total = builder_.load(total);
  return parts_of(builder_, term.type, totals);
}

Join Lowering::join_by(const Term& term, const Parts& captures) {
  const auto apply = [this, &term, captures, written = context()](const Ids& earlier,
                                                                  const Ids& later) {
    const Within within(*this, written);
    const check::Instance& function = *term.callee;
    std::vector<Parts> arguments{
        parts_of(builder_, function.result, term.is_mirrored ? later : earlier),
        parts_of(builder_, function.result, term.is_mirrored ? earlier : later)};
    if (function.is_lambda) arguments.push_back(captures);
    ++parallel_depth_;
    Ids joined = numbers_of(builder_, expand(function, std::move(arguments), term.where));
    --parallel_depth_;
    return joined;
  };
  const bool is_commutative = term.callee->is_commutative;
  return {apply, {term.callee, term.is_mirrored && !is_commutative}, is_commutative};
}

void Lowering::accumulate(Total total, const Ids& later, const Join& join) {
  const Id storage = total.cells[0].storage;
  for (ChunkedLoop* loop : open_loops_) {
    if (!loop->is_outside(storage)) continue;
    SharedArrays::Use& use = shared_.use_of(loop->where(), function_[storage].name, builder_.where);
    if (!use.is_shared && loop->varies(total)) continue;
    total = loop->partial_of(total, join, use.bin_axes);
  }
  join_into(builder_, total, later, join);
}

void Lowering::combine(const Term& term) {
  Parts places;
  Parts sources;
  std::tie(places, sources) = sides(term);
  const Join join = join_by(term, {});
  const Ids& shape = places[0].shape;
  each_element({shape.begin(), shape.begin() + static_cast<std::ptrdiff_t>(term.number)},
               [&](const Ids& indices) {
                 const Ids later = numbers_of(builder_, items_of(sources, indices));
                 Parts place = items_of(places, indices);
                 conform(place, shapes(term.callee->result, {}), "this array", {});
                 Total total;
                 for (const Tensor& leaf : place) {
                   each_position(builder_, leaf.shape, [&](const Ids& at) {
                     total.cells.push_back({leaf.storage, leaf.located(at)});
                   });
                 }
                 if (!term.callee->is_associative) return join_into(builder_, total, later, join);
                 accumulate(std::move(total), later, join);
               });
}

Parts Lowering::fold(const Term& term) {
  std::vector<Parts> operands = values(term.operands);
  operands.resize(3);
  for (Tensor& leaf : operands[2]) {
    if (!leaf.is_view()) leaf = kept(leaf);
  }
  const Ids& whole = operands[0][0].shape;
  const Ids shape(whole.begin(),
                  whole.begin() + std::ssize(term[0].type.shape) - std::ssize(term.type.shape));
  const std::vector<Ids> item_shapes = shapes(term.type, {});
  std::vector<Ids> array_shapes = item_shapes;
  for (Ids& wanted : array_shapes) wanted.insert(wanted.begin(), shape.size(), Id::none);
  conform(operands[0], array_shapes, "this array", {});
  conform(operands[1], item_shapes, "the first value", {});
  const Join join = join_by(term, operands[2]);
  Total total;
  for (const Id first : numbers_of(builder_, operands[1]))
    total.cells.push_back({builder_.variable(first, "total")});
  const auto take = [&](const Ids& indices) {
    accumulate(total, numbers_of(builder_, items_of(operands[0], indices)), join);
  };
  if (is_vector(function_, shape)) {
    each_position(builder_, shape, take);
  } else {
    function_[parallel_loop(Ids(shape.size(), builder_.i64(0)), shape, take)].is_generated = true;
  }
  Ids numbers;
  for (const Cell& cell : total.cells) numbers.push_back(builder_.load(cell.storage));
  return parts_of(builder_, term.type, numbers);
}

}  // namespace treadle::lower
