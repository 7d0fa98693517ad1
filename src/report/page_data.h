// What the --html page draws. page/data.js describes the format.
#pragma once

#include "report/report.h"

namespace warpbox::report {

/// JSON that is safe inside a <script> element, and short enough to keep the page under 5 MB.
std::string page_data(const Report& report, const SourceReader& reader);

}  // namespace warpbox::report
