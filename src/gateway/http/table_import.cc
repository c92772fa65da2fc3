#include <limits>

#include "base/json_writer.h"
#include "gateway/http/table_job.h"
#include "gateway/http/table_routes.h"
#include "table/loader.h"

namespace freshet {
namespace {

constexpr size_t kSampleRows = 5;

template <typename Value>
Status read_named(const HttpTarget& target, std::string_view parameter,
                  const std::vector<std::string_view>& names, const std::vector<Value>& values,
                  std::optional<Value>& value) {
  size_t choice = values.size();
  FRESHET_TRY(target.read_choice(parameter, names, choice));
  if (choice < values.size()) value = values[choice];
  return {};
}

Status read_row_count(const HttpTarget& target, std::string_view parameter, size_t least,
                      std::optional<size_t>& count) {
  if (!target.find(parameter)) return {};
  return target.read_number(parameter, least, std::numeric_limits<int32_t>::max(), count.emplace());
}

Result<TableOptions> import_options(const HttpTarget& target) {
  TableOptions options{.encoding = target.text("encoding")};
  std::optional<bool> create;
  FRESHET_TRY(read_named(target, "missing", {"create"}, {true}, create));
  options.create_missing = create.has_value();
  FRESHET_TRY(read_named(target, "delimiter", {"comma", "semicolon", "tab", "bar"},
                         {',', ';', '\t', '|'}, options.delimiter));
  FRESHET_TRY(read_named(target, "decimal", {"point", "comma"},
                         {DecimalMark::kPoint, DecimalMark::kComma}, options.decimal));
  FRESHET_TRY(read_named(target, "date_format", {"dmy", "mdy", "ymd"},
                         {DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kYearFirst},
                         options.date_order));
  FRESHET_TRY(read_row_count(target, "header_row", 1, options.header_line));
  FRESHET_TRY(read_row_count(target, "footer_rows", 0, options.footer_rows));
  return options;
}

Result<ExistingNodes> nodes_on_server(RouteCall& call, const Model& model) {
  using Spaces = std::vector<SpaceView>;
  FRESHET_ASSIGN(const Spaces spaces, await_answer<Spaces>([&](Reply<Spaces> reply) {
                   call.router.spaces(std::move(reply));
                 }));
  ExistingNodes existing{.count_by_type = std::vector<size_t>(model.types.size())};
  for (const SpaceView& space : spaces) {
    if (space.name != call.space) continue;
    for (const auto& [name, count] : space.nodes_by_type) {
      if (const auto type = index_of(model.types, name)) existing.count_by_type[*type] = count;
    }
  }
  existing.find =
      [&](std::span<const std::string_view> ids) -> Result<std::vector<std::optional<TypeId>>> {
    FRESHET_ASSIGN(LookupAnswer found,
                   await_read<LookupAnswer>(call, LookupQuery{{ids.begin(), ids.end()}}));
    if (found.model->text == model.text) return std::move(found.types);
    return fail(ErrorKind::kConflict, "the model changed during the import");
  };
  return existing;
}

// As a flat row, which shows how the cells were understood.
void write_sample_row(JsonWriter& json, const Batch& batch, const Action& action) {
  const auto write_fields = [&](Run fields) {
    for (const Assignment& field : fields.in(batch.assignments)) {
      append_json(json.key(field.name).value(), field.value);
    }
  };
  json.begin_object().key("id").string(action.node);
  write_fields(action.fields);
  for (const LinkList& list : action.links.in(batch.links)) {
    const auto targets = list.targets.in(batch.targets);
    json.key(list.name).begin_array();
    for (const Target& target : targets) json.string(target.to);
    json.end_array();
    if (action.verb == Verb::kLink) write_fields(targets.front().fields);
  }
  json.end_object();
}

Status write_sample(JsonWriter& json, TableLoader& loader) {
  bool has_enough = false;
  json.key("sample").begin_array();
  const Status emitted = loader.emit([&](const Batch& batch, size_t /*rows*/) -> Status {
    for (size_t i = 0; i < std::min(kSampleRows, batch.actions.size()); ++i) {
      write_sample_row(json, batch, batch.actions[i]);
    }
    has_enough = true;
    return fail(ErrorKind::kUnfit, "the first batch is enough");
  });
  json.end_array();
  return has_enough ? Status() : emitted;
}

Status apply_rows(RouteCall& call, TableLoader& loader) {
  size_t done = 0;
  const Status emitted = loader.emit([&](Batch batch, size_t rows) -> Status {
    // The check has passed, so a target that is missing now comes in a later batch.
    for (Target& target : batch.targets) target.create_missing = true;
    Write write{.batch = std::move(batch), .wait_until_settled = false};
    const Result<WriteAnswer> answer = await_answer<WriteAnswer>([&](Reply<WriteAnswer> reply) {
      call.router.write(call.space, std::move(write), std::move(reply));
    });
    if (!answer.ok()) return answer.error();
    done += rows;
    return {};
  });
  if (emitted.ok()) return {};
  return fail(emitted.error().kind,
              "{}\nthe import stopped after {} of {} rows; running it again is safe",
              emitted.error().message, done, loader.rows());
}

Result<HttpResponse> import_table(RouteCall& call, const TableLayout& layout) {
  size_t only_check = 0;
  FRESHET_TRY(call.target.read_choice("check", {"false", "true"}, only_check));
  FRESHET_ASSIGN(TableOptions options, import_options(call.target));
  FRESHET_ASSIGN(const ExistingNodes existing, nodes_on_server(call, *layout.model));
  TableLoader loader(layout.model, std::move(options));
  FRESHET_TRY(loader.add(layout.name, "the file",
                         std::make_unique<StringSource>(std::move(call.request.body))));
  FRESHET_TRY(loader.check(existing));

  HttpResponse response;
  JsonWriter json(response.body);
  json.begin_object().key("rows").integer(loader.rows()).key("warnings").begin_array();
  for (const std::string& warning : loader.warnings()) json.string(warning);
  json.end_array();
  FRESHET_TRY(only_check != 0 ? write_sample(json, loader) : apply_rows(call, loader));
  json.end_object();
  return response;
}

}  // namespace

Status post_table(RouteCall& call) { return start_table_job(call, import_table); }

}  // namespace freshet
