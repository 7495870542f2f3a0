"""Scenario files, and presets by name."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...notation.decoding import decode
from ...notation.errors import Problem, ScenarioError, refuse, suggest
from ...notation.limits import MAX_FILE_BYTES
from ...notation.yaml_text import lines_of, read_yaml, write_yaml
from ...shipped_data import DATA
from ..checks.validation import from_data, to_data
from ..editing.paths import assign
from ..model.scenario import Scenario

FOLDER_VARIABLE = "SCALESCOPE_PRESETS"
SAVING_VARIABLE = "SCALESCOPE_SAVING"
_SUFFIXES = (".json", ".yml", ".yaml")
_PRESETS = DATA / "presets"
_OWN_KEY = re.compile(
    r"""(?:^|["'{,] *)(?:pools|jobs|autoscaler|scheduler|ray_clusters|scalescope)["']?:""", re.MULTILINE
)


def parse_scenario(text: str | bytes, settings: Mapping[str, object] | None = None) -> Scenario:
    """Read YAML or JSON, with `settings` (setting path to value) put in first. Raises `ScenarioError`."""
    if (text[:30].encode(errors="replace") if isinstance(text, str) else text).startswith(b'{"scalescope":"recording"'):
        raise refuse("", "This is a recording, not a scenario. Make a scenario of one moment with scalescope import.")
    data = read_yaml(text)
    changed = [assign(data, path, value) for path, value in (settings or {}).items() if isinstance(data, dict)]
    try:
        return from_data(data)
    except ScenarioError as error:
        problems = error.problems
    lines = lines_of(text, [problem.location for problem in problems])
    raise ScenarioError(
        problem if any(problem.location[: len(where)] == where for where in changed) else replace(problem, line=line)
        for problem, line in zip(problems, lines, strict=True)
    )


def load_scenario(source: str | Path, settings: Mapping[str, object] | None = None) -> Scenario:
    """Read a file, or else the shipped or saved preset of that name. Raises `ScenarioError`."""
    path = Path(source)
    try:
        if not path.is_file():
            path = preset_files().get(str(source), path)
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise refuse("", f"There is no such file or preset. {suggest(path.stem, preset_files())}") from None
    except OSError as error:
        raise refuse("", f"The file cannot be read: {error.strerror}. Name a scenario file or a preset.") from None
    try:
        return parse_scenario(text, settings)
    except ScenarioError as error:
        raise _with_import_hint(error, path, decode(text) or "") from None


def _with_import_hint(error: ScenarioError, path: Path, text: str) -> ScenarioError:
    """Newcomers hand their cluster's own files to any command, and a list of unknown fields would lead them astray."""
    if _OWN_KEY.search(text) or not text.strip():
        return error
    remedy = f"first make a scenario with: scalescope import {shlex.quote(str(path))} -o scenario.yaml"
    if "apiVersion" in text:
        return refuse("", f"The file holds Kubernetes objects, not a scenario. To use them, {remedy}")
    return ScenarioError([*error.problems, Problem("", f"If this is one of your cluster's own files, {remedy}")])


def dump_scenario(scenario: Scenario) -> str:
    """YAML with defaults left out, which `parse_scenario` reads back to an equal scenario."""
    return write_yaml(to_data(scenario))


def preset_files() -> dict[str, Path]:
    """By name. A saved preset comes first, so that a release with a new preset never changes what a name means."""
    return {name: _PRESETS / f"{name}.yaml" for name in preset_names()} | saved_presets()


def preset_folder() -> Path:
    """Where people's own presets are saved, as plain scenario files."""
    return Path(os.environ.get(FOLDER_VARIABLE) or "~/.scalescope/presets").expanduser().absolute()


def saved_presets() -> dict[str, Path]:
    """By name. Symbolic links are passed over, so that a server shows nothing from outside the folder."""
    try:
        files = [path for path in preset_folder().iterdir() if path.is_file() and not path.is_symlink()]
    except OSError:
        return {}
    return {
        path.stem: path
        for path in sorted(files)
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".") and path.name.isprintable()
    }


def preset_names() -> list[str]:
    """Of the presets that ship with the product."""
    return sorted(path.stem for path in _PRESETS.glob("*.yaml"))


def load_preset(name: str) -> Scenario:
    """A shipped preset, whatever files the machine has. So the name may come from a visitor."""
    if name not in preset_names():
        raise refuse("", f"There is no such preset. {suggest(name, preset_names())}")
    return load_scenario(_PRESETS / f"{name}.yaml")
