// Notices when the host assigns a __device__ or __constant__ variable.
//
// Host code that names such a variable gets its host twin, which the GPU never sees. So a twin that
// has changed by the time of a launch that uses the variable was assigned in vain.
#pragma once

#include <map>

#include "runtime/core/registry.h"

namespace warpbox::runtime {

class HostTwins {
 public:
  void add(const Unit* unit, std::string symbol, const void* host, std::size_t bytes);
  /// A program may keep data of its own in a twin, and copy that to or from the GPU.
  void used_in_copy(const void* host);
  /// The variable has been set in the proper way, which overrides what the host assigned before.
  void copied_to(const void* host);
  /// The names of the kernel's variables that the host has assigned since this was last asked.
  std::vector<std::string> take_assigned(const Function& function);

 private:
  struct Twin {
    const Unit* unit = nullptr;
    std::string symbol, name;
    const char* host = nullptr;
    std::size_t bytes = 0;
    std::string seen;  ///< Its first bytes.
    bool holds_own_data = false;

    std::string_view now() const { return {host, seen.size()}; }
  };

  std::vector<Twin*> twins_of(const Function& function);

  std::map<DevicePointer, Twin> twins_;
  std::map<const Kernel*, std::vector<Twin*>> by_kernel_;
};

}  // namespace warpbox::runtime
