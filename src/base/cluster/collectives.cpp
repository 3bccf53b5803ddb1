#include "base/cluster/collectives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cluster/job.hpp"
#include "base/cluster/mpi.hpp"

namespace treadle::cluster {
namespace {

constexpr int exchange_tag = 0;
constexpr std::array combine_names{"SUM", "PRODUCT", "MIN", "MAX", "AND", "OR", "XOR"};

template <class Move>
void in_pieces(std::size_t bytes, const Move& move) {
  for (std::size_t first = 0; first < bytes; first += Mpi::most_bytes)
    move(first, static_cast<int>(std::min(bytes - first, Mpi::most_bytes)));
}

/// The sender and the receiver of a message get the same number for it.
std::uint64_t mark_of(std::uint64_t from, std::uint64_t to, std::uint64_t bytes) {
  const std::array words{from, to, bytes};
  return bytes == 0 ? 0
                    : std::hash<std::string_view>()(
                          {reinterpret_cast<const char*>(words.data()), sizeof words});
}

}  // namespace

/// MPI's own operations differ from the language's for NaN, and may saturate narrow integers.
void all_reduce(Combine combine, Scalar type, void* elements, std::size_t count) {
  if (size() == 1) return;
  meet(fmt::format("a reduction of {} {} by {}", count, name_of(type),
                   combine_names.at(static_cast<std::size_t>(combine))));
  static std::pair<Combine, Scalar> current;
  static const Mpi::Handle operation = [] {
    Mpi::Handle made = nullptr;
    // NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature.
    const auto apply = [](void* source, void* target, int* length, Mpi::Handle*) {
      join_elements(current.first, current.second, target, source, *length);
    };
    mpi().op_create(apply, 1, &made);
    return made;
  }();
  current = {combine, type};
  const std::size_t each = size_of(type);
  in_pieces(count * each, [&](std::size_t first, int bytes) {
    mpi().all_reduce(mpi().in_place, static_cast<char*>(elements) + first,
                     bytes / static_cast<int>(each), mpi().word(each), operation, mpi().group);
  });
}

void broadcast(std::span<std::byte> bytes, int root) {
  if (size() == 1) return;
  meet(fmt::format("a broadcast of {} bytes from rank {}", bytes.size(), root));
  in_pieces(bytes.size(), [&](std::size_t first, int count) {
    mpi().broadcast(&bytes[first], count, mpi().word(1), root, mpi().group);
  });
}

void exchange(std::span<const std::span<const std::byte>> sent,
              std::span<const std::span<std::byte>> received) {
  const int own = rank();
  const int ranks = size();
  std::uint64_t balance = 0;
  for (int other = 0; other < ranks; ++other) {
    balance +=
        mark_of(own, other, sent[other].size()) - mark_of(other, own, received[other].size());
  }
  meet("an exchange", balance);
  std::vector<Mpi::Handle> requests;
  for (int step = 1; step < ranks; ++step) {
    const int from = (own + ranks - step) % ranks;
    const int to = (own + step) % ranks;
    in_pieces(received[from].size(), [&](std::size_t first, int count) {
      mpi().receive(&received[from][first], count, mpi().word(1), from, exchange_tag, mpi().group,
                    &requests.emplace_back());
    });
    in_pieces(sent[to].size(), [&](std::size_t first, int count) {
      mpi().send(&sent[to][first], count, mpi().word(1), to, exchange_tag, mpi().group,
                 &requests.emplace_back());
    });
  }
  std::ranges::copy(sent[own], received[own].begin());
  if (!requests.empty()) mpi().finish(requests);
}

std::string broadcast(std::string text) {
  std::uint64_t length = text.size();
  broadcast(std::as_writable_bytes(std::span(&length, 1)), 0);
  text.resize(length);
  broadcast(std::as_writable_bytes(std::span(text)), 0);
  return text;
}

std::vector<std::string> gather(const std::string& text) {
  std::vector<std::uint64_t> lengths(size());
  lengths[rank()] = text.size();
  all_reduce(Combine::add, Scalar::u64, lengths.data(), lengths.size());
  std::vector<std::string> texts(rank() == 0 ? size() : 0);
  std::vector<std::span<const std::byte>> sent(size());
  std::vector<std::span<std::byte>> received(size());
  sent[0] = std::as_bytes(std::span(text));
  for (std::size_t other = 0; other < texts.size(); ++other) {
    texts[other].resize(lengths[other]);
    received[other] = std::as_writable_bytes(std::span(texts[other]));
  }
  exchange(sent, received);
  return texts;
}

}  // namespace treadle::cluster
