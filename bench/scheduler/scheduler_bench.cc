// The scheduler's mechanisms, each on and off in one run. docs/performance.md has the method.

#include <algorithm>
#include <array>
#include <thread>

#include "load.h"
#include "shard/placement.h"

namespace freshet {
namespace {

using BenchClock = std::chrono::steady_clock;

constexpr auto kTrial = std::chrono::seconds(2);
constexpr const char* kRollUp = "coalesce(own, 0) + sum(children.total)";
constexpr size_t kClients = 64;
constexpr size_t kWideRuns = 5;

std::vector<SettingChange> no_delays() {
  return {{"max_lag", 0}, {"hot_lag", 0}, {"loop_limit", 1'000'000}};
}

// The first space of a family that lives on this one of two shards.
std::string space_on(ShardId shard, const std::string& family) {
  std::string name = family;
  while (shard_of(name, 2) != shard) name += '+';
  return name;
}

// From sending an edit until it, and its parent's new total, are durable.
double probe_p99_ms(BenchServer& server, const std::string& space) {
  std::vector<double> times;
  for (const auto end = BenchClock::now() + kTrial; BenchClock::now() < end;) {
    const auto start = BenchClock::now();
    server.write(space, {{"probe", times.size() + 1, "probe-parent"}}, true);
    times.push_back(std::chrono::duration<double, std::milli>(BenchClock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() * 99 / 100];
}

struct DeepResult {
  double idle_p99_ms = 0;
  double loaded_p99_ms = 0;
  double evaluations_an_edit = 0;
};

// Runs of `run` levels lie in alternate spaces, and each client edits its own leaf at the bottom.
DeepResult flood_deep_tree(size_t run, size_t clients, const std::vector<SettingChange>& settings) {
  constexpr size_t kDepth = 500;
  const auto space_at = [&](size_t level) { return space_on(level / run % 2, "deep"); };
  BenchServer server(2, kRollUp, settings);
  for (size_t level = 1; level < kDepth; ++level) {
    server.write(space_at(level),
                 {{std::to_string(level), 0, std::to_string(level - 1), space_at(level - 1)}});
  }
  server.wait_until_settled();
  const std::string bottom = space_at(kDepth - 1);
  DeepResult result{probe_p99_ms(server, bottom)};

  const Stats before = server.stats();
  Flood flood(server, clients, [&](size_t client, uint64_t count) {
    return std::pair(bottom,
                     Put{"leaf" + std::to_string(client), count, std::to_string(kDepth - 1)});
  });
  result.loaded_p99_ms = probe_p99_ms(server, bottom);
  const auto edits = static_cast<double>(flood.stop());
  server.wait_until_settled();
  FRESHET_CHECK(server.total(space_at(0), "0") == edits);
  const Stats after = server.stats();
  const auto probes = static_cast<double>(after.batches - before.batches) - edits;
  result.evaluations_an_edit =
      (static_cast<double>(after.evaluations - before.evaluations) - 2 * probes) / edits;
  return result;
}

// Each edit wakes 2,000 formulas whose values stay, so that the shards and not the disk set the
// pace.
double wide_edits_a_second(BenchServer& server, const std::vector<std::string>& spaces) {
  std::vector<Put> children;
  children.reserve(2000);
  for (int i = 0; i < 2000; ++i) children.push_back({std::to_string(i), 0, "hub"});
  for (const std::string& space : spaces) server.write(space, children);
  Flood flood(server, kClients, [&](size_t client, uint64_t count) {
    return std::pair(spaces[client % spaces.size()], Put{"hub", count * kClients + client});
  });
  std::this_thread::sleep_for(kTrial);
  return static_cast<double>(flood.stop()) / std::chrono::duration<double>(kTrial).count();
}

double wide_work(size_t shards, bool with_loop, const std::vector<SettingChange>& settings) {
  BenchServer server(shards, "if(own == 7, own + sum(children.total), min(parent.own, 0))",
                     settings);
  if (with_loop) {
    const std::string left = space_on(0, "loop");
    const std::string right = space_on(1, "loop");
    server.write(left, {{"a", 7, "b", right}});
    server.write(right, {{"b", 7, "a", left}});
  }
  return wide_edits_a_second(server, {space_on(0, "wide"), space_on(1, "wide")});
}

void report_deep_tree(size_t run, size_t clients) {
  const DeepResult on = flood_deep_tree(run, clients, {});
  const DeepResult off = flood_deep_tree(run, clients, no_delays());
  fmt::print("500 deep, {} levels to a space, {} clients\n", run, clients);
  fmt::print("  evaluations an edit: {:.1f} on, {:.1f} off, {:.1f} times fewer\n",
             on.evaluations_an_edit, off.evaluations_an_edit,
             off.evaluations_an_edit / on.evaluations_an_edit);
  for (const auto& [name, result] : {std::pair("on", on), std::pair("off", off)}) {
    fmt::print("  p99 next to the edit, {}: {:.2f} ms idle, {:.2f} ms loaded, {:.1f} times\n", name,
               result.idle_p99_ms, result.loaded_p99_ms, result.loaded_p99_ms / result.idle_p99_ms);
  }
}

void run_scheduler_bench() {
  report_deep_tree(250, kClients);
  report_deep_tree(250, 16 * kClients);
  report_deep_tree(10, 16 * kClients);
  // In turns, so that a drift in the machine's speed meets all four alike.
  std::array<std::array<double, kWideRuns>, 4> rates{};
  for (size_t run = 0; run < kWideRuns; ++run) {
    rates[0][run] = wide_work(1, false, {});
    rates[1][run] = wide_work(2, false, {});
    rates[2][run] = wide_work(2, true, {});
    rates[3][run] = wide_work(2, true, no_delays());
  }
  const auto median_ratio = [&](size_t above, size_t below) {
    std::array<double, kWideRuns> ratios{};
    for (size_t run = 0; run < kWideRuns; ++run)
      ratios[run] = rates[above][run] / rates[below][run];
    std::sort(ratios.begin(), ratios.end());
    return fmt::format("{:.2f} ({:.2f} to {:.2f})", ratios[kWideRuns / 2], ratios.front(),
                       ratios.back());
  };
  fmt::print("Wide edits, two shards against one: {}\n", median_ratio(1, 0));
  fmt::print("The same beside a runaway loop, against none: {} on, {} off\n", median_ratio(2, 1),
             median_ratio(3, 1));
}

}  // namespace
}  // namespace freshet

int main() {  // NOLINT(bugprone-exception-escape)
  freshet::run_scheduler_bench();
}
