"""YuniKorn's access lists. A queue takes an application only if it or a queue above it lets the user in."""

from collections.abc import Iterable

from ....formats import Found, Value
from ....scenario.model.queues import lineage
from .placement import CONFIGURATION, Placement

_NONE_OPEN = "YuniKorn would reject every application, because no queue has a submitacl or an adminacl"
_CLOSED = "YuniKorn would reject the applications of a queue that has no submitacl or adminacl on it or above it"


def read_access(queue: Value, path: str, found: Found) -> None:
    """Parents must be read before their children."""
    lists = [text for key in ("submitacl", "adminacl") if (text := queue.field(key).text())]
    placement = found.shared(Placement)
    access = placement.access = placement.access or {}
    access.pop(path, None)
    if lists:
        access[path] = any("*" in text.split() for text in lists)
        if not any(map(access.get, lineage(path))):
            found.report.ignored(f"{CONFIGURATION} limits who may submit. Here anybody may.", path)


def report_closed_queues(paths: Iterable[str], found: Found) -> None:
    placement = found.shared(Placement)
    if placement.access is not None:
        found.report.subjects |= {_NONE_OPEN: True, _CLOSED: True}
    if placement.access == {}:
        found.report.caveat(f'{_NONE_OPEN}. Here they run, as they would with submitacl: "*" on the root.')
        return
    for path in (path for path in paths if not placement.admits(path)):
        found.report.caveat(f"{_CLOSED}. Here they run.", path)
