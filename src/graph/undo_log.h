#pragma once

#include <vector>

#include "base/arena.h"
#include "graph/changes.h"
#include "graph/store.h"

namespace freshet {

// What the open transaction has overwritten. Comparing that with the store gives its net changes,
// and putting it back undoes it. Each call comes before the change that it notes.
class UndoLog {
 public:
  struct Node {
    NodeRef node;
    uint32_t last_note = kNil;
    bool created = false;
    bool deleted = false;
    bool acted_on = false;
    Version mirrored = 0;    // a mirror's news of its node's version
    uint32_t change = kNil;  // in Changes::nodes, once `report` has found that it changed
  };
  // A node's notes form a list.
  struct Note {
    Datum before;
    uint32_t previous = kNil;
    uint16_t number = 0;  // of a field, or of an own link that changed
    bool of_link = false;
    bool replaced = false;  // the field counts as changed, whatever it holds
  };
  struct EdgeWrite {
    EdgeRef edge;
    FieldId field = 0;
    Datum before;
  };
  struct EdgeStep {
    EdgeRef edge;
    bool attached = false;
  };

  explicit UndoLog(Store& store) : store_(store) {}

  bool empty() const { return nodes_.empty(); }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Note>& notes() const { return notes_; }
  const std::vector<EdgeWrite>& edge_writes() const { return edge_writes_; }
  const std::vector<EdgeStep>& edge_steps() const { return edge_steps_; }
  // Null if the transaction has not touched it.
  const Node* find(NodeRef node) const {
    const uint32_t change = store_.info(node).change;
    return change == kNil ? nullptr : &nodes_[change];
  }

  Node& touch(NodeRef node) {
    uint32_t& change = store_.info(node).change;
    if (change == kNil) {
      change = static_cast<uint32_t>(nodes_.size());
      nodes_.emplace_back().node = node;
    }
    return nodes_[change];
  }

  void save(CellRef cell, Column& column) {
    Cell& target = column.cell(cell.row);
    if (target.has(Cell::kSaved)) return;
    target.set(Cell::kSaved);
    keep(column, cell.row, add_note(touch(cell.node()), cell.field).before);
  }

  // A change of model has put another field in place of the one with this name.
  void replaced(CellRef cell) {
    save(cell, store_.column(cell));
    notes_.back().replaced = true;
  }

  void created(NodeRef node);
  void attaching(const EdgeRef& edge);
  void detaching(const EdgeRef& edge);
  void save(const EdgeRef& edge, FieldId field);

  // Gives each changed node the next version after `last`, and moves `last` on.
  void report(Changes& changes, Version& last);
  // Takes its marks off the store, and empties itself.
  void clear();

 private:
  Note& add_note(Node& node, uint16_t number) {
    Note& note = notes_.emplace_back();
    note.number = number;
    note.previous = std::exchange(node.last_note, static_cast<uint32_t>(notes_.size() - 1));
    return note;
  }
  void keep(const Column& column, size_t row, Datum& kept) {
    column.load(row, kept);
    if (holds_text(column.kind()) && kept.ok()) kept = Datum::of_text(text_.copy(kept.text()));
  }
  void note_link(const EdgeRef& edge);
  void report_edges(Changes& changes);
  void report_node(Node& node, Changes& changes, Version& last);

  Store& store_;
  std::vector<Node> nodes_;
  std::vector<Note> notes_;
  std::vector<EdgeWrite> edge_writes_;
  std::vector<EdgeStep> edge_steps_;
  Arena text_;
};

}  // namespace freshet
