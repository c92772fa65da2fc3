"""The commands inline `script_file`, and check scripts before anything is sent."""

import tomllib

import pytest

from support import freshet

MODEL = """
[types.risk.fields]
weight = "number"

[types.risk.agent]
writes = { score = "number" }
script_file = "scripts/risk.lua"
"""
SCRIPT = '-- "é" \\\r\nfunction on_event(node) return { score = 1 } end\r\n'


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "project"
    (folder / "scripts").mkdir(parents=True)
    (folder / "scripts/risk.lua").write_bytes(SCRIPT.encode("utf-8-sig"))
    (folder / "model.toml").write_text(MODEL)
    return folder / "model.toml"


def served_script(server):
    return tomllib.loads(server.get("/v1/model").text)["types"]["risk"]["agent"]["script"]


def test_serve_inlines_the_file_beside_the_model(serve, model):
    assert served_script(serve(None, "--model", model)) == SCRIPT


def test_model_inlines_it_too(serve, model):
    server = serve()
    server.cli("model", model)
    assert served_script(server) == SCRIPT


def test_eval_refuses_a_broken_or_missing_script(model, tmp_path):
    table = tmp_path / "risks.csv"
    table.write_text("id,weight\na,1\n")

    def refusal():
        result = freshet("eval", "--model", model, f"risk={table}", check=False)
        assert result.returncode != 0
        return result.stderr

    script = model.parent / "scripts/risk.lua"
    script.write_text("\nfunction on_event( end")
    assert "model.toml: risk script, line 2: " in refusal()
    script.unlink()
    assert "model.toml: line 7, column 1: " in refusal()
    assert "scripts/risk.lua" in refusal()
