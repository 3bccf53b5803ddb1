// The file is a line that names the format, a line of JSON, the tallies of each run that has
// photons as 64-bit words, and a checksum of all that. Words are little-endian.
#include "mcml/checkpoint.hpp"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/buffer.hpp"
#include "base/cluster/collectives.hpp"
#include "base/files.hpp"
#include "harness/output.hpp"
#include "harness/ranks.hpp"

namespace treadle::mcml {
namespace {

constexpr std::string_view format_name = "treadle mcml checkpoint ";
/// It covers the physics too: tallies from another model must not be added to.
constexpr std::string_view format_version = "1";
constexpr std::size_t max_tally_bytes = std::size_t{4} << 30;
constexpr std::int64_t first_piece = 1000;

/// FNV-1a, which no library or release can change.
std::string checksum_of(std::string_view bytes) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const char byte : bytes) sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

/// All that decides where a photon goes, with every digit.
nlohmann::json sample_of(const Run& run) {
  std::string layers;
  for (const Layer& layer : run.layers)
    layers +=
        fmt::format("{} {} {} {} {};", layer.n, layer.mua, layer.mus, layer.g, layer.thickness);
  const Grid& grid = run.grid;
  return {{"layers", layers},
          {"grid", fmt::format("{} {} {} {} {}", grid.dz, grid.dr, grid.nz, grid.nr, grid.na)},
          {"surroundings", fmt::format("{} {}", run.n_above, run.n_below)}};
}

/// What follows the first line, without the checksum.
std::string_view body_of(std::string_view text) {
  if (!text.starts_with(format_name)) throw Error("it is not a checkpoint of treadle mcml");
  const std::size_t line_end = text.find('\n');
  const std::string_view version = text.substr(0, line_end).substr(format_name.size());
  if (line_end != text.npos && version != format_version) {
    throw Error(
        fmt::format("it has version {:.20}, and this Treadle reads {}", version, format_version));
  }
  const std::string_view summed = text.substr(0, text.size() - sizeof(std::uint64_t));
  if (line_end >= summed.size() || text.substr(summed.size()) != checksum_of(summed))
    throw Error("it is damaged or cut short");
  return summed.substr(line_end + 1);
}

void restore(const nlohmann::json& saved, const Run& run, std::size_t number, Tallies& tallies,
             std::string_view& words) {
  const nlohmann::json sample = sample_of(run);
  for (const auto& part : sample.items()) {
    if (saved.at(part.key()) != part.value())
      throw Error(fmt::format("its run {} differs from the input in the {}", number, part.key()));
  }
  tallies.photons = saved.at("photons");
  tallies.seconds = saved.at("seconds");
  if (tallies.photons > run.photons) {
    throw Error(fmt::format("its run {} has {} photons, which is more than the {} that are wanted",
                            number, tallies.photons, run.photons));
  }
  if (tallies.photons == 0) return;
  for (auto& [name, array] : tallies.arrays) {
    const std::size_t bytes = array.buffer()->size();
    if (tallies.photons < 0 || words.size() < bytes) throw Error("it is damaged or cut short");
    std::memcpy(array.mutable_bytes(), words.data(), bytes);
    words.remove_prefix(bytes);
  }
}

template <class T>
void take_from_first_rank(T& value) {
  cluster::broadcast(std::as_writable_bytes(std::span(&value, 1)), 0);
}

}  // namespace

Checkpoint::Checkpoint(std::string path, double interval, const std::vector<Run>& runs,
                       std::uint64_t seed, Device device)
    : path_(std::move(path)),
      interval_(interval),
      runs_(runs),
      seed_(seed),
      device_(std::move(device)),
      tallies_(runs.begin(), runs.end()) {
  std::size_t bytes = 0;
  for (const Tallies& tallies : tallies_) {
    for (const auto& [name, array] : tallies.arrays) bytes += array.buffer()->size();
  }
  if (bytes > max_tally_bytes)
    throw Error("--checkpoint: the tallies of all the runs take over 4 GiB; split the input");
  try {
    if (harness::is_first_rank() && std::filesystem::exists(path_)) load();
  } catch (const nlohmann::json::exception&) {
    throw Error(fmt::format("cannot resume from {}: it is damaged", path_));
  } catch (const Error& cause) {
    throw Error(fmt::format("cannot resume from {}: {}; to start afresh, name another file", path_,
                            cause.what()));
  }
  for (Tallies& tallies : tallies_) take_from_first_rank(tallies.photons);
  // Compiling is no part of a run's time.
  Tallies unused(runs[0]);
  trace(runs[0], seed, 0, 0, unused, device_, {});
}

void Checkpoint::load() {
  if (!std::filesystem::is_regular_file(path_)) throw Error("it is not a plain file");
  const std::string text = read_file(path_, 2 * max_tally_bytes);
  // As from `touch` or `mktemp`.
  if (text.empty()) return;
  std::string_view body = body_of(text);
  const auto header = nlohmann::json::parse(body.substr(0, body.find('\n')));
  body.remove_prefix(body.find('\n') + 1);
  if (const std::uint64_t seed = header.at("seed"); seed != seed_)
    throw Error(fmt::format("it has the seed {}, not {}", seed, seed_));
  const nlohmann::json& saved = header.at("runs");
  if (saved.size() != runs_.size())
    throw Error(fmt::format("it has {} runs, and the input {}", saved.size(), runs_.size()));
  std::int64_t done = 0;
  std::int64_t wanted = 0;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    restore(saved.at(i), runs_[i], i + 1, tallies_[i], body);
    done += tallies_[i].photons;
    wanted += runs_[i].photons;
  }
  harness::note(fmt::format("resuming from {}, which has {} of {} photons", path_, done, wanted));
  if (const std::string device = header.at("device"); device != device_.name() && done < wanted) {
    harness::note(fmt::format(
        "warning: those ran on {}, which may round differently from {}; the result is sound, but "
        "need not repeat that of one device",
        device, device_.name()));
  }
}

void Checkpoint::save() {
  nlohmann::json header{{"seed", seed_}, {"device", device_.name()}};
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    header["runs"].push_back(sample_of(runs_[i]));
    header["runs"].back().update(
        {{"photons", tallies_[i].photons}, {"seconds", tallies_[i].seconds}});
  }
  std::string text = fmt::format("{}{}\n{}\n", format_name, format_version, header.dump());
  for (const Tallies& tallies : tallies_) {
    if (tallies.photons == 0) continue;
    for (const auto& [name, array] : tallies.arrays)
      text.append(static_cast<const char*>(array.bytes()), array.buffer()->size());
  }
  text += checksum_of(text);
  write_file(path_, text);
  since_save_ = {};
  has_news_ = false;
}

Value Checkpoint::finish_run(std::size_t index, const CallOptions& options) {
  const Run& run = runs_[index];
  Tallies& tallies = tallies_[index];
  const bool is_first = harness::is_first_rank();
  for (std::int64_t count = first_piece; tallies.photons < run.photons;) {
    count = std::min(count, run.photons - tallies.photons);
    take_from_first_rank(count);
    const harness::Stopwatch piece;
    trace(run, seed_, index, count, tallies, device_, options);
    const double seconds = piece.seconds();
    tallies.seconds += seconds;
    has_news_ = true;
    if (is_first && since_save_.seconds() >= 0.9 * interval_) save();
    // The next piece aims to end when a save is due.
    const double growth = std::min((interval_ - since_save_.seconds()) / seconds, 64.0);
    count =
        static_cast<std::int64_t>(std::max(static_cast<double>(count) * growth, 1.0 * first_piece));
  }
  if (!is_first) {
    tallies.arrays.clear();
    return {};
  }
  if (has_news_ && index + 1 == runs_.size()) save();
  return summarise(run, tallies, device_);
}

}  // namespace treadle::mcml
