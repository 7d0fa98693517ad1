#include "compile/twin/twin.h"

#include "base/digest.h"
#include "base/files/file_system.h"
#include "compile/diagnostics/diagnostics.h"
#include "compile/driver/device.h"
#include "compile/driver/embed.h"
#include "compile/driver/program.h"
#include "compile/twin/instrument.h"

namespace warpbox::compile {
namespace {

std::optional<std::string> text_if_users(const Build& build, const Source& main,
                                         const std::string& path) {
  if (is_library_header(build.toolchain, path)) return std::nullopt;
  if (path == main.path || "./" + path == main.path) return main.text;
  try {
    return base::is_regular_file(path) ? read_source(path).text : "";
  } catch (const Error&) {
    return "";  // A #line directive can name any file.
  }
}

/// Those of -D, which come before the source's own.
void add_macros_of_flags(const Build& build, std::uint32_t unit, DebugInfo& info) {
  bool follows_bare_d = false;
  for (const std::string& flag : build.options.flags) {
    const std::string_view definition = follows_bare_d ? flag : base::after(flag, "-D");
    const std::string name(base::before(definition, "="));
    if ((follows_bare_d || flag.starts_with("-D")) && !name.empty() && !base::contains(name, "(")) {
      const std::string body(name == definition ? "1" : base::after(definition, "="));
      info.macros.push_back({.name = name, .body = body, .unit = unit});
    }
    follows_bare_d = flag == "-D";
  }
}

}  // namespace

std::optional<std::vector<Input>> add_twin_unit(const Build& build, const Source& source,
                                                Twin& twin) {
  const auto unit = static_cast<std::uint32_t>(twin.units.size());
  add_macros_of_flags(build, unit, twin.info);
  PassResult result = compile_device_twin(build, source, [&](std::string_view ir) {
    return instrument(
        {.ir = ir,
         .read_file = [&](const std::string& path) { return text_if_users(build, source, path); },
         .index = unit,
         .typed_pointers = build.toolchain.version < 15},
        twin.info);
  });
  if (!result.succeeded) throw CompileError(merge_diagnostics({result.messages}));
  twin.units.push_back(std::move(result.output));
  return result.inputs;
}

Twin compile_twin(const Build& build, const std::vector<std::string>& files) {
  std::vector<Source> sources;
  base::Words key_parts = {"twin"};
  for (const std::string& file : files) {
    if (language_of(file).value_or(Pass::Host) != Pass::Host) continue;
    sources.push_back(read_source(file));
    key_parts.push_back(result_key(build, {Pass::Host, Pass::Device}, sources.back()));
  }
  const std::string key = base::digest(key_parts);
  if (const auto entry = build.options.run_tool ? std::nullopt : find_in_cache(key)) {
    if (const auto bytes = base::read_file(entry->path)) return twin_from_bytes(*bytes);
  }

  Twin twin;
  std::optional<std::vector<Input>> inputs = std::vector<Input>();
  for (const Source& source : sources) {
    // The object is in the cache. Only it can tell whether the runtime gets a unit from this file.
    const ObjectFile object = compile_object(build, Pass::Host, source);
    add_inputs(inputs, object.inputs);
    if (has_ptx(object.bytes)) add_inputs(inputs, add_twin_unit(build, source, twin));
  }
  if (inputs) store_in_cache(key, to_bytes(twin), "", *inputs);
  return twin;
}

}  // namespace warpbox::compile
