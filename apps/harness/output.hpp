// Where a command's results and messages go.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace treadle::harness {

/// Writes to standard output at once. A failed write, as to a full disk, is an Error.
void print(std::string_view text);

/// Writes a line to standard error.
void note(std::string_view line);

/// The user's text as one cell of a CSV file. A leading apostrophe keeps a spreadsheet from taking
/// it for a formula.
std::string csv_cell(std::string_view text);

/// `path` with the number of one of `frames` before its extension, as in `sea_0007.png`.
std::string frame_path(const std::string& path, std::size_t frame, std::size_t frames);

/// Call before computing, and write afterwards with `write_file` (base/files.hpp). Throws unless
/// each path can be written, no two are the same file, and none is one of `inputs`.
void require_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& inputs = {});

}  // namespace treadle::harness
