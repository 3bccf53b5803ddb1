#include <fmt/core.h>

#include <stdexcept>

#include "emit/printer.hpp"

namespace treadle::emit {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

class KernelPrinter : public Printer {
 public:
  KernelPrinter(const passes::Kernel& kernel, const Target& target, Audience audience)
      : Printer(kernel.function, dialect_of(target.dialect), audience),
        descriptor_(kernel.descriptor),
        resident_groups_(kernel.schedule.resident_groups),
        refills_(kernel.schedule.refilled_loop != Id::none),
        target_(target) {
    for (const Id id : function_.body) {
      const Node& node = function_[id];
      if (node.op == Op::parameter || node.op == Op::array_parameter) parameters_[node.number] = id;
    }
  }

  std::string text() {
    std::string list =
        fmt::format("{}Status* status, const i64 {}, const i64 {}", dialect_.global,
                    parameter_name(passes::begin_slot), parameter_name(passes::end_slot));
    std::string unpacked = "status, begin, end";
    for (Bits slot = 0; slot < descriptor_.arguments.size(); ++slot) {
      const std::string type = parameter_type(descriptor_.arguments[slot]);
      list += fmt::format(",\n    {} {}{}", type, type.ends_with('*') ? "__restrict " : "",
                          parameter_name(slot));
      if (takes_windows() && descriptor_.arguments[slot].is_array())
        list += fmt::format(" WINDOW({})", parameter_name(slot));
      unpacked += fmt::format(",\n    from_word<{}>(words[{}])", type, slot);
    }
    const std::string head =
        fmt::format("\n// The parallel loop at {}\n{}", quoted(descriptor_.place), tables());
    const std::string start =
        fmt::format(fmt::runtime(dialect_.kernel), descriptor_.group_size, resident_groups_);
    if (target_.has_groups()) {
      return fmt::format("{}{} {}(\n    {} ON_CHIP_PARAMETER) {{\n{}}}\n", head, start,
                         descriptor_.name, list, poll_counter() + body());
    }
    return fmt::format(
        "{0}{6}static void run_{1}(\n    {2}) {{\n{3}}}\n"
        "{4} {1}(Status* status, i64 begin, i64 end, const u64* words) {{\n  run_{1}({5});\n}}\n",
        head, descriptor_.name, list, body(), start, unpacked, refills_ ? "REFILLS " : "");
  }

 private:
  bool takes_windows() const {
    return !target_.has_addresses() && descriptor_.cuts.obstacle.empty();
  }

  /// A bool is passed as a u32, from which its node is defined.
  std::string parameter_name(Bits slot) const {
    const auto found = parameters_.find(slot);
    if (found == parameters_.end()) return fmt::format("unused{}", slot & 0xFFFF);
    const Node& node = function_[found->second];
    return name(found->second) +
           (node.op == Op::parameter && node.type == Scalar::boolean ? "_word" : "");
  }

  std::string parameter_type(const KernelArgument& argument) const {
    using Role = KernelArgument::Role;
    if (argument.is_array() || argument.role == Role::scratch) {
      return fmt::format("{}{}{}*", dialect_.global, argument.role == Role::read ? "const " : "",
                         element_type(argument.type));
    }
    return std::string(name_of(
        size_of(argument.type) < 4 ? integer_type(32, is_signed(argument.type)) : argument.type));
  }

  std::string address(const Node& node) const {
    return fmt::format("&{}[{}]", name(node.operands[0]), value(node.subscripts()[0]));
  }

  /// The last argument of a masked access; one for all lanes has none.
  std::string mask(Id id) const { return function_.constant_bits(id) == 1 ? "" : ", " + lanes(id); }

  std::string length(Id array) const {
    const auto count = function_.constant_count(array);
    return count ? std::to_string(*count) : value(function_[array].operands[0]);
  }

  void lane_access(Id id, const Node& node) {
    const ir::Ids& operands = node.operands;
    const std::string array = name(operands[0]);
    switch (node.op) {
      case Op::load_packet:
        return define(
            id, fmt::format("load_packet({} + {}{})", array, term(operands[1]), mask(operands[2])));
      case Op::gather:
        return define(
            id,
            fmt::format("{}({}, {}, {}, {})",
                        node.number > 0 ? fmt::format("gather_near<{}>", node.number) : "gather",
                        array, length(operands[0]), lanes(operands[1]), lanes(operands[2])));
      case Op::gather_runs:
        return define(id, fmt::format("gather_runs<{}, {}>({}, {}, {})", value(operands[3]),
                                      node.number, array, lanes(operands[1]), lanes(operands[2])));
      case Op::gather_fours:
        return define(id, fmt::format("gather_fours<{}>({}, {}, {})", node.number, array,
                                      lanes(operands[1]), lanes(operands[2])));
      case Op::store_packet:
        return line(fmt::format("store_packet({} + {}, {}{});", array, term(operands[2]),
                                lanes(operands[1]), mask(operands[3])));
      case Op::scatter:
        return line(fmt::format("scatter({}, {}, {}, {});", array, lanes(operands[2]),
                                lanes(operands[1]), lanes(operands[3])));
      case Op::scatter_atomic: {
        const Node& storage = function_[operands[0]];
        std::string call = fmt::format("scatter_{}{}>({}, {}",
                                       operands.size() == 5
                                           ? "swap_if<"
                                           : fmt::format("atomic<by_{}, ", info(node.combine).name),
                                       storage.op == Op::array_parameter && !storage.is_scratch,
                                       array, lanes(operands[operands.size() - 2]));
        for (const Id operand : std::span(operands).subspan(1, operands.size() - 3))
          call += ", " + lanes(operand);
        return define(id, fmt::format("{}, {})", call, lanes(operands.back())));
      }
      case Op::scatter_update:
        return line(fmt::format(
            "scatter_update<by_{}, {}>({}, {}, {}, {}, {}, splat({}));", info(node.combine).name,
            node.is_team_wide, array, lanes(operands[2]), lanes(operands[1]), lanes(operands[3]),
            value(operands[4]), literal(node.type, identity(node.combine, node.type))));
      default: throw std::logic_error(fmt::format("a kernel has a `{}`", info(node.op).name));
    }
  }

  void special(Id id, const Node& node) override {
    const std::string type = element_type(node.type);
    switch (node.op) {
      case Op::parameter:
        if (node.type == Scalar::boolean) define(id, name(id) + "_word != 0");
        return;
      case Op::array_parameter:
        if (target_.dialect == Target::Dialect::cuda)
          line(fmt::format("IS_ALIGNED({});", name(id)));
        if (takes_windows() && descriptor_.arguments[node.number].is_array())
          line(fmt::format("SHIFT_WINDOW({});", name(id)));
        return;
      case Op::on_chip_array:
        return line(fmt::format("{}{} {}[{}] ALIGNED;", dialect_.on_chip, type, name(id),
                                *function_.constant_count(id)));
      case Op::on_chip_part:
        return line(fmt::format("{0}{1}* const {2} = ({0}{1}*)(({0}u8*)on_chip + {3});",
                                dialect_.on_chip_pointer, type, name(id), term(node.operands[0])));
      case Op::prefetch:
        return line(fmt::format("__builtin_prefetch({} + {}, 0, 2);", name(node.operands[0]),
                                term(node.operands[1])));
      case Op::poll:
        return define(id, std::string(target_.has_groups() ? "(++polls & 1023) == 0 && " : "") +
                              fmt::format("*(const volatile {}u32*)&status->has_failed != 0",
                                          dialect_.global));
      case Op::barrier: return line("group_barrier();");
      case Op::leads: return define(id, "leads()");
      case Op::has_failed: return define(id, "has_failed(status)");
      case Op::any_in_step:
      case Op::count_in_step:
      case Op::barrier_vote:
        return define(id, fmt::format("{}({})", info(node.op).name, value(node.operands[0])));
      case Op::shuffle:
        return define(id, fmt::format("shuffle_{}({}, {})", type, value(node.operands[0]),
                                      value(node.operands[1])));
      case Op::atomic:
        if (node.is_look_back()) {
          return define(id, fmt::format("look_back(status, {}, {}, {})", name(node.operands[0]),
                                        value(node.operands[2]), value(node.operands[1])));
        }
        if (is_float(node.type) && target_.dialect == Target::Dialect::opencl) {
          return define(id, fmt::format("atomically_add_float({}, {})", address(node),
                                        value(node.operands[1])));
        }
        return define(id, fmt::format("atomically_{}({}, {})", info(node.combine).name,
                                      address(node), value(node.operands[1])));
      case Op::atomic_swap_if: {
        const bool is_global = function_[node.operands[0]].op == Op::array_parameter;
        return define(id,
                      fmt::format("swap_if(({}{}*){}, {}, {})",
                                  is_global ? dialect_.global : dialect_.on_chip_pointer, type,
                                  address(node), value(node.operands[2]), value(node.operands[1])));
      }
      case Op::fail:
      case Op::print:
        return line(fmt::format("{{ {} record_{}(status, words, {}); }}", record(node),
                                node.op == Op::fail ? "failure" : "line",
                                node.operands.size() + 1));
      default: return lane_access(id, node);
    }
  }

  const KernelDescriptor& descriptor_;
  int resident_groups_;
  bool refills_;
  const Target& target_;
  std::map<Bits, Id> parameters_;
};

std::vector<std::string_view> preludes_of(const Target& target) {
  switch (target.dialect) {
    case Target::Dialect::cuda: return {"cuda.inc", "wrapping.inc", "status.inc", "look_back.inc"};
    case Target::Dialect::opencl: return {"opencl.inc", "wrapping.inc", "status.inc"};
    default: break;
  }
  return {"scalars.inc", "status.inc", "vectors.inc",
          target.lanes == 16  ? "avx512.inc"
          : target.lanes == 8 ? "avx2.inc"
                              : "portable.inc",
          "lanes.inc"};
}

}  // namespace

std::string kernels_prelude(const Target& target) {
  std::string text = target.has_groups() ? "" : fmt::format("#define LANES {}\n", target.lanes);
  for (const std::string_view prelude : preludes_of(target)) text += embedded::prelude(prelude);
  return text;
}

std::string kernel_function(const passes::Kernel& kernel, const Target& target, Audience audience) {
  return KernelPrinter(kernel, target, audience).text();
}

std::string kernels_source(const std::vector<passes::Kernel>& kernels, const Target& target,
                           Audience audience) {
  std::string text = kernels_prelude(target);
  for (const passes::Kernel& kernel : kernels) text += kernel_function(kernel, target, audience);
  return text;
}

}  // namespace treadle::emit
