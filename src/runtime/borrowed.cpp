#include "runtime/borrowed.hpp"

#include <fmt/core.h>

#include "treadle/error.hpp"

namespace treadle::runtime {

Loans::~Loans() {
  for (const Loan& loan : loans_) loan.buffer->drop_copies();
}

void Loans::add(const std::string& name, const Value& argument, bool is_inout) {
  for (const Value& field : argument.fields()) add(name, field, is_inout);
  if (argument.is_record() || !argument.buffer()->is_borrowed()) return;
  for (const Loan& other : loans_) {
    if ((is_inout || other.is_inout) && other.buffer->overlaps(*argument.buffer())) {
      throw Error(fmt::format("the `inout` argument `{}` shares memory with `{}`",
                              is_inout ? name : *other.name, is_inout ? *other.name : name));
    }
  }
  loans_.push_back({&name, argument.buffer(), is_inout});
}

void Loans::detach(Value& result, const Value* home, DeviceAllocator* device) {
  for (std::size_t i = 0; i < result.fields().size(); ++i)
    detach(result.fields()[i], home == nullptr ? nullptr : &home->fields()[i], device);
  if (result.is_record() || !result.buffer()->is_borrowed() ||
      (home != nullptr && home->buffer() == result.buffer())) {
    return;
  }
  const Value own = Value::zeros_of(result.type());
  own.buffer()->copy_from(*result.buffer(), device);
  result = own;
}

void Loans::write_back(Value& home, const Value& result, DeviceAllocator* device) {
  for (std::size_t i = 0; i < home.fields().size(); ++i)
    write_back(home.fields()[i], result.fields()[i], device);
  if (home.is_record()) return;
  if (!home.buffer()->is_borrowed()) {
    home = result;
    return;
  }
  home.buffer()->copy_from(*result.buffer(), home.shape().empty() ? nullptr : device);
  home.buffer()->bring_home();
}

}  // namespace treadle::runtime
