// Fourier-Motzkin elimination with integer rounding (Pugh's Omega test without its exact part),
// under a search over cases.
#include "analysis/solver.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace treadle::analysis {
namespace {

constexpr std::size_t max_rows = 400;

/// Column 0 is the constant.
struct Row {
  std::vector<std::int64_t> cells;
  bool is_equation = false;
  bool is_tight = false;
  std::uint64_t direction = 0;  ///< a hash of the coefficients, once it is tight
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

/// Divides a row by the common factor of its coefficients, and gives that factor.
std::int64_t divide_out(Row& row) {
  std::int64_t factor = 0;
  for (std::size_t i = 1; i < row.cells.size() && factor != 1; ++i)
    factor = row.cells[i] == 0 ? factor : std::gcd(factor, row.cells[i]);
  if (factor > 1) {
    const bool rounds_up = row.cells[0] % factor < 0;
    for (std::int64_t& cell : row.cells) cell /= factor;
    if (rounds_up) --row.cells[0];
  }
  row.direction = 0;
  for (std::size_t i = 1; i < row.cells.size(); ++i)
    row.direction = row.direction * 0x9E3779B1 + static_cast<std::uint64_t>(row.cells[i]);
  row.is_tight = true;
  return factor;
}

/// Tightens the rows that are new, and drops those that others imply. False if a row cannot hold.
bool tighten(Rows& rows) {
  Rows kept;
  kept.reserve(rows.size());
  Rows fresh;
  for (Row& row : rows) (row.is_tight ? kept : fresh).push_back(std::move(row));
  for (Row& row : fresh) {
    const std::int64_t constant = row.cells[0];
    const std::int64_t factor = divide_out(row);
    if (factor == 0) {
      if (row.is_equation ? constant != 0 : constant < 0) return false;
      continue;
    }
    if (row.is_equation && constant % factor != 0) return false;
    const auto parallel = std::find_if(kept.begin(), kept.end(), [&](const Row& other) {
      return row.direction == other.direction && !row.is_equation && !other.is_equation &&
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
  for (Row& row : rows) {
    Row sum{{}, row.is_equation};
    if (row.cells[pivot] == 0) {
      changed.push_back(std::move(row));
    } else if (combine(row, 1, equation, -row.cells[pivot], sum)) {
      changed.push_back(std::move(sum));
    }
  }
  rows = std::move(changed);
}

/// How many rows bound an unknown from below and from above.
struct Column {
  std::array<std::size_t, 2> bounds{};
  std::array<bool, 2> is_coarse{};

  /// Whether its rows hold whatever the other unknowns are.
  bool is_free() const { return (bounds[0] == 0) != (bounds[1] == 0); }
  /// A column that loses no precision is cheaper than any that does.
  std::size_t cost() const {
    if (bounds[0] == 0) return SIZE_MAX;
    return bounds[0] * bounds[1] + (is_coarse[0] && is_coarse[1] ? max_rows : 0);
  }
};

/// Drops the rows of the free unknowns. If there were none, gives the unknown to eliminate next.
std::size_t cheapest_column(Rows& rows) {
  std::vector<Column> columns(rows[0].cells.size());
  for (const Row& row : rows) {
    for (std::size_t i = 1; i < columns.size(); ++i) {
      if (row.cells[i] == 0) continue;
      const std::size_t side = row.cells[i] < 0 ? 1 : 0;
      ++columns[i].bounds[side];
      columns[i].is_coarse[side] = columns[i].is_coarse[side] || std::abs(row.cells[i]) > 1;
    }
  }
  std::size_t best = 0;
  bool has_free = false;
  for (std::size_t i = 1; i < columns.size(); ++i) {
    if (columns[i].cost() < columns[best].cost()) best = i;
    if (!columns[i].is_free()) continue;
    has_free = true;
    std::erase_if(rows, [&](const Row& row) { return row.cells[i] != 0; });
  }
  return has_free ? 0 : best;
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
    if (column == 0) continue;
    std::array<Rows, 2> bounds;
    Rows rest;
    for (Row& row : rows) {
      (row.cells[column] == 0 ? rest : bounds[row.cells[column] < 0 ? 1 : 0])
          .push_back(std::move(row));
    }
    for (const Row& lower : bounds[0]) {
      for (const Row& upper : bounds[1]) {
        Row sum;
        if (combine(lower, -upper.cells[column], upper, lower.cells[column], sum))
          rest.push_back(std::move(sum));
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
  if (!tighten(known) || !may_have_solution(known)) return true;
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
