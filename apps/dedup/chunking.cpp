#include "dedup/chunking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "harness/own_function.hpp"
#include "harness/progress.hpp"
#include "runtime/device.hpp"

namespace treadle::dedup {
namespace {

constexpr std::size_t padding = 512;  // as `chunks` asks
constexpr std::size_t row_words = 9;

/// New bytes, after room for the unfinished chunk of the batch before.
class Batch {
 public:
  Batch(std::size_t room, std::size_t bytes, const Device& device)
      : room_(room),
        bytes_(bytes),
        words_(Value::zeros(Scalar::u32, {words_for(room + bytes)})),
        start_(static_cast<char*>(words_.mutable_bytes())),
        pin_(device.pin(start_, 4 * words_.count())) {}

  void read(Reader& reader) { pieces_ = reader.fill({start_ + room_, bytes_}); }
  bool is_empty() const { return pieces_.empty(); }
  std::size_t new_bytes() const { return pieces_.back().end; }

  void prepend(std::span<const char> unfinished) {
    first_ = room_ - unfinished.size();
    std::ranges::copy(unfinished, start_ + first_);
  }

  Arguments arguments() const {
    std::vector<std::int32_t> ends;
    ends.reserve(pieces_.size());
    for (const Piece& piece : pieces_) ends.push_back(static_cast<std::int32_t>(room_ + piece.end));
    return {
        {"words", Value::borrow(Type::of(Scalar::u32, {words_for(room_ + new_bytes())}), start_)},
        {"first", Value::of(static_cast<std::int32_t>(first_))},
        {"file_ends", Value::array(ends)}};
  }

  /// Records the rows of `chunks`. Gives the last chunk's bytes instead, if its file goes on.
  std::span<const char> record(std::span<const std::uint32_t> rows, Chunks& chunks) const {
    auto piece = pieces_.begin();
    std::size_t piece_start = room_;
    for (std::size_t at = first_; !rows.empty(); at = rows[0], rows = rows.subspan(row_words)) {
      while (rows[0] > room_ + piece->end) piece_start = room_ + (piece++)->end;
      const std::size_t length = rows[0] - at;
      if (rows.size() == row_words && !piece->is_last) return {start_ + at, length};
      chunks.places.push_back({piece->offset + at - piece_start,
                               static_cast<std::uint32_t>(piece->file),
                               static_cast<std::uint32_t>(length)});
      std::ranges::copy(rows.subspan(1, row_words - 1), chunks.digests.emplace_back().begin());
    }
    return {};
  }

 private:
  static std::int64_t words_for(std::size_t bytes) {
    return static_cast<std::int64_t>(bytes + padding + 3) / 4;
  }

  std::size_t room_;
  std::size_t bytes_;
  Value words_;
  char* start_;
  std::shared_ptr<void> pin_;
  std::size_t first_ = room_;
  std::vector<Piece> pieces_;
};

}  // namespace

Chunks chunk_files(const std::vector<File>& files, const Sizes& sizes, std::size_t batch_bytes,
                   const Device& device) try {
  std::uint64_t expected = 0;
  for (const File& file : files) expected += file.is_stream ? batch_bytes : file.expected_bytes;
  // Pinning takes time, so small inputs get small batches.
  batch_bytes = std::min(batch_bytes, expected + (1 << 20));
  std::array batches{Batch(sizes.most, batch_bytes, device),
                     Batch(sizes.most, batch_bytes, device)};

  const harness::OwnFunction cut_and_hash("dedup", "chunks");
  harness::ProgressBar bar("bytes", expected);
  const auto advance = bar.callback();
  Reader reader(files);
  Chunks chunks;
  batches[0].read(reader);
  for (std::size_t turn = 0; !batches[turn].is_empty(); turn = 1 - turn) {
    const Batch& batch = batches[turn];
    Batch& next = batches[1 - turn];
    std::future<void> reading = std::async(std::launch::async, [&] { next.read(reader); });
    Arguments arguments = batch.arguments();
    arguments.insert({{"least", Value::of(sizes.least)},
                      {"usual", Value::of(sizes.usual)},
                      {"most", Value::of(sizes.most)}});
    const Value rows = cut_and_hash.call(arguments, device);
    reading.get();
    next.prepend(batch.record(rows.elements<std::uint32_t>(), chunks));
    if (advance) advance(static_cast<std::int64_t>(batch.new_bytes()), 0);
  }
  return chunks;
} catch (const runtime::OutOfDeviceMemory& cause) {
  throw Error(fmt::format("{}; try a smaller --batch", cause.what()));
}

Value originals_of(Chunks& chunks, const Device& device) {
  if (chunks.digests.empty()) return Value::zeros(Scalar::i32, {0});
  const Type type = Type::of(Scalar::u32, {std::ssize(chunks.digests), 8});
  Arguments arguments{{"digests", Value::borrow(type, chunks.digests.data())}};
  return harness::OwnFunction("dedup", "originals").call(arguments, device);
}

}  // namespace treadle::dedup
