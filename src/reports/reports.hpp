// The forms in which a profile is shown and kept.
#pragma once

#include <string_view>

#include "profile/profile.hpp"

namespace treadle::reports {

/// For a terminal.
std::string table(const profile::Profile& profile);
std::string difference(const profile::Profile& before, const profile::Profile& after);
/// Chrome's trace events, which Perfetto opens.
std::string trace(const profile::Profile& profile);
std::string page(const profile::Profile& profile);

std::string to_json(const profile::Profile& profile);
profile::Profile from_json(const std::string& text);
/// Throws an Error that names `path` and the cause.
profile::Profile read_profile(const std::string& path);

}  // namespace treadle::reports
