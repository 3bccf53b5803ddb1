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

/// Call before computing, and write afterwards with `write_file` or as `OutputFiles`. Throws unless
/// each path can be written, no two are the same file, and none is one of `inputs`. An empty path
/// is one that was not asked for.
void require_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& inputs = {});

/// Has every `require_outputs` check this too, for an option that knows no command's inputs.
void reserve_output(const std::string& path);

/// Throws unless files can be written into `folder`, or it can be made.
void require_folder(const std::string& folder);

}  // namespace treadle::harness
