// `warpbox debug --dap`: the debugger for editors, which speak the Debug Adapter Protocol.
#pragma once

namespace warpbox::cli {

/// Answers requests on standard input and output until the editor leaves. Returns the exit status.
int serve_dap();

}  // namespace warpbox::cli
