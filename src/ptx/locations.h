// Keeps each source location once, in Program::locations.
#pragma once

#include <map>
#include <tuple>

#include "ptx/limits.h"
#include "ptx/program.h"
#include "ptx/syntax/syntax.h"

namespace warpbox::ptx {

/// The compiler marks accesses by adding to their column. See CopyMark.
inline constexpr std::uint32_t kColumnLimit = 16384, kCopyColumn = 32768, kBitFieldColumn = 49152;
/// And branches: see BarrierSkip.
inline constexpr std::uint32_t kSkipColumn = 16384;

class Locations {
 public:
  /// Entry 0 is the unknown location.
  explicit Locations(Program& program) : locations_(program.locations) {
    locations_.emplace_back();
  }

  /// PTX written by hand names no source file, so its own lines stand in.
  std::uint32_t index_of(const syntax::Module& module, syntax::Position position,
                         std::uint32_t text_line) {
    static const std::string kPtx = "ptx";
    if (module.files.empty()) {
      return intern(kPtx, position.line != 0 ? position.line : text_line, position.column);
    }
    const auto file = module.files.find(position.file);
    if (position.line == 0 || file == module.files.end()) return 0;
    return intern(file->second, position.line, position.column);
  }

 private:
  std::uint32_t intern(const std::string& file, std::uint32_t line, std::uint32_t column) {
    column %= kColumnLimit;
    const auto [entry, added] = indices_.try_emplace({line, column, file}, locations_.size());
    if (added) {
      bytes_.spend(file.size());
      locations_.push_back({file, line, column});
    }
    return entry->second;
  }

  std::vector<SourceLocation>& locations_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::string_view>, std::uint32_t> indices_;
  Budget bytes_{kMaxTextBytes, "bytes of source locations"};
};

}  // namespace warpbox::ptx
