// Messages of the Debug Adapter Protocol, as bytes: "Content-Length: N", an empty line, and N bytes
// of JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace warpbox::cli::dap {

using Json = nlohmann::json;

inline constexpr std::size_t kLongestMessage = 1 << 20;

/// Whatever is known of a request. It is answered even if it has a problem.
struct Request {
  std::int64_t seq = 0;
  std::string command;
  Json arguments = Json::object();
  std::string problem;

  bool operator==(const Request&) const = default;
};

/// Takes bytes in pieces of any size. After nonsense it goes on at the next Content-Length.
class RequestReader {
 public:
  /// The requests that these bytes complete.
  std::vector<Request> feed(std::string_view bytes);

 private:
  /// Returns what is wrong with the header, if this line ends it and something is.
  std::string end_line();

  std::string line_, body_;
  bool in_header_ = false;
  std::optional<std::string> length_;  ///< As the header spells it.
  std::size_t missing_ = 0;            ///< Bytes of the body that have yet to come.
};

/// Bytes that are not UTF-8 become U+FFFD, since JSON cannot hold them.
std::string framed(const Json& message);

}  // namespace warpbox::cli::dap
