// Single edits of a roll-up tree, in process. tree_peer.mjs does the same work with the peer.
//
// Each edit takes the server's path but for the journal: a batch that names its node and field as
// text is checked, applied, settled and committed, and then the root is read.

#include <charconv>
#include <chrono>

#include "graph/apply.h"

namespace freshet {
namespace {

constexpr std::string_view kTreeModel = R"toml(
[types.n.fields]
own = "number"
[types.n.links]
parent = { to = "n", reverse = "children" }
[types.n.formulas]
total = "own + sum(children.total)"
)toml";

class Tree {
 public:
  explicit Tree(uint32_t levels) : graph_(Store(*load_model(kTreeModel)), StaleLinks(), counts_) {
    for (uint32_t level = 0, width = 1; level < levels; ++level, width *= 10) {
      first_leaf_ += leaves_;
      leaves_ = width;
    }
    for (uint32_t node = 0; node < first_leaf_ + leaves_; ++node) {
      add_put(node, 1);
      if (node != 0) add_parent((node - 1) / 10);
      if (batch_.actions.size() == kLoadBatch) apply();
    }
    apply();
    root_ = graph_.store().find("n0").value();
  }

  // Gives the root's total.
  double edit() {
    random_ ^= random_ << 13;
    random_ ^= random_ >> 17;
    random_ ^= random_ << 5;
    add_put(first_leaf_ + random_ % leaves_, edits_++ % 1000 + 2);
    apply();
    return graph_.store().table(root_.type).columns.back().get(root_.row).number;
  }

 private:
  static constexpr size_t kLoadBatch = 50'000;

  std::string_view spell(std::string_view prefix, uint32_t number) {
    constexpr size_t kRoom = 12;
    char* text = batch_.arena.allocate(kRoom);
    return {text,
            std::to_chars(std::copy(prefix.begin(), prefix.end(), text), text + kRoom, number).ptr};
  }

  void add_put(uint32_t node, uint32_t own) {
    const auto at = static_cast<uint32_t>(batch_.assignments.size());
    batch_.assignments.push_back({"own", {Json::Form::kNumber, spell("", own)}});
    batch_.actions.push_back({.node = spell("n", node), .type = "n", .fields = {at, at + 1}});
  }

  void add_parent(uint32_t parent) {
    const auto at = static_cast<uint32_t>(batch_.links.size());
    batch_.targets.push_back({spell("n", parent)});
    batch_.links.push_back({"parent", {at, at + 1}});
    batch_.actions.back().links = {at, at + 1};
  }

  void apply() {
    FRESHET_CHECK(apply_batch(graph_, "main", batch_, applied_).ok());
    graph_.seal(last_version_);
    graph_.commit();
    batch_.actions.clear();
    batch_.assignments.clear();
    batch_.links.clear();
    batch_.targets.clear();
    batch_.arena.clear();
  }

  WaveCounts counts_;
  Graph graph_;
  Version last_version_ = 0;
  Batch batch_;
  AppliedBatch applied_;
  NodeRef root_;
  uint32_t first_leaf_ = 0;
  uint32_t leaves_ = 0;
  uint32_t random_ = 1;
  uint32_t edits_ = 0;
};

uint32_t number_in(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

int run_tree_bench(std::span<char*> args) {
  const uint32_t levels = args.size() == 3 ? number_in(args[1]) : 0;
  const uint32_t edits = args.size() == 3 ? number_in(args[2]) : 0;
  if (levels == 0 || levels > 9 || edits == 0) {
    fmt::print(stderr, "usage: tree_bench LEVELS EDITS\n");
    return 2;
  }
  Tree tree(levels);
  double root = 0;
  for (uint32_t i = 0; i < edits; ++i) root = tree.edit();
  const auto start = std::chrono::steady_clock::now();
  for (uint32_t i = 0; i < edits; ++i) root = tree.edit();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  fmt::print("{{\"edits_per_second\": {:.0f}, \"root\": {}}}\n", edits / taken.count(), root);
  return 0;
}

}  // namespace
}  // namespace freshet

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  return freshet::run_tree_bench({argv, static_cast<size_t>(argc)});
}
