"""Producers that keep publishing through a cluster's faults, and the check of what they left."""

import http.client
import json
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from cluster import Cluster, Node, publish, read
from support import PATIENCE_SECONDS, Json, wait_for

BATCH = 100
MOST_BATCHES = 5000
RESEND_SECONDS = 0.1


def value_of(producer: str, sequence: int) -> str:
    """100 bytes, but now and then enough to be split over dozens of datagrams."""
    return f"{producer}:{sequence}:".ljust(60_000 if sequence % 1000 == 500 else 100, "x")


class Producer:
    """Publishes at one node, a batch at a time, and confirms each by reading there."""

    def __init__(self, node: Node, stream: str) -> None:
        self.name = f"at{node.number}"
        self.confirmed = 0
        self.runs: list[Json] = []  # the coordinates that it was shown
        self.times: list[tuple[float, float]] = []  # of each batch's first send and confirmation
        self._client = node.client()
        self._stream = stream
        self._next = 0

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(0.01) and len(self.times) < MOST_BATCHES:
            began = time.monotonic()
            end = self.confirmed + BATCH
            while self.confirmed < end:
                assert time.monotonic() < began + PATIENCE_SECONDS, f"{self.name} is stuck"
                try:
                    self._attempt(end)
                except (OSError, http.client.HTTPException):
                    if stopping.wait(0.05):
                        raise
            self.times.append((began, time.monotonic()))
        self._client.disconnect()

    def _attempt(self, end: int) -> None:
        batch = [value_of(self.name, sequence) for sequence in range(self.confirmed, end)]
        response = publish(self._client, self._stream, batch, self.confirmed, self.name)
        assert response.status in (202, 429, 503), response.text
        resend_at = time.monotonic() + RESEND_SECONDS
        while self.confirmed < end and time.monotonic() < resend_at:
            time.sleep(0.005)
            self._look()

    def _look(self) -> None:
        response = self._client.get(
            f"/v1/streams/{self._stream}/messages", producer=self.name, level="majority",
            synced="true", show="coordinates", **{"from": self._next})
        assert response.status in (200, 429, 503), response.text
        for run in map(json.loads, response.body.splitlines() if response.status == 200 else ()):
            assert run["producer"]["sequence"] == self.confirmed, run
            self.runs.append(run)
            self.confirmed += run["count"]
            self._next = run["partition"]["sequence"] + run["count"]


class Load:
    """A producer at each node. Use it in a `with`, at whose end all nodes must be running."""

    def __init__(self, cluster: Cluster, stream: str) -> None:
        self._cluster = cluster
        self._stream = stream
        self._producers = {node.number: Producer(node, stream) for node in cluster}
        self._stopping = threading.Event()
        self._threads = ThreadPoolExecutor(len(self._producers))
        self._work = [self._threads.submit(producer.run, self._stopping)
                      for producer in self._producers.values()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self._stopping.set()
        self._threads.shutdown(wait=failure is None)
        if failure is None:
            self._raise_failures()

    def wait_for_writes(self, numbers: Iterable[int], since: float | None = None,
                        batches: int = 5) -> float:
        """Waits for batches begun since then at each of these nodes. Gives the least delay."""
        start = time.monotonic() if since is None else since
        producers = [self._producers[number] for number in numbers]

        def confirmations() -> list[float]:
            self._raise_failures()
            each = [[end for began, end in producer.times if began > start]
                    for producer in producers]
            return [ends[0] for ends in each] if min(map(len, each)) >= batches else []

        first: float = min(wait_for(confirmations, "writes to be confirmed"))
        return first - start

    def check(self) -> int:
        """Every copy must have each message once, in order, and where it was confirmed."""
        total = sum(producer.confirmed for producer in self._producers.values())

        def is_copied(node: Node) -> bool:
            positions = node.partition(self._stream)["positions"]
            return [copy["synced"] for copy in positions] == [total] * len(self._producers)

        for node in self._cluster:
            wait_for(lambda: is_copied(node), f"node {node.number} to see {total} on every copy")
            log = [message["value"] for run in read(node, self._stream, show="batches", limit=total)
                   for message in run["messages"]]
            assert len(log) == total
            for producer in self._producers.values():
                places = [run["partition"]["sequence"] + at
                          for run in producer.runs for at in range(run["count"])]
                assert places == sorted(places)
                found = [log[place] for place in places]
                assert found == [value_of(producer.name, at) for at in range(producer.confirmed)]
        return total

    def _raise_failures(self) -> None:
        for work in self._work:
            if work.done():
                work.result()
