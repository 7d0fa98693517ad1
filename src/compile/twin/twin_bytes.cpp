// A Twin as CBOR.
#include <nlohmann/json.hpp>

#include "compile/twin/twin.h"

namespace warpbox {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLocation, file, line, column)

namespace compile {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceType::Field, name, type, bit_offset, bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceType, kind, name, size, element, count, fields,
                                   enumerators)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceVariable, name, type, line, storage, slot, unit, symbol,
                                   bits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFunction, name, location, last_line, is_kernel, variables,
                                   type_names, unit, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement, function, location, last_line, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceMacro, name, body, unit, location)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DebugInfo, types, variables, functions, statements, globals,
                                   type_names, macros)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Twin, units, info)

std::string to_bytes(const Twin& twin) {
  std::string bytes;
  nlohmann::json::to_cbor(twin, bytes);
  return bytes;
}

Twin twin_from_bytes(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<Twin>();
  } catch (const nlohmann::json::exception& error) {
    throw Error(std::string("the debug information is damaged: ") + error.what());
  }
}

}  // namespace compile
}  // namespace warpbox
