"""The actions of a batch, and the operations of an agent.

Each takes any other member by name, such as `missing="create"` or `new_version="mine"`.
A version is a number, a name, or "*" for any.
"""

from collections.abc import Mapping
from typing import Any

Action = dict[str, Any]
Values = Mapping[str, Any] | None


def _action(do: str, node: str, **members: Any) -> Action:
    given = {name: value for name, value in members.items() if value is not None}
    return {"do": do, "node": node, **given}


def create(node: str, type: str, fields: Values = None, links: Values = None,
           **more: Any) -> Action:
    return _action("create", node, type=type, fields=fields, links=links, **more)


def put(node: str, type: str, fields: Values = None, links: Values = None, **more: Any) -> Action:
    return _action("put", node, type=type, fields=fields, links=links, **more)


def update(node: str, version: int | str | None = None, fields: Values = None,
           links: Values = None, **more: Any) -> Action:
    """Needs `version` or `input_version`."""
    return _action("update", node, version=version, fields=fields, links=links, **more)


def link(node: str, name: str, to: object, **more: Any) -> Action:
    return _action("link", node, link=name, to=to, **more)


def unlink(node: str, name: str, to: object, **more: Any) -> Action:
    return _action("unlink", node, link=name, to=to, **more)


def delete(node: str, version: int | str | None = None, **more: Any) -> Action:
    """Needs `version` or `input_version`."""
    return _action("delete", node, version=version, **more)


def action(node: str, name: str, payload: Values = None, **more: Any) -> Action:
    """One that the model declares."""
    return _action(name, node, payload=payload, **more)


def event(node: str, **more: Any) -> Action:
    """Wakes a node's agent. Only an agent may send it."""
    return _action("event", node, **more)
