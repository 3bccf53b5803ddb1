#include "meanshift/files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "formats/format.hpp"
#include "formats/numbers.hpp"
#include "harness/options.hpp"
#include "harness/output.hpp"
#include "harness/pictures.hpp"

namespace treadle::meanshift {
namespace {

namespace fs = std::filesystem;
using harness::path_in;
using harness::picture_format;

std::string array_name(const std::string& picture, std::string_view kind) {
  return fmt::format("{}_{}.npy", fs::path(picture).stem().string(), kind);
}

/// Positions can be negative and labels can be many, which not every format can hold.
void require_numbers_format(const std::string& path, std::string_view option) {
  const std::string name = formats::lower_case(path);
  if (!name.ends_with(".npy") && !name.ends_with(".json")) {
    throw harness::UsageError(fmt::format("{}: {} is no folder, and ends in neither .npy nor .json",
                                          option, formats::quote(path)));
  }
}

Value of_bytes(const Value& picture, const std::string& path) {
  if (picture.is_complex() || picture.scalar() != Scalar::u8) {
    throw Error(fmt::format("{}: its samples are {}, and mean shift takes 8 bits; convert it first",
                            path, picture.type().element().spelling()));
  }
  return picture;
}

}  // namespace

std::vector<Job> plan_jobs(const std::vector<std::string>& inputs, const Job& wanted,
                           bool has_segments) {
  std::vector<Job> jobs;
  std::vector<std::string> outputs;
  for (const std::string& input : inputs) {
    Job job{input, path_in(wanted.output, fs::path(input).filename(), inputs.size())};
    if (job.output == wanted.output) picture_format(job.output);
    outputs.push_back(job.output);
    if (!wanted.positions.empty()) {
      job.positions = path_in(wanted.positions, array_name(job.output, "xy"), inputs.size());
      require_numbers_format(job.positions, "--positions");
      outputs.push_back(job.positions);
    }
    if (has_segments) {
      const std::string name = array_name(job.output, "labels");
      job.labels = wanted.labels.empty() ? fs::path(job.output).replace_filename(name).string()
                                         : path_in(wanted.labels, name, inputs.size());
      require_numbers_format(job.labels, "--labels");
      outputs.push_back(job.labels);
    }
    jobs.push_back(std::move(job));
  }
  harness::require_outputs(outputs, inputs);
  return jobs;
}

Value parse_picture(std::string_view contents, const std::string& path) {
  return of_bytes(picture_format(path).read(contents, harness::any_picture(), path), path);
}

Value read_picture(const std::string& path) { return of_bytes(harness::load_picture(path), path); }

void require_channels_fit(const std::string& output, const Value& picture) {
  const formats::Format& format = picture_format(output);
  const std::int64_t channels = picture.shape()[2];
  const bool is_opaque = format.extension == ".jpg" || format.extension == ".ppm";
  // Channels may still be dropped where that loses nothing, which only the writer knows.
  if (format.extension == ".pgm" ? channels > 1 : is_opaque && channels % 2 == 0)
    formats::encode(format, output, picture, picture.type());
}

}  // namespace treadle::meanshift
