#include "observe/replay.hpp"

#include <algorithm>
#include <array>

namespace treadle::observe {
namespace {

using profile::Work;

constexpr std::array<std::pair<double Work::*, int passes::Weights::*>, 8> measures{{
    {&Work::f32, &passes::Weights::f32},
    {&Work::f64, &passes::Weights::f64},
    {&Work::integer, &passes::Weights::integer},
    {&Work::bytes_accessed, &passes::Weights::bytes},
    {&Work::strided_bytes, &passes::Weights::strided_bytes},
    {&Work::atomics, &passes::Weights::atomics},
    {&Work::lanes_active, &passes::Weights::active},
    {&Work::lanes_issued, &passes::Weights::issued},
}};

Work& work_at(profile::Counts& counts, const profile::Place& place) {
  const auto found = std::ranges::lower_bound(counts.lines, place, {}, &profile::LineWork::place);
  if (found != counts.lines.end() && found->place == place) return found->work;
  return counts.lines.insert(found, {place})->work;
}

template <class T>
std::span<const T> elements_of(Buffer& array) {
  return {static_cast<const T*>(array.on_host(Use::read)), array.size() / sizeof(T)};
}

}  // namespace

profile::Place place_of(const Location& where) {
  if (where.file == nullptr) return {};
  return {where.file->name, static_cast<int>(where.line)};
}

Replay::Replay(runtime::Device& device, const runtime::Launch& launch,
               const std::vector<bool>& has_contents)
    : device_(device),
      launch_(launch),
      arguments_(launch.arguments.begin(), launch.arguments.end()) {
  for (std::size_t slot = 0; slot < arguments_.size(); ++slot) {
    Buffer*& array = arguments_[slot].array;
    if (array == nullptr || launch.kernel.arguments[slot].role == KernelArgument::Role::read)
      continue;
    Buffer& copy = arrays_.emplace_back(array->size(), Buffer::Contents::undefined);
    if (has_contents[slot]) copy.copy_from(*array, device.allocator());
    array = &copy;
  }
  device.finish();
}

Buffer& Replay::add_array(std::size_t bytes) {
  arguments_.push_back({.array = &arrays_.emplace_back(bytes, Buffer::Contents::zeros)});
  return arrays_.back();
}

std::set<const SourceFile*> Replay::count(const driver::Subject::Twins& twins,
                                          profile::Counts& counts) {
  const passes::Counting& counting = twins.kernels[launch_.number];
  const auto element_size = [&](const passes::Footprint& footprint) {
    return size_of(launch_.kernel.arguments[footprint.slot].type);
  };
  std::vector<Buffer*> marks;
  marks.reserve(counting.footprints.size());
  for (const passes::Footprint& footprint : counting.footprints)
    marks.push_back(&add_array(arguments_[footprint.slot].array->size() / element_size(footprint)));
  Buffer& counters = add_array(counting.counters.size() * sizeof(std::uint64_t));
  arguments_.emplace_back();
  device_.launch({*twins.module, launch_.number, counting.twin.descriptor, arguments_,
                  launch_.begin, launch_.end, launch_.variant});
  if (device_.finish().status.has_failed != 0) throw Error("a check failed when it was run again");

  for (std::size_t i = 0; i < marks.size(); ++i) {
    const passes::Footprint& footprint = counting.footprints[i];
    const auto used =
        static_cast<double>(std::ranges::count(elements_of<std::uint8_t>(*marks[i]), 1));
    const int trips = footprint.use == passes::Footprint::Use::updated ? 2 : 1;
    counts.bytes_moved += used * trips * static_cast<double>(element_size(footprint));
    if (footprint.takes_atomics) counts.atomic_targets += used;
  }
  std::set<const SourceFile*> files;
  const auto totals = elements_of<std::uint64_t>(counters);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (totals[i] == 0) continue;
    for (const passes::Weights& weights : counting.counters[i]) {
      files.insert(weights.where.file);
      for (Work* work : {&counts.work, &work_at(counts, place_of(weights.where))}) {
        for (const auto& measure : measures)
          work->*measure.first += static_cast<double>(totals[i]) * weights.*measure.second;
      }
    }
  }
  ++counts.launches;
  return files;
}

void scale(profile::Counts& counts, double factor) {
  for (const auto& measure : measures) {
    counts.work.*measure.first *= factor;
    for (profile::LineWork& line : counts.lines) line.work.*measure.first *= factor;
  }
  counts.bytes_moved *= factor;
  counts.atomic_targets *= factor;
}

}  // namespace treadle::observe
