"""Measures what datagram loss costs a three-copy stream, on links with Ethernet's MTU.

It needs the right to make namespaces, and `streams_bench`, which `./run bench` builds.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from cluster import Cluster
from netns import Lan, why_no_namespaces
from support import BINARY, ROOT

CLIENT = BINARY.parent / "bench/streams/streams_bench"
MESSAGES = 1_000_000
RUNS = 3
LOSS_PERCENTS = (0, 1, 5)


def measure_rate(multicast: bool, loss_percent: int) -> float:
    """Messages of 100 bytes a second, published at the appender and read at level 2, held."""
    with Lan() as lan, tempfile.TemporaryDirectory(dir=ROOT / "build") as folder:
        with Cluster(Path(folder), lan.places(multicast)).start() as cluster:
            cluster.create("s", copies=3)
            node = cluster.appender("s")
            if loss_percent:
                lan.lose(loss_percent)
            output = lan[node.number].run(CLIENT, "held", "rate", node.url, "s", MESSAGES)
            return float(json.loads(output)["rate"])


def main() -> None:
    if refusal := why_no_namespaces():
        sys.exit(refusal)
    for multicast in (False, True):
        runs = [[measure_rate(multicast, loss) for loss in LOSS_PERCENTS] for _ in range(RUNS)]
        for column, loss in enumerate(LOSS_PERCENTS):
            shares = sorted(run[column] / run[0] for run in runs)
            print(f"{'multicast' if multicast else 'unicast':9} {loss}% loss:",
                  f"{statistics.median(run[column] for run in runs):11,.0f} messages a second,",
                  f"{statistics.median(shares):.0%} of none ({shares[0]:.0%} to {shares[-1]:.0%})",
                  flush=True)


if __name__ == "__main__":
    main()
