// Answers the questions that can be asked at a stop.
#pragma once

#include <deque>

#include "debug/replay/lane_view.h"

namespace warpbox::debug {

class Inspector {
 public:
  /// `coming` has the events that the machine has made, and that have yet to be played.
  Inspector(Follower& follower, machine::Machine& machine,
            const std::deque<std::shared_ptr<Event>>& coming)
      : follower_(follower), machine_(machine), coming_(coming) {}

  /// Shows this thread as it was then, until `forget_past`.
  void show_past(const ThreadRef& thread, const TwinWarp& then);
  void forget_past() { past_.clear(); }

  /// For a block that is not resident, a twin at the start of the kernel, which has its parameters.
  const TwinWarp& twin_of(const ThreadRef& thread);
  ThreadPlace place_of(const ThreadRef& thread);
  Call call_of(const ThreadRef& thread, std::uint32_t frame);
  /// Throws Refusal for a thread that the launch does not have.
  ThreadRef find_thread(const ThreadId& id) const;

  /// For any question but `Focus`. Throws Refusal.
  Reply answer(const Request& request, const ThreadRef& focus);

 private:
  std::string state_of(const TwinWarp& warp, unsigned lane);
  std::optional<std::byte> cached_byte(const machine::WarpId& reader,
                                       const machine::Allocation& allocation, std::uint64_t offset);
  LaneView cached_view(const TwinWarp& warp, unsigned lane, std::uint32_t depth);
  Shown show(const Expression& expression, const TwinWarp& warp, unsigned lane,
             std::uint32_t depth);
  std::vector<Shown> locals(const ThreadRef& thread, Call call);
  std::vector<Lane> lanes(const std::string& text, const ThreadRef& focus, Call call);
  Writer writer_of(const machine::Object& object, std::uint64_t address, std::uint64_t block);
  /// A line that explains the value, if nothing has written some of its bytes.
  std::vector<std::string> remarks_on(const Expression& expression, const ThreadRef& thread,
                                      Call call);
  std::vector<std::string> who(const std::string& text, const ThreadRef& thread, Call call);
  std::vector<ThreadPlace> groups_in(std::uint64_t block);

  Follower& follower_;
  machine::Machine& machine_;
  const std::deque<std::shared_ptr<Event>>& coming_;
  std::deque<std::pair<ThreadRef, TwinWarp>> past_;
  TwinWarp stand_in_;
};

}  // namespace warpbox::debug
