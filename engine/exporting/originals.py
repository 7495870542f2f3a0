"""Reading a person's own file, and putting edited documents back into its text."""

import json
from contextlib import suppress

from ruamel.yaml.error import YAMLError

from ..formats import Data, Report, Value
from ..formats.documents import documents, is_json
from ..formats.file_text import text_of
from ..formats.values import refuse_file
from ..formats.writing.edited_data import is_same
from ..formats.writing.yaml_output import documents_text
from ..formats.writing.yaml_patch import patched, patched_json
from ..notation.errors import ScenarioError
from ..notation.limits import MAX_ORIGINAL_BYTES, TO_RAISE


def read_original(file_name: str, content: bytes) -> tuple[str, list[Value]]:
    if len(content) > MAX_ORIGINAL_BYTES:
        remedy = f"Give only the part that holds the settings. {TO_RAISE}"
        raise refuse_file(file_name, f"An original may have up to {MAX_ORIGINAL_BYTES // 2**20} MiB. {remedy}")
    text = text_of(file_name, content)
    return text, _collections(file_name, text)


def _collections(file_name: str, text: str) -> list[Value]:
    """Given a report, a repeated key is taken as the import takes it."""
    return [each for each in documents(file_name, text, Report()) if isinstance(each.value, dict | list)]


def rewritten(file_name: str, text: str, found: list[Value], edited: list[Value], added: list[Data]) -> str:
    """The result is read again, since a person will apply it to a cluster."""
    wanted = [each.value for each in edited]
    if added and "items" in edited[-1] and edited[-1]["kind"].text() == "List":
        wanted[-1], added = wanted[-1] | {"items": [*wanted[-1]["items"], *added]}, []
    with suppress(YAMLError, ScenarioError):
        result = (patched_json if is_json(text) else patched)(text, [each.value for each in found], wanted)
        if added and is_json(text):
            result = "\n".join([result.removesuffix("\n"), *(json.dumps(each, indent=2) for each in added), ""])
        elif added:
            result = result.rstrip("\n").removesuffix("\n---") + f"\n---\n{documents_text(added)}"
        if is_same([each.value for each in _collections(file_name, result)], [*wanted, *added]):
            return result
    raise refuse_file(file_name, "The file's layout is too unusual to change in place. Export without the original.")
