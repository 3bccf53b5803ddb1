#include "passes/interior.hpp"

#include "analysis/ranges.hpp"
#include "ir/traverse.hpp"
#include "passes/bounds.hpp"
#include "passes/simplify.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// An index is taken to be past a constant that is no greater than this, and short of any other.
constexpr std::int64_t widest_border = 8;

bool is_word(Scalar type) { return type == Scalar::i32 || type == Scalar::u32; }

class Finder {
 public:
  Finder(Builder& builder, Id loop)
      : b_(builder),
        function_(builder.function),
        loop_(loop),
        inside_(nodes_in(function_, function_[loop].body)),
        invariants_(builder, inside_),
        begin_(b_.i64(INT32_MIN)),
        end_(b_.i64(UINT32_MAX)) {
    walk(function_, function_[loop].body, [&](Id, const Node& node) {
      if (node.op != Op::bit_and && node.op != Op::bit_or) return;
      for (const Id operand : node.operands) joined_by_[operand] = node.op;
    });
  }

  std::optional<Interior> find() {
    const Id index = function_[loop_].body[0];
    if (!is_word(function_[index].type)) return std::nullopt;
    sums_[index] = Sum{true, b_.i64(0), b_.i64(0)};
    bool is_simpler = false;
    rewrite(function_, function_[loop_].body, [&](Builder&, Id id, Node& node) {
      const Id simpler = simplified(id, node);
      is_simpler = is_simpler || simpler != id;
      return simpler;
    });
    return is_simpler ? std::optional(Interior{loop_, begin_, end_}) : std::nullopt;
  }

 private:
  /// A value that is, modulo 2^32, the index (if it `follows` that) plus a number in a range.
  struct Sum {
    bool follows;
    Id low;
    Id high;
  };

  Id wide(Id value) { return b_.convert(Scalar::i64, value); }
  Id plus(Id value, std::int64_t step) { return b_.add(value, b_.i64(step)); }

  std::optional<Sum> sum_of(Id id) {
    if (const auto known = sums_.find(id); known != sums_.end()) return known->second;
    return sums_[id] = is_word(function_[id].type) ? derived(id, function_[id]) : std::nullopt;
  }

  std::optional<Sum> derived(Id id, const Node& node) {
    if (const Id value = invariants_.of(id); value != Id::none)
      return Sum{false, wide(value), wide(value)};
    if (node.op == Op::convert) return sum_of(node.operands[0]);
    if (node.op == Op::index) {
      const Id begin = invariants_.of(node.operands[0]);
      const Id end = invariants_.of(node.operands[1]);
      if (begin == Id::none || end == Id::none) return std::nullopt;
      return Sum{false, wide(begin), plus(wide(end), -1)};
    }
    if (node.op != Op::add && node.op != Op::subtract) return std::nullopt;
    const auto a = sum_of(node.operands[0]);
    const auto b = a ? sum_of(node.operands[1]) : a;
    if (!b || (b->follows && (a->follows || node.op == Op::subtract))) return std::nullopt;
    if (node.op == Op::subtract)
      return Sum{a->follows, b_.subtract(a->low, b->high), b_.subtract(a->high, b->low)};
    return Sum{a->follows || b->follows, b_.add(a->low, b->low), b_.add(a->high, b->high)};
  }

  /// Narrows the interior to where `value` is on one side of `threshold`, which counts as above.
  void keep(Id value, Id threshold, bool is_above) {
    const Sum sum = *sum_of(value);
    const analysis::Range limits = analysis::Range::of(function_[value].type);
    const Id least = is_above ? threshold : b_.i64(static_cast<std::int64_t>(limits.low));
    const Id end = is_above ? b_.i64(static_cast<std::int64_t>(limits.high) + 1) : threshold;
    begin_ = b_.max(begin_, b_.subtract(least, sum.low));
    end_ = b_.min(end_, b_.subtract(end, sum.high));
  }

  /// Whether, far from the borders, the index is likely to be above what `test` compares it with.
  bool expects_above(Id test, Id bound, bool holds_above) const {
    const Node& node = function_[test];
    if (const auto constant = function_.integer(bound)) return *constant <= widest_border;
    if (is_unsigned(function_[bound].type) || node.op == Op::equal || node.op == Op::not_equal)
      return false;
    const auto join = joined_by_.find(test);
    return join != joined_by_.end() && holds_above == (join->second == Op::bit_and);
  }

  Id simplified(Id id, const Node& node) {
    const bool is_clamp = node.op == Op::min || node.op == Op::max;
    if (!is_clamp && info(node.op).typing != Typing::compares) return id;
    const auto follows = [&](Id value) { return sum_of(value) && sum_of(value)->follows; };
    const bool is_first = follows(node.operands[0]);
    const Id value = node.operands[is_first ? 0 : 1];
    const Id bound = follows(value) ? invariants_.of(node.operands[is_first ? 1 : 0]) : Id::none;
    if (bound == Id::none) return id;
    if (is_clamp) {
      keep(value, plus(wide(bound), node.op == Op::min ? 1 : 0), node.op == Op::max);
      return value;
    }
    const bool is_above = expects_above(id, bound, !is_first);
    if (node.op == Op::equal || node.op == Op::not_equal) {
      keep(value, plus(wide(bound), is_above ? 1 : 0), is_above);
      return b_.boolean(node.op == Op::not_equal);
    }
    keep(value, plus(wide(bound), is_first == (node.op == Op::less_equal) ? 1 : 0), is_above);
    return b_.boolean(is_above != is_first);
  }

  Builder& b_;
  Function& function_;
  Id loop_;
  std::set<Id> inside_;
  Invariants invariants_;
  std::map<Id, std::optional<Sum>> sums_;
  std::map<Id, Op> joined_by_;
  Id begin_;
  Id end_;
};

}  // namespace

std::optional<Interior> find_interior(Builder& builder, Id row) {
  Region aside;
  Substitution copies;
  builder.inside(aside, [&] { clone(builder, builder.function, {&row, 1}, copies); });
  const auto interior = Finder(builder, aside[0]).find();
  if (interior) simplify_loop(builder.function, interior->loop);
  return interior;
}

}  // namespace treadle::passes
