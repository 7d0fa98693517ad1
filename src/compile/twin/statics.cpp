#include "compile/twin/statics.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/demangle.h"
#include "base/strings.h"

namespace warpbox::compile {
namespace {

/// The bits of a constant such as "i32 -4" or "float 1.500000e+00"; nothing for an address.
std::optional<std::uint64_t> constant_bits(std::string_view constant) {
  const std::string_view type = base::before(constant, " "), text = base::after(constant, " ");
  if (base::is_one_of(type, "i1 i8 i16 i32 i64")) return integer_bits(text);
  if (type != "float" && type != "double") return std::nullopt;
  // A float too is written as a double, in hexadecimal where decimal would not be exact.
  double value = std::strtod(std::string(text).c_str(), nullptr);
  if (text.starts_with("0x")) {
    std::uint64_t bits = 0;
    std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    value = std::bit_cast<double>(bits);
  }
  if (type == "double") return std::bit_cast<std::uint64_t>(value);
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

/// C++'s name for a type of the IR that is not an array.
std::string_view spelling_of(std::string_view type) {
  if (type == "ptr" || type.ends_with('*')) return "void*";
  if (type == "i8") return "char";
  if (type == "i16") return "short";
  if (type == "i32") return "int";
  if (type == "i64") return "long";
  return type.starts_with('%') ? base::trim(base::after(type, "."), "\"") : type;
}

}  // namespace

std::string ptx_symbol(std::string_view name) {
  return base::replace_all(unescape(base::trim(name, "\"")), ".", "_$_");
}

Statics::Statics(std::span<const std::string_view> lines, const DebugNodes& nodes,
                 SourceFiles& files, TypeReader& types, DebugInfo& info, std::uint32_t unit)
    : nodes_(nodes), files_(files), types_(types), info_(info), unit_(unit) {
  for (const std::string_view line : lines) {
    if (line.starts_with('@')) read_global(line);
  }
  std::set<const DebugNode*> files_read;
  for (const DebugNode& node : nodes.in_order()) {
    if (node.kind() == "DIGlobalVariableExpression") read_constant(node);
    if (node.kind() == "DICompileUnit") {
      for (const DebugNode* file : node.link("macros").members()) read_macros(*file, files_read);
    }
    if (node.kind() == "DICompositeType" || node.kind() == "DIDerivedType") read_type(node);
  }
}

void Statics::read_global(std::string_view line) {
  const std::string symbol = ptx_symbol(base::between(line, "@", " = "));
  const std::string_view type = base::between(line, " addrspace(3) global ", ", align ");
  if (type.starts_with("[0 x ") && base::contains(line, " = external ")) {
    const std::string name =
        symbol.starts_with("_Z") ? base::demangle(symbol).value_or(symbol) : symbol;
    dynamic_[name.substr(name.rfind(':') + 1)] = {.symbol = symbol, .name = name, .type = type};
  }
  // An anonymous union is a variable for each of its fields.
  for (auto rest = base::after(line, ", !dbg "); !rest.empty();
       rest = base::after(rest, ", !dbg ")) {
    const DebugNode& node = nodes_[rest].link("var");
    if (node.field("name").empty() || files_.of(node).is_library) continue;
    const DebugNode& declared = node.field("declaration").empty() ? node : node.link("declaration");
    info_.variables.push_back({.name = declared.qualified_name(),
                               .type = types_.read(node.link("type")),
                               .line = static_cast<std::uint32_t>(node.number("line")),
                               .storage = SourceVariable::Storage::Symbol,
                               .unit = unit_,
                               .symbol = symbol});
    place(info_.variables.size() - 1, node);
  }
}

void Statics::read_constant(const DebugNode& node) {
  const DebugNode& variable = node.link("var");
  const std::string_view expression = node.field("expr");
  if (!expression.ends_with("DW_OP_stack_value)") || files_.of(variable).is_library) return;
  if (!variable.field("declaration").empty()) return;  // Its class has it too.
  place(add_known(variable.qualified_name(), types_.read(variable.link("type")),
                  variable.number("line"), integer_bits(base::after(expression, ", "))),
        variable);
}

void Statics::read_type(const DebugNode& node) {
  if (files_.of(node).is_library || node.number("line") == 0) return;
  if (node.has_flag("DIFlagStaticMember")) {
    const std::optional<std::uint64_t> bits = constant_bits(node.field("extraData"));
    if (!bits) return;
    return place(add_known(node.qualified_name(), types_.read(node.link("baseType")),
                           node.number("line"), *bits),
                 node);
  }
  if (node.kind() == "DIDerivedType" && node.field("tag") != "DW_TAG_typedef") return;
  const TypeIndex type = types_.read(node);
  const DebugNode* function = node.enclosing_function();
  if (function != nullptr && !node.field("name").empty()) {
    local_types_[function].emplace(node.qualified_name(), type);
  }
  if (node.field("tag") != "DW_TAG_enumeration_type") return;
  // The enumerators of a plain enum are names of the scope around it.
  std::string prefix = node.qualified_name();
  prefix = node.has_flag("DIFlagEnumClass")
               ? prefix + "::"
               : prefix.substr(0, prefix.size() - node.text("name").size());
  for (const DebugNode* enumerator : node.link("elements").members()) {
    place(add_known(prefix + enumerator->text("name"), type, node.number("line"),
                    enumerator->number("value")),
          node);
  }
}

void Statics::read_macros(const DebugNode& file, std::set<const DebugNode*>& files_read) {
  if (file.kind() != "DIMacroFile" || !files_read.insert(&file).second) return;
  const SourceFile& source = files_.of(file);
  const auto add = [&](std::string name, std::string body, std::uint64_t line) {
    if (source.is_library || line == 0) return;
    info_.macros.push_back(
        {.name = std::move(name),
         .body = std::move(body),
         .unit = unit_,
         .location = {.file = source.path, .line = static_cast<std::uint32_t>(line)}});
  };
  for (const DebugNode* node : file.link("nodes").members()) {
    if (node->kind() == "DIMacroFile") {
      add("", "", node->number("line"));
      read_macros(*node, files_read);
    } else if (node->field("type") == "DW_MACINFO_define" &&
               !base::contains(node->field("name"), "(")) {
      add(node->text("name"), node->text("value"), node->number("line"));
    }
  }
  add("", "", UINT32_MAX);
}

std::uint32_t Statics::add_known(std::string name, TypeIndex type, std::uint64_t line,
                                 std::uint64_t bits) {
  const std::uint64_t size = info_.types[type].size;
  info_.variables.push_back({.name = std::move(name),
                             .type = type,
                             .line = static_cast<std::uint32_t>(line),
                             .storage = SourceVariable::Storage::Known,
                             .unit = unit_,
                             .bits = size >= 8 ? bits : bits & ((1ULL << size * 8) - 1)});
  return info_.variables.size() - 1;
}

void Statics::place(std::uint32_t variable, const DebugNode& declaration) {
  const DebugNode* function = declaration.enclosing_function();
  if (function == nullptr) return info_.globals.push_back(variable);
  // Clang gives the function as the scope, whichever of its blocks the declaration is in.
  const SourceFile& file = files_.of(declaration);
  const bool is_enum = declaration.kind() == "DICompositeType";  // Its names are within braces.
  const std::size_t begin =
      file.offset_of_name(declaration.number("line"), is_enum ? "enum" : declaration.text("name"));
  locals_[function].push_back(
      {.variable = variable, .file = &file, .begin = begin, .end = file.block_at(begin).end});
}

void Statics::add_template_arguments(const DebugNode& scope, TypeNames& names,
                                     std::vector<LocalStatic>& values) {
  for (const DebugNode* argument : scope.link("templateParams").members()) {
    const std::string name = argument->text("name");
    if (name.empty()) continue;
    if (argument->kind() == "DITemplateTypeParameter") {
      names[name] = types_.read(argument->link("type"));
    } else if (const auto bits = constant_bits(argument->field("value"))) {
      values.push_back({.variable = add_known(name, types_.read(argument->link("type")),
                                              scope.number("line"), *bits)});
    }
  }
}

std::uint32_t Statics::add_dynamic(DynamicArray& array, const SourceFile::ExternShared& declaration,
                                   const TypeNames& names) {
  std::vector<std::uint64_t> counts;
  std::string_view inner = array.type;
  for (; inner.starts_with('['); inner = base::after(inner, " x ")) {
    counts.push_back(base::leading_number(inner.substr(1)));
  }
  // The IR knows neither signs nor typedefs, so the source has the first word.
  const SourceMacro* macro = info_.find_macro(declaration.element, unit_);
  std::optional<TypeIndex> element =
      types_.spelled(macro == nullptr ? declaration.element : macro->body, names);
  if (!element) element = types_.spelled(spelling_of(base::trim(inner, "]")), names);
  TypeIndex type = element.value_or(0);
  if (info_.types[type].kind == SourceType::Kind::Array) counts.resize(1);
  for (std::size_t i = counts.size(); i-- > 0;) type = types_.array_of(type, counts[i]);
  array.is_declared = true;
  info_.variables.push_back({.name = declaration.name,
                             .type = type,
                             .line = declaration.line,
                             .storage = SourceVariable::Storage::Symbol,
                             .unit = unit_,
                             .symbol = array.symbol});
  return info_.variables.size() - 1;
}

std::vector<LocalStatic> Statics::of_function(const DebugNode& node, SourceFunction& function) {
  std::vector<LocalStatic> found;
  TypeNames& names = function.type_names;
  std::uint64_t first_line = function.location.line;
  const std::vector<const DebugNode*> scopes = node.scopes();
  for (std::size_t i = scopes.size(); i-- > 0;) {
    add_template_arguments(*scopes[i], names, found);
    if (scopes[i]->kind() != "DISubprogram") continue;
    first_line = std::min(first_line, scopes[i]->number("line"));
    for (const auto& [name, type] : local_types_[scopes[i]]) names[name] = type;
    found.insert(found.end(), locals_[scopes[i]].begin(), locals_[scopes[i]].end());
  }

  const SourceFile& file = files_.of(node);
  const std::vector<SourceFile::ExternShared>& declarations = file.extern_shared();
  auto declaration = std::partition_point(
      declarations.begin(), declarations.end(),
      [&](const SourceFile::ExternShared& other) { return other.line < first_line; });
  for (; declaration != declarations.end() && declaration->line <= function.last_line;
       ++declaration) {
    const auto array = dynamic_.find(declaration->name);
    const SourceFile::Block& block = file.block_at(declaration->offset);
    if (array == dynamic_.end() || block.is_namespace) continue;
    found.push_back({.variable = add_dynamic(array->second, *declaration, names),
                     .file = &file,
                     .begin = declaration->offset,
                     .end = block.end});
  }
  return found;
}

void Statics::finish() {
  const auto add_global = [&](DynamicArray& array, SourceFile::ExternShared declaration) {
    declaration.name = array.name;
    info_.globals.push_back(add_dynamic(array, declaration, {}));
  };
  for (const auto& [path, file] : files_.read_so_far()) {
    for (const SourceFile::ExternShared& declaration : file.extern_shared()) {
      const auto array = dynamic_.find(declaration.name);
      if (array != dynamic_.end() && file.block_at(declaration.offset).is_namespace) {
        add_global(array->second, declaration);
      }
    }
  }
  // What is left was declared by a macro.
  for (auto& [name, array] : dynamic_) {
    if (!array.is_declared) add_global(array, {});
  }
}

}  // namespace warpbox::compile
