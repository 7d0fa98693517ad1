#include "course/grading/grader.h"

#include <fmt/core.h>
#include <warpbox/text.h>

#include <mutex>

#include "base/digest.h"
#include "base/files/file_system.h"
#include "base/files/output_file.h"
#include "base/files/temporary_folder.h"
#include "base/shell.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "compile/cache/cache.h"
#include "compile/driver/front_end.h"
#include "course/grading/attempt.h"
#include "course/grading/excerpt.h"

namespace warpbox::course {
namespace {

constexpr std::uint64_t kCompileSeconds = 60, kCompilerOutputMb = 16;

std::vector<std::string> secrets_of(const Lab& lab, const GradeSettings& settings) {
  std::vector<std::string> secrets = settings.secrets;
  secrets.push_back(lab.folder);
  // The cache holds the device code of whatever was run here, solutions included.
  base::append(secrets, compile::cache_folders());
  return secrets;
}

std::vector<PlannedTest> plan_for(const Lab& lab, std::uint64_t only_test) {
  if (only_test > lab.tests.size()) {
    throw UsageError(fmt::format("{} has tests 1 to {}", lab.name, lab.tests.size()));
  }
  std::vector<PlannedTest> plan;
  for (std::uint64_t number = 1; number <= lab.tests.size(); ++number) {
    if (only_test == 0 || number == only_test) plan.push_back({lab.tests[number - 1], number, {}});
  }
  return plan;
}

/// A lab's whole-program solution may be a folder of several files.
Submission solution_of(const Lab& lab) {
  const bool several = lab.whole_program && base::exists(lab.file("solution/."));
  return {"the solution", lab.file(several ? "solution" : "solution.cu"), true};
}

/// The lab's folder is out of a job's reach, so a profile in it travels with the submission.
void copy_profiles(Attempt& attempt) {
  for (PlannedTest& test : attempt.plan) {
    if (!test.gpu.ends_with(".toml")) continue;
    const std::string copy = fmt::format("{}/.gpu{}.toml", attempt.folder, test.number);
    base::write_file(copy, base::read_plain_text(attempt.lab.file(test.gpu)));
    test.gpu = copy;
  }
}

/// A compiler's root can be /usr, and an installed warpbox keeps its solutions in /usr/share.
std::vector<std::string> narrowed(const std::vector<std::string>& reads) {
  std::vector<std::string> paths;
  for (const std::string& path : reads) {
    if (base::exists(path + "/bin/clang")) {
      base::append(paths, {path + "/bin", path + "/lib", path + "/lib64", path + "/include"});
    } else {
      paths.push_back(path);
    }
  }
  return paths;
}

/// Feedback quotes the submission, which may hold escape sequences or be in any encoding.
std::string safe_to_show(const std::string& feedback) {
  std::string safe;
  for (const std::string_view line : base::split(feedback, '\n')) {
    safe += base::printable(line) + "\n";
  }
  return safe;
}

/// Everything about the lab, this warpbox and its compiler that marks depend on.
std::string describe(const Lab& lab, const std::string& plug_in) {
  std::string text = lab.handle + base::read_file(lab.file("lab.toml")).value_or("");
  for (const TestSpec& test : lab.tests) {
    text += test.input + test.expected + base::read_file(lab.file(test.gpu)).value_or("");
  }
  const std::string lib = install_prefix() + "/lib";
  for (const std::string& file :
       {plug_in, lib + "/libwarpbox.so", lib + "/libwarpbox_runtime.so",
        lib + "/warpbox/warpbox-lab-runner", install_prefix() + "/bin/warpbox",
        compile::Build().toolchain.clang}) {
    text += file + base::file_signature(file);
  }
  return text;
}

}  // namespace

Job Attempt::job(const std::string& activity, std::vector<std::string> command) const {
  return {.activity = activity,
          .command = std::move(command),
          .submission = folder,
          .max_seconds = lab.max_seconds,
          .max_memory_mb = lab.max_memory_mb,
          .max_output_mb = 16};
}

CompileOptions Attempt::confined_compiler(bool may_write) const {
  CompileOptions options;
  // One tool at a time: the host and device passes together could use twice the memory limit.
  options.run_tool = [this, may_write,
                      turn = std::make_shared<std::mutex>()](const ToolCall& call) {
    const std::lock_guard guard(*turn);
    Job compiler = job("compiling", call.command);
    compiler.input = call.input;
    compiler.environment = call.environment;
    compiler.reads = narrowed(call.reads);
    compiler.scratch = may_write ? folder : "";
    compiler.tool = true;
    compiler.max_seconds = kCompileSeconds;
    compiler.max_output_mb = kCompilerOutputMb;
    JobResult outcome = sandbox.run(compiler);
    if (outcome.limit) throw Rejection(*outcome.limit);
    return ToolResult(std::move(outcome));
  };
  return options;
}

Rejection compile_error(const std::string& messages) {
  return Rejection({"compile-error", first_lines(messages, 30)});
}

Grader::Grader(Lab lab, GradeSettings settings)
    : lab_(std::move(lab)),
      settings_(std::move(settings)),
      sandbox_(settings_.confinement, secrets_of(lab_, settings_)),
      plan_(plan_for(lab_, settings_.only_test)),
      plug_in_(lab_.whole_program ? "" : plug_in_for(lab_)) {
  const Result solution = grade(solution_of(lab_));
  std::string facts = fmt::format("{} {} {} {}", settings_.seed, settings_.only_test,
                                  sandbox_.means(), describe(lab_, plug_in_));
  for (std::size_t i = 0; i < plan_.size(); ++i) {
    const TestResult& test = solution.tests[i];
    if (!test.passed()) {
      throw UsageError(fmt::format(
          "nothing was graded, because the solution of {} fails \"{}\" [{}]\n{}", lab_.name,
          test.name, base::join(test.reasons, ", "), base::indent(test.feedback, "  ")));
    }
    plan_[i].solution_cycles = test.cycles;
    for (const std::uint64_t cycles : test.cycles) facts += fmt::format(" {}", cycles);
  }
  fingerprint_ = base::digest({facts});
}

std::vector<TestResult> Grader::run_tests(const Snapshot& snapshot) const {
  const base::TemporaryFolder copy;
  snapshot.write_to(copy.path());
  Attempt attempt{lab_, settings_, sandbox_, snapshot, copy.path(), plan_};
  copy_profiles(attempt);
  // The student knows the files by their own paths, not by those of the copy.
  const auto translate = [&](const std::string& text) {
    return base::replace_all(text, copy.path() + "/", snapshot.folder);
  };
  try {
    auto tests = lab_.whole_program ? test_program(attempt) : test_kernels(attempt, plug_in_);
    for (TestResult& test : tests) {
      test.feedback = translate(test.feedback);
      test.html = base::replace_all(test.html, copy.path() + "/", "");
    }
    return tests;
  } catch (const Rejection& rejection) {
    throw Rejection({rejection.reason, translate(rejection.what())});
  }
}

std::string Grader::replay_command(const Submission& submission, const PlannedTest& test) const {
  const bool is_folder = base::exists(submission.path + "/.");
  const std::string path = (submission.path.starts_with('-') ? "./" : "") + submission.path;
  return fmt::format("warpbox grade {} {}{} --seed {} --test {}", base::shell_word(lab_.handle),
                     base::shell_word(path), is_folder ? " --single" : "", settings_.seed,
                     test.number);
}

Result Grader::grade(const Submission& submission) const {
  Result result{submission.name, {}};
  try {
    result.tests = run_tests(take_snapshot(submission, lab_));
    for (std::size_t i = 0; i < plan_.size(); ++i) {
      TestResult& test = result.tests[i];
      if (test.passed() || test.failed_for(kNotGraded)) continue;
      const bool hidden = plan_[i].hidden && !fingerprint_.empty();  // Not the solution's own.
      test.feedback = hidden ? "the details of this test are hidden\n"
                             : fmt::format("{}replay:  {}\n", test.feedback,
                                           replay_command(submission, plan_[i]));
      if (hidden) test.html.clear();
    }
  } catch (const Rejection& rejection) {
    for (const PlannedTest& test : plan_) {
      result.tests.push_back(test.blank_result());
      result.tests.back().fail({rejection.reason, rejection.what()});
    }
  }
  for (TestResult& test : result.tests) test.feedback = safe_to_show(test.feedback);
  return result;
}

std::string Grader::fingerprint(const Submission& submission) const {
  std::string facts = fingerprint_ + submission.path;
  try {
    for (const auto& file : take_snapshot(submission, lab_).files) {
      facts += fmt::format("\n{}\n{}\n{}", file.first, file.second.size(), file.second);
    }
  } catch (const Rejection& rejection) {
    facts += rejection.what();
  }
  return base::digest({facts});
}

}  // namespace warpbox::course
