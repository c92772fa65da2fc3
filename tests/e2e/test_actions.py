"""Batches: whole or not at all, versions, keys and declared actions."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support import edit, put, remove

STORE = """
[types.bin.fields]
stock   = { type = "integer", default = 0 }
state   = { type = "choice", options = ["open", "sealed"], default = "open" }
counted = "integer"

[types.bin.links]
inside = { to = "bin", reverse = "bins" }

[types.bin.formulas]
total = "stock + sum(bins.total)"

[types.bin.actions.seal]
require = "state == 'open'"
set     = { state = "'sealed'", counted = "total" }

[types.bin.actions.restock]
set = { stock = "stock + 10" }
"""


@pytest.fixture
def server(serve):
    server = serve(STORE)
    server.apply(put("shelf", "bin", stock=1), put("tray", "bin", {"inside": "shelf"}, stock=2),
                 put("spare", "bin", {"inside": "shelf"}, stock=4))
    return server


def update(node, stock, **seen):
    return {"do": "update", "node": node, "fields": {"stock": stock}, **seen}


@pytest.mark.parametrize("last, status, cause", [
    (update("shelf", 5, version=10 ** 9), 409, "version"),
    ({"do": "create", "node": "shelf", "type": "bin"}, 409, "shelf"),
    (edit("attic", stock=5), 404, "attic"),
    (edit("spare", stock=5), 404, "spare"),
    (edit("shelf", stock="plenty"), 422, "stock"),
    (edit("shelf", stock=1.5), 422, "stock"),
    (edit("shelf", state="ajar"), 422, "ajar"),
    (edit("shelf", stokc=5), 422, "stock"),
    (edit("shelf", total=5), 422, "total"),
    (put("crate", "bim"), 422, "bin"),
    ({"do": "sael", "node": "shelf"}, 422, "seal"),
    (update("shelf", 5), 400, "version"),
])
def test_a_batch_with_a_bad_last_action_leaves_no_mark(server, last, status, cause):
    before = server.nodes()

    response = server.send(edit("tray", {"inside": None}, stock=9), remove("spare"),
                           put("new", "bin", {"inside": "shelf"}, stock=3), last)

    assert cause in response.problem(status)
    assert server.nodes() == before
    server.apply(edit("spare", stock=40))
    server.restart()
    assert server.column("total") == {"shelf": 43, "tray": 2, "spare": 40}


def test_an_update_must_have_seen_the_newest_version(server):
    seen = server.node("tray")["version"]
    newer = server.apply(update("tray", 3, version=seen))["versions"]["tray"]

    assert newer == server.node("tray")["version"] > seen
    server.send(update("tray", 4, version=seen)).problem(409)
    server.send({"do": "delete", "node": "tray", "version": seen}).problem(409)
    assert server.fields("tray")["stock"] == 3


def test_an_input_version_does_not_lose_to_a_recomputed_total(server):
    seen = server.node("shelf")
    server.apply(edit("tray", stock=20))

    server.send(update("shelf", 7, version=seen["version"])).problem(409)
    server.apply(update("shelf", 7, input_version=seen["input_version"]))
    server.send(update("shelf", 8, input_version=seen["input_version"])).problem(409)
    assert server.fields("shelf")["total"] == 31


def test_versions_never_repeat_even_after_a_delete_and_a_restart(server):
    last = server.apply(edit("spare", stock=5))["versions"]["spare"]
    server.apply(remove("spare"))
    server.restart()

    assert server.apply(put("spare", "bin"))["versions"]["spare"] > last


def test_clients_that_race_on_versions_lose_no_update(server):
    def add_one_at_a_time(client):
        added = 0
        # A client loses only when another wins, and the others win 3 * 25 times.
        for _ in range(4 * 25):
            node = client.node("tray")
            sent = client.send(update("tray", node["fields"]["stock"] + 1, version=node["version"]))
            assert sent.status in (200, 409)
            added += sent.status == 200
            if added == 25:
                break

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one_at_a_time, [server.client() for _ in range(4)]))
    assert server.fields("tray")["stock"] == 102


def test_a_retry_with_its_key_gets_the_same_reply_and_is_applied_once(server):
    restock = {"do": "restock", "node": "tray"}
    reply = server.apply(restock, key="delivery 1")
    assert server.apply(restock, key="delivery 1") == reply

    server.apply(restock, key="delivery 2")
    server.restart()
    assert server.apply(restock, key="delivery 1") == reply
    assert server.fields("tray")["stock"] == 22


def test_a_key_cannot_be_reused_for_other_actions(server):
    server.apply(edit("tray", stock=5), key="once")
    assert "once" in server.send(edit("tray", stock=6), key="once").problem(409)
    server.restart()
    assert "once" in server.send(edit("tray", stock=6), key="once").problem(409)
    assert server.fields("tray")["stock"] == 5


def test_a_refused_batch_does_not_use_up_its_key(server):
    server.send(edit("attic", stock=5), key="early").problem(404)
    server.apply(put("attic", "bin"))
    server.apply(edit("attic", stock=5), key="early")
    assert server.fields("attic")["stock"] == 5


def test_a_declared_action_sets_fields_once_and_only_when_allowed(server):
    seal = {"do": "seal", "node": "shelf"}
    server.apply(seal)
    server.apply(edit("tray", stock=100))
    sealed = {"stock": 1, "state": "sealed", "counted": 7, "total": 105}
    assert server.fields("shelf") == sealed

    assert "state == 'open'" in server.send({"do": "restock", "node": "shelf"}, seal).problem(422)
    assert server.fields("shelf") == sealed


def test_a_link_may_point_ahead_in_its_batch_or_make_its_target(server):
    server.apply(put("cup", "bin", {"inside": "box"}, stock=3),
                 put("box", "bin", {"inside": {"to": "van", "missing": "create"}}))
    assert server.fields("van") == {"stock": 0, "state": "open", "counted": None, "total": 3}
