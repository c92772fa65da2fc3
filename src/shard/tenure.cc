#include "shard/tenure.h"

namespace freshet {

Tenure::Tenure(ShardId shard, Journal& journal, Epoch epoch, Recovered recovered,
               const ShardOptions& options, WaveCounts& counts, Stats& stats, Time now)
    : journal_(journal),
      epoch_(epoch),
      options_(options),
      counts_(counts),
      stats_(stats),
      state_(std::move(recovered.state)),
      feed_(std::move(recovered.feed)),
      end_(recovered.end),
      transactor_(shard, state_, journal, options, counts),
      compactor_(options, recovered, now) {}

Graph& Tenure::graph(std::string_view space) {
  if (const auto found = state_.spaces.find(space); found != state_.spaces.end()) {
    return *found->second.graph;
  }
  if (!empty_graph_ || empty_graph_->store().model_ptr() != state_.model.model) {
    empty_graph_ = std::make_unique<Graph>(Store(state_.model.model), StaleLinks(), counts_);
  }
  return *empty_graph_;
}

Status Tenure::write_frame() { return write_frame(Trial{}); }

Status Tenure::write_frame(const Trial& models) {
  if (transactor_.frame().empty()) return {};
  Frame frame = transactor_.frame().take();
  FRESHET_TRY(append_frame(journal_, epoch_, frame));
  for (size_t part = 0; part < frame.parts.size(); ++part) {
    feed_.add(frame.parts[part], part < models.first_part ? models.earlier : state_.model.model);
  }
  unsynced_.emplace_back(frame.parts.back().end, state_.last_version);
  compactor_.round_written(frame.bytes());
  ++stats_.frames;
  appended(frame);
  return {};
}

void Tenure::appended(const Frame& frame) {
  end_ = frame.parts.back().end;
  stats_.journal_bytes += frame.bytes();
}

Status Tenure::try_model(const NumberedModel& next, Time now, size_t& needed_bytes) {
  FRESHET_TRY(write_frame());
  compactor_.model_changed();
  const ModelPtr earlier = state_.model.model;
  trial_ = {earlier, transactor_.switch_model(next, now)};
  needed_bytes = transactor_.frame().frame().bytes();
  return reserve_frame(journal_, transactor_.frame().frame());
}

Status Tenure::adopt_model() { return write_frame(std::exchange(trial_, std::nullopt).value()); }

Status Tenure::end_round(Time now, Position durable) {
  for (; !unsynced_.empty() && unsynced_.front().first <= durable; unsynced_.pop_front()) {
    feed_.advance(unsynced_.front().first, unsynced_.front().second);
  }
  if (trial_) return {};
  transactor_.retry_loops(now);
  FRESHET_TRY(write_frame());

  if (compactor_.trim(journal_, feed_, durable, now)) ++stats_.snapshots;
  FRESHET_ASSIGN(const std::optional<Frame> chunk,
                 compactor_.advance(state_, journal_, epoch_, durable, now));
  if (chunk) appended(*chunk);

  state_.keys.expire_before(now - options_.key_retention);
  if (state_.traces.expire_before(now - options_.key_retention)) {
    for (auto& [name, space] : state_.spaces)
      space.loops.forget_traces_up_to(state_.traces.expired());
  }
  return {};
}

}  // namespace freshet
