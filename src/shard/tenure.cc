#include "shard/tenure.h"

namespace freshet {

Tenure::Tenure(ShardId shard, Journal& journal, Epoch epoch, Recovered recovered,
               const ShardOptions& options, WaveCounts& counts, Stats& stats)
    : journal_(journal),
      epoch_(epoch),
      options_(options),
      counts_(counts),
      stats_(stats),
      state_(std::move(recovered.state)),
      feed_(std::move(recovered.feed)),
      end_(recovered.end),
      transactor_(shard, state_, journal, options, counts),
      compactor_(options, recovered.snapshot_bytes, recovered.bytes_since) {
  journal.trim(recovered.snapshot_begin);
}

Graph& Tenure::graph(std::string_view space) {
  if (const auto found = state_.spaces.find(space); found != state_.spaces.end()) {
    return *found->second.graph;
  }
  if (!empty_graph_ || empty_graph_->store().model_ptr() != state_.model.model) {
    empty_graph_ = std::make_unique<Graph>(Store(state_.model.model), StaleLinks(), counts_);
  }
  return *empty_graph_;
}

Status Tenure::write_frame() { return write_frame(state_.model.model, 0); }

Status Tenure::write_frame(const ModelPtr& earlier, size_t first_part) {
  if (transactor_.frame().empty()) return {};
  Frame frame = transactor_.frame().take();
  FRESHET_TRY(append_frame(journal_, epoch_, frame));
  for (size_t part = 0; part < frame.parts.size(); ++part) {
    feed_.add(frame.parts[part], part < first_part ? earlier : state_.model.model);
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

Status Tenure::switch_model(const NumberedModel& next, Time now, size_t& needed_bytes) {
  FRESHET_TRY(write_frame());
  const ModelPtr earlier = state_.model.model;
  compactor_.model_changed();
  const size_t first_part = transactor_.switch_model(next, now);
  needed_bytes = transactor_.frame().frame().bytes();
  FRESHET_TRY(reserve_frame(journal_, transactor_.frame().frame()));
  return write_frame(earlier, first_part);
}

Status Tenure::end_round(Time now, Position durable) {
  transactor_.retry_loops(now);
  FRESHET_TRY(write_frame());
  for (; !unsynced_.empty() && unsynced_.front().first <= durable; unsynced_.pop_front()) {
    feed_.advance(unsynced_.front().first, unsynced_.front().second);
  }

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
