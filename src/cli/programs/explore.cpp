// `warpbox explore`: one program under many schedules, to show the outputs that a race allows.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <nlohmann/json.hpp>

#include "base/files/descriptor.h"
#include "base/files/file_system.h"
#include "base/files/output_file.h"
#include "base/numbers.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/programs/program_arguments.h"
#include "gpu/settings.h"

namespace warpbox::cli {
namespace {

namespace po = boost::program_options;

constexpr std::string_view kExploreHelp =
    R"(Usage: warpbox explore FILE.cu... [--seeds N] [OPTIONS] [-- ARGUMENTS]

Runs the program under N random schedules, and lists each distinct output with
how often it came up and the command that replays it. A program with no race
usually has one. Input that is piped in goes to every run.
)";

constexpr std::uint64_t kDefaultSeeds = 100, kMostSeeds = 1'000'000;
constexpr std::uint64_t kMostBytesPerRun = 64 << 20, kMostBytesKept = 512 << 20;
constexpr std::size_t kLinesShown = 12, kOutcomesShown = 20, kColumnsShown = 200;

struct DistinctResult {
  std::string output;
  int status = 0;
  std::uint64_t count = 0, seed = 0;  ///< The lowest seed that gives it.
  std::string errors;                 ///< Of that run.
};

po::options_description explore_options() {
  po::options_description all, own("Exploring"), machine("The GPU"), checks("Checks");
  own.add_options()("seeds", po::value<std::string>()->value_name("N"),
                    "how many seeds to try, from --seed on (default 100)")(
      "json", po::value<Arguments>()->value_name("FILE"), "write the outcomes as JSON");
  describe_machine_options(machine);
  describe_check_options(checks);
  all.add(own).add(machine).add(checks);
  return all;
}

/// Gives every run the same standard input. The input is read only once a program may want it, so
/// that an open pipe which nobody writes to holds nothing up.
std::string piped_input(const std::string& executable) {
  if (isatty(STDIN_FILENO)) return "";
  const std::string program = base::read_file(executable).value_or("");
  const auto readers = base::split(
      "stdin _ZSt3cin _ZSt4wcin scanf __isoc99_scanf __isoc23_scanf getchar gets read", ' ');
  const bool reads = std::any_of(readers.begin(), readers.end(), [&](std::string_view name) {
    return base::contains(program, fmt::format("{1}{0}{1}", name, '\0'));
  });
  std::string input;
  if (reads) base::read_to_end(STDIN_FILENO, input, kMostBytesPerRun);
  if (input.size() > kMostBytesPerRun) throw UsageError("the input is over the limit of 64 MiB");
  return input;
}

class Explorer {
 public:
  Explorer(const ProgramArguments& program, const Settings& settings, std::uint64_t seeds)
      : program_(program),
        settings_(settings),
        seeds_(seeds),
        executable_(build_executable(program, settings.options.tsan)),
        input_(piped_input(executable_)) {}

  /// The most frequent outcome first.
  std::vector<DistinctResult> explore() {
    const unsigned jobs = settings_.options.jobs;
    std::vector<std::future<void>> workers(jobs != 0 ? jobs : base::core_count());
    for (auto& worker : workers) worker = std::async(std::launch::async, [this] { work(); });
    for (auto& worker : workers) worker.get();
    if (shows_progress_) std::fputs("\r\033[K", stderr);

    std::vector<DistinctResult> outcomes;
    for (auto& [result, outcome] : seen_) {
      outcomes.push_back(std::move(outcome));
      std::tie(outcomes.back().output, outcomes.back().status) = result;
    }
    std::sort(outcomes.begin(), outcomes.end(),
              [](const DistinctResult& a, const DistinctResult& b) {
                return std::tie(b.count, a.seed) < std::tie(a.count, b.seed);
              });
    return outcomes;
  }

 private:
  void work() {
    for (std::uint64_t index = next_++; index < seeds_; index = next_++) {
      Settings run{settings_.options};
      run.options.seed += index;
      run.options.jobs = 1;  // The runs are what goes in parallel.
      ToolCall call{.command = {executable_},
                    .input = input_,
                    .environment = {fmt::format("{}={}", kSettingsVariable, to_string(run))},
                    .name = program_name(program_)};
      base::append(call.command, program_.for_program);
      call.max_output_bytes = kMostBytesPerRun;
      record(run.options.seed, run_tool(call));
    }
  }

  void record(std::uint64_t seed, ToolResult result) {
    const std::lock_guard lock(mutex_);
    const std::size_t bytes = result.output.size();
    DistinctResult& outcome = seen_[{std::move(result.output), result.status}];
    if (outcome.count == 0) bytes_kept_ += bytes;
    if (outcome.count++ == 0 || seed < outcome.seed) {
      outcome.seed = seed;
      outcome.errors = result.errors.substr(0, kLinesShown * kColumnsShown);
    }
    if (result.too_much_output || bytes_kept_ > kMostBytesKept) {
      next_ = seeds_;
      throw UsageError(
          "the program prints too much to compare: the limits are 64 MiB for one run "
          "and 512 MiB for all distinct outputs");
    }
    if (shows_progress_) fmt::print(stderr, "\r{} of {} schedules", ++done_, seeds_);
  }

  const ProgramArguments& program_;
  const Settings& settings_;
  const std::uint64_t seeds_;
  const std::string executable_, input_;
  const bool shows_progress_ = isatty(STDERR_FILENO) != 0;
  std::atomic<std::uint64_t> next_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::map<std::pair<std::string, int>, DistinctResult> seen_;
  std::uint64_t done_ = 0, bytes_kept_ = 0;
};

std::string replay_command(const ProgramArguments& program, Options options, std::uint64_t seed) {
  std::string command = "warpbox run";
  for (const Arguments* words :
       {&program.files, &program.compiler_flags, &program.host_flags, &program.linker_flags}) {
    for (const std::string& word : *words) command += " " + base::shell_word(word);
  }
  if (program.relocatable) command += " -rdc";
  options.seed = Options().seed;
  options.jobs = 0;
  const std::string others = to_string(Settings{options});
  command += fmt::format("{}{} --seed {}", others.empty() ? "" : " ", others, seed);
  if (!program.for_program.empty()) command += " --";
  for (const std::string& word : program.for_program) command += " " + base::shell_word(word);
  return command;
}

/// A long text is shown from line `first` on.
void print_excerpt(std::string_view text, std::size_t first) {
  const auto lines = base::split(text, '\n');
  first = std::min(first, lines.size() - std::min(lines.size(), kLinesShown));
  const std::size_t end = std::min(lines.size(), first + kLinesShown);
  if (first > 0) fmt::print("  | ... {} lines that all outcomes share\n", first);
  for (std::size_t i = first; i < end; i++) {
    fmt::print("  | {}{}\n", base::printable(lines[i].substr(0, kColumnsShown)),
               lines[i].size() > kColumnsShown ? "..." : "");
  }
  if (end < lines.size()) fmt::print("  | ... {} more lines\n", lines.size() - end);
}

std::size_t lines_in_common(const std::vector<DistinctResult>& outcomes) {
  if (outcomes.size() < 2) return 0;
  const std::string& first = outcomes.front().output;
  auto end = first.end();
  for (const DistinctResult& other : outcomes) {
    end = std::mismatch(first.begin(), end, other.output.begin(), other.output.end()).first;
  }
  return std::count(first.begin(), end, '\n');
}

void print_outcomes(const std::vector<DistinctResult>& outcomes, const ProgramArguments& program,
                    const Options& options, std::uint64_t seeds) {
  fmt::print("{} {} gave {} {}\n", seeds, base::noun_for(seeds, "schedule"), outcomes.size(),
             base::noun_for(outcomes.size(), "outcome"));
  const std::size_t shared = lines_in_common(outcomes);
  for (std::size_t i = 0; i < std::min(outcomes.size(), kOutcomesShown); i++) {
    const DistinctResult& outcome = outcomes[i];
    fmt::print("\n{} of {}, exit status {}{}\n", outcome.count, seeds, outcome.status,
               outcome.output.empty() ? ", no output" : "");
    print_excerpt(outcome.output, shared);
    if (outcome.status != 0 && !outcome.errors.empty()) {
      fmt::print("  on standard error: {}\n",
                 base::printable(base::before(base::trim(outcome.errors), "\n")));
    }
    fmt::print("  replay: {}\n", replay_command(program, options, outcome.seed));
  }
  if (outcomes.size() > kOutcomesShown) {
    fmt::print("\nand {} more; --json lists them all\n", outcomes.size() - kOutcomesShown);
  }
}

void write_json(const Settings& settings, const std::vector<DistinctResult>& outcomes) {
  if (settings.json.empty()) return;
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const DistinctResult& outcome : outcomes) {
    list.push_back({{"stdout", outcome.output},
                    {"exit", outcome.status},
                    {"count", outcome.count},
                    {"seed", outcome.seed},
                    {"schedule", to_string(settings.options.schedule)}});
  }
  const Json whole = {{"version", 1}, {"outcomes", list}};
  base::write_file(settings.json, whole.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace

int explore_command(const Arguments& arguments) {
  const po::options_description options = explore_options();
  const auto program = parse_program_arguments(arguments, kExploreHelp, options);
  if (!program) return 0;
  const po::variables_map& values = program->values;
  Settings settings = read_settings(values);
  if (values.count("schedule") == 0) settings.options.schedule = Schedule::Random;
  const std::uint64_t seeds =
      values.count("seeds") == 0
          ? kDefaultSeeds
          : parse_number("seeds", values["seeds"].as<std::string>(), 1, kMostSeeds);
  load_profile(settings.options.gpu);

  std::vector<DistinctResult> outcomes;
  try {
    outcomes = Explorer(*program, settings, seeds).explore();
  } catch (const Error&) {
    write_json(settings, {});
    throw;
  }
  print_outcomes(outcomes, *program, settings.options, seeds);
  write_json(settings, outcomes);
  // The program's own statuses are outcomes. Ours mean the same here as for one run.
  for (const int status : {kExitCompile, kExitFinding}) {
    const auto has_status = [&](const DistinctResult& outcome) { return outcome.status == status; };
    if (std::any_of(outcomes.begin(), outcomes.end(), has_status)) return status;
  }
  return 0;
}

}  // namespace warpbox::cli
