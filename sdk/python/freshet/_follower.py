"""What the feed and a stream's reader share."""

import abc
import contextlib
from collections.abc import Generator, Iterator
from typing import Generic, TypeVar

from ._transport import Retry, Stop, Transport
from .errors import FreshetError

Shown = TypeVar("Shown", covariant=True)


class Follower(abc.ABC, Generic[Shown]):
    """Iterates over a long response, and asks again after a failure.

    Leaving a loop closes the connection, and the next loop goes on from there.
    """

    def __init__(self, transport: Transport, patience: float | None = None) -> None:
        self._transport = transport
        self._stop = Stop()
        self._retry = Retry(transport, patience, self._stop)

    def __iter__(self) -> Iterator[Shown]:
        self._retry.succeeded()
        return (item for item in self._follow() if item is not None)

    def close(self) -> None:
        """Ends the iteration, from any thread."""
        self._stop.set()

    def fix_position(self) -> None:
        """Asks the server where the start is, and reads no further."""
        with contextlib.closing(self._follow()) as items:
            next(items, None)

    def _follow(self) -> Generator[Shown | None, None, None]:
        while not self._stop.is_set():
            try:
                if (yield from self._respond()):
                    return
            except FreshetError as error:
                if not self._stop.is_set():
                    self._retry.after(error)

    @abc.abstractmethod
    def _respond(self) -> Generator[Shown | None, None, bool]:
        """One response's items, and None for a line that gives the position. True ends it all."""
