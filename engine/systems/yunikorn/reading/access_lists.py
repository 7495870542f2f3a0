"""YuniKorn's access lists. A queue takes an application only if it or a queue above it lets the user in."""

from collections.abc import Iterable

from ....formats.found import Found
from ....formats.values import Value
from ....scenario.model.queues import lineage

_NONE_OPEN = "YuniKorn would reject every application, because no queue has a submitacl or an adminacl"
_CLOSED = "YuniKorn would reject the applications of a queue that has no submitacl or adminacl on it or above it"


def read_access(queue: Value, path: str, found: Found) -> None:
    """Parents must be read before their children."""
    lists = [text for key in ("submitacl", "adminacl") if (text := queue.field(key).text())]
    access = found.placement.access = found.placement.access or {}
    access.pop(path, None)
    if lists:
        access[path] = any("*" in text.split() for text in lists)
        if not any(map(access.get, lineage(path))):
            found.report.ignored("The users and groups in access lists: here anybody may submit.", path)


def report_closed_queues(paths: Iterable[str], found: Found) -> None:
    if found.placement.access is not None:
        found.report.checked.update((_NONE_OPEN, _CLOSED))
    if found.placement.access == {}:
        found.report.departs(f'{_NONE_OPEN}. Here they run, as they would with submitacl: "*" on the root.')
        return
    for path in (path for path in paths if not found.placement.admits(path)):
        found.report.departs(f"{_CLOSED}. Here they run.", path)
