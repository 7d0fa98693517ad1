// Holds the following of unwritten values to a slow, obvious interpreter, on seeded random kernels.
#include <set>

#include "support/kernels.h"
#include "support/ptx_writer.h"
#include "support/sanitized.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

constexpr unsigned kLanes = 32, kRegisters = 4, kGarbage = 0xcdcdcdcd;

/// One thread's word, as the oracle knows it.
struct Word {
  std::uint32_t value = 0;
  std::uint32_t undefined = 0;    ///< Its bits that are.
  std::set<std::uint32_t> lines;  ///< The loads that those may have come from.
};
using Words = std::array<Word, kLanes>;

Word combined(std::uint32_t value, std::uint32_t undefined, const Word& a, const Word& b = {}) {
  Word result{.value = value, .undefined = undefined};
  for (const Word* each : {&a, &b}) {
    if (undefined != 0) result.lines.insert(each->lines.begin(), each->lines.end());
  }
  return result;
}

/// Writes the kernel `k(in, scratch, out)` for one warp, a line at a time, and works out what each
/// line does as it goes. The host has written the first `given` words of `in`, and reads only
/// `out`.
class UnwrittenProgram : PtxWriter {
 public:
  explicit UnwrittenProgram(std::uint64_t seed) : PtxWriter(seed), given(random_.below(kLanes)) {
    text_ =
        ".version 7.0\n.target sm_70\n.address_size 64\n.file 1 \"k.cu\"\n"
        ".visible .entry k(.param .u64 in, .param .u64 scratch, .param .u64 out) {\n"
        ".reg .pred %p; .reg .b32 %t, %x, %r<4>; .reg .b64 %in, %scratch, %out, %near, %a, %w;\n"
        ".shared .align 4 .b8 tile[128];\n"
        "mov.u32 %t, %tid.x; mul.wide.u32 %w, %t, 4;\n"
        "ld.param.u64 %in, [in]; ld.param.u64 %scratch, [scratch]; ld.param.u64 %out, [out];\n"
        "mov.u64 %near, tile; cvta.shared.u64 %near, %near;\n"
        "mov.u32 %r0, %t; mov.u32 %r1, %t; mov.u32 %r2, %t; mov.u32 %r3, %t;\n";
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      for (Words& each : registers_) each[lane] = {.value = lane};
      in_[lane] = lane < given ? Word{.value = 7} : Word{.value = kGarbage, .undefined = ~0U};
      near_[lane] = scratch_[lane] = {.value = kGarbage, .undefined = ~0U};
    }
    for (auto steps = 3 + random_.below(10); steps != 0; --steps) step();
    store("%out", out_, random_.below(kRegisters));
    for (const Word& word : out_) matter(word);
  }

  std::string ptx() const { return text_ + "ret;\n}\n"; }

  const unsigned given;
  std::set<std::uint32_t> lines_that_matter;

 private:
  void matter(const Word& word) { lines_that_matter.insert(word.lines.begin(), word.lines.end()); }

  template <class Compute>
  void assign(unsigned to, Compute compute) {
    Words result;
    for (unsigned lane = 0; lane < kLanes; ++lane) result[lane] = compute(lane);
    registers_[to] = result;
  }

  // Adding makes it a value of the kernel's own, and no mere copy of a hole.
  void load(const char* base, const Words& memory, unsigned to) {
    const unsigned flip = random_.below(4);
    line("xor.b32 %x, %t, {}; mad.wide.u32 %a, %x, 4, {}; ld.u32 %x, [%a]; add.u32 %r{}, %x, 1;",
         flip, base, to);
    assign(to, [&](unsigned lane) {
      Word word = memory[lane ^ flip];
      if (word.undefined != 0 && word.lines.empty()) word.lines = {line_};
      return combined(word.value + 1, word.undefined != 0 ? ~0U : 0, word);
    });
  }

  void store(const char* base, Words& memory, unsigned from) {
    const unsigned below = 1 + random_.below(kLanes);
    line(
        "bar.sync 0; setp.lt.u32 %p, %t, {}; add.u64 %a, {}, %w; @%p st.u32 [%a], %r{}; bar.sync "
        "0;",
        below, base, from);
    std::copy_n(registers_[from].begin(), below, memory.begin());
  }

  void step() {
    line(".loc 1 {} 1", ++line_);
    const unsigned to = random_.below(kRegisters), one = random_.below(kRegisters);
    const unsigned other = (one + 1 + random_.below(kRegisters - 1)) % kRegisters,
                   below = random_.below(kLanes + 1);
    const Words a = registers_[one], b = registers_[other];
    switch (random_.below(13)) {
      case 0:
      case 1: return load("%in", in_, to);
      case 2: return load("%near", near_, to);
      case 3: return load("%scratch", scratch_, to);
      case 4: return store("%near", near_, one);
      case 5: return store("%scratch", scratch_, one);
      case 6:
        line("mad.lo.u32 %r{}, %r{}, 3, %r{};", to, one, other);
        return assign(to, [&](unsigned i) {
          return combined(a[i].value * 3 + b[i].value,
                          (a[i].undefined | b[i].undefined) != 0 ? ~0U : 0, a[i], b[i]);
        });
      case 7:
      case 8:
        line("setp.lt.u32 %p, %t, {}; selp.b32 %r{}, %r{}, %r{}, %p;", below, to, one, other);
        return assign(to, [&](unsigned i) { return i < below ? a[i] : b[i]; });
      case 9:
        line("shfl.sync.bfly.b32 %r{}, %r{}, {}, 31, -1;", to, one, below % kLanes);
        return assign(to, [&](unsigned i) { return a[i ^ below % kLanes]; });
      case 10: {
        const std::uint32_t mask = 0xffU << 8 * random_.below(4), shift = 8 * random_.below(3);
        line("and.b32 %x, %r{}, {}; shr.u32 %r{}, %x, {};", one, mask, to, shift);
        return assign(to, [&](unsigned i) {
          return combined((a[i].value & mask) >> shift, (a[i].undefined & mask) >> shift, a[i]);
        });
      }
      case 11:
        line("setp.lt.u32 %p, %t, {}; selp.b32 %x, 1, 0, %p; mul.lo.u32 %r{}, %r{}, %x;", below, to,
             one);
        return assign(to, [&](unsigned i) {
          return i < below ? combined(a[i].value, a[i].undefined != 0 ? ~0U : 0, a[i]) : Word{};
        });
      default: return use_as_address(one, below, a);
    }
  }

  void use_as_address(unsigned from, unsigned below, const Words& words) {
    line(
        "setp.lt.u32 %p, %t, {}; and.b32 %x, %r{}, 31; mad.wide.u32 %a, %x, 4, %out; @%p "
        "red.add.u32 [%a+128], 1;",
        below, from);
    for (unsigned lane = 0; lane < below; ++lane) {
      if ((words[lane].undefined & 31) != 0) matter(words[lane]);
    }
  }

  std::array<Words, kRegisters> registers_;
  Words in_, near_, scratch_, out_;
  std::uint32_t line_ = 0;
};

}  // namespace

TEST_CASE("unwritten values are reported just where the oracle says that they matter") {
  constexpr std::uint64_t kPrograms = kSanitized ? 300 : 2000;
  std::uint64_t wrong = 0, right_despite_loads = 0;
  for (std::uint64_t seed = 1; seed <= kPrograms; ++seed) {
    const UnwrittenProgram program(seed);
    INFO("seed ", seed, ", given ", program.given, "\n", program.ptx());
    Gpu gpu(
        {.gpu = "tiny", .seed = seed, .schedule = kSchedules[seed % 3], .jobs = 1, .check = true});
    const auto in = Buffer<int>::uninitialized(gpu, "in", kLanes);
    in.write(std::vector<int>(program.given, 7));
    const auto out = zeros(gpu, "out", 2 * kLanes);
    launch(gpu, Module::from_ptx({program.ptx()}).kernel("k"), {1, kLanes}, in,
           Buffer<int>::uninitialized(gpu, "scratch", kLanes), out);
    gpu.read(std::vector<int>(kLanes).data(), out.address(), kLanes * sizeof(int));

    CHECK(gpu.findings().empty() == program.lines_that_matter.empty());
    for (const Finding& finding : gpu.findings()) {
      CHECK(finding.kind == "uninitialized");
      CHECK(program.lines_that_matter.contains(finding.sites[0].location.line));
    }
    wrong += !program.lines_that_matter.empty();
    right_despite_loads +=
        program.lines_that_matter.empty() && program.ptx().find("ld.u32") != std::string::npos;
  }
  CHECK(wrong > kPrograms / 5);
  CHECK(right_despite_loads > kPrograms / 5);
}
