#include "gateway/http/table_job.h"
#include "gateway/http/table_routes.h"
#include "table/writer.h"

namespace freshet {
namespace {

// The body is made whole before it is sent, so that a failure cannot look like a short table.
constexpr size_t kMostExportBytes = 256 << 20;

class TableExport {
 public:
  TableExport(RouteCall& call, const TableLayout& layout, TableFormat format)
      : call_(call), layout_(layout), writer_(layout, format) {}

  Result<std::string> text() {
    writer_.append_header(text_);
    ListQuery query{.type = layout_.type_name(),
                    .where = call_.target.text("where"),
                    .limit = 10'000,
                    .links = WhichLinks::kOwn};
    query.search = call_.target.text("search");
    do {
      FRESHET_ASSIGN(ListAnswer page, await_read<ListAnswer>(call_, query));
      FRESHET_TRY(check_model(*page.model));
      for (NodeView& node : page.nodes) FRESHET_TRY(add(node));
      query.after = std::move(page.next);
    } while (!query.after.empty());
    return std::move(text_);
  }

 private:
  Status check_model(const Model& model) const {
    if (&model == layout_.model.get() || model.text == layout_.model->text) return {};
    return fail(ErrorKind::kConflict, "the model changed during the export");
  }

  const Link& link_of(const LinkView& list) const {
    return layout_.model->types[layout_.type].links[list.link];
  }

  // Leaves all of the neighbours that a table can name, which are those in this space.
  Status fill(const std::string& id, LinkView& list) {
    while (list.more) {
      const LinkQuery query{id, link_of(list).name, list.neighbours.back().id, kMaxPage};
      FRESHET_ASSIGN(LinkAnswer rest, await_read<LinkAnswer>(call_, query));
      FRESHET_TRY(check_model(*rest.model));
      std::ranges::move(rest.link.neighbours, std::back_inserter(list.neighbours));
      list.more = rest.link.more;
    }
    std::erase_if(list.neighbours, [](const NeighbourView& far) { return !far.space.empty(); });
    return {};
  }

  OutputRow row_of(std::vector<std::string_view> keys, const std::vector<Value>& values) {
    arena_.clear();
    OutputRow row{.keys = std::move(keys)};
    for (const Value& value : values) {
      row.fields.push_back(literal_of(value.kind(), value.datum(), arena_));
    }
    return row;
  }

  void add_node_row(const NodeView& node) {
    OutputRow row = row_of({node.id}, node.fields);
    for (const LinkView& list : node.links) {
      row.links.emplace_back();
      for (const NeighbourView& far : list.neighbours) row.links.back().emplace_back(far.id);
    }
    writer_.append_row(text_, row);
  }

  Status add(NodeView& node) {
    for (LinkView& list : node.links) {
      FRESHET_TRY(fill(node.id, list));
      if (&link_of(list) != layout_.link) continue;
      for (const NeighbourView& far : list.neighbours) {
        writer_.append_row(text_, row_of({node.id, far.id}, far.fields));
      }
    }
    if (layout_.link == nullptr) add_node_row(node);
    if (text_.size() <= kMostExportBytes) return {};
    return fail(ErrorKind::kTooLarge, "the table is over {} MiB; `freshet export` has no limit",
                kMostExportBytes >> 20);
  }

  RouteCall& call_;
  const TableLayout& layout_;
  TableWriter writer_;
  Arena arena_;  // lasts for one row
  std::string text_;
};

Result<HttpResponse> export_table(RouteCall& call, const TableLayout& layout) {
  size_t lines = 0;
  FRESHET_TRY(call.target.read_choice("format", {"csv", "jsonl"}, lines));
  const TableFormat format = lines != 0 ? TableFormat::kJsonLines : TableFormat::kCsv;
  FRESHET_ASSIGN(std::string text, TableExport(call, layout, format).text());
  return HttpResponse{
      .content_type = lines != 0 ? "application/x-ndjson" : "text/csv; charset=utf-8",
      .body = std::move(text)};
}

}  // namespace

Status get_table(RouteCall& call) { return start_table_job(call, export_table); }

}  // namespace freshet
