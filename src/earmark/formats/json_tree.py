"""Reading JSON whose structure cannot be trusted. A `Node` knows its place in the document, for error messages."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from earmark.formats.fields import FormatError, seconds
from earmark.transcript import Seconds

_SPACE = re.compile(r"\s*")


@dataclass(slots=True)
class Node:
    value: Any
    place: str = ""

    def get(self, *paths: str) -> Any:
        """Return the value at the first of the dotted paths that has a value, or None.

        In a list, `0` selects the first item, and `*` selects the first item in which the rest of the path has a value.
        """
        for path in paths:
            if (value := _follow(self.value, path.split(".") if path else [])) is not None:
                return value
        return None

    def each(self, *paths: str) -> Iterator["Node"]:
        """Yield the objects in the list at the first of the paths that has a value."""
        path = next((path for path in paths if self.get(path) is not None), None)
        if path is None:
            return
        items, place = self.get(path), f"{self.place}.{path}".strip(".")
        if not isinstance(items, list):
            raise FormatError(f"{place}: should be a list")
        for index, item in enumerate(items):
            if not isinstance(item, dict):
                raise FormatError(f"{place}[{index}]: should be an object")
            yield Node(item, f"{place}[{index}]")

    def objects(self) -> Iterator["Node"]:
        """Yield each object of a list, or this node alone if it is not a list."""
        return self.each("") if isinstance(self.value, list) else iter([self])

    def text(self, *paths: str) -> str | None:
        value = self.get(*paths)
        if isinstance(value, dict | list):
            raise FormatError(f"{self.place or 'top level'}: '{paths[0]}' should be text")
        return None if value is None else str(value)


def _follow(value: Any, steps: list[str]) -> Any:
    for done, step in enumerate(steps, 1):
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and step == "*":
            return next((found for item in value if (found := _follow(item, steps[done:])) is not None), None)
        else:
            value = value[0] if step == "0" and isinstance(value, list) and value else None
    return value


def read_span(node: Node) -> tuple[Seconds, Seconds]:
    start, end = (seconds(node.get(key), node.place, f"'{key}'") for key in ("start", "end"))
    if end < start:
        raise FormatError(f"{node.place}: ends before it starts")
    return start, end


def parse_json(text: str) -> Node:
    """Parse one JSON value. Several values in a row, as streaming recognisers print them, become a list."""
    decoder, values, position = json.JSONDecoder(strict=False), [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FormatError(f"{place}: its JSON is broken ({error.msg.lower()})") from error
    except (RecursionError, ValueError) as error:
        raise FormatError("its JSON is nested too deeply, or has a number thousands of digits long") from error
    return Node(values[0] if len(values) == 1 else values)
