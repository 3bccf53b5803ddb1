#include "reports/text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profile/units.hpp"

namespace treadle::reports {
namespace {

constexpr std::size_t long_name = 40;

/// The first character of UTF-8 text.
std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  return text.substr(0, size);
}

/// A control, or a mark that reverses the direction of what follows.
bool drives_terminal(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  return character < " " || within("\x7F", "\xC2\x9F") || within("\xE2\x80\xA8", "\xE2\x80\xAE") ||
         within("\xE2\x81\xA6", "\xE2\x81\xA9");
}

/// `void ns::f<int, g<3>>(float*)` becomes `ns::f<…>`.
std::string without_arguments(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  std::string kept;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<' || letter == '(') {
      if (depth++ == 0 && letter == '<') kept += "<…>";
    } else if (depth > 0) {
      depth -= letter == '>' || letter == ')';
    } else if (letter != ':' || !kept.empty()) {
      kept += letter;
    }
  }
  return depth == 0 && !kept.empty() ? kept : std::string(name);
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::string_view character = first_character(rest);
    const bool is_space = character == "\t" || character == "\n" || character == "\r";
    shown += is_space ? " " : drives_terminal(character) ? "\uFFFD" : character;
    rest.remove_prefix(character.size());
  }
  return shown;
}

std::size_t width_of(std::string_view text) {
  // fmt knows the wide characters, and shows that in how much it pads.
  const std::size_t ample = 2 * text.size();
  return ample - (fmt::formatted_size("{:{}}", text, ample) - text.size());
}

std::string shortened(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t size = 0;
  for (std::size_t used = 1;;) {
    const std::string_view character = first_character(text.substr(size));
    used += width_of(character);
    if (used > width) return fmt::format("{}…", text.substr(0, size));
    size += character.size();
  }
}

std::string paragraph(std::string_view lead, std::string_view text) {
  const std::size_t indent = width_of(lead);
  std::string lines(lead);
  for (std::size_t column = indent; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (column > indent && column + 1 + width_of(word) > terminal_width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width_of(word);
  }
  return lines + '\n';
}

std::string indentation(int depth) {
  constexpr int deepest = 10;
  return std::string(std::size_t{2} * std::min(depth, deepest), ' ');
}

std::string label_of(const profile::Site& site) {
  const std::string_view word = word_for(site.kind);
  if (site.name.empty()) return std::string(word);
  // A copy may be a fill, so a name of several words says what it is.
  const bool is_phrase =
      site.kind == profile::Kind::copy && site.name.find(' ') != std::string::npos;
  if (is_code(site.kind) || is_phrase || site.name.starts_with(word)) return site.name;
  return fmt::format("{} {}", word, site.name);
}

std::string short_label_of(const profile::Site& site) {
  std::string label = printable(label_of(site));
  const bool is_cpp = site.kind == profile::Kind::kernel && !site.place.file.ends_with(".tdl");
  if (!is_cpp || label.size() <= long_name) return label;
  label = without_arguments(label);
  // The end of a qualified name says most.
  for (std::size_t scope = 0; label.size() > long_name && (scope = label.find("::")) != label.npos;)
    label.erase(0, scope + 2);
  return label;
}

std::string place_text(const profile::Place& place) {
  if (place.file.empty()) return "";
  const std::string name = shortened(printable(place.file.substr(place.file.rfind('/') + 1)), 20);
  return place.line > 0 ? fmt::format("{}:{}", name, place.line) : name;
}

std::string title_of(const profile::Profile& profile, const profile::Finding& finding) {
  std::string title = finding.kind + " in " + short_label_of(profile.sites[finding.site]);
  if (!finding.place.file.empty())
    title = fmt::format("{}:{}: {}", finding.place.file, finding.place.line, title);
  if (finding.gain > 0) title += ", likely gain " + time_cell(finding.gain);
  return printable(title);
}

std::string time_cell(double seconds) { return seconds == 0 ? "" : profile::seconds_text(seconds); }

std::string amount_cell(double amount, const std::string& unit) {
  return amount == 0 ? "" : profile::amount_text(amount, unit);
}

std::string count_cell(std::uint64_t count) { return count == 0 ? "" : std::to_string(count); }

std::string share_cell(double part, double whole) {
  if (part <= 0 || whole <= 0) return "";
  const double percent = 100 * part / whole;
  return percent < 0.05 ? "<0.1%" : fmt::format("{:.{}f}%", percent, percent < 9.95 ? 1 : 0);
}

SourceLines::SourceLines(const profile::Profile& profile) {
  for (const auto& [name, text] : profile.sources) {
    std::vector<std::string_view>& lines = files_[name];
    std::string_view rest = text;
    if (rest.starts_with("\uFEFF")) rest.remove_prefix(3);
    while (!rest.empty()) {
      lines.push_back(rest.substr(0, rest.find_first_of("\r\n")));
      rest.remove_prefix(lines.back().size());
      if (rest.starts_with('\r')) rest.remove_prefix(1);
      if (rest.starts_with('\n')) rest.remove_prefix(1);
    }
  }
}

std::string_view SourceLines::at(const profile::Place& place) const {
  const auto file = files_.find(place.file);
  if (file == files_.end() || place.line < 1 || place.line > std::ssize(file->second)) return {};
  const std::string_view line = file->second[place.line - 1];
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

}  // namespace treadle::reports
