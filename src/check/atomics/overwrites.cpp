#include "check/atomics/overwrites.h"

#include "check/diagnosis/habits.h"
#include "machine/launch.h"

namespace warpbox::check {
namespace {

constexpr std::size_t kMostLooks = 8;

// Whether two threads that both get here unordered are a mistake, whatever they happened to read.
bool needs_no_evidence(const ptx::Check& check, const ptx::Instruction& store) {
  // The race checker has `*p = *p + 1` with a store.
  if (!check.tests) return store.op == ptx::Op::Atomic;
  if (!check.decides_alone || check.waits) return false;
  return check.cure == ptx::OneStep::Min || check.cure == ptx::OneStep::Max ||
         (check.cure == ptx::OneStep::Claim && check.expects_constant && check.acts_once);
}

}  // namespace

const Overwrites::Look* Overwrites::find_look(const StrongAccess& access) const {
  const std::vector<Looks>& threads = looks_[access.who().block_slot];
  const std::uint32_t index = describe_.order.index_in_block(access.stamp.thread);
  if (index >= threads.size()) return nullptr;
  const auto found = std::ranges::find(threads[index], access.address, &Look::address);
  return found != threads[index].end() ? &*found : nullptr;
}

bool Overwrites::has_awaited(const StrongAccess& access, const StrongWord& word) const {
  const Look* look = find_look(access);
  return look != nullptr && look->version == word.version && plan_.facts(look->read.pc).repeats;
}

void Overwrites::remember(const StrongAccess& access, const StrongWord& word) {
  const ptx::AccessFacts& facts = plan_.facts(access.pc);
  const bool matters = facts.role == ptx::Role::Load &&
                       (facts.steers_branch || plan_.check_of_read(access.pc) != nullptr);
  if (!matters && find_look(access) == nullptr) return;
  std::vector<Looks>& threads = looks_[access.who().block_slot];
  threads.resize(describe_.launch.threads_per_block);
  Looks& looks = threads[describe_.order.index_in_block(access.stamp.thread)];
  std::erase_if(looks, [&](const Look& old) { return old.address == access.address; });
  if (facts.role != ptx::Role::Load) return;
  if (looks.size() == kMostLooks) looks.erase(looks.begin());
  looks.push_back({.address = access.address, .read = access, .version = word.version});
}

bool Overwrites::access(const StrongAccess& access, const StrongWord& word) {
  const ptx::AccessFacts& facts = plan_.facts(access.pc);
  const Look* look = facts.check ? find_look(access) : nullptr;
  const bool was_checked = look != nullptr;
  if (was_checked) check_act(access, word, *look);
  if (facts.role == ptx::Role::Store && !was_checked) check_stores(access, word);
  if (word.was_checked) check_rival_test(access, word);
  remember(access, word);
  return was_checked;
}

void Overwrites::check_act(const StrongAccess& store, const StrongWord& word, const Look& look) {
  if (look.version == word.version || word.last.stamp.thread == store.stamp.thread) return;
  // Two threads that both set `found` to 1 do no harm, unless each then takes itself for the first.
  const std::optional<ptx::Check>& check = plan_.facts(store.pc).check;
  const bool harms = check && (!check->tests || (check->decides_alone && check->acts_once));
  if (harms || word.value != value_left(*store.warp, store.lane)) {
    add_check_then_act(look.read, store, store, true);
  }
}

// This thread makes the same test as the word's last writer did, and could have made it sooner.
void Overwrites::check_rival_test(const StrongAccess& read, const StrongWord& word) {
  const ptx::Check* test = plan_.check_of_read(read.pc);
  const std::optional<ptx::Check>& check = plan_.facts(word.last.pc).check;
  const ptx::Instruction& store = plan_.instruction(word.last.pc);
  if (test == nullptr || !check || !needs_no_evidence(*check, store) ||
      !needs_no_evidence(*test, store) || test->cure != check->cure) {
    return;
  }
  // Two different claims are the steps of a protocol, each from a state of its own.
  if (check->cure == ptx::OneStep::Claim &&
      plan_.instruction(check->read).location != plan_.instruction(read.pc).location) {
    return;
  }
  if (signals_.is_meant_to_follow(word.last.stamp, read)) return;
  Trace own_read = word.last;
  own_read.pc = check->read;
  add_check_then_act(own_read, word.last, read, false);
}

void Overwrites::add_check_then_act(const Trace& read, const Trace& store,
                                    const StrongAccess& on_word, bool overwrote) {
  const auto [entry, is_new] = checks_.try_emplace({read.pc, store.pc});
  Mistake& mistake = entry->second.mistake;
  if (!is_new && std::get<CheckThenAct>(mistake.details).overwrote >= overwrote) {
    mistake.count += overwrote ? 1 : 0;
    return;
  }
  const ptx::Program& program = *describe_.launch.program;
  CheckThenAct details{.element = describe_.element(on_word),
                       .cure = cure_of(program, store.pc),
                       .overwrote = overwrote};
  for_each_instruction(describe_.launch, [&](const ptx::Instruction& other) {
    if (other.is_access() &&
        std::ranges::count(program.accesses[other.target].depends_on, read.pc) != 0) {
      details.guarded.push_back(program.locations[other.location]);
    }
  });
  mistake = describe_.warning(FindingKind::LostUpdate, read, on_word, std::move(details));
  mistake.places[1] = describe_.place(store);
}

// Between two atomic stores the choice of any winner is taken to be meant.
void Overwrites::check_stores(const StrongAccess& store, const StrongWord& word) {
  const Trace& last = word.last;
  const std::uint64_t value = value_left(*store.warp, store.lane);
  if (last.event == 0 || word.value == value || plan_.facts(last.pc).role != ptx::Role::Store)
    return;
  const ptx::Instruction &first = plan_.instruction(last.pc), &second = *store.warp->instruction;
  if ((first.order != ptx::Order::Volatile && second.order != ptx::Order::Volatile) ||
      first.size != second.size || plan_.may_be_awaited(store.pc) ||
      signals_.is_meant_to_follow(last.stamp, store)) {
    return;
  }
  const auto [entry, is_new] = stores_.try_emplace({last.pc, store.kin});
  if (!is_new) {
    ++entry->second.mistake.count;
    return;
  }
  const UnorderedStores details{.element = describe_.element(store),
                                .format = describe_.format(last.pc, store.pc),
                                .first = word.value,
                                .second = value};
  entry->second = {.mistake = describe_.warning(FindingKind::Race, last, store, details),
                   .kin = store.kin};
}

std::vector<Mistake> Overwrites::take_mistakes(Kinship& kinship) {
  const auto is_polled = [&](std::uint32_t pc) {
    return plan_.facts(pc).steers_branch || plan_.facts(pc).repeats;
  };
  std::vector<Mistake> mistakes;
  for (auto& [key, each] : checks_) mistakes.push_back(std::move(each.mistake));
  for (auto& [key, each] : stores_) {
    if (!kinship.any_kin(each.kin, is_polled)) mistakes.push_back(std::move(each.mistake));
  }
  return mistakes;
}

}  // namespace warpbox::check
