// The --html file: the sources in page/ and the run's data, joined into one page.
#include "report/page_data.h"

namespace warpbox::report {
namespace {

struct PageFile {
  std::string_view name, text;
};

constexpr PageFile kPageFiles[] = {
#include "page.inc"
};

std::string files_ending_in(std::string_view ending) {
  std::string text;
  for (const PageFile& file : kPageFiles) {
    if (file.name.ends_with(ending)) text += file.text;
  }
  return text;
}

void fill(std::string& page, std::string_view placeholder, std::string_view text) {
  page.replace(page.find(placeholder), placeholder.size(), text);
}

}  // namespace

std::string to_html(const Report& report, const SourceReader& reader) {
  std::string page = files_ending_in(".html");
  fill(page, "/* styles */", files_ending_in(".css"));
  fill(page, "/* scripts */", files_ending_in(".js"));
  fill(page, "/* data */", page_data(report, reader));  // Last: it may hold any text at all.
  return page;
}

}  // namespace warpbox::report
