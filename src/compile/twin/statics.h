// All that has a name in one unit and is in no frame: variables in shared, global and constant
// memory, constants, enumerators, the arguments of templates, types and macros.
#pragma once

#include <set>

#include "compile/twin/source_file.h"
#include "compile/twin/types.h"

namespace warpbox::compile {

/// One that a function declares, and the stretch of the source that can name it.
struct LocalStatic {
  std::uint32_t variable = 0;
  const SourceFile* file = nullptr;
  std::size_t begin = SourceFile::kUnknown, end = SourceFile::kUnknown;
};

class Statics {
 public:
  /// Adds to `info` those that are in no function.
  Statics(std::span<const std::string_view> lines, const DebugNodes& nodes, SourceFiles& files,
          TypeReader& types, DebugInfo& info, std::uint32_t unit);

  /// Those of a function, and of the functions and templates that it is within. The names of
  /// their types go into `function`, whose lines must be set. `node` is its DISubprogram.
  std::vector<LocalStatic> of_function(const DebugNode& node, SourceFunction& function);

  /// Adds the `extern __shared__` arrays that no function has declared.
  void finish();

 private:
  /// An `extern __shared__` array as the IR has it.
  struct DynamicArray {
    std::string symbol, name;
    std::string_view type;
    bool is_declared = false;  ///< Its declaration has been found in the source.
  };

  void read_global(std::string_view line);
  void read_constant(const DebugNode& node);
  void read_type(const DebugNode& node);
  void read_macros(const DebugNode& file, std::set<const DebugNode*>& files_read);
  std::uint32_t add_known(std::string name, TypeIndex type, std::uint64_t line, std::uint64_t bits);
  /// Puts it with the globals, or with the function that `declaration` is in.
  void place(std::uint32_t variable, const DebugNode& declaration);
  void add_template_arguments(const DebugNode& scope, TypeNames& names,
                              std::vector<LocalStatic>& values);
  std::uint32_t add_dynamic(DynamicArray& array, const SourceFile::ExternShared& declaration,
                            const TypeNames& names);

  const DebugNodes& nodes_;
  SourceFiles& files_;
  TypeReader& types_;
  DebugInfo& info_;
  std::uint32_t unit_;
  std::unordered_map<const DebugNode*, std::vector<LocalStatic>> locals_;  ///< By function.
  std::unordered_map<const DebugNode*, TypeNames> local_types_;            ///< By function.
  std::map<std::string, DynamicArray> dynamic_;  ///< By name, without its namespace.
};

/// PTX's name for what the IR calls `name`, without its "@".
std::string ptx_symbol(std::string_view name);

}  // namespace warpbox::compile
