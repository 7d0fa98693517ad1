#include "plain/search/witness.h"

#include <algorithm>
#include <map>

#include "plain/by_hand/narrator.h"
#include "plain/by_hand/player.h"

namespace warpbox::plain {
namespace {

// A short order may stray into a loop that the search never saw.
constexpr std::uint64_t kSlack = 4, kSpareInstructions = 100'000;

/// Plays entries, and keeps them and the story of those that are worth telling.
class Telling {
 public:
  Telling(State& state, Player& player) : state_(state), player_(player), narrator_(state) {}

  bool play(const Entry& entry, bool tells) {
    entries.push_back(entry);
    const std::optional<std::size_t> place = player_.reach(entry);
    if (!place || entry.age > old_values_for(state_, entry.thread,
                                             state_.thread(entry.thread).in_flight[*place])) {
      return false;
    }
    std::string step = narrator_.serve_and_tell(entry.thread, *place, entry.age);
    if (tells && (story.empty() || story.back() != step)) story.push_back(std::move(step));
    return true;
  }

  std::vector<Entry> entries;
  std::vector<std::string> story;

 private:
  State& state_;
  Player& player_;
  Narrator narrator_;
};

/// Plays the steps that matter. Before each come the accesses of its thread that lead up to it,
/// unless other threads' waiting has had them served already.
class Shortener {
 public:
  Shortener(State& state, Telling& telling, const Witness& witness)
      : state_(state), telling_(telling) {
    for (const PathStep& step : witness.path) {
      if (!step.entry.is_call) accesses_[step.entry.thread].emplace(step.number, &step);
    }
  }

  bool add(const PathStep& step) {
    auto& open = accesses_[step.entry.thread];
    while (!open.empty() && is_served(*open.begin()->second)) open.erase(open.begin());
    for (const auto& [number, earlier] : open) {
      if (number >= step.number) break;
      if (earlier < &step && !play(*earlier, false)) return false;
    }
    return play(step, true);
  }

 private:
  bool is_served(const PathStep& step) const {
    const Thread& thread = state_.thread(step.entry.thread);
    return thread.executed >= step.number &&
           std::ranges::count(thread.in_flight, step.number, &InFlight::number) == 0;
  }

  bool play(const PathStep& step, bool tells) {
    if (is_served(step)) return true;
    const auto& open = accesses_[step.entry.thread];
    Entry entry = step.entry;
    // Where the path's own count is 0, all earlier accesses were served before this one.
    if (entry.overtakes != 0U) {
      entry.overtakes =
          std::count_if(open.begin(), open.lower_bound(step.number),
                        [&](const auto& access) { return !is_served(*access.second); });
    }
    if (entry.overtakes == 0U && !step.block_had_ranks) entry.overtakes.reset();
    return telling_.play(entry, tells);
  }

  State& state_;
  Telling& telling_;
  std::map<ThreadIndex, std::map<std::uint64_t, const PathStep*>> accesses_;  ///< By number.
};

bool comes_to(const End& end, const State& state, Player& player) {
  const bool hangs = !player.finish();
  if (hangs) return end.hangs && fingerprint_of_hang(state) == end.fingerprint;
  return state.has_ended() && fingerprint_of_end(state) == end.fingerprint;
}

Order whole_order(const Witness& witness) {
  Order order{.ends_stale = witness.end.stale};
  for (const PathStep& step : witness.path) order.entries.push_back(step.entry);
  return order;
}

}  // namespace

PathStep path_step(const State& state, ThreadIndex index, std::size_t place, unsigned age) {
  const std::span<const InFlight> in_flight = state.thread(index).in_flight;
  const InFlight& request = in_flight[place];
  const auto overtaken = std::ranges::count_if(
      in_flight.first(place), [](const InFlight& earlier) { return earlier.target.is_common(); });
  return {
      .use = use_of(state, index, request),
      .number = request.number,
      .entry = {.thread = index, .overtakes = overtaken, .age = age, .is_call = request.is_call()},
      .block_had_ranks = state.block(state.block_of(index)).ranked != 0};
}

LaunchEnd retell(State& state, const Fingerprints& fingerprints, const Conflicts& conflicts,
                 const Witness& witness) {
  const Order whole = whole_order(witness);
  const auto is_stale = [](const Entry& entry) { return entry.age != 0; };
  const bool caches_matter = whole.ends_stale || std::ranges::any_of(whole.entries, is_stale);
  const auto matters = [&](const PathStep& step) {
    const Op op = state.program().code[step.use.pc].op;
    if (op == Op::Fence) return caches_matter;
    return step.entry.is_call || conflicts.is_contested(state, step.use);
  };
  const std::uint64_t most_instructions = kSlack * witness.instructions + kSpareInstructions;

  const auto attempt = [&](bool shortens) -> std::optional<LaunchEnd> {
    const State::Checkpoint start = state.checkpoint();
    Player player(state, fingerprints, whole,
                  [&] { return state.totals.instructions > most_instructions; });
    Telling telling(state, player);
    Shortener shortener(state, telling, witness);
    const bool plays = std::ranges::all_of(witness.path, [&](const PathStep& step) {
      return shortens ? !matters(step) || shortener.add(step)
                      : telling.play(step.entry, matters(step));
    });
    const bool replays = plays && comes_to(witness.end, state, player);
    state.roll_back(start);
    if (shortens && !replays) return std::nullopt;
    Order order = shortens
                      ? Order{.entries = std::move(telling.entries), .ends_stale = whole.ends_stale}
                      : whole;
    // No order at all would mean the timed machine. Thread 0 goes first anyway.
    if (order.entries.empty() && !order.ends_stale) order.entries.emplace_back();
    return LaunchEnd{.order = to_string(order), .story = std::move(telling.story)};
  };
  std::optional<LaunchEnd> end = attempt(true);
  if (!end) end = attempt(false);
  return std::move(end).value_or(LaunchEnd{});
}

}  // namespace warpbox::plain
