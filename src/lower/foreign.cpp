// Calls of a provider's routine.
#include <fmt/core.h>

#include "base/cluster/routines.hpp"
#include "base/strided.hpp"
#include "lower/lowering.hpp"

namespace treadle::lower {

using ir::Op;

Parts Lowering::foreign(const Term& term) {
  Location where = frame_->called_at.file != nullptr ? frame_->called_at : term.where;
  // Ranks that are out of step are a fault of the user's program.
  if (cluster::provides(*term.routine) && is_in_library(where) && library_call_.file != nullptr)
    where = library_call_;
  const bool is_call = term.kind == Kind::foreign;
  if (parallel_depth_ > 0) {
    throw Diagnostic(
        "bad-extern", is_call || frame_->instance->is_extern ? where : term.where,
        fmt::format("`{}` is an `extern fn`, which runs only on the host", term.routine->name),
        "use it outside every `parallel`, and on whole arrays");
  }
  Routine routine = *term.routine;
  routine.place = where.place();
  const auto append = [&](ir::Node node) {
    node.number = function_.routines.size();
    function_.routines.push_back(routine);
    return builder_.append(std::move(node));
  };
  if (!is_call) return {scalar_tensor(Scalar::boolean, append({.op = Op::is_provided}))};

  const auto by_value = [](Scalar type) {
    return is_float(type) ? Routine::real : Routine::integer;
  };
  const auto only_element = [&](const Tensor& cell) { return item_of(cell, {builder_.i64(0)}); };
  Ids operands;
  Parts result;
  routine.passing += term.type.is_nothing() ? Routine::nothing : by_value(term.type.scalar);
  if (!term.type.is_nothing()) {
    result = {only_element(allocate(term.type.scalar, {builder_.i64(1)}, "result"))};
    operands.push_back(result[0].storage);
  }
  std::vector<std::pair<Tensor, Tensor>> copied_back;
  for (const Term& argument : term.operands) {
    const check::Variable& parameter = frame_->instance->variables[argument.number];
    const Tensor given = view(argument)[0];
    if (given.shape.empty() && !parameter.is_assignable()) {
      routine.passing += by_value(given.type);
      operands.push_back(element(builder_, given));
      continue;
    }
    if (routine.has(Routine::cuda) && parameter.type.is_array()) {
      routine.passing +=
          parameter.is_assignable() ? Routine::modify_on_device : Routine::read_on_device;
    } else {
      routine.passing += parameter.is_assignable() ? Routine::modify : Routine::read;
    }
    const bool has_stride = routine.has(strided_trait) && parameter.type.shape.size() == 2;
    Tensor passed = given;
    if (!(given.is_whole() || (has_stride && given.is_block)) || given.shape.empty() ||
        function_[given.storage].op == Op::table) {
      passed = given.shape.empty()
                   ? only_element(allocate(given.type, {builder_.i64(1)}, parameter.name))
                   : allocate(given.type, given.shape, parameter.name);
      write(passed, given);
      if (parameter.is_assignable()) copied_back.emplace_back(given, passed);
    }
    operands.push_back(passed.storage);
    if (!routine.has(strided_trait)) continue;
    const Ids extents = whole_of(function_, passed.storage, false).shape;
    const Ids corner = passed.located(Ids(passed.shape.size(), builder_.i64(0)));
    routine.passing += Routine::integer;
    operands.push_back(
        builder_.multiply(builder_.linearise(corner, extents),
                          builder_.i64(static_cast<std::int64_t>(size_of(given.type)))));
    if (!has_stride) continue;
    routine.passing += Routine::integer;
    operands.push_back(extents[1]);
  }
  append({.op = Op::foreign, .operands = std::move(operands)});
  for (const auto& [place, copy] : copied_back) write(place, copy);
  return result;
}

Parts Lowering::host_threads(const Term& term) {
  if (parallel_depth_ > 0) {
    throw Diagnostic("bad-extern", term.where, "`device.threads` is known only on the host",
                     "read it before the `parallel`");
  }
  const ir::Id count = builder_.append({.op = Op::host_threads, .type = Scalar::i64});
  return {scalar_tensor(Scalar::i64, count)};
}

}  // namespace treadle::lower
