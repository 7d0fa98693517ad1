// Runs whatever PTX loads. It must stay inside its memory, which AddressSanitizer sees to, and the
// checkers must not change what it computes.
#include <warpbox/gpu.h>

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "ptx/program.h"
#include "ptx_mutator.h"

namespace {

using namespace warpbox;

constexpr std::size_t kMostVariableBytes = 1 << 16, kMostKernels = 3;

struct Result {
  std::vector<std::vector<std::uint32_t>> buffers;
  std::vector<std::uint64_t> cycles;
  std::string output;

  bool operator==(const Result&) const = default;
};

/// Every eight bytes of a parameter point to a buffer; smaller parameters are small numbers.
std::vector<std::byte> make_arguments(const Kernel& kernel,
                                      std::span<const DevicePointer> buffers) {
  std::vector<std::byte> arguments(kernel.parameter_bytes);
  std::size_t next = 0;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.size != 0) arguments[parameter.offset] = std::byte{70};
    for (std::size_t at = 0; at + sizeof(DevicePointer) <= parameter.size; at += 8) {
      std::memcpy(&arguments[parameter.offset + at], &buffers[next++ % buffers.size()], 8);
    }
  }
  return arguments;
}

Result run(const Module& module, Options options, const LaunchConfig& config, std::size_t words) {
  options.gpu = "tiny";
  options.jobs = 1;
  options.max_instructions = 4000;
  Gpu gpu(options);
  gpu.limits() = {.heap_bytes = 1 << 14, .printf_bytes = 1 << 12};
  std::vector<std::uint32_t> contents(words);
  std::iota(contents.begin(), contents.end(), 0);
  std::vector<DevicePointer> buffers(3);
  for (DevicePointer& buffer : buffers) {
    buffer = gpu.allocate(4 * words);
    gpu.write(buffer, contents.data(), 4 * (words - 8));
  }

  Result result;
  for (const Kernel& kernel : module.kernels()) {
    if (kernel.index >= kMostKernels || !gpu.launch_problem(kernel, config).empty()) continue;
    const LaunchResult launch = gpu.launch(kernel, config, make_arguments(kernel, buffers));
    result.cycles.push_back(launch.stats.cycles);
    result.output += launch.output;
  }
  for (const DevicePointer buffer : buffers) {
    gpu.read(contents.data(), buffer, 4 * words);
    result.buffers.push_back(contents);
  }
  return result;
}

bool can_run(const std::string& text) {
  try {
    const ptx::Program program = ptx::load_program({text});
    return !program.kernels.empty() && program.kernels[0].unsupported.empty();
  } catch (const CompileError&) {
    return false;
  }
}

}  // namespace

/// Text that is refused is the other fuzzer's business. Here it would crowd out all that runs.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t limit, unsigned seed) {
  std::minstd_rand random(seed);
  for (int attempt = 0; attempt < 4; ++attempt) {
    std::vector<std::uint8_t> changed(data, data + size);
    changed.resize(limit);
    changed.resize(mutate_ptx(changed.data(), size, limit, random()));
    if (!can_run({changed.begin(), changed.end()})) continue;
    std::copy(changed.begin(), changed.end(), data);
    return changed.size();
  }
  if (size < limit) data[size++] = ' ';  // The same kernel, launched another way.
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Module module = Module::from_ptx({std::string(data, data + size)});
    for (const ptx::Variable& variable : module.program()->variables) {
      if (variable.size > kMostVariableBytes) return 0;
    }
    // The length of the text picks the rest.
    const auto schedule = static_cast<Schedule>(size % 3);
    const LaunchConfig config{{2}, {std::array{1U, 32U, 41U, 64U}[size % 4]}, size % 5 * 64};
    const std::size_t words = 20 + size % 83;  // So that warps often run just over the end.
    const Options plain{.seed = size, .schedule = schedule};
    Options checked = plain;
    checked.check = true;
    checked.hot_spots = checked.timeline = size % 7 == 0;
    if (run(module, plain, config, words) != run(module, checked, config, words)) std::abort();
  } catch (const CompileError&) {
    return 0;
  }
  return 0;
}
