#include <fmt/core.h>

#include <stdexcept>

#include "base/buffer.hpp"
#include "emit/printer.hpp"

namespace treadle::emit {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;

class HostPrinter : public Printer {
 public:
  HostPrinter(const ir::Function& host, Audience audience)
      : Printer(host, dialect_of(Target::Dialect::cpp), audience) {}

 private:
  std::string handle(Id array) const { return name(array) + "_handle"; }

  /// The runtime keeps the reason for a refusal.
  void ask(const std::string& verb, const std::string& arguments) {
    line(fmt::format("if (!runtime->{}(call, {})) return;", verb, arguments));
  }

  void declare_array(Id id, const Node& node) {
    line(fmt::format("const int {} = {};", handle(id), handles_++));
    line(fmt::format("{}* __restrict {} = nullptr;", element_type(node.type), name(id)));
    if (node.op == Op::array_parameter)
      return ask("take_array", fmt::format("{}, {}", handle(id), node.number));
    ask("allocate", fmt::format("{}, {} * sizeof(*{}), {}", handle(id), term(node.operands[0]),
                                name(id), !node.is_undefined));
  }

  void acquire(const Node& node) {
    const Id array = node.operands[0];
    const std::string part =
        node.operands.size() > 1
            ? fmt::format("{} * sizeof(*{})", term(node.operands[1]), name(array))
            : "TREADLE_WHOLE";
    line(fmt::format("if (!({} = ({}*)runtime->on_host(call, {}, {}, {}))) return;", name(array),
                     element_type(function_[array].type), handle(array),
                     node.number != static_cast<Bits>(Use::read), part));
  }

  void open_words(std::span<const Id> arguments) {
    std::string words;
    for (const Id argument : arguments) {
      words += fmt::format("word_of({}), ",
                           function_[argument].is_array() ? handle(argument) : value(argument));
    }
    line(fmt::format("{{ const u64 words[] = {{{}0}};", words));
  }

  /// Gives the name of the array that it declares.
  std::string declare_routine(const Node& node) {
    std::string texts;
    for (const std::string& text : function_.routines[node.number].texts())
      texts += quoted(text) + ", ";
    std::string array = fmt::format("routine_{}_texts", routines_++);
    line(fmt::format("static const char* const {}[] = {{{}nullptr}};", array, texts));
    return array;
  }

  void foreign(const Node& node) {
    const std::string routine = declare_routine(node);
    open_words(node.operands);
    line(fmt::format("  if (!runtime->foreign(call, {}, words)) return; }}", routine));
  }

  void launch(const Node& node) {
    open_words(std::span(node.operands).subspan(1));
    line(fmt::format("  if (!runtime->launch(call, {}, {}, words)) return; }}", node.number,
                     value(node.operands[0])));
  }

  void special(Id id, const Node& node) override {
    const auto handles = [&] { return handle(node.operands[0]) + ", " + handle(node.operands[1]); };
    switch (node.op) {
      case Op::parameter:
        return define(id, fmt::format("from_word<{}>(runtime->take_scalar(call, {}))",
                                      name_of(node.type), node.number));
      case Op::array_parameter:
      case Op::array: return declare_array(id, node);
      case Op::acquire: return acquire(node);
      case Op::release: return ask("release", handle(node.operands[0]));
      case Op::copy: return ask(node.number == 0 ? "copy" : "move", handles());
      case Op::swap: return ask("swap", handles());
      case Op::poll: return define(id, "(++polls & 4095) == 0 && runtime->is_stopped(call)");
      case Op::reach: return ask("reach", std::to_string(node.number));
      case Op::launch: return launch(node);
      case Op::foreign: return foreign(node);
      case Op::is_provided:
        return define(id, fmt::format("runtime->is_provided(call, {})", declare_routine(node)));
      case Op::host_threads: return define(id, "runtime->threads(call)");
      case Op::fail:
      case Op::print:
        return line(fmt::format("{{ {} if (!runtime->{}(call, words)) return; }}", record(node),
                                info(node.op).name));
      case Op::result:
        if (function_[node.operands[0]].is_array())
          return ask("give_array", fmt::format("{}, {}", node.number, handle(node.operands[0])));
        return ask("give_scalar",
                   fmt::format("{}, word_of({})", node.number, value(node.operands[0])));
      default: throw std::logic_error(fmt::format("host code has a `{}`", info(node.op).name));
    }
  }

  int handles_ = 0;
  int routines_ = 0;
};

}  // namespace

std::string host_function(const ir::Function& host, Audience audience) {
  HostPrinter printer(host, audience);
  return fmt::format(
      "{}extern \"C\" void treadle_main(const TreadleRuntime* runtime, TreadleCall* call) "
      "{{\n{}{}}}\n",
      printer.tables(), printer.poll_counter(), printer.body());
}

std::string host_source(const ir::Function& host, Audience audience) {
  return fmt::format("{}{}\n{}", embedded::prelude("runtime.h"), embedded::prelude("scalars.inc"),
                     host_function(host, audience));
}

}  // namespace treadle::emit
