"""The text that `ray status` prints, in the layouts of Ray 1.x to 2.61, as plain data."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ....formats import Value
from ....formats.values import Source, refuse_file
from ....notation.errors import quote
from ....notation.quantities import resource_name

Amounts = dict[str, float]

_NOISE = re.compile(r"\x1b\[[\d;]*m|^[> \t]*(?:\d{4}-\d\d-\d\dT\S+ )?", re.MULTILINE)
"""Colours, the marks of a quoted message, and the timestamps of `kubectl logs`."""
_START = re.compile(r"^[ =]*(?:Autoscaler status: .*=|Node status) *$", re.MULTILINE)
_DEMANDS = re.compile(r"^ *(?:Pending |Total )?Demands: *$", re.MULTILINE)
_SECTIONS = {
    "Active:": "active",
    "Healthy:": "active",
    "Idle:": "idle",
    "Pending:": "pending",
    "Recent failures:": "failures",
    **dict.fromkeys(("Usage:", "Total Usage:"), "usage"),
    **dict.fromkeys(("Demands:", "Total Demands:", "Pending Demands:"), "demands"),
    **dict.fromkeys(("Constraints:", "Total Constraints:", "From request_resources:"), "demands"),
    **dict.fromkeys(("Resources", "Activity:"), ""),
}
_NUMBER = r"\d{1,18}(?:\.\d{1,20})?(?:e[-+]?\d\d?)?"
_AMOUNT = rf"({_NUMBER}) ?([KMGT]iB|B)?"
_USAGE = re.compile(rf"-?{_AMOUNT}/{_AMOUNT} (\S+)(?: \({_AMOUNT} used(?: of|,) {_AMOUNT} reserved in .*)?")
"""Ray's own rounding errors can leave a use just below 0."""
_COUNT = re.compile(r"(\d{1,9}) (\S+)")
_PENDING = re.compile(r"(\S+), (\d{1,9}) launching|.*?: (\S+),.*")
_NODE = re.compile(r"Node: ?(\S*) ?(?:\((.+)\))?")
_BUNDLE = re.compile(r"\{([^{}]*)\}(?: \* (\d{1,9}))?")
_ENTRY = re.compile(rf"['\"\u2018\u2019]([^'\"\u2018\u2019]+)['\"\u2018\u2019]: ?({_NUMBER})")
_DEMAND = re.compile(
    r"(\{.*\}(?: \* \d{1,9})?)(?: \((\w+)\))?: (\d{1,9})\+? "
    r"(pending tasks/actors|pending placement groups|from request_resources\(\))"
    r"(?: \((\d{1,9})\+ using placement groups\))?"
)
_LONGEST_LINE = 2000


@dataclass
class Usage:
    """Of the whole cluster, or of one node."""

    node_type: str = ""
    total: Amounts = field(default_factory=dict)
    booked: Amounts = field(default_factory=dict)
    """This includes what placement groups reserve and do not use."""


@dataclass(frozen=True)
class PendingDemand:
    origin: Value
    bundles: list[tuple[Amounts, int]]
    count: int
    strategy: str
    """Empty for tasks and actors."""
    inside_groups: int


@dataclass
class Status:
    origin: Value
    is_v2: bool = False
    active: Counter[str] = field(default_factory=Counter)
    idle: Counter[str] = field(default_factory=Counter)
    pending: Counter[str] = field(default_factory=Counter)
    failing: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    nodes: list[Usage] = field(default_factory=list)
    """Only `ray status -v` lists them."""
    demands: list[PendingDemand] = field(default_factory=list)
    requested: list[tuple[Amounts, int]] = field(default_factory=list)


def parse_status(file: str, text: str) -> Status | None:
    """`None` for any other text. Of several reports, as in the autoscaler's log, the last counts."""
    if "Node status" not in text and "Demands:" not in text:
        return None
    text = _NOISE.sub("", text.replace("\xa0", " "))
    starts = [each.start() for each in _START.finditer(text)]
    if not (starts or _DEMANDS.search(text)) or re.search(r"^(?:apiVersion|pools|jobs):", text, re.MULTILINE):
        return None
    start = starts[-1] if starts else 0
    first = text.count("\n", 0, start) + 1
    status, section = Status(_at_line(file, first)), ""
    for number, raw in enumerate(text[start:].split("\n"), first):
        line = " ".join(raw[:_LONGEST_LINE].split())
        if line in _SECTIONS:
            section, status.is_v2 = _SECTIONS[line], status.is_v2 or line == "Idle:"
        elif node := _NODE.fullmatch(line):
            section = ""
            status.nodes.append(Usage(node[2] or f"node_{node[1]}"))
        else:
            _read_line(status, section, line, _at_line(file, number))
    if not ((status.active or status.idle) and _DEMANDS.search(text, start)):
        remedy = "Give all of its output, from Node status to the demands. ray status -v also gives the nodes' sizes."
        raise refuse_file(file, f"This is only a part of what ray status prints. {remedy}", first)
    return status


def _at_line(file: str, number: int) -> Value:
    return Value({}, Source(file, lambda _: number))


def _read_line(status: Status, section: str, line: str, origin: Value) -> None:
    if section in ("active", "idle") and (match := _COUNT.fullmatch(line)):
        (status.active if section == "active" else status.idle)[match[2]] += int(match[1])
    elif section == "pending" and (match := _PENDING.fullmatch(line)):
        status.pending[match[1] or match[3]] += int(match[2] or 1)
    elif section == "failures" and "latest_attempt" in line:
        status.failing.append(line.partition(":")[0])
    elif section == "usage" and (match := _USAGE.fullmatch(line)):
        _read_usage(status.nodes[-1] if status.nodes else status.usage, match)
    elif section == "demands" and (match := _DEMAND.fullmatch(line)):
        bundles = [(_amounts(each[1]), int(each[2] or 1)) for each in _BUNDLE.finditer(match[1])]
        if match[4].startswith("from"):
            status.requested += [(amounts, int(match[3])) for amounts, _ in bundles]
        else:
            status.demands.append(PendingDemand(origin, bundles, int(match[3]), match[2] or "", int(match[5] or 0)))
    elif section and line and (line[0] == "{" or (section == "usage" and re.match(r"[\d.]+\w*/", line))):
        remedy = "Paste the output of ray status again, without breaking its lines."
        raise origin.refuse(f"The line {quote(line)} is not as ray status prints it. {remedy}")


def _read_usage(usage: Usage, match: re.Match[str]) -> None:
    def amount(group: int) -> float:
        """Old releases give one unit, after the total."""
        unit = match[group + 1] or match[4] or "B"
        return float(match[group] or 0) * float(1024 ** "BKMGT".index(unit[0]))

    if (name := resource_name(match[5])) != "object_store_memory":
        usage.total[name], usage.booked[name] = amount(3), amount(1) - amount(6) + amount(8)


def _amounts(text: str) -> Amounts:
    return {resource_name(name): float(amount) for name, amount in _ENTRY.findall(text) if float(amount)}
