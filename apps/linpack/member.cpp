#include "linpack/member.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "runtime/device.hpp"

namespace treadle::linpack {
namespace {

/// Keeps the distance between rows from a power of two, at which they would share cache sets.
constexpr std::int64_t padding = 8;

}  // namespace

bool uses_host_memory(const Device& device) {
  if (!device.backend()) return true;
  const Target& target = device.backend()->target;
  return !target.has_groups() || target.max_team_size == 1;
}

void require_host_memory(std::int64_t rows, std::int64_t columns) {
  const double needed = static_cast<double>(rows) * static_cast<double>(columns) * sizeof(double);
  const auto held = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (needed < held) return;
  throw Error(fmt::format("N = {} needs {:.1f} GiB, and the machine has {:.1f}", rows,
                          needed / 0x1p30, held / 0x1p30));
}

Value lent(const Value& array) {
  return Value::borrow(array.type(), const_cast<void*>(array.bytes()),
                       std::make_shared<Value>(array));
}

void Member::generate(const Problem& problem, std::vector<std::int64_t> blocks,
                      std::int64_t spare) {
  problem_ = problem;
  blocks_ = std::move(blocks);
  matrix_ = {};
  open_column_ = 0;
  used_vendor_ = false;
  const std::int64_t width = (std::ssize(blocks_) + spare) * problem.block + padding;
  if (uses_host_memory(device_)) require_host_memory(problem.n, width);
  std::vector<std::int64_t> columns;
  for (const std::int64_t block : blocks_) {
    for (std::int64_t j = 0; j < problem.block; ++j) columns.push_back(block * problem.block + j);
  }
  columns.resize(width, problem.n + 1);
  Arguments arguments{{"n", Value::of(problem.n)}, {"columns", Value::array(columns)}};
  matrix_ = generate_.call(arguments, device_);
}

Effort Member::look_ahead(const Value& panel, std::int64_t step) {
  bring_to_front(step + 1);
  return update_columns(panel, step, open_column_, open_column_ + problem_.columns_in(step + 1));
}

Value Member::factor(std::int64_t block) {
  bring_to_front(block);
  Arguments arguments{{"top", Value::of(block * problem_.block)},
                      {"left", Value::of(open_column_)},
                      {"width", Value::of(problem_.panel_width(block))}};
  open_column_ += problem_.panel_width(block);
  return call(factor_, arguments);
}

Effort Member::update(const Value& panel, std::int64_t step) {
  // If the last panel was factored ahead, then b beside it has had this step too.
  const bool is_ahead = open_column_ % problem_.block != 0 && step + 1 < problem_.steps();
  return is_ahead ? Effort() : update_columns(panel, step, open_column_, end_column());
}

Value Member::give(std::int64_t block) {
  const std::int64_t slot = slot_of(block);
  Value columns = read_slot(slot);
  if (block != blocks_.back())
    copy(matrix_, slot * problem_.block, read_slot(std::ssize(blocks_) - 1), 0, problem_.block);
  blocks_[slot] = blocks_.back();
  blocks_.pop_back();
  return lent(columns);
}

Effort Member::receive(const std::vector<std::pair<std::int64_t, Value>>& blocks,
                       const Value& panel, std::int64_t step) {
  const std::int64_t left = std::ssize(blocks_) * problem_.block;
  const std::int64_t slots = std::ssize(blocks_) + std::ssize(blocks);
  if (slots * problem_.block > matrix_.shape()[1]) {
    const std::int64_t room = std::min(slots + slots / 4 + 1, problem_.blocks());
    Value wider = Value::zeros(Scalar::f64, {problem_.n, room * problem_.block + padding});
    copy(wider, 0, matrix_, 0, left);
    matrix_ = std::move(wider);
  }
  for (const auto& [block, columns] : blocks) {
    copy(matrix_, std::ssize(blocks_) * problem_.block, columns, 0, problem_.block);
    blocks_.push_back(block);
  }
  return update_columns(panel, step, left, end_column());
}

Value Member::right_side() {
  Value column = Value::zeros(Scalar::f64, {problem_.n, 1});
  copy(column, 0, matrix_,
       slot_of(problem_.blocks() - 1) * problem_.block + problem_.n % problem_.block, 1);
  return {Scalar::f64, {problem_.n}, column.buffer()};
}

void Member::substitute(const Value& x, std::int64_t block) {
  Arguments arguments{{"top", Value::of(block * problem_.block)},
                      {"left", Value::of(slot_of(block) * problem_.block)},
                      {"width", Value::of(problem_.panel_width(block))}};
  arguments["x"] = x;
  call(substitute_, arguments);
}

Value Member::norms(const Value& x) {
  Arguments arguments{{"x", x}};
  return norms_.call(arguments, device_);
}

double Member::seconds_per_byte() {
  double least = HUGE_VAL;
  for (int turn = 0; turn < 3; ++turn) {
    const Value columns = read_slot(0);
    const harness::Stopwatch stopwatch;
    columns.bytes();
    least = std::min(least,
                     stopwatch.seconds() / static_cast<double>(columns.count() * sizeof(double)));
  }
  return least;
}

std::int64_t Member::slot_of(std::int64_t block) const {
  return std::ranges::find(blocks_, block) - blocks_.begin();
}

std::int64_t Member::end_column() const {
  if (blocks_.empty()) return 0;
  return (std::ssize(blocks_) - 1) * problem_.block + problem_.columns_in(blocks_.back());
}

void Member::bring_to_front(std::int64_t block) {
  const std::int64_t slot = slot_of(block);
  const std::int64_t front = open_column_ / problem_.block;
  if (slot == front) return;
  const Value displaced = read_slot(front);
  copy(matrix_, front * problem_.block, read_slot(slot), 0, problem_.block);
  copy(matrix_, slot * problem_.block, displaced, 0, problem_.block);
  std::swap(blocks_[slot], blocks_[front]);
}

Effort Member::update_columns(const Value& panel, std::int64_t step, std::int64_t left,
                              std::int64_t right) {
  if (left >= right) return {};
  Arguments arguments{{"panel", panel},
                      {"width", Value::of(problem_.panel_width(step))},
                      {"left", Value::of(left)},
                      {"right", Value::of(right)}};
  const harness::Stopwatch stopwatch;
  used_vendor_ |= call(update_, arguments).as<bool>();
  return {static_cast<double>(right - left) * problem_.column_flops(step), stopwatch.seconds()};
}

Value Member::read_slot(std::int64_t slot) {
  Value columns = Value::zeros(Scalar::f64, {problem_.n, problem_.block});
  copy(columns, 0, matrix_, slot * problem_.block, problem_.block);
  return columns;
}

void Member::copy(Value& target, std::int64_t to, const Value& source, std::int64_t from,
                  std::int64_t width) {
  Arguments arguments{{"to", Value::of(to)},
                      {"source", source},
                      {"from", Value::of(from)},
                      {"width", Value::of(width)}};
  arguments["target"] = std::move(target);
  copy_.call(arguments, device_);
  target = std::move(arguments["target"]);
}

Value Member::call(const harness::OwnFunction& function, Arguments& arguments) {
  arguments["a"] = std::move(matrix_);
  Value result = function.call(arguments, device_);
  matrix_ = std::move(arguments["a"]);
  return result;
}

}  // namespace treadle::linpack
