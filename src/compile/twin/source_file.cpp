#include "compile/twin/source_file.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "compile/driver/source.h"

namespace warpbox::compile {

/// Reads the text once, token by token.
class SourceFile::Scanner {
 public:
  explicit Scanner(SourceFile& file) : file_(file) {}

  void scan() {
    const std::string_view text = file_.text_;
    for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
      end = skip_comment_or_literal(text, at);
      if (end == at) {
        end += std::max<std::size_t>(file_.word_at(at).size(), 1);
        if (static_cast<unsigned char>(text[at]) > ' ') take(text.substr(at, end - at), at);
      }
      line_ += std::count(text.begin() + at, text.begin() + end, '\n');
    }
  }

 private:
  struct OpenBrace {
    Stretch outside;
    std::size_t stretches = 0, block = 0;
    bool has_statements = false;
  };

  /// What a pair of parentheses is for.
  enum class Parentheses {
    Head,         ///< Of an `if`, a loop or a `switch`.
    LeadingCall,  ///< A statement starts with a name and these.
    Other,
  };

  void take(std::string_view token, std::size_t at) {
    // A macro may bring its own semicolon: nothing else has a word straight after the call.
    const bool is_word = base::is_word_character(token[0]);
    if (std::exchange(after_leading_call_, false) && is_word) end_statement(at - 1);
    if (token != "else" && token != "do") tokens_in_statement_++;
    if (token == "(") open_parenthesis();
    if (token == ")" && !parentheses_.empty()) {
      if (parentheses_.back() == Parentheses::Head) end_statement(at);
      after_leading_call_ = parentheses_.back() == Parentheses::LeadingCall;
      parentheses_.pop_back();
    }
    note_binding(token, at);
    if (token == ";") {
      note_extern_shared();
      end_statement(at);
    }
    if (token == "{") open_brace(at);
    if (token == "}" && !braces_.empty()) close_brace(at);
    tokens_.push_back(token);
    if (token == ";" || token == "{" || token == "}") tokens_.clear();
  }

  void open_parenthesis() {
    const std::string_view previous = tokens_.empty() ? " " : tokens_.back();
    Parentheses kind = Parentheses::Other;
    if (tokens_in_statement_ == 2 && base::is_word_character(previous[0]) && previous != "return") {
      kind = Parentheses::LeadingCall;
    }
    if (base::is_one_of(previous, "if constexpr for while switch")) kind = Parentheses::Head;
    parentheses_.push_back(kind);
  }

  void note_binding(std::string_view token, std::size_t at) {
    if (bindings_start_ != kUnknown && base::is_word_character(token[0])) {
      file_.bindings_[at] = bindings_start_;
    } else if (token != ",") {
      bindings_start_ = token == "[" && after_auto_ ? at : kUnknown;
    }
    after_auto_ = token == "auto" || (after_auto_ && (token == "&" || token == "const"));
  }

  void start_statement(std::size_t at, std::size_t block) {
    tokens_in_statement_ = 0;
    file_.stretches_.push_back({.begin = at, .statement = ++statements_, .block = block});
  }

  void end_statement(std::size_t at) {
    if (!braces_.empty()) braces_.back().has_statements = true;
    start_statement(at + 1, file_.stretches_.back().block);
  }

  void open_brace(std::size_t at) {
    const bool is_namespace = (!tokens_.empty() && tokens_.back() == "extern") ||
                              std::ranges::count(tokens_, "namespace") > 0;
    braces_.push_back({.outside = file_.stretches_.back(),
                       .stretches = file_.stretches_.size(),
                       .block = file_.blocks_.size()});
    file_.blocks_.push_back({.first_line = line_, .is_namespace = is_namespace});
    start_statement(at + 1, braces_.back().block);
  }

  /// The statement around the braces goes on after them, as it must after a lambda's. Braces with
  /// no statement in them hold an initialiser, which is all part of it.
  void close_brace(std::size_t at) {
    OpenBrace brace = braces_.back();
    braces_.pop_back();
    if (!brace.has_statements) return file_.stretches_.resize(brace.stretches);
    if (!braces_.empty()) braces_.back().has_statements = true;
    file_.blocks_[brace.block].end = at;
    file_.blocks_[brace.block].last_line = line_;
    start_statement(at, brace.block);
    brace.outside.begin = at + 1;
    file_.stretches_.push_back(brace.outside);
  }

  /// The tokens from the first `extern` or `__shared__` on, without qualifiers and attributes.
  std::vector<std::string_view> bare_declaration() const {
    std::vector<std::string_view> kept;
    bool started = false;
    int depth = 0;
    for (const std::string_view token : tokens_) {
      started |= token == "extern" || token == "__shared__";
      if (token == "(") depth++;
      const bool qualifies = base::is_one_of(token,
                                             "extern __shared__ __device__ const volatile struct "
                                             "class typename __align__ alignas __attribute__");
      if (started && depth == 0 && !qualifies) kept.push_back(token);
      if (token == ")" && depth > 0) depth--;
    }
    return kept;
  }

  void note_extern_shared() {
    if (std::ranges::count(tokens_, "extern") == 0) return;
    if (std::ranges::count(tokens_, "__shared__") == 0) return;
    const std::vector<std::string_view> tokens = bare_declaration();
    std::string element;
    bool past_type = false;
    for (std::size_t i = 0; i + 2 < tokens.size(); i++) {
      if (tokens[i + 1] == "[" && tokens[i + 2] == "]") {
        past_type = true;
        file_.extern_shared_.push_back(
            {.name = std::string(tokens[i]),
             .element = element,
             .offset = static_cast<std::size_t>(tokens[i].data() - file_.text_.data()),
             .line = line_});
      }
      if (past_type) continue;
      const bool apart = !element.empty() && base::is_word_character(tokens[i][0]) &&
                         (base::is_word_character(element.back()) || element.back() == ',');
      element.append(apart ? " " : "").append(tokens[i]);
    }
  }

  SourceFile& file_;
  std::vector<std::string_view> tokens_;  ///< Since the last semicolon or brace.
  std::size_t tokens_in_statement_ = 0;
  std::vector<Parentheses> parentheses_;  ///< Those that are open.
  bool after_leading_call_ = false, after_auto_ = false;
  std::size_t bindings_start_ = kUnknown;  ///< The `[` of `auto [`, until its `]`.
  std::vector<OpenBrace> braces_;
  std::size_t statements_ = 0;
  std::uint32_t line_ = 1;
};

SourceFile::SourceFile(std::string name, bool library, std::string text)
    : path(std::move(name)), is_library(library), text_(std::move(text)), lines_(path, text_) {
  Scanner(*this).scan();
}

std::size_t SourceFile::offset_of(std::uint64_t line, std::uint64_t column) const {
  return lines_.offset_of({.file = path, .line = line, .column = column});
}

std::size_t SourceFile::offset_of_name(std::uint64_t line, std::string_view name) const {
  const std::size_t start = offset_of(line, 1);
  std::size_t first_word = kUnknown;
  for (std::size_t at = start; at < text_.size() && text_[at] != '\n';) {
    const std::string_view word = word_at(at);
    if (word == name) return at;
    if (!word.empty()) first_word = std::min(first_word, at);
    at += std::max<std::size_t>(word.size(), 1);
  }
  return first_word;
}

std::string_view SourceFile::word_at(std::size_t offset) const {
  if (offset >= text_.size()) return {};
  const auto begin = text_.begin() + offset;
  return {begin, std::find_if_not(begin, text_.end(), base::is_word_character)};
}

std::vector<std::string_view> SourceFile::bindings_at(std::size_t offset) const {
  std::vector<std::string_view> names;
  for (auto name = bindings_.upper_bound(offset); name != bindings_.end() && name->second == offset;
       ++name) {
    names.push_back(word_at(name->first));
  }
  return names;
}

const SourceFile::Stretch& SourceFile::stretch_at(std::size_t offset) const {
  if (offset == kUnknown) return stretches_.front();
  return *std::prev(std::upper_bound(
      stretches_.begin(), stretches_.end(), offset,
      [](std::size_t wanted, const Stretch& stretch) { return wanted < stretch.begin; }));
}

const SourceFile& SourceFiles::of(const DebugNode& node) {
  const DebugNode& file = node.link("file");
  const SourceFile*& known = by_node_[&file];
  if (known != nullptr) return *known;
  std::string path = file.text("filename");
  while (path.starts_with("./")) path.erase(0, 2);
  auto found = by_path_.find(path);
  if (found == by_path_.end()) {
    const std::optional<std::string> text = path.empty() ? std::nullopt : read_(path);
    found = by_path_.try_emplace(path, path, !text, text.value_or("")).first;
  }
  known = &found->second;
  return *known;
}

}  // namespace warpbox::compile
