// Where warpbox keeps what it remembers for a user: hints given, and the debugger's history.
#pragma once

#include "base/files/file_system.h"
#include "base/process.h"

namespace warpbox::cli {

/// Makes the folder too. Empty if the user has no home.
inline std::string state_folder() {
  std::string state = base::environment("XDG_STATE_HOME");
  if (const std::string home = base::environment("HOME"); state.empty() && !home.empty()) {
    state = home + "/.local/state";
  }
  if (state.empty()) return "";
  base::make_folders(state + "/warpbox");
  return state + "/warpbox";
}

}  // namespace warpbox::cli
