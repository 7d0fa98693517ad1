// Turns the plain data of a run into text for people and files for tools.
//
// Nothing here prints or keeps state. Each text ends in a newline, unless it is empty.
#pragma once

#include <warpbox/report.h>

#include <functional>
#include <string_view>

namespace warpbox::report {

/// Whether to colour what goes to this descriptor: a terminal, with NO_COLOR unset or empty.
bool wants_colour(int descriptor);

/// Gives the text of a source file, or nothing. A program can name any file with `#line`, so a
/// grader passes a reader that knows only the submission.
using SourceReader = std::function<std::optional<std::string>(const std::string& file)>;
/// Reads a regular file from disk.
std::optional<std::string> read_source(const std::string& file);

/// One finding: headline, quoted source, story, notes and helps. A blank line should follow it.
std::string finding_text(const Finding& finding, bool colour = false,
                         const SourceReader& reader = read_source);
/// The closing lines: counts, suppressed findings, unused suppressions. Empty for a clean run.
std::string summary_text(const Report& report, bool colour = false);
/// The --stats tables. Lines and addresses need Options::hot_spots.
std::string stats_text(const Report& report, bool colour = false,
                       const SourceReader& reader = read_source);
/// The --timeline pictures. They need Options::timeline.
std::string timeline_text(const Report& report, bool colour = false);

std::string to_json(const Report& report);
std::string to_sarif(const Report& report, const SourceReader& reader = read_source);
/// Needs Options::hot_spots and Options::timeline to fill every view.
std::string to_html(const Report& report, const SourceReader& reader = read_source);
/// Chrome's trace format, which Perfetto opens. Needs Options::timeline.
std::string to_trace(const Report& report);

}  // namespace warpbox::report
