// Puts each entry of an order into words: "thread 0, line 7: reads 0 from v[0]".
#pragma once

#include <map>

#include "plain/serve.h"

namespace warpbox::plain {

class Narrator {
 public:
  explicit Narrator(State& state) : state_(state) {}

  /// Serves the request at this place, as `serve` does, and says what that did.
  std::string serve_and_tell(ThreadIndex index, std::size_t place, unsigned age);

 private:
  std::string access_text(ThreadIndex index, const InFlight& access, const Served& served,
                          unsigned age);

  State& state_;
  /// What each thread last knew each address to hold.
  std::map<std::pair<ThreadIndex, std::uint64_t>, std::uint64_t> known_;
};

}  // namespace warpbox::plain
