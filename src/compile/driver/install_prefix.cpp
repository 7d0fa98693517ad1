// Finds the installed tree from where libwarpbox.so was loaded, so that the tree can be moved.
#include <dlfcn.h>
#include <warpbox/compile.h>

#include "base/files/paths.h"

namespace warpbox {

const std::string& install_prefix() {
  static const std::string prefix = [] {
    static const char in_this_library = 0;
    Dl_info library{};
    dladdr(&in_this_library, &library);
    return base::folder_of(base::folder_of(base::real_path(library.dli_fname)));
  }();
  return prefix;
}

}  // namespace warpbox
