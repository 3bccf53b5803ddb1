// The commands for editing: fmt and lsp.
#include "base/files.hpp"
#include "check/modules.hpp"
#include "cli/commands.hpp"
#include "editing/format.hpp"
#include "editing/server.hpp"
#include "harness/output.hpp"

namespace treadle::cli {
namespace {

class Format final : public harness::Command {
 public:
  std::string summary() const override { return "Lay programs out in the standard way"; }

  void declare(harness::Options& options) override {
    options.texts("FILE", "", "Treadle programs to rewrite, or - to filter standard input", paths_,
                  harness::Option::Count::one_or_more);
    options.flag("--check", "Change nothing, and list the files that would change", only_checks_);
  }

  void run() override {
    bool has_failed = false;
    for (const std::string& path : paths_) {
      try {
        has_failed = !format(path) || has_failed;
      } catch (const Error& error) {
        report(error.what());
        has_failed = true;
      }
    }
    if (has_failed) throw AlreadyReported();
  }

 private:
  /// False if the check fails.
  bool format(const std::string& path) const {
    const bool is_filter = path == "-";
    const SourceFile file{path,
                          read_file(is_filter ? "/dev/stdin" : path, check::max_source_bytes)};
    std::string text;
    try {
      text = editing::format(file);
    } catch (const Diagnostic& diagnostic) {
      throw Error(diagnostic.render());
    }
    if (only_checks_) {
      if (text != file.text) harness::print(path + '\n');
      return text == file.text;
    }
    if (is_filter) harness::print(text);
    if (!is_filter && text != file.text) write_file(path, text);
    return true;
  }

  std::vector<std::string> paths_;
  bool only_checks_ = false;
};

class LanguageServer final : public harness::Command {
 public:
  std::string summary() const override { return "Serve an editor by the language server protocol"; }

  void declare(harness::Options& options) override {
    options.flag("--stdio", "Some editors pass this; it is the only transport", is_stated_);
  }

  void run() override { editing::serve(); }

 private:
  bool is_stated_ = false;
};

}  // namespace

std::unique_ptr<harness::Command> make_fmt() { return std::make_unique<Format>(); }
std::unique_ptr<harness::Command> make_lsp() { return std::make_unique<LanguageServer>(); }

}  // namespace treadle::cli
