#include "editing/server.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdio>
#include <set>

#include "editing/document.hpp"

namespace treadle::editing {
namespace {

constexpr std::size_t max_message_bytes = std::size_t{64} << 20;
/// Checking waits for a pause in the typing.
constexpr int pause_milliseconds = 100;

enum Code { not_json = -32700, no_such_method = -32601, bad_parameters = -32602, failed = -32803 };

class Input {
 public:
  bool has_more_soon() const {
    pollfd input{STDIN_FILENO, POLLIN};
    return !buffer_.empty() || poll(&input, 1, pause_milliseconds) > 0;
  }

  std::string next_message() {
    constexpr std::string_view field = "Content-Length: ";
    std::size_t header = 0;
    while ((header = buffer_.find("\r\n\r\n")) == std::string::npos) fill();
    const std::size_t place = buffer_.find(field);
    std::size_t length = SIZE_MAX;
    if (place < header) std::from_chars(&buffer_[place + field.size()], &buffer_[header], length);
    if (length > max_message_bytes)
      throw Error("a message needs a Content-Length of 64 MiB at most");
    const std::size_t start = header + 4;
    while (buffer_.size() < start + length) fill();
    std::string message = buffer_.substr(start, length);
    buffer_.erase(0, start + length);
    return message;
  }

 private:
  void fill() {
    std::array<char, 65536> bytes{};
    const ssize_t count = read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count <= 0) throw Error("the editor has gone without a `shutdown`");
    if (buffer_.size() > 2 * max_message_bytes) throw Error("a message has no end to its header");
    buffer_.append(bytes.data(), count);
  }

  std::string buffer_;
};

void send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string text = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  fmt::print("Content-Length: {}\r\n\r\n{}", text.size(), text);
  std::fflush(stdout);
}

class Server {
 public:
  void run() {
    while (!has_ended_) {
      if (!unchecked_.empty() && !input_.has_more_soon()) {
        const std::string uri = unchecked_.extract(unchecked_.begin()).value();
        publish(uri, documents_.at(uri).diagnostics());
        continue;
      }
      handle(Json::parse(input_.next_message(), nullptr, false));
    }
    if (!is_shut_down_) throw Error("the editor sent `exit` without a `shutdown`");
  }

 private:
  static void publish(const std::string& uri, const Json& diagnostics) {
    send({{"method", "textDocument/publishDiagnostics"},
          {"params", {{"uri", uri}, {"diagnostics", diagnostics}}}});
  }

  void handle(const Json& message) {
    const Json id = message.is_object() ? message.value("id", Json()) : Json();
    const auto refuse = [&](Code code, const std::string& reason) {
      if (id.is_null() && code != not_json) return fmt::print(stderr, "{}\n", reason);
      send({{"id", id}, {"error", {{"code", code}, {"message", reason}}}});
    };
    if (!message.is_object()) return refuse(not_json, "the message is not a JSON object");
    try {
      const std::string method = message.at("method");
      const Json parameters = message.value("params", Json());
      if (id.is_null()) return notice(method, parameters);
      const std::optional<Json> result = answer(method, parameters);
      if (!result) return refuse(no_such_method, "there is no method " + method);
      send({{"id", id}, {"result", *result}});
    } catch (const Json::exception& error) {
      refuse(bad_parameters, error.what());
    } catch (const Error& error) {
      refuse(failed, error.what());
    }
  }

  void set_text(const std::string& uri, std::string text) {
    documents_.insert_or_assign(uri, Document(uri, std::move(text)));
    unchecked_.insert(uri);
  }

  void notice(const std::string& method, const Json& parameters) {
    has_ended_ = method == "exit";
    if (!method.starts_with("textDocument/")) return;
    const std::string uri = parameters.at("textDocument").at("uri");
    if (method == "textDocument/didOpen") {
      set_text(uri, parameters.at("textDocument").at("text"));
    } else if (method == "textDocument/didChange") {
      for (const Json& change : parameters.at("contentChanges")) set_text(uri, change.at("text"));
    } else if (method == "textDocument/didSave") {
      // Any of the others may import it.
      for (const auto& [other, document] : documents_) set_text(other, document.text());
    } else if (method == "textDocument/didClose") {
      documents_.erase(uri);
      unchecked_.erase(uri);
      publish(uri, Json::array());
    }
  }

  std::optional<Json> answer(const std::string& method, const Json& parameters) {
    if (method == "initialize") {
      const Json whole_text = {{"openClose", true}, {"change", 1}, {"save", true}};
      return Json{{"serverInfo", {{"name", "treadle"}}},
                  {"capabilities",
                   {{"textDocumentSync", whole_text},
                    {"hoverProvider", true},
                    {"definitionProvider", true},
                    {"documentFormattingProvider", true}}}};
    }
    if (method == "shutdown") {
      is_shut_down_ = true;
      return Json();
    }
    const auto document = [&]() -> Document& {
      const auto found = documents_.find(parameters.at("textDocument").at("uri"));
      if (found == documents_.end()) throw Error("that document is not open");
      return found->second;
    };
    const auto position = [&] {
      return Position{parameters.at("position").at("line"),
                      parameters.at("position").at("character")};
    };
    if (method == "textDocument/hover") return document().hover(position());
    if (method == "textDocument/definition") return document().definition(position());
    if (method == "textDocument/formatting") return document().formatting();
    return std::nullopt;
  }

  Input input_;
  std::map<std::string, Document> documents_;
  std::set<std::string> unchecked_;
  bool is_shut_down_ = false;
  bool has_ended_ = false;
};

}  // namespace

void serve() { Server().run(); }

}  // namespace treadle::editing
