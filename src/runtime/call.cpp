#include "runtime/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/several/sharing.hpp"

namespace treadle::runtime {
namespace {

/// A host loop that never reads a result still hears of a failure.
constexpr int max_launches_pending = 4096;
constexpr std::size_t max_waste = 8;

}  // namespace

template <class Action>
int Call::guarded(TreadleCall* call, const Action& action) {
  Call& self = *reinterpret_cast<Call*>(call);
  try {
    action(self);
    return 1;
  } catch (...) {
    self.fault_ = std::current_exception();
    return 0;
  }
}

const TreadleRuntime& Call::verbs() {
  static const TreadleRuntime table{
      .take_scalar = [](TreadleCall* call,
                        int slot) { return reinterpret_cast<Call*>(call)->arguments_[slot].bits; },
      .take_array =
          [](TreadleCall* call, int array, int slot) {
            return guarded(call,
                           [&](Call& self) { self.hold(array, self.arguments_[slot].array); });
          },
      .give_scalar =
          [](TreadleCall* call, int slot, Bits value) {
            return guarded(call, [&](Call& self) { self.result(slot).bits = value; });
          },
      .give_array =
          [](TreadleCall* call, int slot, int array) {
            return guarded(call, [&](Call& self) { self.result(slot).array = self.array(array); });
          },
      .allocate =
          [](TreadleCall* call, int array, Bits bytes, int starts_as_zeros) {
            const auto contents =
                starts_as_zeros != 0 ? Buffer::Contents::zeros : Buffer::Contents::undefined;
            return guarded(call, [&](Call& self) {
              self.hold(array, std::make_shared<Buffer>(bytes, contents));
            });
          },
      .release =
          [](TreadleCall* call, int array) {
            return guarded(call, [&](Call& self) { self.hold(array, nullptr); });
          },
      .copy =
          [](TreadleCall* call, int target, int source) {
            return guarded(call, [&](Call& self) { self.copy(target, source); });
          },
      .move =
          [](TreadleCall* call, int target, int source) {
            return guarded(call, [&](Call& self) { self.move(target, source); });
          },
      .swap =
          [](TreadleCall* call, int first, int second) {
            return guarded(call,
                           [&](Call& self) { std::swap(self.array(first), self.array(second)); });
          },
      .on_host =
          [](TreadleCall* call, int array, int writes, Bits byte) {
            void* memory = nullptr;
            guarded(call, [&](Call& self) {
              Buffer& buffer = *self.array(array);
              if (buffer.is_only_on_device()) self.finish();
              memory = byte != TREADLE_WHOLE
                           ? buffer.element_on_host(byte)
                           : buffer.on_host(writes != 0 ? Use::modify : Use::read);
            });
            return memory;
          },
      .launch =
          [](TreadleCall* call, int kernel, Bits iterations, const Bits* words) {
            return guarded(call, [&](Call& self) {
              self.launch(kernel, from_bits<std::int64_t>(iterations), words);
            });
          },
      .print =
          [](TreadleCall* call, const Bits* record) {
            return guarded(call, [&](Call& self) {
              self.finish();
              self.options_.print(self.text(record));
            });
          },
      .fail =
          [](TreadleCall* call, const Bits* record) {
            return guarded(call, [&](Call& self) {
              self.finish();
              throw Error(self.text(record));
            });
          },
      .foreign =
          [](TreadleCall* call, const char* const* texts, const Bits* words) {
            return guarded(call,
                           [&](Call& self) { self.foreign(Routine::from_texts(texts), words); });
          },
      .is_provided = [](TreadleCall* call, const char* const* texts) -> int {
        const Call& self = *reinterpret_cast<Call*>(call);
        return Routine::from_texts(texts).is_provided(
            {self.device_.target.dialect == Target::Dialect::cuda, self.options_.uses_vendor});
      },
      .threads =
          [](TreadleCall* call) { return reinterpret_cast<Call*>(call)->device_.host_threads(); },
      .is_stopped = [](TreadleCall* call) -> int {
        return reinterpret_cast<Call*>(call)->options_.stop.stop_requested();
      },
      .reach =
          [](TreadleCall* call, int point) {
            return guarded(call, [&](Call& self) { self.device_.observer->reach(point); });
          },
  };
  return table;
}

Slots Call::run(TreadleMain* main) {
  {
    const std::stop_callback interrupter(options_.stop, [&] { device_.interrupt(); });
    main(&verbs(), reinterpret_cast<TreadleCall*>(this));
    guarded(reinterpret_cast<TreadleCall*>(this), [](Call& self) { self.finish(); });
  }
  if (options_.stop.stop_requested()) {
    // The device is left without the failure that the request has set.
    device_.finish();
    throw Stopped();
  }
  if (fault_) std::rethrow_exception(fault_);
  return std::move(results_);
}

std::shared_ptr<Buffer>& Call::array(int handle) {
  if (handle >= std::ssize(arrays_)) arrays_.resize(handle + 1);
  return arrays_[handle];
}

void Call::hold(int handle, std::shared_ptr<Buffer> buffer) {
  array(handle) = std::move(buffer);
  if (device_.observer == nullptr) return;
  std::size_t bytes = 0;
  for (const auto& each : arrays_) bytes += each ? each->size() : 0;
  device_.observer->hold(bytes);
}

void Call::copy(int target, int source) {
  // A device with memory of its own tells of its copies itself.
  observed(device_.allocator() == nullptr ? device_.observer : nullptr, Activity::copy,
           array(target)->size(),
           [&] { array(target)->copy_from(*array(source), device_.allocator()); });
}

/// A small part is copied, so that it does not hold on to much memory.
void Call::move(int target, int source) {
  const std::size_t bytes = array(target)->size();
  if (bytes < array(source)->size() / max_waste || array(source)->is_borrowed())
    return copy(target, source);
  std::swap(array(target), array(source));
  array(target)->shorten(bytes);
}

Slot& Call::result(int slot) {
  if (slot >= std::ssize(results_)) results_.resize(slot + 1);
  return results_[slot];
}

std::string Call::text(const Bits* record) const {
  return executable_.message(record[0]).format(record + 1);
}

void Call::foreign(const Routine& routine, const Bits* words) {
  std::vector<Routine::Argument> arguments;
  for (const char& mode : routine.passing) {
    if (mode == Routine::nothing) continue;
    const bool is_array =
        &mode == routine.passing.data() || (mode != Routine::integer && mode != Routine::real);
    const Bits word = words[arguments.size()];
    arguments.push_back({word, is_array ? arrays_[word].get() : nullptr});
  }
  // A routine must not be given what a failed kernel has left.
  finish();
  if (options_.stop.stop_requested()) throw Stopped();
  if (!routine.has(Routine::cuda) || device_.target.dialect != Target::Dialect::cuda)
    return routine.call(arguments);
  device_.in_context([&] { routine.call(arguments, device_.allocator()); });
  // It may have queued work, which a profile is to count as its own.
  ++launches_pending_;
  if (device_.observer != nullptr) finish();
}

void Call::launch(std::size_t number, std::int64_t iterations, const Bits* words) {
  if (options_.stop.stop_requested()) throw Stopped();
  if (iterations <= 0) return;
  const KernelDescriptor& narrow = executable_.kernels(Variant::narrow).descriptors[number];
  gather_arguments(narrow, words, arrays_, launch_arguments_);
  const Variant variant = variant_for(narrow, launch_arguments_, iterations);
  Executable::Kernels& kernels = executable_.kernels(variant);
  const Launch whole{*kernels.module, number, kernels.descriptors[number], launch_arguments_, 0,
                     iterations,      variant};
  run_part(whole, words, iterations);
}

void Call::run_part(const Launch& part, const Bits* words, std::int64_t iterations) {
  if (!executable_.sharing().concerns(part)) return run_alone(part, iterations);
  executable_.sharing().run({executable_, part, words, iterations, arrays_, options_,
                             [&](Rows range) {
                               Launch some = part;
                               some.begin = range.begin;
                               some.end = range.end;
                               run_alone(some, iterations);
                             },
                             [&] { finish(); }, [&](const Reports& reports) { take(reports); }});
}

void Call::run_alone(const Launch& part, std::int64_t iterations) {
  if (part.kernel.reports_progress && options_.progress) return launch_in_slices(part, iterations);
  start(part);
  if (part.kernel.prints || device_.allocator() == nullptr ||
      launches_pending_ == max_launches_pending)
    finish();
}

void Call::start(const Launch& launch) {
  ++launches_pending_;
  if (device_.observer == nullptr) return device_.launch(launch);
  device_.observer->launch(launch, [&] {
    ++launches_pending_;
    finish();
  });
}

/// Slices grow until each takes about a fifth of a second.
void Call::launch_in_slices(Launch slice, std::int64_t iterations) {
  using Clock = std::chrono::steady_clock;
  const std::int64_t total = slice.end;
  for (double size = device_.target.has_groups() ? 1 << 16 : 1 << 8; slice.begin < total;
       slice.begin = slice.end) {
    slice.end = slice.begin +
                static_cast<std::int64_t>(std::min(size, static_cast<double>(total - slice.begin)));
    const auto begun = Clock::now();
    start(slice);
    finish();
    const std::chrono::duration<double> taken = Clock::now() - begun;
    size *= std::clamp(0.2 / taken.count(), 1.0, 16.0);
    options_.progress(slice.end - slice.begin, iterations);
  }
}

void Call::finish() {
  if (std::exchange(launches_pending_, 0) == 0) return;
  Reports reports;
  observed(device_.allocator() == nullptr ? nullptr : device_.observer, Activity::wait, 0,
           [&] { reports = device_.finish(); });
  if (options_.stop.stop_requested()) throw Stopped();
  take(reports);
}

void Call::take(const Reports& reports) {
  const std::vector<Bits>& log = reports.log;
  for (std::size_t at = 0; at < log.size() && log[at] != ~Bits{0};
       at += 1 + executable_.message(log[at]).types.size()) {
    options_.print(text(&log[at]));
  }
  if (reports.status.lines_dropped > 0) {
    options_.print(
        fmt::format("({} more lines were dropped: one parallel loop can print {} lines and values)",
                    reports.status.lines_dropped, log_capacity));
  }
  if (reports.status.has_failed != 0) throw Error(text(reports.status.failure));
}

}  // namespace treadle::runtime
