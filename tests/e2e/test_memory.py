"""A real server whose memory Linux limits: past that limit, an allocation would end it."""

import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import edit, put

MODEL = """
[types.page.fields]
text = "text"

[types.page.links]
source = { to = "page", reverse = "copies" }

[types.page.formulas]
copy = "source.text"
"""
MIB = 1 << 20
COPIES = [f"copy{i}" for i in range(3000)]


def status_bytes(server, name):
    lines = Path(f"/proc/{server.running().pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(f"{name}:"))


def allow(server, room):
    """The server is told of `room` more bytes, and Linux gives it a little over that."""
    if status_bytes(server, "VmSize") > 1 << 40:
        pytest.skip("a sanitizer takes memory of its own")
    limit = status_bytes(server, "VmRSS") + room
    server.request("PATCH", "/v1/settings", {"memory_limit": limit}).ok()
    fatal = status_bytes(server, "VmData") + room + 150 * MIB
    resource.prlimit(server.running().pid, resource.RLIMIT_DATA, (fatal, fatal))


@pytest.fixture
def server(serve):
    server = serve(MODEL, "--shards", 2)
    server.apply(put("original", "page", text="short"),
                 *(put(name, "page", {"source": "original"}) for name in COPIES))
    return server


@pytest.mark.parametrize("size", [30_000, MIB], ids=["fits only once", "never fits"])
def test_a_small_batch_with_a_vast_wave_is_refused_whole(server, size):
    allow(server, 150 * MIB)
    for _ in range(3):
        assert "memory_limit" in server.send(edit("original", text="x" * size)).problem(429)
    assert set(server.column("copy").values()) == {None, "short"}


def test_a_wave_that_fits_is_applied(server):
    allow(server, 150 * MIB)
    server.apply(edit("original", text="x" * 5000))
    assert len(server.fields(COPIES[-1])["copy"]) == 5000


def test_a_model_that_would_not_fit_is_refused(serve):
    server = serve(MODEL.replace("source.text", "1"))
    server.apply(put("original", "page", text="x" * MIB),
                 *(put(name, "page", {"source": "original"}) for name in COPIES))
    allow(server, 150 * MIB)
    assert "memory_limit" in server.put_model(MODEL).problem(429)
    server.restart()
    assert server.fields(COPIES[0])["copy"] == 1


def test_listings_come_in_smaller_pages(server):
    server.apply(edit("original", text="x" * 20_000))
    server.restart()
    allow(server, 50 * MIB)
    with ThreadPoolExecutor(8) as pool:
        counts = pool.map(lambda _: len(server.client().nodes()), range(8))
    assert list(counts) == [len(COPIES) + 1] * 8


def test_a_retry_gets_its_answer_while_memory_is_short(server):
    first = server.apply(edit("original", text="once"), key="k")
    server.request("PATCH", "/v1/settings", {"memory_limit": 1}).ok()
    assert server.apply(edit("original", text="once"), key="k") == first
    assert "memory_limit" in server.send(edit("original", text="new"), key="other").problem(429)
    assert server.fields("original")["text"] == "once"
