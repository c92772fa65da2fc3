"""The change feed."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

from ._follower import Follower
from ._json import Json, loads
from .client import Client
from .errors import Problem, Unreachable

# The server says something every 15 seconds.
_SILENCE_SECONDS = 40


@dataclass(frozen=True)
class Event:
    kind: str
    """change, stale or loop"""
    position: int
    data: Json


class Feed(Follower[Event]):
    """The changes of a client's space, each once and in order, across restarts.

    It starts `after` a position, or else with what changes once it has been made. A position that
    the server no longer keeps is a Problem with status 410.
    """

    def __init__(self, client: Client, after: int | None = None, *, type: str | None = None,
                 fields: Sequence[str] = ()) -> None:
        super().__init__(client.transport)
        self._client = client
        self._filter = {"type": type, "fields": ",".join(fields) or None}
        self.position = after
        if after is None:
            self.fix_position()

    def _respond(self) -> Generator[Event | None, None, bool]:
        target = self._client.route("changes", **self._filter, **{"from": self.position})
        kind = ""
        for line in self._transport.lines(target, _SILENCE_SECONDS, self._stop):
            if line.startswith((b": from ", b": at ")):
                self.position = int(line.split()[-1])
                if line.startswith(b": at "):
                    self._retry.succeeded()
                yield None
            elif line.startswith(b"event: "):
                kind = line[7:].decode()
            elif line.startswith(b"data: "):
                data = loads(line[6:])
                if kind == "error":
                    raise Problem(data)
                self.position = data["position"]
                self._retry.succeeded()
                yield Event(kind, data["position"], data)
        raise Unreachable("the server ended the feed")
