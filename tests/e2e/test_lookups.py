"""Searching nodes, listing the hot ones, and previewing a model."""

from support import edit, put

MODEL = """
[types.task.fields]
title = "text"
effort = "number"
[types.task.links]
parent = { to = "task", reverse = "children" }
[types.task.formulas]
total = "sum(children.effort)"
[types.team.fields]
"""


def test_search_finds_ids_and_text_in_any_case(serve):
    server = serve(MODEL)
    server.apply(put("a", "task", title="Lay the TRACK", effort=1), put("b", "task", effort=2),
                 put("backtrack", "task", effort=2), put("Track crew", "team"))
    assert set(server.nodes(search="track", limit=1)) == {"a", "backtrack", "Track crew"}
    assert set(server.nodes(search="track", type="task", where="effort > 1")) == {"backtrack"}
    assert "256" in server.get("/v1/spaces/main/nodes", search="x" * 257).problem(413)


def test_hot_nodes_are_listed(serve):
    server = serve(MODEL)
    settings = {"hot_operations": 3, "hot_window": 3600, "hot_lag": 3600}
    server.request("PATCH", "/v1/settings", settings).ok()
    server.apply(put("top", "task"), put("leaf", "task", {"parent": "top"}))
    assert server.get("/v1/hot").ok() == {"nodes": []}
    for effort in range(10):
        server.send(edit("leaf", effort=effort), wait="durable").ok()
    [hot] = server.get("/v1/hot").ok()["nodes"]
    assert (hot["space"], hot["id"]) == ("main", "top") and hot["events"] > 3


def test_a_preview_counts_over_all_shards_and_changes_nothing(serve):
    server = serve(MODEL, "--shards", 3)
    for space in "abcd":
        server.apply(put("n", "task", title="kept" if space == "b" else None), space=space)
    changed = MODEL.replace('title = "text"', "").replace("sum(", "max(")
    preview = server.request("POST", "/v1/model/preview", changed).ok()
    assert preview["recompute"] == [{"type": "task", "field": "total", "nodes": 4}]
    [loss] = preview["losses"]
    assert loss in server.put_model(changed).problem(409)
    assert server.get("/v1/model").text == MODEL
    server.request("POST", "/v1/model/preview", "[types").problem(400)
