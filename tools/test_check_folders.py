import pytest

from check_folders import faults

HEADERS = [
    "src/base/result.h", "src/base/clock.h", "src/base/testing/fake.h", "src/model/value.h",
    "src/graph/view.h", "src/graph/cells.h", "src/journal/journal.h", "src/journal/stream/open.h",
    "src/shard/messages.h", "src/shard/round.h",
]


def faults_with(root, path, text):
    for name, content in {**dict.fromkeys(HEADERS, ""), path: text}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return list(faults(root))


@pytest.mark.parametrize("path, header", [
    ("src/graph/a.cc", '"model/value.h"'),
    ("src/graph/a.cc", '"graph/cells.h"'),
    ("src/graph/a.cc", "<vector>"),
    ("src/graph/a_test.cc", "<fstream>"),
    ("src/graph/testing/a.cc", '"base/testing/fake.h"'),
    ("src/scheduler/a.cc", '"base/clock.h"'),
    ("src/platform/a.cc", "<unistd.h>"),
    ("src/journal/stream/a.cc", '"journal/journal.h"'),
    ("src/gateway/http/a.cc", '"graph/view.h"'),
    ("src/gateway/http/a.cc", '"shard/messages.h"'),
])
def test_allowed(tmp_path, path, header):
    assert faults_with(tmp_path, path, f"#include {header}\n") == []


@pytest.mark.parametrize("path, header, reason", [
    ("src/model/a.cc", '"graph/view.h"', "before it, and not src/graph"),
    ("src/model/a.cc", "<graph/view.h>", "before it, and not src/graph"),
    ("src/model/a.h", '"../graph/view.h"', "before it, and not src/graph"),
    ("src/model/a_test.cc", '"graph/view.h"', "before it, and not src/graph"),
    ("src/journal/a.cc", '"journal/stream/open.h"', "before it, and not src/journal/stream"),
    ("src/model/a.cc", '"base/testing/fake.h"', "only tests"),
    ("src/base/a.cc", "<sys/stat.h>", "the operating system"),
    ("src/stream/log/a.cc", "<thread>", "threads"),
    ("src/stream/log/a.cc", "<boost/asio/ip/tcp.hpp>", "sockets"),
    ("src/model/a.cc", "<cstdio>", "I/O"),
    ("src/graph/a.cc", '"../base/clock.h"', "time"),
    ("src/journal/stream/a.cc", '"model/value.h"', "what a frame means"),
    ("src/gateway/http/a.cc", '"graph/cells.h"', "the graph's insides"),
    ("src/gateway/http/a.cc", '"shard/round.h"', "business logic"),
    ("sdk/cpp/a.cc", '"shard/messages.h"', "the engine"),
])
def test_refused_with_line_and_reason(tmp_path, path, header, reason):
    [fault] = faults_with(tmp_path, path, f"// A comment.\n#  include {header}\n")
    assert fault.startswith(f"{path}:2: ")
    assert reason in fault


def test_a_new_folder_must_be_given_a_place(tmp_path):
    [fault] = faults_with(tmp_path, "src/novel/a.cc", "")
    assert fault.startswith("src/novel/a.cc: its folder has no place")


def faults_beside_an_entry(root, text):
    faults_with(root, "src/base/entry.h", "namespace freshet {\nstruct Entry {};\n}\n")
    return faults_with(root, "src/shard/a.cc", f"namespace freshet {{\n{text}\n}}\n")


@pytest.mark.parametrize("text", [
    "struct Entry { int key; };",
    "class [[nodiscard]] Entry final\n    : public Base<int> {};",
    "struct alignas(64) Entry {};",
    "template <class T> class Entry {};",
    "union Entry {};",
    "enum Entry { kOne };",
    "enum class Entry : uint8_t { kOne };",
    "using Entry = int;",
    "namespace { int f() { return '{'; } } struct Entry {};",
    'auto a = "\\"{"; auto b = R"x(" { )" )x"; /* { */ struct Entry {};',
    "int a = 1'000; struct Entry {}; int b = 1'000;",
])
def test_a_type_defined_in_two_files_is_refused(tmp_path, text):
    [fault] = faults_beside_an_entry(tmp_path, text)
    assert fault.startswith("src/shard/a.cc:2: defines freshet::Entry, as src/base/entry.h:2 does")


@pytest.mark.parametrize("text", [
    "struct Entry;\nstruct Other {};",
    "namespace {\nvoid f() {}\nstruct Entry {};\n}",
    "namespace sdk {\nstruct Entry {};\n}",
    "class Table {\n  struct Entry {};\n};",
    "struct Table::Entry {};",
    "void f() { using Entry = int; }",
    "template <> struct Entry<int> {};",
    "template <class Entry> void f() {}",
    "// struct Entry {};",
    'auto text = R"(\nstruct Entry {};\n)";',
    "#define DECLARE \\\n  struct Entry {}",
])
def test_a_name_may_recur_where_it_cannot_clash(tmp_path, text):
    assert faults_beside_an_entry(tmp_path, text) == []
