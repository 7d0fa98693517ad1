#include "machine/warp/services.h"

#include <fmt/core.h>

#include <algorithm>

#include "machine/memory/address_check.h"
#include "machine/names.h"
#include "machine/warp/device_printf.h"

namespace warpbox::machine {
namespace {

constexpr std::size_t kMostAssertionBytes = 1 << 20;
// Even an empty block costs the heap something, or it could hand out any number of them.
constexpr std::uint64_t kSmallestHeapBlock = 16;

/// One thread's call.
struct Caller {
  Sm& sm;
  const Request& request;
  const ptx::Lanes& lanes;
  unsigned lane;

  const ptx::Instruction& instruction() const { return sm.launch->program->code[request.pc]; }
  const SourceLocation& location() const {
    return sm.launch->program->locations[instruction().location];
  }
  Position position() const { return {request.warp->id, lane, request.pc}; }
  std::uint64_t argument(unsigned n) const { return read_lane(lanes, instruction().src[n], lane); }

  std::optional<std::string_view> text_at(std::uint64_t address) const {
    const auto bytes = bytes_at(sm, *request.warp, lane, address);
    if (bytes.empty()) return std::nullopt;
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return text.substr(0, text.find('\0'));
  }
};

std::uint64_t print(Services& services, const Caller& caller) {
  const auto text_at = [&](std::uint64_t address) {
    const auto text = caller.text_at(address);
    if (!text && address != 0) {
      Fault* fault =
          raise(caller.sm, FaultKind::WildPointer, caller.position(), caller.request.cycle);
      if (fault != nullptr) fault->address = address;
    }
    return text;
  };
  const auto format = text_at(caller.argument(0));
  if (!format) return -1;
  const Printed printed = device_printf(
      *format, bytes_at(caller.sm, *caller.request.warp, caller.lane, caller.argument(1)), text_at);
  if (services.output_left_out == 0 &&
      services.output.size() + printed.text.size() <= services.limits.printf_bytes) {
    services.output += printed.text;
  } else {
    services.output_left_out += printed.text.size();
  }
  return printed.arguments;  // Unlike C's printf, CUDA's returns how many arguments it used.
}

std::uint64_t allocate(const Services& services, const Caller& caller) {
  GlobalMemory& memory = *caller.sm.launch->memory;
  const std::uint64_t bytes = caller.argument(0), limit = services.limits.heap_bytes;
  const std::uint64_t used = memory.heap_bytes() + memory.heap_blocks() * kSmallestHeapBlock;
  if (used > limit || bytes > limit - used) return 0;
  const Allocation* block = memory.allocate(bytes, MemoryKind::Heap, {"", caller.location()});
  return block != nullptr ? block->base : 0;
}

void release(const Caller& caller) {
  GlobalMemory& memory = *caller.sm.launch->memory;
  const std::uint64_t address = caller.argument(0);
  if (address == 0) return;
  Allocation* block = memory.find(address);
  if (block != nullptr && block->base == address && block->kind == MemoryKind::Heap) {
    return memory.free(*block, caller.location());
  }
  if (Fault* fault =
          raise(caller.sm, FaultKind::BadFree, caller.position(), caller.request.cycle)) {
    fault->address = address;
    fault->allocation = memory.nearest(address);
  }
}

void fail_assertion(Services& services, const Caller& caller) {
  const auto text = [&](unsigned n) { return caller.text_at(caller.argument(n)).value_or("?"); };
  if (Fault* fault =
          raise(caller.sm, FaultKind::Assertion, caller.position(), caller.request.cycle)) {
    fault->text = text(0);
  }
  if (services.errors.size() > kMostAssertionBytes) return;
  const ThreadId id = thread_id(*caller.sm.launch, caller.request.warp->id, caller.lane);
  services.errors +=
      fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                  text(1), static_cast<std::uint32_t>(caller.argument(2)), text(3), id.block.x,
                  id.block.y, id.block.z, id.thread.x, id.thread.y, id.thread.z, text(0));
}

}  // namespace

void serve_call(Services& services, Sm& sm, const Request& request, const ptx::Lanes& lanes) {
  const ptx::Instruction& instruction = sm.launch->program->code[request.pc];
  const auto service = static_cast<ptx::Service>(instruction.variant);
  // A loop that only prints is as stuck as one that does nothing.
  sm.progressed |= service != ptx::Service::Printf;
  for (const unsigned lane : EachLane{lanes.active}) {
    const Caller caller{sm, request, lanes, lane};
    std::uint64_t result = 0;
    switch (service) {
      case ptx::Service::Printf: result = print(services, caller); break;
      case ptx::Service::Malloc: result = allocate(services, caller); break;
      case ptx::Service::Free: release(caller); break;
      case ptx::Service::Assert: fail_assertion(services, caller); break;
    }
    if (instruction.dst_count != 0) write_lane(lanes, instruction.dst[0], lane, result);
  }
}

}  // namespace warpbox::machine
