// The integers and conditions of a function as polynomials and constraints, to prove things with.
#pragma once

#include <set>
#include <tuple>

#include "analysis/access.hpp"
#include "analysis/ranges.hpp"
#include "analysis/solver.hpp"

namespace treadle::analysis {

class Model {
 public:
  /// Whether sums and products of 32 bits or more are taken as exact without a proof.
  enum class Wrapping { respected, ignored };

  Model(const ir::Function& function, Ranges& ranges, Wrapping wrapping)
      : function_(function), ranges_(ranges), wrapping_(wrapping) {}

  /// From now on the nodes of `loop` have one value in each of two iterations, 0 and 1.
  /// `counters` is the storage that only grows while it runs, by prefix sums or atomic additions.
  void tell_iterations_apart(ir::Id loop, std::set<ir::Id> counters = {});

  /// Whether `condition` holds wherever `guards` do.
  bool proves(const Guards& guards, ir::Id condition);
  bool is_never_negative(const Guards& guards, ir::Id integer);
  /// Whether the two accesses cannot reach one element from two iterations of the loop.
  bool never_meet(const Access& first, const Access& second);

 private:
  using Facts = std::vector<Fact>;
  /// Atoms with one key are one atom, so what depends on no iteration is shared by both.
  using Key = std::tuple<ir::Op, ir::Id, int, std::vector<Polynomial>>;

  Polynomial value(ir::Id id, int iteration);
  std::optional<Polynomial> derived(ir::Id id, int iteration);
  /// The atom for `key`. A new one is given the facts that `define` makes of it.
  Polynomial atom(const Key& key, const std::function<Facts(const Polynomial&)>& define);
  Polynomial unknown(ir::Id id, int iteration);
  /// The result of an operation that gives `exact` unless that is outside its type.
  Polynomial wrapped(ir::Id id, const Polynomial& exact);
  Polynomial divided(const Polynomial& dividend, const Polynomial& divisor, bool rounds_down,
                     bool wants_remainder);
  /// The factor that a shift of `type` by `count` stands for.
  Polynomial power_of_two(const Polynomial& count, Scalar type);
  /// `form` with each dividend that it holds written as `quotient * divisor + remainder`.
  Polynomial with_dividends_split(Polynomial form) const;
  /// The pairs of atoms that play one part in the two iterations.
  std::vector<std::pair<Atom, Atom>> twins() const;
  /// That two iterations take slots that do not overlap, for the counters that `facts` speak of.
  Facts slot_lemmas(const Facts& facts);
  /// Whether `goal`, which is made on demand, cannot hold together with `guards`.
  bool refutes(const Guards& guards, const std::function<Facts()>& goal);
  /// A value that is `chosen` where `condition` holds, and else `other`.
  Polynomial choice(ir::Id condition, int iteration, const Polynomial& chosen,
                    const Polynomial& other);
  Facts facts_of(const Guard& guard, int iteration, int depth = 0);
  const Facts& known_from(const Guard& guard, int iteration);
  /// Adds the facts without cases that bear most directly on `goal`. They settle most questions
  /// quickly, and unrelated arithmetic cannot crowd them out.
  Facts with_nearest(Facts goal, const std::vector<const Fact*>& context) const;
  /// Adds the facts that bear on `goal`: those of its atoms, and the `context` that shares one.
  Facts completed(Facts goal, Facts context) const;

  const ir::Function& function_;
  Ranges& ranges_;
  Wrapping wrapping_;
  ir::Id loop_ = ir::Id::none;
  std::set<ir::Id> in_loop_;
  std::set<ir::Id> written_;
  std::set<ir::Id> counters_;
  std::map<std::pair<ir::Id, int>, Polynomial> values_;
  std::map<Key, Atom> atoms_;
  std::set<Atom> loop_atoms_;
  std::map<std::tuple<ir::Id, bool, int>, Facts> guard_facts_;
  std::set<Polynomial> powers_;
  std::set<Polynomial> strides_;  ///< the sums, such as `n + 2`, that multiply what iterations vary
  std::deque<Facts> definitions_;
  int depth_ = 0;
};

}  // namespace treadle::analysis
