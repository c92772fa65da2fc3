#include "gateway/kafka/confirmer.h"

#include <algorithm>

namespace freshet {
namespace {

constexpr size_t kMostPendingBytes = 256 << 20;
constexpr Duration kCheckEvery = Milliseconds(100);
constexpr Duration kConfirmWait = Milliseconds(1000);
constexpr Duration kResendAfter = Milliseconds(700);
// This node's copy may be behind the one that confirmed the producer's last batch.
constexpr Duration kGapIsRealAfter = Milliseconds(2000);

uint64_t first_of(const ProducedBatch& batch) { return static_cast<uint64_t>(batch.first); }
uint64_t end_of(const ProducedBatch& batch) { return first_of(batch) + batch.count; }

KafkaOutcome out_of_order() {
  return {KafkaCode::kOutOfOrderSequence,
          "the batch neither follows the producer's last, nor repeats one of its last five"};
}

// Of the numbers that wrap to this 31-bit sequence, the nearest to `near`.
uint64_t unwrap_sequence(uint64_t sequence, uint64_t near) {
  constexpr uint64_t kLap = uint64_t{1} << 31;
  const uint64_t ahead = near + (sequence - near) % kLap;
  return ahead - near > kLap / 2 && ahead >= kLap ? ahead - kLap : ahead;
}

}  // namespace

ProduceConfirmer::ProduceConfirmer(KafkaContext& context)
    : context_(context), own_name_(fmt::format("kafka-{:016x}", context.random())) {}

void ProduceConfirmer::submit(ProduceOrder order) {
  Publication& publication = order.publication;
  if (pending_bytes_ > kMostPendingBytes) {
    return order.done({{KafkaCode::kRequestTimedOut, "too many batches wait for their level"}});
  }
  const size_t bytes = sizeof(Pending) + publication.payload.size();
  pending_bytes_ += bytes;
  order.done = [this, bytes, done = std::move(order.done)](const ProduceReceipt& receipt) {
    pending_bytes_ -= bytes;
    done(receipt);
  };
  const bool idempotent = !publication.producer.empty();
  if (!idempotent) {
    publication.producer = own_name_ + (order.level_one ? "-1" : "-all");
    publication.sequence = std::exchange(own_sequence_, own_sequence_ + publication.count);
    publication.numbering = Numbering::kRising;
  }
  const Key key{order.partition, publication.producer, order.level_one};
  LinePtr& slot = lines_[key];
  if (!slot) {
    slot = std::make_shared<Line>(Line{.key = key, .idempotent = idempotent});
    slot->query = {.partition = order.partition,
                   .from = kVisibleEnd,
                   .producer = publication.producer,
                   .payloads = false,
                   .recall = idempotent};
    if (order.level_one) slot->query.level = AckLevel{1, false};
    slot->timer = context_.after(kCheckEvery, [this, line = slot] { check(line); });
  }
  const LinePtr line = slot;
  const Time until = context_.now() + order.timeout;
  line->pending.push_back({std::move(order), until});
  if (line->open) {
    admit(line, line->pending.back().order.publication);
    settle(*line);
  }
  go_on(line);
}

void ProduceConfirmer::go_on(const LinePtr& line) {
  if (!line->pending.empty()) return read(line);
  context_.cancel(line->timer);
  const auto found = lines_.find(line->key);
  if (found != lines_.end() && found->second == line) lines_.erase(found);
}

void ProduceConfirmer::read(const LinePtr& line) {
  if (std::exchange(line->reading, true)) return;
  context_.read(line->query, [this, line](const Result<StreamPage>& page) {
    line->reading = false;
    if (!page.ok() || !page->waiting.empty()) line->troubled_at = context_.now();
    if (page.ok()) {
      line->first_kept = page->first;
      line->open ? take(line, *page) : open(line, *page);
    } else if (page.error().kind == ErrorKind::kUnknown) {
      give_up(*line, partition_outcome(page.error()));
    } else if (page.error().kind == ErrorKind::kGone) {
      give_up(*line, {KafkaCode::kRequestTimedOut, page.error().message});
    } else {
      return;  // until the next check
    }
    go_on(line);
  });
}

void ProduceConfirmer::open(const LinePtr& line, const StreamPage& page) {
  line->open = true;
  line->progress_at = line->sent_at = context_.now();
  line->query.from = page.next;
  line->query.epoch = page.epoch;
  line->query.recall = false;
  line->query.wait = kConfirmWait;
  for (const ProducedBatch& batch : page.recalled) {
    if (batch.start.sequence < page.next) line->seen.push_back(batch);
    line->near = end_of(batch);
  }
  for (Pending& pending : line->pending) admit(line, pending.order.publication);
  settle(*line);
}

void ProduceConfirmer::admit(const LinePtr& line, Publication& publication) {
  if (line->idempotent) {
    // A producer whose state has expired may start anywhere. Only its first batch may, or a later
    // one could overtake a first that was lost.
    if (!line->near) publication.numbering = Numbering::kAnyStart;
    publication.sequence =
        unwrap_sequence(publication.sequence, line->near.value_or(publication.sequence));
    line->near = publication.sequence;
  }
  const bool is_new = line->seen.empty() || publication.sequence >= end_of(line->seen.back());
  if (is_new) send(line, publication);
}

void ProduceConfirmer::send(const LinePtr& line, const Publication& publication) {
  ++line->unanswered;
  context_.publish(publication, [this, line](const Status& taken) {
    --line->unanswered;
    if (taken.ok()) return;
    line->troubled_at = context_.now();
    const KafkaOutcome outcome = partition_outcome(taken.error());
    if (outcome.code == KafkaCode::kNotLeader) return;  // it is sent again
    give_up(*line, outcome);
    go_on(line);
  });
}

void ProduceConfirmer::take(const LinePtr& line, const StreamPage& page) {
  line->query.from = page.next;
  line->query.epoch = page.epoch;
  std::vector<ProducedBatch>& seen = line->seen;
  while (page.retracted && !seen.empty() && seen.back().start.sequence >= page.next) {
    seen.pop_back();
  }
  for (const LogRecord& record : page.batches) {
    if (seen.size() == ProducerTable::kBatchesKept) seen.erase(seen.begin());
    seen.push_back({record.batch.producer_sequence, record.batch.count, record.start});
    line->progress_at = line->sent_at = context_.now();
    settle(*line);
  }
}

// Answers the batches that the producer's sequence has passed. Those that are not among the seen
// will never be stored.
void ProduceConfirmer::settle(Line& line) {
  if (line.seen.empty()) return;
  line.pending.remove_if([&](const Pending& pending) {
    const Publication& publication = pending.order.publication;
    if (publication.sequence >= end_of(line.seen.back())) return false;
    ProduceReceipt receipt{line.idempotent ? out_of_order()
                                           : KafkaOutcome{KafkaCode::kNotLeader, "it was lost"}};
    for (const ProducedBatch& batch : line.seen) {
      if (first_of(batch) != publication.sequence || batch.count != publication.count) continue;
      receipt = {
          {}, static_cast<int64_t>(batch.start.sequence), static_cast<int64_t>(line.first_kept)};
    }
    pending.order.done(receipt);
    return true;
  });
}

void ProduceConfirmer::give_up(Line& line, const KafkaOutcome& outcome) {
  for (const Pending& pending : std::exchange(line.pending, {})) pending.order.done({outcome});
}

void ProduceConfirmer::check(const LinePtr& line) {
  line->timer = context_.after(kCheckEvery, [this, line] { check(line); });
  const Time now = context_.now();
  const auto leaves_gap = [&](const Pending& pending) {
    return pending.order.publication.sequence > end_of(line->seen.back());
  };
  if (line->idempotent && !line->seen.empty() && std::ranges::all_of(line->pending, leaves_gap) &&
      now >= std::max(line->progress_at, line->troubled_at) + kGapIsRealAfter) {
    give_up(*line, out_of_order());
  } else if (std::ranges::any_of(line->pending, [&](const auto& p) { return now >= p.until; })) {
    give_up(*line, {KafkaCode::kRequestTimedOut, "the batch did not reach its level in time"});
  } else if (line->open && line->unanswered == 0 && now >= line->sent_at + kResendAfter) {
    line->sent_at = now;
    for (const Pending& pending : line->pending) send(line, pending.order.publication);
  }
  go_on(line);
}

}  // namespace freshet
