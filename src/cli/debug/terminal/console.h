// Carries out the commands that the user types, and prints the answers on standard output.
#pragma once

#include "cli/debug/terminal/instruction.h"
#include "cli/debug/terminal/interrupts.h"
#include "cli/debug/terminal/stop_text.h"

namespace warpbox::cli {

/// At once, since the program writes to the same place. Throws UsageError.
void say(std::string_view text);

class Console {
 public:
  explicit Console(Session& session);

  /// A line that cannot be carried out is explained. An empty one repeats a move or goes on with a
  /// `list`. False after `quit`.
  bool carry_out(std::string_view line);

  /// Where expressions find their names: in the chosen call of the thread in focus.
  std::optional<std::uint32_t> statement() const;

 private:
  void dispatch(const Instruction& instruction);
  const debug::Stop& stop() const;
  debug::Reply ask(debug::Command command, const std::string& text = {});

  void set_breakpoint(const Instruction& instruction);
  void remove_stop_points(const std::vector<std::uint32_t>& ids);

  void restart(debug::Command first_move);
  void move(debug::Command command, std::uint32_t count = 1, const std::string& text = {});
  bool wait_for_move(Interrupts& interrupts);
  void show_stop();

  void move_focus(const Instruction& instruction);
  void choose_frame(const Instruction& instruction);

  void print(const Instruction& instruction);
  void add_display(const Instruction& instruction);
  void remove_displays(const std::vector<std::uint32_t>& ids);
  void show_display(std::uint32_t id);
  void show_info(const std::string& topic);
  void list(const Instruction& instruction);
  std::string current_file() const;

  Session& session_;
  StopText text_;
  std::optional<Instruction> to_repeat_;
  std::uint64_t announced_launch_ = 0;
  std::uint32_t frame_ = 0;
  std::optional<std::uint32_t> frame_statement_;
  std::map<std::uint32_t, Instruction> displays_;
  std::uint32_t last_display_ = 0;
  SourceLocation list_from_;  ///< Where a bare `list` goes on; line 0 for around the stop.
};

}  // namespace warpbox::cli
