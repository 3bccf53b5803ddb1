#include "tune/bench.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>

#include "driver/arguments.hpp"
#include "driver/entry.hpp"
#include "exported/kinds.hpp"
#include "tune/agreement.hpp"
#include "tune/sizes.hpp"

namespace treadle::tune {
namespace {

/// Each is a compiler's process, with its memory.
constexpr unsigned most_builds_at_once = 16;
/// Of a call's time, under which a loop's knobs are left alone.
constexpr double least_share = 0.03;

Value copy_on(runtime::Device& device, const Value& value) {
  if (value.is_complex()) return Value::complex(copy_on(device, value.parts()));
  if (value.is_record()) {
    std::vector<Value> fields;
    for (const Value& field : value.fields()) fields.push_back(copy_on(device, field));
    return Value::record(value.names(), std::move(fields));
  }
  auto buffer = std::make_shared<Buffer>(value.buffer()->size(), Buffer::Contents::undefined);
  buffer->copy_from(*value.buffer(), value.shape().empty() ? nullptr : device.allocator());
  return {value.scalar(), value.shape(), std::move(buffer)};
}

/// While it lives, it waits for each kernel and adds up the time of each loop.
class LoopClock final : public runtime::Observer {
 public:
  LoopClock(runtime::Device& device, std::map<std::string, double>& seconds)
      : device_(device), seconds_(seconds) {
    device.observer = this;
  }
  LoopClock(const LoopClock&) = delete;
  LoopClock& operator=(const LoopClock&) = delete;
  ~LoopClock() override { device_.observer = nullptr; }

  void reach(int) override {}
  void hold(std::size_t) override {}
  void perform(runtime::Activity, std::size_t, const std::function<void()>& work) override {
    work();
  }
  void launch(const runtime::Launch& launch, const std::function<void()>& finish) override {
    const double begin = runtime::host_clock();
    device_.launch(launch);
    finish();
    seconds_[launch.kernel.place] += runtime::host_clock() - begin;
  }
  void launch_in_pieces(const runtime::Launch& launch,
                        const std::function<std::vector<runtime::Piece>()>& work) override {
    const double begin = runtime::host_clock();
    work();
    seconds_[launch.kernel.place] += runtime::host_clock() - begin;
  }

 private:
  runtime::Device& device_;
  std::map<std::string, double>& seconds_;
};

/// The code with the numbers that only make names unique put in order.
std::string essence_of(std::string_view code) {
  std::map<std::string_view, std::size_t> numbers;
  std::string essence;
  for (std::size_t at = 0; at < code.size();) {
    const std::size_t digits = std::min(code.find_first_not_of("0123456789", at + 1), code.size());
    if (code[at] != '_' || digits == at + 1) {
      essence += code[at++];
      continue;
    }
    essence += fmt::format(
        "_{}", numbers.emplace(code.substr(at, digits - at), numbers.size()).first->second);
    at = digits;
  }
  return essence;
}

}  // namespace

/// Each has a compiler of its own, so that several can be built at once.
class Bench::Built final : public Form {
 public:
  Built(const Bench& bench, Choices wanted) : bench_(bench), device_(*bench.device_.backend()) {
    choices = std::move(wanted);
    front_end_.open(bench.home_.read);
    const check::DeviceFacts facts = driver::facts_of(device_.target, choices);
    std::vector<Value> values;
    const check::Instance& instance =
        front_end_.instance_for(bench.function_.name, bench.arguments_, values, false, facts);
    interface_ = driver::interface_of(bench.function_, instance, bench.arguments_, values);
    knobs_ = front_end_.knobs(facts);
    if (!has_its_choices()) return;
    const passes::Split& split =
        entry_.emplace(instance, passes::Chooser(choices, true)).split_for(device_.target);
    knobs_.insert(knobs_.end(), split.knobs.begin(), split.knobs.end());
    host_ = emit::host_source(split.host, emit::Audience::compiler);
    narrow_ = driver::generate(split, device_.target, Variant::narrow);
    std::string all = essence_of(host_) + essence_of(narrow_.text);
    for (const KernelDescriptor& kernel : narrow_.kernels)
      all += fmt::format(" {}", device_.target.has_groups() ? kernel.work_per_thread : 1);
    code = std::hash<std::string>()(all);
  }

  bool has_its_choices() const {
    return std::ranges::all_of(knobs_, [&](const Knob& knob) {
      return !choices.contains(knob.name) || choices.at(knob.name) == knob.chosen;
    });
  }

  void compile() {
    const passes::Split& split = entry_->split_for(device_.target);
    executable_.emplace(
        bench_.device_.backend(), host_, split.host.messages, [this, &split](Variant variant) {
          return variant == Variant::narrow ? narrow_
                                            : driver::generate(split, device_.target, variant);
        });
  }

  Outcome call() {
    Outcome outcome;
    Arguments arguments = bench_.arguments_;
    std::vector<std::string> names{"result"};
    for (const Parameter& parameter : bench_.function_.parameters) {
      if (!parameter.is_inout) continue;
      names.push_back(parameter.name);
      arguments[parameter.name] = copy_on(device_, arguments[parameter.name]);
    }
    if (names.size() > 1) device_.finish();
    const CallOptions options = runtime::completed(
        {.print = [&](const std::string& line) { outcome.lines.push_back(line); }}, bench_.device_);
    const double begin = runtime::host_clock();
    std::vector<Value> values{runtime::call_through(
        interface_, arguments, bench_.device_,
        [&](const Slots& slots) { return executable_->call(slots, options); })};
    outcome.seconds = runtime::host_clock() - begin;
    for (std::size_t i = 1; i < names.size(); ++i) values.push_back(arguments[names[i]]);
    outcome.values = Value::record(std::move(names), std::move(values));
    std::ranges::sort(outcome.lines);
    return outcome;
  }

  double run() override { return call().seconds; }

  std::vector<Knob> knobs() override {
    std::map<std::string, double> seconds;
    LoopClock clock(device_, seconds);
    const double whole = run();
    const auto share = [&](const Knob& knob) {
      return knob.place.empty() ? 1 : seconds[knob.place] / whole;
    };
    std::vector<Knob> knobs = knobs_;
    std::erase_if(knobs, [&](const Knob& knob) {
      return share(knob) < least_share && !choices.contains(knob.name);
    });
    std::ranges::stable_sort(knobs, std::greater(), share);
    return knobs;
  }

  const runtime::Interface& interface() const { return interface_; }
  const ir::Function& function() const { return entry_->lowered().normalised; }

 private:
  const Bench& bench_;
  runtime::Device& device_;
  driver::FrontEnd front_end_;
  runtime::Interface interface_;
  std::optional<driver::Entry> entry_;
  std::vector<Knob> knobs_;
  std::string host_;
  runtime::KernelSource narrow_;
  std::optional<runtime::Executable> executable_;
};

std::shared_ptr<Form> Bench::untuned() try {
  const auto form = std::make_shared<Built>(*this, Choices());
  form->compile();
  const ir::Function& function = form->function();
  rounding_ = rounding_of(function);
  blank_ = {driver::label_of(function_, form->interface(), arguments_),
            runtime::tuning_name(device_), exported::kind_of(device_.backend()->target),
            sizes_that_matter(runtime::sizes_of(form->interface(), arguments_), function)};
  expected_ = form->call();
  if (const auto fault = fault_in(form->call())) {
    throw Error(fmt::format("`{}` cannot be tuned, as two calls of the same code differ: {}",
                            function_.name, *fault));
  }
  return form;
} catch (const Diagnostic& diagnostic) {
  throw Error(diagnostic.render());
}

std::optional<std::string> Bench::fault_in(const Outcome& outcome) const {
  if (auto found = difference(expected_.values, outcome.values, "", rounding_)) return found;
  return difference(expected_.lines, outcome.lines, rounding_);
}

std::vector<Attempt> Bench::build(const std::vector<Choices>& all,
                                  const std::set<std::size_t>& known_code) {
  using Status = Attempt::Status;
  const auto guarded = [](const auto& work) -> Attempt {
    try {
      return work();
    } catch (const Diagnostic& diagnostic) {
      return {Status::failed, nullptr, diagnostic.where.place() + ": " + diagnostic.message};
    } catch (const Error& error) {
      const std::string_view text = error.what();
      return {Status::failed, nullptr, std::string(text.substr(0, text.find('\n')))};
    }
  };
  std::vector<std::future<Attempt>> builds;
  for (const Choices& choices : all) {
    builds.push_back(std::async(std::launch::async, guarded, [&]() -> Attempt {
      const auto form = std::make_shared<Built>(*this, choices);
      if (!form->has_its_choices()) return {Status::unavailable};
      if (known_code.contains(form->code)) return {Status::repeated};
      form->compile();
      return {Status::ready, form};
    }));
  }
  // Nothing runs while a compiler has the cores.
  std::vector<Attempt> attempts;
  for (auto& build : builds) attempts.push_back(build.get());
  for (Attempt& attempt : attempts) {
    if (!attempt.form) continue;
    attempt = guarded([&]() -> Attempt {
      const auto fault = fault_in(static_cast<Built&>(*attempt.form).call());
      return fault ? Attempt{Status::differs, nullptr, *fault} : attempt;
    });
  }
  return attempts;
}

std::size_t Bench::width() const {
  return std::clamp(std::thread::hardware_concurrency(), 1U, most_builds_at_once);
}

double Bench::now() const { return runtime::host_clock(); }

}  // namespace treadle::tune
