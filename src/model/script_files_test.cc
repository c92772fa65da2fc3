#include "model/script_files.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/testing/outcome.h"
#include "model/model.h"

namespace freshet {
namespace {

Result<std::string> inline_one(std::string_view model, const std::string& script) {
  return inline_script_files(model, [&](const std::string& path) -> Result<std::string> {
    if (path == "x.lua") return script;
    return fail(ErrorKind::kIo, "no {}", path);
  });
}

TEST(ScriptFiles, InlinesAnyScriptUnderAnySpelling) {
  std::string script = "\n  '''\"\"\"\\é\\\r\n\\u0041 \\";
  for (int letter = 0; letter < 128; ++letter) script += static_cast<char>(letter);
  script += '"';
  for (const std::string_view model : {
           "[types.a.agent]\nscript_file = \"x.lua\"",
           "\xef\xbb\xbf# é\r\n[types.a.agent]\r\n  'script_file'='x.lua' # script_file = 'y'\r\n",
           "[types.a.agent]\n\"script\\u005ffile\" = \"x\\u002elua\"\nactions = ['go']\n",
           "types.\"é\".agent . script_file = '''\nx.lua'''\n",
           "[types]\na = { agent = { script_file = \"\"\"x.\\\n\n  lua\"\"\", actions = ['go'] } "
           "}\n",
           "[types.a]\n[types.b.agent]\nscript_file = 'x.lua'\n[types.a.agent]\nscript_file = "
           "'x.lua'\n",
       }) {
    SCOPED_TRACE(model);
    const std::string inlined = must(inline_one(model, "\xef\xbb\xbf" + script));
    EXPECT_EQ(std::ranges::count(inlined, '\n'), std::ranges::count(model, '\n'));
    const ModelPtr loaded = must(load_model(inlined));
    for (const Type& type : loaded->types) EXPECT_EQ(type.agent.value().script, script);
  }
}

TEST(ScriptFiles, LeavesOtherTextAlone) {
  const std::string model = "\xef\xbb\xbf[types.a.fields]\nscript_file = 'text'\n";
  EXPECT_EQ(must(inline_one(model, "")), model);
}

TEST(ScriptFiles, PlacesMistakes) {
  const auto error = [](const std::string& keys, const std::string& script = "") {
    return inline_one("[types.a.agent]\n" + keys, script).error().message;
  };
  using testing::HasSubstr;
  EXPECT_EQ(error("script_file = 'y.lua'"), "line 2, column 1: no y.lua");
  EXPECT_THAT(error("script_file = 3"), HasSubstr("must be a file's path"));
  EXPECT_THAT(error("script_file = 'x.lua'\nscript = ''"), HasSubstr("only one of"));
  EXPECT_THAT(error("script_file = 'x.lua'", "\xff"), HasSubstr("'x.lua' is not UTF-8"));
  EXPECT_THAT(error("script_file = 'x.lua'", std::string(1 << 20, ' ')),
              HasSubstr("with its scripts"));
}

}  // namespace
}  // namespace freshet
