// The results that `treadle tune` has saved for one module.
#pragma once

#include "base/choices.hpp"
#include "check/modules.hpp"
#include "runtime/size_class.hpp"

namespace treadle::driver {

struct Tuned {
  std::string function;  ///< as `label_of` gives it
  std::string device;    ///< its description
  std::string kind;      ///< of code in an export that runs on it
  runtime::Sizes sizes;
  Choices choices;
  double seconds = 0;
  double untuned_seconds = 0;
};

class Tuning {
 public:
  Tuning() = default;
  /// A file that does not exist has no results. Throws an Error for one that cannot be read.
  static Tuning read(const std::string& path);

  /// Adds a result to the file, in place of those for the same function, device and size class.
  static void save(const std::string& path, const Tuned& result);

  const std::vector<Tuned>& results() const { return results_; }
  /// The nearest in size of those that apply, or null.
  const Tuned* find(const std::string& function, const std::string& device,
                    const runtime::Sizes& sizes) const;

 private:
  std::vector<Tuned> results_;
};

/// Where a module and its tuning are.
struct Home {
  static Home of_file(const std::string& path);
  static Home of_library(const std::string& name);

  /// Has no results if the environment has `TREADLE_NO_TUNING=1`.
  Tuning tuning() const;

  std::function<const check::Module&(check::Modules&)> read;
  std::string tuning_path;  ///< empty if it can have none
};

/// The name with what the instance has for its type and `const` parameters, as in `sum<f32, 4>`.
std::string label_of(const Signature& function, const runtime::Interface& interface,
                     const Arguments& arguments);

/// Whether one of `knobs` has that name and value.
bool is_taken(const std::pair<const std::string, std::string>& choice,
              const std::vector<Knob>& knobs);

/// As in `image[0] = 1080, radius = 10`.
std::string sizes_text(const runtime::Sizes& sizes);

}  // namespace treadle::driver
