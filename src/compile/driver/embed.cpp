#include "compile/driver/embed.h"

#include <elf.h>
#include <warpbox/basics.h>

#include <cstring>

#include "base/strings.h"

namespace warpbox::compile {
namespace {

template <class Record>
Record record_at(const std::string& object, std::uint64_t offset) {
  if (offset > object.size() || object.size() - offset < sizeof(Record)) {
    throw CompileError("error: the compiler's object file is cut short");
  }
  Record record;
  std::memcpy(&record, &object[offset], sizeof record);
  return record;
}

/// With very many sections, their number moves into section 0, as does that of the one with names.
std::uint64_t section_count(const std::string& object, const Elf64_Ehdr& header) {
  return header.e_shnum != 0 ? header.e_shnum
                             : record_at<Elf64_Shdr>(object, header.e_shoff).sh_size;
}

/// With -rdc, each file registers through a function named after it, which NVIDIA's device linker
/// would write. Ending that name early leaves the one function that our runtime has. Clang keeps
/// the names of symbols and of sections in the same table.
void use_common_registration(std::string& object, const Elf64_Shdr& names) {
  constexpr std::string_view kFunction = "__cudaRegisterLinkedBinary";
  const auto at = std::string_view(object).substr(names.sh_offset, names.sh_size).find(kFunction);
  if (at != std::string_view::npos) object.at(names.sh_offset + at + kFunction.size()) = '\0';
}

/// Clang lists the function that registers the kernels after the file's own constructors. It moves
/// to the front, so that a global object's constructor can launch a kernel, as under nvcc.
void register_first(std::string& object, const Elf64_Shdr& constructors) {
  const std::uint64_t count = constructors.sh_size / sizeof(Elf64_Rela);
  const auto place = [&](std::uint64_t index) {
    return constructors.sh_offset + index * sizeof(Elf64_Rela);
  };
  for (std::uint64_t index = count; index-- > 1;) {
    auto earlier = record_at<Elf64_Rela>(object, place(index - 1));
    auto later = record_at<Elf64_Rela>(object, place(index));
    std::swap(earlier.r_offset, later.r_offset);
    std::memcpy(&object[place(index - 1)], &later, sizeof later);
    std::memcpy(&object[place(index)], &earlier, sizeof earlier);
  }
}

}  // namespace

void embed_ptx(std::string& object, const std::string& ptx) {
  if (!object.starts_with(ELFMAG)) {
    throw CompileError("error: the host flags made the compiler write something other than ELF");
  }
  const auto header = record_at<Elf64_Ehdr>(object, 0);
  const auto place = [&](std::uint64_t index) {
    return header.e_shoff + index * sizeof(Elf64_Shdr);
  };
  const auto section = [&](std::uint64_t index) {
    return record_at<Elf64_Shdr>(object, place(index));
  };
  const std::uint64_t count = section_count(object, header);
  const Elf64_Shdr names =
      section(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section(0).sh_link);

  bool registers = false;
  for (std::uint64_t index = 0; index < count; index++) {
    Elf64_Shdr fat_binary = section(index);
    const char* name = &object.at(names.sh_offset + fat_binary.sh_name);
    if (!base::is_one_of(name, ".nv_fatbin __nv_relfatbin")) continue;
    if (name[0] == '_') use_common_registration(object, names);
    object.resize((object.size() + 63) / 64 * 64);
    fat_binary.sh_offset = object.size();
    fat_binary.sh_size = ptx.size() + 1;
    object.append(ptx).push_back('\0');
    std::memcpy(&object[place(index)], &fat_binary, sizeof fat_binary);
    registers = true;
  }
  for (std::uint64_t index = 0; registers && index < count; index++) {
    const std::string_view name = &object.at(names.sh_offset + section(index).sh_name);
    if (name == ".rela.init_array") register_first(object, section(index));
  }
}

// The table of sections is the last thing that Clang writes.
bool has_ptx(const std::string& object) {
  const auto header = record_at<Elf64_Ehdr>(object, 0);
  return object.size() > header.e_shoff + section_count(object, header) * sizeof(Elf64_Shdr);
}

}  // namespace warpbox::compile
