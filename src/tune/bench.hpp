// Builds and times the forms of one call on a real device.
#pragma once

#include "driver/tuning.hpp"
#include "tune/form.hpp"

namespace treadle::tune {

/// Every call gets its own copy of each `inout` argument, and what it prints is only compared.
class Bench final : public Workshop {
 public:
  /// It keeps the references.
  Bench(const driver::Home& home, const Signature& function, const Arguments& arguments,
        const Device& device)
      : home_(home), function_(function), arguments_(arguments), device_(device) {}

  std::shared_ptr<Form> untuned() override;
  std::vector<Attempt> build(const std::vector<Choices>& all,
                             const std::set<std::size_t>& known_code) override;
  std::size_t width() const override;
  double now() const override;

  /// What is known once `untuned` has returned.
  driver::Tuned blank_result() const { return blank_; }

 private:
  class Built;

  struct Outcome {
    Value values;  ///< the result, and the `inout` arguments
    std::vector<std::string> lines;
    double seconds = 0;
  };

  std::optional<std::string> fault_in(const Outcome& outcome) const;

  const driver::Home& home_;
  const Signature& function_;
  const Arguments& arguments_;
  const Device& device_;
  Outcome expected_;
  double rounding_ = 0;
  driver::Tuned blank_;
};

}  // namespace treadle::tune
