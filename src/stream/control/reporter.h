#pragma once

#include <map>
#include <string>
#include <vector>

#include "stream/control/directory.h"
#include "stream/control/reports.h"
#include "stream/control/status_stream.h"
#include "stream/control/steward.h"

namespace freshet {

// Puts what a member knows into reports for people.
struct Reporter {
  const StreamContext& context;
  const CopySet& copies;
  const Directory& directory;
  const StatusStream& statuses;
  const Steward& steward;

  // Empty if it is ready.
  std::string why_not_ready() const;
  StreamSummary summary(const std::string& name, const ViewStream& stream) const;
  // `wanted` is the number of copies that it should have.
  PartitionReport partition(PartitionId id, uint32_t wanted) const;
  ClusterReport cluster(const std::vector<PeerHealth>& links) const;
};

}  // namespace freshet
