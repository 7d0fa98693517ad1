// Reads commands from a terminal, with libedit's editing, history and completion.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/strings.h"

struct editline;
struct history;

namespace warpbox::cli {

inline constexpr std::string_view kPrompt = "(warpbox) ";

class LineEditor {
 public:
  /// Gives the words that could take the place of the last one in a line. That is the run of
  /// letters, digits and `_` at its end, which may be empty.
  using Completer = std::function<base::Words(std::string_view line)>;

  /// From here on, Ctrl-C only clears the line. No history is kept if `history_file` is empty.
  LineEditor(Completer completer, std::string history_file);

  /// Nothing after Ctrl-D.
  std::optional<std::string> read();

 private:
  static unsigned char on_tab(editline* editor, int key);
  unsigned char complete();

  Completer completer_;
  std::string history_file_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
};

}  // namespace warpbox::cli
