#include "streams/history.h"

#include <algorithm>

#include "base/bytes.h"

namespace freshet {
namespace {

using std::chrono::milliseconds;

std::string show(const SeenMessage& message) {
  return fmt::format("{}#{} of epoch {}", message.producer, message.sequence, message.epoch);
}

}  // namespace

std::string PartitionHistory::payload(uint32_t producer, uint64_t first, uint32_t count,
                                      size_t padding) {
  std::string bytes;
  for (const uint64_t number : {uint64_t{producer}, first, uint64_t{count}, padding}) {
    put_varint(bytes, number);
  }
  return bytes.append(padding, static_cast<char>(first * 31 + producer));
}

void PartitionHistory::violate(const std::string& what) const {
  world_.violate(fmt::format("stream {}, partition {}: {}", stream, index, what));
}

std::vector<std::pair<uint64_t, SeenMessage>> PartitionHistory::observe(const StreamPage& page,
                                                                        uint64_t from,
                                                                        const PageQuery& query) {
  std::vector<std::pair<uint64_t, SeenMessage>> messages;
  for (const LogRecord& record : page.batches) {
    const MessageBatch& batch = record.batch;
    const auto producer = static_cast<uint32_t>(std::stoul(std::string(batch.producer)));
    const auto first = static_cast<uint64_t>(batch.producer_sequence);
    ByteReader in(batch.payload);
    for (int field = 0; field < 3; ++field) in.varint();
    const bool as_sent = batch.payload == payload(producer, first - batch.skip,
                                                  batch.skip + batch.count, in.varint());
    if ((query.payloads && !as_sent) || first + batch.count > sent[producer] ||
        batch.lane.id == 0) {
      violate(fmt::format("a batch at {} was never sent", record.start.sequence));
    }
    for (uint64_t i = 0; i < batch.count; ++i) {
      const uint64_t position = record.start.sequence + i;
      if (position < from || position >= page.next) continue;
      const auto lane = LaneSequence{static_cast<uint64_t>(batch.lane.sequence) + i};
      const SeenMessage message{producer, first + i, record.epoch.counter, {batch.lane.id, lane}};
      this->record(position, message, query.level == AckLevel());
      messages.emplace_back(position, message);
    }
  }
  if (query.level == AckLevel()) confirmed_end = std::max(confirmed_end, page.visible);
  if (!query.producer && messages.size() != page.next - from) {
    violate(fmt::format("a page from {} to {} has {} messages", from, page.next, messages.size()));
  }
  return messages;
}

void PartitionHistory::record(uint64_t position, const SeenMessage& message, bool safe) {
  const SeenMessage& in_epoch =
      by_epoch_.try_emplace({message.epoch, position}, message).first->second;
  const SeenMessage& settled =
      safe ? confirmed_.try_emplace(position, message).first->second : message;
  if (in_epoch != message || settled != message) {
    violate(fmt::format("two values at {}: {} and {}", position, show(message),
                        show(settled != message ? settled : in_epoch)));
  }
  if (!safe) return;
  const uint64_t other =
      positions_.try_emplace({message.producer, message.sequence}, position).first->second;
  if (other != position) {
    violate(fmt::format("{} is both at {} and at {}", show(message), other, position));
  }
  const auto cancelled = cancelled_.find(message.epoch);
  if (cancelled != cancelled_.end() && position >= cancelled->second) {
    violate(fmt::format("{} was retracted, and is confirmed", show(message)));
  }
}

void PartitionHistory::retract(uint64_t position, const SeenMessage& message) {
  uint64_t& from = cancelled_.try_emplace(message.epoch, position).first->second;
  from = std::min(from, position);
  if (confirmed(position) && *confirmed(position) == message) {
    violate(fmt::format("{} was confirmed, and is retracted", show(message)));
  }
}

const SeenMessage* PartitionHistory::confirmed(uint64_t position) const {
  const auto found = confirmed_.find(position);
  return found == confirmed_.end() ? nullptr : &found->second;
}

uint64_t PartitionHistory::total_sent() const {
  uint64_t total = 0;
  for (const auto& [producer, count] : sent) total += count;
  return total;
}

SimSubscriber::SimSubscriber(StreamWorld& world, PartitionHistory& history, PageQuery query)
    : world_(world), history_(history), query_(std::move(query)) {
  query_.partition.index = history.index;
}

void SimSubscriber::tend() {
  const bool waiting = at_ != 0 && world_.machine(at_).up() &&
                       world_.machine(at_).starts() == at_start_ &&
                       world_.now() < asked_at_ + std::chrono::seconds(4);
  if (!waiting) ask();
}

void SimSubscriber::ask() {
  const uint64_t ask = ++asks_;
  const MemberId last = std::exchange(at_, 0);
  const std::vector<MemberId> running = world_.running();
  if (stopped || running.empty()) return;
  const bool stays = std::ranges::count(running, last) != 0 && !world_.chance.one_in(4);
  StreamMachine& machine = world_.machine(only_ != 0 ? only_
                                          : stays    ? last
                                                     : world_.chance.pick(running));
  if (!machine.running()) return;
  const Result<StreamSummary> stream = machine.member().find_stream(history_.stream);
  if (!stream.ok()) return;

  at_ = machine.id();
  at_start_ = machine.starts();
  asked_at_ = world_.now();
  query_.partition.stream = stream->id;
  query_.wait = std::chrono::seconds(1);
  query_.max_bytes = world_.chance.one_of<uint64_t>({1, 2000, 1 << 20, 1 << 20});
  query_.max_messages = world_.chance.one_in(8) ? 2 : 1000;
  machine.use().read(query_, [this, ask](const Result<StreamPage>& page) {
    if (ask == asks_) take(page);
  });
}

void SimSubscriber::take(const Result<StreamPage>& page) {
  if (!page.ok()) {
    at_ = 0;
    if (page.error().kind != ErrorKind::kGone) return;
    if (!history_.has_retention) history_.violate("lost: " + page.error().message);
    world_.fired("met: subscriber overtaken by retention");
    seen_.clear();
    query_.from = kOldestKept;
    return;
  }
  if (page->retracted) {
    if (query_.level == AckLevel()) history_.violate("a retraction at a majority, synced");
    for (auto each = seen_.lower_bound(page->next); each != seen_.end(); each = seen_.erase(each)) {
      history_.retract(each->first, each->second);
    }
    ++retractions_;
    world_.fired("met: retraction");
  } else {
    // A member may have waited at the oldest kept, and seen that move.
    uint64_t from = query_.from == kOldestKept ? page->first : query_.from;
    if (query_.from == kOldestKept && page->batches.empty()) from = page->next;
    if (page->first != 0 && !history_.has_retention) history_.violate("the log's start is lost");
    for (const auto& [position, message] : history_.observe(*page, from, query_)) {
      add(position, message);
    }
  }
  query_.from = page->next;
  query_.epoch = page->epoch;
  ask();
}

void SimSubscriber::add(uint64_t position, const SeenMessage& message) {
  const auto before = std::find_if(seen_.rbegin(), seen_.rend(), [&](const auto& each) {
    return each.second.producer == message.producer;
  });
  const bool first = before == seen_.rend();
  const uint64_t expected = first ? 0 : before->second.sequence + 1;
  if (message.sequence != expected && !(first && history_.has_retention)) {
    history_.violate(
        fmt::format("{} is at {}, where #{} is due", show(message), position, expected));
  }
  seen_.emplace(position, message);
  if (on_message) on_message(message);
}

bool SimSubscriber::has_all() const {
  if (query_.from != history_.total_sent()) return false;
  const SeenMessage* last = history_.confirmed(query_.from - 1);
  return seen_.empty() || !last || *last == seen_.rbegin()->second;
}

void SimSubscriber::check_kept() const {
  for (const auto& [position, message] : seen_) {
    const SeenMessage* confirmed = history_.confirmed(position);
    if (confirmed ? *confirmed != message : !history_.has_retention) {
      history_.violate(
          fmt::format("{} at {} is gone, and no retraction came", show(message), position));
    }
  }
}

SimProducer::SimProducer(StreamWorld& world, PartitionHistory& history, uint32_t id)
    : world_(world),
      history_(history),
      id_(id),
      own_(world, history,
           {.level = AckLevel(), .producer = std::to_string(id), .payloads = false}) {
  own_.on_message = [this](const SeenMessage& message) {
    confirmed_ = std::max(confirmed_, message.sequence + 1);
    resend_at_ = world_.now() + milliseconds(400);
  };
}

void SimProducer::produce(uint32_t messages) {
  if (done()) resend_at_ = world_.now() + milliseconds(400);
  send(std::exchange(history_.sent[id_], history_.sent[id_] + messages));
}

void SimProducer::tend() {
  own_.tend();
  // Retention may drop its messages before it sees them. Then the count of all must do.
  if (history_.confirmed_end == history_.total_sent()) confirmed_ = history_.sent[id_];
  if (done() || world_.now() < resend_at_) return;
  resend_at_ = world_.now() + milliseconds(400);
  gateway_ = 0;
  send(confirmed_);
}

// Batches are cut differently each time, so that they overlap those that are stored.
void SimProducer::send(uint64_t from) {
  const std::vector<MemberId> running = world_.running();
  if (running.empty()) return;
  if (std::ranges::count(running, gateway_) == 0) gateway_ = world_.chance.pick(running);
  Member& member = world_.machine(gateway_).use();
  const Result<StreamSummary> stream = member.find_stream(history_.stream);
  const std::string name = std::to_string(id_);
  for (const uint64_t end = history_.sent[id_]; stream.ok() && from < end;) {
    const auto count = static_cast<uint32_t>(1 + world_.chance.below(end - from));
    const size_t padding = world_.chance.below(world_.chance.one_in(16) ? 4000 : 100);
    const std::string payload = PartitionHistory::payload(id_, from, count, padding);
    const MessageBatch batch{.producer = name,
                             .producer_sequence = ProducerSequence{from},
                             .count = count,
                             .payload = payload};
    if (!member.publish({stream->id, history_.index}, batch).ok()) return;
    from += count;
  }
}

}  // namespace freshet
