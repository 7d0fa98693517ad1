// A message is its length in four bytes, and then CBOR.
#include "debug/protocol.h"

#include <sys/socket.h>

#include <cerrno>
#include <nlohmann/json.hpp>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) {
    if (value) to = *value;
  }
  static void from_json(const json& from, std::optional<T>& value) {
    if (!from.is_null()) value = from.get<T>();
  }
};

namespace warpbox {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThreadId, block, thread, sm)
}  // namespace warpbox

namespace warpbox::debug {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breakpoint, id, statements, condition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, address, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Watched, statement, place, launch, thread, depth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Watchpoint, id, expression, bound, has_warned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, command, text, frame, first, count, thread,
                                   while_running, breakpoints, watchpoints)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ThreadPlace, id, index, statement, lanes, born, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stop, reason, id, kernel, launch, grid, block, focus, others,
                                   notes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shown, name, expression, value, type, members, is_array, in_l2)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lane, id, active, value, why)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, refusal, stop, frames, threads, values, lanes, lines)

namespace {

/// `transfer` is `send` or `recv`, either of which a signal can cut short.
template <class Transfer>
bool transfer_all(Transfer transfer, int socket, void* data, std::size_t size, int flags) {
  for (auto* at = static_cast<char*>(data); size != 0;) {
    const ssize_t done = transfer(socket, at, size, flags);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    at += done;
    size -= done;
  }
  return true;
}

bool send_message(int socket, const nlohmann::json& message) {
  std::uint32_t size = 0;
  std::vector<std::uint8_t> bytes(sizeof size);
  nlohmann::json::to_cbor(message, bytes);
  size = bytes.size() - sizeof size;
  std::memcpy(bytes.data(), &size, sizeof size);
  return transfer_all(::send, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

template <class Message>
std::optional<Message> receive_message(int socket) {
  std::uint32_t size = 0;
  if (!transfer_all(::recv, socket, &size, sizeof size, 0)) return std::nullopt;
  std::vector<std::uint8_t> bytes(size);
  if (!transfer_all(::recv, socket, bytes.data(), size, 0)) return std::nullopt;
  return nlohmann::json::from_cbor(bytes).get<Message>();
}

}  // namespace

bool send(int socket, const Request& request) { return send_message(socket, request); }
bool send(int socket, const Reply& reply) { return send_message(socket, reply); }
std::optional<Request> receive_request(int socket) { return receive_message<Request>(socket); }
std::optional<Reply> receive_reply(int socket) { return receive_message<Reply>(socket); }

}  // namespace warpbox::debug
