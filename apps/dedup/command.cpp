// `treadle dedup`: its options, and the order of its steps.
#include <fmt/format.h>

#include <bit>
#include <random>

#include "base/files.hpp"
#include "base/scratch_folder.hpp"
#include "dedup/report.hpp"
#include "harness/application.hpp"
#include "harness/output.hpp"

namespace treadle::dedup {
namespace {

using harness::UsageError;

constexpr std::uint64_t cpu_batch_mebibytes = 32;
/// One thread hashes a chunk, so a GPU needs tens of thousands at once.
constexpr std::uint64_t gpu_batch_mebibytes = 768;

/// Noise, and the same with a few bytes put in.
void write_samples(const std::string& folder) {
  std::string bytes(4 << 20, 0);
  std::ranges::generate(
      bytes, [engine = std::mt19937()]() mutable { return static_cast<char>(engine()); });
  write_file(folder + "/first", bytes);
  write_file(folder + "/second", bytes.insert(bytes.size() / 3, "an edit"));
}

class Dedup : public harness::Application {
 public:
  std::string summary() const override {
    return "Find the repeated chunks of files and folders, by FastCDC and SHA-256";
  }

  void run() override {
    if (wants_demo() != paths_.empty())
      throw UsageError("give either files and folders, as in `treadle dedup backups/`, or --demo");
    const Sizes sizes = chosen_sizes();
    std::optional<ScratchFolder> samples;
    if (wants_demo()) write_samples(paths_.emplace_back(samples.emplace("for the sample").path()));
    const Listing listing = list_files(paths_);
    require_output(listing);
    if (listing.repeated > 0)
      harness::note(
          fmt::format("left out, as other names of what is listed: {}", listing.repeated));
    if (listing.special > 0)
      harness::note(
          fmt::format("left out, as symbolic links or special files: {}", listing.special));
    const Device device = open_device();
    const std::uint64_t mebibytes = batch_.value_or(
        device.name().starts_with("cuda") ? gpu_batch_mebibytes : cpu_batch_mebibytes);

    const harness::Stopwatch stopwatch;
    Chunks chunks = chunk_files(listing.files, sizes, mebibytes << 20, device);
    const Value originals = originals_of(chunks, device);
    const Findings findings{listing.files, chunks, originals.elements<std::int32_t>()};
    const double seconds = stopwatch.seconds();

    if (!output_.empty()) write_file(output_, csv_of(findings));
    harness::print(wants_json() ? json_of(findings, device, seconds) : text_of(findings));
  }

 private:
  void declare_own(harness::Options& options) override {
    options.texts("PATH", "", "Files, folders, devices or pipes, which are only read", paths_);
    options.whole_number("--average", "A chunk's usual bytes, a power of two (default: 16384)",
                         usual_, 1 << 10, 1 << 22);
    options.whole_number("--min", "Its least bytes (default: a quarter of that)", least_, 64,
                         1 << 22);
    options.whole_number("--max", "Its most bytes (default: four times that)", most_, 1 << 10,
                         1 << 24);
    options.whole_number("--batch",
                         "The MiB that are read at a time (default: 768 on CUDA, else 32)", batch_,
                         1, 1000);
    options.file("-o,--output", {".csv"}, "Each chunk's place and digest, and which it repeats",
                 output_);
  }

  Sizes chosen_sizes() const {
    const auto usual = static_cast<std::int32_t>(usual_.value_or(16384));
    const Sizes sizes{static_cast<std::int32_t>(least_.value_or(usual / 4)), usual,
                      static_cast<std::int32_t>(most_.value_or(4 * usual))};
    if (!std::has_single_bit(static_cast<std::uint32_t>(usual)))
      throw UsageError(fmt::format("--average must be a power of two, not {}", usual));
    if (sizes.least > usual || usual > sizes.most) {
      throw UsageError(fmt::format("the average of {} must lie between --min {} and --max {}",
                                   usual, sizes.least, sizes.most));
    }
    return sizes;
  }

  void require_output(const Listing& listing) const {
    std::vector<std::string> inputs;
    inputs.reserve(listing.files.size());
    for (const File& file : listing.files) inputs.push_back(file.path);
    harness::require_outputs({output_}, inputs);
  }

  std::vector<std::string> paths_;
  std::string output_;
  std::optional<std::uint64_t> least_;
  std::optional<std::uint64_t> usual_;
  std::optional<std::uint64_t> most_;
  std::optional<std::uint64_t> batch_;
};

}  // namespace

std::unique_ptr<harness::Command> make_command() { return std::make_unique<Dedup>(); }

}  // namespace treadle::dedup
