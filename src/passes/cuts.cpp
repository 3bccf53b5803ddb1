#include "passes/cuts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/access.hpp"
#include "analysis/cost.hpp"
#include "ir/traverse.hpp"
#include "passes/bounds.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Past this many, the rest of a loop's integers could be anything.
constexpr std::size_t max_terms = 1000;

class TermWriter {
 public:
  TermWriter(Builder& host, analysis::Ranges& ranges, Id loop)
      : b_(host),
        function_(host.function),
        ranges_(ranges),
        loop_(loop),
        inside_(nodes_in(function_, function_[loop].body)),
        invariants_(host, inside_) {}

  LoopCuts write() {
    const Ids bounds = function_[function_[loop_].body[0]].operands;
    found_.cuts.rows =
        word(b_.subtract(b_.convert(Scalar::i64, bounds[1]), b_.convert(Scalar::i64, bounds[0])));
    for (const auto& [storage, accesses] : analysis::accesses_of(function_, loop_)) {
      std::string obstacle = slice(storage, accesses);
      if (!obstacle.empty()) return {{.obstacle = std::move(obstacle)}};
    }
    return std::move(found_);
  }

 private:
  /// Gives the obstacle, if it is one.
  std::string slice(Id storage, const std::vector<analysis::Access>& accesses) {
    const Node& array = function_[storage];
    const std::string name = array.name.empty() ? "a temporary" : fmt::format("`{}`", array.name);
    std::set<Id> touched;
    std::set<Id> written;
    for (const analysis::Access& access : accesses) {
      const Node& node = function_[access.node];
      if (node.op == Op::update && !node.is_team_wide) return {};
      const Id subscript = node.subscripts().empty() ? Id::none : node.subscripts()[0];
      touched.insert(subscript);
      if (node.op == Op::load) continue;
      if (node.is_look_back()) return "its prefix sums run through all the iterations";
      if (subscript == Id::none || !follows_rows(subscript)) {
        return node.is_atomic()
                   ? fmt::format("its iterations share {} through atomics", name)
                   : fmt::format(
                         "the first index that it writes in {} does not follow its first range",
                         name);
      }
      written.insert(subscript);
    }
    if (array.op == Op::table || touched.contains(Id::none)) return {};
    Slice& slice = found_.slices[storage];
    slice.written = any_of(written);
    if (std::ranges::all_of(touched, [&](Id id) { return follows_rows(id) || is_invariant(id); }))
      slice.touched = touched == written ? slice.written : any_of(touched);
    if (slice.touched != Slice::none || slice.written != Slice::none)
      slice.stride = word(b_.product(std::span(array.operands).subspan(1)));
    return {};
  }

  bool is_invariant(Id id) const { return !inside_.contains(id); }

  /// The operands from whose intervals that of `node` follows; none if it does not.
  Ids sources_of(const Node& node) const {
    switch (node.op) {
      case Op::index:
      case Op::add:
      case Op::subtract:
      case Op::multiply:
      case Op::divide:
      case Op::remainder:
      case Op::min:
      case Op::max: return node.operands;
      case Op::select: return {node.operands[1], node.operands[2]};
      case Op::convert: return is_integer(b_.type_of(node.operands[0])) ? node.operands : Ids();
      case Op::shift_left:
      case Op::shift_right: {
        const std::int64_t count = function_.integer(node.operands[1]).value_or(-1);
        return count >= 0 && count < width_of(node.type) - 1 ? Ids{node.operands[0]} : Ids();
      }
      default: return {};
    }
  }

  bool follows_rows(Id id) {
    if (id == function_[loop_].body[0]) return true;
    if (is_invariant(id)) return false;
    if (!follows_.contains(id)) {
      follows_[id] = std::ranges::any_of(sources_of(function_[id]),
                                         [&](Id source) { return follows_rows(source); });
    }
    return follows_[id];
  }

  int add(Term::Kind kind, Scalar type, std::int64_t a, std::int64_t b) {
    found_.cuts.terms.push_back({kind, type, a, b});
    return static_cast<int>(found_.cuts.terms.size() - 1);
  }

  int between(Scalar type, __int128 low, __int128 high) {
    // An end that is out of the type's range stands for all of that.
    return high > INT64_MAX ? add(Term::Kind::between, type, -1, 0)
                            : add(Term::Kind::between, type, static_cast<std::int64_t>(low),
                                  static_cast<std::int64_t>(high));
  }

  int word(Id value) {
    if (const auto known = terms_.find(value); known != terms_.end()) return known->second;
    const Scalar type = b_.type_of(value);
    if (const auto number = function_.integer(value))
      return terms_[value] = between(type, *number, *number);
    found_.words.push_back(value);
    return terms_[value] = add(Term::Kind::word, type, std::ssize(found_.words) - 1, 0);
  }

  int any_of(const std::set<Id>& values) {
    int all = Slice::none;
    for (const Id value : values) {
      const int term = of(value);
      all = all == Slice::none ? term : add(Term::Kind::either, Scalar::i64, all, term);
    }
    return all;
  }

  int of(Id id) {
    if (is_invariant(id)) return word(id);
    if (const auto known = terms_.find(id); known != terms_.end()) return known->second;
    const int term = derived(id, function_[id]);
    return terms_[id] = term;
  }

  int derived(Id id, const Node& node) {
    using enum Term::Kind;
    if (id == function_[loop_].body[0]) {
      const int first = of(node.operands[0]);
      return this->add(add, node.type, first, this->add(row, Scalar::i64, 0, 0));
    }
    const Ids sources = sources_of(node);
    if (sources.empty() || found_.cuts.terms.size() > max_terms) {
      const Id outside = invariants_.of(id);
      return outside != Id::none ? this->word(outside)
                                 : this->between(node.type, ranges_[id].low, ranges_[id].high);
    }
    const int a = of(sources[0]);
    if (node.op == Op::shift_left || node.op == Op::shift_right) return shifted(node, a);
    static const std::map<Op, Term::Kind> kinds{
        {Op::index, until},       {Op::select, either}, {Op::add, add},
        {Op::subtract, subtract}, {Op::divide, divide}, {Op::multiply, multiply},
        {Op::min, min},           {Op::max, max},       {Op::remainder, remainder},
        {Op::convert, convert}};
    return this->add(kinds.at(node.op), node.type, a, of(sources.back()));
  }

  int shifted(const Node& node, int value) {
    const __int128 factor = __int128{1} << *function_.integer(node.operands[1]);
    const int power = between(node.type, factor, factor);
    if (node.op == Op::shift_left) return add(Term::Kind::multiply, node.type, value, power);
    const int quotient = add(Term::Kind::divide, node.type, value, power);
    if (ranges_[node.operands[0]].low >= 0) return quotient;
    // A shift rounds down, and a division toward zero.
    const int sign = add(Term::Kind::min, node.type, value, between(node.type, 0, 0));
    const int step = add(Term::Kind::max, node.type, sign, between(node.type, -1, -1));
    return add(Term::Kind::either, node.type, quotient,
               add(Term::Kind::add, node.type, quotient, step));
  }

  Builder& b_;
  Function& function_;
  analysis::Ranges& ranges_;
  Id loop_;
  std::set<Id> inside_;
  Invariants invariants_;
  std::map<Id, int> terms_;
  std::map<Id, bool> follows_;
  LoopCuts found_;
};

/// Goes backwards through `region`, with the arrays that the device uses after it.
void mark_staying(const Function& host, const Region& region, std::set<Id>& used_later,
                  std::vector<Kernel>& kernels) {
  const auto add_uses = [&](const Node& node, std::set<Id>& used) {
    if (node.op == Op::launch || node.op == Op::swap || node.op == Op::foreign)
      used.insert(node.operands.begin(), node.operands.end());
    if (node.op == Op::copy && used.contains(node.operands[0])) used.insert(node.operands[1]);
  };
  for (auto id = region.rbegin(); id != region.rend(); ++id) {
    const Node& node = host[*id];
    if (node.is_loop()) {
      std::set<Id> again;
      walk(host, node.body, [&](Id, const Node& inner) { add_uses(inner, again); });
      walk(host, node.body, [&](Id inner, const Node&) { again.erase(inner); });
      used_later.merge(again);
    }
    std::set<Id> after_other_arm = node.otherwise.empty() ? std::set<Id>() : used_later;
    mark_staying(host, node.body, used_later, kernels);
    mark_staying(host, node.otherwise, after_other_arm, kernels);
    used_later.merge(after_other_arm);
    if (node.op == Op::launch) {
      std::vector<KernelArgument>& arguments = kernels[node.number].descriptor.arguments;
      for (std::size_t i = 0; i < arguments.size(); ++i)
        arguments[i].stays = arguments[i].is_array() && used_later.contains(node.operands[i + 1]);
    }
    add_uses(node, used_later);
  }
}

std::string reason_not_to_share(const Kernel& kernel, const Target& target) {
  const KernelDescriptor& descriptor = kernel.descriptor;
  const bool is_gpu = target.has_groups() && target.max_team_size > 1;
  const bool has_staying_slices =
      std::ranges::any_of(descriptor.arguments, [](const KernelArgument& array) {
        return array.stays && array.slice.touched != Slice::none;
      });
  if (is_gpu && has_staying_slices && !descriptor.is_uneven && descriptor.cost < light_iteration)
    return "later loops need its arrays there, and moving them takes longer than its work";
  return {};
}

}  // namespace

LoopCuts find_cuts(Builder& host, analysis::Ranges& ranges, Id loop) {
  if (analysis::constant_rounds(host.function, host[loop].body[0]) == 1)
    return {{.obstacle = "its first range has one value"}};
  return TermWriter(host, ranges, loop).write();
}

void weigh_sharing(const Function& host, std::vector<Kernel>& kernels, const Target& target) {
  std::set<Id> used_later;
  mark_staying(host, host.body, used_later, kernels);
  for (Kernel& kernel : kernels)
    kernel.descriptor.reason_not_to_share = reason_not_to_share(kernel, target);
}

}  // namespace treadle::passes
