// From CUDA source to device code, with Clang and no CUDA toolkit.
//
//   warpbox::Module module = warpbox::compile_module({"histogram.cu"});
//
// Only device code is compiled here, so nothing in the file ever runs on the host. Any number of
// threads and processes may compile at once.
#pragma once

#include <warpbox/module.h>

#include <functional>

namespace warpbox {

inline constexpr std::uint64_t kMaxSourceBytes = 16 << 20;

/// One run of a compiler tool. In a device compilation, tools write no files: only their outputs.
struct ToolCall {
  std::vector<std::string> command;  ///< The program, then its arguments.
  std::string input;                 ///< Its standard input.
  /// What it must be able to read, besides the system's own folders, the source file and the
  /// user's include folders: absolute paths of files and folders.
  std::vector<std::string> reads;
  double max_seconds = 0;                     ///< Then its process group is killed. 0: no limit.
  std::uint64_t max_output_bytes = 1u << 30;  ///< Likewise, for both outputs together.
  std::vector<std::string> environment;       ///< "NAME=value", on top of our own.
  std::string name;                           ///< Its argv[0], if not the program's path.
  int input_descriptor = -1;                  ///< An open file to give it in place of `input`.
};

struct ToolResult {
  int status = 0;  ///< The exit status; 128 + N after signal N; 127 if it could not start.
  std::string output, errors;
  bool timed_out = false, too_much_output = false;
};

/// Runs the command to its end. This is what a `CompileOptions::run_tool` hook wraps.
ToolResult run_tool(const ToolCall& call);

struct CompileOptions {
  /// For Clang: "-Idir", "-DN=4", "-std=c++20".
  std::vector<std::string> flags;
  /// The LLVM version, such as "19". Empty means WARPBOX_LLVM, or else the system's default.
  std::string llvm;
  /// For untrusted source: every tool that sees it, or anything made from it, goes through this
  /// hook, which can confine and limit it, and may throw. The results then stay out of the cache,
  /// which supplies only precompiled headers, built from our own and the system's files.
  std::function<ToolResult(const ToolCall&)> run_tool;
};

struct DeviceCode {
  std::string ptx;       ///< Names source files as the caller spelled them.
  std::string warnings;  ///< As the compiler printed them.
};

/// Throws CompileError with the compiler's messages, and UsageError for an unreadable file or a
/// missing compiler.
DeviceCode compile_to_ptx(const std::string& file, const CompileOptions& options = {});

/// The same for source text, which findings will call `name`.
DeviceCode compile_text_to_ptx(const std::string& text, const std::string& name = "kernel.cu",
                               const CompileOptions& options = {});

/// Compiles each file and links them.
inline Module compile_module(const std::vector<std::string>& files,
                             const CompileOptions& options = {}) {
  std::vector<std::string> units;
  units.reserve(files.size());
  for (const std::string& file : files) units.push_back(compile_to_ptx(file, options).ptx);
  return Module::from_ptx(units);
}

inline Module compile_source(const std::string& text, const std::string& name = "kernel.cu",
                             const CompileOptions& options = {}) {
  return Module::from_ptx({compile_text_to_ptx(text, name, options).ptx});
}

/// The folder that holds this warpbox's bin/, include/, lib/ and share/warpbox/.
const std::string& install_prefix();

}  // namespace warpbox
