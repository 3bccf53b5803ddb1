#include "runtime/several/rows.hpp"

#include <algorithm>

namespace treadle::runtime {
namespace {

/// Sending less than this again with each piece costs little.
constexpr std::size_t negligible_bytes = std::size_t{1} << 20;

}  // namespace

RowsOfLaunch::RowsOfLaunch(const Launch& launch, const Bits* words, std::int64_t all_iterations)
    : launch_(launch),
      words_(words),
      width_(all_iterations / reach({0, 1}).value(launch.kernel.cuts.rows)) {}

Rows RowsOfLaunch::rows() const {
  return {launch_.begin / width_, (launch_.end + width_ - 1) / width_};
}

Rows RowsOfLaunch::iterations_of(Rows rows) const {
  return {std::max(rows.begin * width_, launch_.begin), std::min(rows.end * width_, launch_.end)};
}

std::size_t RowsOfLaunch::widest(std::int64_t count,
                                 const std::function<std::size_t(const Reach&)>& size) const {
  std::size_t most = 0;
  for (const int halves : {0, 1, 2}) {
    const std::int64_t first = rows().begin + (rows().count() - count) * halves / 2;
    most = std::max(most, size(reach({first, first + count})));
  }
  return most;
}

std::size_t RowsOfLaunch::touched_bytes(const Launch& own, std::size_t slot,
                                        std::int64_t count) const {
  const KernelArgument& expected = own.kernel.arguments[slot];
  return widest(count, [&](const Reach& part) {
    return part
        .window(expected.slice.touched, expected.slice, expected.type,
                own.arguments[slot].array->size())
        .size();
  });
}

bool RowsOfLaunch::may_cut(std::int64_t row) const {
  const Reach before = reach({rows().begin, row});
  const Reach after = reach({row, rows().end});
  for (std::size_t slot = 0; slot < launch_.arguments.size(); ++slot) {
    const KernelArgument& array = launch_.kernel.arguments[slot];
    const auto written = [&](const Reach& side) {
      return side.window(array.slice.written, array.slice, array.type,
                         launch_.arguments[slot].array->size());
    };
    if (array.role == KernelArgument::Role::modify && written(before).meets(written(after)))
      return false;
  }
  return true;
}

bool RowsOfLaunch::would_resend_what_it_writes() const {
  const std::int64_t count = rows().count();
  for (std::size_t slot = 0; slot < launch_.arguments.size(); ++slot) {
    if (launch_.kernel.arguments[slot].role != KernelArgument::Role::modify) continue;
    const std::size_t all = touched_bytes(launch_, slot, count);
    const std::size_t own = all / count;
    if (touched_bytes(launch_, slot, 1) > own + std::max(all / 3, negligible_bytes)) return true;
  }
  return false;
}

}  // namespace treadle::runtime
