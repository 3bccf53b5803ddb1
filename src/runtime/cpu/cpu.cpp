#include "runtime/cpu/cpu.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <map>
#include <utility>

#include "runtime/cpp_compiler.hpp"
#include "runtime/cpu/copies.hpp"

namespace treadle::runtime::cpu {
namespace {

using Role = KernelArgument::Role;
using Clock = std::chrono::steady_clock;

// In seconds.
constexpr double worth_threads = 12e-6;
constexpr double per_operation = 0.3e-9;
constexpr double per_copied_element = 1e-9;
constexpr double unknown_length = 1;
constexpr std::size_t bytes_a_piece = std::size_t{512} << 10;
constexpr std::size_t max_bytes_of_copies = std::size_t{1} << 30;

struct CompiledKernel {
  void (*run)(Status*, std::int64_t begin, std::int64_t end, const Bits* words);
  double seconds_each = 0;  ///< one thread's time for an iteration, when it last ran
};

struct CpuModule : Module {
  std::optional<Library> library;
  std::vector<CompiledKernel> kernels;
};

Bits word_of(void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "the processor";
}

std::string describe(const InstructionSet& instructions, int threads) {
  static const std::string processor = processor_name();
  return fmt::format("{}, {} thread{} of {} lanes", processor, threads, threads == 1 ? "" : "s",
                     instructions.lanes);
}

class CpuDevice : public Device {
 public:
  CpuDevice(const InstructionSet& instructions, int threads)
      : instructions_(instructions),
        threads_(threads),
        reports_(sizeof(Status) + log_capacity * sizeof(Bits), Buffer::Contents::undefined),
        status_(new (reports_.on_host(Use::overwrite)) Status{.log_capacity = log_capacity}) {
    name = "cpu:" + instructions.name;
    description = describe(instructions, threads);
    target.lanes = instructions.lanes;
    target.has_fma = instructions.has_fma;
  }

  int host_threads() const override { return threads_; }
  DeviceAllocator* allocator() override { return nullptr; }

  std::unique_ptr<Module> load(const std::string& source,
                               std::span<const KernelDescriptor> kernels) override {
    auto module = std::make_unique<CpuModule>();
    module->library = load_cpp(source, instructions_);
    for (const KernelDescriptor& kernel : kernels) {
      module->kernels.push_back(
          {module->library->find<std::remove_pointer_t<decltype(CompiledKernel::run)>>(
              kernel.name)});
    }
    return module;
  }

  std::unique_ptr<Module> link(std::span<const TreadleKernel> kernels) override {
    auto module = std::make_unique<CpuModule>();
    for (const TreadleKernel kernel : kernels)
      module->kernels.push_back({reinterpret_cast<decltype(CompiledKernel::run)>(kernel)});
    return module;
  }

  void launch(const Launch& launch) override {
    CompiledKernel& kernel = static_cast<CpuModule&>(launch.module).kernels[launch.number];
    const auto iterations = static_cast<double>(launch.end - launch.begin);
    // Where the work is even, the choice is the same every time, and so are the sums of floats.
    const double seconds = !launch.kernel.is_uneven ? iterations * (launch.kernel.cost + 4) *
                                                          per_operation / target.lanes
                           : kernel.seconds_each > 0 ? iterations * kernel.seconds_each
                                                     : unknown_length;
    const int threads = seconds < worth_threads || iterations == 1 ? 1 : threads_;
    const bool is_timed = launch.kernel.is_uneven && threads_ > 1;
    const auto start = is_timed ? Clock::now() : Clock::time_point();
    std::vector<Buffer> scratch = set_words(launch, threads);
    choose_direction(launch);
    if (threads == 1) {
      sweep(kernel, launch.begin, launch.end, words_.data());
    } else {
      run_on_threads(launch, kernel, seconds, scratch);
    }
    if (is_timed)
      kernel.seconds_each =
          std::chrono::duration<double>(Clock::now() - start).count() * threads / iterations;
  }

  void interrupt() override { std::atomic_ref(status_->has_failed) = 1; }

  Reports finish() override {
    if (status_->has_failed == 0 && status_->log_used == 0) return {};
    const auto* log = reinterpret_cast<const Bits*>(status_ + 1);
    Reports reports{*status_, {log, log + std::min(status_->log_used, log_capacity)}};
    *status_ = {.log_capacity = log_capacity};
    return reports;
  }

 private:
  /// A loop over more than the caches hold starts at the end where the last one stopped, as that
  /// part is still in them. One whose order could show in its result always goes forwards.
  void choose_direction(const Launch& launch) {
    std::size_t bytes = 0;
    bool has_order = launch.kernel.prints || launch.kernel.is_uneven;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      if (launch.kernel.arguments[i].is_array()) bytes += launch.arguments[i].array->size();
      has_order = has_order || launch.kernel.arguments[i].role == Role::accumulate;
    }
    backward_piece_ = 0;
    if (bytes < 4 * bytes_a_piece) return;
    went_backwards_ = !has_order && !went_backwards_;
    const auto pieces = static_cast<std::int64_t>(bytes / bytes_a_piece);
    const std::int64_t least = launch.kernel.has_teams ? 1 : 4096;
    if (went_backwards_)
      backward_piece_ =
          in_packets(std::max((launch.end - launch.begin) / pieces, least), target.lanes);
  }

  void sweep(const CompiledKernel& kernel, std::int64_t begin, std::int64_t end,
             const Bits* words) const {
    while (begin < end && std::atomic_ref(status_->has_failed) == 0) {
      const std::int64_t first =
          backward_piece_ == 0 ? begin
                               : begin + (end - begin - 1) / backward_piece_ * backward_piece_;
      kernel.run(status_, first, std::exchange(end, first), words);
    }
  }

  /// Gives the scratch memory, which has a part for each thread.
  std::vector<Buffer> set_words(const Launch& launch, int threads) {
    std::vector<Buffer> scratch;
    words_.clear();
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const KernelArgument& expected = launch.kernel.arguments[i];
      const Argument& argument = launch.arguments[i];
      if (expected.role == Role::scratch) {
        const Shape bytes{(scratch_bytes(launch, i, target.lanes) + 63) / 64 * 64, threads};
        scratch.emplace_back(element_count(bytes), Buffer::Contents::undefined);
        words_.push_back(word_of(scratch.back().on_host(Use::overwrite)));
      } else if (expected.is_array()) {
        words_.push_back(word_of(
            argument.array->on_host(expected.role == Role::read ? Use::read : Use::modify)));
      } else {
        words_.push_back(argument.bits);
      }
    }
    return scratch;
  }

  /// An array is shared, and updated atomically, if copies would cost more than the loop.
  std::map<std::size_t, PrivateCopies> copy_accumulated(const Launch& launch, double seconds) {
    std::map<std::size_t, PrivateCopies> copies;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const KernelArgument& expected = launch.kernel.arguments[i];
      if (expected.role != Role::accumulate) continue;
      Buffer& array = *launch.arguments[i].array;
      const double elements =
          static_cast<double>(array.size()) / static_cast<double>(size_of(expected.type));
      if (elements * per_copied_element > seconds * target.lanes ||
          array.size() * threads_ > max_bytes_of_copies) {
        words_[i + 1] = 1;
      } else {
        copies.try_emplace(i, expected, array, threads_);
      }
    }
    return copies;
  }

  void run_on_threads(const Launch& launch, const CompiledKernel& kernel, double seconds,
                      const std::vector<Buffer>& scratch) {
    std::map<std::size_t, PrivateCopies> copies = copy_accumulated(launch, seconds);
    std::atomic<std::int64_t> next = launch.begin;
#pragma omp parallel num_threads(threads_)
    {
      const int thread = omp_get_thread_num();
      const int threads = omp_get_num_threads();
      std::vector<Bits> words = words_;
      auto memory = scratch.begin();
      for (std::size_t i = 0; i < words.size(); ++i) {
        if (launch.kernel.arguments[i].role == Role::scratch)
          words[i] += memory++->size() / threads_ * thread;
      }
      for (auto& copy : copies) words[copy.first] = word_of(copy.second.start(thread));
      const auto run = [&](std::int64_t begin, std::int64_t end) {
        if (begin < launch.end) kernel.run(status_, begin, std::min(end, launch.end), words.data());
      };
      const int packet = launch.kernel.has_teams ? 1 : target.lanes;
      const std::int64_t share =
          in_packets((launch.end - launch.begin + threads - 1) / threads, packet);
      if (!launch.kernel.is_uneven) {
        sweep(kernel, launch.begin + share * thread,
              std::min(launch.begin + share * (thread + 1), launch.end), words.data());
      }
      // Pieces of uneven work shrink, so that the threads end together.
      while (launch.kernel.is_uneven && next < launch.end &&
             std::atomic_ref(status_->has_failed) == 0) {
        const std::int64_t size =
            in_packets(std::max({(launch.end - next) / threads / 4, share / 128,
                                 std::min<std::int64_t>(share, packet)}),
                       packet);
        const std::int64_t begin = next.fetch_add(size);
        run(begin, begin + size);
      }
      if (!copies.empty()) {
#pragma omp barrier
        for (auto& copy : copies) copy.second.merge(thread, threads);
      }
    }
  }

  static std::int64_t in_packets(std::int64_t count, int packet) {
    return count < packet ? count : (count + packet - 1) / packet * packet;
  }

  const InstructionSet& instructions_;
  int threads_;
  Buffer reports_;
  Status* status_;
  std::vector<Bits> words_;
  bool went_backwards_ = false;
  std::int64_t backward_piece_ = 0;  ///< in iterations; 0 while a launch goes forwards
};

}  // namespace

int core_count() { return omp_get_num_procs(); }

std::vector<Offer> offers() {
  std::vector<Offer> all;
  for (const InstructionSet& set : instruction_sets()) {
    all.push_back({"cpu:" + set.name,
                   set.is_present ? describe(set, omp_get_num_procs())
                                  : "the processor lacks these instructions",
                   set.is_present});
  }
  return all;
}

std::shared_ptr<Device> open(std::size_t number, int threads) {
  // A child would wait for ever on threads that it does not have, so they end before a fork.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_hard); }, nullptr, nullptr);
  return std::make_shared<CpuDevice>(instruction_sets().at(number),
                                     threads > 0 ? threads : omp_get_num_procs());
}

}  // namespace treadle::runtime::cpu
