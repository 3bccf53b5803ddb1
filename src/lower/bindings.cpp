// Naming a value, and deciding whether it needs memory of its own.
#include <algorithm>

#include "lower/lowering.hpp"

namespace treadle::lower {
namespace {

/// A longer chain is cut, so that a long run of `let`s does not nest without bound.
constexpr int max_deferred_depth = 64;

}  // namespace

Tensor Lowering::deferred(Tensor tensor, const check::Variable& variable, const std::string& name) {
  if (is_vector(function_, tensor.shape)) return settled(builder_, tensor);
  if (tensor.is_view()) return tensor;
  if (!variable.is_read_once || tensor.depth > max_deferred_depth) return stored(tensor, name);
  tensor.is_deferred = true;
  return tensor;
}

bool Lowering::changes_during(const check::Variable& variable, const Tensor& tensor) const {
  if (!tensor.may_change) return false;
  if (!variable.changed_meanwhile) return true;
  for (const std::size_t changed : *variable.changed_meanwhile) {
    for (const Tensor& leaf : frame_->variables[changed]) {
      if (tensor.reads(leaf.storage)) return true;
    }
  }
  return false;
}

void Lowering::bind(const Term& term) {
  const check::Variable& variable = frame_->instance->variables[term.number];
  const std::vector<std::string> names = leaf_names(variable.type, variable.name);
  const auto first_new = static_cast<Id>(function_.size());
  Parts parts = term[0].kind == Kind::zeros ? view(term[0]) : value(term[0]);
  const Parts given = parts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Tensor& leaf = parts[i];
    if (!variable.is_assignable()) {
      leaf = changes_during(variable, leaf) ? kept(leaf, names[i])
                                            : deferred(leaf, variable, names[i]);
      if (!leaf.shape.empty()) continue;
      ir::Node& node = function_[element(builder_, leaf)];
      if (node.name.empty() && node.op != ir::Op::constant) node.name = names[i];
      continue;
    }
    // Storage that the value itself made has no other name, so the variable takes it over.
    const auto reads_it = [&](const Tensor& other) { return other.reads(leaf.storage); };
    const bool is_new = leaf.is_whole() && leaf.storage >= first_new &&
                        function_[leaf.storage].op != ir::Op::table &&
                        std::count_if(given.begin(), given.end(), reads_it) == 1;
    if (!is_new) leaf = stored(leaf, names[i]);
    function_[leaf.storage].name = names[i];
    leaf.may_change = true;
  }
  frame_->variables[term.number] = std::move(parts);
}

}  // namespace treadle::lower
