"""Reads YAML that people wrote, with limits on its size, no silent conversions, and errors that give the line."""

import re
from typing import Any

import yaml

from .decoding import decode
from .errors import Location, Problem, ScenarioError, refuse
from .limits import MAX_FILE_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES, TO_RAISE

_TOO_MANY_VALUES = f"With aliases expanded, the file holds over {MAX_YAML_VALUES:,} values. Use fewer. {TO_RAISE}"
_NOT_TEXT = "The file is not text, or holds control characters. Save it as plain text in UTF-8 and try again."
_TAG = "tag:yaml.org,2002:"
_TEXT = f"{_TAG}str"
# YAML 1.1 reads 1:30 as 90, 010 as 8 and `no` as false. Here such values stay text, for the field to judge.
_PLAIN_VALUES = [
    ("null", ["", *"~nN"], r"~|null|Null|NULL|"),
    ("bool", "tTfF", r"true|True|TRUE|false|False|FALSE"),
    ("int", "-+0123456789", r"[-+]?(?:0|[1-9][0-9_]{0,40})"),
    ("float", "-+.0123456789", r"[-+]?(?:[0-9]{1,40}\.[0-9]*|\.[0-9]+)(?:[eE][-+][0-9]+)?"),
    ("float", "-+.", r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"),
    ("merge", "<", r"<<"),
]
"""Each tag, with the characters that its values can start with and their pattern."""


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012

    def __init__(self, text: str, repeats: list[Problem] | None = None) -> None:
        super().__init__(text)
        self._repeats = repeats

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """Most values are text, which needs none of the bookkeeping."""
        is_text = node.tag == _TEXT and isinstance(node, yaml.ScalarNode)
        return node.value if is_text else super().construct_object(node, deep)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Refuse a repeated key, which PyYAML would let overwrite the first. Merged keys may be overridden."""
        if not hasattr(node, "keys_checked"):
            seen = set()
            for key, _ in node.value:
                if isinstance(key, yaml.ScalarNode):
                    if key.value in seen:
                        self._repeated(key)
                    seen.add(key.value)
            vars(node)["keys_checked"] = True
        super().flatten_mapping(node)

    def _repeated(self, key: yaml.ScalarNode) -> None:
        error = _at(key.start_mark, f"{key.value} is given twice. Keep one.")
        if self._repeats is None:
            raise error
        self._repeats += error.problems


for _name, _first, _pattern in _PLAIN_VALUES:
    _Loader.add_implicit_resolver(f"{_TAG}{_name}", re.compile(f"(?:{_pattern})$"), list(_first))


def read_yaml(text: str | bytes, repeats: list[Problem] | None = None) -> Any:
    """Given a list for them, repeated keys are added to it instead of refused, and the last value counts."""
    if len(text) > MAX_FILE_BYTES:
        remedy = f"Describe repeated jobs with repeat. {TO_RAISE}"
        raise refuse("", f"The file is larger than {MAX_FILE_BYTES // 2**20} MiB. {remedy}")
    text = _as_text(text)
    if _values_by_punctuation(text) > MAX_YAML_VALUES:
        raise refuse("", _TOO_MANY_VALUES)
    try:
        if (plain := _read_plain(text)) is not None:
            return plain
        _check_size(text)
        loader, documents = _Loader(text, repeats), []
        while loader.check_node():
            documents += [document for document in [loader.get_data()] if document is not None]
    except yaml.MarkedYAMLError as error:
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        remedy = _remedy(text, error.problem_mark.line if error.problem_mark else 0)
        raise _at(error.problem_mark, f"This is not valid YAML: {error.problem}{begun}. {remedy}") from None
    except (yaml.reader.ReaderError, UnicodeError):
        raise refuse("", _NOT_TEXT) from None
    except (ValueError, KeyError, AttributeError):  # What PyYAML raises for a value such as `!!int x`.
        raise refuse("", "A value does not suit the !!tag in front of it. Remove the tag.") from None
    if len(documents) > 1:
        raise refuse("", f"The file holds {len(documents)} YAML documents. Keep one scenario, without the --- lines.")
    return documents[0] if documents else None


def _read_plain(text: str) -> Any:
    """Most files use no anchor, tag or merge key, and are built in one pass, at a third of the cost.

    None for any other file, and for one that may have to be refused.
    """
    loader: Any = _Loader(text)
    values: list[Any] = []
    enclosing: list[list[Any]] = []
    unquoted: dict[str, Any] = {}
    for _ in range(MAX_YAML_VALUES):
        event = loader.get_event()
        kind = type(event)
        if kind is yaml.ScalarEvent and not (event.tag or event.anchor):
            value = event.value
            if event.implicit[0] and value not in unquoted:
                if value == "<<":
                    break
                tag = loader.resolve(yaml.ScalarNode, value, event.implicit)
                unquoted[value] = loader.construct_object(yaml.ScalarNode(tag, value))
            values.append(unquoted[value] if event.implicit[0] else value)
        elif kind is yaml.MappingEndEvent:
            if not all(isinstance(key, str) for key in values[::2]):
                break
            mapping = dict(zip(values[::2], values[1::2], strict=True))
            if 2 * len(mapping) < len(values):
                break
            (values := enclosing.pop()).append(mapping)
        elif kind is yaml.SequenceEndEvent:
            enclosing[-1].append(values)
            values = enclosing.pop()
        elif kind is yaml.StreamEndEvent:
            return values[0] if len(values) == 1 else None
        elif getattr(event, "anchor", None) or getattr(event, "tag", None) or len(enclosing) >= MAX_YAML_DEPTH:
            break
        elif isinstance(event, yaml.CollectionStartEvent):
            enclosing.append(values)
            values = []
    return None


def _as_text(content: str | bytes) -> str:
    if (text := content if isinstance(content, str) else decode(content)) is None:
        raise refuse("", _NOT_TEXT)
    return text


def _remedy(text: str, line: int) -> str:
    """Some causes cannot be seen, and the parser may trip over them only on the next line."""
    lines = text.split("\n", line + 1)
    near = "\n".join(lines[max(line - 1, 0) : line + 1])
    if "\xa0" in near:
        return "This line or the one above has a no-break space, as web pages do. Type it again as a plain space."
    if re.search(r"^ *\t", near, re.MULTILINE):
        return "This line or the one above is indented with a tab. Indent with spaces, not tabs."
    if "```" in near:
        return "Remove the ``` lines around the YAML."
    return "Check the indentation (spaces, not tabs) and brackets, and put quotes around text that has a : or a !."


def _values_by_punctuation(text: str) -> int:
    """A rough count that takes no time. Walking through millions of values would take seconds."""
    keys = sum(map(text.count, (": ", ":\n", ":\r"))) or text.count('":')
    return keys + max(keys, text.count(",")) + text.count("- ")


def _check_size(text: str) -> None:
    """Walk the events before anything is built: deep nesting or nested aliases make a small file huge."""
    total = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            total += 1
            sizes[event.anchor] = 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            sizes[event.anchor] = MAX_YAML_VALUES  # An alias to something still open never ends.
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        elif isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, 1)
        if len(opened) > MAX_YAML_DEPTH:
            raise _at(event.start_mark, f"The file nests more than {MAX_YAML_DEPTH} levels deep. Use fewer.")
        if total > MAX_YAML_VALUES:
            raise _at(event.start_mark, _TOO_MANY_VALUES)


def _at(mark: Any, message: str) -> ScenarioError:
    return ScenarioError([Problem("", message, line=mark.line + 1 if mark else None)])


def lines_of(text: str | bytes, locations: list[Location]) -> list[int | None]:
    """The line of each location, or of the nearest enclosing value that the text has."""
    nodes = yaml.compose_all(_as_text(text), _Loader)
    root = next((node for node in nodes if not isinstance(node, yaml.ScalarNode)), None)
    return [_line_of(root, location) for location in locations]


def _line_of(node: yaml.Node | None, location: Location) -> int | None:
    line = None
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            start = node = node.value[step]
        elif isinstance(node, yaml.MappingNode):
            start, node = next((pair for pair in node.value if pair[0].value == step), (None, None))
        else:
            break
        line = start.start_mark.line + 1 if start else line
    return line


def write_yaml(data: dict[str, Any]) -> str:
    """Block style, with the innermost mappings and lists on one line."""
    return "".join(
        yaml.dump(
            {key: value},
            Dumper=yaml.CSafeDumper,
            default_flow_style=None if isinstance(value, dict | list) else False,
            sort_keys=False,
            allow_unicode=True,
            width=110,
        )
        for key, value in data.items()
    )
