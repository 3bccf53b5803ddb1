// A function as the profiler sees it.
#pragma once

#include "passes/counting.hpp"
#include "passes/pipeline.hpp"
#include "passes/points.hpp"
#include "runtime/executable.hpp"

namespace treadle::driver {

class Subject {
 public:
  struct Twins {
    std::vector<passes::Counting> kernels;
    std::unique_ptr<runtime::Module> module;
  };

  /// Its kernels are those of any other run, and its host code tells which points it reaches.
  Subject(const passes::Split& split, const Target& target,
          const std::shared_ptr<runtime::Device>& device, runtime::Guests guests);

  const passes::Points& points() const { return points_; }
  runtime::Executable& executable() { return *executable_; }
  /// The kernels that count their work, compiled on first use.
  const Twins& twins(Variant variant);

 private:
  const passes::Split& split_;
  Target target_;
  passes::Points points_;
  std::optional<runtime::Executable> executable_;
  std::map<Variant, Twins> twins_;
};

/// The observer of a device on which a Program is called.
class Watcher : public runtime::Observer {
 public:
  /// `prepare` gives the function, after compiling it if this is its first call.
  virtual Slots call(const std::function<Subject&()>& prepare, const Slots& arguments,
                     const CallOptions& options) = 0;
};

}  // namespace treadle::driver
