// The part of a loop's body that settles what each iteration adds to its prefix sums.
#pragma once

#include "ir/traverse.hpp"

namespace treadle::passes {

class PrefixSlice {
 public:
  /// `shared` is the storage of all the prefix sums that the iterations of `loop` share, and
  /// `wanted` those whose addends to find.
  PrefixSlice(ir::Function& function, ir::Id loop, std::set<ir::Id> shared,
              const std::set<ir::Id>& wanted);

  /// Why the addends cannot be known before the loop runs, or an empty text.
  const std::string& obstacle() const { return obstacle_; }
  /// The storage from outside the loop that the slice writes, and then reads.
  std::set<ir::Id> written() const;

  /// Makes the slice give the same bits in each of its copies as in the loop.
  void fix_rounding();
  /// Appends a copy in which each wanted prefix sum is an update, which `redirect` may change.
  /// `copies` must have the loop's indices, unless the copy stands in the loop.
  void emit(ir::Builder& builder, ir::Substitution& copies,
            const std::function<void(ir::Node&)>& redirect) const;

 private:
  struct Position {
    ir::Id parent = ir::Id::none;
    int order = 0;
    int earliest = 0;  ///< the order of the outermost loop around it, or its own
  };

  void survey(const ir::Region& region, ir::Id parent, int loop_start);
  bool may_precede(ir::Id first, ir::Id second) const {
    return positions_.at(first).earliest <= positions_.at(second).order;
  }
  bool is_shared_prefix(ir::Id id) const;
  void add_needs(ir::Id id, ir::Ids& pending);
  /// Adds `root` with all that it needs. If that cannot be, adds nothing and gives the cause.
  ir::Id include(ir::Id root);
  void include_checks();
  void guard(ir::Builder& builder, const ir::Node& access) const;

  ir::Function& function_;
  ir::Region statements_;
  std::set<ir::Id> shared_;
  std::map<ir::Id, Position> positions_;
  std::map<ir::Id, ir::Ids> writers_;  ///< by storage
  std::map<ir::Id, ir::Ids> exits_;    ///< by target
  std::set<ir::Id> nodes_;
  bool lacks_checks_ = false;
  std::string obstacle_;
};

}  // namespace treadle::passes
