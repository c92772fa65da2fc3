#include "gateway/http/metrics.h"

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <fstream>

namespace freshet {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;

struct StatsMetric {
  uint64_t Stats::*member;
  const char* name;
  const char* help;
};

constexpr StatsMetric kStatsMetrics[] = {
    {&Stats::batches, "freshet_batches_total", "Batches applied."},
    {&Stats::batches_refused, "freshet_batches_refused_total", "Batches that a shard refused."},
    {&Stats::actions, "freshet_actions_total", "Actions applied."},
    {&Stats::evaluations, "freshet_evaluations_total", "Formula fields computed."},
    {&Stats::events_merged, "freshet_events_merged_total", "Events merged into a pending one."},
    {&Stats::frames, "freshet_frames_total", "Frames written to the journal."},
    {&Stats::journal_bytes, "freshet_journal_bytes_total", "Bytes written to the journal."},
    {&Stats::snapshots, "freshet_snapshots_total", "Snapshots taken."},
    {&Stats::nodes, "freshet_nodes", "Nodes in all spaces."},
    {&Stats::links, "freshet_links", "Links in all spaces."},
    {&Stats::loops, "freshet_loops", "Loops that are blocked now."},
};
static_assert(std::size(kStatsMetrics) * sizeof(uint64_t) == sizeof(Stats),
              "each member of Stats needs a metric");

// By Prometheus's convention, a counter's name ends in _total.
MetricFamily metric_family(std::string name, std::string help) {
  const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
  return {std::move(name), std::move(help), type};
}

prometheus::ClientMetric& add_sample(MetricFamily& family, uint64_t value) {
  prometheus::ClientMetric& sample = family.metric.emplace_back();
  sample.counter.value = sample.gauge.value = static_cast<double>(value);
  return sample;
}

std::optional<uint64_t> resident_bytes() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream sizes("/proc/self/statm");
  if (!(sizes >> mapped_pages >> resident_pages)) return std::nullopt;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

std::string render_metrics(const Stats& stats, const HttpStats& http) {
  std::vector<MetricFamily> families;
  const auto add = [&](const char* name, const char* help, uint64_t value) {
    add_sample(families.emplace_back(metric_family(name, help)), value);
  };
  for (const StatsMetric& metric : kStatsMetrics) {
    add(metric.name, metric.help, stats.*metric.member);
  }
  if (const std::optional<uint64_t> bytes = resident_bytes()) {
    add("process_resident_memory_bytes", "Resident memory of the server.", *bytes);
  }
  add("freshet_http_connections", "Open HTTP connections.", http.connections);

  MetricFamily& requests = families.emplace_back(
      metric_family("freshet_http_requests_total", "HTTP requests answered, by status."));
  for (size_t status = 0; status < http.responses.size(); ++status) {
    if (http.responses[status] == 0) continue;
    add_sample(requests, http.responses[status]).label = {{"status", std::to_string(status)}};
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace freshet
