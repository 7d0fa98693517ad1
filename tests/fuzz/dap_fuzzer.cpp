// Any bytes from an editor give the same requests however they are cut up, and each request can be
// sent on and read back.
#include <algorithm>

#include "cli/debug/dap/framing.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpbox::cli::dap;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::vector<Request> whole = RequestReader().feed(bytes);

  RequestReader reader;
  std::vector<Request> in_pieces;
  const std::size_t piece = size % 7 + 1;
  for (std::size_t at = 0; at < size; at += piece) {
    std::ranges::move(reader.feed(bytes.substr(at, piece)), std::back_inserter(in_pieces));
  }
  if (in_pieces != whole) __builtin_trap();

  for (const Request& request : whole) {
    // A problem quotes what was sent, which need not be UTF-8.
    const bool is_sound = request.problem.empty();
    const std::vector<Request> again =
        RequestReader().feed(framed({{"seq", request.seq},
                                     {"type", "request"},
                                     {"command", is_sound ? request.command : request.problem},
                                     {"arguments", request.arguments}}));
    if (again.size() != 1 || !again[0].problem.empty()) __builtin_trap();
    if (is_sound && again[0] != request) __builtin_trap();
  }
  return 0;
}
