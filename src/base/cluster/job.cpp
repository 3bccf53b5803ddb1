#include "base/cluster/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/cluster/mpi.hpp"

namespace treadle::cluster {
namespace {

constexpr std::string_view has_finished = "the end of its work";
constexpr std::string_view has_failed = "a failure";

std::function<void()>& pending_clean_up() {
  static auto& clean_up = *new std::function<void()>;
  return clean_up;
}

/// Whether all have come to `step`, and whether the balances cancel.
std::pair<bool, bool> compare_steps(std::string_view step, std::uint64_t balance) {
  if (const auto clean_up = std::exchange(pending_clean_up(), {})) clean_up();
  const Mpi& library = mpi();
  if (library.has_ended()) throw Error("the program has ended MPI, which the ranks need");
  const std::uint64_t mark = std::hash<std::string_view>()(step);
  std::array sums{mark, balance};
  Mpi::Handle request = nullptr;
  library.start_all_reduce(library.in_place, sums.data(), 2, library.word(8), library.sum,
                           library.group, &request);
  library.wait({&request, 1});
  return {sums[0] == mark * size(), sums[1] == 0};
}

/// Every rank's text, on every rank.
std::vector<std::string> texts_of_all(std::string text) {
  const Mpi& library = mpi();
  std::vector<std::uint64_t> lengths(size());
  const std::uint64_t own = text.size();
  library.all_gather(&own, 1, library.word(8), lengths.data(), 1, library.word(8), library.group);
  const auto room = static_cast<int>(std::ranges::max(lengths));
  text.resize(room);
  std::string all(text.size() * size(), 0);
  library.all_gather(text.data(), room, library.word(1), all.data(), room, library.word(1),
                     library.group);
  std::vector<std::string> texts;
  for (const std::uint64_t length : lengths)
    texts.push_back(all.substr(texts.size() * room, length));
  return texts;
}

/// If a rank exits with a failure, `mpirun` ends the others.
void leave_at_exit(int status, void*) {
  if (status != 0 || mpi().has_ended()) return;
  conclude({});
  mpi().finalize();
}

}  // namespace

const Mpi& mpi() {
  static const Mpi library;
  [[maybe_unused]] static const bool leaves =
      library.is_ours && on_exit(leave_at_exit, nullptr) == 0;
  return library;
}

void before_next_meeting(std::function<void()> clean_up) {
  pending_clean_up() = std::move(clean_up);
}

void meet(const std::string& step, std::uint64_t balance) {
  if (size() == 1) return;
  const auto [are_in_step, is_balanced] = compare_steps(step, balance);
  if (are_in_step && is_balanced) return;
  if (are_in_step)
    throw Error(fmt::format("in {}, the ranks do not send as much as the others expect", step));
  const std::vector<std::string> steps = texts_of_all(step);
  if (const auto failed = std::ranges::find(steps, has_failed); failed != steps.end())
    throw Interrupted(fmt::format("rank {} has failed", failed - steps.begin()));
  const auto other = std::ranges::find_if(steps, [&](auto& each) { return each != steps[0]; });
  throw Error(fmt::format("the ranks are out of step: rank 0 has come to {}, and rank {} to {}",
                          steps[0], other - steps.begin(), *other));
}

std::optional<Failure> conclude(const std::optional<Failure>& own) {
  if (size() == 1) return own;
  const std::string step(own ? has_failed : has_finished);
  const auto is_last = [](const std::string& each) {
    return each == has_failed || each == has_finished;
  };
  // A rank that was at another step has thrown, and comes here in its turn.
  while (!compare_steps(step, 0).first && !std::ranges::all_of(texts_of_all(step), is_last)) {
  }
  const std::vector<std::string> reports =
      texts_of_all(own ? static_cast<char>(own->status) + own->message : "");
  const auto first = std::ranges::find_if(reports, [](auto& each) { return !each.empty(); });
  if (first == reports.end()) return {};
  return Failure{first->front(),
                 on_rank(first->substr(1), static_cast<int>(first - reports.begin()))};
}

void leave() {
  if (size() > 1 && mpi().is_ours) mpi().finalize();
}

std::string on_rank(std::string message, int rank) {
  if (message.empty() || rank == 0) return message;
  return message.insert(std::min(message.find('\n'), message.size()),
                        fmt::format(" (on rank {})", rank));
}

}  // namespace treadle::cluster
