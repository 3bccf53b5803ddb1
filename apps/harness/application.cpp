#include "harness/application.hpp"

#include <fmt/core.h>

#include "base/cluster/collectives.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "harness/rank_share.hpp"
#include "reports/reports.hpp"

namespace treadle::harness {
namespace {

/// A line for each run of ranks that have the same.
void note_devices(const Device& device) {
  const std::vector<std::string> all =
      cluster::gather(fmt::format("{} ({})", device.name(), device.description()));
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && all[end] == all[first]) ++end;
    const std::string ranks = all.size() == 1 ? ""
                              : end == first + 1
                                  ? fmt::format(" of rank {}", first)
                                  : fmt::format(" of ranks {} to {}", first, end - 1);
    note(fmt::format("device{}: {}", ranks, all[first]));
  }
}

}  // namespace

void DeviceOptions::declare(Options& options) {
  constexpr std::uint64_t max_threads = 4096;
  static constexpr std::string_view forms =
      "auto, cpu, cuda[:N], opencl[:N], ref, all, or several as cuda+cpu";
  options.add({"--device", "NAME", fmt::format("Where to run: {} (default: auto)", forms),
               Option::Count::optional, [this](const std::string& name) {
                 if (!Device::is_name(name)) {
                   throw Error(fmt::format("{} is none of {}", formats::quote(name), forms));
                 }
                 name_ = name;
               }});
  options.whole_number("--threads", "Threads on the CPU (default: one for each core)", threads_, 1,
                       max_threads);
  options.flag("--no-vendor", "Run Treadle's own code in place of cuBLAS, OpenBLAS and the like",
               no_vendor_);
}

Device DeviceOptions::open() const {
  Device device =
      Device::open(device_of_rank(name_), static_cast<int>(threads_.value_or(threads_of_rank())));
  if (name_ == "auto" || cluster::size() > 1) note_devices(device);
  return no_vendor_ ? device.without_vendor() : device;
}

std::vector<Device> DeviceOptions::open_all() const {
  if (name_ != "auto") throw UsageError("give --device or --all-devices, not both");
  std::vector<Device> devices;
  for (const DeviceListing& listing : Device::list()) {
    if (!listing.available || listing.name == "ref") continue;
    DeviceOptions one = *this;
    one.name_ = listing.name;
    devices.push_back(one.open());
    if (listing.name.starts_with("cpu")) break;
  }
  return devices;
}

bool DeviceOptions::uses_vendor() const { return !no_vendor_ && Device::open("ref").uses_vendor(); }

void Application::declare(Options& options) {
  declare_own(options);
  options.flag("--demo", "Run the bundled sample", demo_);
  options.flag("--json", "Print the results as JSON, and nothing else on standard output", json_);
  device_.declare(options);
  options.flag("--profile", "Show where the time goes, on standard error", profile_);
  profiling_.declare(options);
  options.flag("--tune", "First find the fastest form for this device and size, and save it",
               tune_);
  tuning_.declare(options, "--tune-seconds");
}

Device Application::open_device() {
  require_outputs({});  // those of --report
  const bool profiles = profile_ || profiling_.is_wanted();
  if (profiles && wants_tuning())
    throw UsageError("tune in one run, and profile in the next, which uses what was found");
  if (wants_tuning() && cluster::size() > 1)
    throw UsageError("tune without mpirun; the ranks then use what was found");
  Device device = device_.open();
  if (profiles) profiling_.start(device);
  if (wants_tuning()) OwnFunction::tune_with(tuning_);
  return device;
}

void Application::conclude() {
  if (profiling_.has_started()) note(reports::table(profiling_.finish()));
}

}  // namespace treadle::harness
