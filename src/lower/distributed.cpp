#include "lower/distributed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cluster/routines.hpp"
#include "base/launch.hpp"
#include "ir/traverse.hpp"

namespace treadle::lower {
namespace {

using ir::Id;
using ir::Op;

/// An array this small may live in registers, which passing it to a routine would prevent.
constexpr std::int64_t most_staged_elements = 64;

class Distributor {
 public:
  /// Nodes from `first_own` on were made for this loop.
  Distributor(ir::Builder& b, Id loop, Id first_own) : b_(b), loop_(loop) {
    const ir::Function& function = b.function;
    const std::set<Id> inside = nodes_in(function, function[loop].body);
    std::map<Id, const ir::Node*> first_uses;
    walk(function, function[loop].body, [&](Id, const ir::Node& use) {
      if (!use.is_access() || inside.contains(use.operands[0])) return;
      const Id storage = use.operands[0];
      if (storage >= first_own) {
        // The partial results of an associative function: zeros, but for each chunk's own slot.
        if (use.op != Op::load && function[storage].is_array()) totals_[storage] = Op::bit_or;
        return;
      }
      require_accumulation(use, *first_uses.try_emplace(storage, &use).first->second);
      if (use.op == Op::update) totals_[storage] = use.combine;
    });
  }

  void place() {
    const Id state = scratch(Scalar::i64, {b_.i64(cluster::loop_state_size)}, "chunk");
    const auto field = [&](cluster::LoopState which) { return b_.load_at(state, b_.i64(which)); };
    ir::Node& index = b_.function[b_[loop_].body[0]];
    const Id begin = index.operands[0];
    const Id end = index.operands[1];
    const Id start = b_.convert(Scalar::i64, begin);
    const Id span = b_.subtract(b_.convert(Scalar::i64, end), start);
    call("start_loop", "-mi", {state, b_.select(b_.less(begin, end), span, b_.i64(0))});
    const Id has_company = b_.less(b_.i64(1), field(cluster::rank_count));

    std::map<Id, Id> earlier;
    for (const auto& [total, combine] : totals_)
      earlier[total] =
          scratch(b_.type_of(total), b_[total].is_array() ? b_[total].operands : one());
    b_.branch(has_company, [&] {
      for (const auto& [total, combine] : totals_) {
        const Id neutral = b_.constant(Scalar::u64, identity(combine, b_.type_of(total)));
        call_on(total, "set_aside", "-mmi", earlier[total], neutral);
      }
    });
    b_.scope(Op::loop, [&](Id chunks) {
      call("next_chunk", "-m", {state});
      const Id first = field(cluster::chunk_begin);
      const Id last = field(cluster::chunk_end);
      b_.exit_if(b_.less_equal(last, first), chunks);
      // The chunk lies within the range, and this lets the provers see so.
      const auto at = [&](Id offset) {
        return b_.min(b_.max(b_.convert(index.type, b_.add(start, offset)), begin), end);
      };
      index.operands = {b_.max(at(first), begin), at(last)};
      b_.place(loop_);
    });
    b_.branch(has_company, [&] {
      for (const auto& [total, combine] : totals_)
        call_on(total, "merge", "-mri", earlier[total], b_.i64(number_of(combine)));
    });
  }

 private:
  void require_accumulation(const ir::Node& use, const ir::Node& first) const {
    const bool is_mixed = use.op != first.op || use.combine != first.combine;
    if (!is_mixed && (use.op == Op::load || use.op == Op::update)) return;
    const char* fault = use.op == Op::store    ? "writes"
                        : use.op == Op::prefix ? "takes a prefix sum of"
                        : use.is_atomic()      ? "atomically uses"
                        : use.op == first.op   ? "accumulates with two operators into"
                                               : "both reads and accumulates into";
    Diagnostic diagnostic(
        "bad-distributed", use.where,
        fmt::format("a `@distributed` loop may only read and accumulate, but this one {} `{}`",
                    fault, b_[use.operands[0]].name),
        "each rank has its own copy, and only accumulations are merged; to fill an array of "
        "zeros, write `+=`");
    diagnostic.notes.push_back({b_[loop_].where, "the ranks share this loop"});
    throw diagnostic;
  }

  static std::int64_t number_of(Op combine) {
    constexpr std::array as_in_combine{Op::add,     Op::multiply, Op::min,    Op::max,
                                       Op::bit_and, Op::bit_or,   Op::bit_xor};
    return std::ranges::find(as_in_combine, combine) - as_in_combine.begin();
  }

  ir::Ids one() { return {b_.i64(1)}; }

  Id scratch(Scalar type, ir::Ids shape, const char* name = "totals") {
    return b_.append({.op = Op::array, .type = type, .operands = std::move(shape), .name = name});
  }

  void call(std::string name, std::string passing, ir::Ids arguments) {
    std::vector<Routine>& routines = b_.function.routines;
    b_.append({.op = Op::foreign, .operands = std::move(arguments), .number = routines.size()});
    routines.push_back({.name = std::move(name),
                        .passing = std::move(passing),
                        .place = b_[loop_].where.place(),
                        .providers = {std::string(cluster::provider)}});
  }

  /// A variable or a small array passes as a copy.
  void call_on(Id total, std::string_view name, const char* passing, Id earlier, Id word) {
    const ir::Node& storage = b_[total];
    const std::string typed = fmt::format("{}<{}>", name, name_of(storage.type));
    const std::int64_t count =
        storage.is_array() ? b_.function.constant_count(total).value_or(INT64_MAX) : 1;
    if (count > most_staged_elements) return call(typed, passing, {total, earlier, word});
    const auto place_of = [&](std::int64_t i) {
      return storage.is_array() ? b_.delinearise(b_.i64(i), storage.operands) : ir::Ids();
    };
    const Id copy = scratch(storage.type, {b_.i64(count)});
    for (std::int64_t i = 0; i < count; ++i)
      b_.store_at(copy, b_.load(total, place_of(i)), b_.i64(i));
    call(typed, passing, {copy, earlier, word});
    for (std::int64_t i = 0; i < count; ++i)
      b_.store(total, b_.load_at(copy, b_.i64(i)), place_of(i));
  }

  ir::Builder& b_;
  Id loop_;
  std::map<Id, Op> totals_;
};

}  // namespace

Id distributed(ir::Builder& b, const std::function<Id()>& lower_loop) {
  const auto first_own = static_cast<Id>(b.function.size());
  ir::Region statements;
  Id loop = Id::none;
  b.inside(statements, [&] { loop = lower_loop(); });
  for (const Id statement : statements)
    statement == loop ? Distributor(b, loop, first_own).place() : b.place(statement);
  return loop;
}

}  // namespace treadle::lower
