"""The files that the `sweep` command reads and writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..analysis.sweeps import stored
from ..analysis.sweeps.plan import Plan
from ..analysis.sweeps.results import Results
from ..scenario.errors import refuse
from .common import refusing
from .output import writing


def stored_results(path: Path) -> Results | None:
    """None unless the file holds a sweep. What is wrong with any other is for the reader of scenarios to say."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(stored.HEAD_BYTES)
            return stored.read_results(start + file.read()) if stored.is_stored_sweep(start) else None
    except OSError:
        return None


def earlier_results(plan: Plan, output: Path | None) -> Results:
    """The same command goes on where it stopped. Nothing else is written over."""
    if output is None:
        return Results(plan)
    with writing(output):
        if not output.is_file() or not output.stat().st_size:
            return Results(plan)
    with refusing(str(output)):
        earlier = stored_results(output)
    if not earlier or earlier.plan.request != plan.request:
        raise refuse("-o", f"{output} holds something other than this sweep. Remove it, or name another file.")
    return earlier


def check_csv(csv: Path | None, *others: Path) -> None:
    """Before the sweep, and not hours later."""
    if csv:
        with writing(csv):
            if csv.resolve() in [other.resolve() for other in others]:
                raise refuse("--csv", f"That would write over {csv}. Name another file.")
            csv.open("a").close()


@contextmanager
def open_log(results: Results, path: Path) -> Iterator[TextIO]:
    """The file, open for more rows."""
    with writing(path):
        stored.drop_cut_line(path)
        file = path.open("a", encoding="utf-8", buffering=1)
    with file:
        if not file.tell():
            file.write(stored.first_line(results.plan.request))
        yield file
