"""The parts of a Tiled file, read alike from its XML and its JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

Node = Element | dict[str, Any]
"""An element of the XML, or the same thing in the JSON."""

PLAIN_TYPES = ("string", "int", "float", "bool")
"""Tiled's other types of property are color, file, object, class and list."""
TYPE_NAMES = {str: "string", int: "int", float: "float", bool: "bool", dict: "class", list: "list"}


def children(node: Node, tag: str) -> list[Any]:
    return node.findall(tag) if isinstance(node, Element) else list(node.get(f"{tag}s", ()))


@dataclass(frozen=True)
class Property:
    """A custom property. A member of a class has a dotted name, such as `spawn.rate`."""

    name: str
    node: Any
    holder: Any
    is_member: bool = False

    @property
    def type(self) -> str:
        return str(self.node.get("type", "string"))

    @property
    def value(self) -> Any:
        return _value(self.node)

    def leaves(self) -> Iterator["Property"]:
        """Itself, or if it is a class its members, at any depth."""
        if self.type != "class":
            yield self
        for member in self.members():
            yield from member.leaves()

    def members(self) -> list["Property"]:
        if self.type != "class":
            return []
        if isinstance(self.node, Element):
            found = [(it.node, it.holder) for it in properties_of(self.node)]
        else:
            # The JSON has no types for members, only their values.
            values = self.node.get("value") or {}
            found = [(listed_property(*each), values) for each in values.items()]
        return [Property(f"{self.name}.{it.get('name')}", it, holder, True) for it, holder in found]

    def set(self, value: str | int | float) -> None:
        if isinstance(self.node, Element):
            self.node.attrib |= {"type": TYPE_NAMES[type(value)], "value": str(value)}
        elif self.is_member:
            self.holder[self.node["name"]] = value
        else:
            self.node.update(type=TYPE_NAMES[type(value)], value=value)

    def remove(self) -> None:
        if isinstance(self.holder, dict):
            del self.holder[self.node["name"]]
        else:
            self.holder.remove(self.node)


def properties_of(node: Node) -> list[Property]:
    holders = node.findall("properties") if isinstance(node, Element) else [node.get("properties")]
    return [
        Property(str(it.get("name")), it, holder)
        for holder in holders
        if holder is not None
        for it in holder
    ]


def listed_property(name: str, value: Any) -> dict[str, Any]:
    """A property as the JSON lists it."""
    return {"name": name, "type": TYPE_NAMES.get(type(value), "string"), "value": value}


def _value(node: Node) -> Any:
    kind = node.get("type")
    if not isinstance(node, Element):
        if kind == "list":
            return [_value(it) if isinstance(it, dict) else it for it in node["value"]]
        return node["value"]
    if kind == "list":
        return [*map(_value, node.findall("item"))]
    if kind == "class":
        return {it.name: it.value for it in properties_of(node)}
    text = node.get("value", node.text or "")  # text of several lines has no attribute
    if kind in ("int", "float"):
        number = float(text)
        return int(number) if kind == "int" and number.is_integer() else number
    return text == "true" if kind == "bool" else text
