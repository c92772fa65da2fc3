"""Cycles of formulas: those that forget, those that converge, and those that are blocked."""

import pytest

from support import edit, put, wait_for

# A firm's worth is its assets and its share of each firm that it holds.
HOLDINGS = """
[types.firm.fields]
assets    = { type = "number", default = 0 }
embargoed = { type = "boolean", default = false }

[types.firm.links]
holds = { to = "firm", many = true, reverse = "held_by", fields = { share = "number" } }

[types.firm.formulas]
worth   = "assets + sum(holds.share * holds.worth)"
exposed = "embargoed or any(holds.exposed)"
"""


def holds(**shares):
    return {"holds": [{"to": name, "fields": {"share": share}} for name, share in shares.items()]}


def loops(server):
    return server.get("/v1/loops").ok()["loops"]


def members(loop):
    return sorted((member["space"], member["id"], member["field"]) for member in loop["cycle"])


def stale_links(server):
    return {(name, link["to"]) for name, node in server.nodes().items()
            for links in node["links"].values() for link in links if link["stale"]}


def test_a_cycle_does_not_keep_itself_true(serve):
    server = serve(HOLDINGS)
    ring = [f"f{i}" for i in range(1500)]
    server.apply(*(put(name, "firm", holds(**{ring[i - 1]: 0})) for i, name in enumerate(ring)),
                 put("fund", "firm", holds(f7=0)), put("mine", "firm", embargoed=True))
    link = {"node": "f900", "link": "holds", "to": "mine"}

    def exposed():
        return {name for name, value in server.column("exposed").items() if value}

    for enter, leave in [(edit("f3", embargoed=True), edit("f3", embargoed=False)),
                         ({"do": "link", **link}, {"do": "unlink", **link})]:
        server.apply(enter)
        assert exposed() == {*ring, "fund", "mine"}
        server.restart()
        server.apply(leave)
        assert exposed() == {"mine"}


def test_a_converging_cycle_settles_on_a_value_that_ignores_its_history(serve):
    server = serve(HOLDINGS)
    server.apply(put("alder", "firm", holds(birch=0.3), assets=100),
                 put("birch", "firm", holds(alder=0.8), assets=40))
    first = server.column("worth")
    alder = (100 + 0.3 * 40) / (1 - 0.3 * 0.8)
    assert first == pytest.approx({"alder": alder, "birch": 40 + 0.8 * alder}, rel=1e-10)

    server.apply(edit("birch", assets=1e9))
    server.apply(edit("birch", assets=40))
    assert server.column("worth") == first
    assert loops(server) == []


def test_a_cycle_within_one_node_needs_a_start(serve):
    server = serve()
    model = '[types.sale.fields]\ngross = "number"\n[types.sale.formulas]\nfee = '
    formula = '"0.25 * (gross - fee)"'
    assert "start" in server.put_model(model + formula).problem(422)

    server.put_model(model + f"{{ formula = {formula}, start = 0 }}").ok()
    server.apply(put("s", "sale", gross=500))
    assert server.fields("s")["fee"] == pytest.approx(100, rel=1e-10)


RUNAWAY = [("main", name, "worth") for name in ("alder", "birch", "cedar")]


@pytest.fixture
def blocked(serve):
    """A server on which three firms own each other whole, and the reply that closed the ring."""
    server = serve(HOLDINGS)
    server.apply(put("alder", "firm", holds(birch=1, farm=1), assets=1),
                 put("birch", "firm", holds(cedar=1), assets=2), put("cedar", "firm", assets=4),
                 put("farm", "firm", assets=8), put("fund", "firm", holds(alder=0.5)))
    return server, server.send(edit("cedar", holds(alder=1))).ok()


def test_a_runaway_cycle_is_named_without_what_hangs_off_it(blocked):
    server, reply = blocked
    assert reply["state"] == "blocked"
    assert members(reply["loop"]) == RUNAWAY
    assert [members(loop) for loop in loops(server)] == [RUNAWAY]
    assert "blocked" in server.node(reply["loop"]["blocked"]["id"])["flags"]
    assert server.node("fund")["flags"] == server.node("farm")["flags"] == []


def test_a_blocked_cycle_shows_old_values_and_holds_up_nothing_else(blocked):
    server, _ = blocked
    server.apply(edit("fund", assets=100), edit("farm", embargoed=True))

    assert server.column("worth") == {"alder": 15, "birch": 6, "cedar": 4, "farm": 8, "fund": 107.5}
    assert server.fields("birch")["exposed"] is True


def test_a_block_keeps_its_stale_links_and_traces_across_a_restart(blocked):
    server, closing = blocked
    feeding = server.send(edit("farm", assets=16)).ok()
    stale = stale_links(server)
    assert ("alder", "farm") in stale
    assert ("fund", "alder") not in stale

    def states():
        return [server.get(f"/v1/traces/{reply['trace']}").ok()["state"]
                for reply in (closing, feeding)]

    assert states() == ["blocked", "blocked"]
    server.restart()
    assert states() == ["blocked", "blocked"]
    assert stale_links(server) == stale
    assert [members(loop) for loop in loops(server)] == [RUNAWAY]

    server.send(edit("cedar", holds())).ok()
    wait_for(lambda: states() == ["settled", "settled"], "the traces to settle")
    assert server.column("worth") == {"alder": 23, "birch": 6, "cedar": 4, "farm": 16, "fund": 11.5}
    assert (loops(server), stale_links(server)) == ([], set())


def test_a_change_of_value_alone_can_end_a_block(blocked):
    server, _ = blocked
    server.send(edit("cedar", holds(alder=0.5))).ok()

    wait_for(lambda: not loops(server), "the block to lift")
    assert server.fields("alder")["worth"] == pytest.approx(30, rel=1e-10)
    assert server.fields("fund")["worth"] == pytest.approx(15, rel=1e-10)
