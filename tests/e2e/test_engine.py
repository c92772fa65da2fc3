"""The engine's promises: right at rest, no glitches, and work that follows the change."""

import csv
import graphlib
import math
import random
from decimal import Decimal

import pytest

from support import edit, freshet, put, remove, rows_by_id

LEDGER = """
[types.account.fields]
amount = { type = "number", default = 0 }
limit  = "number"
memo   = "text"

[types.account.links]
group = { to = "account", reverse = "members" }

[types.account.formulas]
balance = "amount + sum(members.balance)"
ceiling = "min(limit, group.ceiling)"
"""

# A river's flow is its own spring and all that feeds it.
RIVERS = """
[types.river.fields]
spring = { type = "integer", default = 0 }

[types.river.links]
fed_by = { to = "river", many = true, reverse = "feeds" }

[types.river.formulas]
flow = "spring + sum(fed_by.flow)"
"""


def account(name, group=None, **fields):
    return put(name, "account", {"group": group}, **fields)


def river(name, *fed_by, **fields):
    return put(name, "river", {"fed_by": fed_by}, **fields)


def work_for(server, *actions):
    """How many formula fields the batch had computed."""
    before = server.metric("freshet_evaluations_total")
    server.apply(*actions)
    return server.metric("freshet_evaluations_total") - before


def test_paths_of_unequal_length_compute_each_field_once_and_show_no_glitch(serve):
    server = serve(RIVERS)
    # Each is fed by all before it, and they are made mouth first, against the order of work.
    names = [f"r{i}" for i in range(12)]
    server.apply(*(river(names[i], *names[:i]) for i in reversed(range(12))))
    position = server.get("/v1/spaces/main/nodes", limit=1).ok()["position"]

    assert work_for(server, edit("r0", spring=3)) == 12

    flows = {"r0": 3} | {f"r{i}": 3 * 2 ** (i - 1) for i in range(1, 12)}
    assert server.column("flow") == flows
    server.apply(river("end"))
    with server.feed(position) as feed:
        *changes, _ = feed.until(lambda event: event.data.get("id") == "end")
    assert sorted((e.data["id"], e.data["changed"]["flow"]) for e in changes) == sorted(
        flows.items())


def test_depth_is_limited_by_memory_only(serve):
    server = serve(RIVERS)
    length = 120_000
    server.apply(*(river(f"r{i}", f"r{i + 1}", spring=2) for i in range(length)),
                 river(f"r{length}"))

    assert work_for(server, edit(f"r{length}", spring=5)) == length + 1
    assert server.fields("r0")["flow"] == 2 * length + 5
    assert server.get("/v1/loops").ok()["loops"] == []

    server.restart()
    server.apply(remove(f"r{length // 2}"))
    assert server.fields("r0")["flow"] == length


def test_wide_aggregates_follow_one_member(serve):
    server = serve(LEDGER + """
        lowest  = "min(members.amount)"
        highest = "max(members.amount)"
        mean    = "avg(members.amount)"
        debts   = "count(members where members.amount < 0)"
    """)
    amounts = {f"m{i}": i for i in range(40_000)}
    server.apply(account("all"), *(account(name, "all", amount=n) for name, n in amounts.items()))

    # The extremes move inwards too, which a running minimum or maximum cannot follow.
    for name, amount in [("m0", 17), ("m39999", -4), ("m39999", 9), ("m20", 1_000_000)]:
        amounts[name] = amount
        assert work_for(server, edit(name, amount=amount)) <= 6
        values = amounts.values()
        assert server.fields("all").items() >= {
            "balance": sum(values), "lowest": min(values), "highest": max(values),
            "mean": sum(values) / len(values), "debts": sum(value < 0 for value in values),
        }.items()


@pytest.mark.parametrize("width", [4, 500])
def test_a_sum_of_doubles_is_exactly_rounded_whatever_its_history(serve, width):
    server = serve(LEDGER)
    chance = random.Random(width)
    amounts = {f"m{i}": 0.1 for i in range(width)}
    server.apply(account("all"), *(account(name, "all", amount=0.1) for name in amounts))

    for step in range(120):
        name = f"m{chance.randrange(4)}"
        if step % 7 == 6 and amounts.pop(name, None) is not None:
            server.apply(remove(name))
        else:
            amounts[name] = chance.uniform(-1, 1) * 10.0 ** chance.choice([-9, 0, 0, 18, 120])
            server.apply(account(name, "all", amount=amounts[name]))
        assert float(server.fields("all")["balance"]) == math.fsum(amounts.values())


def test_a_moved_branch_leaves_one_family_and_joins_the_other(serve):
    server = serve(LEDGER)
    server.apply(account("north", limit=50), account("oslo", "north", amount=1),
                 account("south", limit=20), account("rome", "south", amount=2),
                 account("shop", "oslo", amount=30), account("till", "shop", amount=400))

    server.apply(edit("shop", {"group": "rome"}))
    assert server.column("balance") == {
        "north": 1, "oslo": 1, "south": 432, "rome": 432, "shop": 430, "till": 400}
    assert server.fields("till")["ceiling"] == 20
    assert server.node("oslo")["links"]["members"] == []

    server.apply(remove("rome"))
    assert server.column("balance") == {"north": 1, "oslo": 1, "south": 0, "shop": 430, "till": 400}
    assert server.fields("till")["ceiling"] is None
    assert server.node("shop")["links"]["group"] == []


def test_an_unchanged_result_ends_the_wave_and_moves_no_version(serve):
    server = serve(LEDGER)
    server.apply(account("top", limit=10), account("mid", "top", limit=70), account("low", "mid"))
    versions = {name: server.node(name)["version"] for name in ("top", "low")}

    assert work_for(server, edit("mid", limit=60)) == 1
    assert work_for(server, edit("mid", memo="no formula reads this")) == 0

    for name, version in versions.items():
        node = server.node(name)
        assert node["version"] == version
        assert not any(link["stale"] for links in node["links"].values() for link in links)


def test_a_change_wakes_only_the_fields_that_read_it(serve):
    server = serve(LEDGER)
    server.apply(account("top", limit=10), *(account(f"m{i}", "top") for i in range(50)))

    assert work_for(server, edit("m3", amount=8)) == 2
    assert work_for(server, edit("top", limit=9)) == 51


@pytest.mark.parametrize("formula, bad, good, healed", [
    ("price / units", {"price": 6, "units": 0}, {"units": 4}, 1.5),
    ("units * units", {"units": 2 ** 32}, {"units": 2 ** 31}, 2 ** 62),
    ("price * price", {"price": 1e200, "units": 1}, {"price": 0.5}, 0.25),
])
def test_an_error_reaches_only_what_uses_it_and_heals(serve, formula, bad, good, healed):
    server = serve(f"""
        [types.lot.fields]
        price = "number"
        units = "integer"
        [types.lot.links]
        crate = {{ to = "lot", reverse = "lots" }}
        [types.lot.formulas]
        risky   = "{formula}"
        guarded = "if(units < 0, risky, 7)"
        plain   = "units + 1"
        packed  = "sum(lots.risky)"
    """)
    server.apply(put("box", "lot"), put("nails", "lot", {"crate": "box"}, **bad))

    nails, box = server.node("nails"), server.node("box")
    assert (list(nails["errors"]), list(box["errors"])) == (["risky"], ["packed"])
    assert (nails["fields"]["risky"], box["fields"]["packed"]) == (None, None)
    assert (nails["fields"]["guarded"], nails["fields"]["plain"]) == (7, bad["units"] + 1)

    server.restart()
    assert server.node("nails")["errors"] == nails["errors"]

    server.apply(edit("nails", **good))
    assert server.node("nails")["errors"] == server.node("box")["errors"] == {}
    assert server.fields("box")["packed"] == healed


def test_aggregates_skip_nulls_and_have_a_value_over_nothing(serve):
    server = serve(LEDGER + """
        added  = "sum(members.limit)"
        mean   = "avg(members.limit)"
        lowest = "min(members.limit)"
        some   = "any(members.limit > 5)"
        every  = "all(members.amount == 0)"
        next   = "limit + 1"
    """)
    server.apply(account("empty"), account("mixed"), account("unset", "mixed"),
                 account("four", "mixed", limit=4), account("eight", "mixed", limit=8))

    names = ("added", "mean", "lowest", "some", "every", "next")
    assert [server.fields("empty")[name] for name in names] == [0, None, None, False, True, None]
    assert [server.fields("mixed")[name] for name in names] == [12, 6, 4, True, True, None]


def test_decimals_multiply_across_links_exactly(serve):
    server = serve("""
        [types.dish.fields]
        bought = { type = "decimal", default = 0 }
        [types.dish.links]
        needs = { to = "dish", many = true, reverse = "goes_in", fields = { kilos = "decimal" } }
        [types.dish.formulas]
        cost = "bought + sum(needs.kilos * needs.cost)"
    """)

    def needs(**kilos):
        return {"needs": [{"to": name, "fields": {"kilos": n}} for name, n in kilos.items()]}

    def cost_of_tart():
        return server.get_node("tart").json(parse_float=Decimal)["fields"]["cost"]

    server.apply(put("flour", "dish", bought=0.7), put("butter", "dish", bought=8.35),
                 put("pastry", "dish", needs(flour=0.6, butter=0.3)),
                 put("tart", "dish", needs(pastry=0.35, butter=0.01), bought=0.2))
    assert cost_of_tart() == Decimal("1.30725")

    server.apply(edit("pastry", needs(flour=0.7, butter=0.3)))
    assert cost_of_tart() == Decimal("1.33175")


NETWORK = """
[types.step.fields]
days = "integer"

[types.step.links]
follows = { to = "step", many = true, reverse = "leads_to", fields = { wait = "integer" } }

[types.step.formulas]
done      = "days + coalesce(max(follows.done + follows.wait), 0)"
remaining = "coalesce(max(leads_to.wait + leads_to.days + leads_to.remaining), 0)"
through   = "done + remaining"
"""


def random_network(chance, name):
    """Gives the days of each step, and the wait on each (step, earlier step)."""
    steps = [f"{name}-{i}" for i in range(chance.randint(5, 45))]
    chance.shuffle(steps)
    waits = {(step, earlier): chance.choice([0, 0, 0, 2, 5])
             for i, step in enumerate(steps)
             for earlier in chance.sample(steps[:i], min(i, chance.randint(0, 4)))}
    return {step: chance.randint(0, 12) for step in steps}, waits


def longest_paths(days, waits):
    """The longest path that ends with each step, given the waits on (step, step before it)."""
    before = {step: {} for step in days}
    for (step, earlier), wait in waits.items():
        before[step][earlier] = wait
    lengths = {}
    for step in graphlib.TopologicalSorter(before).static_order():
        lengths[step] = days[step] + max(
            (lengths[earlier] + wait for earlier, wait in before[step].items()), default=0)
    return lengths


def longest_paths_through(days, waits):
    forward = longest_paths(days, waits)
    backward = longest_paths(days, {(b, a): wait for (a, b), wait in waits.items()})
    return {step: forward[step] + backward[step] - days[step] for step in days}


def test_critical_paths_of_random_networks_offline_and_under_edits(serve, tmp_path):
    chance = random.Random(1)
    days, waits = {}, {}
    for number in range(300):
        more_days, more_waits = random_network(chance, f"p{number}")
        days |= more_days
        waits |= more_waits
    model, steps, links = tmp_path / "model.toml", tmp_path / "steps.csv", tmp_path / "links.csv"
    model.write_text(NETWORK)
    with steps.open("w") as step_file, links.open("w") as link_file:
        csv.writer(step_file).writerows([("id", "days"), *sorted(days.items())])
        csv.writer(link_file).writerows(
            [("from", "to", "wait"), *((*pair, wait) for pair, wait in waits.items())])

    printed = freshet("eval", "--model", model, f"step={steps}", f"step.follows={links}",
                      "--format", "jsonl").stdout
    through = {step: row["through"] for step, row in rows_by_id(printed).items()}
    assert through == longest_paths_through(days, waits)

    server = serve(NETWORK)
    server.cli("import", steps, "--type", "step")
    server.cli("import", links, "--type", "step.follows")
    for step, earlier in chance.sample(sorted(waits), 200):
        del waits[step, earlier]
        days[earlier] = chance.randint(0, 30)
        server.apply({"do": "unlink", "node": step, "link": "follows", "to": earlier},
                     edit(earlier, days=days[earlier]))
    assert server.column("through") == longest_paths_through(days, waits)
