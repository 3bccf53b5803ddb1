#include "runtime/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "treadle/error.hpp"

namespace treadle::runtime {

Library::Library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(dlerror());
  handle_.reset(handle, dlclose);
}

std::string Library::path() const {
  link_map* entry = nullptr;
  dlinfo(handle_.get(), RTLD_DI_LINKMAP, &entry);
  return entry->l_name;
}

void* Library::address(const std::string& symbol) const {
  void* found = dlsym(handle_.get(), symbol.c_str());
  if (found == nullptr) throw Error(path() + " has no function " + symbol);
  return found;
}

}  // namespace treadle::runtime
