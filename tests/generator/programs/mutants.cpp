#include "generator/programs/mutants.hpp"

#include <random>
#include <regex>
#include <set>

#include "driver/front_end.hpp"
#include "generator/programs/draft.hpp"
#include "interpret/interpret.hpp"
#include "lower/lower.hpp"
#include "passes/simplify.hpp"

namespace treadle::generator {
namespace {

/// A changed loop may never end.
constexpr std::uint64_t max_steps = 3'000'000;

struct Mutation {
  std::regex pattern;
  std::vector<std::string> replacements;
};

const std::vector<Mutation>& mutations() {
  static const std::string counter = R"(\b(?:[bijyzp]|j\d+|slot|base|low|key|span|size\d*)\b)";
  static const std::vector<std::string> nudges{"($& + 1)",   "($& - 1)",  "($& + 2)", "($& / 2)",
                                               "($& % 2)",   "($& * 2)",  "($& ^ 1)", "($& | 1)",
                                               "min($&, 3)", "(12 - $&)", "0"};
  static const std::vector<Mutation> all{
      {std::regex(counter + R"((?! in| =))"), nudges},
      {std::regex(counter + R"((?=[^\[;]*\] [-+*]?= ))"), nudges},
      {std::regex(R"(\b[nmw]\b)"), {"($& + 1)", "($& - 1)", "(-$&)", "n", "m", "w"}},
      {std::regex(R"(\b\d{1,3}\b(?!\.\d))"), {"($& + 1)", "($& - 1)", "($& * 2)", "0"}},
      {std::regex(R"(\b[ij]\b(?! in))"), {"i", "j", "y", "b"}},
      {std::regex(R"(\[([^\[\],]+), ([^\[\],]+)\])"), {"[$2, $1]", "[$1, $1]", "[$2, $2]"}},
      {std::regex(R"( \+ )"), {" - ", " * "}},
      {std::regex(R"( [-*/%] )"), {" + ", " / ", " % "}},
      {std::regex(R"(\.\.(?=[\w(]))"), {"..="}},
      {std::regex(R"( by [^,{]+)"), {" "}},
      {std::regex(R"(if [^{\n]+\{\n)"), {"if true {\n"}},
      {std::regex(R"(continue;)"), {""}},
      {std::regex(R"( (<|>|==|!=) )"), {" <= ", " >= ", " != ", " == "}},
      {std::regex(R"( && )"), {" || "}},
      {std::regex(R"( [-+*^|&]= )"), {" = ", " *= ", " += "}},
      {std::regex(R"((\w+(\[[^\]]*\])?) \+= )"), {"$1 += $1 + "}},
      {std::regex(R"(\b(min|max)\()"), {"min(", "max("}},
      {std::regex(R"(\bfor )"), {"parallel "}},
      {std::regex(R"(\b(prefix|atomic)_add\b)"), {"atomic_max", "atomic_add", "prefix_add"}},
      {std::regex(R"(atomic_load)"), {""}},
      {std::regex(R"(@disjoint\(\w+\))"), {""}}};
  return all;
}

/// Makes one change, on a line of a parallel loop or near one.
void mutate(std::string& source, std::mt19937_64& random) {
  std::vector<std::size_t> loops;
  for (std::size_t at = 0; (at = source.find("parallel ", at + 1)) != std::string::npos;)
    loops.push_back(at);
  for (int attempt = 0; attempt < 100 && !loops.empty(); ++attempt) {
    const std::size_t loop = loops[random() % loops.size()];
    const std::size_t start = source.rfind('\n', loop) + 1;
    const std::size_t end = source.find("\n" + source.substr(start, loop - start) + "}", loop);
    const std::size_t line_before = source.rfind('\n', start - 2);
    const std::string text = source.substr(line_before, end - line_before);
    const Mutation& mutation = mutations()[random() % mutations().size()];
    const std::vector<std::smatch> matches(
        std::sregex_iterator(text.begin(), text.end(), mutation.pattern), {});
    if (matches.empty()) continue;
    const std::smatch& match = matches[random() % matches.size()];
    const std::string changed =
        match.format(mutation.replacements[random() % mutation.replacements.size()]);
    if (changed == match.str()) continue;
    source.replace(line_before + match.position(), match.length(), changed);
    return;
  }
}

/// The first race in the runs of `function`. Any other failure only ends a run.
std::string first_race(const ir::Function& function, const std::vector<Input>& inputs,
                       const interpret::Watch& watch) {
  const CallOptions quiet{.print = [](const std::string&) {}};
  for (const Input& input : inputs) {
    try {
      interpret::interpret(function, {{input.seed}, {to_bits(input.n)}, {to_bits(input.m)}}, quiet,
                           max_steps, watch);
    } catch (const Error& error) {
      if (std::string_view(error.what()).find(": error: a race: ") != std::string::npos)
        return error.what();
    }
  }
  return "";
}

}  // namespace

Sample mutant(std::uint64_t seed) {
  std::mt19937_64 random(~seed);
  Sample sample = seed % 8 == 0 ? generate(seed) : access_pattern(seed);
  sample.draft = finished(sample.draft);
  for (std::uint64_t count = 1 + random() % 3; count > 0; --count) mutate(sample.draft, random);
  return sample;
}

Verdict judge(const Sample& sample) {
  driver::FrontEnd front_end;
  bool is_accepted = true;
  try {
    front_end.check_module([&](check::Modules & modules) -> auto& {
      return modules.add_text(sample.source(), "generated.tdl");
    });
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("[race]") == std::string::npos) return {};
    is_accepted = false;
  }
  // The form that the rules are judged on has no loads whose values go unused.
  ir::Function function;
  Verdict verdict{.is_well_formed = true, .is_accepted = is_accepted};
  std::set<std::pair<ir::Id, ir::Id>> accumulated;
  try {
    std::vector<Value> defaults;
    const check::Instance& main = front_end.instance_for("main", {}, defaults, false, {});
    if (is_accepted) {
      driver::Lowered lowered = driver::lower_and_check(main);
      function = std::move(lowered.normalised);
      for (const analysis::Accumulation& each : lowered.accumulations)
        accumulated.emplace(each.loop, each.storage);
    } else {
      lower::SharedArrays none;
      function = lower::lower(main, none, lower::Chunks::cut);
      passes::normalise(function);
    }
  } catch (const Diagnostic&) {
    if (is_accepted) throw;
    return {};
  }
  // An update that the compiler takes as owned becomes a load and a store, and can race.
  const auto accumulates = [&](ir::Id loop, ir::Id storage) {
    return !verdict.is_accepted || accumulated.contains({loop, storage});
  };
  verdict.race = first_race(function, sample.inputs, {true, accumulates});
  return verdict;
}

}  // namespace treadle::generator
