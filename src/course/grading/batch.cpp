#include "course/grading/batch.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/files/file_system.h"
#include "base/process.h"
#include "compile/cache/cache.h"
#include "course/grading/messages.h"

namespace warpbox::course {
namespace {

/// Every job may use the lab's whole memory limit at once.
std::size_t default_jobs(const Lab& lab) {
  std::uint64_t memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  const std::string allowed = base::read_file("/sys/fs/cgroup/memory.max").value_or("max");
  if (const std::uint64_t bytes = std::strtoull(allowed.c_str(), nullptr, 10)) memory = bytes;
  return std::clamp<std::uint64_t>(memory / (lab.max_memory_mb << 20), 1, base::core_count());
}

std::vector<TestResult> saved_results(const std::string& fingerprint) {
  const auto entry = compile::find_in_cache(fingerprint);
  return decode_results(entry ? base::read_file(entry->path).value_or("") : "");
}

/// These can be the machine's fault, so they get another chance in the next run.
bool is_final(const Result& result) {
  return !result.failed_for("time-limit") && !result.failed_for("crash") &&
         !result.failed_for("error");
}

class Work {
 public:
  Work(const Grader& grader, const std::vector<Submission>& submissions,
       const BatchSettings& settings)
      : grader_(grader), submissions_(submissions), settings_(settings) {
    batch_.results.resize(submissions.size());
  }

  /// Each worker thread calls this.
  void take_until_done() {
    try {
      for (std::size_t i = next_++; i < submissions_.size(); i = next_++) grade(i);
    } catch (...) {
      next_ = submissions_.size();
      const std::lock_guard guard(lock_);
      failure_ = std::current_exception();
    }
  }

  Batch finish() {
    if (failure_) std::rethrow_exception(failure_);
    return std::move(batch_);
  }

 private:
  void grade(std::size_t index) {
    const Submission& submission = submissions_[index];
    const std::string fingerprint = grader_.fingerprint(submission);
    Result result{submission.name, {}};
    if (!settings_.fresh) result.tests = saved_results(fingerprint);
    const bool resumed = result.tests.size() == grader_.test_count();
    bool unsaved = false;
    if (!resumed) {
      result = grader_.grade(submission);
      std::string lines;
      for (const TestResult& test : result.tests) lines += encode(test);
      if (is_final(result) && grader_.fingerprint(submission) == fingerprint) {
        unsaved = !compile::store_in_cache(fingerprint, lines, "", {});
      }
    }
    const std::lock_guard guard(lock_);
    batch_.results[index] = std::move(result);
    batch_.resumed += resumed ? 1 : 0;
    batch_.unsaved += unsaved ? 1 : 0;
    if (settings_.on_progress) settings_.on_progress(++done_);
  }

  const Grader& grader_;
  const std::vector<Submission>& submissions_;
  const BatchSettings& settings_;
  std::atomic<std::size_t> next_ = 0;

  std::mutex lock_;  // Guards the rest.
  Batch batch_;
  std::size_t done_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Batch grade_all(const Grader& grader, const std::vector<Submission>& submissions,
                const BatchSettings& settings) {
  Work work(grader, submissions, settings);
  const std::size_t jobs = settings.jobs > 0 ? settings.jobs : default_jobs(grader.lab());
  std::vector<std::thread> workers(std::min(jobs, submissions.size()));
  for (std::thread& worker : workers) worker = std::thread([&] { work.take_until_done(); });
  for (std::thread& worker : workers) worker.join();
  return work.finish();
}

}  // namespace warpbox::course
