"""What an agent is given."""

from dataclasses import dataclass

from ._json import Json, record
from .actions import Action
from .client import Node


@dataclass(frozen=True)
class Neighbour:
    id: str
    space: str
    type: str
    version: int
    fields: Json
    link: Json
    """The link's own fields."""


class Operation:
    """One run of an agent on one node. It may be delivered again, under the same id."""

    def __init__(self, document: Json) -> None:
        self.id: str = document["id"]
        self.lease: str = document["lease"]
        self.kind: str = document["kind"]
        """event or action"""
        self.name: str | None = document["name"]
        self.payload: Json = document["payload"] or {}
        self.space: str = document["space"]
        self.node = record(Node, document["node"])
        self.neighbours: dict[str, list[Neighbour]] = {
            link: [record(Neighbour, each) for each in found]
            for link, found in document["neighbours"].items()}
        self.attempt: int = document["attempt"]
        self.trace: str = document["trace"]
        self.lost = False
        """The lease is gone: the result will be dropped, so the work can be cut short."""
        self.started: list[Action] = []
        self._checkpoints = 0

    def checkpoint(self) -> str:
        """A checkpoint that is new in this result."""
        self._checkpoints += 1
        return f"checkpoint-{self._checkpoints}"

    def start(self, action: Action, *, after: str | None = None, toward: str | None = None) -> None:
        """Adds an action or event to the result. Nothing starts unless the handler returns.

        It waits until the checkpoint `after` opens, and `toward` waits until it has succeeded.
        """
        order = {name: value for name, value in (("after", after), ("toward", toward)) if value}
        self.started.append({**action, **order})
