#include "plain/search/search.h"

#include <algorithm>
#include <unordered_map>

#include "plain/by_hand/turns.h"
#include "plain/execute.h"
#include "plain/search/moves.h"
#include "plain/search/witness.h"
#include "plain/serve.h"

namespace warpbox::plain {
namespace {

constexpr unsigned kLoopsBetweenStates = 16;
constexpr std::uint64_t kWorkPerState = 32, kWorkBetweenProgress = 1 << 20;
constexpr std::uint64_t kMostBytes = 512 << 20, kBytesPerSeenState = 48;
constexpr std::size_t kEndsKeptIfIncomplete = 200;
constexpr std::size_t kLongestOrder = 60'000;  // It has to fit on a command line.

/// A state on the search's stack.
struct Node {
  State::Checkpoint checkpoint;
  std::uint64_t fingerprint = 0;
  std::size_t path_size = 0;
  std::vector<Move> moves;
  std::size_t tried = 0;
  bool has_all_moves = false;
  bool leads_on = false;  ///< Some move has led to a state that is not on the stack.
  bool tried_stale_hang = false;
};

struct Found {
  Witness witness;
  Model model = Model::Interleaving;
  unsigned pass = 0;
};

class Search {
 public:
  Search(const Setup& setup, const SearchOptions& options, Reduction reduction)
      : options_(options),
        reduces_(reduction == Reduction::On),
        state_(setup),
        fingerprints_(setup.launch),
        conflicts_(setup.launch) {
    for (std::uint32_t block = 0; block < state_.block_count() && !reduces_; ++block) {
      every_block_.push_back({block, kWholeGranule});
    }
  }

  LaunchEnds find() {
    search_until_nothing_is_new(Model::Interleaving);
    if (!conflicts_.empty() || !reduces_) search_until_nothing_is_new(Model::Weak);
    if (result_.gap == SearchGap::None && state_.asked_where_or_when)
      result_.gap = SearchGap::WhereOrWhen;
    if (result_.gap == SearchGap::None && asked_for_lanes_) result_.gap = SearchGap::ActiveMask;
    result_.steps = state_.work;
    write_orders();
    return std::move(result_);
  }

 private:
  void search_until_nothing_is_new(Model model) {
    model_ = model;
    state_.caching_blocks = [this](std::uint64_t granule) -> std::span<const CachingBlock> {
      if (model_ == Model::Interleaving) return {};
      return reduces_ ? conflicts_.caching_blocks(granule) : every_block_;
    };
    while (!should_stop()) {
      search_once();
      if (!conflicts_.take_news() || !reduces_) break;
    }
  }

  void search_once() {
    const State::Checkpoint start = state_.checkpoint();
    ++pass_;
    on_stack_.clear();
    path_.clear();
    arrive();
    while (!stack_.empty() && !should_stop()) {
      Node& node = stack_.back();
      state_.roll_back(node.checkpoint);
      path_.resize(node.path_size);
      if (node.tried < node.moves.size()) {
        make(node.moves[node.tried++]);
        arrive();
      } else if (!node.leads_on && !node.has_all_moves) {
        add_other_moves(node);
      } else {
        if (!node.leads_on) look_for_hang(false);
        on_stack_[node.fingerprint] = false;
        moves_on_stack_ -= node.moves.size();
        stack_.pop_back();
      }
    }
    result_.states = std::max<std::uint64_t>(result_.states, on_stack_.size());
    state_.roll_back(start);
  }

  MoveFinder finder() { return {state_, conflicts_, model_}; }

  void make(const Move& move) {
    if (move.place == Move::kRun) {
      run(state_, move.thread);
      return;
    }
    const Threads warp = state_.warp_mates(move.thread);
    asked_for_lanes_ |=
        warp.end - warp.first > 1 &&
        state_.thread(move.thread).in_flight[move.place].instruction->op == Op::Special;
    path_.push_back(path_step(state_, move.thread, move.place, move.age));
    serve(state_, move.thread, move.place, move.age);
    conflicts_.learn_printed(state_, path_.back().use);
  }

  // Returns whether it made any. `loops` counts, so that a spin comes back to be recognised.
  bool make_unnoticed_moves(ThreadIndex index, unsigned& loops) {
    MoveFinder moves = finder();
    for (bool moved = false;; moved = true) {
      if (should_stop()) return false;
      const auto place = reduces_ ? moves.find_unnoticed(index) : std::nullopt;
      if (place) {
        make({.thread = index, .place = static_cast<std::uint8_t>(*place)});
      } else if (moves.may_run(index) && loops < kLoopsBetweenStates) {
        loops += run(state_, index) == Pause::LoopedBack ? 1 : 0;
      } else {
        return moved;
      }
    }
  }

  // Does all that needs no choice, and returns the threads that are then left.
  std::vector<ThreadIndex> settle() {
    std::vector<ThreadIndex> live = state_.live_among(state_.all_threads());
    state_.work += state_.all_threads().end / 4;
    std::vector<unsigned> loops(live.size());
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t i = 0; i < live.size(); ++i)
        moved |= make_unnoticed_moves(live[i], loops[i]);
      state_.work += live.size();
    }
    std::erase_if(live, [&](ThreadIndex index) { return !state_.thread(index).is_live(); });
    return live;
  }

  // After a move, or at the start.
  void arrive() {
    state_.work += kWorkPerState;
    std::vector<ThreadIndex> live = state_.has_ended() ? std::vector<ThreadIndex>{} : settle();
    if (should_stop()) return;
    if (state_.has_ended()) {
      if (!stack_.empty()) stack_.back().leads_on = true;
      return record({.fingerprint = fingerprint_of_end(state_)});
    }
    const std::uint64_t fingerprint = fingerprints_.of_state(state_, live);
    const auto [seen, is_new] = on_stack_.try_emplace(fingerprint, true);
    if (!is_new && seen->second) return went_round(live);
    if (!stack_.empty()) stack_.back().leads_on = true;
    if (!is_new) return;

    MoveFinder moves = finder();
    const std::vector<ThreadIndex> chosen = reduces_ ? moves.stubborn_set(live) : live;
    stack_.push_back({.checkpoint = state_.checkpoint(),
                      .fingerprint = fingerprint,
                      .path_size = path_.size(),
                      .moves = moves.moves_of(chosen),
                      .has_all_moves = chosen.size() == live.size()});
    moves_on_stack_ += stack_.back().moves.size();
  }

  // Threads that only go round in circles must not keep the others from ever moving.
  void add_other_moves(Node& node) {
    node.has_all_moves = true;
    moves_on_stack_ -= node.moves.size();
    node.moves = finder().moves_of(state_.live_among(state_.all_threads()));
    node.tried = 0;
    moves_on_stack_ += node.moves.size();
  }

  // A loop that could end with the latest value may still go on for ever with an old one.
  void went_round(std::span<const ThreadIndex> live) {
    has_cycles_ = true;
    const auto has_old_values = [&](ThreadIndex index) {
      return !state_.block(state_.block_of(index)).cache.empty();
    };
    if (std::ranges::any_of(live, has_old_values) &&
        !std::exchange(stack_.back().tried_stale_hang, true)) {
      look_for_hang(true);
    }
  }

  // Going round in circles is a hang only if it goes on when every thread has its turns.
  void look_for_hang(bool stale) {
    const auto known = found_.find(fingerprint_of_hang(state_));
    if (known != found_.end() && !is_outdated(known->second)) return;
    const State::Checkpoint here = state_.checkpoint();
    const bool ends = take_turns(state_, fingerprints_,
                                 {.threads = state_.live_among(state_.all_threads()),
                                  .stale = stale,
                                  .should_stop = [this] { return should_stop(); }});
    const End hang{.fingerprint = fingerprint_of_hang(state_), .hangs = true, .stale = stale};
    state_.roll_back(here);
    if (!ends) record(hang);
  }

  // A later pass knows of more conflicts, and so keeps more old values, as a replay will.
  bool is_outdated(const Found& found) const {
    return found.model == model_ && found.pass != pass_;
  }

  void record(End end) {
    if (!found_.contains(end.fingerprint) && found_.size() >= options_.max_ends) {
      result_.gap = SearchGap::Ends;
      return;
    }
    const auto [entry, is_new] = found_.try_emplace(end.fingerprint);
    Found& found = entry->second;
    const bool is_shorter = found.model == model_ && path_.size() < found.witness.path.size();
    if (!is_new && !is_shorter && !is_outdated(found)) return;
    if (is_new) in_order_found_.push_back(&found);
    found = {.witness = {.path = path_, .end = end, .instructions = state_.totals.instructions},
             .model = model_,
             .pass = pass_};
    // For shortening its order and for running it. This also bounds the memory that paths take.
    state_.work += 2 * state_.totals.instructions + 16 * path_.size();
  }

  std::uint64_t bytes_used() const {
    return state_.journal_bytes() + moves_on_stack_ * sizeof(Move) + stack_.size() * sizeof(Node) +
           path_.size() * sizeof(PathStep) + on_stack_.size() * kBytesPerSeenState;
  }

  bool should_stop() {
    if (result_.gap != SearchGap::None) return true;
    if (state_.work > options_.max_steps) result_.gap = SearchGap::Steps;
    if (bytes_used() > kMostBytes) result_.gap = SearchGap::Memory;
    if (state_.work >= next_progress_ && options_.on_progress) {
      next_progress_ = state_.work + kWorkBetweenProgress;
      if (!options_.on_progress(state_.work)) result_.gap = SearchGap::Interrupted;
    }
    return result_.gap != SearchGap::None;
  }

  void write_orders() {
    // With one end any schedule will do, unless threads wait for each other: a timed one could keep
    // them in a livelock, or lack room for the block that is waited for.
    if (found_.size() == 1 && !in_order_found_[0]->witness.end.hangs &&
        (!has_cycles_ || result_.gap != SearchGap::None)) {
      in_order_found_.clear();
    }
    if (result_.gap == SearchGap::Interrupted) in_order_found_.clear();
    const bool was_cut = result_.gap == SearchGap::Steps || result_.gap == SearchGap::Ends ||
                         result_.gap == SearchGap::Memory;
    for (const Found* found : in_order_found_) {
      if (was_cut && result_.ends.size() == kEndsKeptIfIncomplete) break;
      LaunchEnd end = retell(state_, fingerprints_, conflicts_, found->witness);
      end.reordered = found->model == Model::Weak;
      if (end.order.size() <= kLongestOrder) {
        result_.ends.push_back(std::move(end));
      } else if (!was_cut && (found_.size() > 1 || found->witness.end.hangs)) {
        result_.gap = SearchGap::LaunchSize;
      }
    }
    if (result_.ends.empty()) result_.ends.emplace_back();
  }

  const SearchOptions& options_;
  const bool reduces_;
  State state_;
  const Fingerprints fingerprints_;
  Conflicts conflicts_;
  std::vector<CachingBlock> every_block_;

  Model model_ = Model::Interleaving;
  unsigned pass_ = 0;
  std::vector<Node> stack_;
  std::uint64_t moves_on_stack_ = 0, next_progress_ = kWorkBetweenProgress;
  std::unordered_map<std::uint64_t, bool> on_stack_;  ///< Of every state seen in this pass.
  std::vector<PathStep> path_;

  std::map<std::uint64_t, Found> found_;  ///< By fingerprint.
  std::vector<const Found*> in_order_found_;
  bool asked_for_lanes_ = false, has_cycles_ = false;
  LaunchEnds result_;
};

bool uses_heap(const machine::Launch& launch) {
  bool uses = false;
  for_each_instruction(launch, [&](const ptx::Instruction& instruction) {
    const auto service = static_cast<ptx::Service>(instruction.variant);
    uses |= instruction.op == Op::Service &&
            (service == ptx::Service::Malloc || service == ptx::Service::Free);
  });
  return uses;
}

}  // namespace

LaunchEnds find_ends(const Setup& setup, const SearchOptions& options, Reduction reduction) {
  if (!fits(setup.launch)) return {.ends = {{}}, .gap = SearchGap::LaunchSize};
  if (uses_heap(setup.launch)) return {.ends = {{}}, .gap = SearchGap::Heap};
  return Search(setup, options, reduction).find();
}

}  // namespace warpbox::plain
