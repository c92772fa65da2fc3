#include "graph/wide_aggregate.h"

#include <bit>

namespace freshet {

WideAggregate::WideAggregate(const Aggregate& aggregate, uint32_t width,
                             std::span<const Datum> registers)
    : aggregate_(aggregate),
      terms_(aggregate.term_kind),
      totals_(aggregate.op, aggregate.term_kind) {
  for (const Aggregate::Invariant& invariant : aggregate.invariants) {
    invariants_.emplace_back(invariant.kind, registers[invariant.where]);
  }
  if (aggregate.op == Op::kMinOver || aggregate.op == Op::kMaxOver) {
    winners_.assign(std::bit_ceil(width + size_t{1}), kNil);
  }
  for (uint32_t i = 0; i < width; ++i) append();
}

bool WideAggregate::still_holds(std::span<const Datum> registers) const {
  for (size_t i = 0; i < invariants_.size(); ++i) {
    const Aggregate::Invariant& invariant = aggregate_.invariants[i];
    if (!same(invariant.kind, invariants_[i].datum(), registers[invariant.where])) return false;
  }
  return true;
}

void WideAggregate::touch(Slot slot) {
  Cell& term = terms_.cell(slot);
  if (term.has(Cell::kDirty)) return;
  term.set(Cell::kDirty);
  touched_.push_back(slot);
}

void WideAggregate::append() {
  const auto slot = static_cast<Slot>(terms_.size());
  terms_.resize(slot + size_t{1});
  totals_.add({});
  touch(slot);
  if (!winners_.empty() && terms_.size() > winners_.size()) grow_tournament();
}

void WideAggregate::remove(Slot slot) {
  const auto last = static_cast<Slot>(terms_.size() - 1);
  // The last neighbour takes over the slot, and its term is computed again there.
  if (slot != last) touch(slot);
  replace(last, {});
  totals_.remove({});
  terms_.resize(last);
}

void WideAggregate::replace(Slot slot, const Datum& term) {
  if (terms_.holds(slot, term)) return;
  totals_.remove(terms_.get(slot));
  totals_.add(term);
  terms_.set(slot, term);
  if (!winners_.empty()) replay_matches(slot);
}

Slot WideAggregate::winner_of(size_t match) const {
  const auto entrant = [&](size_t from) {
    if (from < winners_.size()) return winners_[from];
    const auto slot = static_cast<Slot>(from - winners_.size());
    return slot < terms_.size() && terms_.cell(slot).state == State::kOk ? slot : kNil;
  };
  const Slot left = entrant(2 * match);
  const Slot right = entrant(2 * match + 1);
  if (left == kNil || right == kNil) return left == kNil ? right : left;
  return beats(aggregate_.op, terms_.kind(), terms_.get(right), terms_.get(left)) ? right : left;
}

void WideAggregate::replay_matches(Slot slot) {
  for (size_t match = (winners_.size() + slot) / 2; match >= 1; match /= 2) {
    const Slot winner = winner_of(match);
    if (winner == winners_[match] && winner != slot) return;
    winners_[match] = winner;
  }
}

void WideAggregate::grow_tournament() {
  winners_.resize(2 * winners_.size());
  for (size_t match = winners_.size() - 1; match >= 1; --match) winners_[match] = winner_of(match);
}

void WideAggregates::touch(CellRef cell, LinkId link, Slot slot) {
  over_link(cell, link, [&](WideAggregate& aggregate) { aggregate.touch(slot); });
}

void WideAggregates::append(CellRef cell, LinkId link) {
  over_link(cell, link, [&](WideAggregate& aggregate) { aggregate.append(); });
}

void WideAggregates::remove(CellRef cell, LinkId link, Slot slot) {
  over_link(cell, link, [&](WideAggregate& aggregate) { aggregate.remove(slot); });
}

}  // namespace freshet
