"""External agents, through the lease and results routes."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import edit, put, remove, wait_for

MODEL = """
[types.part.fields]
cost = { type = "number", default = 0 }
[types.part.links]
whole = { to = "part", reverse = "parts", fields = { count = { type = "integer", default = 1 } } }
[types.part.formulas]
taxed = "price * 2"
[types.part.agent]
reads = { parts = ["price"] }
writes = { price = "number" }
actions = ["quote"]
external = "pricing"
"""


def lease(server, **body):
    return server.request("POST", "/v1/agents/pricing/lease", body or b"").ok()["operations"]


def post(server, *results):
    return server.request("POST", "/v1/agents/pricing/results", {"results": results})


def result(operation, **more):
    return {"id": operation["id"], "lease": operation["lease"], **more}


def priced(operation):
    below = sum(part["link"]["count"] * (part["fields"]["price"] or 0)
                for part in operation["neighbours"]["parts"])
    return result(operation, fields={"price": operation["node"]["fields"]["cost"] + below})


def answer(server, one):
    return post(server, one).ok()["results"][0]["state"]


def start(server, *actions, **options):
    return server.send(*actions, wait="durable", **options).ok()["trace"]


def state(server, trace):
    return server.get(f"/v1/traces/{trace}").ok()["state"]


def work_until_over(server, trace):
    def turn():
        if operations := lease(server, wait=0.05):
            post(server, *map(priced, operations)).ok()
        return state(server, trace) != "pending"
    wait_for(turn, "the trace to end")


@pytest.fixture
def server(serve):
    server = serve(MODEL, "--shards", 2)
    server.request("PATCH", "/v1/settings", {"hot_lag": 0, "load_override": 0}).ok()
    work_until_over(server, start(server, put("bike", "part", cost=10),
                                  put("wheel", "part", {"whole": "bike"}, cost=3)))
    return server


def wheel_link(server):
    return server.node("bike")["links"]["parts"][0]


def test_work_waits_for_an_instance_and_says_so(server):
    trace = start(server, edit("wheel", cost=4))
    assert server.metric("freshet_agent_backlog") == 1
    [operation] = lease(server)
    assert (operation["kind"], operation["name"], operation["trace"]) == ("event", None, trace)
    assert [whole["id"] for whole in operation["neighbours"]["whole"]] == ["bike"]
    assert lease(server) == []
    seen = server.node("wheel")["version"]
    assert answer(server, priced(operation)) == "applied"

    assert (wheel_link(server)["stale"], wheel_link(server)["seen"]) == (True, seen)
    assert state(server, trace) == "pending"
    [agent] = server.get("/v1/agents").ok()["agents"]
    assert (agent["name"], agent["backlog"], agent["running"]) == ("pricing", 1, 0)
    work_until_over(server, trace)
    assert not wheel_link(server)["stale"]
    assert server.fields("bike") == {"cost": 10, "price": 14, "taxed": 28}
    assert server.metric("freshet_agent_backlog") == 0


def test_a_hundred_changes_under_a_waiting_parent_cause_one_run(server):
    traces = [start(server, put(f"p{i}", "part", {"whole": "bike"}, cost=1)) for i in range(100)]
    operations = lease(server, max=1000)
    [waiting] = [one for one in operations if one["node"]["id"] == "bike"]
    post(server, *(priced(one) for one in operations if one is not waiting)).ok()
    assert answer(server, priced(waiting)) == "applied"
    assert {state(server, trace) for trace in traces} == {"pending"}

    [again] = lease(server, wait=30)
    assert again["id"] != waiting["id"]
    assert answer(server, priced(again)) == "applied"
    assert {state(server, trace) for trace in traces} == {"settled"}
    assert server.fields("bike")["price"] == 113


def test_a_result_is_dropped_if_its_node_was_edited_or_held_meanwhile(server):
    start(server, edit("bike", cost=20))
    [operation] = lease(server)
    trace = start(server, edit("bike", cost=30))
    assert answer(server, priced(operation)) == "again"

    [operation] = lease(server, wait=30)
    hold = "/v1/spaces/main/nodes/bike/hold"
    token = server.request("POST", hold, {}).ok()["hold"]
    assert answer(server, priced(operation)) == "again"
    assert lease(server, wait=0.1) == []
    assert server.fields("bike")["price"] == 13

    start(server, edit("bike", cost=40) | {"hold": token})
    work_until_over(server, trace)
    assert server.fields("bike")["price"] == 43


def test_late_and_repeated_results_are_refused(server):
    start(server, edit("bike", cost=20))
    [first] = lease(server, seconds=0.05)
    [second] = lease(server, wait=30, seconds=0.5)
    assert second["id"] == first["id"]
    assert "run out" in post(server, result(first, fields={"price": -1})).problem(409)

    renewal = {"leases": [result(second), result(first)], "seconds": 600}
    renewed = server.request("POST", "/v1/agents/pricing/renew", renewal).json()["results"]
    if renewed[0]["state"] == "renewed":
        assert renewed[1]["status"] == 409
        assert lease(server, wait=0.7) == []
    else:  # a machine so slow that the lease ran out first
        [second] = lease(server, wait=30)
    states = post(server, priced(second), result(second, fields={"price": -1})).ok()["results"]
    assert [one["state"] for one in states] == ["applied", "refused"]
    assert server.fields("bike")["price"] == 23
    post(server, {"id": "no such", "lease": "thing"}).problem(409)


@pytest.mark.parametrize("more, status, words", [
    ({"fields": {"prize": 1}}, 422, "did you mean 'price'"),
    ({"fields": {"cost": 1}}, 422, "an update operation can set it"),
    ({"fields": {"price": "dear"}}, 422, "field price"),
    ({"fields": []}, 400, "results[0].fields"),
    ({"operations": [{"do": "update", "node": "a"}]}, 400, "results[0].operations[0]"),
    ({"operations": [{"do": "event", "node": "a", "payload": {}}]}, 400, "payload"),
    ({"operations": [{"do": "event", "node": "a"}] * 10_001}, 413, "10000"),
    ({"operations": [{"do": "event", "node": "a", "after": "x", "toward": "y"},
                     {"do": "event", "node": "a", "after": "y", "toward": "x"}]},
     422, "'x' waits for 'y', which waits for 'x'"),
])
def test_a_bad_result_is_refused_and_leaves_its_lease(server, more, status, words):
    trace = start(server, edit("bike", cost=20))
    [operation] = lease(server)
    before = server.node("bike")
    assert words in post(server, priced(operation) | more).problem(status)
    assert server.node("bike") == before
    assert answer(server, priced(operation)) == "applied"
    assert state(server, trace) == "settled"


def test_errors_are_retried_and_then_kept(server):
    server.request("PATCH", "/v1/settings", {"agent_attempts": 3, "retry_delay": 0.01}).ok()
    trace = start(server, {"do": "quote", "node": "bike", "payload": {"for": "ann"}})
    states = []
    for attempt in (1, 2, 3):
        [operation] = lease(server, wait=30)
        assert (operation["attempt"], operation["payload"]) == (attempt, {"for": "ann"})
        states.append(answer(server, result(operation, error="the bank is shut")))
    assert states == ["retrying", "retrying", "failed"]

    server.restart()
    assert "the bank is shut" in server.get(f"/v1/traces/{trace}").ok()["error"]
    node = server.node("bike")
    assert (node["flags"], node["errors"]) == (["failed"], {"quote": "the bank is shut"})
    [failure] = server.get("/v1/agents/pricing/failures").ok()["failures"]
    assert (failure["node"], failure["name"], failure["attempts"]) == ("bike", "quote", 3)

    path = f"/v1/agents/pricing/failures/{failure['id']}"
    retry = server.request("POST", f"{path}/retry").ok()["trace"]
    server.request("DELETE", path).problem(404)
    work_until_over(server, retry)
    assert (state(server, retry), server.node("bike")["errors"]) == ("settled", {})


def test_failures_come_in_pages_and_go_with_their_nodes(server):
    server.request("PATCH", "/v1/settings", {"agent_attempts": 1}).ok()
    for space in "abcde":
        start(server, put("n", "part"), space=space)
    post(server, *(result(one, error="no") for one in lease(server))).ok()
    assert server.node("n", "a")["errors"] == {
        "price": "no", "taxed": "an agent failed (from n.price)"}
    first = server.get("/v1/agents/pricing/failures", limit=3).ok()
    rest = server.get("/v1/agents/pricing/failures", after=first["next"]).ok()
    assert sorted(one["space"] for one in first["failures"] + rest["failures"]) == list("abcde")
    assert rest["next"] is None

    server.apply(remove("n"), space="a")
    work_until_over(server, start(server, edit("n", cost=1), space="b"))
    assert server.metric("freshet_agent_failed") == 3


def test_a_checkpoint_waits_across_spaces_and_a_restart(server):
    work_until_over(server, start(server, put("far", "part"), space="other"))
    trace = start(server, {"do": "quote", "node": "bike"})
    [operation] = lease(server)
    answer(server, result(operation, operations=[
        {"do": "quote", "node": "far", "space": "other", "toward": "both"},
        {"do": "event", "node": "wheel", "toward": "both"},
        put("order", "part") | {"after": "both"}]))
    quick = wait_for(lambda: lease(server, wait=1, max=1), "an operation")[0]
    assert quick["toward"] == "both"
    answer(server, priced(quick))
    server.restart()

    [slow] = lease(server, wait=30)
    server.get_node("order").problem(404)
    shown = server.get(f"/v1/traces/{trace}/operations").ok()
    assert [(one["node"], one["running"]) for one in shown["waiting"]] == [
        (slow["node"]["id"], True)]
    assert shown["plans"][0]["checkpoints"] == [{"name": "both", "state": "waiting"}]
    answer(server, priced(slow))
    work_until_over(server, trace)
    assert (state(server, trace), server.fields("order")["price"]) == ("settled", 0)


def test_a_deleted_node_fails_its_actions_and_ends_its_lease(server):
    trace = start(server, {"do": "quote", "node": "wheel"})
    [operation] = lease(server)
    start(server, remove("wheel"))
    post(server, priced(operation)).problem(409)
    work_until_over(server, trace)
    assert "deleted before its action quote" in server.get(f"/v1/traces/{trace}").ok()["error"]


def test_a_new_model_ends_work_that_has_no_agent_left(server):
    event = start(server, put("bell", "part", {"whole": "bike"}))
    action = start(server, {"do": "quote", "node": "bike"})
    server.put_model(MODEL.split("[types.part.formulas]")[0]).ok()
    wait_for(lambda: state(server, event) == "settled", "the event to end")
    wait_for(lambda: state(server, action) == "failed", "the action to fail")
    assert not any(link["stale"] for link in server.node("bike")["links"]["parts"])
    server.request("POST", "/v1/agents/pricing/lease", {}).problem(404)


def test_a_long_poll_gets_new_work_unless_its_client_has_left(server):
    body = b'{"wait": 100, "seconds": 3600}'
    with socket.create_connection(("127.0.0.1", server.port)) as gone:
        gone.sendall(b"POST /v1/agents/pricing/lease HTTP/1.1\r\nHost: localhost\r\n"
                     b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        time.sleep(0.1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(lease, server.client(), wait=100)
        time.sleep(0.1)
        start(server, edit("bike", cost=1))
        assert [one["node"]["id"] for one in waiting.result()] == ["bike"]


def test_bad_requests_name_their_cause(server):
    assert "did you mean 'pricing'" in server.request(
        "POST", "/v1/agents/prising/lease", {}).problem(404)
    assert "max" in server.request("POST", "/v1/agents/pricing/lease", {"max": 0}).problem(400)
    assert "computed by an agent" in server.send(edit("bike", price=1)).problem(422)
    assert "did you mean 'quote'" in server.send({"do": "qoute", "node": "bike"}).problem(422)


def test_an_id_that_waited_for_one_agent_can_go_to_another(serve):
    server = serve(MODEL + "[types.note.agent]\nscript = 'function on_event() end'")
    start(server, put("a", "part"))
    server.apply(remove("a"), put("a", "note"), timeout=100)
    assert server.metric("freshet_agent_oldest_seconds") == 0


def test_deleting_a_node_fails_the_checkpoint_that_its_event_was_toward(server):
    trace = start(server, {"do": "quote", "node": "bike"})
    answer(server, result(lease(server)[0], operations=[
        {"do": "event", "node": "wheel", "toward": "c"}, put("late", "part") | {"after": "c"}]))
    assert lease(server, wait=30)[0]["node"]["id"] == "wheel"
    start(server, remove("wheel"))
    work_until_over(server, trace)
    assert state(server, trace) == "failed"
    server.get_node("late").problem(404)


def test_a_trace_that_shares_an_event_has_no_stake_in_anothers_plan(server):
    planned = start(server, {"do": "quote", "node": "wheel"})
    answer(server, result(lease(server)[0], operations=[
        {"do": "event", "node": "bike", "toward": "c"}, edit("missing") | {"after": "c"}]))
    wait_for(lambda: server.metric("freshet_agent_backlog") == 1, "the event")
    sharing = start(server, edit("bike", cost=1))
    work_until_over(server, planned)
    assert (state(server, planned), state(server, sharing)) == ("failed", "settled")


def test_failures_follow_a_renamed_agent(server):
    server.request("PATCH", "/v1/settings", {"agent_attempts": 1}).ok()
    start(server, remove("wheel"), remove("bike"), put("a", "part"), {"do": "quote", "node": "a"})
    for _ in range(2):
        answer(server, result(lease(server, wait=30)[0], error="no"))
    with ThreadPoolExecutor() as pool:
        pool.submit(server.client().put_model, MODEL.replace('"pricing"', '"rates"'))
        path = "/v1/agents/rates"
        wait_for(lambda: server.get(f"{path}/failures").status == 200, "the new model")
        assert len(server.get(f"{path}/failures").ok()["failures"]) == 2
        [operation] = server.request("POST", f"{path}/lease", {"wait": 30}).ok()["operations"]
        server.request("POST", f"{path}/results", {"results": [result(operation)]}).ok()


def test_an_exchange_under_steady_edits_is_no_loop(serve):
    server = serve("""
[types.t.fields]
own = { type = "integer", default = 0 }
[types.t.links]
parent = { to = "t", reverse = "children" }
[types.t.agent]
reads = { parent = ["down"], children = ["up"] }
writes = { up = "integer", down = "integer" }
external = "pricing"
""")
    settings = {"loop_limit": 5, "lag_step": 0, "hot_lag": 0}
    server.request("PATCH", "/v1/settings", settings).ok()
    names = ["a", "b", "c", "d"]
    start(server, put("a", "t"), *(put(n, "t", {"parent": p}) for p, n in zip(names, names[1:])))

    def exchanged(operation):
        def across(link, field):
            return operation["node"]["fields"]["own"] + sum(
                other["fields"][field] or 0 for other in operation["neighbours"][link])
        return result(operation, fields={"up": across("children", "up"),
                                         "down": across("parent", "down")})

    for turn in range(150):
        start(server, edit("a", own=turn))
        start(server, edit("d", own=turn))
        post(server, *map(exchanged, lease(server))).ok()
    assert server.metric("freshet_blocks_total") == 0
