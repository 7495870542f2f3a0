"""How many nodes a cluster had over time: Grafana's CSV, or the JSON of Prometheus' query_range."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, pairwise
from statistics import median

from ..formats import Report, Value
from ..formats.documents import documents, is_json
from ..formats.file_text import text_of
from ..formats.values import refuse_file
from ..notation.errors import quote
from ..notation.limits import MAX_ENTRIES, MAX_NODES, MAX_SECONDS
from ..notation.phrases import some_of
from .cells import Cells
from .columns import Column
from .headers import plain
from .table import Table, table_in
from .time_series import TIME_HEADER

_WANTED = "Give the CSV of a Grafana panel, or the JSON of Prometheus' query_range, for count(kube_node_info)."
_MILLISECONDS = re.compile(r"\d{13}(?:[.,]0*)?|1[.,]\d+[eE]\+?12")
_ZONED = re.compile(r":\d\d(?:[.,]\d+)? ?(?:Z|UTC|GMT|[-+]\d\d)")
_FIGURE = re.compile(r'[-+="\s]*[.,]?\d')
_SPREADSHEET_DAY = re.compile(r"[45]\d{4}(?:[.,]\d+)?")
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//).*", re.MULTILINE)
"""Such as the query, noted beside its reply. No line of JSON begins so."""
_SERIES_HEADERS = {"series", "metric"}
_VALUE_HEADER = re.compile(r"value(?: #\w+)?", re.IGNORECASE)
"""Beside such a column, even one of figures holds a label."""
_TWO_COUNTS = (
    "An earlier row has another count for this time. If they are two series, add a column that names them. "
    "If the clocks went back, export in UTC or with Formatted data off."
)
_NO_READING = ("undefined", "no data")
_MOST_STEPS_APART = 2.5

_Reading = tuple[str, float, float]
"""The series, the time and the count."""


@dataclass(frozen=True)
class NodeCounts:
    file: str
    times: list[float]
    """In seconds and in order; since 1970 if they are dates."""
    nodes: list[float]
    series: list[str]
    lacks_zone: bool

    @property
    def step(self) -> float:
        return median(later - earlier for earlier, later in pairwise(self.times))

    def origin(self, began_at: float | None) -> float:
        """0s of the work, on these times' clock. `began_at` is its date, if it has one."""
        return 0 if self.times[0] <= MAX_SECONDS else began_at or self.times[0]

    def holes(self, origin: float, seconds: float) -> list[tuple[float, float]]:
        """The parts of that many seconds that no reading covers. Raises `ScenarioError` if that is all of them."""
        times, step = [time - origin for time in self.times], self.step
        inner = [(early + step, late) for early, late in pairwise(times) if late - early > _MOST_STEPS_APART * step]
        if times[0] >= seconds or times[-1] + step <= 0:
            own, work = (f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M}" for time in (self.times[0], origin))
            message = f"The counts begin at {own} and the work at {work} UTC, and they share no time."
            raise refuse_file(self.file, f"{message} Export the same period, in UTC or with Formatted data off.")
        spans = (
            (max(start, 0), min(stop, seconds)) for start, stop in [(0, times[0]), *inner, (times[-1] + step, seconds)]
        )
        return [(start, stop) for start, stop in spans if start < stop]

    def notes(self, began_at: float | None) -> list[str]:
        notes = [f"The nodes are the sum of the series {some_of(self.series)}."] if self.series[1:] else []
        if self.times[0] > MAX_SECONDS and not began_at:
            notes.append("The work has no dates, so the first count of nodes is taken to be at 0s.")
        elif self.lacks_zone:
            notes.append(
                "The times of the counts have no zone, so they are read as UTC, as a trace's are. Grafana writes the "
                "dashboard's local time unless Formatted data is off."
            )
        return notes


def read_node_counts(file: str, content: bytes) -> NodeCounts:
    """Several series are added up, and one with no reading at some time has no nodes then. Raises `ScenarioError`."""
    text, lacks_zone = text_of(file, content), False
    if is_json(bare := _COMMENT_LINE.sub("", text)):
        readings = [reading for reply in documents(file, bare) for reading in _of_prometheus(reply)]
    elif table := table_in(file, text):
        readings, lacks_zone = _of_table(table)
    else:
        raise refuse_file(file, f"The file holds neither a table nor JSON. {_WANTED}")
    by_time = defaultdict[float, dict[str, float]](dict)
    for series, time, count in readings:
        by_time[time][series] = count
    if len(times := sorted(by_time)) < 2:
        raise refuse_file(file, f"The file has fewer than two readings. {_WANTED}")
    nodes = [sum(by_time[time].values()) for time in times]
    if max(nodes) > MAX_NODES:
        raise refuse_file(file, f"A reading of {max(nodes):,.0f} is too large to be a count of nodes. {_WANTED}")
    if times[-1] - times[0] > MAX_SECONDS:
        raise refuse_file(file, "The readings span over ten years. Check the first and the last time.")
    return NodeCounts(file, times, nodes, list(dict.fromkeys(series for series, _, _ in readings)), lacks_zone)


def _of_prometheus(reply: Value) -> Iterator[_Reading]:
    if isinstance(reply.value, dict) and reply["status"].text() == "error":
        raise reply.refuse(f"Prometheus refused the query: {quote(reply['error'].text())}. Correct it, and ask again.")
    result = reply if isinstance(reply.value, list) else (reply["data"] or reply)["result"]
    for series in result.required("the whole reply of /api/v1/query_range"):
        name = ",".join(f"{key}={value}" for key, value in series["metric"].texts().items())
        for sample in series["values"].required("the reply of /api/v1/query_range, not of /api/v1/query"):
            try:
                time, count = map(float, sample.value if isinstance(sample.value, list) else ())
            except (TypeError, ValueError, OverflowError):
                time = count = -1
            if not (0 <= time < 10**11 and (math.isnan(count) or count >= 0)):
                raise sample.refuse(f"This is not a time and a count. {_WANTED}")
            if not math.isnan(count):
                yield name, time, count


def _of_table(table: Table) -> tuple[list[_Reading], bool]:
    """It has a column for each series or, as in Grafana's table format, columns of labels that name each row's."""
    headers, rows = table.header.cells, [row.cells for row in islice(table.rows(Report()), MAX_ENTRIES)]
    named = list(filter(None, headers))
    time = next((each for each in named if TIME_HEADER.fullmatch(plain(each))), named[0])
    others = [at for at, header in enumerate(headers) if header not in ("", time)]
    counts = [at for at in others if any(_FIGURE.match(row[at]) for row in rows)]  # The rest hold labels or remarks.
    labels = []
    if len({row[headers.index(time)] for row in rows}) < len(rows) or _SERIES_HEADERS & set(map(plain, headers)):
        counts = [at for at in counts if _VALUE_HEADER.fullmatch(headers[at])] or counts
        labels = [at for at in others if at not in counts]
    fields = {f"series {at}": headers[at] for at in counts}
    first, last = (rows[end][headers.index(time)] if rows else "" for end in (0, -1))
    if _SPREADSHEET_DAY.fullmatch(first) and _SPREADSHEET_DAY.fullmatch(last):
        message = f"{quote(first)} looks like a date as a spreadsheet counts it. Format the column as a date and time."
        raise refuse_file(table.file, message, table.header.line, time)
    columns = {"arrival": Column(time, "ms" if _MILLISECONDS.fullmatch(first) else "")}
    cells = Cells(table, columns | {field: Column(header) for field, header in fields.items()}, Report())
    readings = dict[tuple[str, float], float]()
    for row in cells.rows:
        if (moment := cells.moment(row, "arrival")) is None:
            raise cells.refuse(row, "arrival", "This row has no time. Fill it in, or remove the row.")
        for field, header in fields.items():
            count = None if cells.text(row, field).lower() in _NO_READING else cells.amount(row, field)
            series = " ".join([*(row.cells[at] for at in labels), header if counts[1:] else ""]).strip() or header
            if count is not None and readings.setdefault((series, moment), count) != count:
                raise cells.refuse(row, field, _TWO_COUNTS)
    lacks_zone = ":" in first and len(first) > len("00:00:00") and not _ZONED.search(first)
    return [(*key, count) for key, count in readings.items()], lacks_zone
