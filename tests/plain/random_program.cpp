#include "random_program.h"

#include "support/ptx_writer.h"

namespace warpbox::testing {
namespace {

class ProgramWriter : PtxWriter {
 public:
  explicit ProgramWriter(std::uint64_t seed) : PtxWriter(seed) {}

  RandomProgram write() {
    const unsigned actors = random_.one_in(8) ? 4 : 2 + random_.below(2);
    blocks_ = 1 + random_.below(actors);
    const unsigned per_block = (actors + blocks_ - 1) / blocks_;
    const unsigned spacing = random_.one_in(2) ? 32 : 1;
    warp_mask_ = spacing == 1 ? (1U << per_block) - 1 : 1;
    with_shared_ = per_block > 1 && random_.one_in(3);
    mixed_widths_ = random_.one_in(5);
    with_waits_ = random_.one_in(4);

    text_ =
        ".version 7.0\n.target sm_70\n.address_size 64\n"
        ".visible .entry k(.param .u64 v) {\n"
        ".reg .pred %p, %go; .reg .b32 %id, %v, %x, %y, %seen; .reg .b64 %g, %s, %a;\n"
        ".shared .align 16 .b8 near[32];\n"
        "ld.param.u64 %g, [v]; mov.u64 %s, near; cvta.shared.u64 %s, %s;\n"
        "mov.u32 %id, %tid.x; mov.u32 %x, %ctaid.x; mad.lo.u32 %id, %x, 1000, %id;\n"
        "mov.u32 %v, 0; mov.u32 %seen, 0;\n";
    for (unsigned actor = 0; actor < actors; ++actor) {
      line("setp.eq.u32 %p, %id, {}; @%p bra ACTOR{};",
           actor % blocks_ * 1000 + actor / blocks_ * spacing, actor);
    }
    line("ret;");
    for (unsigned actor = 0; actor < actors; ++actor) {
      line("ACTOR{}:", actor);
      for (auto accesses = 1 + random_.below(6 - actors); accesses != 0; --accesses) {
        if (random_.one_in(3)) synchronise();
        step();
      }
      line("st.u32 [%g+{}], %seen; ret;", 32 + 4 * actor);
    }
    return {.ptx = text_ + "}\n", .config = {{blocks_}, {(per_block - 1) * spacing + 1}}};
  }

 private:
  void synchronise() {
    switch (random_.below(6)) {
      case 0: return line("barrier.sync 0;");
      case 1: return with_waits_ ? void() : line("bar.warp.sync {};", warp_mask_);
      case 2: return line("fence.sc.cta;");
      case 3: return line("fence.sc.{};", blocks_ == 1 ? "cta" : "gpu");
      default: return line("fence.sc.gpu;");
    }
  }

  // The last value read, in %v, may decide whether an access is made, where, or what it writes.
  void step() {
    const bool is_shared = with_shared_ && random_.one_in(2);
    line("add.u64 %a, {}, {};", is_shared ? "%s" : "%g", pick({"0", "0", "0", "4", "16", "16"}));
    if (random_.one_in(10)) line("and.b32 %x, %v, 1; mad.wide.u32 %a, %x, 4, %a;");
    if (with_waits_ && random_.one_in(3)) return wait(is_shared);
    const unsigned label = labels_++;
    if (random_.one_in(7))
      line("setp.{}.u32 %p, %v, 0; @%p bra SKIP{};", pick({"eq", "ne"}), label);
    std::string value = std::to_string(1 + random_.below(3));
    if (random_.one_in(5)) {
      line("add.u32 %x, %v, {};", value);
      value = "%x";
    }
    const std::uint64_t kind = random_.below(8);
    if (kind < 3) {
      load();
    } else if (kind < 6) {
      line("st{}.{} [%a], {};", store_order(), narrow_type(), value);
    } else {
      atomic(value);
    }
    line("SKIP{}:", label);
  }

  const char* load_order() {
    return pick({"", "", ".volatile", ".volatile", ".relaxed.gpu", ".acquire.gpu", ".acquire.cta"});
  }
  const char* store_order() {
    return pick({"", "", ".volatile", ".volatile", ".relaxed.gpu", ".release.gpu", ".release.cta"});
  }
  const char* narrow_type() {
    if (!mixed_widths_ || random_.one_in(2)) return "u32";
    if (random_.one_in(2)) return "u16";
    line("add.u64 %a, %a, {};", random_.below(2));
    return "u8";
  }

  void note_value() { line("mad.lo.u32 %seen, %seen, 13, %v;"); }

  void load() {
    if (mixed_widths_ && random_.one_in(3)) {
      line("and.b64 %a, %a, -8; ld{}.v2.u32 {{%v, %y}}, [%a];", pick({"", ".volatile"}));
      line("mad.lo.u32 %v, %y, 5, %v;");
    } else {
      const char* type = narrow_type();
      line("ld{}.{} %v, [%a];", load_order(), type);
    }
    note_value();
  }

  void atomic(const std::string& value) {
    const char* order = pick({"", "", "", "", ".acq_rel.gpu", ".release.gpu", ".acquire.gpu"});
    const bool is_used = random_.one_in(2);
    const char* result = is_used ? "%v" : "%y";
    if (random_.one_in(5)) {
      line("atom{}.cas.b32 {}, [%a], {}, {};", order, result, random_.below(2), value);
    } else {
      const char* op = pick({"add.u32", "add.u32", "exch.b32", "max.u32", "or.b32", "inc.u32"});
      line("atom{}.{} {}, [%a], {};", order, op, result, random_.one_in(8) ? "0" : value);
    }
    if (is_used) note_value();
  }

  // Nobody may ever write the word, and then the launch hangs.
  void wait(bool is_shared) {
    const unsigned label = labels_++;
    line("WAIT{}: ld{}.u32 %v, [%a];", label, load_order());
    line("setp.eq.u32 %p, %v, {}; @%p bra WAIT{};", is_shared ? "0xcdcdcdcd" : "0", label);
    note_value();
  }

  unsigned blocks_ = 1, warp_mask_ = 1, labels_ = 0;
  bool with_shared_ = false, mixed_widths_ = false, with_waits_ = false;
};

}  // namespace

RandomProgram random_program(std::uint64_t seed) { return ProgramWriter(seed).write(); }

}  // namespace warpbox::testing
