#include "observe/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "observe/replay.hpp"

namespace treadle::observe {
namespace {

using passes::Point;
using profile::Collector;
using profile::Kind;
using runtime::Activity;

/// The times of older commands are read while the device works on these.
constexpr std::size_t max_queued = 256;

Kind kind_of(Activity activity) {
  switch (activity) {
    case Activity::upload: return Kind::upload;
    case Activity::download: return Kind::download;
    case Activity::wait: return Kind::wait;
    case Activity::compile: return Kind::compile;
    default: return Kind::copy;
  }
}

std::string title_of(Activity activity, const std::string& array) {
  const std::string name = array.empty() ? "" : " " + array;
  switch (activity) {
    case Activity::upload: return "upload" + name;
    case Activity::download: return "download" + name;
    case Activity::copy: return "copy" + name;
    case Activity::fill: return "copy zeros to" + name;
    case Activity::wait: return "wait";
    default: return "compile";
  }
}

}  // namespace

Recorder::Recorder(runtime::Device& device, Counted counted)
    : device_(device),
      counted_(counted),
      stopwatch_(device.stopwatch()),
      host_track_(collector_.track(0, "host", false)),
      zero_(runtime::host_clock()) {
  if (stopwatch_) device_track_ = collector_.track(0, device.name, true);
  device.observer = this;
}

Slots Recorder::call(const std::function<driver::Subject&()>& prepare, const Slots& arguments,
                     const CallOptions& options) {
  const double begin = now();
  subject_ = &prepare();
  sites_.assign(subject_->points().all.size(), 0);
  open(0, begin);
  if (seen_.insert(subject_).second) {
    const int site = collector_.site(site_of(0), Kind::compile, "compile");
    ++collector_[site].calls;
    collector_.add(site, host_track_, begin, now());
    for (const ir::Origin& region : subject_->points().untimed) {
      note(fmt::format(
          "The region \"{}\" at {} has no time of its own: it is inside a parallel loop, "
          "or its work was dropped or joined with another statement's.",
          region.name, region.where.place()));
    }
  }
  try {
    Slots results = subject_->executable().call(arguments, options);
    end_call();
    return results;
  } catch (...) {
    end_call();
    throw;
  }
}

void Recorder::end_call() {
  for (const double end = now(); !open_.empty();) close(end);
  subject_ = nullptr;
  step_ = -1;
  held_ = 0;
}

int Recorder::site_of(int number) {
  if (sites_[number] != 0) return sites_[number];
  const Point& at = point(number);
  keep_source(at.where.file);
  const Kind kind = at.kind == Point::Kind::region     ? Kind::region
                    : at.kind == Point::Kind::sequence ? Kind::sequence
                                                       : Kind::kernel;
  return sites_[number] = collector_.site(number == 0 ? Collector::whole_run : site_of(at.parent),
                                          kind, at.name, place_of(at.where));
}

void Recorder::open(int number, double time) {
  if (number != 0 && open_.back().point != point(number).parent) open(point(number).parent, time);
  open_.push_back({number, site_of(number), time});
  profile::Site& site = collector_[open_.back().site];
  ++site.calls;
  site.peak_bytes = std::max<std::uint64_t>(site.peak_bytes, held_);
}

void Recorder::close(double time) {
  collector_.add(open_.back().site, host_track_, open_.back().begin, time);
  open_.pop_back();
}

void Recorder::reach(int number) {
  step_ = point(number).kind == Point::Kind::step ? number : -1;
  const int target = step_ < 0 ? number : point(number).parent;
  if (open_.back().point == target) return;
  const double time = now();
  // A point's number is higher than those of the points around it.
  for (int shared = target; shared != open_.back().point;) {
    if (shared > open_.back().point) {
      shared = point(shared).parent;
    } else {
      close(time);
    }
  }
  if (open_.back().point != target) open(target, time);
}

void Recorder::hold(std::size_t bytes) {
  if (std::exchange(held_, bytes) >= bytes) return;
  for (int at = open_.empty() ? -1 : open_.back().site; at >= 0; at = collector_[at].parent)
    collector_[at].peak_bytes = std::max<std::uint64_t>(collector_[at].peak_bytes, bytes);
}

void Recorder::on_device(int site, const std::function<void()>& work) {
  const double begin = now();
  if (stopwatch_) {
    if (queued_.size() == max_queued) take_queued();
    stopwatch_->time(work);
    queued_.push_back({site, zero_});
  } else {
    work();
  }
  const double end = now();
  collector_.add(site, host_track_, begin, end);
  if (!stopwatch_) collector_[site].times.device += end - begin;
}

void Recorder::take_queued() {
  const Queued command = queued_.front();
  queued_.pop_front();
  const runtime::Stopwatch::Interval taken = stopwatch_->take();
  collector_.add(command.site, device_track_, taken.begin - command.zero, taken.end - command.zero);
}

void Recorder::perform(Activity activity, std::size_t bytes, const std::function<void()>& work) {
  const Point* step = step_ < 0 ? nullptr : &point(step_);
  const std::string array = array_ != nullptr ? *array_ : step != nullptr ? step->name : "";
  const int site = collector_.site(open_.empty() ? Collector::whole_run : open_.back().site,
                                   kind_of(activity), title_of(activity, array),
                                   step != nullptr ? place_of(step->where) : profile::Place());
  ++collector_[site].calls;
  collector_[site].bytes += bytes;
  if (activity != Activity::wait && activity != Activity::compile) return on_device(site, work);
  const double begin = now();
  work();
  collector_.add(site, host_track_, begin, now());
}

/// So that the kernel's time is its own.
void Recorder::bring_arrays(const runtime::Launch& launch) {
  for (std::size_t slot = 0; slot < launch.arguments.size(); ++slot) {
    Buffer* array = launch.arguments[slot].array;
    if (array == nullptr) continue;
    array_ = &launch.kernel.arguments[slot].name;
    if (device_.allocator() != nullptr) {
      array->on_device(*device_.allocator(), Use::read);
    } else if (array->awaits_zeros()) {
      perform(Activity::fill, array->size(), [&] { array->on_host(Use::read); });
    }
    array_ = nullptr;
  }
}

bool Recorder::is_sampled(int site) {
  return counted_ != Counted::none &&
         (counted_ == Counted::all || std::has_single_bit(collector_[site].calls)) &&
         !samples_[site].has_failed;
}

void Recorder::aside(int site, const std::function<void()>& work) {
  const double begin = runtime::host_clock();
  device_.observer = nullptr;
  try {
    work();
  } catch (const Error& error) {
    samples_[site].has_failed = true;
    const profile::Place& place = collector_[site].place;
    note(fmt::format("Counting stopped for the loop at {}:{}: {}", place.file, place.line,
                     error.what()));
  }
  device_.observer = this;
  zero_ += runtime::host_clock() - begin;
}

void Recorder::launch(const runtime::Launch& launch, const std::function<void()>& finish) {
  // Exported code reaches no points.
  if (subject_ == nullptr) throw Error("an export cannot be profiled: load its source instead");
  const int site = site_of(step_);
  const auto iterations = static_cast<double>(launch.end - launch.begin);
  // A loop that reports progress is launched in slices, each of which may be sampled.
  ++collector_[site].calls;
  collector_[site].iterations += iterations;
  std::vector<bool> has_contents;
  const bool counts = is_sampled(site);
  for (const runtime::Argument& argument : counts ? launch.arguments : launch.arguments.first(0)) {
    has_contents.push_back(argument.array != nullptr &&
                           (argument.array->has_contents() || argument.array->awaits_zeros()));
  }
  bring_arrays(launch);
  std::optional<Replay> replay;
  if (counts) {
    finish();
    aside(site, [&] { replay.emplace(device_, launch, has_contents); });
  }
  on_device(site, [&] { device_.launch(launch); });
  if (collector_[site].calls == 1 && device_.target.has_groups()) {
    const runtime::KernelResources taken = device_.resources(launch);
    collector_[site].resources = {taken.registers, taken.spilled_bytes, taken.on_chip_bytes,
                                  launch.kernel.group_size, taken.occupancy};
  }
  if (!counts) return;
  finish();
  if (!replay) return;
  aside(site, [&] {
    profile::Counts totals = collector_[site].counts.value_or(profile::Counts());
    for (const SourceFile* file : replay->count(subject_->twins(launch.variant), totals))
      keep_source(file);
    collector_[site].counts = std::move(totals);
    samples_[site].iterations += iterations;
    replay.reset();
  });
}

void Recorder::launch_in_pieces(const runtime::Launch& launch,
                                const std::function<std::vector<runtime::Piece>()>& work) {
  if (subject_ == nullptr) throw Error("an export cannot be profiled: load its source instead");
  const int site = site_of(step_);
  ++collector_[site].calls;
  collector_[site].iterations += static_cast<double>(launch.end - launch.begin);
  const double begin = now();
  device_.observer = nullptr;
  std::vector<runtime::Piece> pieces;
  try {
    pieces = work();
  } catch (...) {
    device_.observer = this;
    throw;
  }
  device_.observer = this;
  collector_.add(site, host_track_, begin, now());
  for (const runtime::Piece& piece : pieces) {
    const profile::Site& loop = collector_[site];
    const int done = !piece.activity ? site
                                     : collector_.site(loop.parent, kind_of(*piece.activity),
                                                       title_of(*piece.activity, "pieces"),
                                                       profile::Place(loop.place));
    collector_[done].calls += piece.activity ? 1 : 0;
    collector_[done].bytes += piece.bytes;
    collector_.add(done, collector_.track(0, piece.track, true), piece.begin - zero_,
                   piece.end - zero_);
  }
  // Counts of a part of its work would be set against the time of several devices.
  samples_.erase(site);
  samples_[site].has_failed = true;
  collector_[site].counts.reset();
  const profile::Place& place = collector_[site].place;
  note(
      fmt::format("The loop at {}:{} ran in pieces. Its work is not counted, and its time is "
                  "summed over the devices.",
                  place.file, place.line));
}

void Recorder::keep_source(const SourceFile* file) {
  if (file != nullptr) collector_.profile().sources.try_emplace(file->name, file->text);
}

void Recorder::note(std::string text) {
  std::vector<std::string>& notes = collector_.profile().notes;
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

profile::Profile Recorder::take() {
  while (!queued_.empty()) take_queued();
  collector_.add(Collector::whole_run, host_track_, 0, now());
  for (const auto& [number, sample] : samples_) {
    profile::Site& site = collector_[number];
    if (!site.counts || site.counts->launches == site.calls) continue;
    site.counts->is_scaled = true;
    scale(*site.counts, site.iterations / sample.iterations);
  }
  if (device_.target.dialect == Target::Dialect::opencl)
    note(
        "OpenCL does not tell a kernel's registers, its occupancy or the share of its lanes that "
        "are active.");
  return collector_.take();
}

}  // namespace treadle::observe
