"""Measures agents: merged events, instances side by side, and scripts beside formulas.

Start it with `./run bench`. Every answer is checked, and no figure is held against a threshold.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from support import BINARY, ROOT, Server, edit, put
from tree import MODEL as FORMULAS
from tree import Tree, check_root, output_of

SHAPE = FORMULAS.split("[types.node.formulas]")[0]
AGENT = SHAPE + """
[types.node.agent]
reads = { children = ["total"] }
writes = { total = "number" }
"""
SCRIPTS = AGENT + """script = '''
function on_event(node, neighbours)
  local total = node.fields.own
  for _, child in ipairs(neighbours.children) do total = total + (child.fields.total or 0) end
  return { total = total }
end'''
"""
EXTERNAL = AGENT + 'external = "adder"\n'

SLOW_INSTANCE = """
import sys, time, freshet
def work(operation):
    time.sleep(0.01)
    return {"total": operation.node.fields["own"]}
agent = freshet.Agent(freshet.Client(sys.argv[1]), "adder", work)
print(flush=True)
agent.run_until_signal()
"""


@contextlib.contextmanager
def served(model: str) -> Iterator[Server]:
    # Under build/ and not /tmp, which may be held in memory and make a sync cost nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as folder:
        server = Server(Path(folder) / "server")
        try:
            server.start()
            server.put_model(model).ok()
            yield server
        finally:
            server.close()


def runs_of_parent(waiting: bool) -> int:
    """How often a parent's script runs for 100 changes of its children, one after another."""
    with served(SCRIPTS) as server:
        server.apply(put("top", "node", own=0),
                     *(put(f"n{i}", "node", {"parent": "top"}, own=1) for i in range(100)))
        hold = "/v1/spaces/main/nodes/top/hold"
        token = server.request("POST", hold, {}).ok()["hold"] if waiting else None
        before = server.metric("freshet_agent_runs_total")
        for i in range(100):
            server.send(edit(f"n{i}", own=2), wait="durable" if waiting else "settled").ok()
        while server.metric("freshet_agent_backlog") > waiting:
            time.sleep(0.01)
        if token:
            server.request("DELETE", f"{hold}?hold={token}").ok()
        while server.metric("freshet_open_traces") > 0:
            time.sleep(0.01)
        check_root("the parent's script", server.fields("top")["total"], 200)
        return round(server.metric("freshet_agent_runs_total") - before) - 100


def seconds_with_instances(instances: int, operations: int = 400) -> float:
    with served(EXTERNAL) as server, contextlib.ExitStack() as processes:
        for _ in range(instances):
            process = processes.enter_context(subprocess.Popen(
                [sys.executable, "-c", SLOW_INSTANCE, server.url], cwd=ROOT / "sdk/python",
                stdout=subprocess.PIPE))
            processes.callback(process.kill)
            assert process.stdout and process.stdout.readline(), "an instance did not start"
        started = time.perf_counter()
        server.apply(*(put(f"n{i}", "node", own=1) for i in range(operations)), timeout=100)
        seconds = time.perf_counter() - started
        check_root("the instances", sum(server.column("total").values()), operations)
    return seconds


def durable_rate(model: str, tree: Tree, clients: int, batch: int, seconds: int) -> float:
    with served(model) as server:
        table = server.data.parent / "tree.csv"
        tree.write_table(table)
        server.cli("import", table, "--type", "node")
        rate, edits = output_of(BINARY.parent / "bench/agents_load", server.url,
                                tree.nodes - tree.leaves, tree.leaves, clients, batch,
                                seconds).split()
        check_root("the server", server.fields("n0")["total"], tree.nodes + int(edits))
        return float(rate)


def show(label: str, unit: str, first: list[float], second: list[float]) -> None:
    ratios = [a / b for a, b in zip(first, second)]
    print(f"{label}: {statistics.median(first):,.{2 if unit == 's' else 0}f} against "
          f"{statistics.median(second):,.{2 if unit == 's' else 0}f} {unit}, a ratio of "
          f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=3, help="of each load on the tree")
    arguments = parser.parse_args()
    runs = range(arguments.runs)

    print(f"Runs of a parent for 100 changes: {runs_of_parent(True)} if it waits, "
          f"{runs_of_parent(False)} if each change settles first")
    one, eight = zip(*((seconds_with_instances(1), seconds_with_instances(8)) for _ in runs))
    show("400 operations of 10 ms, one instance against eight", "s", list(one), list(eight))
    for label, clients, batch in ("one edit a request", 128, 1), ("batches of 1,000", 8, 1000):
        scripts, formulas = zip(*(
            [durable_rate(model, Tree(6), clients, batch, arguments.seconds)
             for model in (SCRIPTS, FORMULAS)] for _ in runs))
        show(f"Scripts against formulas, {label}, {clients} clients", "edits/s",
             list(scripts), list(formulas))


if __name__ == "__main__":
    main()
