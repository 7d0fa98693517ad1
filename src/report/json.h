// Pieces of JSON for the writers that assemble large files themselves.
#pragma once

#include <warpbox/report.h>

#include <string_view>

namespace warpbox::report {

/// A quoted JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);
/// These are the objects of --json, on one line.
std::string finding_json(const Finding& finding);
std::string note_json(const Note& note);
std::string line_json(const LineCost& cost);
std::string launch_json(const LaunchStats& launch, const Profile& profile);

}  // namespace warpbox::report
