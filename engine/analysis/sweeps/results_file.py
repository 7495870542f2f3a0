"""A sweep's results as a file of JSON lines: its request, then a row for each run as it finished."""

import json
from pathlib import Path

from pydantic import ValidationError

from ...notation.errors import Problem, ScenarioError, refuse
from .one_run import CURRENT, ResultRow
from .plan import SweepPlan, SweepRequest
from .results import SweepResults

FORMAT = 1
HEAD_BYTES = 40
"""Enough of a file to tell whether it holds a sweep."""

_MARK = "scalescope_sweep"


def first_line(plan: SweepPlan) -> str:
    return json.dumps({_MARK: FORMAT, "release": plan.release, "request": plan.request.model_dump(mode="json")}) + "\n"


def row_line(row: ResultRow) -> str:
    return row.model_dump_json(exclude_defaults=True) + "\n"


def dump_results(results: SweepResults) -> str:
    return first_line(results.plan) + "".join(map(row_line, results.rows))


def is_stored_sweep(start: bytes) -> bool:
    """`start` is the first bytes of a file."""
    return f'"{_MARK}"'.encode() in start[:HEAD_BYTES]


def drop_cut_line(path: Path) -> None:
    """Make a file ready for more rows, even if its writer was killed mid-line or an editor removed the last newline."""
    with path.open("a+b") as file:
        file.seek(0)
        data = file.read()
        if last := data.rpartition(b"\n")[2]:
            try:
                json.loads(last)
                file.write(b"\n")
            except ValueError:
                file.truncate(len(data) - len(last))


def read_results(data: bytes) -> SweepResults:
    """A last line that was cut short is left out. Raises `ScenarioError`."""
    lines = data.splitlines()
    if not is_stored_sweep(data):
        raise refuse("", "This file does not hold the results of a sweep. Use a file that a sweep saved.")
    try:
        head = json.loads(lines[0])
        if head[_MARK] != FORMAT:
            raise refuse("", f"This release reads sweeps of format {FORMAT}. Upgrade Scalescope to open this one.")
        plan = SweepPlan(SweepRequest.model_validate(head["request"]), str(head.get("release", "")))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _damaged(1) from None
    rows, planned = [], {CURRENT, *plan.numbers}
    for number, line in enumerate(lines[1:], 2):
        try:
            row = ResultRow.model_validate_json(line)
        except ValidationError:
            if line.strip() and (number < len(lines) or data.endswith(b"\n")):
                raise _damaged(number) from None
            continue
        if row.number not in planned or row.set != plan.settings(row.number):
            raise _damaged(number)
        rows.append(row)
    return SweepResults(plan, rows)


def _damaged(line: int) -> ScenarioError:
    remedy = "Remove it, and its run will count as not done" if line > 1 else "Run the sweep again"
    return ScenarioError([Problem("", f"This line is damaged or has been edited. {remedy}.", line=line)])
