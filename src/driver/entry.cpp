#include "driver/entry.hpp"

#include "interpret/interpret.hpp"
#include "ir/inspect.hpp"

namespace treadle::driver {

Slots Entry::call(const Slots& arguments, const Device&, const CallOptions& options) {
  if (!reference_) reference_ = lowered_.reference();
  return interpret::interpret(*reference_, arguments, options);
}

std::string Entry::emit(EmitTarget target) {
  if (target != EmitTarget::ir) throw Error("only the target `ir` can be emitted");
  return ir::print(lowered_.normalised);
}

}  // namespace treadle::driver
