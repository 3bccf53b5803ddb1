#include "dedup/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/output.hpp"

namespace treadle::dedup {
namespace {

constexpr std::size_t listed_files = 10;

struct Tally {
  std::uint64_t bytes = 0;
  std::uint64_t duplicate_bytes = 0;
  std::uint64_t duplicate_chunks = 0;
  std::size_t file = 0;

  double saving() const {
    return bytes == 0 ? 0 : static_cast<double>(duplicate_bytes) / static_cast<double>(bytes);
  }
};

struct Summary {
  Tally all;
  std::vector<Tally> worst_files;  ///< by their duplicate bytes
};

Summary summary_of(const Findings& findings) {
  Summary summary{.worst_files = std::vector<Tally>(findings.files.size())};
  for (std::size_t i = 0; i < findings.originals.size(); ++i) {
    const Chunk& chunk = findings.chunks.places[i];
    summary.worst_files[chunk.file].file = chunk.file;
    for (Tally* tally : {&summary.all, &summary.worst_files[chunk.file]}) {
      tally->bytes += chunk.length;
      if (std::cmp_equal(findings.originals[i], i)) continue;
      tally->duplicate_bytes += chunk.length;
      ++tally->duplicate_chunks;
    }
  }
  std::erase_if(summary.worst_files, [](const Tally& each) { return each.duplicate_chunks == 0; });
  std::ranges::stable_sort(summary.worst_files, std::greater(), &Tally::duplicate_bytes);
  summary.worst_files.resize(std::min(summary.worst_files.size(), listed_files));
  return summary;
}

/// A file's name can hold what would steer a terminal.
std::string printable(std::string path) {
  std::ranges::replace_if(
      path, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return path;
}

}  // namespace

std::string text_of(const Findings& findings) {
  const auto [all, worst_files] = summary_of(findings);
  std::string text = fmt::format(
      "files      {}\nchunks     {}, of which {} repeat an earlier one\nbytes      {}\n"
      "saving     {} bytes, or {:.2f}%\n",
      findings.files.size(), findings.originals.size(), all.duplicate_chunks, all.bytes,
      all.duplicate_bytes, 100 * all.saving());
  if (!worst_files.empty()) text += "\nrepeated bytes  of the file  file\n";
  for (const Tally& each : worst_files) {
    text += fmt::format("{:14}  {:10.1f}%  {}\n", each.duplicate_bytes, 100 * each.saving(),
                        printable(findings.files[each.file].path));
  }
  return text;
}

std::string json_of(const Findings& findings, const Device& device, double seconds) {
  using Json = nlohmann::ordered_json;
  const auto [all, worst_files] = summary_of(findings);
  Json files = Json::array();
  for (const Tally& each : worst_files) {
    files.push_back({{"file", findings.files[each.file].path},
                     {"bytes", each.bytes},
                     {"duplicate_bytes", each.duplicate_bytes}});
  }
  const Json report{{"device", device.name()},
                    {"files", findings.files.size()},
                    {"chunks", findings.originals.size()},
                    {"duplicate_chunks", all.duplicate_chunks},
                    {"bytes", all.bytes},
                    {"duplicate_bytes", all.duplicate_bytes},
                    {"saving", all.saving()},
                    {"most_repeated", files},
                    {"seconds", seconds}};
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string csv_of(const Findings& findings) {
  std::string text = "chunk,file,offset,length,sha256,repeats\n";
  for (std::size_t i = 0; i < findings.originals.size(); ++i) {
    const Chunk& chunk = findings.chunks.places[i];
    const std::int32_t original = findings.originals[i];
    text += fmt::format("{},{},{},{},{:08x},{}\n", i,
                        harness::csv_cell(findings.files[chunk.file].path), chunk.offset,
                        chunk.length, fmt::join(findings.chunks.digests[i], ""),
                        std::cmp_equal(original, i) ? "" : std::to_string(original));
  }
  return text;
}

}  // namespace treadle::dedup
