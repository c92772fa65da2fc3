#pragma once

#include <string>
#include <vector>

#include "catalog/settings_table.h"
#include "router/agent_router.h"

namespace freshet {

// Carries each request to the shard that owns its space. Any thread may call it, and no call
// blocks. A full queue or memory answers kBusy, and a shard that is not ready kUnavailable.
class Router {
 public:
  virtual ~Router() = default;

  // Every shard has loaded its journal and is on the current model.
  virtual bool ready() const = 0;

  virtual void model(Reply<ModelPtr> reply) = 0;
  // Answers once everything is recomputed. Unless forced, a model that would lose data is
  // kConflict.
  virtual void replace_model(std::string text, bool force, Reply<ModelAnswer> reply) = 0;

  // Changes nothing.
  virtual void preview_model(std::string text, Reply<ModelPreview> reply) = 0;

  virtual void settings(Reply<Settings> reply) = 0;
  // All or none. Answers once they are durable, and in force on every shard.
  virtual void change_settings(std::vector<SettingChange> changes, Reply<Settings> reply) = 0;

  virtual void write(std::string space, Write write, Reply<WriteAnswer> reply) = 0;

  virtual void hold(std::string space, HoldRequest request, Reply<HoldAnswer> reply) = 0;

  // A space that nobody has written to reads as empty.
  virtual void read(std::string space, NodeQuery query, Reply<NodeAnswer> reply) = 0;
  virtual void read(std::string space, LinkQuery query, Reply<LinkAnswer> reply) = 0;
  virtual void read(std::string space, ListQuery query, Reply<ListAnswer> reply) = 0;
  virtual void read(std::string space, LookupQuery query, Reply<LookupAnswer> reply) = 0;
  virtual void read(std::string space, WhyQuery query, Reply<WhyAnswer> reply) = 0;
  // Fails with kGone when the events after `from` are no longer kept.
  virtual void read(std::string space, FeedQuery query, Reply<FeedAnswer> reply) = 0;

  virtual void trace(std::string trace, Reply<TraceView> reply) = 0;
  virtual void spaces(Reply<std::vector<SpaceView>> reply) = 0;
  virtual void loops(Reply<std::vector<LoopView>> reply) = 0;
  // The hottest first.
  virtual void hot_nodes(Reply<std::vector<HotNode>> reply) = 0;
  virtual void stats(Reply<Stats> reply) = 0;

  virtual AgentRouter& agents() = 0;
};

}  // namespace freshet
