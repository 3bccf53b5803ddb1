// Walking, copying and rewriting regions.
#pragma once

#include <set>

#include "ir/builder.hpp"

namespace treadle::ir {

/// Visits each node of `region` and of the regions inside it, in program order.
void walk(const Function& function, const Region& region,
          const std::function<void(Id, const Node&)>& visit);
bool contains(const Function& function, const Region& region,
              const std::function<bool(const Node&)>& matches);
std::set<Id> nodes_in(const Function& function, const Region& region);
/// The storage that `region` may change.
std::set<Id> written_in(const Function& function, const Region& region);
SideTable<int> count_uses(const Function& function);
/// Whether control never reaches the end of `region`.
bool always_exits(const Function& function, const Region& region);

using Substitution = std::map<Id, Id>;

/// Appends a copy of `nodes` from `source`, which may be the builder's own function. Operands and
/// exit targets are looked up in `copies`, which gains the new nodes; the others are kept.
void clone(Builder& builder, const Function& source, std::span<const Id> nodes,
           Substitution& copies);

/// Rebuilds every region, inner ones first. `rule` sees each node with its operands already
/// replaced and a builder that stands before it, and returns the node's own id to keep it, another
/// value to replace it, or none to drop it.
using Rule = std::function<Id(Builder&, Id, Node&)>;
void rewrite(Function& function, const Rule& rule);
void rewrite(Function& function, Region& region, const Rule& rule);

}  // namespace treadle::ir
