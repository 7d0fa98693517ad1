#include "cli/debug/terminal/completion.h"

#include <set>

#include "cli/debug/terminal/verbs.h"

namespace warpbox::cli {
namespace {

/// `typed` is the start of a choice, and may be more than a word, as in `Queue::pu`.
base::Words choices_after(std::string_view typed, const base::Words& choices) {
  const std::size_t before_word = typed.size() - last_word_of(typed).size();
  std::set<std::string> fitting;
  for (const std::string& choice : choices) {
    if (choice.starts_with(typed)) fitting.insert(choice.substr(before_word));
  }
  return {fitting.begin(), fitting.end()};
}

base::Words place_choices(const SourceIndex& sources) {
  base::Words places = sources.function_names();
  for (const std::string& file : sources.files()) places.push_back(file + ":");
  return places;
}

/// Before the program has stopped, a name could be from anywhere.
base::Words name_choices(std::string_view text, const compile::DebugInfo& info,
                         std::optional<std::uint32_t> statement) {
  base::Words names = debug::completions(text, info, statement);
  for (std::uint32_t i = 0; !statement && i < info.statements.size(); i++) {
    base::append(names, debug::completions(text, info, i));
  }
  return choices_after(last_word_of(text), names);
}

}  // namespace

std::string_view last_word_of(std::string_view line) {
  std::size_t start = line.size();
  while (start > 0 && base::is_word_character(line[start - 1])) start--;
  return line.substr(start);
}

base::Words completions_for(std::string_view line, const Session& session,
                            std::optional<std::uint32_t> statement) {
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
  if (!base::contains(line, " ")) {
    base::Words names = choices_after(line, verb_names());
    if (names.size() == 1) names[0] += ' ';
    return names;
  }
  std::string_view rest = base::after(line, " ");
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ')));
  try {
    switch (verb_named(line.substr(0, line.find_first_of(" /"))).verb) {
      case Verb::Help: return choices_after(rest, verb_names());
      case Verb::Info: return choices_after(rest, kInfoTopics);
      case Verb::Break:
        if (!base::contains(rest, " if "))
          return choices_after(rest, place_choices(session.sources()));
        return name_choices(base::after(rest, " if "), session.info(), std::nullopt);
      case Verb::List: return choices_after(rest, place_choices(session.sources()));
      case Verb::Watch:
      case Verb::Print:
      case Verb::Lanes:
      case Verb::Who:
      case Verb::Display: return name_choices(rest, session.info(), statement);
      default: return {};
    }
  } catch (const debug::Refusal&) {
    return {};
  }
}

}  // namespace warpbox::cli
