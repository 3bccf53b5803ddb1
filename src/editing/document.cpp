#include "editing/document.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/files.hpp"
#include "editing/format.hpp"
#include "runtime/cache.hpp"

namespace treadle::editing {
namespace {

namespace fs = std::filesystem;

Json range_of(const Location& where) {
  const auto at = [&](std::size_t offset) {
    const Position position = where.file ? position_at(where.file->text, offset) : Position();
    return Json{{"line", position.line}, {"character", position.character}};
  };
  return {{"start", at(where.begin)}, {"end", at(where.end)}};
}

/// The library is inside the program, and an editor can only open a file.
std::string copy_of(const SourceFile& library) {
  const fs::path path = runtime::cache_folder() / library.name;
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  write_file(path, library.text);
  return path;
}

/// A function up to its body, and anything else whole.
std::string_view heading_of(const syntax::Declaration& declaration) {
  const std::string_view text = declaration.where.file->text;
  const std::size_t begin = text.find_last_of("\r\n;}", declaration.where.begin) + 1;
  const bool is_struct = declaration.kind == syntax::Declaration::Kind::structure;
  const std::size_t end = declaration.body.kind == syntax::Kind::block
                              ? declaration.body.where.begin
                              : text.find(is_struct ? '}' : ';', declaration.where.end) + 1;
  return text.substr(begin, text.find_last_not_of(" \t\r\n", end - 1) + 1 - begin);
}

}  // namespace

Document::Document(std::string uri, std::string text) : uri_(std::move(uri)) {
  const std::string path = path_of(uri_);
  source_ = {path.empty() ? uri_ : path, std::move(text)};
}

void Document::check() {
  if (front_end_) return;
  front_end_ = std::make_unique<driver::FrontEnd>();
  const auto read = [&](check::Modules& modules) -> const check::Module& {
    const std::string path = path_of(uri_);
    const auto folder =
        path.empty() ? std::nullopt : std::optional(fs::path(path).parent_path().string());
    return *(module_ = &modules.add_text(source_.text, source_.name, folder));
  };
  try {
    for (const Diagnostic& each : front_end_->diagnose(read))
      diagnostics_.push_back(reported(each));
  } catch (const Error& error) {
    diagnostics_.push_back({{"range", range_of({})}, {"severity", 1}, {"message", error.what()}});
  }
}

bool Document::is_own(const Location& where) const {
  return where.file != nullptr && where.file->name == source_.name;
}

Json Document::location_of(const Location& where) const {
  const SourceFile& file = *where.file;
  return {{"uri", is_own(where) ? uri_ : uri_of(file.is_library ? copy_of(file) : file.name)},
          {"range", range_of(where)}};
}

/// A fault in another file is shown where this one leads to it, or else at the top.
Json Document::reported(const Diagnostic& diagnostic) const {
  Location shown = is_own(diagnostic.where) ? diagnostic.where : Location();
  Json notes = Json::array();
  for (const Diagnostic::Note& note : diagnostic.notes) {
    if (shown.file == nullptr && is_own(note.where)) shown = note.where;
    if (note.where.file != nullptr && !note.where.file->is_library)
      notes.push_back({{"location", location_of(note.where)}, {"message", note.message}});
  }
  const std::string message =
      fmt::format("{}{}{}{}", is_own(diagnostic.where) ? "" : diagnostic.where.place() + ": ",
                  diagnostic.message, diagnostic.hint.empty() ? "" : "\nhint: ", diagnostic.hint);
  return {{"range", range_of(shown)}, {"severity", 1},      {"source", "treadle"},
          {"code", diagnostic.name},  {"message", message}, {"relatedInformation", notes}};
}

Json Document::diagnostics() {
  check();
  return diagnostics_;
}

std::optional<Target> Document::target_at(Position position) {
  check();
  if (module_ == nullptr) return std::nullopt;
  return find_declaration(front_end_->modules(), *module_, offset_at(source_.text, position));
}

Json Document::definition(Position position) {
  const auto target = target_at(position);
  return target ? location_of(target->declaration) : Json();
}

Json Document::hover(Position position) {
  const auto target = target_at(position);
  if (!target) return {};
  std::string code;
  if (target->global != nullptr) {
    code = heading_of(*target->global);
  } else {
    const std::set<std::string> types = front_end_->types_of_variable(target->declaration);
    if (types.empty()) return {};
    code = fmt::format("{}: {}", target->use.text(), fmt::join(types, " or "));
  }
  const std::string text = fmt::format("````treadle\n{}\n````\n{}", code,
                                       target->global ? target->global->documentation : "");
  return {{"contents", {{"kind", "markdown"}, {"value", text}}}, {"range", range_of(target->use)}};
}

Json Document::formatting() const {
  try {
    const std::string text = format(source_);
    const Location all{&source_, 0, static_cast<std::uint32_t>(source_.text.size())};
    return text == source_.text ? Json::array()
                                : Json::array({{{"range", range_of(all)}, {"newText", text}}});
  } catch (const Diagnostic&) {
    return {};  // the editor shows it already
  }
}

}  // namespace treadle::editing
