// Streams: queues of work that the host has asked for and not yet waited for.
//
// Operations run one at a time, so streams decide only what is ordered, when events happen and,
// under the random schedule, what goes first. Each operation carries a vector clock: per stream,
// the last position that is sure to finish before it starts. The checker needs no more than that.
//
// The legacy default stream is number 0. Its operations wait for all blocking streams, and they
// for it. Everything here needs the runtime's lock.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <random>

#include "runtime/core/call.h"
#include "runtime/core/host_functions.h"

namespace warpbox::runtime {

/// Operations on different engines can overlap in modelled time.
enum class Engine { None, Compute, Upload, Download };

struct Work {
  Call call;
  Engine engine = Engine::None;
  /// Does it, and returns the modelled microseconds that it took. May be empty.
  std::function<double(const Ordering&)> run;
  std::function<void()> host_function;  ///< Or: the program's own code, for another host thread.
  bool is_launch = false;
  std::uint64_t staged_bytes = 0;
};

struct StreamSettings {
  unsigned flags = 0;
  int priority = 0;
};

class Streams {
 public:
  Streams(Gpu& gpu, std::mutex& lock);

  cudaStream_t create(StreamSettings settings);
  void destroy(cudaStream_t handle);
  void destroy_all();
  /// Like all that take a handle, throws Failure unless it names a live stream.
  StreamSettings settings(cudaStream_t handle) { return streams_[index_of(handle)].settings; }

  /// Queues the work behind the stream's earlier operations and `also_after`.
  std::shared_ptr<Mark> submit(cudaStream_t handle, Work work, const Marks& also_after = {});
  /// What the stream's next operation would wait for.
  Marks frontier(cudaStream_t handle);
  Marks everything() const;
  /// Whether the queues hold so much that they should be run now.
  bool crowded() const;

  /// Runs all that can run, though the host does not wait for it and may go on to race with it.
  void run_unwatched(bool host_shares_memory);
  /// Runs all that can run, and orders the host after the marks. If a host function holds them up,
  /// blocks, or else returns false.
  bool wait(const Marks& marks, bool block, bool host_shares_memory);
  const Clock& host_clock() const { return host_; }
  bool host_has_waited(const Mark& mark) const;

  /// Called before each operation that touches memory, and whenever the host's clock advances.
  std::function<void()> on_change;
  /// Called for each such operation that another stream's could have overlapped.
  std::function<void()> on_overlap;
  HostFunctions host_functions;

 private:
  struct QueuedWork {
    Work work;
    std::shared_ptr<Mark> mark;
    Marks prerequisites;
    std::uint64_t number = 0;  ///< In the order of the program's calls.
    double issued = 0;
  };
  struct Stream {
    StreamSettings settings;
    bool live = true;
    std::deque<QueuedWork> queue;
    std::shared_ptr<Mark> last;
  };

  std::uint32_t index_of(cudaStream_t handle);
  Stream* next_ready();
  void run_ready(const Clock& awaited, bool host_shares_memory);
  void run(const QueuedWork& queued, bool concurrent);
  void run_on_host_thread(const QueuedWork& queued);
  bool follows_all_started(const Mark& mark) const;
  bool stands_alone(const Mark& mark, const Clock& awaited) const;
  void advance_host(const Clock& clock);

  Gpu& gpu_;
  std::deque<Stream> streams_{1};
  std::map<cudaStream_t, std::uint32_t> handles_;
  std::uintptr_t handles_made_ = 0;
  Clock host_, started_;
  double host_microseconds_ = 0;
  std::array<double, 4> engine_free_at_{};
  std::uint64_t submitted_ = 0, queued_ = 0, staged_bytes_ = 0;
  std::mt19937_64 random_;
};

}  // namespace warpbox::runtime
