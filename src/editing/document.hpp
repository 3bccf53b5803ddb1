// A file that is open in an editor, and the answers about it.
#pragma once

#include <memory>
#include <nlohmann/json.hpp>

#include "driver/front_end.hpp"
#include "editing/names.hpp"
#include "editing/positions.hpp"

namespace treadle::editing {

using Json = nlohmann::json;

/// Imports are read from the disk. Each answer is a value of the language server protocol.
class Document {
 public:
  Document(std::string uri, std::string text);

  const std::string& text() const { return source_.text; }
  Json diagnostics();
  Json definition(Position position);
  Json hover(Position position);
  Json formatting() const;

 private:
  void check();
  std::optional<Target> target_at(Position position);
  Json location_of(const Location& where) const;
  Json reported(const Diagnostic& diagnostic) const;
  bool is_own(const Location& where) const;

  std::string uri_;
  SourceFile source_;
  std::unique_ptr<driver::FrontEnd> front_end_;
  const check::Module* module_ = nullptr;  ///< null if it cannot be parsed
  Json diagnostics_ = Json::array();
};

}  // namespace treadle::editing
