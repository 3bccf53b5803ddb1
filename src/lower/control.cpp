// Statements and loops.
#include <utility>

#include <algorithm>

#include "lower/distributed.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

/// A range as a loop of unit step: the variable is `first + index * step`, in its own type.
struct Counting {
  Id begin;
  Id end;
  Id first;
  Id step;
};

/// Whether an integer is plainly far below 2^62 in size.
bool is_modest(const ir::Function& function, Id id, int depth = 4) {
  const ir::Node& node = function[id];
  if (width_of(node.type) < 64 || node.is_extent) return true;
  if (const auto value = function.integer(id)) return *value >> 48 == 0 || *value >> 48 == -1;
  const bool keeps_size = node.op == Op::index || node.op == Op::add || node.op == Op::min ||
                          node.op == Op::max || node.op == Op::divide ||
                          (node.op == Op::subtract && is_signed(node.type)) ||
                          (node.op == Op::convert && is_signed(node.type) &&
                           is_integer(function[node.operands[0]].type));
  return depth > 0 && keeps_size &&
         std::all_of(node.operands.begin(), node.operands.end(),
                     [&](Id operand) { return is_modest(function, operand, depth - 1); });
}

/// Whether the steps of a range can be counted in an i64. The test is in floats, which cannot wrap
/// and which the provers pass over.
Id is_countable(ir::Builder& b, Id begin, Id end, Id step) {
  const auto modest = [&](Id id) { return is_modest(b.function, id); };
  if (modest(begin) && modest(end) && modest(step)) return b.boolean(true);
  const auto real = [&](Id id) { return b.convert(Scalar::f32, id); };
  const Id span = b.apply(Op::abs, {b.subtract(real(end), real(begin))});
  return b.less(b.add(span, b.apply(Op::abs, {real(step)})), b.real(Scalar::f32, 0x1p62));
}

}  // namespace

void Lowering::statement(const Term& term) {
  const Within within(*this, term.where, term.mode);
  switch (term.kind) {
    case Kind::absent: return;
    case Kind::directed: return statement(term[0]);
    case Kind::bind: return bind(term);
    case Kind::assign: return assign(term);
    case Kind::update: return update(term);
    case Kind::combine: return combine(term);
    case Kind::swap: return swap(term);
    case Kind::assertion:
    case Kind::print: return message(term);
    case Kind::for_loop:
    case Kind::parallel: return range_loop(term);
    case Kind::leave_loop: return builder_.exit(frame_->loops.back().whole);
    case Kind::next_iteration: return builder_.exit(frame_->loops.back().iteration);
    case Kind::leave_function: return leave_function(term);
    case Kind::while_loop:
      builder_.scope(Op::loop, [&](Id loop) {
        builder_.exit_if(builder_.invert(scalar(term[0])), loop);
        iteration(loop, term[1]);
      });
      return;
    case Kind::conditional: {
      if (!term[2]) return if_holds(term[0], [&] { statement(term[1]); });
      const Id condition = scalar(term[0]);
      if (const auto known = function_.constant_bits(condition))
        return statement(term[*known != 0 ? 1 : 2]);
      builder_.branch(
          condition, [&] { statement(term[1]); }, [&] { statement(term[2]); });
      return;
    }
    default: view(term);
  }
}

Parts Lowering::block(const Term& term) {
  for (std::size_t i = 0; i + 1 < term.operands.size(); ++i) statement(term[i]);
  return term.operands.back() ? value(term.operands.back()) : Parts();
}

/// `if a && b` nests two branches, so that each guard is known to the analysis as it stands.
void Lowering::if_holds(const Term& condition, const ir::Builder::Body& body) {
  if (condition.kind == Kind::conditional && condition[2].kind == Kind::constant &&
      !condition[2].value.as<bool>()) {
    return if_holds(condition[0], [&] { if_holds(condition[1], body); });
  }
  const Id holds = scalar(condition);
  if (const auto known = function_.constant_bits(holds)) {
    if (*known != 0) body();
  } else {
    builder_.branch(holds, body);
  }
}

void Lowering::iteration(Id loop, const Term& body) {
  builder_.scope(Op::block, [&](Id self) {
    frame_->loops.push_back({loop, self});
    statement(body);
    frame_->loops.pop_back();
  });
}

Id Lowering::parallel_loop(const Ids& begins, const Ids& ends,
                           const std::function<void(const Ids&)>& body) {
  ir::Builder& b = builder_;
  ChunkedLoop chunked(b, parallel_depth_ > 0);
  ir::Region apart;
  open_loops_.push_back(&chunked);
  ++parallel_depth_;
  b.inside(apart, [&] { b.parallel(begins, ends, body); });
  --parallel_depth_;
  open_loops_.pop_back();
  if (chunked.has_totals()) {
    shared_.has_chunked_loops = true;
    Id count = b.real(Scalar::f32, 1);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      const Id span =
          b.subtract(b.convert(Scalar::i64, ends[i]), b.convert(Scalar::i64, begins[i]));
      const Id extent = b.select(b.less(begins[i], ends[i]), span, b.i64(0));
      count = b.multiply(count, b.convert(Scalar::f32, b.convert(Scalar::u64, extent)));
    }
    require(b.less(count, b.real(Scalar::f32, 0x1p62)),
            "a parallel loop cannot have 2^62 iterations or more");
  }
  chunked.finish(apart[0], chunks_);
  return apart[0];
}

void Lowering::range_loop(const Term& term) {
  ir::Builder& b = builder_;
  const std::size_t count = term.operands.size() - 1;
  std::vector<Counting> ranges;
  for (std::size_t i = 0; i < count; ++i) {
    const Term& range = term[i];
    const Within within(*this, range.where);
    const Id begin = scalar(range[0]);
    const Id end = scalar(range[1]);
    if (!range[2] && !range.is_inclusive) {
      ranges.push_back({begin, end, b.like(begin, 0), b.like(begin, 1)});
      continue;
    }
    // Counting in 64 bits lets a range end at the largest value of a narrower type.
    const Id first = b.convert(Scalar::i64, begin);
    const Id last = b.convert(Scalar::i64, end);
    if (!range[2] && b.type_of(begin) != Scalar::u64) {
      require(b.not_equal(last, b.constant(Scalar::i64, highest(Scalar::i64))),
              "a range cannot include ", last);
      ranges.push_back({first, b.add(last, b.i64(1)), b.i64(0), b.i64(1)});
      continue;
    }
    const Id given_step = range[2] ? scalar(range[2]) : b.like(begin, 1);
    const Id step = b.convert(Scalar::i64, given_step);
    require(is_countable(b, begin, end, given_step), "the range from ", begin, " to ", end, " by ",
            given_step, " is too wide: the limit is 2^62");
    require(b.not_equal(step, b.i64(0)), "the step of a range cannot be 0");
    Id span = b.add(b.subtract(last, first), step);
    if (!range.is_inclusive)
      span = b.subtract(span, b.select(b.less(b.i64(0), step), b.i64(1), b.i64(-1)));
    Id steps = b.apply(Op::divide, {span, step});
    if (b.type_of(begin) == Scalar::u64) steps = b.select(b.less(end, begin), b.i64(0), steps);
    ranges.push_back({b.i64(0), steps, first, step});
  }
  const auto bind_index = [&](std::size_t i, Id index) {
    const check::Variable& variable = frame_->instance->variables[term[i].number];
    const Id value =
        b.convert(variable.type.scalar, b.add(b.multiply(index, ranges[i].step), ranges[i].first));
    function_[value].is_lossless =
        function_[value].op == Op::convert && variable.type.scalar != Scalar::u64;
    function_[index].name = function_[value].name = variable.name;
    frame_->variables[term[i].number] = {scalar_tensor(variable.type.scalar, value)};
  };
  if (term.kind == Kind::parallel) {
    Ids begins;
    Ids ends;
    for (const Counting& range : ranges) {
      begins.push_back(range.begin);
      ends.push_back(range.end);
    }
    const auto lower_loop = [&] {
      return parallel_loop(begins, ends, [&](const Ids& indices) {
        for (std::size_t i = 0; i < count; ++i) bind_index(i, indices[i]);
        iteration(Id::none, term[count]);
      });
    };
    const bool is_distributed = term.number == 1;
    if (is_distributed && parallel_depth_ > 0) {
      throw Diagnostic("bad-distributed", term.where,
                       "a `@distributed` loop cannot stand inside another `parallel`",
                       "put `@distributed` on the outermost loop");
    }
    const Id loop = is_distributed ? distributed(b, lower_loop) : lower_loop();
    function_[loop].pins.disjoint = std::exchange(function_[loop].pins, term.pins).disjoint;
    for (const Term& array : term.promised) {
      for (const Tensor& leaf : view(array)) function_[loop].pins.disjoint.push_back(leaf.storage);
    }
    return;
  }
  b.scope(Op::block, [&](Id whole) {
    const std::function<void(std::size_t)> level = [&](std::size_t i) {
      if (i == count) return iteration(whole, term[count]);
      const Id loop = b.counted(ranges[i].begin, ranges[i].end, [&](Id index) {
        bind_index(i, index);
        level(i + 1);
      });
      function_[loop].pins = term.pins;
    };
    level(0);
  });
}

void Lowering::leave_function(const Term& term) {
  Parts parts = term[0] ? value(term[0]) : Parts();
  conform(parts, frame_->result_shapes, "the result", frame_->instance->result_sizes);
  if (frame_->body == Id::none) {
    frame_->result = std::move(parts);
    return;
  }
  arrive(frame_->junction, std::move(parts));
  builder_.exit(frame_->body);
}

}  // namespace treadle::lower
