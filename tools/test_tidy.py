import json

from check_folders import ROOT
from tidy import read_units


def test_files_that_the_build_joins_are_checked_and_generated_ones_are_not(tmp_path):
    source = ROOT / "src/base/a.cc"
    tests = [ROOT / "src/base/a_test.cc", ROOT / "src/base/testing/fake.cc"]
    unity = tmp_path / "Unity/unity_0_cxx.cxx"
    unity.parent.mkdir()
    unity.write_text("".join(f'#include "{file}"\n\n' for file in tests))
    (tmp_path / "compile_commands.json").write_text(json.dumps([
        {"file": str(source), "command": "c++ -O2 -DSOURCE"},
        {"file": str(unity), "command": "c++ -O0 -DTEST"},
        {"file": str(tmp_path / "generated.cc"), "command": "c++"},
    ]))

    assert [(unit.name, unit.files, unit.flags) for unit in read_units(tmp_path)] == [
        ("src/base", [source], ["-DSOURCE"]),
        ("src/base tests", tests, ["-DTEST"]),
    ]
