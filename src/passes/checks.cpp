#include "passes/checks.hpp"

#include "analysis/model.hpp"
#include "ir/traverse.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;

Id as_word(Builder& b, Id value) {
  const Scalar type = b.type_of(value);
  if (type == Scalar::boolean) {
    return b.select(value, b.constant(Scalar::u64, 1), b.constant(Scalar::u64, 0));
  }
  if (is_float(type)) value = b.bitcast(integer_type(width_of(type), false), value);
  return b.convert(Scalar::u64, value);
}

}  // namespace

void remove_needless_checks(Function& function, Checks to_prove) {
  analysis::Ranges ranges(function);
  analysis::Model model(function, ranges, analysis::Model::Wrapping::respected);
  // Outside loops a check is cheaper to make than to prove.
  SideTable<bool> is_in_loop;
  walk(function, function.body, [&](Id id, const Node& node) {
    for (const Region* region : {&node.body, &node.otherwise}) {
      for (const Id inner : *region) is_in_loop[inner] = is_in_loop[id] || node.is_loop();
    }
  });
  SideTable<Levels> levels = levels_of(function);
  const auto is_wanted = [&](Id id) {
    const Checks side = levels[id].kernel == Id::none ? Checks::on_host : Checks::in_kernels;
    return is_in_loop[id] && (to_prove == Checks::all || to_prove == side);
  };
  std::set<Id> needless;
  analysis::Guards guards;
  analysis::walk_guarded(
      function, function.body, guards, [&](Id id, const analysis::Guards& known) {
        const Node& node = function[id];
        if (node.op != Op::check) return;
        if (node.is_unchecked || (is_wanted(id) && model.proves(known, node.operands[0]))) {
          needless.insert(id);
        }
      });
  rewrite(function, [&](Builder&, Id id, Node&) { return needless.contains(id) ? Id::none : id; });
}

void lower_checks(Function& function, Id work, const std::function<void(Builder&)>& give_up) {
  rewrite(function, function[work].body, [&](Builder& b, Id id, Node& node) {
    if (node.op == Op::print) {
      for (Id& value : node.operands) value = as_word(b, value);
    }
    if (node.op != Op::check) return id;
    b.branch(b.invert(node.operands[0]), [&] {
      Ids words;
      for (const Id value : std::span(node.operands).subspan(1)) words.push_back(as_word(b, value));
      b.append({.op = Op::fail, .operands = words, .number = node.number});
      if (give_up) give_up(b);
      b.exit(work);
    });
    return Id::none;
  });
}

}  // namespace treadle::passes
