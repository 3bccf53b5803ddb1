#include "tracing/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>

#include "base/files.hpp"
#include "profile/collector.hpp"
#include "tracing/kernels.hpp"
#include "tracing/records.hpp"
#include "treadle/error.hpp"

namespace treadle::tracing {
namespace {

namespace fs = std::filesystem;
using profile::Collector;
using tracer::Time;

constexpr std::size_t max_source_bytes = 4 << 20;

struct Journal {
  std::string path;
  tracer::Process process;
  Time end = 0;
  int ordinal = 0;  ///< among the processes of its rank that recorded something, from 1
  std::vector<int> sites{Collector::whole_run};  ///< the profile's numbers for the journal's
  std::vector<int> tracks;
  std::map<std::uint32_t, std::pair<tracer::Device, std::string>> devices;
  std::vector<std::pair<int, tracer::Site>> kernels;
};

std::vector<Journal> journals_in(const std::string& folder, Time end) {
  std::vector<Journal> journals;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (!path.filename().native().starts_with(tracer::journal_prefix)) continue;
    if (const auto process = process_of(path))
      journals.push_back({path, *process, process->end != 0 ? process->end : end});
  }
  std::ranges::sort(journals, {}, [](const Journal& journal) {
    return std::pair(journal.process.rank.number, journal.process.begin);
  });
  return journals;
}

class Merger {
 public:
  Merger(std::vector<Journal> journals, Time begin, Time end)
      : journals_(std::move(journals)), origin_(begin), end_(end) {
    for (const Journal& journal : journals_) origin_ = std::min(origin_, journal.process.begin);
  }

  profile::Profile run() {
    add_whole_run();
    for (Journal& journal : journals_) {
      for_each_record(journal.path, [&](const Record& record) { define(journal, record); });
      for_each_record(journal.path, [&](const Record& record) { add_times(journal, record); });
      add_resources(journal);
      if (journal.process.disk_fault != 0) {
        notes_[fmt::format("The end of the run is missing, as its journal could not grow: {}",
                           std::strerror(journal.process.disk_fault))];
      }
    }
    profile::Profile profile = collector_.take();
    profile.device = fmt::format("{}", fmt::join(devices_, ", "));
    add_sources(profile);
    for (const auto& [text, count] : notes_)
      profile.notes.push_back(count > 0 ? fmt::format("{}: {}.", text, count) : text + '.');
    return profile;
  }

 private:
  double seconds(Time time) const {
    return 1e-9 * static_cast<double>(std::max<Time>(time - origin_, 0));
  }

  /// A rank lasts as long as its processes, without the time that `mpirun` takes.
  void add_whole_run() {
    std::map<int, std::pair<Time, Time>> lives;
    int ranks = 1;
    for (const Journal& journal : journals_) {
      const tracer::Process& process = journal.process;
      if (process.rank.count < 2) continue;
      ranks = std::max(ranks, process.rank.count);
      auto& life = lives.try_emplace(process.rank.number, process.begin, process.end).first->second;
      life.second = std::max(life.second, process.end);
    }
    if (lives.empty()) lives[0] = {origin_, end_};
    for (const auto& [rank, life] : lives) {
      collector_.add(Collector::whole_run, collector_.track(rank, "main thread", false),
                     seconds(life.first), seconds(life.second != 0 ? life.second : end_));
    }
    collector_[Collector::whole_run].calls = lives.size();
    collector_.profile().ranks = ranks;
    if (std::ssize(lives) < ranks) {
      notes_["Ranks that were not profiled, or could not reach the folder of the journals"] =
          ranks - lives.size();
    }
  }

  void define(Journal& journal, const Record& record) {
    if (const auto site = record.as<tracer::Site>()) {
      const bool is_kernel = site->kind == profile::Kind::kernel;
      const std::string name = record.text<tracer::Site>();
      const int parent = site->parent < journal.sites.size() ? journal.sites[site->parent] : 0;
      journal.sites.push_back(collector_.site(parent, site->kind,
                                              is_kernel ? kernel_name(name) : name,
                                              {record.text<tracer::Site>(1), site->line}));
      if (is_kernel) journal.kernels.emplace_back(journal.sites.back(), *site);
    } else if (const auto track = record.as<tracer::Track>()) {
      journal.tracks.push_back(add_track(journal, *track));
    } else if (const auto device = record.as<tracer::Device>()) {
      journal.devices[device->number] = {*device, record.text<tracer::Device>()};
    } else if (const auto note = record.as<tracer::Note>()) {
      notes_[record.text<tracer::Note>()] += note->count;
    }
  }

  /// An overload keeps its parameters.
  std::string kernel_name(const std::string& symbol) {
    const std::string full = demangled(symbol);
    const auto owner = kernel_names_.try_emplace(without_signature(full), full).first;
    return owner->second == full ? owner->first : full;
  }

  int add_track(Journal& journal, const tracer::Track& track) {
    const int rank = journal.process.rank.number;
    if (journal.ordinal == 0) journal.ordinal = ++processes_[rank];
    std::string name = track.device >= 0
                           ? fmt::format("GPU {} stream {}", track.device, track.number)
                       : track.number > 0 ? fmt::format("thread {}", track.number)
                                          : "main thread";
    if (journal.ordinal > 1) name = fmt::format("process {}, {}", journal.ordinal, name);
    return collector_.track(rank, name, track.device >= 0);
  }

  static bool is_defined(const Journal& journal, const tracer::Calls& calls) {
    return calls.site < journal.sites.size() && calls.track < journal.tracks.size();
  }

  void add_times(const Journal& journal, const Record& record) {
    if (const auto calls = record.as<tracer::Calls>()) return add_calls(journal, *calls);
    const auto tally = record.as<tracer::Tally>();
    if (!tally || !is_defined(journal, tally->latest)) return;
    add_calls(journal, tally->latest);
    profile::Site& site = collector_[journal.sites[tally->latest.site]];
    site.calls += tally->calls;
    site.bytes += tally->bytes;
    site.iterations += tally->threads;
    if (tally->open_since == 0) return;
    const Time end = std::max(journal.end, tally->open_since);
    add_calls(journal, {tally->latest.site, tally->latest.track, 1, tally->open_since, end,
                        end - tally->open_since});
    if (journal.process.end == 0)
      ++notes_["Regions that a process did not leave, which are timed to the end of the run"];
  }

  /// Folded calls are spread evenly over their interval.
  void add_calls(const Journal& journal, const tracer::Calls& calls) {
    if (calls.count == 0 || !is_defined(journal, calls)) return;
    const auto count = static_cast<double>(calls.count);
    const double each = 1e-9 * static_cast<double>(calls.busy) / count;
    const double step =
        (seconds(calls.end) - seconds(calls.begin) - each) / std::max(count - 1, 1.);
    for (std::uint64_t i = 0; i < calls.count; ++i) {
      const double begin = seconds(calls.begin) + step * static_cast<double>(i);
      collector_.add(journal.sites[calls.site], journal.tracks[calls.track], begin, begin + each);
    }
  }

  void add_resources(const Journal& journal) {
    for (const auto& [site, kernel] : journal.kernels) {
      const tracer::Launch& launch = kernel.launch;
      if (launch.block_size == 0 || kernel.longest < longest_launches_[site]) continue;
      longest_launches_[site] = kernel.longest;
      collector_[site].resources = {
          static_cast<int>(launch.registers), static_cast<int>(launch.local_bytes),
          static_cast<int>(launch.shared_bytes), static_cast<int>(launch.block_size)};
      const auto device = journal.devices.find(launch.device);
      if (device == journal.devices.end()) {
        notes_["Occupancy is missing, as CUPTI did not describe the GPU"];
        continue;
      }
      collector_[site].resources->occupancy = occupancy(launch, device->second.first);
      devices_.insert(device->second.second);
    }
  }

  void add_sources(profile::Profile& profile) {
    std::set<std::string> files;
    for (const profile::Site& site : profile.sites) files.insert(site.place.file);
    files.erase("");
    for (const std::string& file : files) {
      try {
        profile.sources[file] = read_file(file, max_source_bytes);
      } catch (const Error& error) {
        notes_[std::string("A source is not shown: ") + error.what()];
      }
    }
  }

  std::vector<Journal> journals_;
  Time origin_;
  Time end_;
  Collector collector_;
  std::map<int, int> processes_;  ///< by rank
  std::map<std::string, std::string> kernel_names_;
  std::map<int, Time> longest_launches_;
  std::set<std::string> devices_;
  std::map<std::string, std::uint64_t> notes_;
};

}  // namespace

Time wall_clock() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

profile::Profile merge_journals(const std::string& folder, Time begin, Time end) {
  return Merger(journals_in(folder, end), begin, end).run();
}

}  // namespace treadle::tracing
