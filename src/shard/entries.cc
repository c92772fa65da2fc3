#include "shard/entries.h"

#include <algorithm>

#include "graph/datum_codec.h"

namespace freshet {
namespace {

// Reads what FrameWriter writes. The visitor sees an entry only if all of it was sound.
class EntryReader {
 public:
  EntryReader(std::string_view entries, EntryVisitor& visitor) : in_(entries), visitor_(visitor) {}

  Status read_all() {
    while (!in_.done()) FRESHET_TRY(read_one(in_.fixed<EntryTag>()));
    if (!in_.ok())
      return fail(ErrorKind::kDamaged, "an entry does not fit its format or its model");
    return {};
  }

 private:
  Status read_one(EntryTag tag) {
    switch (tag) {
      case EntryTag::kNode:
      case EntryTag::kDelete: return read_node(tag);
      case EntryTag::kLink:
      case EntryTag::kUnlink: return read_link(tag);
      case EntryTag::kModel: return read_model();
      case EntryTag::kBatch: read_batch(); break;
      case EntryTag::kLoops: read_loops(); break;
      case EntryTag::kStale: read_stale(); break;
      case EntryTag::kKey: read_key(); break;
      case EntryTag::kTraces: read_traces(); break;
      default: in_.reject();
    }
    return {};
  }

  Time time() { return Time(Duration(in_.signed_varint())); }
  std::string string() { return std::string(in_.text()); }

  template <typename T>
  uint16_t index_in(const std::vector<T>& items) {
    const uint64_t index = in_.varint();
    if (index >= items.size()) in_.reject();
    return static_cast<uint16_t>(index);
  }

  template <typename Read>
  auto list(const Read& read) {
    std::vector<decltype(read())> items;
    for (size_t left = in_.count(); left > 0; --left) items.push_back(read());
    return items;
  }
  std::vector<uint64_t> numbers() {
    return list([&] { return in_.varint(); });
  }
  std::vector<LoopMember> cycle() {
    return list([&] { return LoopMember{string(), string()}; });
  }

  Datum value_of(const Field& field) {
    const Datum value = read_datum(in_, field.kind);
    if (field.kind == Kind::kChoice && value.ok() &&
        std::find(field.options.begin(), field.options.end(), value.text()) ==
            field.options.end()) {
      in_.reject();
    }
    return value;
  }

  void read_batch() {
    const BatchEntry entry{string(), in_.varint(), time()};
    if (in_.ok()) visitor_.on_batch(entry);
  }

  Status read_node(EntryTag tag) {
    const std::vector<Type>& types = visitor_.model().types;
    node_.type = index_in(types);
    node_.id = in_.text();
    node_.version = in_.varint();
    if (!in_.ok()) return {};
    if (tag == EntryTag::kDelete) {
      visitor_.on_delete(node_);
      return {};
    }
    const Type& type = types[node_.type];
    const uint64_t packed = in_.varint();
    node_.input_version = node_.version - (packed >> 1);
    node_.created = (packed & 1) != 0;
    node_.fields.clear();
    for (size_t left = in_.count(); left > 0; --left) {
      const FieldId field = index_in(type.fields);
      if (in_.ok()) node_.fields.emplace_back(field, value_of(type.fields[field]));
    }
    node_.links.clear();
    for (size_t left = in_.count(); left > 0; --left) node_.links.push_back(index_in(type.links));
    return in_.ok() ? visitor_.on_node(node_) : Status();
  }

  Status read_link(EntryTag tag) {
    const std::vector<Relation>& relations = visitor_.model().relations;
    link_.relation = index_in(relations);
    link_.from = in_.text();
    link_.to = in_.text();
    if (!in_.ok()) return {};
    if (tag == EntryTag::kUnlink) {
      visitor_.on_unlink(link_);
      return {};
    }
    link_.fields.clear();
    for (const Field& field : relations[link_.relation].fields)
      link_.fields.push_back(value_of(field));
    return in_.ok() ? visitor_.on_link(link_) : Status();
  }

  void read_loops() {
    LoopsEntry entry{.first_position = in_.varint()};
    entry.news.began = list([&] {
      Loop loop{in_.varint(), cycle(),           static_cast<uint32_t>(in_.varint()),
                time(),       in_.varint() != 0, numbers()};
      return LoopNews::Began{std::move(loop), numbers()};
    });
    entry.news.ended = numbers();
    entry.news.disturbed = numbers();
    entry.over = list([&] { return cycle(); });
    if (in_.ok()) visitor_.on_loops(std::move(entry));
  }

  void read_stale() {
    StaleEntry entry{.key = {string(), string(), string()}, .position = in_.varint()};
    entry.entry = {in_.varint(), list([&] { return string(); })};
    if (in_.ok()) visitor_.on_stale(std::move(entry));
  }

  void read_key() {
    KeyedBatch batch{string(), in_.fixed<uint64_t>(), in_.varint(), time(), string()};
    if (in_.ok()) visitor_.on_key(std::move(batch));
  }

  Status read_model() {
    const uint64_t number = in_.varint();
    const std::string_view text = in_.text();
    return in_.ok() ? visitor_.on_model(number, text) : Status();
  }

  void read_traces() {
    const TraceId expired = in_.varint();
    const auto spans = list([&] { return Traces::Span{in_.varint(), time()}; });
    if (in_.ok()) visitor_.on_traces(Traces(expired, {spans.begin(), spans.end()}));
  }

  ByteReader in_;
  EntryVisitor& visitor_;
  NodeEntry node_;
  LinkEntry link_;
};

}  // namespace

Status read_entries(std::string_view entries, EntryVisitor& visitor) {
  return EntryReader(entries, visitor).read_all();
}

}  // namespace freshet
