"""Where each value of a YAML text begins and ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from ruamel.yaml import YAML, events


@dataclass(slots=True)
class Node:
    kind: Literal["scalar", "alias", "list", "mapping"]
    start: int
    """At its anchor or tag, if it has one."""
    end: int
    """Before any comment or blank line that follows it."""
    anchor: str | None
    """For an alias, the anchor that it names."""
    value: str = ""
    style: str = ""
    """A scalar's quote or block indicator, or `flow` for a collection in brackets."""
    children: list["Node"] = field(default_factory=list)
    """A mapping's keys and values by turns."""

    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))


def roots(text: str) -> list[Node]:
    """Of each document that is a mapping or a list. Raises `YAMLError`."""
    stream = iter(YAML(typ="safe", pure=True).parse(text))
    return [_node(event, stream, text) for event in stream if isinstance(event, events.CollectionStartEvent)]


def _node(event: Any, stream: Iterator[Any], text: str) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, events.AliasEvent):
        return Node("alias", start, end, event.anchor)
    if isinstance(event, events.ScalarEvent):
        end = start + len(text[start:end].rstrip())
        return Node("scalar", start, end, event.anchor, event.value, event.style or "")
    is_mapping = isinstance(event, events.MappingStartEvent)
    node = Node("mapping" if is_mapping else "list", start, end, event.anchor, style="flow" if event.flow_style else "")
    while not isinstance(inner := next(stream), events.CollectionEndEvent):
        child = _node(inner, stream, text)
        if is_mapping and len(node.children) % 2 and child.start == child.end:
            child.start = child.end = node.children[-1].end  # The parser puts an empty value after the next key.
            if (colon := text.find(":", child.end)) >= 0 and not text[child.end : colon].strip():
                child.start = child.end = colon + 1
        node.children.append(child)
    node.end = inner.end_mark.index if event.flow_style else node.children[-1].end
    return node
