"""Messages are written once, with the commands' options. Here they get the names of Python's arguments."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..notation.errors import ScenarioError

_ARGUMENTS = {
    "-o": "output",
    "--against": "against",
    "--at": "at",
    "--checkpoint-every": "checkpoint_every",
    "--column": "columns",
    "--force": "force=True",
    "--original": "original",
    "--to": "to",
    "--tolerate": "tolerate",
    "scalescope import": "import_files",
}
_OPTION = re.compile(rf"""(?<!\S)(?:{"|".join(_ARGUMENTS)})(?![^\s:.,])""")
_WORD = r"""(?:'[^']*'|"'"|[^\s'"])+?(?=[.,]?(?:\s|$))"""
"""As a shell reads one, without the sentence's punctuation."""
_COLUMNS = re.compile(rf"--column (?=\S*=){_WORD}(?: --column {_WORD})*")
_WITH_A_NAME = re.compile(r"(?<=add )--(original|tolerate) (.+?)(?: to the command)?\.$")
_IMPORT = re.compile(r"scalescope import (.+) -o \S+$")


def in_python(text: str) -> str:
    text = _IMPORT.sub(lambda command: f"import_files({shlex.split(command[1])[0]!r})", text)
    text = _COLUMNS.sub(lambda options: f"columns={_columns(options[0])}", text)
    text = _WITH_A_NAME.sub(lambda option: f"{option[1]}={option[2]!r}.", text)
    return _OPTION.sub(lambda option: _ARGUMENTS[option[0]], text)


def _columns(options: str) -> dict[str, str]:
    return dict(word.partition("=")[::2] for word in shlex.split(options)[1::2])


@contextmanager
def refusals_in_python() -> Iterator[None]:
    try:
        yield
    except ScenarioError as error:
        problems = (
            replace(each, path=in_python(each.path), message=in_python(each.message)) for each in error.problems
        )
        raise ScenarioError(problems) from None
