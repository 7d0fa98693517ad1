#include "runtime/core/streams.h"

#include <algorithm>

#include "runtime/core/host_source.h"

extern "C" __attribute__((weak)) int warpboxPerThreadDefaultStream;

namespace warpbox::runtime {
namespace {

constexpr std::uint64_t kMaxQueued = 1024, kMaxStagedBytes = 256 << 20;
constexpr std::size_t kStreamsKeptApart = 256;

void merge(Clock& into, const Clock& from) {
  into.resize(std::max(into.size(), from.size()));
  for (std::size_t i = 0; i < from.size(); ++i) into[i] = std::max(into[i], from[i]);
}

bool all_done(const Marks& marks) {
  return std::all_of(marks.begin(), marks.end(), [](const auto& mark) { return mark->done; });
}

}  // namespace

Streams::Streams(Gpu& gpu, std::mutex& lock)
    : host_functions(lock), gpu_(gpu), random_(gpu.options().seed) {}

// Reusing the numbers of destroyed streams keeps clocks short. It orders the new stream after the
// old one, which says nothing new once the host has waited for that.
cudaStream_t Streams::create(StreamSettings settings) {
  const auto free = std::find_if(streams_.begin(), streams_.end(), [this](const Stream& stream) {
    return !stream.live &&
           (!stream.last || host_has_waited(*stream.last) || streams_.size() >= kStreamsKeptApart);
  });
  const auto index = static_cast<std::uint32_t>(free - streams_.begin());
  if (index == streams_.size()) streams_.emplace_back();
  streams_[index].settings = settings;
  streams_[index].live = true;
  auto* handle = static_cast<cudaStream_t>(pointer_to(0x5000 + 16 * ++handles_made_));
  handles_[handle] = index;
  return handle;
}

void Streams::destroy(cudaStream_t handle) {
  require(handles_.contains(handle), "is given a stream that was never created, or is destroyed",
          cudaErrorInvalidResourceHandle);
  streams_[handles_[handle]].live = false;
  handles_.erase(handle);
}

void Streams::destroy_all() {
  while (!handles_.empty()) destroy(handles_.begin()->first);
}

std::uint32_t Streams::index_of(cudaStream_t handle) {
  if (handle == nullptr && &warpboxPerThreadDefaultStream != nullptr) handle = cudaStreamPerThread;
  if (handle == nullptr || handle == cudaStreamLegacy) return 0;
  if (handle == cudaStreamPerThread) {
    thread_local cudaStream_t own = nullptr;
    if (!handles_.contains(own)) own = create({});
    handle = own;
  }
  const auto found = handles_.find(handle);
  if (found != handles_.end()) return found->second;
  throw Failure{cudaErrorInvalidResourceHandle,
                "is given a stream that was never created, or is destroyed",
                "make streams with `cudaStreamCreate`", Blame::Mistake};
}

Marks Streams::frontier(cudaStream_t handle) {
  const std::uint32_t index = index_of(handle);
  const auto blocks = [this](std::size_t i) {
    return (streams_[i].settings.flags & cudaStreamNonBlocking) == 0;
  };
  Marks marks;
  for (std::size_t other = 0; other < streams_.size(); ++other) {
    const bool waits =
        other == index || (index == 0 && blocks(other)) || (other == 0 && blocks(index));
    if (waits && streams_[other].last) marks.push_back(streams_[other].last);
  }
  return marks;
}

Marks Streams::everything() const {
  Marks marks;
  for (const Stream& stream : streams_) {
    if (stream.last) marks.push_back(stream.last);
  }
  return marks;
}

std::shared_ptr<Mark> Streams::submit(cudaStream_t handle, Work work, const Marks& also_after) {
  Marks prerequisites = frontier(handle);
  prerequisites.insert(prerequisites.end(), also_after.begin(), also_after.end());
  auto mark = std::make_shared<Mark>(Mark{index_of(handle), host_});
  for (const auto& prerequisite : prerequisites) merge(mark->clock, prerequisite->clock);
  mark->clock.resize(streams_.size());
  ++mark->clock[mark->stream];

  ++queued_;
  staged_bytes_ += work.staged_bytes;
  Stream& stream = streams_[mark->stream];
  stream.queue.push_back(
      {std::move(work), mark, std::move(prerequisites), ++submitted_, host_microseconds_});
  return stream.last = mark;
}

bool Streams::crowded() const { return queued_ >= kMaxQueued || staged_bytes_ >= kMaxStagedBytes; }

bool Streams::host_has_waited(const Mark& mark) const {
  return covers(host_, mark.stream, mark.position());
}

Streams::Stream* Streams::next_ready() {
  std::vector<Stream*> ready;
  for (Stream& stream : streams_) {
    if (!stream.queue.empty() && all_done(stream.queue.front().prerequisites)) {
      ready.push_back(&stream);
    }
  }
  if (ready.empty()) return nullptr;
  if (gpu_.options().schedule == Schedule::Random) return ready[random_() % ready.size()];
  return *std::min_element(ready.begin(), ready.end(), [](const Stream* a, const Stream* b) {
    return a->queue.front().number < b->queue.front().number;
  });
}

bool Streams::follows_all_started(const Mark& mark) const {
  for (std::size_t stream = 0; stream < started_.size(); ++stream) {
    if (!covers(mark.clock, stream, started_[stream])) return false;
  }
  return true;
}

/// Whether nothing can overlap the work, which spares the checker from remembering it: all
/// that has started comes before it, and the host and all that is queued come after it.
bool Streams::stands_alone(const Mark& mark, const Clock& awaited) const {
  return follows_all_started(mark) && covers(awaited, mark.stream, mark.position()) &&
         std::all_of(streams_.begin(), streams_.end(), [&mark](const Stream& stream) {
           return stream.queue.empty() ||
                  covers(stream.queue.front().mark->clock, mark.stream, mark.position());
         });
}

void Streams::run_ready(const Clock& awaited, bool host_shares_memory) {
  while (Stream* stream = next_ready()) {
    QueuedWork queued = std::move(stream->queue.front());
    stream->queue.pop_front();
    --queued_;
    staged_bytes_ -= queued.work.staged_bytes;
    const bool has_company = host_shares_memory || streams_.size() > 1;
    const bool concurrent = has_company && !stands_alone(*queued.mark, awaited);
    run(queued, concurrent);
  }
}

void Streams::run(const QueuedWork& queued, bool concurrent) {
  Mark& mark = *queued.mark;
  const Work& work = queued.work;
  mark.microseconds = queued.issued;
  for (const auto& prerequisite : queued.prerequisites) {
    mark.microseconds = std::max(mark.microseconds, prerequisite->microseconds);
  }
  if (work.host_function) return run_on_host_thread(queued);

  if (work.run) {
    Ordering ordering{concurrent, mark.stream, mark.position(), mark.clock};
    --ordering.after[mark.stream];
    if (!work.is_launch) ordering.call = work.call.name;
    if (concurrent || work.is_launch) ordering.location = location_of(work.call);
    if (work.engine != Engine::None) {
      if (concurrent && !follows_all_started(mark)) on_overlap();
      started_.resize(streams_.size());
      started_[mark.stream] = mark.position();
      on_change();
    }
    double& engine = engine_free_at_[static_cast<std::size_t>(work.engine)];
    mark.microseconds = std::max(mark.microseconds, engine) + work.run(ordering);
    if (work.engine != Engine::None) engine = mark.microseconds;
  }
  mark.done = true;
}

void Streams::run_on_host_thread(const QueuedWork& queued) {
  // The function may signal the rest of the program, which then rightly takes the work for done.
  Clock before = queued.mark->clock;
  --before[queued.mark->stream];
  advance_host(before);
  host_functions.run(queued.work.host_function, queued.mark, queued.work.call.return_address);
}

void Streams::advance_host(const Clock& clock) {
  const Clock before = host_;
  merge(host_, clock);
  if (host_ == before) return;
  gpu_.host_waited(host_);
  on_change();
}

void Streams::run_unwatched(bool host_shares_memory) { run_ready({}, host_shares_memory); }

bool Streams::wait(const Marks& marks, bool block, bool host_shares_memory) {
  Clock awaited;
  for (const auto& mark : marks) merge(awaited, mark->clock);
  for (run_ready(awaited, host_shares_memory); !all_done(marks);
       run_ready(awaited, host_shares_memory)) {
    if (!host_functions.finish_some(awaited, block) && !block) return false;
  }
  for (const auto& mark : marks) {
    host_microseconds_ = std::max(host_microseconds_, mark->microseconds);
  }
  advance_host(awaited);
  return true;
}

}  // namespace warpbox::runtime
