"""The HTTP protocol itself: routes, errors, limits, paging, and starting and stopping."""

import contextlib
import http.client
import json
import resource
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import BINARY, PATIENCE_SECONDS, Response, edit, freshet, put, wait_for

MODEL = """
[types.part.fields]
cost = "decimal"

[types.part.links]
inside = { to = "part", reverse = "holds" }
spare = { to = "part" }

[types.part.formulas]
total = "cost + sum(holds.total)"
"""

ACTIONS = "/v1/spaces/main/actions"
NODES = "/v1/spaces/main/nodes"
MIB = 1 << 20


@pytest.fixture
def server(serve):
    return serve(MODEL)


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS)


def post_head(*headers):
    return "\r\n".join([f"POST {ACTIONS} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def read_response(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Response(response.status, response.headers, response.read())


def test_every_documented_route_answers(server):
    trace = server.apply(put("a", "part"))["trace"]
    values = {"space": "main", "id": "a", "link": "holds", "field": "total", "trace": trace}
    bodies = {"act": {"actions": [edit("a")]}, "lookUp": {"ids": ["a"]}, "putModel": MODEL,
              "changeSettings": {}}
    query = ""
    served = server.get("/v1/openapi.json").ok()["paths"]
    described = Path(__file__).parents[2] / "src/gateway/http/openapi/graph.json"
    for path, methods in json.loads(described.read_text())["paths"].items():
        assert served[path] == methods
        for method, operation in methods.items():
            with contextlib.closing(server.connect()) as connection:
                body = bodies.get(operation["operationId"], "")
                connection.request(method.upper(), path.format(**values) + query,
                                   body if isinstance(body, str) else json.dumps(body))
                response = connection.getresponse()
                assert response.status == 200, path
                documented = operation["responses"]["200"]["content"]
                assert response.headers.get_content_type() in documented, path
                assert response.headers["X-Content-Type-Options"] == "nosniff"
                is_hold = operation["operationId"] == "hold"
                query = f"?hold={json.load(response)['hold']}" if is_hold else ""


def test_odd_ids_and_space_names_come_back_whole(server):
    ids = ["a/b", "a b", "a+b", "100%", "%2F", "?#&=", "größe 😀", "...", "../x", '"\\\n\0',
           "é" * 512]
    server.apply(*(put(id_, "part") for id_ in ids), space="q1/ä +")
    assert [server.node(id_, "q1/ä +")["id"] for id_ in ids] == ids
    assert sorted(server.nodes("q1/ä +", limit=1)) == sorted(ids)
    assert server.get("/v1/spaces").ok()["spaces"] == [
        {"name": "q1/ä +", "nodes": len(ids), "types": {"part": len(ids)}}]
    assert "1024" in server.send(put("x" * 1025, "part")).problem(413)


def test_a_decimal_keeps_its_digits_both_ways(server):
    digits = "12345678901234567890123456.123456789012"
    body = json.dumps({"actions": [put("a", "part", cost="N")]}).replace('"N"', digits)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    server.request("POST", ACTIONS, body, form).ok()
    assert server.get_node("a").json(parse_float=str)["fields"]["total"] == digits


def test_long_link_lists_are_paged(server):
    ids = sorted(f"p {number}&" for number in range(25))
    server.apply(put("top", "part"), *(put(id_, "part", {"inside": "top"}) for id_ in ids))
    node = server.get(f"{NODES}/top", link_limit=10).ok()
    assert node["more"] == {"holds": {"count": 25, "after": ids[9]}}
    links, after = node["links"]["holds"], ids[9]
    while after:
        page = server.get(f"{NODES}/top/links/holds", after=after, limit=5).ok()
        assert page["count"] == 25 and len(page["links"]) == 5
        links, after = links + page["links"], page["next"]
    assert [link["to"] for link in links] == ids
    assert "more" not in server.get(f"{NODES}/top", link_limit=25).ok()


def test_a_view_shows_the_links_asked_for_and_no_unnamed_one(server):
    server.apply(put("a", "part", {"spare": "b"}), missing="create")
    for which, names in [("all", {"inside", "spare", "holds"}), ("own", {"inside", "spare"}),
                         ("none", set())]:
        assert set(server.get(f"{NODES}/b", links=which).ok()["links"]) == names


def test_a_listing_filters_and_orders_across_pages(server):
    server.apply(*(put(f"p{cost}", "part", cost=cost) for cost in range(12)))
    found = server.nodes(type="part", where="cost + 1 > 5", order="-cost", limit=3)
    assert list(found) == [f"p{cost}" for cost in range(11, 4, -1)]
    assert "'cost'" in server.get(NODES, type="part", where="cots > 1").problem(422)


def test_lookup_and_why(server):
    server.apply(put("a", "part", cost=1), put("b", "part", {"inside": "a"}, cost=2))
    lookup = server.request("POST", "/v1/spaces/main/lookup", {"ids": ["b", "nobody", ""]})
    assert lookup.ok() == {"types": ["part", None, None]}
    steps = server.get(f"{NODES}/a/why/total", depth=1).ok()["steps"]
    assert [(s["depth"], s["id"], s["field"], s["value"], s.get("link")) for s in steps] == [
        (0, "a", "total", 3, None), (1, "a", "cost", 1, None), (1, "b", "total", 2, "holds")]


def test_a_mistake_is_named_and_changes_nothing(server):
    good = put("a", "part")
    assert server.send(good, {**good, "feilds": {}}).problem(400).startswith("actions[1].feilds")
    assert "UTF-8" in server.request("POST", ACTIONS, b'{"key": "\xff"}').problem(400)
    assert "nested" in server.request("POST", ACTIONS, "[" * 100_000).problem(413)
    assert "values" in server.request("POST", ACTIONS, "[" + "0," * 8_000_000 + "0]").problem(413)
    assert "did you mean 'limit'" in server.get(NODES, limt=1).problem(400)
    refused = server.request("DELETE", f"{NODES}/a")
    assert refused.problem(405) and refused.headers["Allow"] == "GET, HEAD"
    assert "'a'" in server.get_node("a").problem(404)
    assert 'freshet_http_requests_total{status="413"} 2\n' in server.get("/metrics").text


def test_other_sites_are_refused(server):
    batch = {"actions": [put("a", "part")]}
    for header, value in [("Host", "site.test"), ("Origin", "http://site.test"),
                          ("Origin", "null")]:
        assert header in server.request("POST", ACTIONS, batch, {header: value}).problem(403)
    server.get_node("a").problem(404)
    server.request("POST", ACTIONS, batch, {"Origin": server.url}).ok()


@pytest.mark.parametrize(("request_bytes", "status"), [
    (b"\x00\xff\xfe\r\n\r\n", 400),
    (b"GET /\xff HTTP/1.1\r\nHost: localhost\r\n\r\n", 400),
    (b"GET / HTTP/1.1\r\nHost: \xff\r\n\r\n", 403),
    (post_head("Cookie: " + "a" * 100_000), 431),
    (post_head(f"Content-Length: {64 * MIB + 1}", "Expect: 100-continue"), 413),
], ids=["noise", "path", "host", "header", "length"])
def test_a_garbled_request_gets_a_problem_document(server, request_bytes, status):
    with connect(server) as connection:
        connection.sendall(request_bytes)
        assert read_response(connection).problem(status)


@pytest.mark.parametrize("chunked", [False, True])
def test_the_body_limit_is_told_to_a_client_that_sends_it_all_first(server, chunked):
    def post(size):
        body = b'{"actions": []}'.ljust(size)
        pieces = (body[at:at + MIB] for at in range(0, size, MIB))
        return server.request("POST", ACTIONS, pieces if chunked else body)

    assert "64 MiB" in post(80 * MIB).problem(413)
    post(64 * MIB).ok()


def test_large_bodies_in_progress_are_limited_and_small_ones_are_not(server):
    large = b'{"actions": []}'.ljust(MIB)
    with contextlib.ExitStack() as uploads:
        for _ in range(4):
            upload = uploads.enter_context(connect(server))
            upload.sendall(post_head(f"Content-Length: {64 * MIB}", "Expect: 100-continue"))
            assert upload.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        refused = server.request("POST", ACTIONS, large)
        assert refused.problem(429) and refused.headers["Retry-After"]
        server.apply(put("a", "part"))
    wait_for(lambda: server.request("POST", ACTIONS, large).status == 200, "room for a body")


def test_pipelined_requests_are_answered_in_order_after_a_half_close(server):
    body = json.dumps({"actions": [put("a", "part", cost=7)]}).encode()
    reads = f"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\nGET {NODES}/a HTTP/1.0\r\n\r\n"
    with connect(server) as connection:
        connection.sendall(post_head(f"Content-Length: {len(body)}") + body + reads.encode())
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as stream:
            _, written, head, node = stream.read().split(b"HTTP/1.1 200 OK\r\n")
    assert b'"settled"' in written and head.endswith(b"\r\n\r\n") and b'"total":7' in node


def test_the_server_outlasts_running_out_of_descriptors(server):
    pid = server.running().pid
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, limits[1]))
    with connect(server) as waiting:
        waiting.sendall(b"GET /v1/health HTTP/1.0\r\n\r\n")
        for _ in range(20):
            server.get("/v1/health").ok()
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
        read_response(waiting).ok()


def test_a_start_that_cannot_work_leaves_no_data_folder(server, tmp_path):
    model = tmp_path / "bad.toml"
    model.write_text('[types.a.fields]\nx = "numbr"\n')
    for flags, cause in [(["--http", f"127.0.0.1:{server.port}"], "in use"),
                         (["--http", "127.0.0.1"], "HOST:PORT"),
                         (["--http", "127.0.0.1:0", "--model", model], "bad.toml: line 2")]:
        result = freshet("serve", "--data", tmp_path / "new", *flags, check=False)
        assert result.returncode != 0 and cause in result.stderr
        assert not (tmp_path / "new").exists()


def test_a_killed_server_can_take_its_port_again(server):
    command = [BINARY, "serve", "--data", server.data, "--http", f"127.0.0.1:{server.port}"]
    with connect(server) as held:
        held.sendall(b"GET /v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n")
        read_response(held).ok()
        server.kill()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as again:
            try:
                assert any(f"listening on {server.url}" in line for line in again.stderr)
            finally:
                again.kill()


def test_the_model_flag_is_applied_before_serving(serve, tmp_path):
    (tmp_path / "model.toml").write_text(MODEL)
    server = serve(None, "--model", tmp_path / "model.toml")
    assert server.get("/v1/model").text == MODEL
    server.stop(signal.SIGINT)


def test_a_stop_under_load_applies_exactly_what_it_confirmed(server):
    confirmed = []

    def write(name):
        client = server.client()
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in range(100_000):
                client.apply(put(f"{name}{number}", "part"))
                confirmed.append(f"{name}{number}")

    with ThreadPoolExecutor(8) as pool:
        writers = pool.map(write, "abcdefgh")
        wait_for(lambda: len(confirmed) > 200, "writes")
        server.stop()
        list(writers)
    server.start()
    assert sorted(server.nodes()) == sorted(confirmed)
