// A peer's library, loaded at run time from a path that the user gives.
#pragma once

#include <stdexcept>
#include <string>

#include <dlfcn.h>

#include <batchol/base/text.hpp>

namespace batchol::bench {

/// It stays loaded to the end of the program.
class SharedLibrary {
 public:
  SharedLibrary(const std::string& what, const std::string& path)
      : what_(what), handle_(dlopen(path.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) throw std::runtime_error(detail::concat("cannot load ", what, ": ", dlerror()));
  }

  template <class Signature>
  [[nodiscard]] Signature* function(const std::string& name) const {
    void* address = dlsym(handle_, name.c_str());
    if (address == nullptr) throw std::runtime_error(detail::concat("the ", what_, " library has no ", name));
    return reinterpret_cast<Signature*>(address);
  }

 private:
  std::string what_;
  void* handle_;
};

}  // namespace batchol::bench
