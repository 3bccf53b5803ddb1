// The part of `Sharing` that carries out its choice: a kernel and a station for each member.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/compile_clock.hpp"
#include "runtime/several/sharing.hpp"

namespace treadle::runtime {

bool belongs_on(Device& device, const KernelArgument& expected, const Buffer& array) {
  return !device.works_in_host_memory() &&
         (expected.stays || array.was_streamed || array.is_on(*device.allocator()));
}

const Sharing::GuestKernel& Sharing::guest_kernel(std::size_t guest, std::size_t number,
                                                  Variant variant) {
  if (const auto found = guest_kernels_.find({guest, number, variant});
      found != guest_kernels_.end())
    return found->second;
  Device& device = *guests()[guest];
  const Compiling compiling;
  GuestKernel kernel;
  observed(lead_.observer, Activity::compile, 0, [&] {
    const KernelSource source = guests_.generate(device, number, variant);
    kernel = {
        source.kernels.at(0),
        device.load(std::string(device.target.has_addresses() ? "" : windows_prefix) + source.text,
                    source.kernels)};
  });
  return guest_kernels_[{guest, number, variant}] = std::move(kernel);
}

std::vector<Launch> Sharing::launches_of(const Order& order, const Launch& part,
                                         const RowsOfLaunch& rows,
                                         std::deque<std::vector<Argument>>& arguments) {
  const bool takes_windows =
      !lead_.target.has_addresses() && Station::has_windows(lead_, part, rows);
  std::vector<Launch> launches{
      {takes_windows ? order.executable.module_with_windows(part.variant) : part.module,
       part.number, part.kernel, part.arguments, part.begin, part.end, part.variant,
       takes_windows}};
  for (std::size_t guest = 0; guest < guests().size(); ++guest) {
    const KernelDescriptor& narrow = guest_kernel(guest, part.number, Variant::narrow).descriptor;
    gather_arguments(narrow, order.words, order.arrays, arguments.emplace_back());
    const Variant variant = variant_for(narrow, arguments.back(), order.all_iterations);
    const GuestKernel& kernel = guest_kernel(guest, part.number, variant);
    launches.push_back({*kernel.module, 0, kernel.descriptor, arguments.back(), part.begin,
                        part.end, variant, !guests()[guest]->target.has_addresses()});
  }
  return launches;
}

std::deque<Station> Sharing::stations_for(const std::vector<Launch>& launches,
                                          const RowsOfLaunch& rows, bool keeps_arrays) const {
  const Launch& part = launches[0];
  std::map<const Buffer*, Start> starts;
  for (const Argument& argument : part.arguments) {
    if (argument.array == nullptr) continue;
    if (!keeps_arrays) argument.array->leave_device();
    starts[argument.array] = argument.array->has_contents()   ? Start::contents
                             : argument.array->awaits_zeros() ? Start::zeros
                                                              : Start::undefined;
  }
  const auto start_of = [&](const Buffer* array) {
    return starts.contains(array) ? starts.at(array) : Start::contents;
  };
  std::deque<Station> stations;
  stations.emplace_back(lead_, lead_.name, launches[0], rows, start_of, [&](std::size_t slot) {
    return keeps_arrays &&
           belongs_on(lead_, part.kernel.arguments[slot], *part.arguments[slot].array);
  });
  for (const auto& guest : guests()) {
    const bool has_twin = std::ranges::any_of(
        stations, [&](const Station& other) { return other.device().name == guest->name; });
    stations.emplace_back(
        *guest, has_twin ? fmt::format("{} #{}", guest->name, stations.size() + 1) : guest->name,
        launches[stations.size()], rows, start_of, [](std::size_t) { return false; });
  }
  return stations;
}

PiecesRun Sharing::run_stations(const Order& order, const Launch& part, const RowsOfLaunch& rows,
                                std::deque<Station>& stations,
                                const std::vector<double>& rates) const {
  PiecesRun run;
  const auto work = [&] {
    run = run_in_pieces(stations, rows, part.kernel, rates, order.options.stop,
                        [&](std::int64_t count) {
                          if (part.kernel.reports_progress && order.options.progress)
                            order.options.progress(count, order.all_iterations);
                        });
    return std::move(run.pieces);
  };
  lead_.observer == nullptr ? void(work()) : lead_.observer->launch_in_pieces(part, work);
  if (order.options.stop.stop_requested()) throw Stopped();
  for (const Reports& reports : run.reports) order.take(reports);
  for (Station& station : stations) station.merge();
  for (std::size_t slot = 0; slot < part.arguments.size(); ++slot) {
    if (part.kernel.arguments[slot].role == KernelArgument::Role::read)
      part.arguments[slot].array->was_streamed = true;
  }
  return run;
}

}  // namespace treadle::runtime
