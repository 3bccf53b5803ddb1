#include "generator/programs/draft.hpp"

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

namespace treadle::generator {
namespace {

// A marked part is: opener, simplest, divider, text, closer.
constexpr char opener = '\x01';
constexpr char divider = '\x02';
constexpr char closer = '\x03';
constexpr std::size_t max_hoisted = 4;

struct Part {
  std::size_t begin;
  std::size_t end;
  std::string simplest;
};

Part part_at(const std::string& draft, std::size_t begin) {
  std::size_t end = begin + 1;
  for (int depth = 1; depth > 0; ++end) depth += (draft[end] == opener) - (draft[end] == closer);
  return {begin, end, draft.substr(begin + 1, draft.find(divider, begin) - begin - 1)};
}

/// The simplest text, and then the outermost parts inside that could stand for the whole.
std::vector<std::string> replacements(const std::string& draft, const Part& whole) {
  std::vector<std::string> texts{whole.simplest};
  for (std::size_t at = draft.find(opener, whole.begin + 1); at < whole.end;) {
    const Part part = part_at(draft, at);
    const bool fits = part.simplest == whole.simplest;
    if (fits && texts.size() <= max_hoisted) texts.push_back(draft.substr(at, part.end - at));
    at = draft.find(opener, fits ? part.end : at + 1);
  }
  return texts;
}

}  // namespace

std::string fill(std::string_view pattern, std::initializer_list<std::string> parts) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += std::data(parts)[pattern[++i] - '0'];
    } else {
      text += pattern[i];
    }
  }
  return text;
}

std::string marked(const std::string& text, const std::string& simplest) {
  return opener + simplest + divider + text + closer;
}

std::string finished(const std::string& draft) {
  std::string plain;
  for (std::size_t i = 0; i < draft.size(); ++i) {
    if (draft[i] == opener) i = draft.find(divider, i);
    if (draft[i] != divider && draft[i] != closer) plain += draft[i];
  }
  std::string source;
  std::istringstream lines(plain);
  std::size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('}')) --depth;
    source += std::string(4 * depth, ' ') + line + "\n";
    if (line.ends_with('{')) ++depth;
  }
  return source;
}

std::string shrink(std::string draft, const std::function<bool(const std::string&)>& still_fails) {
  std::set<std::string> tried{finished(draft)};
  const auto simplify = [&](const Part& part) {
    for (const std::string& text : replacements(draft, part)) {
      std::string candidate = draft;
      candidate.replace(part.begin, part.end - part.begin, text);
      if (!tried.insert(finished(candidate)).second || !still_fails(candidate)) continue;
      draft = std::move(candidate);
      return true;
    }
    return false;
  };
  // Statements take most of the program with them, so expressions wait until none can go.
  for (bool has_shrunk = true, takes_expressions = false; has_shrunk || !takes_expressions;) {
    takes_expressions = takes_expressions || !has_shrunk;
    has_shrunk = false;
    for (std::size_t at = draft.find(opener); at != std::string::npos;) {
      const Part part = part_at(draft, at);
      const bool is_changed = (takes_expressions || part.simplest.empty()) && simplify(part);
      has_shrunk = has_shrunk || is_changed;
      at = draft.find(opener, is_changed ? at : at + 1);
    }
  }
  return draft;
}

}  // namespace treadle::generator
