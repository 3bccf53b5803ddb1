#include "passes/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/access.hpp"
#include "base/buffer.hpp"
#include "ir/traverse.hpp"
#include "passes/bounds.hpp"
#include "passes/cuts.hpp"
#include "passes/describe.hpp"
#include "passes/fast_maths.hpp"
#include "passes/levels.hpp"
#include "passes/memory.hpp"
#include "passes/prefix_look_back.hpp"
#include "passes/simplify.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

/// Private arrays past this many bytes an iteration go to scratch memory.
constexpr std::int64_t max_local_bytes = 2048;
/// OpenCL promises room for 128 arguments.
constexpr std::size_t max_lifted_arguments = 100;

bool is_like_extent(const analysis::Range& range) { return range.within({0, max_elements}); }

/// What the kernels that one loop becomes, for different targets, have in common.
struct Common {
  std::map<Id, Slice> slices;
  std::map<Id, Id> cells;  ///< the host's variables, and the arrays that carry them
  Ids words;               ///< that the launch passes
};

/// The message is kept by `host`.
void require(Builder& b, Function& host, Id condition, std::string_view fault) {
  Message message;
  message.add_text(fmt::format("{}: error: {}{}", b.where.place(), fault, b.where.excerpt()));
  b.append({.op = Op::check, .operands = {condition}, .number = host.add_message(message)});
}

Id count_iterations(Builder& host, Id loop) {
  Ids extents;
  Id estimate = host.real(Scalar::f64, 1);
  for (const Id index : host[loop].indices()) {
    const Ids& bounds = host[index].operands;
    const Id span =
        host.subtract(host.convert(Scalar::i64, bounds[1]), host.convert(Scalar::i64, bounds[0]));
    extents.push_back(host.select(host.less(bounds[0], bounds[1]), span, host.i64(0)));
    estimate = host.multiply(estimate,
                             host.convert(Scalar::f64, host.convert(Scalar::u64, extents.back())));
  }
  if (!host[loop].is_generated) {
    require(host, host.function, host.less(estimate, host.real(Scalar::f64, 0x1p62)),
            "a parallel loop cannot have 2^62 iterations or more");
  }
  return host.product(extents);
}

class Outliner {
 public:
  /// `host` stands where the loop did.
  Outliner(Builder& host, analysis::Ranges& ranges, Id loop, const Target& target, Common& common)
      : common_(common),
        host_(host),
        source_(host.function),
        ranges_(ranges),
        loop_(loop),
        target_(target),
        inside_(nodes_in(source_, source_[loop].body)),
        function_(kernel_.function),
        top_(function_, function_.body) {
    top_.where = host.where;
  }

  Kernel outline(Bits number) {
    const bool has_teams = has_parallel(source_, source_[loop_].body) ||
                           find_board(source_, source_[loop_].body) != Id::none;
    copy_loop();
    hoist_arrays(has_teams);
    flatten_arrays(function_);
    // Only a CPU has a use for the lengths of arguments: it keeps a short array in a register.
    for (const Id id : function_.body) {
      if (function_[id].op == Op::array_parameter && !function_[id].is_scratch &&
          target_.has_groups()) {
        function_[id].operands.clear();
      }
    }
    tidy(function_);
    use_fast_maths(function_, target_);
    lift_invariants();
    tidy(function_);
    // A loop that has no effect has gone, and only its totals are left.
    if (std::count(function_.body.begin(), function_.body.end(), kernel_.loop) == 0) {
      kernel_.loop = Id::none;
      return std::move(kernel_);
    }
    kernel_.descriptor.first_word = static_cast<int>(common_.words.size());
    std::ranges::copy(number_arguments(), std::back_inserter(common_.words));
    kernel_.descriptor.name = fmt::format("kernel{}", number);
    function_.name = kernel_.descriptor.name;
    kernel_.descriptor.has_teams = has_teams;
    describe(kernel_);
    return std::move(kernel_);
  }

 private:
  /// A parameter for which the launch passes the host's `value`.
  Id parameter(Node node, Id value) {
    node.number = passed_.size();
    passed_.push_back(value);
    return top_.append(std::move(node));
  }

  /// The kernel's name for something of the host's.
  Id capture(Id id) {
    const Node& node = source_[id];
    if (node.op == Op::constant) return function_.constant(node.type, node.number);
    if (const auto known = copies_.find(id); known != copies_.end()) return known->second;
    Node copy{.op = Op::parameter, .type = node.type, .name = node.name};
    if (!node.is_array()) {
      copy.is_extent = is_integer(node.type) && is_like_extent(ranges_[id]);
      return copies_[id] = parameter(copy, id);
    }
    for (const Id extent : node.operands) copy.operands.push_back(capture(extent));
    copy.op = node.op == Op::table ? Op::table : Op::array_parameter;
    if (node.op != Op::table) return copies_[id] = parameter(copy, id);
    copy.number = function_.tables.size();
    function_.tables.push_back(source_.tables[node.number]);
    return copies_[id] = function_.add(copy);
  }

  /// A variable reaches a kernel as an array of one element, unless it has become one.
  Id cell_for(Id variable) {
    const Node& node = source_[variable];
    if (node.is_array()) return capture(variable);
    if (common_.cells.contains(variable)) return capture(common_.cells[variable]);
    const Id cell = host_.append({.op = Op::array,
                                  .type = node.type,
                                  .operands = {host_.i64(1)},
                                  .is_undefined = true,
                                  .name = node.name});
    host_.store_at(cell, host_.load(variable), host_.i64(0));
    common_.cells[variable] = cell;
    return capture(cell);
  }

  void copy_loop() {
    struct Total {
      Id variable;
      Id cell;
      Op combine;
    };
    std::vector<Total> totals;
    for (const auto& [storage, accesses] : analysis::accesses_of(source_, loop_)) {
      const Node& first = source_[accesses[0].node];
      if (!first.subscripts().empty()) {
        slices_[capture(storage)] = common_.slices[storage];
        continue;
      }
      const Id cell = copies_[storage] = cell_for(storage);
      if (first.op != Op::update || first.is_team_wide) continue;
      copies_[storage] = top_.variable(
          top_.constant(first.type, identity(first.combine, first.type)), source_[storage].name);
      totals.push_back({copies_[storage], cell, first.combine});
    }
    walk(source_, source_[loop_].body, [&](Id, const Node& node) {
      for (const Id operand : node.operands) {
        if (!inside_.contains(operand)) capture(operand);
      }
    });
    clone(top_, source_, {&loop_, 1}, copies_);
    kernel_.loop = copies_[loop_];
    const Id zero = top_.i64(0);
    for (const Total& total : totals) {
      top_.update(total.combine, total.cell, top_.load(total.variable), {&zero, 1});
    }
  }

  /// The most elements that the host's private `array` can have.
  Id longest(Id array) {
    Ids extents;
    for (const Id extent : source_[array].operands) {
      const Id bound = upper_bound(host_, ranges_, inside_, extent);
      if (bound == Id::none) {
        throw Diagnostic(
            "bad-size", source_[array].where,
            "the size of this array has no bound that is known before the "
            "parallel loop starts",
            "write the size as `min(size, limit)`, with a limit from outside the loop");
      }
      extents.push_back(host_.max(bound, host_.i64(0)));
    }
    return host_.product(extents);
  }

  /// Declares the memory of an array of the loop, on chip or beside the registers if it fits.
  Id home_for(Builder& b, Id array, Id original, bool is_of_team) {
    const Node& node = function_[array];
    const std::int64_t count =
        std::min(function_.constant_count(array).value_or(max_elements), max_elements);
    const std::int64_t bytes = count * std::int64_t(size_of(node.type));
    Node home{.op = is_of_team ? Op::on_chip_array : Op::array,
              .type = node.type,
              .operands = {top_.i64(std::max<std::int64_t>(count, 1))},
              .is_generated = node.is_generated,
              .is_undefined = true,
              .is_private = !is_of_team,
              .where = node.where,
              .name = node.name};
    if (node.is_private) {
      home.number = node.number;
      return top_.append(home);
    }
    if (std::int64_t& left = is_of_team ? on_chip_left_ : local_left_; bytes <= left) {
      left -= bytes;
      return top_.append(home);
    }
    const Id room = longest(original);
    home.op = Op::array_parameter;
    home.operands = {capture(room)};
    home.is_scratch = is_of_team;
    require(b, source_, b.less_equal(b.product(node.operands), home.operands[0]),
            "the size of this array overflows");
    return parameter(home, room);
  }

  /// Declares the memory of each array of the loop before it, and fills it where it stood.
  void hoist_arrays(bool has_teams) {
    std::map<Id, Id> originals;
    for (const Id id : inside_) {
      if (source_[id].op == Op::array) originals[copies_[id]] = id;
    }
    if (originals.empty()) return;
    SideTable<Levels> levels = levels_of(function_);
    const Region rest = std::exchange(function_.body, {});
    std::map<Id, Id> homes;
    rewrite(function_, function_[kernel_.loop].body, [&](Builder& b, Id id, Node& node) {
      if (node.is_access() && homes.contains(node.operands[0])) {
        const Id position = b.linearise(node.subscripts(), function_[node.operands[0]].operands);
        node.operands.resize(node.operands.size() - node.subscripts().size());
        node.operands.push_back(position);
        node.operands[0] = homes[node.operands[0]];
      }
      if (node.op != Op::array) return id;
      const bool is_of_team = has_teams && levels[id].inner == Id::none && !node.is_private;
      homes[id] = home_for(b, id, originals[id], is_of_team);
      if (!node.is_undefined) {
        b.counted(b.i64(0), b.product(node.operands),
                  [&](Id at) { b.store_at(homes[id], b.constant(node.type, 0), at); });
      }
      return Id::none;
    });
    function_.body.insert(function_.body.end(), rest.begin(), rest.end());
  }

  /// Moves the arithmetic that depends on parameters alone to the host.
  void lift_invariants() {
    Ids invariants;
    std::set<Id> is_invariant;
    std::set<Id> needed;
    Substitution on_host;
    walk(function_, function_.body, [&](Id id, const Node& node) {
      const auto is_known = [&](Id operand) {
        return is_invariant.contains(operand) || function_[operand].op == Op::constant;
      };
      if (node.op == Op::parameter) {
        on_host[id] = passed_[node.number];
        is_invariant.insert(id);
      } else if (is_arithmetic(node.op) && !is_rough(node.op) &&
                 std::all_of(node.operands.begin(), node.operands.end(), is_known)) {
        invariants.push_back(id);
        is_invariant.insert(id);
      } else {
        if (node.op == Op::array_parameter) needed.insert(id);
        for (const Id operand : node.operands) {
          if (is_invariant.contains(operand)) needed.insert(operand);
        }
      }
    });
    if (needed.size() > max_lifted_arguments) return;
    clone(host_, function_, invariants, on_host);
    analysis::Ranges ranges(function_);
    ranges.freeze();
    Region rest = std::exchange(function_.body, {});
    rewrite(function_, rest, [&](Builder&, Id id, Node& node) {
      if (node.op == Op::parameter || !is_invariant.contains(id) || !needed.contains(id)) return id;
      const bool is_extent = is_integer(node.type) && is_like_extent(ranges[id]);
      return parameter({.op = Op::parameter, .type = node.type, .is_extent = is_extent},
                       on_host[id]);
    });
    function_.body.insert(function_.body.end(), rest.begin(), rest.end());
  }

  /// Lists the parameters that are still used, and gives what the host passes for them.
  Ids number_arguments() {
    std::set<Id> accumulated;
    walk(function_, function_.body, [&](Id, const Node& node) {
      if (node.op == Op::update && !node.is_team_wide) accumulated.insert(node.operands[0]);
    });
    const std::set<Id> written = written_in(function_, function_.body);
    using Role = KernelArgument::Role;
    std::vector<KernelArgument>& arguments = kernel_.descriptor.arguments;
    Ids values;
    for (const Id id : function_.body) {
      Node& node = function_[id];
      if (node.op != Op::parameter && node.op != Op::array_parameter) continue;
      values.push_back(passed_[std::exchange(node.number, arguments.size())]);
      const Role role = node.op == Op::parameter             ? Role::scalar
                        : node.is_private || node.is_scratch ? Role::scratch
                        : accumulated.contains(id)           ? Role::accumulate
                        : written.contains(id)               ? Role::modify
                                                             : Role::read;
      arguments.push_back({.role = role,
                           .type = node.type,
                           .name = node.name,
                           .is_per_team = node.is_scratch,
                           .slice = slices_[id]});
      if (role != Role::accumulate) continue;
      arguments.push_back({.role = Role::sharing, .type = Scalar::i32, .name = "sharing"});
      values.push_back(host_.i64(0));
    }
    return values;
  }

  Common& common_;
  Builder& host_;
  Function& source_;
  analysis::Ranges& ranges_;
  Id loop_;
  const Target& target_;
  std::set<Id> inside_;
  Kernel kernel_;
  Function& function_;
  Builder top_;
  Substitution copies_;
  Ids passed_;  ///< by slot
  std::map<Id, Slice> slices_;
  std::int64_t local_left_ = max_local_bytes;
  std::int64_t on_chip_left_ = target_.team_array_bytes;
};

/// The launch passes the kernel's arguments, then the words of its cuts, then each guest's
/// arguments.
Kernel outline_loop(Builder& b, analysis::Ranges& ranges, Id loop, Bits number,
                    const Target& target, const std::vector<Guest>& guests) {
  const Id iterations = count_iterations(b, loop);
  LoopCuts found = target.has_groups() || !guests.empty()
                       ? find_cuts(b, ranges, loop)
                       : LoopCuts{{.obstacle = "it has the host's memory to itself"}};
  Common common{std::move(found.slices)};
  Kernel kernel = Outliner(b, ranges, loop, target, common).outline(number);
  if (kernel.loop == Id::none) return kernel;
  for (Term& term : found.cuts.terms) {
    if (term.kind == Term::Kind::word) term.a += std::ssize(common.words);
  }
  common.words.insert(common.words.end(), found.words.begin(), found.words.end());
  kernel.descriptor.cuts = std::move(found.cuts);
  for (const Guest& guest : guests) {
    if (!kernel.descriptor.cuts.obstacle.empty()) break;
    Region aside;
    Substitution copies;
    b.inside(aside, [&] { clone(b, guest.function, {&loop, 1}, copies); });
    kernel.guests.push_back(
        Outliner(b, ranges, copies[loop], guest.target, common).outline(number));
  }
  common.words.insert(common.words.begin(), iterations);
  b.append({.op = Op::launch, .operands = std::move(common.words), .number = number});
  for (const auto& [variable, cell] : common.cells) b.store(variable, b.load_at(cell, b.i64(0)));
  return kernel;
}

}  // namespace

std::vector<Kernel> outline_kernels(Function& host, const Target& target,
                                    const std::vector<Guest>& guests) {
  std::vector<Kernel> kernels;
  analysis::Ranges ranges(host);
  SideTable<Levels> levels = levels_of(host);
  rewrite(host, [&](Builder& b, Id id, Node& node) {
    if (node.op != Op::parallel || levels[id].kernel != Id::none) return id;
    b.is_fast = false;
    Kernel kernel = outline_loop(b, ranges, id, kernels.size(), target, guests);
    if (kernel.loop != Id::none) kernels.push_back(std::move(kernel));
    return Id::none;
  });
  return kernels;
}

}  // namespace treadle::passes
