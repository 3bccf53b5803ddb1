#include "runtime/several/sharing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "runtime/several/experience.hpp"

namespace treadle::runtime {
namespace {

using Part = KernelArgument::Role;

// In seconds.
constexpr double worth_splitting = 2e-3;
constexpr double long_enough_trial = 0.5e-3;
constexpr double per_moved_byte = 1 / 8e9;
constexpr double per_gpu_operation = 3e-13;
constexpr double per_lane_operation = 0.3e-9;

constexpr double least_gain = 1.03;
/// The first may have waited for a driver's compiler.
constexpr double tries_before_giving_up = 2;
/// Splitting is tried again when the loss that it last made is this small beside the time since.
constexpr double affordable_loss = 0.01;
constexpr std::size_t figures_before_rates = 5;

double count_of(Rows iterations) { return static_cast<double>(iterations.count()); }

std::size_t bytes_where(const Launch& launch,
                        const std::function<bool(const KernelArgument&, const Buffer&)>& matches) {
  std::size_t bytes = 0;
  for (std::size_t slot = 0; slot < launch.arguments.size(); ++slot) {
    const Buffer* array = launch.arguments[slot].array;
    if (array != nullptr && matches(launch.kernel.arguments[slot], *array)) bytes += array->size();
  }
  return bytes;
}

bool has_room_for(const Launch& launch, DeviceAllocator& memory) {
  std::size_t bytes = 0;
  std::size_t largest = 0;
  for (const Argument& argument : launch.arguments) {
    if (argument.array == nullptr || argument.array->is_on(memory)) continue;
    bytes += argument.array->size();
    largest = std::max(largest, argument.array->size());
  }
  return bytes == 0 || memory.has_room(bytes, largest);
}

/// Whether the launch is mostly of arrays that come from the host and go back there. Pieces then
/// gain even on one device, as the copies overlap.
bool is_streamed(Device& lead, const Launch& launch) {
  if (lead.works_in_host_memory()) return false;
  const auto resident =
      static_cast<double>(bytes_where(launch, [&](const auto& expected, const auto& array) {
        return belongs_on(lead, expected, array);
      }));
  const auto coming =
      static_cast<double>(bytes_where(launch, [&](const auto& expected, const auto& array) {
        return array.has_contents() && !belongs_on(lead, expected, array) &&
               expected.slice.touched != Slice::none;
      }));
  return coming * per_moved_byte > worth_splitting && resident < coming / 4;
}

bool is_surely_short(const Device& lead, const Launch& launch) {
  if (launch.kernel.is_uneven) return false;
  const Target& target = lead.target;
  const double per_operation = target.has_groups() && target.max_team_size > 1
                                   ? per_gpu_operation
                                   : per_lane_operation / target.lanes / lead.host_threads();
  return count_of({launch.begin, launch.end}) * launch.kernel.cost * per_operation <
         worth_splitting / 20;
}

/// A letter for the power of two of the iterations and of each argument.
std::string class_of_launch(const Launch& launch) {
  const auto letter = [](double size) {
    return static_cast<char>('0' + std::ilogb(std::fmin(std::fmax(size, 1), 0x1p60)));
  };
  std::string letters(1, letter(count_of({launch.begin, launch.end})));
  for (std::size_t slot = 0; slot < launch.arguments.size(); ++slot) {
    const KernelArgument& expected = launch.kernel.arguments[slot];
    const Argument& argument = launch.arguments[slot];
    if (argument.array != nullptr) letters += letter(static_cast<double>(argument.array->size()));
    // Unsigned numbers are seeds and masks more often than they are amounts of work.
    if (expected.role == Part::scalar && (is_signed(expected.type) || is_float(expected.type)))
      letters += letter(real_of(expected.type, argument.bits));
  }
  return letters;
}

/// Whether a way that took `tried` seconds may be tried again in place of one that takes `known`.
bool can_afford(double tried, double known, double seconds_since_try) {
  return std::max(tried - known, known / 10) < affordable_loss * seconds_since_try;
}

/// A slow run counts for half, as something else may have held it up.
double updated(double rate, double latest) { return std::max(latest, (rate + latest) / 2); }

bool is_told_to_split() {
  const char* setting = std::getenv("TREADLE_SPLIT");
  return setting != nullptr && std::string_view(setting) == "always";
}

}  // namespace

Sharing::Sharing(Device& lead, Guests guests)
    : lead_(lead), guests_(std::move(guests)), always_splits_(is_told_to_split()) {}

bool Sharing::concerns(const Launch& launch) const {
  return !guests().empty() ||
         (lead_.allocator() != nullptr && !has_room_for(launch, *lead_.allocator()));
}

/// Sends the call's other arrays to the host if need be. Gives whether the launch's then fit.
bool Sharing::make_room(const Order& order) {
  const auto fits = [&] {
    return lead_.allocator() == nullptr || has_room_for(order.launch, *lead_.allocator());
  };
  if (fits()) return true;
  order.finish();
  for (const std::shared_ptr<Buffer>& array : order.arrays) {
    if (array && std::ranges::count(order.launch.arguments, array.get(), &Argument::array) == 0)
      array->leave_device();
  }
  return fits();
}

void Sharing::run(const Order& order) {
  const Launch& launch = order.launch;
  const KernelDescriptor& kernel = launch.kernel;
  Rows left{launch.begin, launch.end};
  const bool fits = make_room(order);
  std::optional<RowsOfLaunch> rows;
  std::string obstacle = kernel.cuts.obstacle;
  if (obstacle.empty()) {
    const Rows all = rows.emplace(launch, order.words, order.all_iterations).rows();
    if (all.count() < 2 || !rows->may_cut(all.begin + all.count() / 2))
      obstacle = "the rows that its iterations write do not lie apart";
    const bool copies = !lead_.works_in_host_memory() ||
                        !std::ranges::all_of(guests(), &Device::works_in_host_memory);
    if (obstacle.empty() && copies && rows->would_resend_what_it_writes())
      obstacle = "each would need much of an array that it writes";
  }
  if (!fits && !obstacle.empty()) {
    try {
      return order.run_alone(left);
    } catch (const OutOfDeviceMemory& error) {
      throw OutOfDeviceMemory(fmt::format("{}; the loop at {} cannot run in pieces, as {}",
                                          error.what(), kernel.place, obstacle));
    }
  }
  if (fits && (guests().empty() || !obstacle.empty())) return order.run_alone(left);
  const bool streams = is_streamed(lead_, launch);
  if (!fits || streams || always_splits_) {
    return run_together(order, left, record_for(launch, true), fits);
  }
  if (!kernel.reason_not_to_share.empty() || is_surely_short(lead_, launch))
    return order.run_alone(left);
  Record& record = record_for(launch, false);
  if (record.alone == 0) left = try_alone(order, *rows, record);
  if (left.count() > 0 && gains(launch, left, record))
    return run_together(order, left, record, true);
  if (left.count() > 0) time_alone(order, left, record);
}

Sharing::Record& Sharing::record_for(const Launch& launch, bool is_streamed) {
  const std::string letters = class_of_launch(launch) + (is_streamed ? " streamed" : "");
  const auto [found, is_new] = records_.try_emplace({launch.number, letters});
  Record& record = found->second;
  if (!is_new) return record;
  record.key = fmt::format("{} {} {} {}\n{}", launch.kernel.place, launch.kernel.name,
                           launch.kernel.cost, letters, lead_.description);
  for (const auto& guest : guests()) record.key += "\n" + guest->description;
  record.rates.resize(1 + guests().size());
  const std::vector<double> figures = always_splits_ ? std::vector<double>() : recall(record.key);
  if (figures.size() != figures_before_rates + record.rates.size()) return record;
  record.alone = figures[0];
  record.together = figures[1];
  record.tries = figures[2];
  record.seconds_since_try = figures[3];
  record.whole_cpu = figures[4];
  record.rates.assign(figures.begin() + figures_before_rates, figures.end());
  return record;
}

/// The first few times, and then once a second.
void Sharing::save(Record& record) {
  if (always_splits_ || (record.saves >= 3 && host_clock() < record.saved_at + 1)) return;
  std::vector<double> figures{record.alone, record.together, record.tries, record.seconds_since_try,
                              record.whole_cpu};
  figures.insert(figures.end(), record.rates.begin(), record.rates.end());
  remember(record.key, figures);
  ++record.saves;
  record.saved_at = host_clock();
}

Rows Sharing::try_alone(const Order& order, const RowsOfLaunch& rows, Record& record) {
  const Rows all = rows.rows();
  std::int64_t count =
      (iterations_to_fill(lead_, order.launch.kernel) - 1) / rows.iterations_a_row() + 1;
  order.finish();
  Rows piece{all.begin, all.begin};
  // The first piece also brings the arrays, so it is never the last word.
  for (double seconds = 0;
       piece.end < all.end && (seconds < long_enough_trial || piece.begin == all.begin);
       count *= 4) {
    piece = {piece.end, all.end - piece.end < 2 * count ? all.end : piece.end + count};
    const double begin = host_clock();
    order.run_alone(rows.iterations_of(piece));
    order.finish();
    seconds = host_clock() - begin;
    record.alone = count_of(rows.iterations_of(piece)) / seconds;
    if (piece.begin == all.begin && seconds > long_enough_trial) count = (count + 3) / 4;
  }
  return {rows.iterations_of(piece).end, order.launch.end};
}

void Sharing::time_alone(const Order& order, Rows iterations, Record& record) {
  // Waiting for a short kernel would leave a GPU idle.
  if (lead_.allocator() != nullptr && count_of(iterations) / record.alone < worth_splitting)
    return order.run_alone(iterations);
  order.finish();
  const double begin = host_clock();
  order.run_alone(iterations);
  order.finish();
  const double seconds = host_clock() - begin;
  record.alone = count_of(iterations) / seconds;
  record.seconds_since_try += seconds;
  if (seconds > worth_splitting) save(record);
}

bool Sharing::gains(const Launch& launch, Rows iterations, const Record& record) const {
  const double alone = count_of(iterations) / record.alone;
  const auto seconds_to_move = [&](const auto& matches) {
    return lead_.works_in_host_memory()
               ? 0
               : per_moved_byte * static_cast<double>(bytes_where(launch, matches));
  };
  const double to_leave =
      seconds_to_move([](const auto&, const Buffer& array) { return array.is_only_on_device(); });
  const double to_return = seconds_to_move([](const KernelArgument& expected, const auto&) {
    return expected.role != Part::read && expected.stays;
  });
  const auto members = static_cast<double>(record.rates.size());
  if (alone < worth_splitting || alone < least_gain * (alone / members + to_leave + to_return))
    return false;
  if (record.tries < tries_before_giving_up) return true;
  const double away =
      count_of(iterations) / std::max(record.together, record.whole_cpu) + to_return;
  return alone > least_gain * away || can_afford(away, alone, record.seconds_since_try);
}

std::optional<std::size_t> Sharing::better_cpu(Rows iterations, const Record& record) const {
  if (!whole_cpu() || always_splits_ || record.tries < tries_before_giving_up) return {};
  const auto cpu = std::ranges::find(guests(), whole_cpu()->name, &Device::name);
  const auto member = static_cast<std::size_t>(cpu - guests().begin()) + 1;
  const double foreseen =
      record.rates[member] * whole_cpu()->host_threads() / (*cpu)->host_threads();
  const double whole = count_of(iterations) / (record.whole_cpu > 0 ? record.whole_cpu : foreseen);
  const double together = count_of(iterations) / record.together;
  if (whole >= together || can_afford(together, whole, record.seconds_since_try)) return {};
  return member;
}

void Sharing::run_together(const Order& order, Rows iterations, Record& record, bool keeps_arrays) {
  const Launch& whole = order.launch;
  const Launch part{whole.module,     whole.number,   whole.kernel, whole.arguments,
                    iterations.begin, iterations.end, whole.variant};
  const RowsOfLaunch rows(part, order.words, order.all_iterations);
  std::deque<std::vector<Argument>> arguments;
  const std::vector<Launch> launches = launches_of(order, part, rows, arguments);
  order.finish();
  // A copy may still be queued on memory that has been freed, and streams do not wait for it.
  lead_.synchronise();
  for (const auto& guest : guests()) guest->synchronise();

  const double begin = host_clock();
  if (const auto cpu = better_cpu(iterations, record)) {
    std::deque<Station> stations;
    stations.emplace_back(
        *whole_cpu(), whole_cpu()->name, launches[*cpu], rows,
        [](const Buffer*) { return Start::contents; }, [](std::size_t) { return false; });
    run_stations(order, part, rows, stations, {std::max(record.whole_cpu, record.rates[*cpu])});
    const double seconds = host_clock() - begin;
    record.whole_cpu = updated(record.whole_cpu, count_of(iterations) / seconds);
    record.seconds_since_try += seconds;
    return save(record);
  }
  std::deque<Station> stations = stations_for(launches, rows, keeps_arrays);
  if (record.rates[0] == 0) record.rates[0] = record.alone;
  const PiecesRun run = run_stations(order, part, rows, stations, record.rates);
  record.together = updated(record.together, count_of(iterations) / (host_clock() - begin));
  record.alone = std::max(record.alone, run.lead_rate);
  ++record.tries;
  record.seconds_since_try = 0;
  if (!always_splits_) record.rates = run.rates;
  save(record);
}

}  // namespace treadle::runtime
