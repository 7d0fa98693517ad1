// Makes the debugger's types of those in one unit's debug information.
#pragma once

#include "compile/twin/debug_info.h"
#include "compile/twin/debug_nodes.h"

namespace warpbox::compile {

using TypeNames = std::map<std::string, TypeIndex>;

class TypeReader {
 public:
  explicit TypeReader(DebugInfo& info) : info_(info) {}

  /// Adds the type and all that it refers to, unless that is done already.
  TypeIndex read(const DebugNode& node);

  /// For a type as the source spells it: "unsigned long", "float4", "T*". It can be one of `local`,
  /// or have been read before. Nothing if it is unknown.
  std::optional<TypeIndex> spelled(std::string_view name, const TypeNames& local);
  TypeIndex array_of(TypeIndex element, std::uint64_t count);

 private:
  struct Member {
    SourceType::Field field;
    std::string owner;  ///< The class that declares it.
  };

  TypeIndex add(SourceType type);
  TypeIndex find_or_add(const DebugNode& node, unsigned depth);
  TypeIndex add_derived(const DebugNode& node, unsigned depth);
  TypeIndex add_composite(const DebugNode& node, unsigned depth);
  std::vector<Member> members_of(const DebugNode& record);
  void add_fields(const DebugNode& record);

  DebugInfo& info_;
  std::unordered_map<const DebugNode*, TypeIndex> known_;
  /// A struct can point at itself, so its fields are read only once it has an index.
  std::vector<const DebugNode*> without_fields_;
};

}  // namespace warpbox::compile
