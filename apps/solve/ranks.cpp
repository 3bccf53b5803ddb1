#include "solve/ranks.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <numeric>

#include "base/buffer.hpp"
#include "base/cluster/collectives.hpp"
#include "base/cluster/job.hpp"
#include "formats/gzip.hpp"

namespace treadle::solve {
namespace {

using Counts = std::vector<std::int64_t>;

/// Null for a file that cannot be mapped, which reading it then explains.
std::shared_ptr<const char> mapped(const std::string& path, std::size_t bytes) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const memory = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) return nullptr;
  return {static_cast<const char*>(memory), [=](const char*) { munmap(memory, bytes); }};
}

/// Sends each rank the next `counts[rank]` of `sent`, and takes `wanted[rank]` from it.
template <class T>
std::vector<T> traded(const std::vector<T>& sent, const Counts& counts, const Counts& wanted) {
  std::vector<T> received(std::accumulate(wanted.begin(), wanted.end(), std::int64_t{0}));
  std::vector<std::span<const std::byte>> from;
  std::vector<std::span<std::byte>> to;
  for (std::int64_t rank = 0, gone = 0, come = 0; rank < std::ssize(counts); ++rank) {
    from.push_back(std::as_bytes(std::span(sent).subspan(gone, counts[rank])));
    to.push_back(std::as_writable_bytes(std::span(received).subspan(come, wanted[rank])));
    gone += counts[rank];
    come += wanted[rank];
  }
  cluster::exchange(from, to);
  return received;
}

Value parts_value(const Counts& counts) {
  Value parts = Value::zeros(Scalar::i64, {std::ssize(counts), 2});
  const auto bounds = parts.mutable_elements<std::int64_t>();
  for (std::int64_t rank = 0, first = 0; rank < std::ssize(counts); first += counts[rank++]) {
    bounds[2 * rank] = first;
    bounds[2 * rank + 1] = counts[rank];
  }
  return parts;
}

}  // namespace

formats::RowBlock own_rows(std::int64_t rows) {
  return formats::row_block(rows, cluster::rank(), cluster::size());
}

formats::MatrixEntries read_own_entries(const std::string& path, std::size_t max_bytes) {
  namespace fs = std::filesystem;
  const auto read = [&](std::string_view text) {
    return formats::read_matrix_entries(text, path, cluster::rank(), cluster::size());
  };
  if (cluster::size() > 1 && fs::is_regular_file(path) && fs::file_size(path) <= max_bytes) {
    const std::size_t bytes = fs::file_size(path);
    const auto text = mapped(path, bytes);
    if (text && !std::string_view(text.get(), bytes).starts_with("\x1F\x8B"))
      return read({text.get(), bytes});
  }
  return read(formats::read_unpacked(path, max_bytes));
}

void connect_rows(System& system) {
  cluster::meet(fmt::format("a matrix of {} rows", system.unknowns));
  const auto [first, end] = own_rows(system.unknowns);
  const auto columns = system.columns.mutable_elements<std::int32_t>().first(
      cluster::size() > 1 ? system.entries() : 0);
  std::vector<std::int32_t>& foreign = system.foreign_columns;
  for (const std::int32_t column : columns) {
    if (column < first || column >= end) foreign.push_back(column);
  }
  std::ranges::sort(foreign);
  foreign.erase(std::unique(foreign.begin(), foreign.end()), foreign.end());
  foreign.shrink_to_fit();
  const auto before = [&](std::int64_t column) {
    return std::ranges::lower_bound(foreign, column) - foreign.begin();
  };
  const std::int64_t below = before(first);
  for (std::int32_t& column : columns) {
    column = static_cast<std::int32_t>(column < first ? before(column)
                                       : column < end ? below + column - first
                                                      : before(column) + end - first);
  }

  Counts received;
  for (int rank = 0; rank < cluster::size(); ++rank) {
    const formats::RowBlock block = formats::row_block(system.unknowns, rank, cluster::size());
    received.push_back(before(block.end) - before(block.first));
  }
  const Counts ones(received.size(), 1);
  const Counts sent_counts = traded(received, ones, ones);
  std::vector<std::int32_t> sent = traded(foreign, received, sent_counts);
  for (std::int32_t& row : sent) row -= static_cast<std::int32_t>(first);
  system.halo = Value::record(
      {"below", "sent", "sent_parts", "received_parts"},
      {Value::of(below), Value::array(sent), parts_value(sent_counts), parts_value(received)});
  system.all_entries = system.entries();
  cluster::all_reduce(Combine::add, Scalar::i64, &system.all_entries, 1);
}

Value gathered(const Value& rows) {
  if (cluster::size() == 1) return rows;
  Shape shape = rows.shape();
  cluster::all_reduce(Combine::add, Scalar::i64, shape.data(), 1);
  const std::vector<std::string> blocks =
      cluster::gather({static_cast<const char*>(rows.bytes()), rows.buffer()->size()});
  if (blocks.empty()) return rows;
  Value whole = Value::zeros(rows.scalar(), shape);
  auto* next = static_cast<char*>(whole.mutable_bytes());
  for (const std::string& block : blocks) next = std::ranges::copy(block, next).out;
  return whole;
}

}  // namespace treadle::solve
