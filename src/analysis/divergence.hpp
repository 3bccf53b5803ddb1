// How the values and the control flow of a parallel loop differ among neighbouring iterations that
// run in lockstep.
//
// A lane that skips an arm, or leaves a block or loop before the others, is parked at the end of
// that construct until they get there.
#pragma once

#include <set>

#include "ir/function.hpp"

namespace treadle::analysis {

enum class Spread : std::uint8_t {
  uniform,
  consecutive,  ///< lane 0's value plus the lane's number, wrapping in its type
  varying,
};

class Divergence {
 public:
  /// The lanes are consecutive values of the last index of `loop`.
  Divergence(const ir::Function& function, ir::Id loop);

  /// Of a value or a variable.
  Spread spread(ir::Id id) { return facts_[id].spread; }
  bool is_uniform(ir::Id id) { return spread(id) == Spread::uniform; }
  /// About how far, from 1 to 4, an integer moves from one lane to the next. 0 if there is no
  /// telling.
  int likely_stride(ir::Id id, int depth = 0);
  /// Whether an exit cannot be a jump, or a store must keep the values of parked lanes.
  bool is_masked(ir::Id id) { return facts_[id].is_masked; }
  /// Whether lanes are ever parked at the end of a block or loop.
  bool parks(ir::Id scope) { return facts_[scope].parks; }
  /// The constructs around `id` at which lanes that were inside it may be parked.
  const std::set<ir::Id>& escapes(ir::Id id) { return facts_[id].escapes; }

 private:
  struct Facts {
    Spread spread = Spread::uniform;
    bool is_masked = false;
    bool parks = false;
    std::set<ir::Id> escapes;
    int position = 0;   ///< in program order; 0 outside the loop
    int body_end = 0;   ///< the position after its body
    int end = 0;        ///< and after its other arm
    int last_read = 0;  ///< of a variable
  };
  struct Open {
    ir::Id id;
    bool is_parked;
    int resumes_at;
  };

  void number(const ir::Region& region, int& position);
  void find_last_reads(const ir::Region& region, ir::Ids& loops);
  void visit(const ir::Region& region);
  void visit_construct(ir::Id id);
  void visit_exit(ir::Id id);
  void visit_store(ir::Id id);
  Spread spread_of(const ir::Node& node);
  template <class T>
  void raise(T& fact, T value);

  const ir::Function& function_;
  ir::SideTable<Facts> facts_;
  std::vector<Open> open_;
  bool has_changed_ = true;
};

}  // namespace treadle::analysis
