#pragma once

#include <string_view>

namespace treadle::embedded {

/// The text of `mcml.tdl` or `skin.mci`, which the build puts into the program.
std::string_view mcml_file(std::string_view file_name);

}  // namespace treadle::embedded
