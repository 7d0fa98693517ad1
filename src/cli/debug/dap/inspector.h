// Answers an editor's questions about a stopped program: its calls, variables and expressions.
//
// The editor names calls and unfoldable values by numbers that we hand out, which last until the
// next stop. A question about another thread moves the focus there. Each answer is the body of a
// response, or a debug::Refusal.
#pragma once

#include "cli/debug/dap/editor.h"
#include "cli/debug/session.h"

namespace warpbox::cli::dap {

class Inspector {
 public:
  Inspector(Session& session, const Editor& editor) : session_(session), editor_(editor) {}

  /// The numbers handed out so far mean nothing from now on.
  void forget();

  Json stack_trace(const ThreadId& thread, const Json& arguments);
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json data_breakpoint_info(const Json& arguments);

  struct Call {
    ThreadId thread;
    std::uint32_t frame = 0;  ///< 0 for the innermost.
    std::optional<std::uint32_t> statement;
  };
  /// Moves the focus to the call that `frameId` names. Without one, the focus stays.
  Call enter_call(const Json& arguments);

 private:
  /// What a number stands for.
  struct Handle {
    enum class Kind : std::uint8_t { Locals, Indices, Members };

    Call call;
    Kind kind = Kind::Locals;
    debug::Shown parent;  ///< Of members.
    /// Of the values that the editor has got from here, by name.
    std::map<std::string, std::string> expressions;
  };

  std::uint32_t number_for(Handle handle);
  Handle& enter_handle(std::uint32_t number);
  debug::Shown print(const std::string& expression, const Call& call);
  std::vector<debug::Shown> values_in(const Handle& handle, std::uint64_t first,
                                      std::uint64_t count);
  Json describe(const debug::Shown& shown, const Call& call, const char* value_key);

  Session& session_;
  const Editor& editor_;
  std::map<std::uint32_t, Handle> handles_;
  std::uint32_t last_number_ = 0;
};

}  // namespace warpbox::cli::dap
