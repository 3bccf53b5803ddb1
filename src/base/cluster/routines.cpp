#include "base/cluster/routines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/buffer.hpp"
#include "base/cluster/collectives.hpp"
#include "base/cluster/dealing.hpp"
#include "base/cluster/job.hpp"

namespace treadle::cluster {
namespace {

/// The arguments of one call.
struct Given {
  std::span<const Routine::Argument> all;
  Type element;

  std::int64_t number(std::size_t index) const { return from_bits<std::int64_t>(all[index].bits); }
  template <class T = std::byte>
  std::span<T> array(std::size_t index) const {
    Buffer& buffer = *all[index].array;
    return {static_cast<T*>(buffer.on_host(std::is_const_v<T> ? Use::read : Use::modify)),
            buffer.size() / sizeof(T)};
  }
  /// Of real numbers.
  std::size_t count(std::size_t index) const {
    return all[index].array->size() / size_of(element.scalar);
  }
  std::size_t element_bytes() const {
    return size_of(element.scalar) * (element.is_complex() ? 2 : 1);
  }
  Combine combine(std::size_t index) const {
    if (all[index].bits > static_cast<Bits>(Combine::bit_xor))
      throw Error(fmt::format("there is no operation {}", number(index)));
    return static_cast<Combine>(all[index].bits);
  }
};

void do_all_reduce(const Given& given) {
  const Combine combine = given.combine(1);
  const Scalar type = given.element.scalar;
  if ((given.element.is_complex() && combine != Combine::add) ||
      (is_float(type) && combine >= Combine::bit_and) ||
      (type == Scalar::boolean && combine < Combine::bit_and))
    throw Error(fmt::format("this operation does not take `{}`", given.element.spelling()));
  if (size() > 1) all_reduce(combine, type, given.array(0).data(), given.count(0));
}

void do_broadcast(const Given& given) {
  const std::int64_t root = given.number(1);
  if (root < 0 || root >= size())
    throw Error(fmt::format("there is no rank {} among {}", root, size()));
  if (size() > 1) broadcast(given.array(0), static_cast<int>(root));
}

/// The array at `index` is followed by the start and the length of each rank's part of it.
template <class Byte>
std::vector<std::span<Byte>> parts_of(const Given& given, std::size_t index) {
  const std::span<Byte> whole = given.array<Byte>(index);
  const auto bounds = given.array<const std::int64_t>(index + 1);
  const std::size_t each = given.element_bytes();
  const auto length = static_cast<std::int64_t>(whole.size() / each);
  if (std::ssize(bounds) != 2 * std::int64_t{size()})
    throw Error(fmt::format("there are {} parts for {} ranks", bounds.size() / 2, size()));
  std::vector<std::span<Byte>> parts;
  for (std::size_t at = 0; at < bounds.size(); at += 2) {
    const std::int64_t first = bounds[at];
    const std::int64_t count = bounds[at + 1];
    if (first < 0 || count < 0 || first > length - count) {
      throw Error(
          fmt::format("the part for rank {}, {} elements from {}, is outside an array of {}",
                      at / 2, count, first, length));
    }
    parts.push_back(whole.subspan(first * each, count * each));
  }
  return parts;
}

void do_exchange(const Given& given) {
  const auto sent = parts_of<const std::byte>(given, 0);
  const auto received = parts_of<std::byte>(given, 2);
  if (sent[rank()].size() != received[rank()].size())
    throw Error("a rank does not send itself as much as it expects");
  exchange(sent, received);
}

std::span<std::int64_t> loop_state(const Given& given) {
  const auto state = given.array<std::int64_t>(0);
  if (state.size() != loop_state_size) throw Error("this is not the state of a loop");
  return state;
}

void do_start_loop(const Given& given) {
  if (given.all[1].bits >> 62 != 0)
    throw Error("a parallel loop cannot have 2^62 iterations or more");
  loop_state(given)[loop_count] = given.number(1);
  loop_state(given)[rank_count] = size();
  if (size() > 1) start_dealing(given.number(1));
}

void do_next_chunk(const Given& given) {
  const auto state = loop_state(given);
  const Chunk chunk = size() > 1 ? next_chunk() : Chunk{state[chunk_end], state[loop_count]};
  state[chunk_begin] = chunk.begin;
  state[chunk_end] = chunk.end;
}

void require_twins(const Given& given) {
  if (given.count(0) != given.count(1)) throw Error("the two arrays differ in size");
}

/// So that what an accumulated array held before the loop counts once, and not once for each rank.
void do_set_aside(const Given& given) {
  require_twins(given);
  std::ranges::copy(given.array<const std::byte>(0), given.array(1).begin());
  visit_scalar(given.element.scalar, [&]<class T>(T) {
    std::ranges::fill(given.array<T>(0), from_bits<T>(given.all[2].bits));
  });
}

void do_merge(const Given& given) {
  require_twins(given);
  void* const totals = given.array(0).data();
  all_reduce(given.combine(2), given.element.scalar, totals, given.count(0));
  join_elements(given.combine(2), given.element.scalar, totals,
                given.array<const std::byte>(1).data(), given.count(0));
}

void give_number(const Given& given, std::int64_t number) {
  Buffer& result = *given.all[0].array;
  std::memcpy(result.on_host(Use::overwrite), &number, result.size());
}

struct OwnRoutine {
  std::string_view name;
  std::string_view passing;
  void (*perform)(const Given&);
};

constexpr std::array own_routines{
    OwnRoutine{"rank", "i", [](const Given& given) { give_number(given, rank()); }},
    OwnRoutine{"size", "i", [](const Given& given) { give_number(given, size()); }},
    OwnRoutine{"barrier", "-", [](const Given&) { meet("a barrier"); }},
    OwnRoutine{"all_reduce", "-mi", do_all_reduce},
    OwnRoutine{"broadcast", "-mi", do_broadcast},
    OwnRoutine{"exchange", "-rrmr", do_exchange},
    OwnRoutine{"start_loop", "-mi", do_start_loop},
    OwnRoutine{"next_chunk", "-m", do_next_chunk},
    OwnRoutine{"set_aside", "-mmi", do_set_aside},
    OwnRoutine{"merge", "-mri", do_merge},
};

}  // namespace

void perform(const Routine& routine, std::span<const Routine::Argument> arguments) {
  const std::string_view whole = routine.name;
  const std::string_view name = whole.substr(0, whole.find('<'));
  const std::string_view type =
      name == whole ? "u8" : whole.substr(name.size() + 1, whole.size() - name.size() - 2);
  const std::optional<Type> element = Type::named(type);
  const auto* found = std::ranges::find(own_routines, name, &OwnRoutine::name);
  try {
    if (found == own_routines.end() || found->passing != routine.passing || !element)
      throw Error(fmt::format("{} has no such function as `{}`", provider, whole));
    found->perform({arguments, *element});
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("{}: error: {}", routine.place, error.what()));
  }
}

}  // namespace treadle::cluster
