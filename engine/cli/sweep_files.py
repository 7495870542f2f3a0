"""The files that the `sweep` command reads and writes."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from tempfile import TemporaryFile

from ..analysis.sweeps import results_file
from ..analysis.sweeps.one_run import ResultRow
from ..analysis.sweeps.plan import SweepPlan
from ..analysis.sweeps.results import SweepResults
from ..notation.errors import ScenarioError, refuse
from .common import blaming
from .output import write_file, writing


def stored_results(path: Path) -> SweepResults | None:
    """None unless the file holds a sweep. Problems with any other file are left to the scenario reader."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(results_file.HEAD_BYTES)
            return results_file.read_results(start + file.read()) if results_file.is_stored_sweep(start) else None
    except OSError:
        return None


def earlier_results(plan: SweepPlan, output: Path | None, *, force: bool) -> SweepResults:
    """The same command resumes where it stopped. Any other file is overwritten only with --force."""
    if output is None:
        return SweepResults(plan)
    with writing(output):
        if not output.is_file() or not output.stat().st_size:
            return SweepResults(plan)
    with suppress(ScenarioError) if force else blaming(str(output)):
        earlier = stored_results(output)
        if earlier and earlier.plan.request == plan.request:
            return earlier if earlier.rows else SweepResults(plan)
    if force:
        return SweepResults(plan)
    remedy = "Name another file, or add --force to replace it."
    raise refuse("-o", f"{output} holds something other than this sweep. {remedy}")


def check_outputs(source: Path, outputs: Mapping[str, Path | None]) -> None:
    """Checks that the files can be written before the sweep starts, and not hours later. They are keyed by flag."""
    taken = []
    with suppress(OSError):  # Problems with the source are left to its reader.
        taken += [source] if source.is_file() else []
    for flag, path in outputs.items():
        if path is None:
            continue
        with writing(path):
            if path.exists() and not (path.is_file() or path.is_dir()):  # A pipe or a device.
                continue
            if any(_is_same_file(path, other) for other in taken):
                raise refuse(flag, f"That would overwrite {path}, which this sweep also uses. Name another file.")
            if path.exists():
                path.open("ab").close()
            TemporaryFile(dir=Path(os.path.realpath(path)).parent).close()
        taken.append(path)


def _is_same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


@contextmanager
def open_log(results: SweepResults, path: Path) -> Iterator[Callable[[ResultRow], None]]:
    """Gives a function that adds a row to the file. Both raise `ScenarioError`, and leave only whole lines."""
    head = results_file.first_line(results.plan)
    with writing(path):
        is_stream = path.exists() and not path.is_file()
        if results.rows:
            results_file.drop_cut_line(path)
        elif not is_stream:
            write_file(path, head)
        file = FileIO(path, "a")

    def add(line: str) -> None:
        with writing(path):
            _append_whole(file, line.encode())

    with file:
        if is_stream:
            add(head)
        yield lambda row: add(results_file.row_line(row))


def _append_whole(file: FileIO, data: bytes) -> None:
    size, written = os.fstat(file.fileno()).st_size, 0
    try:
        while written < len(data):  # A disk that is filling up takes part of the data, and fails on the next write.
            written += file.write(data[written:])
    except BaseException:
        with suppress(OSError):
            file.truncate(size)
        raise
