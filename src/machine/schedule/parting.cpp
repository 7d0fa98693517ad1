#include "machine/schedule/parting.h"

#include "machine/schedule/policy.h"

namespace warpbox::machine {

void note_divergence(const Issue& issue) {
  const LaunchContext& launch = issue.launch();
  Warp& warp = issue.warp;
  if (launch.lockstep) return;
  if (warp.left_behind != 0) {
    const LaneMask lanes = issue.lanes.active;
    const bool have_met = (lanes & warp.left_behind) != 0 && (lanes & ~warp.left_behind) != 0;
    // A warp that kept parting at random would never be seen to repeat itself.
    if (!have_met || launch.probing) return;
  }
  Group &taken = warp.groups.front(), &other = warp.groups.back();
  Group &behind = taken.pc < other.pc ? taken : other, &ahead = &behind == &taken ? other : taken;
  // Lanes that only leave would use up the warp's one chance, and show nothing for it.
  const ptx::Op next = launch.program->code[ahead.pc].op;
  if (next == ptx::Op::Exit || (next == ptx::Op::Return && ahead.calls.empty())) return;
  if (!launch.schedule->runs_past_join(issue.sm)) return;
  behind.yielded = true;
  warp.left_behind = behind.lanes;
}

}  // namespace warpbox::machine
