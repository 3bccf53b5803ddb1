// Makes the directives of one file active, by turning each into the macro of treadle/profile.h.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace treadle::directives {

/// The variable that names a folder for the rewritten files. The hook does nothing without it.
constexpr const char* folder_variable = "TREADLE_CC_FOLDER";

/// None for a file without directives. Every line keeps its number. A faulty directive becomes
/// an `#error`, so that it counts only where the preprocessor reaches it. Profiles show `path`.
std::optional<std::string> rewrite(std::string_view source, std::string_view path);

}  // namespace treadle::directives
