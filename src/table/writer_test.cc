#include "table/writer.h"

#include <gmock/gmock.h>

#include <random>

#include "table/testing/sample.h"

namespace freshet {
namespace {

Literal text_literal(std::string_view text) { return {Json::Form::kString, text}; }

std::string written(std::string_view table, TableFormat format,
                    const std::vector<OutputRow>& rows) {
  const TableLayout layout = *TableLayout::of(sample_model(), table);
  TableWriter writer(layout, format);
  std::string out;
  writer.append_header(out);
  for (const OutputRow& row : rows) writer.append_row(out, row);
  return out;
}

// A task that has only a title, an effort, and targets in `after`.
OutputRow task_row(std::string_view id, Literal title, std::vector<std::string_view> after) {
  OutputRow row{{id}, std::vector<Literal>(11), {{}, std::move(after), {}}};
  row.fields[0] = title;
  row.fields[1] = {Json::Form::kNumber, "-1.234"};
  return row;
}

TEST(Writer, SpellsBothFormats) {
  const std::vector rows{task_row("-a", text_literal("=SUM(A1;B1)"), {"x|y", "z"})};
  EXPECT_EQ(
      written("task", TableFormat::kCsv, rows),
      "id,title,effort,crew,cost,done,due_date,start,seen,status,extra,total,parent,after,owner\n"
      R"csv('-a,"'=SUM(A1;B1)",-1.234,,,,,,,,,,,"""x|y""|z",)csv"
      "\n");
  EXPECT_EQ(
      written("task.after", TableFormat::kJsonLines, {{{"a", "b"}, {{Json::Form::kNumber, "2"}}}}),
      R"({"from":"a","to":"b","gap":2})"
      "\n");
}

TEST(Writer, CountsNullsThatCsvCannotKeep) {
  const TableLayout layout = *TableLayout::of(sample_model(), "task");
  TableWriter writer(layout, TableFormat::kCsv);
  std::string out;
  writer.append_row(out, task_row("a", {}, {}));
  EXPECT_EQ(writer.lost_nulls(), 1);  // the status
}

TEST(Writer, IdsThatLookLikeFootersOrHeadersComeBack) {
  for (const std::string_view id : {"Total", "see note", "id"}) {
    const Literal name = id == "id" ? text_literal("name") : Literal{};
    const std::string file =
        written("person", TableFormat::kCsv, {{{"a"}, {text_literal("x")}}, {{id}, {name}}});
    EXPECT_THAT(load_samples({{"person", file}}).text,
                testing::HasSubstr(fmt::format("put {} ", id)));
  }
}

std::string awkward_text(std::mt19937& random) {
  static const std::vector<std::string> pieces = {
      "a", "1",  " ",  "\u00a0", "|",     "\"", "'",
      ",", ";",  "\t", "\n",     "\r",    "=",  "-",
      "@", "# ", "\\", "N/A",    "total", "é",  std::string(1, '\0')};
  std::string text;
  for (size_t size = random() % 5; size > 0; --size) text += pieces[random() % pieces.size()];
  return text;
}

TEST(Writer, AnyTextAndIdReadBackTheSame) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    const std::string id = awkward_text(random);
    const std::string title = awkward_text(random);
    const std::string target = awkward_text(random);
    if (id.empty() || target.empty() || target >= "z") continue;
    std::string title_json;
    append_json_string(title_json, title);
    const std::vector rows{task_row("z", {}, {}), task_row(id, text_literal(title), {target, "z"})};
    for (const TableFormat format : {TableFormat::kCsv, TableFormat::kJsonLines}) {
      const std::string file = written("task", format, rows);
      ASSERT_THAT(load_tasks(file, {.create_missing = true}).text,
                  testing::AllOf(testing::HasSubstr(fmt::format("\nput {} title={} effort=-1.234 ",
                                                                id, title_json)),
                                 testing::HasSubstr(fmt::format(" after=[{}][z] ", target))))
          << file;
    }
  }
}

}  // namespace
}  // namespace freshet
