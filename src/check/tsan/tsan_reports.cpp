#include "check/tsan/tsan_reports.h"

#include <fmt/compile.h>

#include <algorithm>

namespace warpbox::check {
namespace {

constexpr std::uintptr_t kExternalPc = std::uintptr_t{1} << 60;
constexpr unsigned kThreadBits = 40;
constexpr std::uintptr_t kThreadMask = (std::uintptr_t{1} << kThreadBits) - 1;
constexpr std::uint32_t kMaxOrigins = (1U << 20) - 1;
constexpr std::size_t kMaxRaces = 200;
constexpr std::uint32_t kRacesBeforeMuting = 64;

/// Set while this host thread replays accesses, because TSan's callbacks carry no context.
thread_local TsanReports* replaying = nullptr;

/// Writes "thread (1,0,0) of block (7,0,0)" without allocating. The format is compiled because
/// Clang and GCC name the function behind `format_to_n` differently in fmt 9, so it would not link.
template <std::size_t N>
void name_thread(char (&text)[N], const ThreadId& id) {
  *fmt::format_to_n(text, N - 1, FMT_COMPILE("thread ({},{},{}) of block ({},{},{})"), id.thread.x,
                    id.thread.y, id.thread.z, id.block.x, id.block.y, id.block.z)
       .out = '\0';
}

}  // namespace

TsanReports::TsanReports(const Options& options) : suppressions_(options.suppressions) {
  races_.reserve(kMaxRaces);
  warpbox_tsan_hooks.symbolize = [](std::uintptr_t pc, WarpboxAddFrame add_frame, void* context) {
    if (replaying != nullptr) replaying->symbolize(pc, add_frame, context);
  };
  warpbox_tsan_hooks.hides = [](void* report, bool suppressed) {
    return replaying != nullptr ? replaying->hides(report, suppressed) : suppressed;
  };
  warpbox_tsan_hooks.summarize = [](const char* summary) {
    return replaying != nullptr ? replaying->summary(summary) : summary;
  };
}

std::uint32_t TsanReports::origin(const TsanActor& actor) {
  const SourceLocation& at = actor.location;
  const std::string key = fmt::format("{} {} {} {} {} {} {} {} {} {}", at.line, at.column,
                                      actor.grid.x, actor.grid.y, actor.grid.z, actor.block.x,
                                      actor.block.y, actor.block.z, actor.function, at.file);
  if (const auto found = origin_numbers_.find(key); found != origin_numbers_.end()) {
    return found->second;
  }
  if (origins_.size() == kMaxOrigins) return kMaxOrigins;
  const Line fresh{static_cast<std::uint32_t>(lines_.size())};
  Line& line = lines_.try_emplace({actor.function, at.file, at.line}, fresh).first->second;
  origins_.push_back({actor, &line});
  return origin_numbers_[key] = static_cast<std::uint32_t>(origins_.size() - 1);
}

bool TsanReports::muted(std::uint32_t origin) const {
  return origin == kMaxOrigins || origins_[origin].line->races > kRacesBeforeMuting;
}

void* TsanReports::pc(std::uint32_t origin, std::uint64_t thread) {
  return reinterpret_cast<void*>(kExternalPc | std::uintptr_t{origin} << kThreadBits |
                                 (thread & kThreadMask));
}

const TsanReports::Origin& TsanReports::origin_of(std::uintptr_t pc) const {
  return origins_[(pc & ~kExternalPc) >> kThreadBits];
}

ThreadId TsanReports::thread_of(std::uintptr_t pc) const {
  const TsanActor& actor = origin_of(pc).actor;
  const std::uint64_t thread = pc & kThreadMask, block_size = actor.block.volume();
  return {actor.grid.coordinates(thread / block_size),
          actor.block.coordinates(thread % block_size)};
}

void TsanReports::symbolize(std::uintptr_t pc, WarpboxAddFrame add_frame, void* context) const {
  if ((pc & ~kExternalPc) >> kThreadBits >= origins_.size()) return;  // Not one of ours.
  const TsanActor& actor = origin_of(pc).actor;
  const auto add = [&](const char* function) {
    add_frame(context, function, actor.location.file.c_str(), static_cast<int>(actor.location.line),
              static_cast<int>(actor.location.column));
  };
  add(actor.function.c_str());
  if (!actor.is_kernel) return;
  // Many GPU threads share a fiber, so the thread's name is a frame and not the fiber's name.
  char name[96];
  name_thread(name, thread_of(pc));
  add(name);
}

TsanReports::Side TsanReports::side_of(void* report, int index) {
  int thread = 0, bytes = 0, write = 0, atomic = 0;
  void* address = nullptr;
  void* trace[8] = {};
  __tsan_get_report_mop(report, index, &thread, &address, &bytes, &write, &atomic, trace, 8);
  for (void* frame : trace) {
    const auto pc = reinterpret_cast<std::uintptr_t>(frame);
    if ((pc & kExternalPc) != 0) return {pc, write != 0, atomic != 0};
  }
  return {};
}

bool TsanReports::covered(const Side& side) const {
  const TsanActor& actor = origin_of(side.pc).actor;
  return suppressions_.covers(actor.function) || suppressions_.covers(actor.location.file);
}

bool TsanReports::hides(void* report, bool suppressed) {
  const char* description = nullptr;
  int unused = 0, accesses = 0;
  void* sleep_trace = nullptr;
  __tsan_get_report_data(report, &description, &unused, &unused, &accesses, &unused, &unused,
                         &unused, &unused, &sleep_trace, 1);
  if (accesses != 2) return suppressed;
  const Side later = side_of(report, 0), earlier = side_of(report, 1);
  if (later.pc == 0 || earlier.pc == 0) return suppressed;

  Line &one = *origin_of(later.pc).line, &other = *origin_of(earlier.pc).line;
  ++one.races;
  const Race race{earlier, later, std::minmax(one.number, other.number)};
  const bool known = std::any_of(races_.begin(), races_.end(),
                                 [&race](const Race& old) { return old.lines == race.lines; });
  if (suppressed || known || races_.size() == kMaxRaces) return true;
  races_.push_back(race);
  return covered(earlier) || covered(later) || suppressions_.covers(*variable_);
}

const char* TsanReports::summary(const char* tsans_own) {
  if (races_described_ == races_.size()) return tsans_own;
  const TsanActor& actor = origin_of(races_.back().later.pc).actor;
  const SourceLocation& at = actor.location;
  *fmt::format_to_n(summary_, sizeof summary_ - 1,
                    FMT_COMPILE("SUMMARY: ThreadSanitizer: data race {}:{}:{} in {}"), at.file,
                    at.line, at.column, actor.function)
       .out = '\0';
  return summary_;
}

void TsanReports::begin(const std::string& variable, MemorySpace space) {
  variable_ = &variable;
  space_ = space;
  replaying = this;
}

Place TsanReports::place_of(const Side& side) const {
  const TsanActor& actor = origin_of(side.pc).actor;
  Place place{.location = actor.location, .access = AccessKind::Read, .function = actor.function};
  if (side.write) place.access = side.atomic ? AccessKind::Atomic : AccessKind::Write;
  if (actor.is_kernel) place.thread = thread_of(side.pc);
  return place;
}

void TsanReports::end() {
  replaying = nullptr;
  for (; races_described_ < races_.size(); ++races_described_) {
    const Race& race = races_[races_described_];
    Mistake mistake{.kind = FindingKind::Race,
                    .space = space_,
                    .variable = *variable_,
                    .places = {place_of(race.earlier), place_of(race.later)},
                    .details = TsanRace{}};
    for (const Place& place : mistake.places) {
      if (place.thread) mistake.kernel = place.function;
    }
    mistakes_.push_back(std::move(mistake));
  }
}

}  // namespace warpbox::check
