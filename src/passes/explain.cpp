#include "passes/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/divergence.hpp"
#include "base/cluster/routines.hpp"
#include "ir/traverse.hpp"
#include "passes/levels.hpp"

namespace treadle::passes {
namespace {

using namespace ir;
using Role = KernelArgument::Role;
using Names = std::vector<std::string>;

void add_once(Names& names, std::string name) {
  if (std::count(names.begin(), names.end(), name) == 0) names.push_back(std::move(name));
}

std::string quoted(const std::string& name) {
  return name.empty() ? "a temporary" : fmt::format("`{}`", name);
}

/// The start of a span's text, on one line.
std::string opening_of(const Location& where) {
  constexpr std::size_t longest = 70;
  std::string_view text = where.text().substr(0, where.text().find_first_of("{\r\n"));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  return text.size() <= longest ? std::string(text) : fmt::format("{:.{}}...", text, longest);
}

std::string heading_of(const Node& loop) {
  return fmt::format("{}: {}{}\n", loop.where.place(), loop.is_generated ? "the work of " : "",
                     opening_of(loop.where));
}

bool was_parallel(const Node& node) { return node.op == Op::counted && !node.name.empty(); }

class Paragraph {
 public:
  Paragraph(const Kernel& kernel, const Target& target, bool has_guests)
      : function_(kernel.function),
        loop_(function_[kernel.loop]),
        target_(target),
        mapped_(finish_kernel(kernel, target, Variant::narrow)),
        text_(heading_of(loop_)) {
    say("runs", mapping());
    loops();
    traffic();
    accumulations();
    arrays();
    scattered(kernel.loop);
    checks();
    if (has_guests) sharing();
  }

  const std::string& text() const { return text_; }

 private:
  void say(std::string_view topic, std::string_view fact) {
    const std::string line = fmt::format("  {:12}{}\n", topic, fact);
    if (text_.find(line) == std::string::npos) text_ += line;
  }
  void list(std::string_view topic, const Names& names) {
    if (!names.empty()) say(topic, fmt::format("{}", fmt::join(names, ", ")));
  }

  /// `line:column`, with the file if it is not the loop's.
  std::string place_of(const Location& where) const {
    const std::string place = where.place();
    return where.file != nullptr && where.file == loop_.where.file
               ? place.substr(where.file->name.size() + 1)
               : place;
  }

  std::string mapping() const {
    const Schedule& schedule = mapped_.schedule;
    const bool has_teams = mapped_.descriptor.has_teams;
    if (!target_.has_groups()) {
      return has_teams ? fmt::format("on threads, with its inner loops on {} lanes", target_.lanes)
             : schedule.is_scalar && mapped_.overrides.contains("simd") ? "on threads without lanes"
             : schedule.is_scalar ? "on threads without lanes, as it mostly updates an array"
                                  : fmt::format("on threads of {} lanes", target_.lanes);
    }
    if (has_teams) return fmt::format("as teams of {} threads", schedule.group_size);
    if (loop_.is_generated && loop_.number == 1 &&
        function_.integer(function_[loop_.body[0]].operands[1]) == 1) {
      return "on one thread, so that its scalars stay on the device";
    }
    const std::string work = schedule.share == Schedule::Share::column ? "rows of one column"
                             : schedule.share == Schedule::Share::run  ? "neighbouring iterations"
                                                                       : "iterations";
    return fmt::format("in groups of {} threads", schedule.group_size) +
           (schedule.work_per_thread > 1
                ? fmt::format(", each taking {} {} at a time", schedule.work_per_thread, work)
                : "");
  }

  void loops() {
    if (const Id refilled = mapped_.schedule.refilled_loop; refilled != Id::none) {
      say("refills", fmt::format("a lane that leaves the loop at {} starts the next iteration",
                                 place_of(function_[refilled].where)));
    }
    Names phases;
    walk(function_, loop_.body, [&](Id, const Node& node) {
      if (node.op == Op::parallel && !node.is_generated) add_once(phases, place_of(node.where));
      if (was_parallel(node))
        say("in order", fmt::format("the loop at {}, as {}", place_of(node.where), node.name));
    });
    list("inner loops", phases);
  }

  /// What an array expression does not list here, it computes on the way.
  void traffic() {
    Names read;
    Names written;
    for (const KernelArgument& argument : mapped_.descriptor.arguments) {
      if (argument.role == Role::read) add_once(read, quoted(argument.name));
      if (argument.role == Role::modify) add_once(written, quoted(argument.name));
    }
    list("reads", read);
    list("writes", written);
    if (!loop_.is_generated) return;
    std::set<std::uint32_t> lines;
    walk(function_, loop_.body, [&](Id, const Node& node) {
      if (node.where.file == loop_.where.file && is_arithmetic(node.op) && !node.is_lossless &&
          node.where.begin != loop_.where.begin)
        lines.insert(node.where.line);
    });
    if (lines.size() > 1) say("fuses", fmt::format("lines {}", fmt::join(lines, ", ")));
  }

  void accumulations() {
    for (const KernelArgument& array : mapped_.descriptor.arguments) {
      if (array.role != Role::accumulate) continue;
      const char* way = array.loop_depth == 0     ? "in registers, which are joined at the end"
                        : !target_.has_groups()   ? "in a copy for each thread, or if that costs "
                                                    "more than the loop, atomically"
                        : array.is_all_on_chip    ? "on chip"
                        : array.on_chip_bytes > 0 ? "on chip as far as it fits, and atomically "
                                                    "past that"
                                                  : "atomically";
      say("accumulates", fmt::format("{} {}", quoted(array.name), way));
    }
    walk(function_, loop_.body, [&](Id, const Node& node) {
      if (!node.is_team_wide && node.op != Op::prefix) return;
      say("accumulates",
          fmt::format("{} within the team{}", quoted(function_[node.operands[0]].name),
                      node.op == Op::prefix ? ", by a scan" : ""));
    });
  }

  void arrays() {
    for (const Id id : function_.body) {
      const Node& node = function_[id];
      const bool is_scratch =
          node.op == Op::array_parameter && (node.is_private || node.is_scratch);
      if (!is_scratch && node.op != Op::array && node.op != Op::on_chip_array) continue;
      const char* home = is_scratch ? "in device memory, as it has no small constant size"
                         : node.op == Op::on_chip_array ? "on chip"
                         : node.number > 0              ? "in registers"
                                                        : "on the stack of each thread";
      say("keeps",
          fmt::format("{}{} {}", node.is_generated ? "a tile of " : "", quoted(node.name), home));
    }
  }

  /// The accesses at which neighbouring lanes do not touch neighbouring elements.
  void scattered(Id loop) {
    const Region& body = function_[loop].body;
    if (has_parallel(function_, body)) {
      walk(function_, body, [&](Id id, const Node& node) {
        if (node.op == Op::parallel) scattered(id);
      });
      return;
    }
    analysis::Divergence divergence(function_, loop);
    walk(function_, body, [&](Id, const Node& node) {
      if ((node.op != Op::load && node.op != Op::store) || node.subscripts().empty()) return;
      const Node& array = function_[node.operands[0]];
      const Id index = node.subscripts()[0];
      if (array.is_private || (array.op == Op::on_chip_array && target_.has_groups()) ||
          divergence.spread(index) != analysis::Spread::varying) {
        return;
      }
      const int stride = divergence.likely_stride(index);
      say(node.op == Op::load ? "gathers" : "scatters",
          fmt::format("{} at {}{}", quoted(array.name), place_of(node.where),
                      stride == 1  ? ", only where its index is not consecutive"
                      : stride > 1 ? fmt::format(", with a stride of {}", stride)
                                   : ""));
    });
  }

  void sharing() {
    const KernelDescriptor& kernel = mapped_.descriptor;
    const std::string& reason =
        kernel.cuts.obstacle.empty() ? kernel.reason_not_to_share : kernel.cuts.obstacle;
    if (!reason.empty()) return say("stays", "on the first device, as " + reason);
    say("splits", "by its first range, when a launch is measured to gain by it");
    Names sliced;
    Names copied;
    Names merged;
    for (const KernelArgument& array : kernel.arguments) {
      if (!array.is_array()) continue;
      add_once(array.role == Role::accumulate       ? merged
               : array.slice.touched == Slice::none ? copied
                                                    : sliced,
               quoted(array.name));
    }
    list("slices", sliced);
    list("sends whole", copied);
    list("merges", merged);
  }

  void checks() {
    walk(function_, loop_.body, [&](Id, const Node& node) {
      if (node.op == Op::check)
        say("checks", fmt::format("`{}` at {}", opening_of(node.where), place_of(node.where)));
    });
  }

  const Function& function_;
  const Node& loop_;
  const Target& target_;
  Kernel mapped_;
  std::string text_;
};

std::string routine_paragraph(const Function& host, Id call) {
  const Routine& routine = host.routines[host[call].number];
  if (cluster::provides(routine)) {
    const bool starts_loop = routine.name == "start_loop";
    if (!starts_loop && host[call].where.text().starts_with("parallel")) return "";
    return fmt::format("{}  {:12}{}\n", heading_of(host[call]), "ranks",
                       starts_loop ? "take chunks of the first range, and then merge their totals"
                                   : fmt::format("call `{}`, on the host", routine.name));
  }
  const std::string* provider = routine.provider();
  std::string text =
      fmt::format("{}  {:12}`{}` of {}, which is {}\n", heading_of(host[call]), "calls",
                  routine.name, provider != nullptr ? *provider : routine.providers[0],
                  provider != nullptr ? "installed" : "absent");
  walk(host, host.body, [&](Id, const Node& node) {
    if (node.op == Op::branch && node.where.text().starts_with("if ") &&
        nodes_in(host, node.body).contains(call))
      text += fmt::format("  {:12}`{}`\n", "when", opening_of(node.where).substr(3));
  });
  return text;
}

}  // namespace

std::string explain(const Split& split, const Target& target, bool has_guests) {
  Names paragraphs;
  std::set<Id> on_device;
  walk(split.host, split.host.body, [&](Id id, const Node& node) {
    if (node.op == Op::acquire && target.has_groups() && on_device.erase(node.operands[0]) > 0) {
      add_once(paragraphs,
               fmt::format("{}: the host waits for the device, to use {}\n", node.where.place(),
                           quoted(split.host[node.operands[0]].name)));
    } else if (node.op == Op::launch) {
      const std::vector<KernelArgument>& arguments =
          split.kernels[node.number].descriptor.arguments;
      for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].role == Role::modify || arguments[i].role == Role::accumulate)
          on_device.insert(node.operands[i + 1]);
      }
      add_once(paragraphs, Paragraph(split.kernels[node.number], target, has_guests).text());
    } else if (was_parallel(node)) {
      add_once(paragraphs, fmt::format("{}  {:12}in order on the host, as {}\n", heading_of(node),
                                       "runs", node.name));
    } else if (node.op == Op::foreign) {
      if (const std::string text = routine_paragraph(split.host, id); !text.empty())
        add_once(paragraphs, text);
    }
  });
  if (paragraphs.empty()) return "All of it runs on the host.\n";
  std::string text;
  std::string_view last_heading;
  bool goes_on = false;
  for (const std::string_view paragraph : paragraphs) {
    const std::string_view heading = paragraph.substr(0, paragraph.find('\n'));
    const std::string_view lines = paragraph.substr(heading.size());
    text += heading != last_heading ? fmt::format("{}{}", text.empty() ? "" : "\n", paragraph)
            : goes_on               ? std::string(lines.substr(1))
                                    : fmt::format("or, for other sizes or another step:{}", lines);
    goes_on = lines.starts_with("\n  ranks");
    last_heading = heading;
  }
  return text;
}

}  // namespace treadle::passes
