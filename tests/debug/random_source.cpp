#include "random_source.h"

#include <algorithm>

namespace warpbox::testing {

RandomSource::RandomSource(std::uint64_t seed, int kernels) : PtxWriter(seed) {
  line("#include <cstdio>");
  line("#define CHOSEN (threadIdx.x == {} && blockIdx.x == 1)", random_.below(64));
  line("struct Particle {{ float mass; short id; unsigned flag : 3; int2 cell; }};");
  line("__constant__ int table[4] = {{3, -1, 4, -15}};");
  helpers();
  for (int number = 0; number < kernels; ++number) kernel(number);
  line("int main() {{");
  line("  int *in, *out;");
  line("  cudaMallocManaged(&in, 128 * sizeof(int));");
  line("  cudaMalloc(&out, 128 * sizeof(int));");
  line("  for (int i = 0; i < 128; i++) in[i] = i * 7919 % 1001 - 500;");
  for (int number = 0; number < kernels; ++number) {
    line("  kernel{}<<<2, 64>>>(in, out, {{1.3f, 7, 5, {{-2, 9}}}});", number);
  }
  line("  cudaDeviceSynchronize();\n}}");
}

const RandomSource::Name& RandomSource::any_name(bool is_real, bool can_change) {
  for (;;) {
    const Name& name = names_[random_.below(names_.size())];
    if (name.is_real == is_real && (name.can_change || !can_change)) return name;
  }
}

// Arithmetic is unsigned, so that nothing overflows.
std::string RandomSource::integer(int depth) {
  if (depth == 0)
    return random_.below(5) == 0 ? std::to_string(random_.below(99)) : any_name(false).text;
  const std::string a = integer(depth - 1), b = integer(depth - 1);
  switch (random_.below(6)) {
    case 0: return fmt::format("({} < {} ? {} : {})", a, b, b, integer(0));
    case 1: return fmt::format("({} % {})", a, 2 + random_.below(30));
    case 2: return fmt::format("table[{} & 3]", a);
    default: return fmt::format("int(unsigned({}) {} {})", a, pick({"+", "-", "*", "^"}), b);
  }
}

std::string RandomSource::real(int depth) {
  if (depth == 0) return any_name(true).text;
  const std::string a = real(depth - 1);
  if (random_.below(4) == 0) return fmt::format("({} + {} % 7 * 0.37f)", a, integer(0));
  const char* operation = pick({"+", "-", "*"});
  return fmt::format("({} {} {})", a, operation, real(depth - 1));
}

void RandomSource::probe(const Name& name) {
  line("  if (CHOSEN)");
  const unsigned number = std::ranges::count(text_, '\n') + 1;
  probes[number] = {name.text, name.is_real && !name.is_double, name.is_double};
  line("    printf(\"@{} {}\\n\", ({})({}));", number, name.is_real ? "%.17g" : "%lld",
       name.is_real ? "double" : "long long", name.text);
}

void RandomSource::declaration() {
  const std::string type =
      pick({"int", "unsigned", "short", "long long", "unsigned char", "float", "float", "double"});
  const Name name{.text = fmt::format("v{}", variables_++),
                  .is_real = type == "float" || type == "double",
                  .is_double = type == "double"};
  const int depth = 1 + static_cast<int>(random_.below(2));
  line("  {} {} = {};", type, name.text, name.is_real ? real(depth) : integer(depth));
  names_.push_back(name);
}

void RandomSource::statement(int depth, bool is_convergent) {
  const std::size_t in_scope = names_.size();
  const std::string target = any_name(false, true).text, value = integer(2);
  switch (random_.below(depth > 0 ? 12 : 9)) {
    case 0:
    case 1: return declaration();
    case 2: return line("  {} = {};", target, value);
    case 3: {
      const std::string product = real(1);
      return line("  {} = {} * 0.61f;", any_name(true, true).text, product);
    }
    case 4:
    case 5: return probe(Name(any_name(random_.below(2) == 0)));
    case 6: return probe({.text = value});
    case 7:
      if (!in_kernel_) return declaration();
      if (random_.below(2) == 0) return line("  nudge(p, {});", value);
      return line("  x = blend<{}>(x, {});", 2 + random_.below(2), value);
    case 8:
      if (!is_convergent) return declaration();
      if (random_.below(2) == 0)
        return line("  {} = __shfl_xor_sync(~0u, int({}), 5);", target, value);
      return line("  __syncthreads();\n  tile[t / 8][t % 8] = {};\n  __syncthreads();", target);
    case 9: {
      const std::string counter = fmt::format("k{}", variables_++);
      line("  for (int {0} = 0; {0} < {1}; {0}++) {{", counter,
           pick({"2", "int(threadIdx.x % 3)"}));
      names_.push_back({.text = counter, .can_change = false});
      break;
    }
    default:
      line("  if ({} & 2) {{", value);
      statements(3, depth - 1, false);
      line("  }} else {{");
  }
  statements(3, depth - 1, false);
  names_.resize(in_scope);
  line("  }}");
}

void RandomSource::statements(int count, int depth, bool is_convergent) {
  const std::size_t in_scope = names_.size();
  for (int each = 0; each < count; ++each) statement(depth, is_convergent);
  probe(Name(names_.back()));
  names_.resize(in_scope);
}

void RandomSource::helpers() {
  line("template <int N, class T>\n__device__ __forceinline__ T blend(T weight, int step) {{");
  names_ = {
      {.text = "weight", .is_real = true}, {.text = "step"}, {.text = "N", .can_change = false}};
  statements(6, 1, false);
  line("  return weight * N;\n}}");
  line("__device__ inline void nudge(Particle& q, int by) {{");
  names_ = {
      {.text = "q.mass", .is_real = true}, {.text = "q.id"}, {.text = "q.cell.y"}, {.text = "by"}};
  statements(6, 1, false);
  line("}}");
}

void RandomSource::kernel(int number) {
  in_kernel_ = true;
  line("__global__ void kernel{}(const int* {}in, int* out, Particle p) {{", number,
       pick({"", "__restrict__ "}));
  line("  __shared__ int tile[8][8];");
  line("  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;");
  line("  int few[4] = {{in[i], t, 2, in[127 - i]}};");
  line("  float x = in[i] * 0.013f;");
  line("  tile[t / 8][t % 8] = out[i] = in[i];\n  __syncthreads();");
  names_ = {{.text = "x", .is_real = true}, {.text = "p.mass", .is_real = true}};
  for (const char* text : {"p.id", "p.flag", "p.cell.x", "few[t & 3]", "few[1]", "out[i]"}) {
    names_.push_back({.text = text});
  }
  for (const char* text : {"t", "in[i]", "*(in + t)", "tile[t % 8][t / 8]", "blockDim.x"}) {
    names_.push_back({.text = text, .can_change = false});
  }
  statements(16, 2, true);
  line("  out[i] = p.id + few[t & 3];\n}}");
}

}  // namespace warpbox::testing
