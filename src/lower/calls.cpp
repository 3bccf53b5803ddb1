// Expanding calls in place, and the function that is called from outside.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/leaves.hpp"
#include "ir/traverse.hpp"
#include "lower/lower.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

using ir::Op;

/// Whether two views of one storage share no element, judged by the boxes that hold them.
Id are_apart(ir::Builder& builder, const Tensor& a, const Tensor& b) {
  Id apart = builder.boolean(false);
  const auto corners = [&](const Tensor& view) {
    Ids last;
    for (const Id extent : view.shape) {
      apart = builder.either(apart, builder.equal(extent, builder.i64(0)));
      last.push_back(builder.subtract(extent, builder.i64(1)));
    }
    std::pair box{view.located(Ids(last.size(), builder.i64(0))), view.located(last)};
    // A reshaped view keeps its elements between its corners only in storage of one axis.
    if (view.is_reshaped) box.first.resize(box.first.size() > 1 ? 0 : 1);
    return box;
  };
  const auto [a_low, a_high] = corners(a);
  const auto [b_low, b_high] = corners(b);
  for (std::size_t axis = 0; axis < std::min(a_low.size(), b_low.size()); ++axis) {
    apart = builder.either(apart, builder.either(builder.less(a_high[axis], b_low[axis]),
                                                 builder.less(b_high[axis], a_low[axis])));
  }
  return apart;
}

}  // namespace

ir::Function lower(const check::Instance& entry, SharedArrays& shared, Chunks chunks) {
  return Lowering(shared, chunks).entry(entry);
}

const check::Instance& Lowering::callee(const Term& term) const {
  return builder_.is_fast && term.fast_callee != nullptr ? *term.fast_callee : *term.callee;
}

Parts Lowering::call(const Term& term) {
  const check::Instance& instance = callee(term);
  const auto& operands = term.operands;
  std::vector<Parts> arguments;
  bool may_change = false;
  bool has_inout = false;
  for (std::size_t i = 0; i < operands.size(); ++i) has_inout |= check::assigns_operand(term, i);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const bool is_inout = instance.parameter(i).is_assignable();
    const bool is_exposed = std::any_of(operands.begin() + static_cast<std::ptrdiff_t>(i) + 1,
                                        operands.end(), check::may_assign);
    arguments.push_back(view(operands[i]));
    for (Tensor& leaf : arguments.back()) {
      const check::Variable& parameter = instance.parameter(i);
      // A copy of a vector would read the elements that other iterations own.
      const bool stays_a_view = !has_inout && !is_exposed && is_from_outside_the_loop(leaf);
      if (is_inout || stays_a_view) continue;
      const bool is_read_now = is_exposed || (!leaf.is_view() && leaf.may_change && has_inout);
      leaf = is_read_now ? kept(leaf, parameter.name) : deferred(leaf, parameter, parameter.name);
    }
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    for (Tensor& leaf : arguments[i]) {
      may_change = may_change || leaf.may_change;
      leaf.may_change = instance.parameter(i).is_assignable();
    }
  }
  require_apart(term, arguments);
  const auto first_local = static_cast<Id>(function_.size());
  Parts result = expand(instance, std::move(arguments), term.where, &term);
  for (Tensor& leaf : result) {
    leaf.may_change = may_change && leaf.storage < first_local && !is_vector(function_, leaf.shape);
  }
  return result;
}

void Lowering::require_apart(const Term& call, const std::vector<Parts>& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (std::size_t j = 0; j < arguments.size(); ++j) {
      const auto is_inout = [&](std::size_t k) {
        return call.callee->parameter(k).is_assignable();
      };
      if (i == j || !is_inout(i) || (is_inout(j) && j < i)) continue;
      const std::string fault =
          fmt::format("`{:.40}` shares elements with the `inout` argument `{:.40}`",
                      call[j].where.text(), call[i].where.text());
      for (const Tensor& a : arguments[i]) {
        for (const Tensor& b : arguments[j]) {
          if (a.storage != b.storage) continue;
          if (a.is_whole() && b.is_whole()) {
            throw Diagnostic("shared-inout", call[j].where, fault, "pass a copy made with `let`");
          }
          require(are_apart(builder_, a, b), fault);
        }
      }
    }
  }
}

void Lowering::bind_parameters(std::vector<Parts> arguments, const Term* call) {
  const check::Instance& instance = *frame_->instance;
  const std::function<void(const Term&, std::span<const Tensor>)> bind_sizes =
      [&](const Term& sizes, std::span<const Tensor> leaves) {
        for (std::size_t i = 0; i < sizes.operands.size(); ++i) {
          if (sizes[i].kind == Kind::new_size) {
            frame_->variables[sizes[i].number] = {scalar_tensor(Scalar::i64, leaves[0].shape[i])};
            ir::Node& extent = function_[leaves[0].shape[i]];
            if (extent.op == Op::parameter && extent.is_extent)
              extent.name = instance.variables[sizes[i].number].name;
          } else if (sizes[i].kind == Kind::sizes) {
            bind_sizes(sizes[i], leaves);
            leaves = leaves.subspan(leaf_types(sizes[i].type).size());
          }
        }
      };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    bind_sizes(instance.parameters[i].sizes, arguments[i]);
    frame_->variables[instance.parameters[i].variable] = std::move(arguments[i]);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const check::Variable& parameter = instance.parameter(i);
    if (parameter.type.is_scalar()) continue;
    const Term& sizes = instance.parameters[i].sizes;
    const std::vector<Ids> wanted = shapes(parameter.type, sizes);
    const Within within(*this, call != nullptr ? (*call)[i].where : parameter.where);
    conform(frame_->variables[instance.parameters[i].variable], wanted,
            fmt::format("the argument `{}`", parameter.name), sizes);
  }
}

Parts Lowering::run_body() {
  const check::Instance& instance = *frame_->instance;
  const Within within(*this, instance.where, instance.mode);
  frame_->result_shapes = shapes(instance.result, instance.result_sizes);
  if (!instance.returns_early) {
    statement(instance.body);
    return std::move(frame_->result);
  }
  {
    const Within at_call(*this, frame_->called_at);
    frame_->junction = open_junction(instance.result, frame_->result_shapes, instance.name);
  }
  builder_.scope(Op::block, [&](Id body) {
    frame_->body = body;
    statement(instance.body);
  });
  return close_junction(frame_->junction);
}

Parts Lowering::expand(const check::Instance& instance, std::vector<Parts> arguments,
                       const Location& where, const Term* call) {
  // The error bounds of the maths functions rest on strict arithmetic.
  const bool is_maths =
      instance.where.file->is_library && instance.where.file->name.starts_with("lib/math");
  const Within within(*this, where, {is_maths ? std::optional(false) : std::nullopt});
  if (instance.where.file != where.file) open_origin(instance.name, false);
  Frame frame{&instance, std::vector<Parts>(instance.variables.size()), where};
  Frame* caller = std::exchange(frame_, &frame);
  bind_parameters(std::move(arguments), call);
  Parts result;
  try {
    result = run_body();
  } catch (Diagnostic& fault) {
    if (is_in_library(fault.where) && is_in_library(instance.where) && !is_in_library(where))
      fault.notes.push_back({where, fmt::format("in this call of `{}`", instance.name)});
    throw;
  }
  frame_ = caller;
  return result;
}

ir::Function Lowering::entry(const check::Instance& instance) {
  function_.name = instance.name;
  builder_.where = instance.where;
  open_origin(instance.name, true);
  Frame frame{&instance, std::vector<Parts>(instance.variables.size())};
  frame_ = &frame;
  Bits slot = 0;
  const auto take = [&](Scalar type, std::string name) {
    return builder_.append(
        {.op = Op::parameter, .type = type, .number = slot++, .name = std::move(name)});
  };
  std::vector<Parts> arguments;
  for (std::size_t i = 0; i < instance.parameters.size(); ++i) {
    const check::Variable& parameter = instance.parameter(i);
    const std::vector<std::string> names = leaf_names(parameter.type, parameter.name);
    Parts& parts = arguments.emplace_back();
    for (const Type& leaf : leaf_types(parameter.type)) {
      const std::string& name = names[parts.size()];
      Tensor tensor{.type = leaf.scalar};
      for (std::size_t axis = 0; axis < leaf.shape.size(); ++axis) {
        tensor.shape.push_back(take(Scalar::i64, name + ".size"));
        function_[tensor.shape.back()].is_extent = true;
      }
      if (leaf.is_array()) {
        tensor.storage = function_.add({.op = Op::array_parameter,
                                        .type = leaf.scalar,
                                        .number = slot++,
                                        .where = parameter.where,
                                        .name = name});
      } else {
        tensor = scalar_tensor(leaf.scalar, take(leaf.scalar, name));
        if (parameter.is_assignable()) tensor = stored(tensor, name);
      }
      tensor.may_change = parameter.is_assignable();
      parts.push_back(std::move(tensor));
    }
  }
  // An array is declared once its shape is checked, with the extents that its type names.
  ir::Region shape_checks;
  builder_.inside(shape_checks, [&] { bind_parameters(arguments, nullptr); });
  for (const Id id : shape_checks) builder_.place(id);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    for (std::size_t leaf = 0; leaf < arguments[i].size(); ++leaf) {
      const Id storage = arguments[i][leaf].storage;
      if (arguments[i][leaf].shape.empty()) continue;
      const auto reads_it = [&](const ir::Node& node) {
        return node.op == Op::load && node.operands[0] == storage;
      };
      if (ir::contains(function_, shape_checks, reads_it)) {
        throw Diagnostic("bad-size", instance.parameter(i).where,
                         "a parameter's size cannot depend on the elements of an array");
      }
      function_[storage].operands = frame.variables[instance.parameters[i].variable][leaf].shape;
      builder_.place(storage);
    }
  }

  Parts results = run_body();
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parts& parts = frame.variables[instance.parameters[i].variable];
    if (instance.parameter(i).is_assignable())
      results.insert(results.end(), parts.begin(), parts.end());
  }
  Ids given;
  for (const Tensor& leaf : results) {
    given.insert(given.end(), leaf.shape.begin(), leaf.shape.end());
    const bool is_stored = leaf.is_whole() && function_[leaf.storage].op != Op::table;
    given.push_back(leaf.shape.empty() ? element(builder_, leaf)
                    : is_stored        ? leaf.storage
                                       : stored(leaf, "result").storage);
  }
  for (Bits i = 0; i < given.size(); ++i)
    builder_.append({.op = Op::result, .operands = {given[i]}, .number = i});
  return std::move(function_);
}

}  // namespace treadle::lower
