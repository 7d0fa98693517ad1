// What the debugger prints. Each text is whole lines, and harmless to a terminal.
#pragma once

#include "cli/debug/session.h"
#include "report/terminal.h"

namespace warpbox::cli {

class StopText {
 public:
  StopText(const Session& session, bool colour) : session_(session), paint_{colour} {}

  /// "Launch 2: scan<<<4, 256>>>".
  std::string launch(const debug::Stop& stop) const;
  /// Its notes, why it has stopped, and who is where.
  std::string stop(const debug::Stop& stop) const;
  std::string frames(const debug::Stop& stop, const std::vector<std::uint32_t>& statements,
                     std::uint32_t chosen) const;
  /// One call, with its source line.
  std::string frame(std::uint32_t number, std::uint32_t statement) const;
  std::string warps(const debug::Stop& stop, const std::vector<debug::ThreadPlace>& groups) const;
  std::string lanes(const debug::Stop& stop, const std::string& expression,
                    const std::vector<debug::Lane>& lanes) const;
  /// The line `marked` gets an arrow.
  std::string source(const std::string& file, std::uint32_t first, std::uint32_t last,
                     std::uint32_t marked = 0) const;
  /// A refusal, as "error: ..." and its further lines.
  std::string error(std::string_view message) const;

 private:
  std::string place(std::uint32_t statement) const;
  std::string source_line(std::uint32_t statement) const;
  std::string whereabouts(const debug::ThreadPlace& thread) const;

  const Session& session_;
  report::Painter paint_;
};

/// "lane 3", "lanes 0-3, 8", or "lanes 1, 3, ..., 31".
std::string lane_ranges(std::uint32_t mask);
/// With what L2 has, if that differs.
std::string value_text(const debug::Shown& shown);

/// "NAME = VALUE".
std::string value_line(std::string_view name, const debug::Shown& shown);
std::string stop_point_line(const StopPoint& point);
std::string ending_line(const ProgramEnd& ending);
/// The program's own sentences.
std::string printable_lines(const base::Words& lines);

}  // namespace warpbox::cli
