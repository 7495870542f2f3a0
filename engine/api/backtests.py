"""Backtests, which always run in a worker, and what a page shows of them."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from ..importing.chosen_columns import with_columns
from ..importing.files import File
from ..live.backtest.running import Result, backtest
from ..live.backtest.wording import backtest_plot, error_tables, parting_sentence
from ..live.reader import is_recording
from ..live.serving import OpenRecording
from ..live.shipped import recording_names, shipped_recording
from ..notation.fields import FOR_PEOPLE
from ..scenario.editing.paths import parse_assignment
from ..scenario.model.scenario import Scenario
from ..scenario.storing.files import dump_scenario, parse_scenario
from ..tables import parse_column
from ..worker import Task, Tasks

__all__ = [
    "BacktestRequest",
    "FinishedBacktest",
    "backtest_plot",
    "error_tables",
    "is_recording",
    "parting_sentence",
    "sample_recordings",
]


def sample_recordings() -> list[OpenRecording]:
    return [OpenRecording.of(name, path) for name in recording_names() if (path := shipped_recording(name))]


@dataclass(frozen=True)
class BacktestRequest:
    recording: OpenRecording | None
    files: dict[str, bytes]
    node_counts: dict[str, bytes]
    """At most one."""
    settings: str
    """PATH=VALUE on each line."""
    columns: str
    """FIELD=HEADER on each line."""
    scenario: Scenario | None
    """One whose settings to use."""

    def start(self, tasks: Tasks) -> Task:
        files = dict(self.files)
        if self.scenario:  # With its defaults, which must replace what the recording has too.
            files["the open scenario"] = json.dumps(self.scenario.model_dump(mode="json", context=FOR_PEOPLE)).encode()
        source = self.recording and self.recording.source
        argument = {
            "path": str(source.resolve()) if isinstance(source, Path) else None,
            "recording": source if isinstance(source, bytes) else None,
            "files": files,
            "node_counts": self.node_counts,
            "settings": self.settings,
            "columns": self.columns,
        }
        return tasks.start("backtest", run_backtest, msgspec.to_builtins(argument))


def run_backtest(argument: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The worker's part. Contents arrive in base 64."""
    files, counts = (
        [File(name, base64.b64decode(content)) for name, content in argument[key].items()]
        for key in ("files", "node_counts")
    )
    settings, columns = (filter(str.strip, argument[key].splitlines()) for key in ("settings", "columns"))
    source = (
        Path(argument["path"])
        if argument["path"]
        else argument["recording"] and base64.b64decode(argument["recording"])
    )
    files = with_columns(files, [parse_column(line.strip()) for line in columns])
    done = backtest(source, files, dict(parse_assignment(line.strip()) for line in settings), next(iter(counts), None))
    yield {"result": msgspec.to_builtins(done.result), "yaml": dump_scenario(done.scenario)}


@dataclass(frozen=True)
class FinishedBacktest:
    result: Result
    yaml: str
    """The scenario, which may be large, and so is read only when it is opened."""

    @classmethod
    def of(cls, task: Task) -> "FinishedBacktest | None":
        return msgspec.convert(task.results[0], cls) if task.results else None

    def scenario(self) -> Scenario:
        """Raises `ScenarioError` if it is too large for a file."""
        return parse_scenario(self.yaml)
