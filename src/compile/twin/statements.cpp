#include "compile/twin/statements.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "compile/ir/ir_kernel.h"

namespace warpbox::compile {
namespace {

/// The name of the block that starts at this line; empty if none does.
std::string_view label_at(std::string_view line) {
  return line.starts_with(' ') ? std::string_view() : base::before(line, ":");
}

/// Clang's name for a block says what it is for, as "for.inc" does. Those of `?:` and `&&` differ.
bool is_label_of_statement(std::string_view label) {
  return base::is_one_of(base::before(label, "."), "if for while do sw return");
}

/// The cases of a `switch` have lines of their own, which this leaves out.
bool starts_instruction(std::string_view line) {
  return line.size() > 2 && line.starts_with("  ") && line[2] != ' ' && line[2] != ']';
}

bool is_earlier(const SourcePlace& a, const SourcePlace& b) {
  return std::tie(a.line, a.column) < std::tie(b.line, b.column);
}

/// Widens the statement to take in the place.
void cover(IrStatement& statement, const SourcePlace& place) {
  if (place.file == nullptr) return;
  if (statement.first.file == nullptr) statement.first = statement.last = place;
  if (place.file != statement.first.file) return;
  if (is_earlier(place, statement.first)) statement.first = place;
  if (is_earlier(statement.last, place)) statement.last = place;
}

/// Some of a statement, or all.
struct CodePiece {
  IrStatement code;
  /// A branch's place counts only where it stands alone, as in `break;`. That of a `do` loop's
  /// condition, say, is the end of the body.
  SourcePlace branch;
  bool does_something = false;  ///< More than to declare a variable, and leave it unset.
  bool starts_with_phi = false;
};

bool is_same_statement(const IrStatement& earlier, const IrStatement& later) {
  const SourcePlace &a = earlier.first, &b = later.first;
  if (a.file != b.file) return false;
  if (a.offset == SourceFile::kUnknown || b.offset == SourceFile::kUnknown) {
    return a.line <= b.line && b.line <= earlier.last.line;
  }
  return a.file->statement_at(a.offset) == a.file->statement_at(b.offset);
}

/// All the code of a macro has the place of its name.
bool is_same_macro(const IrStatement& earlier, const IrStatement& later) {
  return earlier.first.file == later.first.file && !is_earlier(earlier.first, later.last) &&
         !is_earlier(later.first, earlier.last);
}

class StatementFinder {
 public:
  StatementFinder(std::span<const std::string_view> body, const DebugNode& function,
                  const DebugNodes& nodes, SourceFiles& files)
      : body_(body), function_(function), nodes_(nodes), files_(files) {}

  std::vector<IrStatement> find() {
    for (std::size_t i = 0; i < body_.size(); i++) {
      for (const std::string_view name : names_in(body_[i])) last_use_[name] = i;
    }
    find_loops_without_condition();
    for (std::size_t i = 0; i < body_.size(); i++) read_line(i);
    end_piece();
    std::vector<IrStatement> found;
    for (const CodePiece& statement : statements_) {
      if (statement.does_something) found.push_back(statement.code);
    }
    return found;
  }

 private:
  /// `while (true)` and `for (;;)` have no code, yet each round should pass their line.
  void find_loops_without_condition() {
    std::set<std::string_view> heads;
    std::string_view latest_for;
    for (std::size_t i = 0; i + 1 < body_.size(); i++) {
      const std::string_view label = label_at(body_[i]);
      if (label.starts_with("for.cond") && !label.starts_with("for.cond.cleanup")) {
        heads.insert(latest_for = label);
      }
      if (label.starts_with("for.body")) heads.erase(latest_for);  // Only a condition needs one.
      if (label.starts_with("while.body") ||
          (label.starts_with("while.cond") && body_[i + 1].starts_with("  br label "))) {
        heads.insert(label);
      }
      const std::string_view target = base::between(body_[i], "  br label %", ",");
      if (!heads.contains(target)) continue;
      // The list is of the loop itself, where it starts, and where it ends.
      const auto loop = nodes_[base::after(body_[i], ", !llvm.loop ")].members();
      if (loop.size() > 1) bare_loops_[target] = place_of(*loop[1]);
    }
  }

  SourcePlace place_of(const DebugNode& location) {
    const DebugNode& scope = location.link("scope");
    const SourceFile& file = files_.of(scope);
    const std::uint32_t line = location.number("line"), column = location.number("column");
    const std::size_t offset = file.offset_of(line, column);
    // A member's default value has the place where its class declares it.
    const bool elsewhere = &file == &files_.of(function_) && line < function_.number("line");
    if (line == 0 || file.is_library || elsewhere) return {};
    return {.file = &file, .scope = &scope, .line = line, .column = column, .offset = offset};
  }

  void read_line(std::size_t index) {
    const std::string_view line = body_[index], label = label_at(line);
    const std::optional<IrDeclaration> declaration = declaration_in(line);
    const bool is_code = starts_instruction(line) && !is_debug_line(line);
    if (!declaration && !is_code && label.empty()) return;
    if (declaration && nodes_[declaration->variable].number("arg") != 0) return;
    const std::string_view location =
        declaration ? declaration->location : base::after(line, ", !dbg ");
    // The prologue has no place. It stores the parameters, and its values, such as `this`, last.
    in_prologue_ &= location.empty();
    if (in_prologue_) return;

    if (index > live_until_) {
      end_piece();
      if (!label.empty()) return read_label(label, index);
      piece_ = {.code = {.start = index},
                .starts_with_phi = operation_of(line).starts_with("phi ")};
    }
    const SourcePlace place = place_of(nodes_[location]);
    if (declaration) return cover(piece_.code, place);
    // Each use of a structured binding has the place of its declaration.
    const bool is_binding = place.file != nullptr && place.file->is_binding(place.offset);
    if (is_code) read_instruction(line, is_binding ? SourcePlace() : place);
  }

  void read_label(std::string_view label, std::size_t index) {
    after_label_ |= is_label_of_statement(label);
    const auto loop = bare_loops_.find(label);
    if (loop == bare_loops_.end()) return;
    piece_ = {.code = {.start = index + 1}, .does_something = true};
    cover(piece_.code, loop->second);
    end_piece();
    after_label_ = true;
  }

  void read_instruction(std::string_view line, const SourcePlace& place) {
    const std::string_view operation = base::before(base::before(operation_of(line), " "), ",");
    if (base::is_one_of(operation, "br switch unreachable")) {
      piece_.branch = place;
      return;
    }
    cover(piece_.code, place);
    piece_.does_something |= !base::is_one_of(operation, "getelementptr bitcast addrspacecast") &&
                             !base::contains(line, ", !annotation !");
    if (!result_of(line).empty() && operation != "alloca") {
      live_until_ = std::max(live_until_, last_use_[result_of(line)]);
    }
  }

  void end_piece() {
    CodePiece piece = std::exchange(piece_, {});
    const SourcePlace& branch = piece.branch;
    if (piece.code.first.file == nullptr && branch.file != nullptr &&
        base::is_one_of(branch.file->word_at(branch.offset), "break continue return goto")) {
      cover(piece.code, branch);
      piece.does_something = true;
    }
    if (piece.code.first.file == nullptr) return;
    const bool new_block = std::exchange(after_label_, false);
    CodePiece* open = statements_.empty() ? nullptr : &statements_.back();
    if (open != nullptr &&
        (piece.starts_with_phi || (new_block ? is_same_macro(open->code, piece.code)
                                             : is_same_statement(open->code, piece.code)))) {
      cover(open->code, piece.code.first);
      cover(open->code, piece.code.last);
      open->does_something |= piece.does_something;
    } else {
      statements_.push_back(piece);
    }
  }

  std::span<const std::string_view> body_;
  const DebugNode& function_;
  const DebugNodes& nodes_;
  SourceFiles& files_;

  std::unordered_map<std::string_view, std::size_t> last_use_;
  std::map<std::string_view, SourcePlace> bare_loops_;  ///< By their first block.
  std::size_t live_until_ = 0;                          ///< The last line that needs a value.
  bool in_prologue_ = true;
  bool after_label_ = false;  ///< A statement's block has begun since the last piece.
  CodePiece piece_;
  std::vector<CodePiece> statements_;
};

}  // namespace

std::optional<IrDeclaration> declaration_in(std::string_view line) {
  std::vector<std::string_view> operands;
  if (line.starts_with("    #dbg_declare(")) {
    operands = split_operands(base::after(line, "("));
  } else if (line.starts_with("  ") && function_named(line) == "llvm.dbg.declare") {
    for (const std::string_view argument : arguments_of(line)) {
      operands.push_back(base::after(argument, "metadata "));
    }
    operands.push_back(base::after(line, ", !dbg "));
  }
  if (operands.size() != 4) return std::nullopt;
  return IrDeclaration{.address = operands[0],
                       .variable = operands[1],
                       .expression = operands[2],
                       .location = operands[3]};
}

bool is_debug_line(std::string_view line) {
  return line.starts_with("    #dbg_") ||
         (line.starts_with("  ") && function_named(line).starts_with("llvm.dbg."));
}

std::vector<IrStatement> find_statements(std::span<const std::string_view> body,
                                         const DebugNode& function, const DebugNodes& nodes,
                                         SourceFiles& files) {
  return StatementFinder(body, function, nodes, files).find();
}

}  // namespace warpbox::compile
