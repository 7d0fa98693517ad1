#include "debug/expression/refuse.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace warpbox::debug::expr {
namespace {

/// How many letters must be added, dropped, changed or swapped. Case does not count.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> row(b.size() + 1), above = row, two_above = row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view word, const base::Words& names) {
  // One edit in three letters: any name of one letter is an edit away from any other.
  std::size_t too_far = std::min<std::size_t>(word.size() / 3, 3) + 1;
  std::string_view closest;
  for (const std::string& name : names) {
    if (name == word || name.size() + too_far <= word.size()) continue;
    const std::size_t distance = edit_distance(word, name);
    if (distance >= too_far) continue;
    too_far = distance;
    closest = name;
  }
  return closest.empty() ? "" : fmt::format("; did you mean `{}`?", closest);
}

std::string listed(const base::Words& names) {
  constexpr std::size_t kMostListed = 8;
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == kMostListed) return fmt::format("{} and {} more", text, names.size() - i);
    text += fmt::format("{}`{}`", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", names[i]);
  }
  return text;
}

}  // namespace warpbox::debug::expr
