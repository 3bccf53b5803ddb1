#include "harness/report_files.hpp"

#include <fmt/core.h>

#include "base/drafts.hpp"
#include "formats/numbers.hpp"
#include "harness/output.hpp"
#include "reports/reports.hpp"

namespace treadle::harness {
namespace {

using Writer = std::string(const profile::Profile&);

Writer* writer_for(const std::string& path) {
  const std::string name = formats::lower_case(path);
  if (name.ends_with(".trace") || name.ends_with(".trace.json")) return reports::trace;
  if (name.ends_with(".json")) return reports::to_json;
  if (name.ends_with(".html") || name.ends_with(".htm")) return reports::page;
  if (name.ends_with(".txt")) return reports::table;
  throw Error(fmt::format("{} does not end in .html, .json, .trace or .txt", formats::quote(path)));
}

}  // namespace

void ReportFiles::declare(Options& options) {
  options.add({"--report", "FILE", "Write the profile: .html, .json, .trace for Perfetto, or .txt",
               Option::Count::any, [this](const std::string& path) {
                 writer_for(path);
                 paths_.push_back(path);
                 reserve_output(path);
               }});
}

void ReportFiles::write(const profile::Profile& profile) const {
  Drafts files;
  for (const std::string& path : paths_) files.add(path, writer_for(path)(profile));
  files.commit();
}

}  // namespace treadle::harness
