#include "compile/repairs.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "compile/source.h"

namespace warpbox::compile {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\n";

struct File {
  std::string text;
  std::string code;  ///< The same without comments and literals, for searching.
  std::set<std::tuple<std::size_t, std::size_t, std::string>> edits;  ///< Where, how long, what.
};

/// The character that a message points at.
struct Spot {
  File* file;
  std::size_t at;

  std::string_view code() const { return file->code; }
  void replace(std::size_t from, std::size_t length, std::string text) const {
    file->edits.emplace(from, length, std::move(text));
  }
  std::size_t statement_start() const { return code().substr(0, at).find_last_of(";{}") + 1; }
  std::string_view statement_so_far() const {
    return code().substr(0, at).substr(statement_start());
  }
  /// Replaces a word that the statement has before this spot, if it is there.
  bool replace_word(std::string_view word, std::string_view text) const {
    const auto found = statement_so_far().rfind(word);
    if (found == kNowhere) return false;
    const std::size_t from = statement_start() + found;
    if (is_word_character(code()[from + word.size()])) return false;
    replace(from, word.size(), fmt::format("{:{}}", text, word.size()));
    return true;
  }
};

std::size_t skip_blanks(std::string_view code, std::size_t at) {
  return std::min(code.find_first_not_of(kBlanks, at), code.size());
}

std::string_view word_at(std::string_view code, std::size_t at) {
  std::size_t end = at;
  while (end < code.size() && is_word_character(code[end])) end++;
  return code.substr(at, end - at);
}

/// Where the word begins that ends at `end`, or at the blanks before it.
std::size_t word_before(std::string_view code, std::size_t end) {
  end = code.substr(0, end).find_last_not_of(kBlanks) + 1;
  while (end > 0 && is_word_character(code[end - 1])) end--;
  return end;
}

/// Past `name[4][4]` and the blanks that follow.
std::size_t skip_declarator(std::string_view code, std::size_t at) {
  at += word_at(code, at).size();
  for (int depth = 0; at < code.size(); at++) {
    if (depth == 0 && code[at] != '[' && kBlanks.find(code[at]) == kNowhere) break;
    depth += (code[at] == '[') - (code[at] == ']');
  }
  return at;
}

/// Puts qualifiers before a function's name, which may be as long as `Outer<T>::Inner::name`.
void qualify(Spot name, std::string_view qualifiers) {
  const std::string_view code = name.code();
  std::size_t at = name.at;
  while (trim(code.substr(0, at)).ends_with("::")) {
    at = code.rfind("::", at - 1);
    for (int depth = 0; at > 0 && (depth > 0 || code[at - 1] == '>'); at--) {
      depth += (code[at - 1] == '>') - (code[at - 1] == '<');
    }
    at = word_before(code, at);
  }
  name.replace(at, 0, fmt::format(" {} ", qualifiers));
}

/// nvcc joins the qualifiers of all of a function's declarations. To Clang they make overloads.
void join_qualifiers(std::string_view headline, Spot later, Spot earlier) {
  constexpr std::string_view kBoth = "__host__ __device__";
  if (contains(headline, "__global__")) return;
  if (contains(headline, "' cannot overload ")) {
    qualify(headline.starts_with(kBoth) ? earlier : later, kBoth);
  } else if (!contains(later.statement_so_far(), "__device__")) {
    qualify(later, "__device__");
  } else if (!contains(earlier.statement_so_far(), "__device__")) {
    qualify(later, kBoth);
    qualify(earlier, kBoth);
  }
}

/// The same slip in a destructor shows only where a kernel needs it.
void qualify_destructor(std::string_view name, Spot declared) {
  const std::string_view code = declared.code();
  std::optional<Spot> definition;
  for (auto at = code.find(name); at != kNowhere; at = code.find(name, at + 1)) {
    const Spot spot{declared.file, at};
    if (at == 0 || word_at(code, at + 1) != name.substr(1)) continue;
    const bool qualified = contains(spot.statement_so_far(), "__device__");
    const bool outside_class = trim(spot.statement_so_far()).ends_with("::");
    if (qualified == outside_class) return;
    if (outside_class) definition = spot;
  }
  if (definition) qualify(*definition, "__host__ __device__");
}

/// nvcc runs no constructor for a __shared__ variable, so the name is given to bare bytes.
void skip_constructor(Spot name) {
  const std::string_view code = name.code();
  std::vector<std::size_t> names;
  std::size_t end = name.at - 1;
  do {
    names.push_back(skip_blanks(code, end + 1));
    end = skip_declarator(code, names.back());
  } while (code.substr(end).starts_with(','));
  if (!code.substr(end).starts_with(';') || !name.replace_word("__shared__", "typedef")) return;
  name.replace_word("static", "");
  name.replace_word("__device__", "");
  for (const std::size_t at : names) {
    name.replace(at, 0, "__type_of_");
    name.replace(end + 1, 0,
                 fmt::format(" {1}& {0} = *({{ __shared__ __align__(__alignof__({1})) "
                             "typename __warpbox::Bare<{1}>::Type {0}; ({1}*)&{0}; }});",
                             word_at(code, at), fmt::format("__type_of_{}", word_at(code, at))));
  }
}

/// `int counts[n] = {0};` on the host, which GCC takes.
void clear_array_afterwards(Spot size) {
  const std::string_view code = size.code();
  const std::size_t bracket = size.statement_start() + size.statement_so_far().find('[');
  const std::size_t name = word_before(code, bracket), from = skip_declarator(code, name);
  const std::string_view initialiser = before(code.substr(from), ";");
  const bool numbers = is_one_of(word_at(code, word_before(code, name)),
                                 "bool char short int long unsigned uint size_t float double");
  const bool zeros = initialiser.find_first_not_of("={0.f} ") == kNowhere ||
                     trim(between(initialiser, "{", "}")) == "false";
  // A character literal is blank in `code`.
  if (!numbers || !zeros || size.file->text.substr(from, initialiser.size()) != initialiser ||
      initialiser.find_first_of(",\n") != kNowhere) {
    return;
  }
  size.replace(from, initialiser.size(),
               fmt::format("; __builtin_memset({0}, 0, sizeof {0})", word_at(code, name)));
}

/// The start of the `#pragma unroll` on this line.
std::optional<std::size_t> unroll_pragma(std::string_view code, std::size_t at) {
  const std::size_t start = code.rfind('\n', at) + 1;
  const std::string_view line = trim(before(code.substr(start), "\n"));
  if (!line.starts_with('#') || !trim(after(line, "pragma")).starts_with("unroll")) return {};
  return skip_blanks(code, start);
}

/// nvcc ignores a pragma that has a bad count, or no loop after it.
void drop_pragma(Spot spot, std::size_t on_line_of) {
  const auto start = unroll_pragma(spot.code(), on_line_of);
  if (start) spot.replace(*start, before(spot.code().substr(*start), "\n").size(), "");
}

/// In inline PTX, nvcc takes `%laneid` for `%%laneid`.
void double_percent_sign(Spot spot) {
  const std::string& text = spot.file->text;
  const std::size_t sign = text.rfind('%', spot.at);
  if (sign != kNowhere && spot.at - sign <= 2 && std::isalpha(text[sign + 1] & 0x7f)) {
    spot.replace(sign, 0, "%");
  }
}

/// `kernel<<<{2, 2}, {16, 16}>>>`
void name_launch_shapes(Spot brace) {
  const std::string_view code = brace.code(), so_far = brace.statement_so_far();
  if (code[brace.at] != '{' || !contains(so_far, "<<<") || contains(so_far, ">>>")) return;
  const std::size_t end = std::min(code.find(">>>", brace.at), code.find(';', brace.at));
  for (auto at = brace.at; at < end; at = code.find('{', at + 1)) {
    if (code[code.find_last_not_of(kBlanks, at - 1)] == ',' || at == brace.at) {
      brace.replace(at, 0, "dim3");
    }
  }
}

void repair_error(std::string_view headline, Spot spot) {
  if (headline.starts_with("initialization is not supported for __shared__")) {
    skip_constructor(spot);
  } else if (headline.ends_with("' cannot be 'extern'")) {
    spot.replace_word("extern", "");  // With a size, it is an ordinary __shared__ variable.
  } else if (headline == "variable-sized object may not be initialized") {
    clear_array_afterwards(spot);
  } else if (headline.starts_with("invalid % escape in inline assembly")) {
    double_percent_sign(spot);
  } else if (headline.ends_with("loop to follow '#pragma unroll'")) {
    drop_pragma(spot, spot.code().find_last_not_of(kBlanks, spot.at - 1));
  } else if (unroll_pragma(spot.code(), spot.at)) {
    drop_pragma(spot, spot.at);
  } else if (contains(headline, "type specifier") && word_at(spot.code(), spot.at) == "main") {
    spot.replace(spot.at, 0, "int ");
  } else if (headline == "expected expression") {
    name_launch_shapes(spot);
  }
}

class Files {
 public:
  explicit Files(const TextOf& text_of) : text_of_(text_of) {}

  /// `place` is "file:line:column".
  std::optional<Spot> find(std::string_view place) {
    const auto last = place.rfind(':'), first = place.substr(0, last).rfind(':');
    if (first == kNowhere) return std::nullopt;
    const std::string path(place.substr(0, first));
    if (!files_.contains(path)) {
      const std::string text = text_of_(path).value_or("");
      files_[path] = {text, without_comments_and_literals(text), {}};
    }
    File& file = files_[path];
    std::size_t at = 0;
    for (auto line = leading_number(place.substr(first + 1)); line > 1; line--) {
      at = file.text.find('\n', at);
      if (at++ == kNowhere) return std::nullopt;
    }
    at += leading_number(place.substr(last + 1)) - 1;
    if (at >= file.text.size()) return std::nullopt;
    return Spot{&file, at};
  }

  std::map<std::string, std::string> edited() const {
    std::map<std::string, std::string> texts;
    for (const auto& [path, file] : files_) {
      std::size_t done = 0;
      for (const auto& [at, length, text] : file.edits) {
        if (at < done) continue;
        texts[path] += file.text.substr(done, at - done) + text;
        done = at + length;
      }
      if (!file.edits.empty()) texts[path] += file.text.substr(done);
    }
    return texts;
  }

 private:
  const TextOf& text_of_;
  std::map<std::string, File> files_;
};

}  // namespace

std::map<std::string, std::string> repair(std::string_view errors, const TextOf& text_of) {
  Files files(text_of);
  std::string_view headline;
  std::optional<Spot> error;
  for (std::string_view line : split(errors, '\n')) {
    if (contains(line, ": error: ")) {
      headline = after(line, ": error: ");
      error = files.find(before(line, ": error: "));
      if (error) repair_error(headline, *error);
    } else if (line.ends_with(": note: member declaration nearly matches") ||
               (contains(headline, "' cannot overload __") && contains(line, ": note: previous"))) {
      const std::optional<Spot> earlier = files.find(before(line, ": note: "));
      if (error && earlier) join_qualifiers(headline, *error, *earlier);
    } else if (headline.starts_with("reference to __host__ function '~") &&
               contains(line, ": note: '~")) {
      const std::optional<Spot> declared = files.find(before(line, ": note: "));
      if (declared) qualify_destructor(between(headline, "'", "'"), *declared);
    }
  }
  return files.edited();
}

}  // namespace warpbox::compile
