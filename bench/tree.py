"""Measures Freshet on a roll-up tree of fan-out 10, beside the npm package alien-signals.

Start it with `./run bench`. Every answer is checked, and no figure is held against a threshold.
"""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from support import BINARY, ROOT, Json, Server

HERE = Path(__file__).resolve().parent
FAN_OUT = 10

MODEL = """
[types.node.fields]
own = "number"

[types.node.links]
parent = { to = "node", reverse = "children" }

[types.node.formulas]
total = "own + sum(children.total)"
"""

# Each measure's key in the report, its line in the table, and its digits after the point.
MEASURES = {
    "import_seconds": ("Freshet: import into a server, s", 2),
    "restart_seconds": ("Freshet: restart after kill -9, s", 2),
    "bytes_per_node_after_import": ("Freshet: resident bytes a node, imported", 0),
    "bytes_per_node_after_restart": ("Freshet: resident bytes a node, restarted", 0),
    "peak_bytes_per_node": ("Freshet: resident bytes a node, at the peak", 0),
    "peer_bytes_per_node": ("alien-signals: resident bytes a node", 0),
    "peer_heap_bytes_per_node": ("alien-signals: live heap bytes a node", 0),
    "edits_per_second": ("Freshet: in-process edits a second", 0),
    "peer_edits_per_second": ("alien-signals: in-process edits a second", 0),
    "edits_ratio": ("Edits a second, Freshet / alien-signals", 2),
    "memory_ratio": ("Resident memory, Freshet / alien-signals", 2),
}


@dataclass(frozen=True)
class Tree:
    """Node i is "n<i>", its parent is (i - 1) // FAN_OUT, and its `own` starts at 1."""

    levels: int

    @property
    def leaves(self) -> int:
        return int(FAN_OUT ** (self.levels - 1))

    @property
    def nodes(self) -> int:
        return (self.leaves * FAN_OUT - 1) // (FAN_OUT - 1)

    def write_table(self, path: Path) -> None:
        with path.open("w") as table:
            table.write("id,own,parent\nn0,1,\n")
            table.writelines(f"n{i},1,n{(i - 1) // FAN_OUT}\n" for i in range(1, self.nodes))

    def root_after(self, edits: int) -> int:
        """The root's total after the edits that both sides make, which xorshift32 places."""
        edited: dict[int, int] = {}
        random = 1
        for k in range(edits):
            random ^= (random << 13) & 0xFFFFFFFF
            random ^= random >> 17
            random ^= (random << 5) & 0xFFFFFFFF
            edited[random % self.leaves] = k % 1000 + 2
        return self.nodes - len(edited) + sum(edited.values())


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True).strip()


def check_root(who: str, root: float, expected: int) -> None:
    if root != expected:
        sys.exit(f"{who} gave the root {root}, and not {expected}")


def proc_bytes(path: str, key: str) -> int:
    """A figure that a file under /proc gives in kB."""
    return int(re.findall(rf"^{key}:\s*(\d+) kB", Path(path).read_text(), re.M)[0]) * 1024


def measure_server(tree: Tree, table: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=table.parent) as folder:
        server = Server(Path(folder) / "server")

        def per_node(key: str) -> float:
            return proc_bytes(f"/proc/{server.running().pid}/status", key) / tree.nodes

        try:
            server.start()
            server.put_model(MODEL).ok()
            started = time.perf_counter()
            server.cli("import", table, "--type", "node")
            import_seconds = time.perf_counter() - started
            check_root("the server", server.fields("n0")["total"], tree.nodes)
            imported, import_peak = per_node("VmRSS"), per_node("VmHWM")

            server.kill()
            started = time.perf_counter()
            server.start()
            check_root("the restarted server", server.fields("n0")["total"], tree.nodes)
            return {
                "import_seconds": import_seconds,
                "restart_seconds": time.perf_counter() - started,
                "bytes_per_node_after_import": imported,
                "bytes_per_node_after_restart": per_node("VmRSS"),
                "peak_bytes_per_node": max(import_peak, per_node("VmHWM")),
            }
        finally:
            server.close()


def measure_edits(tree: Tree, edits: int, peer_first: bool) -> dict[str, float]:
    commands: dict[str, list[object]] = {
        "Freshet": [BINARY.parent / "bench/tree_bench"],
        "alien-signals": ["node", "--expose-gc", "--max-old-space-size=4096",
                          HERE / "tree_peer.mjs"],
    }
    expected = tree.root_after(2 * edits)
    results: dict[str, dict[str, float]] = {}
    for who in reversed(commands) if peer_first else commands:
        results[who] = json.loads(output_of(*commands[who], tree.levels, edits))
        check_root(who, results[who]["root"], expected)
    ours, peer = results["Freshet"], results["alien-signals"]
    return {
        "edits_per_second": ours["edits_per_second"],
        "peer_edits_per_second": peer["edits_per_second"],
        "edits_ratio": ours["edits_per_second"] / peer["edits_per_second"],
        "peer_bytes_per_node": peer["resident_bytes"] / tree.nodes,
        "peer_heap_bytes_per_node": peer["heap_bytes"] / tree.nodes,
    }


def measure(tree: Tree, edits: int, runs: int) -> Json:
    samples: dict[str, list[float]] = defaultdict(list)
    # Under build/ and not /tmp, which may be held in memory and make a sync cost nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as folder:
        table = Path(folder) / "tree.csv"
        tree.write_table(table)
        for run in range(runs):
            print(f"Run {run + 1} of {runs}", file=sys.stderr)
            sample = measure_server(tree, table) | measure_edits(tree, edits, run % 2 == 1)
            sample["memory_ratio"] = (
                sample["bytes_per_node_after_import"] / sample["peer_bytes_per_node"])
            for key in MEASURES:
                samples[key].append(sample[key])
    return {
        key: {"median": statistics.median(values), "min": min(values), "max": max(values),
              "samples": values}
        for key, values in samples.items()
    }


def describe_machine() -> Json:
    processors = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    peer = json.loads((HERE / "node_modules/alien-signals/package.json").read_text())
    return {
        "processor": processors[0] if processors else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_bytes": proc_bytes("/proc/meminfo", "MemTotal"),
        "file_system": output_of("df", "--output=fstype", ROOT / "build").split()[-1],
        "system": platform.platform(),
        "node": output_of("node", "--version"),
        "alien_signals": peer["version"],
    }


def print_table(report: Json) -> None:
    machine = report["machine"]
    print(f"\n{report['nodes']:,} nodes, {report['runs']} runs, on {machine['cores']} cores of "
          f"{machine['processor']}\n")
    columns = ("median", "min", "max")
    print(f"{'':46}", *(f"{column:>11}" for column in columns))
    for key, (label, digits) in MEASURES.items():
        figures = report["measures"][key]
        print(f"{label:46}", *(f"{figures[column]:11,.{digits}f}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--levels", type=int, default=7, choices=range(2, 8),
                        help="the tree's depth; the default, 7, gives 1,111,111 nodes")
    parser.add_argument("--edits", type=int, default=200_000,
                        help="timed edits in a run, after as many to warm up (default 200000)")
    parser.add_argument("--runs", type=int, default=5, help="(default 5)")
    arguments = parser.parse_args()
    if min(arguments.edits, arguments.runs) < 1:
        parser.error("--edits and --runs must be at least 1")

    tree = Tree(arguments.levels)
    report = {
        "nodes": tree.nodes,
        "edits": arguments.edits,
        "runs": arguments.runs,
        "machine": describe_machine(),
        "measures": measure(tree, arguments.edits, arguments.runs),
    }
    (ROOT / "build/bench.json").write_text(json.dumps(report, indent=2) + "\n")
    print_table(report)
    print("\nWritten to build/bench.json")


if __name__ == "__main__":
    main()
