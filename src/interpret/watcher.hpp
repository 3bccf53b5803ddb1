// Finds the races of a run, by remembering which iteration touched each element.
#pragma once

#include "interpret/interpret.hpp"

namespace treadle::interpret {

class Watcher {
 public:
  Watcher(const ir::Function& function, const Watch& watch) : function_(function), watch_(watch) {}

  bool watches(const ir::Node& loop) const {
    return loop.op == ir::Op::parallel && (watch_.every_loop || !loop.pins.disjoint.empty());
  }
  bool is_active() const { return !running_.empty(); }

  void enter(ir::Id loop);
  void start_iteration() { ++running_.back()->iteration; }
  void leave() { running_.pop_back(); }

  /// Notes an access to the element at the row-major `position`, and throws an Error if it races.
  /// `element` gives the element's name.
  void touch(ir::Id access, std::size_t position, const std::function<std::string()>& element);

 private:
  /// The first iteration to touch an element. Later ones pass only if they can share it.
  struct Touch {
    std::uint64_t iteration = 0;
    ir::Id access = ir::Id::none;
    bool is_exclusive = false;  ///< that iteration used it in two ways
  };
  struct Storage {
    bool is_promised = false;
    bool may_accumulate = false;
    std::vector<Touch> touches;
  };
  /// Iterations are numbered through all the runs of a loop, so no run has to clear the touches.
  struct Loop {
    ir::Id id = ir::Id::none;
    std::uint64_t first_iteration = 0;
    std::uint64_t iteration = 0;
    std::map<ir::Id, Storage> watched;
  };

  static bool can_share(const Storage& storage, const ir::Node& a, const ir::Node& b);
  [[noreturn]] void report(const Loop& loop, const Touch& earlier, ir::Id access,
                           const std::string& element) const;

  const ir::Function& function_;
  const Watch& watch_;
  std::map<ir::Id, Loop> loops_;
  std::vector<Loop*> running_;
};

}  // namespace treadle::interpret
