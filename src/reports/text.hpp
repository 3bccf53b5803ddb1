// Names, places and figures as the reports write them.
#pragma once

#include <array>
#include <string_view>

#include "profile/profile.hpp"

namespace treadle::reports {

constexpr std::size_t terminal_width = 100;

/// In the order of profile::Kind.
constexpr std::array<std::string_view, 8> kind_words{"region",   "sequence", "kernel", "upload",
                                                     "download", "copy",     "wait",   "compile"};
inline std::string_view word_for(profile::Kind kind) { return kind_words[static_cast<int>(kind)]; }
/// As against the transfers, waits and compilations that code brings about.
inline bool is_code(profile::Kind kind) {
  using enum profile::Kind;
  return kind == region || kind == sequence || kind == kernel;
}

/// These two put U+FFFD for bytes that are not UTF-8.
std::string json_string(std::string_view text);
std::string valid_utf8(std::string_view text);

/// One line that cannot drive a terminal.
std::string printable(std::string_view text);
/// These three take printable text, and count a terminal's columns.
std::size_t width_of(std::string_view text);
std::string shortened(std::string_view text, std::size_t width);
/// Whole lines, the first of which starts with `lead` and the others with as many spaces.
std::string paragraph(std::string_view lead, std::string_view text);
/// Of a site that lies `depth` deep.
std::string indentation(int depth);

/// The site's name, and its kind where the name would not tell it.
std::string label_of(const profile::Site& site);
/// The same, printable, and without a long C++ name's parameters and template arguments.
std::string short_label_of(const profile::Site& site);
/// `file:line` without the folders, or nothing.
std::string place_text(const profile::Place& place);
/// Its place, kind, site and gain, printable.
std::string title_of(const profile::Profile& profile, const profile::Finding& finding);

/// These are empty for 0, which stands for what was not measured.
std::string time_cell(double seconds);
std::string amount_cell(double amount, const std::string& unit);
std::string count_cell(std::uint64_t count);
std::string share_cell(double part, double whole);

/// The lines of a profile's sources.
class SourceLines {
 public:
  explicit SourceLines(const profile::Profile& profile);
  /// Without its indentation; empty if it is not known.
  std::string_view at(const profile::Place& place) const;

 private:
  std::map<std::string, std::vector<std::string_view>> files_;
};

}  // namespace treadle::reports
