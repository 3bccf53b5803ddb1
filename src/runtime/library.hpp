// A shared library that is opened at run time.
#pragma once

#include <memory>
#include <string>

namespace treadle::runtime {

class Library {
 public:
  /// Throws an Error with the loader's reason.
  explicit Library(const std::string& name);

  /// Throws an Error that names a missing function.
  template <class Function>
  Function* find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

  /// The file that the loader chose.
  std::string path() const;

 private:
  void* address(const std::string& symbol) const;

  std::shared_ptr<void> handle_;
};

}  // namespace treadle::runtime
