// Makes the library's reference from its `///` comments, or checks that the page is current.
#include <fmt/core.h>

#include <cctype>
#include <filesystem>
#include <regex>
#include <set>
#include <sstream>

#include "base/files.hpp"
#include "syntax/parser.hpp"
#include "treadle/error.hpp"

namespace treadle {
namespace {

namespace fs = std::filesystem;
using syntax::Declaration;

constexpr std::size_t max_bytes = 1 << 22;

constexpr std::string_view introduction = R"(# The standard library

The library is Treadle source under `lib/`, built into the compiler. Its functions are inlined, so
they run in SIMD lanes and GPU threads like the code around them. Those on scalars also apply to
arrays, element by element. A module whose title is in code needs an `import`.

`ninja -C build library_page` makes this page from the modules that open with a `///` comment.
)";

struct Section {
  std::string module;
  std::string title;
  bool lists_declarations = true;
};

std::vector<Section> sections_in(const fs::path& folder) {
  std::vector<Section> sections{{"core", "Numbers and bits"},
                                {"math32", "Maths"},
                                {"fast32", "Maths under `@fast`"},
                                {"complex", "Complex numbers", false}};
  std::set<std::string> imported;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    if (path.extension() != ".tdl" || !read_file(path, max_bytes).starts_with("///")) continue;
    imported.insert(path.stem());
  }
  for (const Section& section : sections) imported.erase(section.module);
  for (const std::string& module : imported) sections.push_back({module, "`" + module + "`"});
  return sections;
}

std::string opening_comment(const std::string& source) {
  std::string comment;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line) && line.starts_with("///");) {
    comment += line.substr(line.starts_with("/// ") ? 4 : 3) + '\n';
  }
  return comment;
}

/// As written, on one line: a function up to its body, a struct whole, and a constant's name.
std::string heading_of(const Declaration& declaration, const std::string& source) {
  using Is = Declaration::Kind;
  const std::size_t begin = declaration.where.begin;
  if (declaration.kind != Is::function && declaration.kind != Is::structure)
    return declaration.name;
  const bool is_struct = declaration.kind == Is::structure;
  // An `extern fn` may end without a body.
  const std::size_t end =
      is_struct ? source.find('}', begin) + 1 : source.find_first_of("{;", begin);
  std::string text = (is_struct ? "struct " : "") + source.substr(begin, end - begin);
  text = std::regex_replace(text, std::regex(R"((\s|//.*)+)"), " ");
  text = std::regex_replace(text, std::regex(R"(, \))"), ")");
  text = std::regex_replace(text, std::regex(R"(, \})"), " }");
  return std::regex_replace(text, std::regex(R"((\() | $)"), "$1");
}

std::string text_of(const Section& section, const fs::path& folder) {
  const fs::path path = folder / (section.module + ".tdl");
  const SourceFile file{path, read_file(path, max_bytes)};
  const std::string opening = opening_comment(file.text);
  std::string text = fmt::format("\n## {}\n\n{}", section.title, opening);
  if (!section.lists_declarations) return text;
  text += '\n';
  for (const Declaration& declaration : syntax::parse(file)) {
    if (!declaration.is_public) continue;
    std::string comment = declaration.documentation + '\n';
    // The parser gives the opening comment to whatever comes first.
    if (comment.starts_with(opening)) comment.erase(0, opening.size());
    if (comment.size() <= 1) {
      throw Error(fmt::format("{}: `{}` needs a `///` comment", declaration.where.place(),
                              declaration.name));
    }
    text += fmt::format("- `{}`\\\n  {}", heading_of(declaration, file.text),
                        std::regex_replace(comment, std::regex("\n(?=.)"), "\n  "));
  }
  return text;
}

std::string page_of(const fs::path& folder) {
  const std::vector<Section> sections = sections_in(folder);
  std::string page = std::string(introduction) + '\n';
  for (const Section& section : sections) {
    std::string anchor = std::regex_replace(section.title, std::regex("[`@]"), "");
    for (char& c : anchor) c = c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    page += fmt::format("- [{}](#{})\n", section.title, anchor);
  }
  for (const Section& section : sections) page += text_of(section, folder);
  return page;
}

void run(const std::vector<std::string>& words) {
  if (words.size() != 3 || (words[0] != "write" && words[0] != "check")) {
    throw Error("usage: make_library_page write|check FOLDER PAGE");
  }
  const std::string page = page_of(words[1]);
  if (words[0] == "write") return write_file(words[2], page);
  if (read_file(words[2], max_bytes) == page) return;
  throw Error(words[2] + " is not current; run `ninja -C build library_page`");
}

}  // namespace
}  // namespace treadle

int main(int argc, char** argv) {
  try {
    treadle::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
