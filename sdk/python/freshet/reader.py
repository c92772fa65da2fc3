"""Reads a stream."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ._json import Json
from ._subscription import Subscription
from .client import Client


@dataclass(slots=True)
class Delivery:
    """A value, a key or a header is text if it is UTF-8, and else bytes."""

    value: str | bytes | None
    key: str | bytes | None
    headers: dict[str, str | bytes]
    sequence: int
    """In the partition."""
    producer: str
    producer_sequence: int
    lane: int
    lane_sequence: int
    epoch: int
    time: int
    """Milliseconds since 1970."""

    @property
    def data(self) -> bytes | None:
        """The value, always as bytes."""
        return self.value.encode() if isinstance(self.value, str) else self.value


@dataclass(frozen=True)
class Retraction:
    """Every message from this sequence on is cancelled, and reading goes on from there."""

    sequence: int


def _decode(text: str) -> str | bytes:
    data = b64decode(text)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def _deliveries(run: Json) -> Iterator[Delivery]:
    sequence, producer, lane = run["partition"]["sequence"], run["producer"], run["lane"]
    for n, message in enumerate(run["messages"]):
        headers = message.get("headers") or {}
        if "headers_base64" in message:
            headers |= {name: _decode(text) for name, text in message["headers_base64"].items()}
        yield Delivery(
            _decode(message["value_base64"]) if "value_base64" in message else message.get("value"),
            _decode(message["key_base64"]) if "key_base64" in message else message.get("key"),
            headers, sequence + n, producer["id"], producer["sequence"] + n, lane["id"],
            lane["sequence"] + n, run["epoch"], run["time"])


class Reader:
    """One partition's messages, each once and in order, through whichever server answers.

    It starts at the oldest that is kept, unless `start` says otherwise. Only a level below a synced
    majority gives retractions. Leaving a loop closes the connection, and the next one goes on.
    """

    def __init__(self, client: Client, stream: str, *, partition: int = 0,
                 start: int | Literal["end"] | None = None,
                 level: int | Literal["majority"] | None = None, synced: bool | None = None,
                 producer: str | None = None, follow: bool = True) -> None:
        self._subscription = Subscription(client.transport, stream, start, {
            "show": "batches", "partition": partition, "level": level, "synced": synced,
            "producer": producer, "follow": follow})
        self._subscription.fix_position()

    def __iter__(self) -> Iterator[Delivery | Retraction]:
        subscription = self._subscription
        subscription.end = None
        for line in subscription:
            if "retract" in line:
                yield Retraction(line["retract"])
                continue
            for delivery in _deliveries(line):
                subscription.position = delivery.sequence + 1
                yield delivery

    @property
    def position(self) -> int:
        """The sequence of the next message."""
        return int(self._subscription.position or 0)

    @property
    def waiting(self) -> str | None:
        """Why the level shows nothing new, if the server last said so."""
        return self._subscription.waiting

    def close(self) -> None:
        """Ends the iteration, from any thread."""
        self._subscription.close()
