// Keeping the language's values apart from memory that the caller has lent.
#pragma once

#include "base/slots.hpp"

namespace treadle::runtime {

/// The arguments of one call that are in borrowed memory. When it goes, that memory is their only
/// copy again, as its owner may change it.
class Loans {
 public:
  Loans() = default;
  Loans(const Loans&) = delete;
  ~Loans();

  /// Throws if an `inout` argument shares memory with another.
  void add(const std::string& name, const Value& argument, bool is_inout);
  bool any() const { return !loans_.empty(); }

  /// Gives the parts of `result` that are in borrowed memory their own, but for those that are
  /// where `home` has them.
  static void detach(Value& result, const Value* home, DeviceAllocator* device);
  /// Makes the borrowed parts of the `inout` argument `home` hold its detached `result`, and the
  /// others that result itself.
  static void write_back(Value& home, const Value& result, DeviceAllocator* device);

 private:
  struct Loan {
    const std::string* name;
    std::shared_ptr<Buffer> buffer;
    bool is_inout;
  };
  std::vector<Loan> loans_;
};

}  // namespace treadle::runtime
