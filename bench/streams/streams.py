"""Measures a three-node Freshet cluster beside a three-node NATS JetStream, on this machine.

Start it with `./run bench`. Every message is checked, and no figure is held against a threshold.
"""

import argparse
import contextlib
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cluster import Cluster, Node, confirm, free_port, publish, values
from support import BINARY, PATIENCE_SECONDS, ROOT, Json, wait_for

NATS = os.environ.get("NATS_SERVER") or shutil.which("nats-server") or "/usr/sbin/nats-server"
IDLE_PARTITIONS = 1000
IDLE_SECONDS = 5

# Each measure's key in the report, its line in the table, and its digits after the point.
MEASURES = {
    "held_rate": ("Freshet: messages a second, level 2 held", 0),
    "synced_rate": ("Freshet: messages a second, level 2 synced", 0),
    "gateway_rate": ("Freshet: the same, not at the appender", 0),
    "nats_rate": ("NATS: messages a second", 0),
    "nats_unread_rate": ("NATS: the same, with no subscriber", 0),
    "held_ratio": ("Messages a second, Freshet held / NATS", 1),
    "synced_ratio": ("Messages a second, Freshet synced / NATS", 1),
    "held_median": ("Freshet: one message held, median µs", 0),
    "held_p99": ("Freshet: one message held, 99th percentile µs", 0),
    "synced_median": ("Freshet: one message synced, median µs", 0),
    "nats_median": ("NATS: one message, median µs", 0),
    "nats_p99": ("NATS: one message, 99th percentile µs", 0),
    "latency_ratio": ("Median latency, Freshet held / NATS", 2),
    "idle_percent": ("Freshet: 1,000 idle partitions, % of a core", 2),
    "failover_seconds": ("Freshet: writes resume after kill -9, s", 2),
}


def run_client(who: str, what: str, url: str, count: int) -> dict[str, float]:
    command = [BINARY.parent / "bench/streams/streams_bench", who, what, url, what, count]
    output = subprocess.check_output(list(map(str, command)), timeout=PATIENCE_SECONDS)
    return dict(json.loads(output))


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def nats_cluster(folder: Path) -> Iterator[str]:
    """Three servers with JetStream's defaults, under which no message waits for a sync."""
    ports = [(free_port(), free_port()) for _ in range(3)]
    routes = ",".join(f"nats://127.0.0.1:{route}" for _, route in ports)
    with contextlib.ExitStack() as servers:
        for port, route in ports:
            server = servers.enter_context(subprocess.Popen(
                [NATS, "--jetstream", "--store_dir", str(folder / str(port)),
                 "--addr", "127.0.0.1", "--port", str(port), "--name", f"127.0.0.1:{port}",
                 "--cluster_name", "bench", "--cluster", f"nats://127.0.0.1:{route}",
                 "--routes", routes], stderr=subprocess.DEVNULL))
            servers.callback(server.kill)
        wait_for(lambda: all(is_listening(port) for port, _ in ports), "NATS")
        yield f"nats://127.0.0.1:{ports[0][0]}"


def measure_nats(folder: Path, messages: int, singles: int) -> dict[str, float]:
    with nats_cluster(folder) as url:
        latency = run_client("nats", "latency", url, singles)
        return {"nats_median": latency["median"], "nats_p99": latency["p99"],
                "nats_rate": run_client("nats", "rate", url, messages)["rate"],
                "nats_unread_rate": run_client("nats", "unread", url, messages)["rate"]}


def run_on(cluster: Cluster, who: str, what: str, count: int,
           at_appender: bool = True) -> dict[str, float]:
    cluster.create(what, copies=3)
    appender = cluster.appender(what)
    node = next(node for node in cluster if (node is appender) == at_appender)
    figures = run_client(who, what, node.url, count)
    node.request("DELETE", f"/v1/streams/{what}").ok()
    wait_for(lambda: all(node.get("/v1/streams").ok()["streams"] == [] for node in cluster),
             "the stream to go")
    return figures


def processor_seconds(node: Node) -> float:
    threads = Path(f"/proc/{node.running().pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def measure_idle(cluster: Cluster) -> float:
    """The busiest node's whole process, while each partition has a message and three copies."""
    cluster.create("idle", partitions=IDLE_PARTITIONS, copies=3)
    for partition in range(IDLE_PARTITIONS):
        publish(cluster[1], "idle", ["first"], partition=partition)
    wait_for(lambda: all(partition["end"] == 1 for partition in
                         cluster[1].get("/v1/streams/idle").ok()["partitions"]), "the messages")
    time.sleep(2)
    before = [processor_seconds(node) for node in cluster]
    time.sleep(IDLE_SECONDS)
    spent = [processor_seconds(node) - start for node, start in zip(cluster, before)]
    return 100 * max(spent) / IDLE_SECONDS


def measure_failover(cluster: Cluster) -> float:
    """Until a message sent after the kill is synced on a majority. The idle partitions fail over
    at the same time."""
    cluster.create("failover", copies=3)
    confirm(cluster[1], "failover", ["before"])
    appender = cluster.appender("failover")
    started = time.perf_counter()
    appender.kill()
    survivor = cluster.live()[0]
    confirm(survivor, "failover", ["after"], sequence=1)
    seconds = time.perf_counter() - started
    if values(survivor, "failover") != ["before", "after"]:
        sys.exit("the failover lost or doubled a message")
    return seconds


def measure_freshet(folder: Path, messages: int, singles: int) -> dict[str, float]:
    with Cluster(folder) as cluster:
        cluster.start()
        held = run_on(cluster, "held", "latency", singles)
        return {
            "held_median": held["median"], "held_p99": held["p99"],
            "synced_median": run_on(cluster, "synced", "latency", singles)["median"],
            "held_rate": run_on(cluster, "held", "rate", messages)["rate"],
            "synced_rate": run_on(cluster, "synced", "rate", messages)["rate"],
            "gateway_rate": run_on(cluster, "synced", "rate", messages, at_appender=False)["rate"],
            "idle_percent": measure_idle(cluster),
            "failover_seconds": measure_failover(cluster),
        }


def measure(arguments: argparse.Namespace) -> Json:
    samples: dict[str, list[float]] = defaultdict(list)
    sides = [(measure_freshet, arguments.messages), (measure_nats, arguments.peer_messages)]
    for run in range(arguments.runs):
        print(f"Run {run + 1} of {arguments.runs}", file=sys.stderr)
        sample: dict[str, float] = {}
        for side, messages in reversed(sides) if run % 2 else sides:
            # Under build/ and not /tmp, which may be held in memory and make a sync cost nothing.
            with tempfile.TemporaryDirectory(prefix="bench-", dir=ROOT / "build") as folder:
                sample |= side(Path(folder), messages, arguments.singles)
            os.sync()
        sample["held_ratio"] = sample["held_rate"] / sample["nats_rate"]
        sample["synced_ratio"] = sample["synced_rate"] / sample["nats_rate"]
        sample["latency_ratio"] = sample["held_median"] / sample["nats_median"]
        for key in MEASURES:
            samples[key].append(sample[key])
    return {key: {"median": statistics.median(found), "min": min(found), "max": max(found),
                  "samples": found} for key, found in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default, meaning in (("--runs", 3, "runs"),
                                   ("--messages", 3_000_000, "timed messages for Freshet"),
                                   ("--peer-messages", 300_000, "timed messages for NATS"),
                                   ("--singles", 1000, "messages sent one at a time")):
        parser.add_argument(flag, type=int, default=default, help=f"{meaning} (default {default})")
    arguments = parser.parse_args()
    if min(vars(arguments).values()) < 1:
        parser.error("each number must be at least 1")

    version = subprocess.check_output([NATS, "--version"], text=True).split()[-1]
    measures = measure(arguments)
    path = ROOT / "build/bench.json"
    report = json.loads(path.read_text()) if path.exists() else {}
    report["streams"] = {**vars(arguments), "nats": version, "measures": measures}
    path.write_text(json.dumps(report, indent=2) + "\n")

    print(f"\nThree copies of 100-byte messages, beside NATS {version}\n")
    print(f"{'':46}{'median':>12}{'min':>12}{'max':>12}")
    for key, (label, digits) in MEASURES.items():
        print(f"{label:46}", *(f"{measures[key][name]:11,.{digits}f}"
                               for name in ("median", "min", "max")))


if __name__ == "__main__":
    main()
