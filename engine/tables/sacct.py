"""The output of Slurm's sacct: which rows are jobs that ran, and what its cells mean."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from ..formats import Report
from ..formats.values import refuse_file
from ..notation.errors import ScenarioError, quote
from ..notation.phrases import counted
from .columns import NOT_RESOURCES, Column
from .headers import plain
from .sacct_columns import is_list, sources
from .table import Row, Table

_COMMAND = "sacct -a -X -P -S START -o JobID,Account,Submit,Start,End,Elapsed,State,AllocTRES"
_STEP_NAMES = ("batch", "extern", "interactive")
_EMPTY_FOR_STEPS = ("partition", "user", "timelimit")
_NO_TIME = ("", "unknown", "none")
_NO_TIME_AT_ALL = re.compile(r"[0:]+")
_MINUTES_AND_SECONDS = re.compile(r"(\d+-)?(\d\d?:\d\d(?:\.\d+)?)")
_AMOUNT = re.compile(r"(\d{1,20}(?:\.\d{1,9})?)([KMGTP?]?)([nc]?)")
_GRES = re.compile(r"([\w./-]+)(?::([\w.+-]+?))??(?::(\d+[KMGTP]?))?")
_GPU_PLUGIN = "7696487"
"""What some releases print in AllocGRES in place of `gpu`."""
_TRES_NAMES = {"memory": "mem", "split": "node", "count": "node"}
_NOT_REQUESTS = {"billing", "energy", "node", "vmem", "pages", "fs/disk", "gpumem", "gpuutil"}
_COMPONENT = re.compile(r"(\d+)\+\d+")


class Sacct:
    def __init__(self, table: Table, columns: Mapping[str, Column], report: Report) -> None:
        self._table, self._columns, self._report = table, columns, report
        headers = table.header.cells
        self._position = {plain(header): at for at, header in enumerate(headers)}
        self._sources = {field: sources(field, headers) for field in ("cpu", "split")}
        self._read_from = {field: self._sources_of(field, column) for field, column in columns.items()}
        self._resources = {_TRES_NAMES.get(field, field) for field in columns if field not in NOT_RESOURCES}

    def _sources_of(self, field: str, column: Column) -> list[str]:
        """Where the usual column says nothing of an amount, the next is tried. Another choice is read alone."""
        usual = sources(field, self._table.header.cells)
        is_amount = field == "split" or field not in NOT_RESOURCES
        return usual if is_amount and usual[:1] == [column.header] else [column.header]

    @property
    def headers_read(self) -> set[str]:
        return {header for headers in self._read_from.values() for header in headers}

    def jobs(self, rows: Sequence[Row]) -> list[Row]:
        """The rows of jobs that ran. Each ends in one more cell for each field, spelt as in any other table."""
        allocations = self._without_steps(rows)
        ran = [row for row in allocations if self._has_started(row)]
        if not ran:
            message = f"The file holds no job that has started. Ask sacct for a longer period: {_COMMAND}."
            raise refuse_file(self._table.file, message, rows[0].line)
        if waiting := len(allocations) - len(ran):
            self._report.ignored(f"Jobs that never started are left out: {counted(waiting, 'row')}.", self._table.file)
        self._report_gaps(ran)
        return [Row(row.line, row.cells + [self._field(row, field) for field in self._columns]) for row in ran]

    def heterogeneous_job(self, row: Row) -> str:
        """For a component such as `123+1`, the id of the whole job."""
        return match[1] if (match := _COMPONENT.fullmatch(self._cell(row, "jobid"))) else ""

    def _cell(self, row: Row, header: str) -> str:
        at = self._position.get(plain(header))
        return "" if at is None else row.cells[at]

    def _is_cut(self, row: Row, header: str) -> bool:
        """In the default layout, a plus takes the place of what does not fit."""
        cell = self._cell(row, header)
        if not (self._table.spans and cell.endswith("+")):
            return False
        start, end = self._table.spans[self._position[plain(header)]]
        return len(cell.encode()) >= end - start

    def _refuse_cut(self, row: Row, header: str, loss: str) -> ScenarioError:
        remedy = f"Run sacct with -P, which cuts nothing, or widen the column with {header}%100 in its --format."
        message = f"sacct cut {quote(self._cell(row, header))} short, so {loss}. {remedy}"
        return refuse_file(self._table.file, message, row.line, header)

    def _without_steps(self, rows: Sequence[Row]) -> list[Row]:
        """A step runs inside its job's allocation, and is printed after it."""
        header = "JobIDRaw" if "jobidraw" in self._position else "JobID"
        ids = {self._cell(row, header) for row in rows}
        jobs: list[Row] = []
        for row in rows:
            job, dot, step = self._cell(row, header).partition(".")
            if dot:
                is_step = job in ids or step in _STEP_NAMES or step.endswith("+")
            elif job and not self._is_cut(row, header):
                is_step = False
            else:
                is_step = self._is_step_without_id(row, header, self._cell(jobs[-1], header) if jobs else "")
            if not is_step:
                jobs.append(row)
        if steps := len(rows) - len(jobs):
            sentence = f"Job steps run inside their job's allocation, so they are left out: {counted(steps, 'row')}."
            self._report.skipped(sentence, self._table.file)
        return jobs

    def _is_step_without_id(self, row: Row, header: str, job_above: str) -> bool:
        if present := [each for each in _EMPTY_FOR_STEPS if each in self._position]:
            return not any(self._cell(row, each) for each in present)
        if cut := self._cell(row, header):
            if job_above.startswith(cut[:-1]):
                return True
            raise self._refuse_cut(row, header, "jobs cannot be told from their steps")
        if self._cell(row, "jobname") in _STEP_NAMES:
            message = "Without a JobID, jobs cannot be told from their steps. Run sacct with -X, or add JobID."
            raise refuse_file(self._table.file, message, row.line)
        if plain(header) not in self._position:
            self._report.assumed("With no JobID, every row is a job. sacct leaves out steps only if it is given -X.")
        return False

    def _has_started(self, row: Row) -> bool:
        state = self._cell(row, "state")
        if state.startswith("PENDING") or "[" in self._cell(row, "jobid"):
            return False
        if "start" in self._position and self._cell(row, "start").lower() in _NO_TIME:
            return False
        # Older releases give a job that was cancelled in the queue a start, which is equal to its end.
        elapsed, start = self._cell(row, "elapsedraw") or self._cell(row, "elapsed"), self._cell(row, "start")
        took_no_time = _NO_TIME_AT_ALL.fullmatch(elapsed) if elapsed else start and start == self._cell(row, "end")
        return not took_no_time or bool(state and not state.startswith("CANCELLED"))

    def _field(self, row: Row, field: str) -> str:
        header = self._columns[field].header
        if field in _TRES_NAMES or field not in NOT_RESOURCES:
            return self._amount(row, field, self._read_from[field])
        cell = self._cell(row, header)
        if field == "queue" and self._is_cut(row, header):
            sentence = "sacct cut the names of some queues short, so several may have become one. Run it with -P."
            self._report.ignored(sentence, cell)
            return cell[:-1]
        if field == "runtime" and plain(header) == "elapsed" and (short := _MINUTES_AND_SECONDS.fullmatch(cell)):
            return f"{short[1] or ''}00:{short[2]}"
        return cell

    def _amount(self, row: Row, field: str, headers: Sequence[str]) -> str:
        """Of the whole job, from the first column that gives it."""
        for header in headers:
            if is_list(header):
                if listed := self._listed(row, field, header):
                    return listed
            elif cell := self._cell(row, header):
                if self._is_cut(row, header):
                    continue
                return self._total(row, field, cell)
        if cut := next((header for header in headers if self._is_cut(row, header)), None):
            raise self._refuse_cut(row, cut, f"the job's {'node count' if field == 'split' else field} is not known")
        return "0" if any(map(is_list, headers)) else ""

    def _listed(self, row: Row, field: str, header: str) -> str:
        """A list has the total of a resource, its amount by type, or both."""
        wanted, total, by_type = _TRES_NAMES.get(field, field).removeprefix("gres/"), "", []
        is_cut = self._is_cut(row, header)
        for name, kind, amount in _entries(self._cell(row, header), is_cut):
            if name == wanted and kind:
                by_type.append(amount)
                self._report.ignored("The types of Slurm's generic resources are not read, so any type will do.", kind)
            elif name == wanted:
                total = amount
            elif name not in _NOT_REQUESTS and name not in self._resources and f"gres/{name}" not in self._resources:
                self._report.ignored("Some resources in Slurm's lists are not read. Choose that column for each.", name)
        if total:
            return self._total(row, field, total)
        sizes = [_AMOUNT.fullmatch(amount) for amount in by_type]
        return f"{sum(map(_binary, filter(None, sizes))):f}" if any(sizes) and not is_cut else ""

    def _total(self, row: Row, field: str, cell: str) -> str:
        """What is not in Slurm's notation is left for the reader of any table."""
        match = _AMOUNT.fullmatch(cell)
        if not match or not (match[2] or match[3]):
            return cell
        amount = _binary(match)
        if field != "memory":
            return str(round(amount))
        if match[3]:
            amount *= self._multiple(row, cell) * (1 if match[2] else 2**20)
        return f"{round(amount / 1024)}Ki"

    def _multiple(self, row: Row, memory: str) -> int:
        """Older releases end ReqMem in `c` if it is for each CPU, and in `n` if it is for each node."""
        field = "cpu" if memory.endswith("c") else "split"
        count = self._amount(row, field, self._sources[field])
        if field == "cpu" and not count.isdecimal():
            message = f"{quote(memory)} is memory for each CPU, but no column has the CPUs. Add AllocCPUS to --format."
            raise refuse_file(self._table.file, message, row.line)
        return max(int(count), 1) if count.isdecimal() else 1

    def _report_gaps(self, rows: Sequence[Row]) -> None:
        report, file, fields = self._report, self._table.file, self._columns.keys()
        report.read("A table is read as the output of Slurm's sacct.", file)
        if fields.isdisjoint(("arrival", "start")):
            report.ignored("sacct was not asked when the jobs were submitted, so all arrive at 0s.", file)
        if fields.isdisjoint(("arrival", "start")) or fields.isdisjoint(("runtime", "end")):
            report.assumed(f"Times are missing from {file}. This command gives all that is needed: {_COMMAND}.")
        if not self._sources["split"]:
            report.assumed("With no NNodes or AllocTRES, each job runs on one node.", file)
        if "priority" in self._position and "priority" not in fields:
            report.ignored("Slurm's priorities change while a job waits, so they are read only if chosen.", file)
        if "runtime" in fields and (running := sum(map(self._is_running, rows))):
            report.ignored(f"{counted(running, 'job')} had not ended yet, so only the runtime so far counts.", file)

    def _is_running(self, row: Row) -> bool:
        has_no_end = "end" in self._position and self._cell(row, "end").lower() in _NO_TIME
        return has_no_end or self._cell(row, "state").startswith(("RUNNING", "SUSPENDED"))


def _entries(cell: str, is_cut: bool) -> list[tuple[str, str, str]]:
    """The name, type and amount of each: `gres/gpu:a100=2` in a TRES list, and `gpu:a100:2` in a GRES list."""
    found = []
    texts = re.sub(r"\([^()]{0,200}\)", "", cell).split(",")
    for text in texts[:-1] if is_cut else texts:
        key, is_tres, amount = text.strip().partition("=")
        if is_tres:
            name, _, kind = key.removeprefix("gres/").partition(":")
            found.append((name, kind, amount))
        elif gres := _GRES.fullmatch(key[:200]):
            found.append(("gpu" if gres[1] == _GPU_PLUGIN else gres[1], gres[2] or "", gres[3] or "1"))
    return found


def _binary(amount: re.Match[str]) -> Decimal:
    """Slurm's K is 1,024, for counts as for memory."""
    return Decimal(amount[1]) * Decimal(1024) ** ("KMGTP".find(amount[2]) + 1 if amount[2] else 0)
