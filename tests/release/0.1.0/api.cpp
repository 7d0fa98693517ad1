// A program written against the whole of include/warpbox/ in release 0.1.0, but for lab.h, which
// kernel_lab/test.cpp uses. Run it in this folder. It prints each expectation that fails.
#include <warpbox/basics.h>
#include <warpbox/buffer.h>
#include <warpbox/compile.h>
#include <warpbox/finding.h>
#include <warpbox/gpu.h>
#include <warpbox/module.h>
#include <warpbox/options.h>
#include <warpbox/profile.h>
#include <warpbox/report.h>
#include <warpbox/stats.h>
#include <warpbox/text.h>
#include <warpbox/timeline.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <fstream>

using namespace warpbox;
using std::string;
using std::vector;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using Strings = vector<string>;

int failures = 0;

void expect(bool met, int line, const char* text) {
  if (met) return;
  std::printf("api.cpp:%d: %s\n", line, text);
  failures++;
}
#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), __LINE__, #__VA_ARGS__)

// A program may bind a reference to a field, so its type counts as well as its value.
template <class Field, class Value>
bool same(const Field& field, const Value& value) {
  static_assert(std::is_same_v<Field, Value>, "this field has changed its type");
  return field == value;
}
#define SAME(...) EXPECT(same(__VA_ARGS__))

template <class Exception, class Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Exception& error) {
    return std::strlen(error.what()) > 0;
  }
  return false;
}
#define THROWS(Exception, ...) EXPECT(throws<Exception>([&] { __VA_ARGS__; }))

template <class Enum>
bool counts_from_zero(std::initializer_list<Enum> values) {
  int next = 0;
  for (Enum value : values) {
    if (static_cast<int>(value) != next++) return false;
  }
  return true;
}

bool has(const string& text, const string& part) { return text.find(part) != string::npos; }

const char* const kSource = R"(#include <cassert>
#include <cstdio>
__device__ int counter = 7;
__constant__ int factor = 3;
__managed__ int shared_with_host;
__global__ void add(int* total, int amount) { total[0] += amount; }
__global__ void __launch_bounds__(128) count(const int* keys, int* bins) {
  __shared__ int tile[64];
  tile[threadIdx.x] = keys[threadIdx.x];
  __syncthreads();
  atomicAdd(&bins[tile[63 - threadIdx.x]], 1);
}
struct Pair { int a, b; };
__global__ void store(int* out, Pair pair) { out[0] = pair.a * pair.b * factor + counter; }
__global__ void greet() { printf("hello %d\n", shared_with_host++); }
__device__ __noinline__ int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
__global__ void end(int* v, int how) {
  if (how == 1) *(int*)(size_t)(8 * how) = 1;
  if (how == 2) *(int*)((char*)v + 1) = 1;
  assert(how != 3);
  if (how == 4) __trap();
  if (how == 5) v[0] = down(1000000);
  while (how == 6 && *(volatile int*)v == 0) {}
  while (how == 7) atomicAdd(v, 1);
})";

const Module& module() {
  static const Module compiled = compile_source(kSource, "api.cu");
  return compiled;
}

const SourceLocation kPlace{"a.cu", 3, 9};
const ThreadId kThread{{1, 2, 3}, {4, 5, 6}, 7};

void constants_and_enumerators() {
  static_assert(std::is_same_v<DevicePointer, U64>);
  static_assert(kExitUsage == 64 && kExitCompile == 65 && kExitFinding == 66);
  static_assert(kMaxSourceBytes == 16 << 20 && kTextFileLimit == 16 << 20);
  static_assert(kDefaultMaxInstructions == 4'000'000'000);
  static_assert(std::is_base_of_v<std::runtime_error, Error>);
  static_assert(std::is_base_of_v<Error, UsageError> && std::is_base_of_v<Error, CompileError>);
  THROWS(Error, throw UsageError("a"));
  THROWS(Error, throw CompileError(string("b")));
  THROWS(std::runtime_error, throw Error("c"));

  EXPECT(counts_from_zero({Severity::Warning, Severity::Error}));
  EXPECT(counts_from_zero({Schedule::Hardware, Schedule::Random, Schedule::Serial}));
  EXPECT(counts_from_zero({Limiter::Threads, Limiter::Blocks, Limiter::Registers, Limiter::Shared}));
  EXPECT(counts_from_zero({MemoryKind::Device, MemoryKind::Managed, MemoryKind::Pinned,
                           MemoryKind::Variable, MemoryKind::Constant, MemoryKind::Heap}));
  EXPECT(counts_from_zero({WarpState::Running, WarpState::Memory, WarpState::Barrier,
                           WarpState::SwitchedOut, WarpState::Sleeping}));
  EXPECT(counts_from_zero({LaunchStatus::Completed, LaunchStatus::IllegalAddress,
                           LaunchStatus::MisalignedAddress, LaunchStatus::AssertionFailed,
                           LaunchStatus::Trapped, LaunchStatus::StackOverflow, LaunchStatus::Deadlock,
                           LaunchStatus::OverBudget, LaunchStatus::Interrupted}));

  string names;
  for (const char* name :
       {to_string(Severity::Warning), to_string(Severity::Error), to_string(Schedule::Hardware),
        to_string(Schedule::Random), to_string(Schedule::Serial), to_string(Limiter::Threads),
        to_string(Limiter::Blocks), to_string(Limiter::Registers), to_string(Limiter::Shared)}) {
    names += name + string(" ");
  }
  EXPECT(names == "warning error hardware random serial threads blocks registers shared ");
}

// Each record is made twice, by position and by name, and each field is read back.

void basic_records() {
  for (const Dim3& d : {Dim3{2, 3, 4}, Dim3{.x = 2, .y = 3, .z = 4}}) {
    SAME(d.x, 2u), SAME(d.y, 3u), SAME(d.z, 4u);
    SAME(d.volume(), U64{24}), SAME(d.coordinates(23), Dim3{1, 2, 3});
  }
  for (const auto& l : {kPlace, SourceLocation{.file = "a.cu", .line = 3, .column = 9}}) {
    SAME(l.file, string("a.cu")), SAME(l.line, 3u), SAME(l.column, 9u), EXPECT(l == kPlace);
  }
  for (const auto& t : {kThread, ThreadId{.block = {1, 2, 3}, .thread = {4, 5, 6}, .sm = 7}}) {
    SAME(t.block, Dim3{1, 2, 3}), SAME(t.thread, Dim3{4, 5, 6}), SAME(t.sm, 7u);
  }
  EXPECT(Dim3{} == Dim3{1, 1, 1} && Dim3{5} != Dim3{});
  EXPECT(SourceLocation{} == SourceLocation{"", 0, 0});
  EXPECT(ThreadId{} == ThreadId{{0, 0, 0}, {0, 0, 0}, 0});
}

void option_records() {
  for (const Options& o :
       {Options{"tiny", 2, Schedule::Serial, false, 3, 4, true, false, true, {"a"}, false, true},
        Options{.gpu = "tiny", .seed = 2, .schedule = Schedule::Serial, .l1 = false, .jobs = 3,
                .max_instructions = 4, .check = true, .tsan = false, .strict = true,
                .suppressions = {"a"}, .hot_spots = false, .timeline = true}}) {
    SAME(o.gpu, string("tiny")), SAME(o.seed, U64{2}), SAME(o.schedule, Schedule::Serial);
    SAME(o.l1, false), SAME(o.jobs, 3u), SAME(o.max_instructions, U64{4}), SAME(o.check, true);
    SAME(o.tsan, false), SAME(o.strict, true), SAME(o.suppressions, Strings{"a"});
    SAME(o.hot_spots, false), SAME(o.timeline, true);
  }
  const Options o;
  EXPECT(o.gpu == "gtx1080" && o.seed == 1 && o.schedule == Schedule::Hardware && o.l1);
  EXPECT(o.jobs == 0 && o.max_instructions == kDefaultMaxInstructions && o.suppressions.empty());
  EXPECT(!o.check && !o.tsan && !o.strict && !o.hot_spots && !o.timeline);
}

void finding_records() {
  const Site site{kPlace, "read", kThread, "label", "k"};
  for (const Site& s : {site, Site{.location = kPlace, .access = "read", .thread = kThread,
                                   .label = "label", .function = "k"}}) {
    SAME(s.location, kPlace), SAME(s.access, string("read")), SAME(s.thread, std::optional(kThread));
    SAME(s.label, string("label")), SAME(s.function, string("k"));
  }
  const StoryStep step{1, kThread, kPlace, "write", "5", "L2", "6", "7", true, false, "text"};
  for (const StoryStep& s :
       {step, StoryStep{.cycle = 1, .thread = kThread, .location = kPlace, .access = "write",
                        .value = "5", .level = "L2", .memory = "6", .cached = "7", .stale = true,
                        .loses_update = false, .text = "text"}}) {
    SAME(s.cycle, U64{1}), SAME(s.thread, kThread), SAME(s.location, kPlace);
    SAME(s.access, string("write")), SAME(s.value, string("5")), SAME(s.level, string("L2"));
    SAME(s.memory, string("6")), SAME(s.cached, string("7")), SAME(s.stale, true);
    SAME(s.loses_update, false), SAME(s.text, string("text"));
  }
  for (const Finding& f :
       {Finding{"race", Severity::Warning, "global", "k", "m", "v", 2, 3, {site}, {"n"}, {"h"}, "0",
                {step}},
        Finding{.kind = "race", .severity = Severity::Warning, .space = "global", .kernel = "k",
                .message = "m", .variable = "v", .count = 2, .lost_updates = 3, .sites = {site},
                .notes = {"n"}, .helps = {"h"}, .initial_value = "0", .story = {step}}}) {
    SAME(f.kind, string("race")), SAME(f.severity, Severity::Warning);
    SAME(f.space, string("global")), SAME(f.kernel, string("k")), SAME(f.message, string("m"));
    SAME(f.variable, string("v")), SAME(f.count, U64{2}), SAME(f.lost_updates, std::optional<U64>(3));
    SAME(f.notes, Strings{"n"}), SAME(f.helps, Strings{"h"}), SAME(f.initial_value, string("0"));
    const vector<Site>& sites = f.sites;
    const vector<StoryStep>& story = f.story;
    EXPECT(sites.at(0).label == "label" && story.at(0).text == "text");
  }
  EXPECT(Finding{}.severity == Severity::Error && Finding{}.count == 1 && !Finding{}.lost_updates);
}

void profile_records() {
  for (const Profile& p :
       {Profile{"n", "d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, {19}, 20, 21,
                22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39.5, 40.5, 41.5,
                42.5, true},
        Profile{.name = "n", .device_name = "d", .compute_major = 1, .compute_minor = 2,
                .clock_mhz = 3, .sms = 4, .cores_per_sm = 5, .double_cores_per_sm = 6,
                .special_units_per_sm = 7, .schedulers_per_sm = 8, .issue_width = 9,
                .threads_per_sm = 10, .blocks_per_sm = 11, .registers_per_sm = 12,
                .register_unit = 13, .warp_unit = 14, .shared_per_sm = 15, .shared_unit = 16,
                .shared_reserved_per_block = 17, .l1_bytes = 18, .carveouts = {19},
                .threads_per_block = 20, .registers_per_thread = 21, .shared_per_block = 22,
                .shared_per_block_optin = 23, .memory_bytes = 24, .memory_bus_bits = 25,
                .dram_gb_per_second = 26, .host_link_gb_per_second = 27, .l2_bytes = 28,
                .l2_slices = 29, .l2_interleave = 30, .sm_bytes_per_cycle = 31, .alu_latency = 32,
                .shared_latency = 33, .l1_latency = 34, .l2_latency = 35, .dram_latency = 36,
                .barrier_latency = 37, .launch_latency = 38, .block_dispatch_cycles = 39.5,
                .l2_sector_cycles = 40.5, .atomic_step_cycles = 41.5, .shared_atomic_cycles = 42.5,
                .merges_uniform_atomics = true}}) {
    SAME(p.name, string("n")), SAME(p.device_name, string("d")), SAME(p.compute_major, 1u);
    SAME(p.compute_minor, 2u), SAME(p.clock_mhz, 3u), SAME(p.sms, 4u), SAME(p.cores_per_sm, 5u);
    SAME(p.double_cores_per_sm, 6u), SAME(p.special_units_per_sm, 7u), SAME(p.schedulers_per_sm, 8u);
    SAME(p.issue_width, 9u), SAME(p.threads_per_sm, 10u), SAME(p.blocks_per_sm, 11u);
    SAME(p.registers_per_sm, 12u), SAME(p.register_unit, 13u), SAME(p.warp_unit, 14u);
    SAME(p.shared_per_sm, 15u), SAME(p.shared_unit, 16u), SAME(p.shared_reserved_per_block, 17u);
    SAME(p.l1_bytes, 18u), SAME(p.carveouts, vector<U32>{19}), SAME(p.threads_per_block, 20u);
    SAME(p.registers_per_thread, 21u), SAME(p.shared_per_block, 22u);
    SAME(p.shared_per_block_optin, 23u), SAME(p.memory_bytes, U64{24}), SAME(p.memory_bus_bits, 25u);
    SAME(p.dram_gb_per_second, 26u), SAME(p.host_link_gb_per_second, 27u), SAME(p.l2_bytes, 28u);
    SAME(p.l2_slices, 29u), SAME(p.l2_interleave, 30u), SAME(p.sm_bytes_per_cycle, 31u);
    SAME(p.alu_latency, 32u), SAME(p.shared_latency, 33u), SAME(p.l1_latency, 34u);
    SAME(p.l2_latency, 35u), SAME(p.dram_latency, 36u), SAME(p.barrier_latency, 37u);
    SAME(p.launch_latency, 38u), SAME(p.block_dispatch_cycles, 39.5), SAME(p.l2_sector_cycles, 40.5);
    SAME(p.atomic_step_cycles, 41.5), SAME(p.shared_atomic_cycles, 42.5);
    SAME(p.merges_uniform_atomics, true);
  }
  for (const BlockNeeds& n :
       {BlockNeeds{1, 2, 3, 4},
        BlockNeeds{.threads = 1, .registers_per_thread = 2, .shared_bytes = 3, .carveout_percent = 4}}) {
    SAME(n.threads, 1u), SAME(n.registers_per_thread, 2u), SAME(n.shared_bytes, U64{3});
    SAME(n.carveout_percent, 4);
  }
  EXPECT(BlockNeeds{}.carveout_percent == -1);
  for (const Occupancy& o :
       {Occupancy{1, Limiter::Shared, 2, 3, 4, 5, 6, {7, 8, 9, 10}},
        Occupancy{.blocks_per_sm = 1, .limited_by = Limiter::Shared, .warps_per_block = 2,
                  .registers_per_block = 3, .shared_per_block = 4, .shared_per_sm = 5, .l1_bytes = 6,
                  .allowed = {7, 8, 9, 10}}}) {
    SAME(o.blocks_per_sm, 1u), SAME(o.limited_by, Limiter::Shared), SAME(o.warps_per_block, 2u);
    SAME(o.registers_per_block, 3u), SAME(o.shared_per_block, 4u), SAME(o.shared_per_sm, 5u);
    SAME(o.l1_bytes, 6u), SAME(o.allowed, std::array<U32, 4>{7, 8, 9, 10});
  }
}

void timeline_records() {
  const BlockSpan block{1, 2, 3, 4, 5};
  for (const auto& b : {block, BlockSpan{.block = 1, .sm = 2, .slot = 3, .start = 4, .end = 5}}) {
    SAME(b.block, U64{1}), SAME(b.sm, 2u), SAME(b.slot, 3u), SAME(b.start, U64{4}), SAME(b.end, U64{5});
  }
  const WarpSpan warp{1, 2, 3, WarpState::Barrier, 4, 5, 6};
  for (const auto& w : {warp, WarpSpan{.block = 1, .warp = 2, .slot = 3, .state = WarpState::Barrier,
                                       .line = 4, .start = 5, .end = 6}}) {
    SAME(w.block, U64{1}), SAME(w.warp, 2u), SAME(w.slot, 3u), SAME(w.state, WarpState::Barrier);
    SAME(w.line, 4u), SAME(w.start, U64{5}), SAME(w.end, U64{6});
  }
  for (const Timeline& t :
       {Timeline{{block}, 1, {warp}, 2},
        Timeline{.blocks = {block}, .blocks_left_out = 1, .warps = {warp}, .warp_spans_left_out = 2}}) {
    const vector<BlockSpan>& blocks = t.blocks;
    const vector<WarpSpan>& warps = t.warps;
    EXPECT(blocks.at(0).end == 5 && warps.at(0).end == 6);
    SAME(t.blocks_left_out, U64{1}), SAME(t.warp_spans_left_out, U64{2});
  }
}

void statistics_records() {
  const Stalls stalls{1, 2, 3, 4, 5};
  for (const Stalls& s : {stalls, Stalls{.memory = 1, .barrier = 2, .dependency = 3,
                                         .switched_out = 4, .sleeping = 5}}) {
    SAME(s.memory, U64{1}), SAME(s.barrier, U64{2}), SAME(s.dependency, U64{3});
    SAME(s.switched_out, U64{4}), SAME(s.sleeping, U64{5});
  }
  const LineCost line{kPlace, 1, 2};
  for (const auto& l : {line, LineCost{.location = kPlace, .warp_instructions = 1, .cycles = 2}}) {
    SAME(l.location, kPlace), SAME(l.warp_instructions, U64{1}), SAME(l.cycles, U64{2});
  }
  const HotAddress hot{"b[1]", "shared", 2};
  for (const auto& h : {hot, HotAddress{.name = "b[1]", .space = "shared", .atomics = 2}}) {
    SAME(h.name, string("b[1]")), SAME(h.space, string("shared")), SAME(h.atomics, U64{2});
  }
  for (const LaunchStats& s :
       {LaunchStats{"k", {1}, {2}, 3, 4, 5, {6}, 7, 8.5, 9, 10, stalls, 11, 12, 13, 14, 15, 16, 17, 18,
                    19, 20, 21, 22, 23, {line}, {hot}, {{}, 24}},
        LaunchStats{.kernel = "k", .grid = {1}, .block = {2}, .stream = 3, .registers_per_thread = 4,
                    .shared_bytes = 5, .occupancy = {6}, .cycles = 7, .microseconds = 8.5,
                    .warp_instructions = 9, .dual_issued = 10, .stalls = stalls, .global_loads = 11,
                    .global_stores = 12, .sectors = 13, .l1_hits = 14, .l1_misses = 15, .l2_hits = 16,
                    .l2_misses = 17, .dram_bytes = 18, .shared_accesses = 19, .bank_conflicts = 20,
                    .atomics = 21, .shared_atomics = 22, .atomic_steps = 23, .lines = {line},
                    .hot_addresses = {hot}, .timeline = {{}, 24}}}) {
    SAME(s.kernel, string("k")), SAME(s.grid, Dim3{1}), SAME(s.block, Dim3{2}), SAME(s.stream, 3u);
    SAME(s.registers_per_thread, 4u), SAME(s.shared_bytes, 5u), SAME(s.occupancy.blocks_per_sm, 6u);
    SAME(s.cycles, U64{7}), SAME(s.microseconds, 8.5), SAME(s.warp_instructions, U64{9});
    SAME(s.dual_issued, U64{10}), SAME(s.stalls.sleeping, U64{5}), SAME(s.global_loads, U64{11});
    SAME(s.global_stores, U64{12}), SAME(s.sectors, U64{13}), SAME(s.l1_hits, U64{14});
    SAME(s.l1_misses, U64{15}), SAME(s.l2_hits, U64{16}), SAME(s.l2_misses, U64{17});
    SAME(s.dram_bytes, U64{18}), SAME(s.shared_accesses, U64{19}), SAME(s.bank_conflicts, U64{20});
    SAME(s.atomics, U64{21}), SAME(s.shared_atomics, U64{22}), SAME(s.atomic_steps, U64{23});
    const vector<LineCost>& lines = s.lines;
    const vector<HotAddress>& addresses = s.hot_addresses;
    EXPECT(lines.at(0).cycles == 2 && addresses.at(0).atomics == 2 && s.timeline.blocks_left_out == 24);
  }
}

void report_records() {
  const SuppressionUse use{"race:k", kPlace, 1};
  for (const auto& u : {use, SuppressionUse{.rule = "race:k", .location = kPlace, .findings = 1}}) {
    SAME(u.rule, string("race:k")), SAME(u.location, kPlace), SAME(u.findings, U64{1});
  }
  for (const Report& r :
       {Report{{"tiny"}, {"n"}, {{"race"}}, 1, {use}, {{"k"}}, 2},
        Report{.options = {"tiny"}, .profile = {"n"}, .findings = {{"race"}}, .findings_left_out = 1,
               .suppressions = {use}, .launches = {{"k"}}, .launches_left_out = 2}}) {
    const vector<Finding>& findings = r.findings;
    const vector<SuppressionUse>& uses = r.suppressions;
    const vector<LaunchStats>& launches = r.launches;
    EXPECT(r.options.gpu == "tiny" && r.profile.name == "n" && findings.at(0).kind == "race");
    EXPECT(uses.at(0).findings == 1 && launches.at(0).kernel == "k" && r.has_error());
    SAME(r.findings_left_out, U64{1}), SAME(r.launches_left_out, U64{2});
  }
  EXPECT(!Report{.findings = {{"race", Severity::Warning}}}.has_error());
}

void memory_records() {
  const AllocationLabel label{"v", kPlace};
  for (const auto& l : {label, AllocationLabel{.name = "v", .location = kPlace}}) {
    SAME(l.name, string("v")), SAME(l.location, kPlace);
  }
  for (const AllocationInfo& a :
       {AllocationInfo{1, 2, MemoryKind::Heap, label, true, kPlace},
        AllocationInfo{.base = 1, .size = 2, .kind = MemoryKind::Heap, .label = label, .freed = true,
                       .freed_at = kPlace}}) {
    SAME(a.base, U64{1}), SAME(a.size, U64{2}), SAME(a.kind, MemoryKind::Heap);
    SAME(a.label.name, string("v")), SAME(a.freed, true), SAME(a.freed_at, kPlace);
  }
  for (const Ordering& o : {Ordering{true, 1, 2, {3}, "host", kPlace},
                            Ordering{.concurrent = true, .stream = 1, .position = 2, .after = {3},
                                     .call = "host", .location = kPlace}}) {
    SAME(o.concurrent, true), SAME(o.stream, 1u), SAME(o.position, U64{2});
    SAME(o.after, vector<U64>{3}), SAME(o.call, string("host")), SAME(o.location, kPlace);
  }
  void* host = &failures;
  for (const auto& m : {ManagedVariable{"s", 1, host},
                        ManagedVariable{.symbol = "s", .unit = 1, .host = host}}) {
    SAME(m.symbol, string("s")), SAME(m.unit, std::size_t{1}), SAME(m.host, host);
  }
  for (const auto& p : {Gpu::BusyPage{1, true}, Gpu::BusyPage{.address = 1, .written = true}}) {
    SAME(p.address, U64{1}), SAME(p.written, true);
  }
  for (const auto& l : {DeviceLimits{1, 2}, DeviceLimits{.heap_bytes = 1, .printf_bytes = 2}}) {
    SAME(l.heap_bytes, U64{1}), SAME(l.printf_bytes, U64{2});
  }
  EXPECT(DeviceLimits{}.heap_bytes == 8 << 20 && DeviceLimits{}.printf_bytes == 64 << 20);
}

void launch_records() {
  for (const LaunchConfig& c : {LaunchConfig{{1}, {2}, 3, 4, true},
                                LaunchConfig{.grid = {1}, .block = {2}, .dynamic_shared_bytes = 3,
                                             .carveout_percent = 4, .cooperative = true}}) {
    SAME(c.grid, Dim3{1}), SAME(c.block, Dim3{2}), SAME(c.dynamic_shared_bytes, U64{3});
    SAME(c.carveout_percent, 4), SAME(c.cooperative, true);
  }
  EXPECT(LaunchConfig{}.carveout_percent == -1 && !LaunchConfig{}.cooperative);
  for (const LaunchResult& r :
       {LaunchResult{LaunchStatus::Trapped, {"k"}, "o", "e"},
        LaunchResult{.status = LaunchStatus::Trapped, .stats = {"k"}, .output = "o", .errors = "e"}}) {
    SAME(r.status, LaunchStatus::Trapped), SAME(r.stats.kernel, string("k"));
    SAME(r.output, string("o")), SAME(r.errors, string("e"));
  }
  for (const Progress& p :
       {Progress{"k", 1, 2, 3},
        Progress{.kernel = "k", .blocks_done = 1, .blocks = 2, .warp_instructions = 3}}) {
    SAME(p.kernel, std::string_view("k")), SAME(p.blocks_done, U64{1}), SAME(p.blocks, U64{2});
    SAME(p.warp_instructions, U64{3});
  }
  const Parameter parameter{"n", 1, 2};
  for (const Parameter& p : {parameter, Parameter{.name = "n", .offset = 1, .size = 2}}) {
    SAME(p.name, string("n")), SAME(p.offset, 1u), SAME(p.size, 2u);
  }
  const std::shared_ptr<const ptx::Program> program = module().program();
  for (const Kernel& k :
       {Kernel{program, 1, "s", "n", "n()", kPlace, {parameter}, 2, 3, 4, 5, 6},
        Kernel{.program = program, .index = 1, .symbol = "s", .name = "n", .signature = "n()",
               .location = kPlace, .parameters = {parameter}, .parameter_bytes = 2,
               .registers_per_thread = 3, .static_shared_bytes = 4, .local_bytes = 5,
               .max_threads = 6}}) {
    SAME(k.program, program), SAME(k.index, 1u), SAME(k.symbol, string("s")), SAME(k.name, string("n"));
    SAME(k.signature, string("n()")), SAME(k.location, kPlace), SAME(k.parameter_bytes, 2u);
    SAME(k.registers_per_thread, 3u), SAME(k.static_shared_bytes, 4u), SAME(k.local_bytes, 5u);
    SAME(k.max_threads, 6u);
    const vector<Parameter>& parameters = k.parameters;
    EXPECT(parameters.at(0).size == 2);
  }
}

void compiler_records() {
  for (const ToolCall& c :
       {ToolCall{{"c"}, "i", {"r"}, 1.5, 2, {"A=1"}, "n"},
        ToolCall{.command = {"c"}, .input = "i", .reads = {"r"}, .max_seconds = 1.5,
                 .max_output_bytes = 2, .environment = {"A=1"}, .name = "n"}}) {
    SAME(c.command, Strings{"c"}), SAME(c.input, string("i")), SAME(c.reads, Strings{"r"});
    SAME(c.max_seconds, 1.5), SAME(c.max_output_bytes, U64{2}), SAME(c.environment, Strings{"A=1"});
    SAME(c.name, string("n"));
  }
  EXPECT(ToolCall{}.max_seconds == 0 && ToolCall{}.max_output_bytes == 1u << 30);
  for (const ToolResult& r : {ToolResult{1, "o", "e", true, false},
                              ToolResult{.status = 1, .output = "o", .errors = "e",
                                         .timed_out = true, .too_much_output = false}}) {
    SAME(r.status, 1), SAME(r.output, string("o")), SAME(r.errors, string("e"));
    SAME(r.timed_out, true), SAME(r.too_much_output, false);
  }
  for (const auto& o : {CompileOptions{{"-DA"}, "19", run_tool},
                        CompileOptions{.flags = {"-DA"}, .llvm = "19", .run_tool = run_tool}}) {
    const std::function<ToolResult(const ToolCall&)>& hook = o.run_tool;
    SAME(o.flags, Strings{"-DA"}), SAME(o.llvm, string("19")), EXPECT(hook);
  }
  for (const DeviceCode& d : {DeviceCode{"p", "w"}, DeviceCode{.ptx = "p", .warnings = "w"}}) {
    SAME(d.ptx, string("p")), SAME(d.warnings, string("w"));
  }
}

// The functions.

void tools() {
  const ToolResult ran = run_tool({.command = {"sh", "-c", "cat; echo $0 $A >&2; exit 3"},
                                   .input = "in", .environment = {"A=1"}, .name = "named"});
  EXPECT(ran.status == 3 && ran.output == "in" && ran.errors == "named 1\n");
  EXPECT(run_tool({.command = {"./no such program"}}).status == 127);
  EXPECT(run_tool({.command = {"yes"}, .max_output_bytes = 100}).too_much_output);
  EXPECT(run_tool({.command = {"sleep", "1000"}, .max_seconds = 0.01}).timed_out);
  const string& prefix = install_prefix();
  EXPECT(std::ifstream(prefix + "/include/warpbox/gpu.h").good());
}

void compiling() {
  EXPECT(has(compile_to_ptx("one_block.cu").ptx, ".entry _Z6numberPi"));
  EXPECT(compile_module({"one_block.cu", "mistakes.cu"}).kernels().size() == 6);

  int calls = 0;
  const CompileOptions options{.flags = {"-DNAME=named"}, .run_tool = [&](const ToolCall& call) {
                                 calls++;
                                 return run_tool(call);
                               }};
  const DeviceCode code = compile_text_to_ptx("#warning mind\n__global__ void NAME() {}", "t.cu", options);
  EXPECT(calls > 0 && has(code.warnings, "t.cu:1:") && has(code.warnings, "mind"));
  EXPECT(Module::from_ptx({code.ptx}).kernel("named").location.file == "t.cu");
  EXPECT(compile_source("__global__ void k() {}").kernel("k").location.file == "kernel.cu");
  THROWS(CompileError, compile_text_to_ptx("oops"));
  THROWS(CompileError, Module::from_ptx({"oops"}));
  THROWS(UsageError, compile_to_ptx("missing.cu", options));
  THROWS(UsageError, compile_module({"one_block.cu"}, {.llvm = "99"}));
  THROWS(UsageError, compile_source("", "a.cu", {.llvm = "99"}));
}

void kernels() {
  const vector<Kernel>& all = module().kernels();
  const Kernel& count = module().kernel("count");
  EXPECT(all.size() == 5 && all.at(count.index).name == "count");
  EXPECT(count.symbol == "_Z5countPKiPi" && count.signature == "count(int const*, int*)");
  EXPECT(&module().kernel(count.symbol) == &count && &module().kernel(count.signature) == &count);
  EXPECT(module().find_kernel(count.symbol, 0) == &count && !module().find_kernel("none", 0));
  EXPECT(count.program == module().program() && count.location.line == 7);
  EXPECT(count.parameters.at(1).name == "bins" && count.parameters.at(1).offset == 8);
  EXPECT(count.parameters.at(1).size == 8 && count.parameter_bytes == 16);
  EXPECT(count.static_shared_bytes == 256 && count.local_bytes == 0 && count.max_threads == 128);
  THROWS(UsageError, module().kernel("none"));
}

void profiles() {
  const Strings names = builtin_profiles();
  for (const string name : {"gtx1080", "h200", "tiny"}) {
    EXPECT(std::count(names.begin(), names.end(), name) == 1 && load_profile(name).name == name);
    EXPECT(has(builtin_profile_text(name), "\nsms = "));
  }
  EXPECT(builtin_profile_text("none").empty());
  THROWS(UsageError, load_profile("none"));

  const Profile based = load_profile("based.toml");
  EXPECT(based.device_name == "A GTX 1080 with slow memory" && based.sms == 4);
  EXPECT(based.dram_latency == 2000 && based.shared_per_sm == 98'304);

  const Profile p = load_profile("full.toml");
  EXPECT(p.device_name == "A quarter of an H200" && p.compute_major == 9 && p.compute_minor == 0);
  EXPECT(p.clock_mhz == 1980 && p.sms == 33 && p.cores_per_sm == 128 && p.double_cores_per_sm == 64);
  EXPECT(p.special_units_per_sm == 16 && p.schedulers_per_sm == 4 && p.issue_width == 1);
  EXPECT(p.threads_per_sm == 2048 && p.blocks_per_sm == 32 && p.registers_per_sm == 65'536);
  EXPECT(p.register_unit == 256 && p.warp_unit == 4 && p.shared_per_sm == 233'472);
  EXPECT(p.shared_unit == 128 && p.shared_reserved_per_block == 1024 && p.l1_bytes == 262'144);
  EXPECT(p.carveouts == vector<U32>{0, 8192, 16'384, 32'768, 65'536, 102'400, 135'168, 167'936,
                                    200'704, 233'472});
  EXPECT(p.threads_per_block == 1024 && p.registers_per_thread == 255 && p.shared_per_block == 49'152);
  EXPECT(p.shared_per_block_optin == 232'448 && p.memory_bytes == 149'250'113'536);
  EXPECT(p.memory_bus_bits == 6144 && p.dram_gb_per_second == 4800 && p.host_link_gb_per_second == 50);
  EXPECT(p.l2_bytes == 62'914'560 && p.l2_slices == 80 && p.l2_interleave == 512);
  EXPECT(p.sm_bytes_per_cycle == 64 && p.alu_latency == 4 && p.shared_latency == 29);
  EXPECT(p.l1_latency == 33 && p.l2_latency == 260 && p.dram_latency == 650 && p.barrier_latency == 20);
  EXPECT(p.launch_latency == 5000 && p.block_dispatch_cycles == 2.0 && p.l2_sector_cycles == 1.0);
  EXPECT(p.atomic_step_cycles == 1.45 && p.shared_atomic_cycles == 0.5 && p.merges_uniform_atomics);

  const Occupancy fit = occupancy(based, {256, 40, 20'000});
  EXPECT(fit.blocks_per_sm == 4 && fit.limited_by == Limiter::Shared && fit.warps_per_block == 8);
  EXPECT(fit.registers_per_block == 10'240 && fit.shared_per_block == 20'224);
  EXPECT(fit.allowed == std::array<U32, 4>{8, 32, 6, 4});
}

void text() {
  EXPECT(decode_text("\xEF\xBB\xBF" "a\r\nb\r") == "a\nb\n");
  EXPECT(decode_text(std::string_view("\xFF\xFE\xE9\0", 4)) == "\xC3\xA9");
  EXPECT(decode_text(std::string_view("\xFF\xFE\0\0a\0\0\0", 8)) == "a");
  EXPECT(decode_text("Zo\xEB\n") == "Zo\xEB\n" && valid_utf8("Zo\xEB\n") == "Zo\xEF\xBF\xBD\n");
  EXPECT(read_text_file("program_lab/cases/few.in") == "1 2 3 4\n");
  THROWS(UsageError, read_text_file("program_lab/cases/few.in", 7));
  THROWS(UsageError, read_text_file("missing"));

  const string shown = to_text({.kind = "mine", .message = "a headline",
                                .sites = {{.location = {"mistakes.cu", 4, 49}, .label = "a label"}},
                                .notes = {"a note"}, .helps = {"a help"}});
  for (const char* part : {"error[mine]: a headline", "mistakes.cu:4:", "total[0] += 5;", "a label",
                           "a note", "a help"}) {
    EXPECT(has(shown, part));
  }
}

void memory() {
  static_assert(!std::is_copy_constructible_v<Gpu> && !std::is_copy_assignable_v<Gpu>);
  THROWS(UsageError, Gpu({.gpu = "none"}));
  THROWS(UsageError, Gpu({.suppressions = {"missing"}}));
  Gpu gpu;
  const Gpu& view = gpu;
  EXPECT(view.options().seed == 1 && view.profile().sms == 20);

  const DevicePointer a = gpu.allocate(8, {"a", kPlace}), b = allocate_named(gpu, "b", 8);
  EXPECT(Gpu::is_device_address(a) && !Gpu::is_device_address(0) && view.allocated_bytes() >= 16);
  EXPECT(gpu.allocate(U64{1} << 50) == 0);
  THROWS(UsageError, allocate_named(gpu, "huge", U64{1} << 50));

  char bytes[8] = {};
  gpu.write(a, "abcdefg", 8);
  gpu.copy(b, a, 8);
  gpu.fill(b + 1, 'x', 2);
  gpu.read(bytes, b, 8);
  EXPECT(string(bytes) == "axxdefg");
  THROWS(UsageError, gpu.write(a + 1, bytes, 8, {}));
  THROWS(UsageError, gpu.read(bytes, a + 1, 8, {}));
  THROWS(UsageError, gpu.copy(a + 1, b, 8, {}));
  THROWS(UsageError, gpu.fill(a + 1, 0, 8, {}));

  const std::optional<AllocationInfo> found = view.find(a + 3);
  EXPECT(found->base == a && found->size == 8 && found->kind == MemoryKind::Device && !found->freed);
  EXPECT(found->label.name == "a" && found->label.location == kPlace && !view.find(0));
  EXPECT(gpu.free(a, kPlace) && !gpu.free(a) && view.find(a)->freed && view.find(a)->freed_at == kPlace);
}

void variables() {
  int storage = 41;
  Gpu gpu;
  gpu.load(module(), {{"shared_with_host", 0, &storage}});
  gpu.load(module());
  EXPECT(gpu.variable(module(), "counter")->kind == MemoryKind::Variable);
  EXPECT(gpu.variable(module(), "factor", 0)->kind == MemoryKind::Constant);
  EXPECT(gpu.variable(module(), "shared_with_host")->kind == MemoryKind::Managed);
  EXPECT(!gpu.variable(module(), "none"));
  EXPECT(launch(gpu, module().kernel("greet"), {1, 1}).output == "hello 41\n" && storage == 42);
  DeviceLimits& limits = gpu.limits();
  limits.printf_bytes = 0;
  EXPECT(!has(launch(gpu, module().kernel("greet"), {1, 1}).output, "hello"));
}

struct Pair {
  int a, b;
};

void buffers_and_arguments() {
  Gpu gpu;
  static_assert(std::is_same_v<Buffer<const int>::Value, int>);
  const Buffer<int> out = Buffer<int>::uninitialized(gpu, "out", 2), copy = out;
  out.write({1, 2});
  EXPECT(out.name() == "out" && out.size() == 2 && gpu.find(out.address())->label.name == "out");
  EXPECT(copy.read() == vector<int>{1, 2});
  THROWS(UsageError, out.write({1, 2, 3}));

  const Shape flat(2, 64, 16), square(Dim3{2, 2}, Dim3{8, 8});
  const LaunchConfig& config = flat;
  EXPECT(config.grid == Dim3{2} && config.block == Dim3{64} && config.dynamic_shared_bytes == 16);
  EXPECT(square.block == Dim3{8, 8} && Shape(Dim3{}, Dim3{}, 4).dynamic_shared_bytes == 4);
  EXPECT(Shape::covering(257, 256).grid.x == 2 && Shape::covering(0, 32, 8).grid.x == 1);

  const Argument number(5);
  const std::type_info* const& type = number.type;
  EXPECT(*type == typeid(int) && Argument(out).text == "out"), SAME(number.text, string("5"));
  SAME(number.bytes, vector<std::byte>{std::byte{5}, {}, {}, {}});
  const vector<Argument> arguments{Argument(out), Argument(Pair{4, 5})};
  const Kernel& store = module().kernel("store");
  EXPECT(parameter_list(arguments) == "(int*, Pair)");
  EXPECT(accepts(store, arguments) && !accepts(store, {number}));
  EXPECT(launch_with(gpu, store, {1, 1}, arguments).status == LaunchStatus::Completed);
  EXPECT(out.read()[0] == 67);
  THROWS(UsageError, launch(gpu, store, {1, 1}, out, 5));
}

void a_correct_launch() {
  Gpu gpu({.gpu = "tiny", .check = true, .hot_spots = true, .timeline = true});
  const Kernel& count = module().kernel("count");
  const Buffer<const int> keys(gpu, "keys", vector<int>(64, 1));
  const Buffer<int> bins(gpu, "bins", {0, 0});
  const DevicePointer arguments[] = {keys.address(), bins.address()};
  const auto bytes = std::as_bytes(std::span(arguments));
  EXPECT(gpu.launch_problem(count, {{3}, {64}}).empty() && !gpu.launch_problem(count, {{3}, {256}}).empty());
  THROWS(UsageError, gpu.launch(count, {{3}, {256}}, bytes));
  EXPECT(gpu.occupancy(count, {{3}, {64}}).limited_by == Limiter::Blocks);

  const LaunchStats s = gpu.launch(count, {{3}, {64}}, bytes).stats;
  EXPECT(bins.read() == vector<int>{0, 192} && gpu.findings().empty());
  EXPECT(s.kernel == "count" && s.grid == Dim3{3} && s.block == Dim3{64} && s.shared_bytes == 256);
  EXPECT(s.occupancy.blocks_per_sm == 8 && s.global_loads == 6 && s.sectors == 24);
  EXPECT(s.shared_accesses == 12 && s.bank_conflicts == 0 && s.atomics == 192 && s.shared_atomics == 0);
  EXPECT(s.cycles > 0 && s.microseconds > 0 && s.stalls.memory > 0 && !s.lines.empty());
  EXPECT(s.hot_addresses.at(0).name == "bins[1]" && s.hot_addresses.at(0).atomics == 192);
  EXPECT(s.timeline.blocks.size() == 3 && !s.timeline.warps.empty());
  const Report report = gpu.report();
  EXPECT(report.options.check && report.profile.name == "tiny" && !report.has_error());
  EXPECT(report.launches.at(0).cycles == s.cycles);
}

void a_race() {
  Gpu gpu({.check = true});
  const Buffer<int> total(gpu, "total", {0});
  launch(gpu, module().kernel("add"), {2, 1}, total, 5);
  const vector<Finding> findings = gpu.findings();
  const Finding& race = findings.at(0);
  EXPECT(total.read()[0] == 5 && race.kind == "race" && race.severity == Severity::Error);
  EXPECT(race.kind.size() == 4 && std::strcmp(race.kind.c_str(), "race") == 0 && "a " + race.kind == "a race");
  EXPECT(race.space == "global" && race.kernel == "add" && race.variable == "total");
  EXPECT(race.count == 2 && race.lost_updates == 1u && race.initial_value == "0");
  EXPECT(!race.message.empty() && !race.helps.empty());
  const Site &read = race.sites.at(0), &write = race.sites.at(1);
  EXPECT(read.access == "read" && write.access == "write" && read.function == "add");
  EXPECT(read.location.file == "api.cu" && read.location.line == 6 && read.thread != write.thread);
  const StoryStep &first = race.story.at(0), &last = race.story.back();
  EXPECT(first.access == "read" && first.value == "0" && first.level == "L2" && !first.stale);
  EXPECT(last.access == "write" && last.memory == "5" && last.loses_update && last.cycle > first.cycle);

  const Finding mine{.kind = "mine", .severity = Severity::Warning, .sites = {{kPlace}}};
  gpu.add_finding(mine);
  gpu.add_finding(mine);
  EXPECT(gpu.findings().back().kind == "mine" && gpu.findings().back().count == 2);
}

void a_suppressed_race() {
  Gpu gpu({.check = true, .suppressions = {"races.supp"}});
  launch(gpu, compile_module({"mistakes.cu"}).kernel("search"), {2, 1}, Buffer<int>(gpu, "found", {0}));
  const SuppressionUse use = gpu.report().suppressions.at(0);
  EXPECT(gpu.findings().empty() && use.rule == "race:^search$" && use.location.line == 2 && use.findings == 1);
}

void endings() {
  // The kernel's `how` is the number of the status that it ends with.
  for (int how = 0; how <= 7; how++) {
    Gpu gpu({.max_instructions = 1'000'000});
    const LaunchResult result = launch(gpu, module().kernel("end"), {1, 1}, Buffer<int>(gpu, "v", {0, 0}), how);
    EXPECT(result.status == static_cast<LaunchStatus>(how));
    EXPECT(gpu.findings().empty() == (how == 0) && has(result.errors, "how != 3") == (how == 3));
  }
  Gpu gpu;
  gpu.on_progress([](const Progress& progress) {
    EXPECT(progress.kernel == "end" && progress.blocks == 1 && progress.blocks_done == 0);
    return false;
  });
  const Buffer<int> v(gpu, "v", {0});
  EXPECT(launch(gpu, module().kernel("end"), {1, 1}, v, 7).status == LaunchStatus::Interrupted);
}

void streams() {
  alignas(4096) static int host[1024];
  const auto address = reinterpret_cast<DevicePointer>(host);
  Gpu gpu({.check = true});
  EXPECT(gpu.map_host(host, sizeof host, MemoryKind::Pinned, {"host"}));
  EXPECT(!gpu.map_host(host, 4, MemoryKind::Pinned));
  gpu.fill(address, 1, 4, {.concurrent = true, .stream = 1, .position = 1, .call = "cudaMemsetAsync"});
  const vector<Gpu::BusyPage> busy = gpu.busy_host_pages();
  EXPECT(host[0] == 0x01010101 && busy.at(0).address == address && busy.at(0).written);
  gpu.host_access(address, 4, false, {.concurrent = true, .call = "host", .location = kPlace});
  EXPECT(gpu.findings().at(0).kind == "race");
  gpu.host_waited({0, 1});
  EXPECT(gpu.busy_host_pages().empty());
}

int main() {
  for (auto part : {constants_and_enumerators, basic_records, option_records, finding_records,
                    profile_records, timeline_records, statistics_records, report_records,
                    memory_records, launch_records, compiler_records, tools, compiling, kernels,
                    profiles, text, memory, variables, buffers_and_arguments, a_correct_launch, a_race,
                    a_suppressed_race, endings, streams}) {
    part();
  }
  std::printf("%d failures\n", failures);
  return failures != 0;
}
