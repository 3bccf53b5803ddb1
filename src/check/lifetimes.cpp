#include "check/lifetimes.hpp"

#include <algorithm>
#include <utility>

namespace treadle::check {
namespace {

/// A value that outlives more assignments than this is simply stored.
constexpr std::size_t max_assignments = 1000;

/// Time is the number of assignments so far, in the order of the source.
class Lifetimes {
 public:
  explicit Lifetimes(Instance& instance) : instance_(instance), lives_(instance.variables.size()) {}

  void find() {
    statement(instance_.body);
    for (std::size_t i = 0; i < lives_.size(); ++i) {
      const Life& life = lives_[i];
      Variable& variable = instance_.variables[i];
      variable.is_read_once = life.passes == 1;
      if (variable.type.is_scalar() || life.end - life.begin > max_assignments) continue;
      variable.changed_meanwhile.emplace(assigned_.data() + life.begin,
                                         assigned_.data() + life.end);
    }
  }

 private:
  struct Life {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t loops = 0;  ///< how many stand around its declaration
    int passes = 0;
  };
  struct Loop {
    const Term* term;
    std::vector<std::size_t> needed;  ///< the variables that its next iteration may use again
  };

  void need_until_now(const std::vector<std::size_t>& variables) {
    for (const std::size_t variable : variables) lives_[variable].end = assigned_.size();
  }

  void note_assignments(const Term& term) {
    for (std::size_t i = 0; i < term.operands.size(); ++i) {
      if (assigns_operand(term, i)) assigned_.push_back(root_of(term[i]).number);
    }
  }

  /// A value is needed to the end of its statement. Only an assignment minds overlap by itself.
  void statement(const Term& term) {
    std::vector<std::size_t> outer = std::exchange(used_, {});
    const bool is_assignment = term.kind == Kind::assign || term.kind == Kind::update;
    if (is_assignment) {
      for (const Term& operand : term.operands) visit(operand);
    } else {
      visit(term);
    }
    need_until_now(std::exchange(used_, std::move(outer)));
    if (is_assignment) note_assignments(term);
    if (term.kind == Kind::bind)
      lives_[term.number] = {assigned_.size(), assigned_.size(), loops_.size()};
  }

  void visit(const Term& term) {
    switch (term.kind) {
      case Kind::variable: return use(term.number, {});
      case Kind::directed: return statement(term[0]);
      case Kind::block:
        for (std::size_t i = 0; i + 1 < term.operands.size(); ++i) statement(term[i]);
        return visit(term.operands.back());
      case Kind::while_loop:
      case Kind::for_loop:
      case Kind::parallel: loops_.push_back({&term}); break;
      case Kind::extent:
        if (term[0].kind == Kind::variable) return;
        break;
      default: break;
    }
    std::span operands(term.operands);
    if (term.kind == Kind::index && term[0].kind == Kind::variable) {
      operands = operands.subspan(1);
      use(term[0].number, operands);
    }
    for (const Term& operand : operands) visit(operand);
    note_assignments(term);
    if (loops_.empty() || loops_.back().term != &term) return;
    need_until_now(loops_.back().needed);
    loops_.pop_back();
  }

  /// Whether each iteration of `loop` picks other elements by `subscripts`.
  static bool steps_through(const Loop& loop, std::span<const Term> subscripts) {
    const auto is_subscript = [&](const Term& range) {
      return std::any_of(subscripts.begin(), subscripts.end(), [&](const Term& subscript) {
        return subscript.kind == Kind::variable && subscript.number == range.number;
      });
    };
    const std::vector<Term>& parts = loop.term->operands;
    return loop.term->kind != Kind::while_loop &&
           std::all_of(parts.begin(), parts.end() - 1, is_subscript);
  }

  void use(std::size_t variable, std::span<const Term> subscripts) {
    Life& life = lives_[variable];
    used_.push_back(variable);
    ++life.passes;
    if (life.loops < loops_.size()) loops_[life.loops].needed.push_back(variable);
    for (std::size_t i = life.loops; i < loops_.size() && life.passes == 1; ++i) {
      if (!steps_through(loops_[i], subscripts)) ++life.passes;
    }
  }

  Instance& instance_;
  std::vector<Life> lives_;
  std::vector<std::size_t> assigned_;
  std::vector<std::size_t> used_;  ///< by the current statement
  std::vector<Loop> loops_;
};

}  // namespace

void find_lifetimes(Instance& instance) { Lifetimes(instance).find(); }

}  // namespace treadle::check
