// Whether outcomes differ only because float addition is not associative.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "cli/explore/exploration.h"

namespace warpbox::cli {
namespace {

constexpr double kRoundingError = 1e-3;

// Whether the texts are the same, but for the last digits of fractions.
bool differ_by_rounding(const std::string& one, const std::string& other) {
  const char *a = one.c_str(), *b = other.c_str();
  while (*a != '\0' && *b != '\0') {
    if (std::isdigit(static_cast<unsigned char>(*a)) == 0) {
      if (*a++ != *b++) return false;
      continue;
    }
    char *a_end = nullptr, *b_end = nullptr;
    const double x = std::strtod(a, &a_end), y = std::strtod(b, &b_end);
    const bool is_fraction =
        std::count<const char*>(a, a_end, '.') + std::count<const char*>(b, b_end, '.') != 0;
    if (b_end == b || std::abs(x - y) > (is_fraction ? kRoundingError * x : 0)) return false;
    a = a_end;
    b = b_end;
  }
  return *a == *b;
}

}  // namespace

// If the checkers find nothing, and nothing but those additions can see the schedule, they are the
// cause. The run also shows whether the program repeats at all: it may print the time.
FloatOrder judge_float_order(Subject& subject, const Exploration& exploration) {
  const std::vector<Outcome>& outcomes = exploration.outcomes;
  const auto failed = [](const Outcome& outcome) { return outcome.status == kExitFinding; };
  if (outcomes.size() < 2 || std::ranges::any_of(outcomes, failed)) return FloatOrder::NotTheCause;

  const Outcome& first = outcomes.front();
  Settings checked = first.replay;
  checked.options.check = checked.options.strict = true;
  checked.explore_log = subject.log_file(exploration.runs);
  const Outcome again = subject.run(checked);
  const std::vector<report::LaunchLog> log = report::read_log(checked.explore_log);
  if (again.status != first.status || again.output != first.output ||
      std::ranges::none_of(log, &report::LaunchLog::adds_floats)) {
    return FloatOrder::NotTheCause;
  }
  if (std::ranges::none_of(log, &report::LaunchLog::sees_schedule)) return FloatOrder::OnlyCause;
  const auto is_close = [&](const Outcome& other) {
    return differ_by_rounding(first.output, other.output);
  };
  return std::ranges::all_of(outcomes, is_close) ? FloatOrder::LikelyCause
                                                 : FloatOrder::NotTheCause;
}

}  // namespace warpbox::cli
