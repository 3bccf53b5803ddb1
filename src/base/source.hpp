// Source files, places in them, and the diagnostics that point there.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace treadle {

struct SourceFile {
  std::string name;
  std::string text;
  bool is_library = false;
};

/// A span of bytes. The file outlives everything that is compiled from it.
struct Location {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t line = 0;
  std::uint32_t origin = 0;  ///< in the IR: its place in Function::origins, or 0 if that is unknown

  std::string_view text() const;
  /// From the start of this span to the end of `last`.
  Location through(const Location& last) const { return {file, begin, last.end, line}; }
  /// `file:line:column`, counting characters.
  std::string place() const;
  /// The source line with the span underlined, each row starting with a line break.
  std::string excerpt() const;
};

/// Thrown by the stages of the front end; the driver collects them.
struct Diagnostic : std::exception {
  struct Note {
    Location where;
    std::string message;
  };

  Diagnostic(std::string_view name, Location where, std::string message, std::string hint = {})
      : name(name), where(where), message(std::move(message)), hint(std::move(hint)) {}

  const char* what() const noexcept override { return message.c_str(); }
  std::string render() const;

  std::string name;  ///< its entry in docs/diagnostics.md
  Location where;
  std::string message;
  std::string hint;
  std::vector<Note> notes;
};

/// "did you mean `x`?" when one of `candidates` is a likely spelling of `name`, else empty.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace treadle
