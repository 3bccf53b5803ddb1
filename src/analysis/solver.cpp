// Fourier-Motzkin elimination with integer rounding (Pugh's Omega test without its exact part),
// under a search over cases.
#include "analysis/solver.hpp"

#include <algorithm>
#include <numeric>

namespace treadle::analysis {
namespace {

constexpr std::size_t max_rows = 400;

/// Column 0 is the constant.
struct Row {
  std::vector<std::int64_t> cells;
  bool is_equation = false;
};
using Rows = std::vector<Row>;

/// `a * x + b * y`; false if a cell overflows.
bool combine(const Row& x, std::int64_t a, const Row& y, std::int64_t b, Row& sum) {
  sum.cells.resize(x.cells.size());
  for (std::size_t i = 0; i < x.cells.size(); ++i) {
    const __int128 cell =
        static_cast<__int128>(x.cells[i]) * a + static_cast<__int128>(y.cells[i]) * b;
    if (cell > INT64_MAX || cell < -INT64_MAX) return false;
    sum.cells[i] = static_cast<std::int64_t>(cell);
  }
  return true;
}

/// Divides each row by the common factor of its coefficients, and drops the rows that others imply.
/// False if a row cannot hold.
bool tighten(Rows& rows) {
  Rows kept;
  for (Row& row : rows) {
    std::int64_t factor = 0;
    for (std::size_t i = 1; i < row.cells.size(); ++i) factor = std::gcd(factor, row.cells[i]);
    const std::int64_t constant = row.cells[0];
    if (factor == 0) {
      if (row.is_equation ? constant != 0 : constant < 0) return false;
      continue;
    }
    if (row.is_equation && constant % factor != 0) return false;
    for (std::size_t i = 0; factor > 1 && i < row.cells.size(); ++i) row.cells[i] /= factor;
    if (constant % factor < 0) --row.cells[0];
    const auto parallel = std::find_if(kept.begin(), kept.end(), [&](const Row& other) {
      return !row.is_equation && !other.is_equation &&
             std::equal(row.cells.begin() + 1, row.cells.end(), other.cells.begin() + 1);
    });
    if (parallel == kept.end()) {
      kept.push_back(std::move(row));
    } else {
      parallel->cells[0] = std::min(parallel->cells[0], row.cells[0]);
    }
  }
  rows = std::move(kept);
  return true;
}

/// One step of Euclid's algorithm on an equation; at a coefficient of 1 it removes an unknown.
void reduce(Rows& rows, Row equation) {
  std::size_t pivot = 0;
  for (std::size_t i = 1; i < equation.cells.size(); ++i) {
    if (equation.cells[i] != 0 &&
        (pivot == 0 || std::abs(equation.cells[i]) < std::abs(equation.cells[pivot])))
      pivot = i;
  }
  const std::int64_t least = equation.cells[pivot];
  for (std::int64_t& cell : equation.cells) cell /= least;
  if (std::abs(least) != 1) equation.cells[pivot] = 0;
  Rows changed;
  for (const Row& row : rows) {
    Row sum{{}, row.is_equation};
    if (combine(row, 1, equation, -row.cells[pivot], sum)) changed.push_back(std::move(sum));
  }
  rows = std::move(changed);
}

/// The unknown to eliminate next: one that loses no precision if there is one, and then the
/// cheapest.
std::size_t cheapest_column(const Rows& rows) {
  std::size_t best = 0;
  std::size_t best_cost = SIZE_MAX;
  for (std::size_t column = 1; column < rows[0].cells.size(); ++column) {
    std::size_t lower = 0;
    std::size_t upper = 0;
    bool has_coarse_lower = false;
    bool has_coarse_upper = false;
    for (const Row& row : rows) {
      lower += row.cells[column] > 0 ? 1 : 0;
      upper += row.cells[column] < 0 ? 1 : 0;
      has_coarse_lower = has_coarse_lower || row.cells[column] > 1;
      has_coarse_upper = has_coarse_upper || row.cells[column] < -1;
    }
    const std::size_t cost = lower * upper + (has_coarse_lower && has_coarse_upper ? max_rows : 0);
    if (lower + upper > 0 && cost < best_cost) {
      best = column;
      best_cost = cost;
    }
  }
  return best;
}

bool may_have_solution(Rows rows) {
  while (tighten(rows)) {
    if (rows.empty() || rows.size() > max_rows) return true;
    const auto equation =
        std::find_if(rows.begin(), rows.end(), [](const Row& row) { return row.is_equation; });
    if (equation != rows.end()) {
      reduce(rows, *equation);
      continue;
    }
    const std::size_t column = cheapest_column(rows);
    Rows rest;
    for (const Row& lower : rows) {
      if (lower.cells[column] == 0) rest.push_back(lower);
      for (std::size_t i = 0; lower.cells[column] > 0 && i < rows.size(); ++i) {
        Row sum;
        if (rows[i].cells[column] < 0 &&
            combine(lower, -rows[i].cells[column], rows[i], lower.cells[column], sum)) {
          rest.push_back(std::move(sum));
        }
      }
    }
    if (rest.size() > 4 * max_rows) return true;
    rows = std::move(rest);
  }
  return false;
}

Rows joined(Rows a, const Rows& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

using Choice = std::vector<Rows>;

bool refute(Rows known, std::vector<Choice> choices, int& effort) {
  if (!may_have_solution(known)) return true;
  // Drop the cases that cannot hold, and adopt any that is the last of its choice.
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Choice& choice : choices) {
      if (effort <= 0) return false;
      effort -= static_cast<int>(choice.size());
      std::erase_if(choice,
                    [&](const Rows& rows) { return !may_have_solution(joined(known, rows)); });
      if (choice.empty()) return true;
      if (choice.size() > 1) continue;
      known = joined(std::move(known), choice[0]);
      has_changed = true;
    }
    std::erase_if(choices, [](const Choice& choice) { return choice.size() == 1; });
  }
  if (choices.empty()) return false;
  const Choice split = std::move(choices.front());
  choices.erase(choices.begin());
  return std::all_of(split.begin(), split.end(), [&](const Rows& rows) {
    return refute(joined(known, rows), choices, effort);
  });
}

}  // namespace

bool contradict(const std::vector<Fact>& facts, int effort) {
  std::map<Monomial, std::size_t> columns{{{}, 0}};
  for (const Fact& fact : facts) {
    for (const Case& constraints : fact) {
      for (const Constraint& constraint : constraints) {
        for (const auto& term : constraint.form.terms())
          columns.emplace(term.first, columns.size());
      }
    }
  }
  Rows known;
  std::vector<Choice> choices;
  for (const Fact& fact : facts) {
    Choice choice;
    for (const Case& constraints : fact) {
      Rows& rows = choice.emplace_back();
      for (const Constraint& constraint : constraints) {
        Row row{std::vector<std::int64_t>(columns.size()), constraint.is_equation};
        for (const auto& [monomial, coefficient] : constraint.form.terms())
          row.cells[columns[monomial]] = coefficient;
        if (std::count(row.cells.begin(), row.cells.end(), INT64_MIN) == 0)
          rows.push_back(std::move(row));
      }
    }
    if (choice.size() == 1) {
      known = joined(std::move(known), choice[0]);
    } else {
      choices.push_back(std::move(choice));
    }
  }
  return refute(std::move(known), std::move(choices), effort);
}

}  // namespace treadle::analysis
